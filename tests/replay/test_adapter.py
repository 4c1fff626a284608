"""The adapter, over real HTTP on loopback."""

import copy
import json
import socket
import subprocess
import sys

import pytest

from tests.chat_server import TEXT, ChatServer
from tests.vendors.openai_chat import chunk
from toolpairs.core.errors import ReplayError, UsageError
from toolpairs.replay.adapter import Answer, OpenAIAdapter, OpenAIConfig, ToolCall, Usage, map_openai_finish_reason
from toolpairs.replay.endpoints import endpoint

KEY = "sk-not-a-real-key"
USER = {"role": "user", "content": "What is the weather?"}
CALL = {"id": "call_1", "type": "function", "function": {"name": "get_weather", "arguments": "{}"}}
ASSISTANT = {"role": "assistant", "content": None, "tool_calls": [CALL]}
RESULT = {"role": "tool", "tool_call_id": "call_1", "content": "Sunny"}
BODY = {"messages": [USER, ASSISTANT, RESULT]}
TOOL = {"name": "get_weather", "description": "Today's weather.", "parameters": {"type": "object"}}
TEXT_ANSWER = Answer(TEXT, [], Usage(42, 11, 53), "stop")
CALLS_ANSWER = Answer(
    TEXT,
    [
        ToolCall("call_paris4Xq", "get_weather", {"city": "Paris"}),
        ToolCall("call_tokyo7Kd", "get_time", {"zone": "Asia/Tokyo"}),
    ],
    Usage(42, 11, 53),
    "tool_calls",
)

both_ways = pytest.mark.parametrize("stream", [False, True])


@pytest.fixture
def server(monkeypatch):
    monkeypatch.delenv("OPENAI_BASE_URL", raising=False)
    with ChatServer() as server:
        yield server


def adapter(server, model="any", **config):
    return OpenAIAdapter({"api_key": KEY, "base_url": server.url, **config}, model)


def send(server, model="any", body=BODY, *, stream=False, **config):
    return list(adapter(server, model, **config).send(body, stream=stream))


def failure(*args, **kwargs):
    with pytest.raises(ReplayError) as caught:
        send(*args, **kwargs)
    return caught.value


def test_importing_the_adapter_leaves_the_http_client_alone():
    code = "import sys, toolpairs.replay.adapter; assert 'httpx2' not in sys.modules"

    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize(
    ("reason", "mapped"),
    [
        ("tool_calls", "tool_calls"),
        ("function_call", "tool_calls"),
        ("length", "length"),
        ("content_filter", "content_filter"),
        ("eos", "stop"),
        (None, "stop"),
    ],
)
def test_finish_reasons(reason, mapped):
    assert map_openai_finish_reason(reason) == mapped


def test_generate_converts_and_normalizes(server):
    messages = [USER, {"role": "assistant", "content": "", "toolCalls": [{"id": "a", "name": "f", "arguments": {}}]}]

    answer = adapter(server).generate(
        messages, tools=[TOOL], tool_choice={"name": "get_weather"}, temperature=0, max_tokens=5, stop=["END"]
    )

    body = server.requests[0].body
    assert answer == CALLS_ANSWER
    assert [message["role"] for message in body.pop("messages")] == ["user", "assistant", "tool"]
    assert body == {
        "tools": [{"type": "function", "function": TOOL}],
        "tool_choice": {"type": "function", "function": {"name": "get_weather"}},
        "temperature": 0,
        "max_tokens": 5,
        "stop": ["END"],
        "model": "any",
        "stream": False,
    }


def test_stream_asks_for_usage_and_leaves_out_what_was_not_given(server):
    *pieces, answer = adapter(server).stream([USER], tools=[], tool_choice="auto")

    assert ("".join(pieces), answer) == (TEXT, TEXT_ANSWER)
    assert server.requests[0].body == {
        "messages": [USER],
        "model": "any",
        "stream": True,
        "stream_options": {"include_usage": True},
    }


def test_send_changes_only_the_model_and_the_streaming(server):
    kept = {"messages": [{"role": "user", "content": "\ud83d", "extra": None}], "seed": 2**70, "unknown": {"a": []}}
    body = {"model": "old", "stream": True, "stream_options": {"include_usage": True}, **kept}
    before = copy.deepcopy(body)

    assert send(server, "new", body) == [TEXT_ANSWER]
    assert server.requests[0].body == {"model": "new", "stream": False, **kept}
    assert body == before


def test_stream_joins_interleaved_calls(server):
    *pieces, answer = send(server, "calls", stream=True)

    assert pieces[:2] == ["The", " transcript"]
    assert answer == CALLS_ANSWER


def test_server_that_will_not_stream_still_answers(server):
    assert send(server, "no-stream", stream=True) == [TEXT, TEXT_ANSWER]


def test_calls_without_an_index_are_told_apart_by_id(server):
    deltas = [
        {"id": "a", "function": {"name": "f", "arguments": {"x": 1}}},
        {"id": "b", "function": {"name": "g", "arguments": '{"cut'}},
        {"id": "b", "function": {"name": "g", "arguments": " off"}},
    ]
    server.script = [*(chunk({"tool_calls": [delta]}) for delta in deltas), chunk({}, "length")]

    calls = [ToolCall("a", "f", {"x": 1}), ToolCall("b", "g", '{"cut off')]
    assert send(server, "scripted", stream=True) == [Answer("", calls, None, "length")]


@pytest.mark.parametrize(
    "message",
    [
        {"role": "model", "content": "No."},
        {"content": None, "refusal": "No."},
        {"content": [{"type": "thinking"}, {"type": "text", "text": "No."}]},
    ],
)
def test_refusals_and_parts_are_text(server, message):
    server.script = {"choices": [{"message": message}]}

    assert send(server, "scripted") == [Answer("No.", [], None, "stop")]


def test_only_the_first_choice_is_read(server):
    server.script = [{"choices": [{"index": 1, "delta": {"content": "B"}}]}, chunk({"content": "A"}, "stop")]

    assert send(server, "scripted", stream=True) == ["A", Answer("A", [], None, "stop")]


@both_ways
@pytest.mark.parametrize(
    ("messages", "words", "param"),
    [
        ([USER, ASSISTANT], "did not have response messages: call_1", "messages"),
        ([ASSISTANT, USER, RESULT], "did not have response messages: call_1", "messages.[1].role"),
        ([USER, RESULT], "must be a response to a preceeding message", "messages.[1].role"),
        ([ASSISTANT, {**RESULT, "tool_call_id": "x"}], "of 'x' not found", "messages.[1].tool_call_id"),
        ([ASSISTANT, RESULT, RESULT], "in messages[1] and messages[2]", "messages.[2].tool_call_id"),
        ([{**ASSISTANT, "tool_calls": []}], "empty array", "messages[0].tool_calls"),
    ],
)
def test_unpaired_transcript_is_refused_in_the_providers_words(server, stream, messages, words, param):
    error = failure(server, body={"messages": messages}, stream=stream)

    assert (str(error), error.status) == (f"127.0.0.1:{server.server_port} refused the request (400).", 400)
    assert words in json.loads(error.body)["error"]["message"]
    assert json.loads(error.body)["error"]["param"] == param


@pytest.mark.parametrize(
    ("status", "words"),
    [
        (307, "redirect"),
        (401, "API key"),
        (403, "API key"),
        (404, "no such model"),
        (422, "refused the request"),
        (429, "limiting requests"),
        (500, "server error"),
        (503, "server error"),
    ],
)
def test_bad_status_is_explained_after_one_request_and_without_the_key(server, status, words):
    error = failure(server, f"status-{status}")

    assert words in str(error)
    assert error.status == status
    assert json.loads(error.body)["error"]["message"] == "Failed for Bearer [key]."
    assert error.__context__ is None
    assert len(server.requests) == 1


def test_key_in_a_header_is_blanked_too(server):
    error = failure(server, "status-401", api_key="", headers={"authorization": 'Bearer odd"secret'})

    assert "Failed for Bearer [key]." in error.body


@pytest.mark.parametrize(
    ("model", "stream", "words", "body"),
    [
        ("html", False, "other than a chat completion", "<html>Please sign in</html>"),
        ("html", True, "other than a chat completion", "<html>Please sign in</html>"),
        ("hang-up", False, "broke off its answer", ""),
        ("hang-up", True, "broke off its answer", ""),
        ("cut-off", True, "before the answer was finished", ""),
        ("garbled", True, "stream that can't be read", '{"choices": [{'),
        ("stream-error", True, "with an error", "The server had an error."),
    ],
)
def test_broken_answer_is_explained(server, model, stream, words, body):
    error = failure(server, model, stream=stream)

    assert words in str(error)
    assert error.status == 200
    assert body in error.body


@pytest.mark.parametrize("script", [None, {}, {"choices": []}, {"choices": [{"message": 1}]}, {"error": "No credit"}])
def test_json_that_is_no_completion_is_shown(server, script):
    server.script = script

    assert json.loads(failure(server, "scripted").body) == script


@pytest.mark.parametrize("model", ["slow", "stall"])
def test_silence_times_out(server, model):
    assert "sent nothing for 0.1 seconds" in str(failure(server, model, stream=True, timeout=0.1))


def test_text_arrives_before_the_stream_ends(server):
    assert next(adapter(server, "stall").send(BODY, stream=True)) == "The"


def test_closed_port_is_explained(server):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        error = failure(server, base_url=f"http://127.0.0.1:{closed.getsockname()[1]}/v1")

    assert "could not be reached" in str(error)
    assert (error.status, error.body) == (None, "")


@pytest.mark.parametrize(("api_key", "authorization"), [(None, None), ("", None), (KEY, f"Bearer {KEY}")])
def test_nothing_from_the_environment_reaches_a_typed_address(server, monkeypatch, api_key, authorization):
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID", "WEBHOOK_SECRET"):
        monkeypatch.setenv(f"OPENAI_{name}", "ambient")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "Authorization: Bearer ambient\nX-Token: ambient")

    send(server, api_key=api_key, headers={"X-Team": "blue"})

    headers = server.requests[0].headers
    assert (headers.get("authorization"), headers["x-team"]) == (authorization, "blue")
    assert "ambient" not in str(headers)


def test_key_from_the_environment_reaches_its_base_url_unless_the_app_is_shared(server, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setenv("TOOLPAIRS_REPLAY_ENDPOINTS", server.url)

    for config in (OpenAIConfig(), endpoint(server.url, provider=None, shared=True)):
        list(OpenAIAdapter(config, "any").send(BODY, stream=False))

    assert [request.headers.get("authorization") for request in server.requests] == [f"Bearer {KEY}", None]


def test_local_request_skips_the_proxy(server, monkeypatch):
    with ChatServer() as proxy:
        monkeypatch.setenv("http_proxy", proxy.url.removesuffix("/v1"))
        monkeypatch.setenv("no_proxy", "")

        assert send(server) == [TEXT_ANSWER]


@pytest.mark.parametrize("config", [{"apiKey": KEY}, {"base_url": "localhost"}, {"headers": {"X-Key": "a\nb"}}])
def test_bad_config_is_refused(server, config):
    with pytest.raises(UsageError):
        adapter(server, **config)
