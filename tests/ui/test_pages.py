"""Every page, without a browser."""

import gzip
import json

import pytest
import streamlit as st
from streamlit import config
from streamlit.testing.v1 import AppTest

from tests.conversations import ASK, CALL, NEXT, RESULT, render
from tests.documents.test_databases import checkpoints
from toolpairs.core.app_files import ROOT, SAMPLES
from toolpairs.formats import FORMATS
from toolpairs.formats.conversation import REQUEST_FORMATS
from toolpairs.lessons.mishaps import MISHAPS
from toolpairs.rules import RULES
from toolpairs.ui.shell import SCRIPT

PAGES = [path.stem for path in sorted((ROOT / "pages").glob("*.py"))]
UNKNOWN_CALL = {"type": "invocation", "id": "call_123456", "name": "f", "input": {}}
FILES = {
    "sound": render([ASK, CALL, RESULT], "anthropic"),
    "broken": render([ASK, CALL, NEXT], "gemini"),
    "malformed": [{"role": "user", "content": "\ud83d"}, None, {"role": "assistant", "content": "Hi"}],
    "unknown": {"model": "gpt-4.1", "messages": [{"role": "assistant", "content": [UNKNOWN_CALL]}]},
    "empty": [],
}


@pytest.fixture(autouse=True)
def on_loopback(monkeypatch):
    """The test runner does not read the app's own configuration."""
    settings = {"server.address": "127.0.0.1", "server.allowedHosts": ["localhost"]}
    monkeypatch.setattr(
        "streamlit.get_option", lambda name: settings[name] if name in settings else config.get_option(name)
    )
    return settings


def opened(page="inspect", content=None):
    app = AppTest.from_file(SCRIPT, default_timeout=60).run()
    if content is not None:
        upload(app, content)
    return app if page == "inspect" else app.switch_page(str(ROOT / "pages" / f"{page}.py")).run()


def upload(app, content):
    data = content if isinstance(content, bytes) else json.dumps(content).encode()
    return app.file_uploader[0].set_value([("mine.json", data, "application/json")]).run()


def words(app):
    assert not app.exception
    kinds = ("subheader", "markdown", "text", "info", "warning", "error", "caption")
    return (
        " ".join(element.value for kind in kinds for element in getattr(app, kind))
        .replace("\\", "")
        .replace("\u2060", "")
    )


def drawn(app):
    (timeline,) = [own for own in app.get("bidi_component") if own.proto.component_name == "timeline"]
    return json.loads(timeline.proto.bytes.split(b"\n", 1)[1])


def press(app, label):
    return next(button for button in app.button if button.label == label).click().run()


@pytest.mark.parametrize("page", PAGES)
@pytest.mark.parametrize("name", FILES)
def test_every_page_shows_every_kind_of_file(page, name):
    app = opened(page, FILES[name])

    assert "mine.json, recognised as" in words(app)
    assert bool(app.error) == ((page, name) == ("replay", "unknown"))


@pytest.mark.parametrize("page", ["inspect", "compare"])
def test_what_is_not_understood_is_named_and_gets_no_download(page):
    app = opened(page, FILES["unknown"])

    assert "Can't tell" in app.subheader[0].value
    assert '[0].content[0]: This part of type "invocation" seems to be a call' in words(app)
    assert [button.label for button in app.button if "Download" in button.label] == []


@pytest.mark.parametrize("page", PAGES)
@pytest.mark.parametrize("layout", ["[{0}, {1}, ..., {2}]", "[{0}, ..., {1}, {2}]"], ids=["can't tell", "broken"])
def test_a_paste_says_what_it_lacks_and_gets_no_repair(page, layout):
    app = opened(page, layout.format(*render([ASK, CALL, NEXT], "openai-chat")["messages"]).encode())

    assert "Missing from the paste: whatever came after" in words(app) or page not in ("inspect", "compare")
    assert "Download fixed JSON" not in [button.label for button in app.button]


@pytest.mark.parametrize("page", PAGES)
def test_unreadable_input_gets_a_sentence_and_what_was_loaded_stays(page):
    text = words(upload(opened(page), b'{"messages": [\n{"role'))

    assert "mine.json, line 2, column 2: the JSON stops early" in text
    assert "long-agent-run.json, recognised as" in text


@pytest.mark.parametrize("path", sorted(SAMPLES.glob("*.json*")), ids=lambda path: path.stem)
def test_every_sample_opens_at_its_verdict(path):
    app = opened().sidebar.selectbox[0].set_value(path.stem).run()

    assert ("Sound" if path.stem.startswith("sound") else "Broken") in app.subheader[0].value
    has_error = path.with_suffix(".error").exists() or '"status": 400' in path.read_text(encoding="utf-8")
    assert ("That is message" in words(app)) == has_error


def test_an_error_without_its_request_is_explained_and_waits_for_it():
    app = (
        opened()
        .text_area[-1]
        .set_value("Invalid parameter: tool_call_ids did not have response messages: call_1")
        .run()
    )
    assert "Every call needs a result." in words(app)
    assert [tab.label for tab in app.tabs][-1] == "AI SDK"

    upload(app, render([ASK, CALL, NEXT], "openai-chat"))

    assert "That is message 1 here." in words(app)


def test_a_database_gets_its_recipe_and_is_not_taken_for_the_error_in_it(tmp_path):
    checkpoints(path := tmp_path / "threads.db")

    app = upload(opened(), path.read_bytes())

    assert "docs/stored-threads.md#langgraph" in words(app)
    assert not app.text_area[-1].value


def test_notes_among_the_files_are_not_taken_for_the_error():
    files = [
        ("mine.json", json.dumps(FILES["sound"]).encode(), "application/json"),
        ("notes.txt", b"Every tool call must be followed by its result.", "text/plain"),
    ]

    app = opened().file_uploader[0].set_value(files).run()

    assert "notes.txt" in words(app)
    assert not app.text_area[-1].value


@pytest.mark.parametrize("page", ["inspect", "compare"])
def test_a_compressed_session_is_shown_with_what_its_agent_does(page):
    export = {"info": {"id": "s"}, "messages": render([ASK, CALL, NEXT], "opencode")}

    app = opened(page, gzip.compress(json.dumps(export).encode()))

    assert "opencode mends a dangling call by itself" in words(app)


@pytest.mark.parametrize("redact", [False, True])
def test_a_conversation_opens_where_it_broke_and_is_set_beside_the_request_before(redact):
    app = opened().sidebar.selectbox[0].set_value("result-lost-between-requests").run()
    app.toggle("redact").set_value(redact).run()
    assert "**Cause.** Request 5 had its result; request 6 dropped messages 1 to 3 and 6." in words(app)

    before, after = drawn(app.toggle("beside").set_value(True).run())["panes"]

    assert (before["title"], after["title"], after["marks"]) == ("Request 5", "Request 6", ".addd..d....aa")


def test_a_click_on_a_provider_makes_it_the_target():
    app = opened(content=render([ASK, CALL, RESULT], "openai-chat"))
    assert app.button("provider-mistral").label == "Mistral :red[✕] :gray[→] :green[✓]"

    app.button("provider-mistral").click().run()

    assert "Broken: 1 bad call id." in words(app)


def test_compare_shows_a_refusal_in_its_column():
    app = opened("compare", json.loads((SAMPLES / "parallel-calls-share-an-id.json").read_bytes()))

    panes = drawn(app)["panes"]

    assert [(pane["title"], "'call_0'" in pane.get("note", "")) for pane in panes] == [
        ("original", False),
        ("recover", False),
        ("repair", True),
        ("normalize", False),
    ]


def test_every_rule_has_its_view():
    app = opened("rules")
    for rule in RULES.values():
        app.selectbox("rule_choice").set_value(rule.id).run()

        assert rule.sentence in words(app)


@pytest.mark.parametrize("name", REQUEST_FORMATS)
def test_every_mishap_breaks_the_playground_and_undo_mends_it(name):
    app = opened("playground").selectbox("playground_format").set_value(name).run()
    for mishap in MISHAPS:
        is_allowed = mishap == "Interrupt" and FORMATS[name].answers_anywhere

        assert ("Nothing is broken" in words(press(app, mishap))) == is_allowed
        assert "Nothing is broken" in words(press(app, "Undo"))


def test_batch_lists_the_broken_transcripts_first():
    app = opened("batch", (SAMPLES / "fine-tuning-set.jsonl").read_bytes())

    assert "Broken: 4 of 8 transcripts." in words(app)
    assert list(app.dataframe[0].value["Errors"]) == [1] * 4 + [0] * 4


@pytest.mark.parametrize("setting", [{"server.address": "0.0.0.0"}, {"server.allowedHosts": ["team.example"]}])
def test_a_shared_server_replays_only_where_its_operator_allows_and_with_none_of_its_keys(
    on_loopback, monkeypatch, setting
):
    on_loopback.update(setting)
    monkeypatch.setenv("OPENAI_API_KEY", "sk-of-the-server")
    monkeypatch.delenv("TOOLPAIRS_REPLAY_ENDPOINTS", raising=False)
    assert "Replay is off" in words(opened("replay"))

    monkeypatch.setenv("TOOLPAIRS_REPLAY_ENDPOINTS", "https://api.openai.com/v1")

    assert "https://api.openai.com/v1** as OpenAI Chat, with no key" in words(opened("replay"))


def test_compare_draws_a_large_original_before_any_repair_and_ends_as_for_a_small_one(monkeypatch):
    small = opened("compare", FILES["broken"])
    monkeypatch.setattr("toolpairs.ui.files.LARGE", 0)
    monkeypatch.setattr("toolpairs.ui.case.LARGE", 0)
    app = opened("compare")
    with monkeypatch.context() as patch:
        patch.setattr("toolpairs.ui.progress.give_way", st.stop)
        upload(app, FILES["broken"])

    original, *others = drawn(app)["panes"]
    assert ("dangling" in str(original["faults"]), [own["note"] for own in others]) == (True, ["Repairing…"] * 3)
    assert "sound" not in words(app)
    assert "As loaded" in words(app)
    began = app.session_state.work.began
    assert (drawn(app.run()), words(app)) == (drawn(small), words(small))
    assert app.session_state.work.began == began != app.run().session_state.work.began


def test_compare_says_after_which_strategies_the_conversion_omits_something():
    body = render([ASK, CALL, RESULT, NEXT], "anthropic")
    orphan = {"type": "tool_result", "tool_use_id": "toolu_9", "content": "Dry", "cached_until": "noon"}
    body["messages"].append({"role": "user", "content": [orphan]})
    app = opened("compare", body)

    app.toggle("to_chat").set_value(True).run()

    assert "After recover, OpenAI Chat has no place for" in words(app)
