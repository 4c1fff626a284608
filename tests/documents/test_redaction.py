import json
from dataclasses import replace

import pytest

from tests.conversations import (
    ASK,
    CALL,
    EVERY_FORMAT,
    LOGS,
    NEXT,
    REPLY,
    RESULT,
    ROUNDS,
    chat,
    damaged,
    render,
    render_log,
    seeded,
)
from tests.documents.files import fixed, jsonl
from toolpairs import check
from toolpairs.diagnosis.findings import diagnose
from toolpairs.diagnosis.target import Options
from toolpairs.documents import Source, open_bytes
from toolpairs.documents.redaction import redacted_twin
from toolpairs.export.outcome import export
from toolpairs.export.plan import Plan
from toolpairs.formats.conversation import request
from toolpairs.rules import RULES
from toolpairs.transcript.transcript import Transcript

MARKER = "zebra"
NUMBER = 867_5309
UNKNOWN = {"type": MARKER, "id": MARKER, "name": MARKER, "role": MARKER, MARKER: [MARKER, NUMBER, {"model": MARKER}]}


def redact(data):
    return redacted_twin(Source("input", Transcript.of(data)), None).transcript.data


def marked(script):
    arguments = {MARKER: MARKER, "name": MARKER, "index": NUMBER, "nested": UNKNOWN}
    return [
        replace(line, text=line.text and f"{line.text} {MARKER}", arguments=arguments if line.kind == "c" else {})
        for line in script
    ]


def planted(node):
    """Give every object an unknown field."""
    if isinstance(node, dict):
        return {key: planted(value) for key, value in node.items()} | {"extra": UNKNOWN, "note": MARKER}
    return [planted(item) for item in node] if isinstance(node, list) else node


def findings(data):
    sources = open_bytes("input", data).sources()
    return [
        (f.rule, f.severity, f.path, f.call_id)
        for s in sources
        for f in diagnose(s.transcript, s.options(Options())).findings
    ]


@pytest.mark.parametrize("name", [*EVERY_FORMAT, *LOGS])
def test_no_marker_survives_and_the_findings_do(name):
    for rng in seeded(ROUNDS // 4):
        script = marked(damaged(rng, ids=True))
        if name in LOGS:
            data = "".join(
                json.dumps(planted(json.loads(line))) + "\n" for line in render_log(script, name).splitlines()
            ).encode()
        else:
            data = json.dumps(planted(render(script, name))).encode()

        output = b"".join(export(open_bytes("input", data), Plan(strategy="none", redact=True)))

        assert [leak for leak in (MARKER, str(NUMBER), "!") if leak.encode() in output] == []
        assert findings(output) == findings(data)


@pytest.mark.parametrize("rule", RULES.values(), ids=RULES)
def test_every_rule_is_still_broken_after_redaction(rule):
    example = rule.example
    options = {"provider": example.provider, "error": example.error, "strict": example.strict}

    assert check(redact(example.body), **options) == check(example.body, **options)


def test_blank_stays_blank_broken_stays_broken_and_equal_stays_equal():
    calls = [{"id": "c", "function": {"name": "f", "arguments": text}} for text in ('{"a": 1}', '{"a": ')]
    messages = [{"role": "user", "content": text, "name": "forecaster"} for text in ("Hi", " ", "Hi", "Ho")]

    *users, asked = redact([*messages, {"role": "assistant", "tool_calls": calls}])

    assert [user["content"] for user in users] == ["redacted-000001", " ", "redacted-000001", "redacted-000003"]
    assert users[0]["name"] == "redacted-000002"
    assert [call["function"] for call in asked["tool_calls"]] == [
        {"name": "f", "arguments": text} for text in ('{"redacted": 4}', '{"redacted": 5')
    ]


def test_a_line_that_cannot_be_read_cannot_leak():
    data = render_log(marked(damaged(next(seeded(1)))), "codex") + f'{{"text": "{MARKER}'.encode()

    assert MARKER.encode() not in b"".join(export(open_bytes("log", data), Plan(redact=True)))


def redacted(data, **plan):
    return fixed(data if isinstance(data, bytes) else json.dumps(data).encode(), redact=True, **plan).decode()


# A tool's own data, under keys and with words that are structure elsewhere.
PATIENT = {"weight": 131, "status": "denied", "approved": True, "index": 8675309, "role": "developer", "strict": True}


@pytest.mark.parametrize("name", EVERY_FORMAT)
@pytest.mark.parametrize("data", [PATIENT, [PATIENT], {"output": PATIENT}], ids=["object", "list", "nested"])
def test_nothing_inside_a_result_survives_for_the_sake_of_its_key(name, data):
    text = json.dumps(render([ASK, CALL, RESULT], name)).replace('"Dry"', json.dumps(data))

    output = redacted(text.encode(), strategy="none")

    assert "call_1" in output
    assert [
        word for word in ("weight", "131", "denied", "approved", "8675309", "developer", "true") if word in output
    ] == []


@pytest.mark.parametrize(
    "message", [{"zebra@example.com": "owes 5"}, {"role": "Zebra Smith", "content": "Hi"}, ["zebra", {"zebra": 1}]]
)
def test_a_malformed_message_keeps_neither_its_keys_nor_its_role(message):
    output = redacted([*chat(ASK, REPLY, NEXT)["messages"], message])

    assert (len(json.loads(output)), "zebra" in output.lower()) == (4, False)


@pytest.mark.parametrize(
    ("model", "owner", "kept"),
    [
        (
            "arn:aws:bedrock:us-east-1:123456789012:inference-profile/us.anthropic.claude-opus-4-8",
            "123456789012",
            "claude-opus-4-8",
        ),
        ("projects/zebra-prod/locations/eu/publishers/google/models/gemini-3-pro", "zebra", "gemini-3-pro"),
        ("ft:gpt-4.1:zebra-inc:support:a1b2", "zebra", "gpt-4.1"),
    ],
)
def test_a_models_name_stays_without_its_owner(model, owner, kept):
    outputs = redacted(request([ASK], "bedrock", modelId=model)), redacted(chat(ASK, model=model))

    assert [(owner in output, kept in output) for output in outputs] == [(False, True)] * 2


@pytest.mark.parametrize("context", ["<environment_context>zebra</environment_context>", "# AGENTS.md for zebra"])
def test_a_redacted_rollout_does_not_bring_back_a_turn_that_was_rolled_back(context):
    rollback = {"type": "event_msg", "payload": {"type": "thread_rolled_back", "num_turns": 1}}
    added = {"type": "message", "role": "user", "content": [{"type": "input_text", "text": context}]}
    data = render_log([ASK, REPLY, NEXT, CALL], "codex") + jsonl({"type": "response_item", "payload": added}, rollback)

    output = redacted(data)

    (source,) = open_bytes("input", output.encode()).sources()
    assert ([message["role"] for message in source.transcript.messages], "zebra" in output) == (
        ["user", "assistant"],
        False,
    )


@pytest.mark.parametrize("strategy", ["none", "repair"])
@pytest.mark.parametrize("name", EVERY_FORMAT)
def test_a_name_that_only_a_result_has_does_not_survive(name, strategy):
    text = json.dumps(render([ASK, RESULT, REPLY], name))
    if found := Transcript.of(json.loads(text)).callable_tools:  # a format that keeps both halves in one part
        assert found == {"weather"}
    else:
        assert MARKER not in redacted(text.replace("weather", MARKER).encode(), strategy=strategy)
