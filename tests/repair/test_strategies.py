import json
from dataclasses import replace

import pytest

from tests.conversations import ASK, CALL, NEXT, REPLY, RESULT, errors, render
from tests.repair.stories import recovered, story
from toolpairs import fix
from toolpairs.core.marks import NO_RESULT, OPENING, SKIP_SIGNATURE
from toolpairs.formats.conversation import assistant, call, request, result
from toolpairs.rules.shared.examples import THINKING, insert, put
from toolpairs.transcript.transcript import Transcript

OTHER = call("call_2", "time")


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("openai-chat", {"role": "tool", "tool_call_id": "call_1", "content": NO_RESULT}),
        ("camel-case", {"role": "tool", "toolCallId": "call_1", "content": NO_RESULT, "isError": True}),
        ("openai-responses", {"type": "function_call_output", "call_id": "call_1", "output": NO_RESULT}),
        ("anthropic", {"type": "tool_result", "tool_use_id": "call_1", "content": NO_RESULT, "is_error": True}),
        ("bedrock", {"toolResult": {"toolUseId": "call_1", "content": [{"text": NO_RESULT}], "status": "error"}}),
        ("gemini", {"functionResponse": {"id": "call_1", "name": "weather", "response": {"error": NO_RESULT}}}),
    ],
)
def test_an_added_result_is_marked_as_an_error_where_the_format_can_say_so(name, expected):
    t = Transcript.of(fix(render([ASK, CALL], name)).data)

    assert t.nodes[-1] == expected


def test_a_displaced_result_moves_back_to_its_call():
    assert recovered(ASK, CALL, NEXT, RESULT) == [ASK.text, ">call_1", "<call_1 Dry", NEXT.text]


def test_a_result_never_moves_forward_past_a_user_message():
    _, placeholder, kept, _, asked, answered = recovered(ASK, RESULT, NEXT, CALL)

    assert (kept, asked, answered) == (f"<{placeholder[1:]} Dry", ">call_1", f"<call_1 {NO_RESULT}")
    assert placeholder != ">call_1"


@pytest.mark.parametrize("mangled", ["call_abcdefgh1234", "x-call_abcdefgh12345678", "CALL-abcdefgh12345678"])
def test_a_mangled_id_is_relinked_even_among_other_open_calls(mangled):
    script = [ASK, OTHER, replace(CALL, id="call_abcdefgh12345678"), replace(RESULT, id=mangled)]

    assert "<call_abcdefgh12345678 Dry" in recovered(*script)


def test_an_orphan_is_not_relinked_when_two_calls_fit():
    told = recovered(ASK, CALL, OTHER, replace(RESULT, id="call_10"))

    assert sorted(told[1:]) == sorted(
        [">call_1", ">call_2", ">call_10", "<call_10 Dry", f"<call_1 {NO_RESULT}", f"<call_2 {NO_RESULT}"]
    )


def test_an_added_result_gives_way_to_the_real_one():
    stubbed = fix(render([ASK, CALL, NEXT], "openai-chat")).data
    late = stubbed | {"messages": [*stubbed["messages"], {"role": "tool", "tool_call_id": "call_1", "content": "Dry"}]}

    assert story(fix(late).data) == [ASK.text, ">call_1", "<call_1 Dry", NEXT.text]


def test_a_lost_call_goes_back_into_the_assistants_own_message():
    messages = fix(render([ASK, assistant("Let me look."), RESULT], "openai-chat")).data["messages"]

    assert (len(messages), messages[1]["content"], messages[1]["tool_calls"][0]["id"]) == (3, "Let me look.", "call_1")


def test_a_placeholder_is_one_that_the_target_takes():
    gemini = fix(request([RESULT], "gemini", model="gemini-3-pro")).data["contents"]
    kimi = fix(request([ASK, RESULT], "openai-chat", model="kimi-k2.5")).data["messages"]

    assert (gemini[0]["parts"], gemini[1]["parts"][0]["thoughtSignature"]) == ([{"text": OPENING}], SKIP_SIGNATURE)
    assert kimi[1]["reasoning_content"].startswith("[toolpairs]")


def test_a_call_that_cannot_be_answered_honestly_keeps_its_finding():
    items = [{"role": "user", "content": "Click it."}, {"type": "computer_call", "call_id": "c", "action": {}}]

    fixed = fix(items)

    assert (fixed.changes, errors(fixed.findings)) == ([], [("dangling-call", 1)])


@pytest.mark.parametrize(
    ("model", "blocks", "warned"), [("claude-opus-5-5", 1, False), ("claude-sonnet-4-5", 2, False), (None, 2, True)]
)
def test_thinking_after_an_edit_is_dropped_only_where_it_has_gone_stale(model, blocks, warned):
    body = request([ASK, CALL, NEXT, OTHER, result("call_2", "time", "Noon")], "anthropic", model=model)
    body = insert(
        insert(body, "messages", 1, "content", at=0, item=THINKING), "messages", 3, "content", at=0, item=dict(THINKING)
    )

    fixed = fix(body)

    assert json.dumps(fixed.data).count('"signature"') == blocks
    assert [finding.rule for finding in fixed.findings] == ["stale-thinking"] * warned


def test_fields_that_go_with_an_emptied_message_are_named():
    body = put(render([ASK, CALL, NEXT, REPLY, RESULT], "anthropic"), "messages", 4, "trace", to="t-1")

    assert any("trace" in change.reason for change in fix(body).changes)


@pytest.mark.parametrize("name", ["anthropic", "gemini"])
def test_one_dict_that_stands_twice_is_repaired_as_two_equal_ones_are(name):
    body = render([ASK, REPLY, CALL], name)
    (key,) = body.keys() & {"messages", "contents"}
    body[key].append(body[key][-1])

    assert fix(body).data == fix(json.loads(json.dumps(body))).data
