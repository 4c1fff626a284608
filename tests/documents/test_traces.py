"""OpenTelemetry's GenAI spans."""

import json

import pytest

from tests.conversations import ASK, CALL, NEXT, RESULT, render
from toolpairs.documents import open_bytes

from .files import fixed, records, verdicts

HISTORIES = [render(script, "open-telemetry") for script in ([ASK], [ASK, CALL, RESULT], [ASK, CALL, NEXT])]


def attributes(history):
    return {"gen_ai.request.model": "m", "gen_ai.input.messages": history, "user.email": "okapi@example.com"}


def typed(value):
    if isinstance(value, dict):
        return {"kvlistValue": {"values": [{"key": key, "value": typed(own)} for key, own in value.items()]}}
    return {"arrayValue": {"values": list(map(typed, value))}} if isinstance(value, list) else {"stringValue": value}


def otlp(*histories, **fields):
    spans = [{"attributes": typed(attributes(own))["kvlistValue"]["values"], **fields} for own in histories]
    return json.dumps({"resourceSpans": [{"scopeSpans": [{"spans": spans}]}]}).encode() + b"\n"


def console(*histories):
    return "".join(json.dumps({"name": "chat", "attributes": attributes(own)}, indent=4) + "\n" for own in histories)


@pytest.mark.parametrize(
    "data",
    [
        otlp(*map(json.dumps, HISTORIES)),
        otlp(*HISTORIES),
        b"".join(otlp(json.dumps(own)) for own in HISTORIES),
        console(*map(json.dumps, HISTORIES)).encode(),
        f"Starting up\n{console(*map(json.dumps, HISTORIES))}Done\n".encode(),
    ],
    ids=["OTLP", "OTLP with nested values", "OTLP as lines", "console", "console among other output"],
)
def test_each_span_is_a_request_and_only_those_are_exported(data):
    output = fixed(data)

    assert verdicts(data) == ["sound", "sound", "broken"]
    assert (verdicts(output), [list(own) for own in records(output)]) == (["sound"] * 3, [["model", "messages"]] * 3)


def test_a_span_that_was_cut_short_is_named():
    whole = json.dumps(HISTORIES[1])

    assert "cut off" in verdicts(otlp(whole, whole[:60]))[1]


def span(**attributes):
    return json.dumps({"name": "chat", "context": {}, "attributes": attributes}, indent=4).encode() + b"\n"


ONLY_A_RESULT = {"gen_ai.input.messages": json.dumps(HISTORIES[1][-1:])}


@pytest.mark.parametrize("key", ["gen_ai.request.previous_response.id", "gen_ai.request.previous_response_id"])
def test_a_result_may_answer_a_stored_response(key):
    data = span(**ONLY_A_RESULT, **{key: "resp_1"})

    assert verdicts(data) == verdicts(fixed(data)) == verdicts(fixed(data, redact=True)) == ["sound"]


@pytest.mark.parametrize(("api", "verdict"), [("responses", "provider keeps"), ("chat_completions", "broken")])
def test_a_lone_result_is_an_orphan_only_where_nothing_can_be_stored(api, verdict):
    data = span(**attributes(HISTORIES[0])) + span(**ONLY_A_RESULT, **{"openai.api.type": api})

    assert verdict in verdicts(data)[1]


@pytest.mark.parametrize(
    "elsewhere",
    [
        {"gen_ai.prompt.0.role": "tool"},
        {"llm.input_messages.0.message.role": "tool"},
        {"gen_ai.operation.name": "chat"},
    ],
)
def test_a_span_with_its_messages_elsewhere_is_named(elsewhere):
    data = span(**attributes(HISTORIES[0])) + span(**elsewhere) + span(**{"http.method": "GET"})

    sound, unread = verdicts(data)

    assert (sound, "were not read" in unread) == ("sound", True)


def test_a_failed_span_gives_its_error():
    (source,) = open_bytes("input", otlp(json.dumps(HISTORIES[2]), status={"code": 2, "message": "Refused"})).sources()

    assert (source.failed, source.known.error) == (True, "Refused")
