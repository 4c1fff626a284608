import json

import pytest

from tests.conversations import ASK, CALL, EVERY_FORMAT, NEXT, REPLY, RESULT, TWO_PARTS, chat, claude, render
from tests.documents.files import exported
from toolpairs import ToolpairsError, fix
from toolpairs.export.account import Account
from toolpairs.formats.conversation import assistant, call, result, user
from toolpairs.repair.writer import Written
from toolpairs.rules.shared.examples import put


def told(data, **plan):
    _, (outcome,) = exported(json.dumps(data).encode(), **plan)
    return Account(outcome).recap()


@pytest.mark.parametrize("name", EVERY_FORMAT)
@pytest.mark.parametrize("budget", [{"keep_messages": 1}, {"keep_tokens": 40}], ids=["messages", "tokens"])
def test_a_trim_that_takes_content_is_lost(name, budget):
    changes = fix(render([ASK, assistant("Dry. " * 99), NEXT], name), **budget).changes

    assert {(change.rule, change.lost) for change in changes} == {("trim", True)}


def test_a_trim_that_takes_only_blanks_loses_nothing():
    changes = fix(chat(user(" "), assistant(" "), NEXT), keep_messages=1).changes

    assert {(change.rule, change.lost) for change in changes} == {("trim", False)}


@pytest.mark.parametrize("name", TWO_PARTS)
@pytest.mark.parametrize(
    ("last", "lost"),
    [(RESULT, False), (result("call_1", "weather", "Wet"), True), (result("call_9", "time", "Dry"), True)],
    ids=["a copy", "another answer", "an orphan with the same text"],
)
def test_a_dropped_result_is_lost_unless_it_was_a_copy(name, last, lost):
    changes = fix(render([ASK, CALL, RESULT, last], name), strategy="normalize").changes

    assert [(change.action, change.lost) for change in changes] == [("dropped", lost)]


@pytest.mark.parametrize(
    ("strategy", "sentence"),
    [("recover", "No content lost."), ("normalize", "Lost 3 characters in 1 message.")],
)
def test_the_recap_gives_the_measure_of_the_loss(strategy, sentence):
    assert told(chat(ASK, REPLY, NEXT, RESULT), strategy=strategy).endswith(sentence)


@pytest.mark.parametrize("provider", ["openai", "mistral", "deepseek", "kimi"])
@pytest.mark.parametrize(
    "fields",
    [
        {"refusal": "zebra"},
        {"reasoning_content": "zebra"},
        {"audio": {"id": "zebra"}},
        {"items": [{"text": "zebra"}]},
        {"verdict": "zebra"},
        {"score": 8675309},
    ],
    ids=lambda fields: next(iter(fields)),
)
def test_a_message_that_holds_anything_is_not_dropped_as_empty_in_silence(fields, provider):
    body = put(chat(ASK, REPLY, NEXT), "messages", 1, to={"role": "assistant", "content": None, **fields})

    try:
        fixed = fix(body, provider=provider, strict=True)
    except ToolpairsError as refusal:
        assert next(iter(fields)) in str(refusal)
    else:
        is_kept = any(word in json.dumps(fixed.data) for word in ("zebra", "8675309"))
        assert is_kept != any(change.lost for change in fixed.changes)


def test_a_loss_that_no_fix_owns_up_to_is_found_all_the_same(monkeypatch):
    write = Written.__init__

    def careless(self, draft):
        write(self, draft)
        self.data["messages"][-1]["content"].pop()

    monkeypatch.setattr(Written, "__init__", careless)
    body = claude(ASK, CALL, NEXT)

    assert [change.index for change in fix(body).changes if change.lost] == [2]
    assert told(body).endswith(f"Lost {len(NEXT.text)} characters in 1 message.")


def test_a_trimmed_call_is_a_loss_though_it_had_no_arguments():
    body = chat(call("call_1", "ring_the_bell"), result("call_1", "ring_the_bell", ""), NEXT)

    assert [change.lost for change in fix(body, keep_messages=1).changes] == [True]


def test_a_message_that_the_writer_skips_is_found_lost(monkeypatch):
    copy = Written._copy
    monkeypatch.setattr(Written, "_copy", lambda self, start, stop: copy(self, start or 1, stop))

    changes = fix(chat(ASK, REPLY, user("And here?"), CALL, NEXT)).changes

    assert [change.index for change in changes if change.lost] == [0]
