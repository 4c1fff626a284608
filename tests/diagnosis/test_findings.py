from dataclasses import replace

import pytest

from tests.conversations import (
    ASK,
    CALL,
    CALL_2,
    EVERY_FORMAT,
    NEXT,
    REPLY,
    RESULT,
    RESULT_2,
    chat,
    claude,
    damaged,
    render,
    seeded,
)
from toolpairs import check, fix
from toolpairs.formats.conversation import assistant, call, result, system, user
from toolpairs.providers import PROVIDERS
from toolpairs.rules.bad_tool_name import CallNames


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ([system("Hi"), RESULT, NEXT], "window"),
        ([ASK, CALL, NEXT], "interrupted"),
        ([ASK, CALL, user("Hello?"), RESULT], "user message probably arrived"),
        ([ASK, CALL, RESULT, RESULT], "retry"),
        ([ASK, CALL, assistant(""), CALL_2, RESULT, RESULT_2], "stored as separate messages"),
        ([ASK, call("call_abcdefgh1", "f"), result("call_abcdefgh", "f", "1")], "cut or prefixed"),
    ],
)
def test_a_finding_names_its_likely_cause(script, cause):
    finding = check(render(script, "openai-chat"))[0]

    assert cause in finding.cause
    assert "probably" in finding.cause
    assert finding.answer


@pytest.mark.parametrize("name", ["openai-chat", "openai-responses", "anthropic"])
@pytest.mark.parametrize(
    ("following", "words"),
    [
        ([REPLY, NEXT], "filtered out"),
        ([], "before the tool had finished"),
        ([user("<system-reminder>Be brief.</system-reminder>")], "the app added"),
        ([user("[Context] The file has changed.")], "the app added"),
    ],
    ids=["a reply", "nothing", "a tag", "a label"],
)
def test_no_user_is_blamed_for_a_dangling_call_that_no_user_interrupted(following, words, name):
    (cause,) = (own.cause for own in check(render([ASK, CALL, *following], name)) if own.rule == "dangling-call")

    assert (words in cause, "user" in cause, "interrupted" in cause) == (True, False, False)


@pytest.mark.parametrize("between", [user("<system-reminder>Be brief.</system-reminder>"), system("Be brief."), REPLY])
def test_no_user_is_blamed_for_a_result_that_something_else_displaced(between):
    (finding,) = check(chat(ASK, CALL, between, RESULT))

    assert (finding.rule, "user message probably arrived" in finding.cause) == ("displaced-result", False)


@pytest.mark.parametrize("name", ["openai-chat", "openai-responses", "anthropic"])
@pytest.mark.parametrize(("declared", "is_said"), [([CALL_2], True), ([CALL, CALL_2], False), ([], False)])
def test_a_call_to_a_tool_that_was_never_declared_is_said_to_be_one(declared, is_said, name):
    body = render([ASK, CALL, NEXT], name) | {"tools": render(declared, name).get("tools", [])}

    (finding,) = check(body)

    assert ('declares no tool "weather"' in finding.cause) is is_said


def ids(body, **options):
    return [finding.id for finding in check(body, **options)]


def test_an_id_names_the_rule_the_message_and_the_place_in_it():
    body = claude(ASK, REPLY, CALL, CALL_2, NEXT)

    assert ids(body) == ["dangling-call@1.1", "dangling-call@1.2"]


def test_an_id_stays_when_other_faults_come_and_go():
    alone = chat(ASK, CALL, RESULT, NEXT, CALL_2, NEXT)
    # The first turn gains a call, so that every later piece has another number, but no message has.
    among_others = chat(ASK, call("call_0", "f"), CALL, RESULT, NEXT, CALL_2, NEXT, result("call_9", "f", "1"))

    assert ids(alone) == ["dangling-call@4.1"]
    assert ids(among_others) == ["dangling-call@1.1", "dangling-call@4.1", "orphan-result@6.0"]


@pytest.mark.parametrize("name", EVERY_FORMAT)
def test_a_fault_has_one_id_of_its_own_whatever_the_options(name):
    options = [{"provider": provider, "strict": strict} for provider in PROVIDERS for strict in (False, True)]
    options += [{}, {"model": "claude-opus-4-8"}, {"error": "Corrupted thought signature."}]
    for rng in seeded(5):
        data = render([*damaged(rng, ids=True), CALL, NEXT], name)

        named = {(finding.rule, finding.piece, finding.id) for own in options for finding in check(data, **own)}

        assert len(named) == len({(rule, piece) for rule, piece, _ in named}) == len({own for *_, own in named}) > 0


def test_after_an_edit_a_local_check_reads_only_what_was_rebuilt(monkeypatch):
    seen, faults_in = [], CallNames.faults_in
    monkeypatch.setattr(CallNames, "faults_in", lambda check, t: seen.append(len(t.messages)) or faults_in(check, t))
    script = [ASK, *(replace(line, id=f"call_{n}") for n in range(50) for line in (CALL, RESULT)), CALL, NEXT]

    fixed = fix(render(script, "openai-chat"))

    assert [change.rule for change in fixed.changes] == ["dangling-call"]
    assert set(seen) == {103, 2}


def test_a_local_fault_that_an_edit_brings_in_is_found_and_mended():
    orphan = {"role": "tool", "tool_call_id": "call_1", "name": "web.search", "content": "Dry."}

    fixed = fix([{"role": "user", "content": "Rain?"}, orphan], provider="openai")

    assert fixed.data[1]["tool_calls"][0]["function"]["name"] == "web_search"
