import json
from types import SimpleNamespace

import pytest

import toolpairs
from tests.conversations import ASK, CALL, EVERY_FORMAT, NEXT, REPLY, RESULT, STRATEGIES, chat, errors, render
from tests.documents.files import exported, jsonl, verdicts
from tests.transcript.unknown import UNKNOWN, said
from toolpairs import NotUnderstoodError, check, fix
from toolpairs.formats.conversation import assistant, user
from toolpairs.providers import PROVIDERS
from toolpairs.rules.shared.examples import put
from toolpairs.transcript.transcript import Transcript

BESIDE = {
    "trace": "t-10442",
    "created_at": 1767225600,
    "author": {"id": "u-77123", "name": "forecaster"},
    "usage": {"input": 3, "output": 9},
    "note": "Looked over by the night shift.",
    "tags": ["gate", "north"],
}


@pytest.mark.parametrize("name", UNKNOWN)
def test_what_is_not_understood_is_named_with_the_way_to_be_sure(name):
    messages, place = UNKNOWN[name]

    with pytest.raises(NotUnderstoodError, match=r"^Can't tell.*the request as it was sent") as refusal:
        check({"messages": messages})

    assert refusal.value.doubts[0].startswith(f"messages{place}")


@pytest.mark.parametrize("name", UNKNOWN)
def test_no_option_gets_a_repair_of_what_is_not_understood(name):
    options = [{"strategy": own} for own in STRATEGIES] + [{"provider": own} for own in PROVIDERS]
    for own in [*options, {"strict": True}, {"keep_messages": 1}, {"error": "No tool output found for call c1."}]:
        with pytest.raises(NotUnderstoodError):
            fix(UNKNOWN[name][0], **own)


@pytest.mark.parametrize(
    "function",
    [
        toolpairs.find_dangling_messages,
        toolpairs.normalize_tool_transcript,
        toolpairs.remove_dangling_messages,
        toolpairs.repair_tool_message_history,
        toolpairs.to_openai_messages,
    ],
)
@pytest.mark.parametrize("name", ["content under items", "a part with an id and a name"])
def test_the_other_functions_refuse_what_is_not_understood(function, name):
    with pytest.raises(NotUnderstoodError):
        function(UNKNOWN[name][0])


@pytest.mark.parametrize("name", UNKNOWN)
def test_redaction_does_not_turn_a_doubt_into_a_verdict(name):
    with pytest.raises(NotUnderstoodError):
        exported(json.dumps(UNKNOWN[name][0]).encode(), redact=True)


def test_messages_that_are_empty_yet_hold_a_short_text_are_not_sound():
    with pytest.raises(NotUnderstoodError):
        check([{"role": "user", "utterance": "Lock up."}, {"role": "assistant", "utterance": "Done."}])


def test_parts_under_another_key_do_not_hide_a_call():
    asked = {"toolUse": {"toolUseId": "call_1", "tool": "lock"}}

    with pytest.raises(NotUnderstoodError):
        check([{"role": "user", "content": "Lock up."}, {"role": "assistant", "pieces": [asked]}, *said()[2:]])


def test_a_message_of_an_unknown_role_that_cites_a_call_is_not_sound():
    messages = [*chat(ASK, REPLY)["messages"], {"role": "environment", "answers": "call_1", "content": "Dry"}]

    assert verdicts(jsonl(*messages)) == ["can't tell"]


@pytest.mark.parametrize("wrap", [lambda own: [*said()[:1], own], said], ids=["message", "part"])
def test_an_object_that_is_not_json_is_not_passed_over(wrap):
    with pytest.raises(NotUnderstoodError, match=r"\[1\].*SimpleNamespace object"):
        check(wrap(SimpleNamespace(id="call_1")))


def test_a_damaged_line_among_messages_leaves_no_verdict():
    ask, asked, answer, reply = (jsonl(own) for own in chat(ASK, CALL, RESULT, REPLY)["messages"])

    assert verdicts(ask + asked + answer[:30] + b"\n" + reply) == ["can't tell"]


@pytest.mark.parametrize("name", EVERY_FORMAT)
def test_an_unknown_field_beside_understood_content_is_just_kept(name):
    messages = [own | BESIDE for own in Transcript.of(render([ASK, CALL, RESULT, REPLY, NEXT], name)).messages]
    broken = [own | BESIDE for own in Transcript.of(render([ASK, CALL, NEXT], name)).messages]

    assert fix(messages).data == messages
    assert [rule for rule, _ in errors(check(broken))] == ["dangling-call"]
    assert json.dumps(fix(broken).data).count(json.dumps(BESIDE)[1:-1]) == 3


@pytest.mark.parametrize(
    "messages",
    [
        said({"type": "video_url", "video_url": {"url": "https://example.com/gate.mp4"}}),
        said({"type": "markdown", "text": "**Yes.**"}),
        chat(user("What does <tool_call> mean?"), assistant('It wraps {"name": "f", "arguments": {}}.'), NEXT),
        put(chat(ASK, CALL, RESULT, REPLY, NEXT), "messages", 3, "based_on", to=["call_1"]),
    ],
    ids=["a new medium", "a new kind of text", "talk about calls", "a mention of a whole pair"],
)
def test_what_hides_no_call_or_result_raises_no_doubt(messages):
    assert (errors(check(messages)), fix(messages).data) == ([], messages)


HELLO = {"role": "user", "content": [{"text": "Lock up."}]}
FOREIGN_HALVES = {
    "id under another key": [{"type": "function_call", "callId": "call_1", "name": "lock", "arguments": "{}"}],
    "id deep in a result": [{"role": "tool", "content": [{"tool_call_result": {"origin": {"id": "call_1"}}}]}],
    "name in place of the function": [{"role": "assistant", "tool_calls": [{"id": "call_1", "function": "lock"}]}],
    "replies with a foreign role": [{"role": "model", "content": [{"text": "Done."}]}],
    "call as text in a field": [{"role": "assistant", "content": "On it.", "function_calls": 'lock(door="front")'}],
}


@pytest.mark.parametrize("name", FOREIGN_HALVES)
def test_a_lone_half_in_a_foreign_shape_is_not_repaired(name):
    with pytest.raises(NotUnderstoodError):
        fix([HELLO, *FOREIGN_HALVES[name], HELLO])


def test_a_foreign_history_beside_a_known_one_is_named():
    theirs = [{"type": "AssistantMessage", "content": [{"id": "call_1", "name": "lock", "arguments": "{}"}]}]

    states = verdicts(json.dumps({"task": [{"role": "user", "content": "Hi"}], "agent": {"turns": theirs}}).encode())

    assert states == ["sound", "input, agent.turns: this holds no transcript in a format that toolpairs knows."]


@pytest.mark.parametrize("index", [0, 255, 256, 699])
def test_one_strange_message_is_found_wherever_it_stands_in_a_long_history(index):
    body = put(chat(*[ASK, REPLY] * 350), "messages", index, "invocation", to={"name": "weather", "args": {"day": 1}})

    with pytest.raises(NotUnderstoodError) as refusal:
        check(body)

    assert [doubt.partition(":")[0] for doubt in refusal.value.doubts] == [f"messages[{index}].invocation"]
