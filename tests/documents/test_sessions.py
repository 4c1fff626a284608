"""Sessions that are only read: pi and OpenClaw, opencode, Gemini CLI and Google ADK."""

import json

import pytest

from tests.conversations import ASK, CALL, CALL_2, NEXT, REPLY, RESULT, RESULT_2, ROUNDS, render, seeded, sound, texts
from toolpairs import ToolpairsError, UnreadableError
from toolpairs.core.nodes import replaced, walk
from toolpairs.diagnosis.target import Options
from toolpairs.documents import open_bytes
from toolpairs.export.handover import Handover
from toolpairs.export.plan import Plan
from toolpairs.formats import FORMATS
from toolpairs.formats.conversation import Line, call, messages, result, user

from .files import exported, fixed, found, jsonl, verdicts

PI_HEADER = {"type": "session", "version": 3, "id": "s", "timestamp": "2026-01-01T00:00:00Z", "cwd": "/home/okapi"}
GEMINI_HEADER = {"sessionId": "s", "projectHash": "f00d"}


def chained(*entries):
    return [
        PI_HEADER,
        *({"id": f"e{n}", "parentId": f"e{n - 1}" if n else None} | own for n, own in enumerate(entries)),
    ]


def said(*script):
    return [{"type": "message", "message": own} for own in messages(script, FORMATS["pi"])]


def contents(*script):
    return messages(script, FORMATS["gemini"])


def recorded(*script):
    kinds = {"user": "user", "model": "gemini"}
    return [
        {"id": f"m{n}", "timestamp": "t", "type": kinds[own["role"]], "content": own["parts"]}
        for n, own in enumerate(contents(*script))
    ]


def events(*script, run="run-1", **fields):
    return [{"author": "bot", "invocationId": run, "actions": {}, "content": own} | fields for own in contents(*script)]


def as_json(value):
    return json.dumps(value, indent=1).encode()


FILES = {
    "pi": lambda script: jsonl(*chained(*said(*script))),
    "pi as an array": lambda script: as_json(chained(*said(*script))),
    "opencode": lambda script: as_json({"info": {"id": "s"}, "messages": render(script, "opencode")}),
    "Gemini CLI": lambda script: jsonl(GEMINI_HEADER, *recorded(*script)),
    "Gemini CLI as one object": lambda script: as_json(GEMINI_HEADER | {"messages": recorded(*script)}),
    "ADK": lambda script: as_json({"id": "s", "state": {"home": "/home/okapi"}, "events": events(*script)}),
    "ADK as an array": lambda script: as_json(events(*script)),
    "ADK as lines": lambda script: jsonl(*events(*script)),
}
every_agent = pytest.mark.parametrize("written", FILES.values(), ids=FILES)


def history(data):
    (source,) = open_bytes("input", data).sources()
    return source.transcript


def spoken(data):
    t = history(data)
    return [t.text(piece) for piece in t.pieces if t.kinds[piece] != "c"]


@every_agent
def test_each_lost_result_is_found_and_the_exported_history_is_whole(written):
    for rng in seeded(ROUNDS):
        whole = [line for line in sound(rng) if line.kind != "s"]
        script = [line for line in whole if line.kind != "r" or rng.random() < 0.8]

        output = fixed(written(script))

        assert [rule for rule, _, _ in found(written(script))[0]] == ["dangling-call"] * (len(whole) - len(script))
        assert verdicts(output) == ["sound"]
        assert [text for text in texts(script) if text.encode() not in output] == []


@every_agent
def test_the_user_is_told_that_the_agent_mends_itself_and_that_only_the_history_is_written(written):
    data = written([ASK, CALL, NEXT])

    output, (outcome,) = exported(data)

    assert "mends a dangling call by itself" in open_bytes("input", data).notes[0]
    assert [(change.rule, change.lost) for change in outcome.asides] == [("outer-part", True)]
    assert list(json.loads(output)) in (["messages"], ["contents"])


@every_agent
def test_redaction_keeps_the_finding_and_none_of_the_text(written):
    output, (outcome,) = exported(written([ASK, CALL, NEXT]), redact=True)

    assert [change.rule for change in outcome.repair.changes] == ["dangling-call"]
    assert [text for text in (b"Oslo", b"tomorrow", b"okapi") if text in output] == []


@every_agent
def test_a_key_is_masked_in_what_is_handed_over(written):
    key = "sk-ant-api03-" + "aB3x" * 20
    document = open_bytes("input", written([user(f"Use {key}"), CALL, NEXT]))

    handover = Handover(document, next(document.sources()), Plan())

    assert (key.encode() in handover.data, verdicts(handover.data)) == (False, ["sound"])


@pytest.mark.parametrize("name", ["pi as an array", "opencode", "Gemini CLI as one object", "ADK"])
@pytest.mark.parametrize("odd", [None, 7, "x", [[]], {"id": []}])
def test_any_field_of_a_session_may_have_any_type(name, odd):
    session, states = json.loads(FILES[name]([ASK, CALL, RESULT, NEXT])), set()
    for path, _ in list(walk(session, 7))[1:]:
        try:
            states.update(own.state for own in exported(as_json(replaced(session, path, odd)))[1])
        except ToolpairsError:
            states.add("refused")

    assert states >= {"sound", "refused"}


def test_a_damaged_line_leaves_no_verdict_unless_it_is_the_last():
    *first, last = FILES["Gemini CLI"]([ASK, CALL, RESULT, REPLY]).splitlines(keepends=True)

    assert verdicts(b"".join([*first, last[:20]])) == ["sound"]
    assert verdicts(b"".join([*first[:-1], first[-1][:20], b"\n", last])) == ["can't tell"]


def test_a_session_may_stand_in_a_markdown_fence():
    assert found(b"```jsonl\n" + FILES["pi"]([ASK, CALL, NEXT]) + b"```\n") == [[("dangling-call", "error", 4)]]


def test_a_session_without_messages_is_refused():
    with pytest.raises(UnreadableError, match="has no messages"):
        found(jsonl(PI_HEADER))


def test_several_whole_sessions_are_checked_one_by_one():
    sessions = [{"events": events(ASK, CALL, *end)} for end in ([RESULT], [NEXT])]

    assert verdicts(as_json(sessions)) == verdicts(jsonl(*sessions)) == ["sound", "broken"]


# pi and OpenClaw


def test_pi_findings_give_the_line():
    assert found(FILES["pi"]([ASK, CALL, NEXT])) == [[("dangling-call", "error", 3)]]


def test_pi_leaves_an_abandoned_branch_behind():
    summary = {"type": "branch_summary", "parentId": "e0", "summary": "Gave up."}

    assert spoken(jsonl(*chained(*said(ASK, CALL, NEXT), summary))) == [ASK.text, "Gave up."]


def test_openclaw_moves_to_another_branch_with_a_leaf():
    leaf = {"type": "leaf", "targetId": "e1"}

    assert spoken(jsonl(*chained(*said(ASK, REPLY, NEXT), leaf))) == [ASK.text, REPLY.text]


@pytest.mark.parametrize(("first_kept", "kinds", "verdict"), [("e1", "ucru", "sound"), ("e2", "uru", "broken")])
def test_a_pi_compaction_hides_what_it_did_not_keep(first_kept, kinds, verdict):
    compaction = {"type": "compaction", "summary": "Asked.", "firstKeptEntryId": first_kept}
    data = jsonl(*chained(*said(ASK, CALL, RESULT), compaction, *said(NEXT)))

    assert (history(data).kinds, verdicts(data)) == (kinds, [verdict])


def test_pi_context_edits_omit_and_rewrite():
    edits = [("e1", None), ("e0", {"content": "Snow?"})]
    entries = [{"type": "context_edit", "targetId": target, "replacement": new} for target, new in edits]

    assert spoken(jsonl(*chained(*said(ASK, CALL, NEXT), *entries))) == ["Snow?", NEXT.text]


def test_the_calls_of_an_aborted_pi_reply_are_never_sent():
    entries = said(ASK, CALL, NEXT)
    entries[1]["message"]["stopReason"] = "aborted"

    assert verdicts(jsonl(*chained(*entries))) == ["sound"]


def test_the_first_pi_sessions_have_no_parents():
    assert verdicts(jsonl(PI_HEADER, *said(ASK, CALL, NEXT))) == ["broken"]


@pytest.mark.parametrize("change", [{"parentId": "gone"}, {"parentId": "e3"}, {"type": "letter"}])
def test_a_broken_chain_or_an_unknown_pi_entry_leaves_no_verdict(change):
    entries = said(ASK, CALL, NEXT, REPLY)
    entries[2] |= change

    assert verdicts(jsonl(*chained(*entries))) == ["can't tell"]


# Gemini CLI


def with_calls(*calls):
    return {"id": "g", "timestamp": "t", "type": "gemini", "content": "", "toolCalls": list(calls)}


def tool_call(line: Line, *results: Line):
    given = {"result": contents(*results)[0]["parts"]} if results else {}
    return {"id": line.id, "name": line.name, "args": line.arguments, **given}


@pytest.mark.parametrize(
    "records",
    [
        [with_calls(tool_call(CALL, RESULT), tool_call(CALL_2, RESULT_2))],
        [with_calls(tool_call(CALL, RESULT, RESULT_2), tool_call(CALL_2, RESULT, RESULT_2))],
        [with_calls(tool_call(CALL, RESULT), tool_call(CALL_2, RESULT_2)), *recorded(RESULT, RESULT_2)],
        [with_calls(tool_call(CALL, RESULT), tool_call(CALL_2)), *recorded(RESULT_2)],
        [with_calls(tool_call(CALL)), with_calls(tool_call(CALL, RESULT), tool_call(CALL_2) | {"result": "Noon"})],
        [
            with_calls(tool_call(CALL), tool_call(CALL_2, RESULT_2)),
            {"$patch": {"updates": [{"id": "g", "toolCalls": [tool_call(CALL, RESULT)]}]}},
        ],
    ],
    ids=["at the call", "the batch at each", "twice", "in two places", "written again", "patched"],
)
def test_a_gemini_cli_result_counts_once_wherever_it_is(records):
    data = jsonl(GEMINI_HEADER, *records)

    assert (history(data).kinds, spoken(data), verdicts(data)) == ("ccrr", ["Dry", "Noon"], ["sound"])


@pytest.mark.parametrize(
    ("edit", "left"),
    [
        ({"$rewindTo": "m1"}, [ASK]),
        ({"$patch": {"removeIds": ["m1"]}}, [ASK, NEXT]),
        ({"$patch": {"orderIds": ["m2", "m1"]}}, [ASK, NEXT, REPLY]),
        ({"$set": {"messages": recorded(NEXT)}}, [NEXT]),
        ({"id": "i", "type": "info", "content": "Updated."}, [ASK, REPLY, NEXT]),
    ],
)
def test_a_gemini_cli_recording_is_replayed(edit, left):
    assert spoken(jsonl(GEMINI_HEADER, *recorded(ASK, REPLY, NEXT), edit)) == [line.text for line in left]


@pytest.mark.parametrize("edit", [{"$undo": "m1"}, {"$patch": {"swap": []}}, {"id": "x", "type": "tool"}])
def test_an_unknown_gemini_cli_record_leaves_no_verdict(edit):
    assert verdicts(jsonl(GEMINI_HEADER, *recorded(ASK, REPLY), edit)) == ["can't tell"]


def test_a_gemini_cli_checkpoint_is_written_back():
    checkpoint = {"history": contents(ASK, CALL, NEXT), "authType": "gemini-api-key"}

    output = fixed(as_json(checkpoint))

    assert (list(json.loads(output)), history(output).kinds) == (["history", "authType"], "ucru")


# Google ADK


def test_adk_sends_the_last_result_right_after_its_call():
    script = [ASK, CALL, result(CALL.id, CALL.name, "Working"), REPLY, NEXT, RESULT]

    assert spoken(as_json(events(*script))) == [ASK.text, "Dry", REPLY.text, NEXT.text]


def test_parallel_adk_agents_may_interleave():
    interleaved = [event for line in (ASK, CALL, CALL_2, RESULT_2, REPLY, RESULT) for event in events(line)]

    assert verdicts(as_json(interleaved)) == ["sound"]


def test_an_adk_result_without_a_call_is_an_orphan():
    assert found(as_json(events(ASK, RESULT, REPLY))) == [[("orphan-result", "error", 1)]]


def test_a_long_running_adk_call_may_wait():
    assert verdicts(as_json(events(ASK, CALL, NEXT, longRunningToolIds=[CALL.id]))) == ["sound"]


def test_adk_sends_neither_rewound_nor_partial_events_nor_its_own_questions():
    rewind = {"author": "user", "invocation_id": "run-3", "actions": {"rewind_before_invocation_id": "run-2"}}
    unsent = [*events(CALL, partial=True), *events(call("q", "adk_request_confirmation"))]

    data = as_json([*events(ASK), *unsent, *events(CALL, run="run-2"), rewind, *events(NEXT, run="run-4")])

    assert history(data).kinds == "uu"


def test_a_line_with_a_list_of_entries_is_not_passed_over():
    header, asked = (
        {"sessionId": "s", "projectHash": "p"},
        {"id": "1", "timestamp": "", "type": "user", "content": "Hi"},
    )
    called = asked | {"id": "2", "type": "gemini", "toolCalls": [{"id": "c", "name": "ls"}]}

    (source,) = open_bytes("input", jsonl(header, asked, [called], asked | {"id": "3"})).sources()

    assert source.diagnosis(Options()).state == "can't tell"
    assert source.known.unread[0].startswith("line 3:")
