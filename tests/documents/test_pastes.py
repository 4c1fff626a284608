"""What people copy is diagnosed as far as it goes, and what it lacks is said."""

import html
import json
import pprint
import re
from contextlib import suppress

import pytest

from tests.conversations import ASK, CALL, EVERY_FORMAT, NEXT, REPLY, ROUNDS, render, seeded, sound
from tests.documents.files import SOUND, exported, fixed, jsonl
from toolpairs import ToolpairsError, UnreadableError, fix
from toolpairs.core import marks
from toolpairs.core.errors import RefusedError
from toolpairs.core.nodes import dig, replaced, walk
from toolpairs.diagnosis.target import Options
from toolpairs.diagnosis.verdict import lacks
from toolpairs.documents import Source, open_bytes
from toolpairs.export.handover import Handover
from toolpairs.export.plan import Plan
from toolpairs.export.report import build_report
from toolpairs.export.summary import markdown
from toolpairs.transcript.transcript import Transcript

MESSAGES = render([ASK, CALL, NEXT, REPLY, NEXT], "openai-chat")["messages"]
PRETTY = json.dumps(MESSAGES, indent=2)
USER, CALLS, TOOL = SOUND["messages"]
UNANSWERED = (
    "An assistant message with 'tool_calls' must be followed by tool messages responding to each 'tool_call_id'."
)


def diagnoses(text, **options):
    sources = open_bytes("input", text.encode()).sources()
    return [own.diagnosis(Options(**options)) for own in sources if isinstance(own, Source)]


def read(text, **options):
    """The verdict, the rules of the findings, and what is said to be missing."""
    (diagnosis,) = diagnoses(text, **options)
    return diagnosis.state, [finding.rule for finding in diagnosis.findings], lacks(diagnosis)


def prefixed(prefix, text):
    return "\n".join(prefix.format(number) + line for number, line in enumerate(text.split("\n")))


WHOLE = {
    "no brackets": PRETTY[1:-1],
    "no opening bracket": PRETTY[1:],
    "no closing bracket": PRETTY[:-1],
    "one dict a line": "\n".join(map(repr, MESSAGES)),
    "one dict a line of a log": prefixed("10:00:0{0} INFO message {0}: ", "\n".join(map(repr, MESSAGES))),
    "fenced lines": f"```\n{jsonl(*MESSAGES).decode()}```",
    "a prefix on every line": prefixed("web-1  | 2026-01-02T03:04:{:02}Z ", PRETTY),
    "quoted in a mail": prefixed("> ", PRETTY),
    "added in a diff": prefixed("+", PRETTY),
    "a comment on one of its lines": jsonl(*MESSAGES).decode().replace("}]}\n", "}]}  // never answered\n"),
    "an id without its closing quote": PRETTY.replace('"call_1",', '"call_1,'),
    "an arrow": PRETTY.replace('"call_1",', '"call_1",  <---- never answered'),
    "no commas between messages": PRETTY.replace("},\n  {", "}\n  {"),
    "entities": html.escape(PRETTY),
    "wrapped by a terminal": re.sub("(.{64})", "\\1\n", json.dumps(MESSAGES)),
    "appended in code": "messages = []\n" + "\n".join(f"messages.append({own})" for own in MESSAGES),
    "named in code": "".join(f"m{at} = {own}\n" for at, own in enumerate(MESSAGES)) + "send([m0, m1, m2, m3, m4])",
}


@pytest.mark.parametrize("name", WHOLE)
def test_messages_come_through_exactly_however_they_were_copied(name):
    (diagnosis,) = diagnoses(WHOLE[name])

    assert diagnosis.transcript.messages == MESSAGES
    assert [(f.rule, f.severity, f.index) for f in diagnosis.findings] == [("dangling-call", "error", 1)]


OBJECTS = {
    "langchain": """[("human", "Rain?"), AIMessage("", tool_calls=[{"name": "f", "args": {}, "id": "a"}]),
        HumanMessage(content=question)]""",
    "langchain in javascript": """[new HumanMessage("Rain?"),
        new AIMessage({ content: "", tool_calls: [{ name: "f", args: {}, id: "a" }] }), new HumanMessage("Well?")]""",
    "pydantic ai": """[ModelResponse(parts=[ToolCallPart(tool_name='f', args={}, tool_call_id='a')]),
        ModelRequest(parts=[UserPromptPart(content='Well?', timestamp=datetime.datetime(2026, 1, 2))]),
        ModelResponse(parts=[TextPart(content='No.')])]""",
    "langchain as str prints it": """content='' additional_kwargs={} tool_calls=[{'name': 'f', 'args': {}, 'id': 'b'}]
content='Dry' name='f' tool_call_id='b'
content='' additional_kwargs={} tool_calls=[{'name': 'f', 'args': {}, 'id': 'a'}]
content='Well?' additional_kwargs={} response_metadata={}""",
    "helpers named for their role": """[userMessage('Rain?'), assistant_message({ content: null,
        tool_calls: [{ id: 'a', type: 'function', function: { name: 'f', arguments: '{}' } }] }),
        userMessage('Well?')]""",
    "a first message without its role": json.dumps({"tool_calls": CALLS["tool_calls"]}).replace("call_1", "a")[1:]
    + f", {USER}]",
    "ruby": """[{:role=>"assistant", :content=>nil, :tool_calls=>[{"id"=>"a", "type"=>"function",
        "function"=>{"name"=>"f", "arguments"=>"{}"}}]}, {:role=>"user", :content=>"Well?"}]""",
}


@pytest.mark.parametrize("name", OBJECTS)
def test_source_code_and_reprs_are_diagnosed(name):
    (diagnosis,) = diagnoses(OBJECTS[name])

    assert [(f.rule, f.call_id) for f in diagnosis.findings] == [("dangling-call", "a")]


@pytest.mark.parametrize(
    ("text", "missing"),
    [
        (f"[{USER}, {CALLS}, ..., {USER}]", "whatever came after message 1"),
        (f"[{USER}, {CALLS},\n # 3 more messages\n {USER}]", "whatever came after message 1"),
        (f"{USER}\n{CALLS}\n...\n{MESSAGES[-1]}", "whatever came after message 1"),
        (json.dumps([USER, CALLS, "...", USER]), "whatever came after message 1"),
        (f"[..., {TOOL}, {USER}]", "its start"),
        (f"[{USER}, {CALLS}, ...]", "its end"),
        (f"[{USER}, {{ role: 'assistant', tool_calls: [Array] }}, {TOOL}]", "part of message 1"),
        (f"[{USER}, {CALLS}, {{'role': 'tool', ...}}]", "part of message 2"),
    ],
)
def test_what_an_elision_may_hide_is_no_finding_and_leaves_the_verdict_open(text, missing):
    assert read(text) == ("can't tell", [], f"Missing from the paste: {missing}.")


def test_an_elision_that_can_hide_no_pair_leaves_the_verdict_sound():
    text = repr([USER, CALLS, TOOL]).replace("'Dry'", "...")

    assert read(text) == ("sound", [], "Missing from the paste: part of message 2.")


def test_a_constructor_without_its_content_still_has_its_id():
    assert read('[ToolMessage(tool_call_id="a"), HumanMessage(...), ...]')[:2] == ("broken", ["orphan-result"])


def test_dots_in_one_line_of_json_lines_cost_only_what_they_hide():
    text = jsonl(*MESSAGES).decode().replace('"{\\"city\\": \\"Oslo\\"}"', "{...}")

    assert read(text) == ("broken", ["dangling-call"], "Missing from the paste: part of message 1.")


def test_dots_in_a_whole_message_are_its_text():
    messages = [{"role": "user", "content": "..."}, *MESSAGES[1:]]

    assert json.loads(fixed(f"sent {messages}".encode())) == fix(messages).data


def test_a_fault_away_from_an_elision_is_certain():
    assert read(f"[{USER}, ..., {CALLS}, {USER}]")[:2] == ("broken", ["dangling-call"])


@pytest.mark.parametrize(
    ("text", "rule"), [(f"[{USER}, {CALLS},", "dangling-call"), (f"{TOOL}, {USER}]", "orphan-result")]
)
def test_a_finding_at_an_open_end_says_that_the_rest_may_explain_it(text, rule):
    (diagnosis,) = diagnoses(text)
    (finding,) = diagnosis.findings

    assert (diagnosis.state, finding.rule, finding.severity) == ("can't tell", rule, "warning")
    assert finding.text.endswith("the rest of the history may explain it.")


def test_an_error_in_the_same_paste_settles_a_finding_at_an_open_end():
    text = f"{USER},\n{CALLS},\n\nError: 400 {UNANSWERED}"

    assert read(text)[:2] == ("broken", ["dangling-call"])


PARTIAL = {
    "a hole": f"[{USER}, ..., {CALLS}, {USER}]",
    "an object": f"[{{ role: 'user', content: [ [Object] ] }}, {CALLS}, {USER}]",
    "a variable": f"[{{'role': 'user', 'content': question}}, {CALLS}, {USER}]",
    "a result whose call may be above": f"{TOOL}, {CALLS}, {USER}]".replace("call_1", "call_0", 1),
}


@pytest.mark.parametrize("name", PARTIAL)
def test_a_paste_with_parts_left_out_is_not_repaired(name):
    with pytest.raises(RefusedError, match=r"is not repaired\. Missing from the paste"):
        fixed(PARTIAL[name].encode())


def test_a_request_with_elisions_is_left_out_of_the_export_of_a_log():
    log = f"sent {SOUND}\nsent {{'model': 'm', 'messages': {PARTIAL['a hole']}}}\n"

    output, outcomes = exported(log.encode())

    assert (json.loads(output), [own.state for own in outcomes]) == (SOUND, ["sound", "refused"])


def test_an_elision_is_exported_only_as_a_mark_that_says_so():
    assert json.loads(fixed(PARTIAL["an object"].encode(), strategy="none"))[0]["content"] == marks.ELIDED


def test_a_paste_that_lacks_only_syntax_is_repaired():
    assert json.loads(fixed(WHOLE["an arrow"].encode())) == fix(MESSAGES).data


@pytest.mark.parametrize("redact", [False, True])
def test_the_report_and_the_summary_say_what_is_missing(redact):
    document = open_bytes("input", PARTIAL["a hole"].encode())
    handover = Handover(document, next(document.sources()), Plan(redact=redact))

    for text in (build_report(handover).html.decode(), markdown(handover)):
        assert "Missing from the paste: whatever came after message 0." in text


def cut_at_the_end(messages, printer, rng):
    text = printer(messages)
    return text[: rng.randrange(len(text) // 3, len(text))]


def cut_at_the_start(messages, printer, rng):
    text = printer(messages)
    return text[rng.randrange(1, len(text) * 2 // 3) :]


def elided_anywhere(messages, printer, rng):
    for _ in range(rng.randint(1, 3)):
        messages = replaced(messages, rng.choice([path for path, _ in walk(messages, 9) if path]), "GAP")
    return re.sub("[\"']GAP[\"']", rng.choice(["...", "[Object]", "{...}", "[...]"]), printer(messages))


def without_some_messages(messages, printer, rng):
    start = rng.randrange(len(messages))
    kept = [*messages[:start], "GAP", *messages[start + rng.randint(1, 3) :]]
    return re.sub("[\"']GAP[\"']", rng.choice(["...", '"..."', "/* more messages */"]), printer(kept))


PRINTERS = [repr, json.dumps, lambda own: json.dumps(own, indent=2), lambda own: pprint.pformat(own, sort_dicts=False)]


@pytest.mark.parametrize("shorten", [cut_at_the_end, cut_at_the_start, elided_anywhere, without_some_messages])
def test_no_part_of_a_sound_history_is_called_broken(shorten):
    states = []
    for rng in seeded(ROUNDS * 4):
        t = Transcript.of(render(sound(rng, turns=2), rng.choice(EVERY_FORMAT)))
        text = shorten(dig(t.data, *t.home), rng.choice(PRINTERS), rng)
        with suppress(UnreadableError):
            states += [own.state for own in diagnoses(text)]

        assert "broken" not in states, text
    assert len(states) > ROUNDS * 3


def test_garbled_pastes_are_read_or_refused_and_no_elision_is_written():
    noise = [*"[]{}()'\"`\\,:<>=\n", "...", "[Object]", "Message(", "role", " # more\n", "```", ""]
    texts, written = [*WHOLE.values(), *OBJECTS.values(), *PARTIAL.values()], []
    for rng in seeded(ROUNDS * 15):
        text = rng.choice(texts)
        for _ in range(rng.randint(1, 3)):
            at = rng.randrange(len(text) + 1)
            text = text[:at] + rng.choice(noise) + text[at + rng.choice([0, 1, 20]) :]
        with suppress(ToolpairsError):
            output, outcomes = exported(text.encode())
            written += [output] if any(own.state == "fixed" for own in outcomes) else []

    assert len(written) > ROUNDS
    assert [own for own in written if marks.ELIDED.encode() in own] == []


@pytest.mark.parametrize("unit", ["[{", "Message", "-", '"role": "x\n', "role='a' ", "<", "...", "'a'+", "`", "\nA"])
def test_a_long_run_of_anything_is_refused(unit):
    with pytest.raises(UnreadableError):
        diagnoses(f"sent {{'role': {unit * 2000}")


OPEN = f"messages = {[USER, CALLS]}"


@pytest.mark.parametrize("rest", [f"\nmessages += [{TOOL}]", f"\nmessages.extend([{TOOL}])", f" + [{TOOL}]"])
def test_lists_that_code_joins_are_one_history(rest):
    assert read(OPEN + rest) == ("sound", [], "")


@pytest.mark.parametrize(
    "text",
    [
        f"{OPEN} + results",
        f"{OPEN}.concat(results)",
        f"{OPEN}\nmessages += results",
        f"{OPEN}\nmessages.append(result)",
        f"{OPEN}\nmessages.append({USER})\nmessages.insert(2, {TOOL})",
        f"messages = earlier + {[TOOL, USER]}",
        f"[{USER}, {CALLS},\n# its results go here\n{USER}]",
        json.dumps([USER, CALLS, TOOL | {"tool_call_id": "<id>"}]),
    ],
)
def test_what_code_or_a_placeholder_may_supply_is_no_fault(text):
    assert read(text)[0] == "can't tell"


def test_a_comment_that_says_a_result_is_missing_is_no_elision():
    assert read(f"[{USER}, {CALLS},\n# no results here\n{USER}]")[:2] == ("broken", ["dangling-call"])


def test_a_message_that_is_said_twice_does_not_start_another_history():
    (diagnosis,) = diagnoses(prefixed("INFO ", "\n".join(map(repr, [USER, CALLS, TOOL, USER]))))

    assert diagnosis.transcript.messages == [USER, CALLS, TOOL, USER]


def test_a_framework_that_only_looks_like_a_wire_format_is_not_judged_as_one():
    said = "Said(id='item_1', type='message', role='user', content=['Hi'], was_heard=True)"
    call = "Call(id='item_2', type='function_call', call_id='c1', name='f', arguments='{}')"

    assert read(f"[{said}, {call}]")[0] == "can't tell"


@pytest.mark.parametrize("prefix", ["INFO sending ", "2026-05-04 10:00:00 [app] body=", ""])
@pytest.mark.parametrize("spell", [repr, json.dumps])
def test_records_that_a_logger_cut_short_stay_apart(prefix, spell):
    text = spell({"model": "gpt-4o", "messages": [USER, CALLS, TOOL, USER]})
    for end in range(text.index("tool_call_id"), len(text) - 2):
        entries = list(open_bytes("input", f"{prefix}{text[:end]}\n".encode() * 3).sources())

        assert len(entries) == 3
        assert {own.diagnosis(Options()).state for own in entries if isinstance(own, Source)} == {"can't tell"}


def test_many_records_that_are_cut_at_one_width_are_no_wrapped_line():
    line = f"INFO sending {json.dumps({'model': 'gpt-4o', 'messages': [USER, CALLS, TOOL]})[:-8]}\n"

    assert len(diagnoses(line * 300)) == 300
