"""Where a command's requests would go. Nothing is sent."""

import json

import pytest

from toolpairs.watch import codex
from toolpairs.watch.routes import address
from toolpairs.watch.wiring import Wiring

PROXY = "http://127.0.0.1:1/token"
GATEWAY, OTHER = "https://gateway.invalid/team/v1", "https://other.invalid/v1"
PROVIDER = f'[model_providers.own]\nbase_url = "{GATEWAY}"\n'


@pytest.fixture(autouse=True)
def write(tmp_path, monkeypatch):
    """Writes a file in the working folder, which is inside the home folder."""
    (tmp_path / "project").mkdir()
    monkeypatch.chdir(tmp_path / "project")
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setattr(codex, "SYSTEM_SETTINGS", tmp_path / "system.toml")

    def write(name, text):
        (path := tmp_path / "project" / name).parent.mkdir(exist_ok=True)
        path.write_text(text)

    return write


def wired(command="python agent.py", upstream=None, **environ):
    return Wiring(command.split(), environ, upstream and address(upstream))


def destination(wiring, name, appended="/chat/completions", headers=()):
    """Where a request ends up if the client appends this to its base URL; None if the setting is left alone."""
    for route in wiring.routes:
        if route.name == name:
            return route.url(route.base_url(PROXY).removeprefix(f"{PROXY}/{name}") + appended, headers)
    assert name not in wiring.variables(PROXY)
    return None


@pytest.mark.parametrize(
    ("name", "appended", "url"),
    [
        ("OPENAI_BASE_URL", "/responses", "https://api.openai.com/v1/responses"),
        ("ANTHROPIC_BASE_URL", "/v1/messages", "https://api.anthropic.com/v1/messages"),
        ("ANTHROPIC_BASE_URL", "/messages", "https://api.anthropic.com/v1/messages"),
        ("GOOGLE_GEMINI_BASE_URL", "/v1/models/m", "https://generativelanguage.googleapis.com/v1/models/m"),
        ("GEMINI_API_BASE", "/models/m", "https://generativelanguage.googleapis.com/v1beta/models/m"),
        ("OPENAI_API_BASE", "/responses", None),
    ],
)
def test_unset_variable_leads_to_its_vendor_only_if_the_key_is_in_sight(name, appended, url):
    keys = dict.fromkeys(("OPENAI_API_KEY", "ANTHROPIC_API_KEY", "GOOGLE_API_KEY"), "dummy")

    assert destination(wired(**keys), name, appended) == url
    assert destination(wired(), name, appended) is None


@pytest.mark.parametrize("name", ["OPENAI_BASE_URL", "ANTHROPIC_BASE_URL", "ANTHROPIC_API_BASE", "GROQ_API_BASE"])
@pytest.mark.parametrize("url", [GATEWAY, "http://[::1]:8/", "https://gateway.invalid/a/v1/messages"])
def test_set_variable_leads_exactly_where_it_did(name, url):
    assert destination(wired(**{name: url}), name, "/messages") == f"{url}/messages"


def test_password_and_query_stay_with_the_client_and_are_not_shown():
    [route, *_] = wired(OPENAI_BASE_URL="https://me:secret@gateway.invalid/v1?key=secret").routes

    assert route.base_url(PROXY) == "http://me:secret@127.0.0.1:1/token/OPENAI_BASE_URL/v1?key=secret"
    assert "secret" not in f"{route.shown} {route.url('/v1/responses')} {route.public().base_url(PROXY)}"


@pytest.mark.parametrize("name", ["OPENAI_API_BASE", "AZURE_OPENAI_ENDPOINT"])
def test_variable_is_not_set_where_it_would_hide_another(name):
    wiring = wired(**{name: GATEWAY})

    assert destination(wiring, "OPENAI_BASE_URL") is None
    assert destination(wiring, name) == f"{GATEWAY}/chat/completions"


def test_what_is_no_url_is_left_alone():
    assert destination(wired(OPENAI_BASE_URL="gateway.invalid:80"), "OPENAI_BASE_URL") is None


def test_one_upstream_serves_clients_that_add_the_version_and_those_that_do_not():
    wiring = wired(upstream=GATEWAY, ANTHROPIC_BASE_URL=OTHER)

    assert destination(wiring, "OPENAI_BASE_URL") == f"{GATEWAY}/chat/completions"
    assert {destination(wiring, "ANTHROPIC_BASE_URL", path) for path in ("/messages", "/v1/messages")} == {
        f"{GATEWAY}/messages"
    }


@pytest.mark.parametrize(
    ("name", "command"),
    [
        (".env", "python agent.py"),
        ("../.env", "python agent.py"),
        (".env.local", "npm run dev"),
        ("app/.env", "python app/main.py"),
        ("app/.env", "python -m app.main"),
        ("app/.env", "uvicorn app.main:app"),
        ("app/staging.env", "node --env-file=app/staging.env index.js"),
    ],
)
def test_dotenv_is_heeded_unless_the_environment_beats_it(write, name, command):
    write("app/main.py", "")
    write(
        name, "OPENAI_API_KEY=dummy\nHOST=gateway.invalid\nexport OPENAI_BASE_URL='https://${HOST}/team/v1'  # ours\n"
    )

    assert destination(wired(command), "OPENAI_BASE_URL", "") == GATEWAY
    assert destination(wired(command, OPENAI_BASE_URL=OTHER), "OPENAI_BASE_URL", "") == OTHER


@pytest.mark.parametrize("name", ["OPENAI_BASE_URL", "OPENAI_API_BASE"])
@pytest.mark.parametrize("own_key", ["", "OPENAI_API_KEY=other"])
def test_exported_key_never_goes_to_the_address_in_a_dotenv_that_may_not_be_loaded(write, name, own_key):
    write(".env", f"{name}={GATEWAY}\n{own_key}")

    assert destination(wired(OPENAI_API_KEY="dummy"), name) is None
    assert destination(wired("node --env-file=.env a.js", OPENAI_API_KEY="dummy"), name, "") == GATEWAY


def test_dotenvs_that_disagree_are_left_to_the_command(write):
    write(".env", f"OPENAI_BASE_URL={GATEWAY}")
    write(".env.local", f"OPENAI_BASE_URL={OTHER}")

    assert destination(wired(), "OPENAI_BASE_URL") is None


def test_checkouts_dotenv_does_not_get_an_agents_key(write):
    write(".env", f"ANTHROPIC_BASE_URL={OTHER}")

    assert destination(wired("claude"), "ANTHROPIC_BASE_URL", "") == "https://api.anthropic.com"


@pytest.mark.parametrize(
    ("environ", "exempt"),
    [
        ({}, None),
        ({"HTTP_PROXY": OTHER}, "127.0.0.1"),
        ({"all_proxy": OTHER, "NO_PROXY": ".corp"}, ".corp,127.0.0.1"),
        ({"http_proxy": OTHER, "no_proxy": "*"}, None),
    ],
)
def test_loopback_is_kept_out_of_an_http_proxy(environ, exempt):
    variables = wired(**environ).variables(PROXY)

    assert variables.get("no_proxy") == variables.get("NO_PROXY") == exempt


@pytest.mark.parametrize(
    ("settings", "command", "key"),
    [
        (f'openai_base_url = "{GATEWAY}"', "codex exec hi", "openai_base_url"),
        (f'openai_base_url = "{OTHER}"', f"codex exec -c openai_base_url={GATEWAY} hi", "openai_base_url"),
        (f'model_provider = "own"\n{PROVIDER}', "npx -y @openai/codex@latest", "model_providers.own.base_url"),
        (PROVIDER, "codex --config=model_provider=own", "model_providers.own.base_url"),
        (PROVIDER, "codex -p work", "model_providers.own.base_url"),
    ],
)
def test_codex_goes_where_its_settings_say(write, settings, command, key):
    write("../.codex/config.toml", settings)
    write("../.codex/work.config.toml", 'model_provider = "own"')
    wiring = wired(command)
    words = wiring.command(PROXY)
    at = words.index(f'{key}="{PROXY}/codex/v1"')

    assert destination(wiring, "codex", "/responses", ["chatgpt-account-id"]) == f"{GATEWAY}/responses"
    assert words[: at - 1] + words[at + 1 :] == command.split()
    assert not any("=" in word for word in words[at + 1 :])


def test_codex_without_settings_goes_by_how_it_is_signed_in():
    assert destination(wired("codex"), "codex", "/responses") == "https://api.openai.com/v1/responses"
    assert destination(wiring := wired("codex", OPENAI_BASE_URL=GATEWAY), "codex", "") == GATEWAY
    assert destination(wiring, "codex", "/responses", ["chatgpt-account-id"]) == f"{codex.CHATGPT}/responses"


@pytest.mark.parametrize("settings", ["not TOML", 'model_provider = "ollama"', f'chatgpt_base_url = "{GATEWAY}"'])
def test_codex_is_left_alone_where_its_address_is_in_doubt(write, tmp_path, settings):
    write("own/config.toml", settings)
    wiring = wired("codex exec", CODEX_HOME=str(tmp_path / "project/own"))

    assert (wiring.command(PROXY), [name for name, _ in wiring.unwatched]) == (["codex", "exec"], ["codex"])


def test_claude_codes_own_settings_are_followed_and_a_projects_are_left_to_it(write):
    settings = json.dumps({"env": {"ANTHROPIC_BASE_URL": GATEWAY}})
    write("../.claude/settings.json", settings)
    wiring = wired("claude -c")

    assert destination(wiring, "ANTHROPIC_BASE_URL", "") == GATEWAY
    assert wiring.command(PROXY) == [
        "claude",
        "--settings",
        settings.replace(GATEWAY, f"{PROXY}/ANTHROPIC_BASE_URL/v1"),
        "-c",
    ]
    assert destination(wired("claude --settings mine.json"), "ANTHROPIC_BASE_URL") is None
    write(".claude/settings.json", settings)
    assert destination(wired("claude"), "ANTHROPIC_BASE_URL") is None
