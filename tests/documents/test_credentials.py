import json
import shlex

import pytest

from tests.conversations import ASK, CALL, NEXT, RESULT, chat, render
from tests.documents.files import SOUND, exported, fixed, jsonl
from toolpairs.documents.captures.credentials import cleaned
from toolpairs.formats.conversation import call, result, user
from toolpairs.transcript.transcript import Transcript

SECRET = "opensesame"  # has no shape, so only its place gives it away
URL = "https://llm.example/v1/chat/completions"
CAPTURES = {
    "log": lambda body: f"INFO sent {json.dumps(body)}",
    "repr": lambda body: f"INFO sent {body!r}",
    "curl": lambda body: f"curl '{URL}?key={SECRET}' -H 'x-api-key: {SECRET}' -d {shlex.quote(json.dumps(body))}",
    "HAR": lambda body: json.dumps(
        {"log": {"entries": [{"request": {"url": URL, "postData": {"text": json.dumps(body)}}}]}}
    ),
    "JSON log": lambda body: json.dumps({"level": "info", "request": body, "headers": {"Cookie": SECRET}}),
}
# Each has a credential under the path that it is listed by, with `*` where the credential stands.
PLANTED = {
    "mcp_servers[0].authorization_token": {"mcp_servers": [{"name": "m", "authorization_token": "*"}]},
    "mcp_servers[1].url": {"mcp_servers": [{"url": "https://a.example"}, {"url": "https://m.example/sse?key=*&v=2"}]},
    "tools[0].headers.Authorization": {"tools": [{"type": "mcp", "headers": {"Authorization": "*", "Accept": "a/b"}}]},
    "tools[0].headers[0].value": {"tools": [{"type": "mcp", "headers": [{"name": "X-Session", "value": "*"}]}]},
    "tools[0].headers[0][1]": {"tools": [{"type": "mcp", "headers": [["x-api-key", "*"]]}]},
    "a.b[0][0].c.d.e.password": {"a": {"b": [[{"c": {"d": {"e": {"password": "*", "user": "deploy"}}}}]]}},
    "metadata.store": {"metadata": {"store": "postgres://app:*@db/x"}},
    "metadata.api_keys[0]": {"metadata": {"api_keys": ["*"]}},
}


def planted(fields, text):
    return SOUND | json.loads(json.dumps(fields).replace("*", text))


@pytest.mark.parametrize("capture", CAPTURES)
@pytest.mark.parametrize("path", PLANTED)
def test_a_captures_credential_is_masked_and_listed_by_its_path(path, capture):
    output, (outcome,) = exported(CAPTURES[capture](planted(PLANTED[path], SECRET)).encode())

    assert json.loads(output) == planted(PLANTED[path], "***")
    assert [(change.rule, change.path) for change in outcome.changes] == [("credential", path)]


@pytest.mark.parametrize("capture", CAPTURES)
@pytest.mark.parametrize("plan", [{"to_chat": True}, {"redact": True}, {"strategy": "none"}], ids=str)
def test_no_kind_of_export_lets_a_credential_out(plan, capture):
    for fields in PLANTED.values():
        output = fixed(CAPTURES[capture](planted(fields, SECRET)).encode(), **plan)

        assert (b"call_1" in output, SECRET.encode() in output) == (True, False)


@pytest.mark.parametrize("capture", CAPTURES)
def test_ordinary_fields_with_such_names_stay(capture):
    asked = call("call_1", "fetch", url="https://example.com/?page=2", headers={"Accept": "text/csv"}, token="NOUN")
    body = chat(ASK, asked, result("call_1", "fetch", "Dry"), max_tokens=9, prompt_cache_key="k")
    body["metadata"] = {"url": "https://example.com/a", "headers": "Name, Age"}
    body["response_format"] = {"schema": {"properties": {"api_key": {"type": "string", "description": "Your key."}}}}

    output, (outcome,) = exported(CAPTURES[capture](body).encode())

    assert (json.loads(output), outcome.changes) == (body, [])


@pytest.mark.parametrize(
    "write", [json.dumps, repr, lambda dump: jsonl(dump, dump).decode()], ids=["JSON", "repr", "lines"]
)
@pytest.mark.parametrize(
    "fields",
    [
        {"api_key": SECRET},
        {"extra_headers": {"Authorization": f"Bearer {SECRET}"}},
        {"litellm_params": {"api_key": SECRET, "api_base": URL}},
        {"proxy_server_request": {"headers": {"x-api-key": SECRET}}},
    ],
    ids=lambda fields: next(iter(fields)),
)
def test_a_proxys_dump_is_a_capture_and_gives_just_the_body(fields, write):
    output, outcomes = exported(write(SOUND | fields).encode())

    assert json.JSONDecoder().raw_decode(output.decode())[0] == SOUND
    assert (SECRET.encode() in output, [change.path for change in outcomes[0].changes]) == (False, list(fields))


@pytest.mark.parametrize("secret", [SECRET, "sk-" + "a1" * 15], ids=["the request's own", "of a known shape"])
def test_a_key_that_a_captured_message_quotes_is_masked(secret):
    body = chat(user(f"Use {secret} please."), CALL, RESULT, api_key=SECRET)

    output, (outcome,) = exported(CAPTURES["log"](body).encode())

    assert json.loads(output) == chat(user("Use *** please."), CALL, RESULT)
    assert [change.path for change in outcome.changes] == ["api_key", "messages[0].content"]


@pytest.mark.parametrize("at", [1, 100])
def test_a_dump_is_a_capture_wherever_its_first_key_stands(at):
    assert SECRET.encode() not in fixed(jsonl(*[SOUND] * at, SOUND | {"litellm_params": {"api_key": SECRET}}))


@pytest.mark.parametrize(
    "beside",
    [
        {"meta": {"rawHeaders": ["Host", "example.com", "Cookie", SECRET]}},
        {"headers": f"Authorization: Bearer {SECRET}\r\nHost: example.com"},
        {"target": f"https://example.com/v1?key={SECRET}"},
        {"http.request.header.authorization": [f"Bearer {SECRET}"]},
    ],
)
def test_a_dump_is_told_by_its_credentials_in_any_spelling(beside):
    assert json.loads(fixed(json.dumps({**beside, "payload": SOUND}).encode())) == SOUND


@pytest.mark.parametrize(
    "columns",
    [{"secret": "banana"}, {"request": "Be brief", "response": "Yes"}, {"meta": {"headers": {"Accept": "a"}}}],
)
def test_a_dataset_with_such_columns_is_no_dump(columns):
    data = jsonl(*[{"messages": SOUND["messages"], **columns}] * 2)

    assert fixed(data) == data


@pytest.mark.parametrize("write", [lambda state: json.dumps(state).encode(), jsonl], ids=["JSON", "lines"])
@pytest.mark.parametrize("name", ["langchain", "openai-chat"])
@pytest.mark.parametrize("own", [{"access_token": SECRET}, {"upload": f"https://example.com/a?signature={SECRET}"}])
def test_an_agents_state_with_a_key_of_its_own_comes_back_whole(own, name, write):
    messages = Transcript.of(render([ASK, CALL, NEXT], name)).messages

    state = json.loads(fixed(write({"values": {"messages": messages, **own}, "next": ["tools"]}), "state.jsonl"))

    assert len(state["values"].pop("messages")) == 4
    assert state == {"values": own, "next": ["tools"]}


@pytest.mark.parametrize(("secret", "before"), [('pa"ss\\word-77', "It is "), ("sk-" + "aB3x" * 9, "50%\r")])
def test_a_credential_is_masked_where_json_escapes_it_or_what_precedes_it(secret, before):
    body = {"model": "gpt-4o", "messages": [{"role": "user", "content": before + secret}], "password": 'pa"ss\\word-77'}

    assert cleaned(body, ("messages",), in_history=True).body["messages"][0]["content"] == f"{before}***"


def test_a_setting_with_a_credential_is_masked_in_every_request():
    body, harmless = {"messages": [], "tools": [{"name": "a"}], "metadata": {"api_key": "hunter2hunter2"}}, set()

    for _ in range(2):
        assert cleaned(body, ("messages",), in_history=True, harmless=harmless).masked == [("metadata", "api_key")]


def test_an_echo_that_holds_a_shorter_one_is_masked_whole():
    keys = {f"n{size}_api_key": "zebra-01" + "z" * size for size in range(20)}
    body = chat(user(f"Try {keys['n19_api_key']} now."), **keys)

    assert cleaned(body, ("messages",), in_history=True).body["messages"][0]["content"] == "Try *** now."
