"""Requests are linked into conversations, and what one of them lost is put back from the others."""

import json
import random
import string
from dataclasses import replace

import pytest

from tests.chat_server import VENDORS, sse
from tests.conversations import ROUNDS, damaged, render, seeded
from tests.documents.files import exported, jsonl, records, verdicts
from tests.vendors.reply import CALLS
from toolpairs.apis import APIS
from toolpairs.core.errors import UnreadableError
from toolpairs.diagnosis.target import Options
from toolpairs.documents import open_bytes
from toolpairs.documents.conversations import Conversations
from toolpairs.documents.conversations.prints import prints_after, prints_of
from toolpairs.documents.conversations.recent import Recent
from toolpairs.export.handover import Handover
from toolpairs.export.plan import Plan
from toolpairs.export.snippet import snippet
from toolpairs.formats.conversation import assistant, call, result, system, user
from toolpairs.repair.choices import Choice
from toolpairs.rules.shared.examples import put
from toolpairs.transcript.transcript import Transcript

ASK, LATER = user("What is my balance?"), user("Hello?")
LOOK_UP, BALANCE = call("call_8hQ2xT4m", "balance", account=1), result("call_8hQ2xT4m", "balance", "4,120 euros now")
BY_COUNTER, COUNTED = call("call_0", "balance"), result("call_0", "balance", "4,120 euros, " + "in all " * 9)
KEY = "sk-ant-api03-" + "aB3x" * 20


def log(*requests, name="openai-chat", **settings):
    bodies = (own if isinstance(own, dict) else render(own, name) | settings for own in requests)
    return jsonl(*(own if "request" in own else {"request": own, "status": 200} for own in bodies))


def last_fixed(data, **plan):
    output, outcomes = exported(data, **plan)
    return records(output)[-1], outcomes[-1]


def last_restored_by_choice(data):
    *_, source = open_bytes("log", data).sources()
    (finding,) = (own for own in source.diagnosis(Options()).findings if own.rule == "dangling-call")
    assert finding.cause_title == "Likely cause"
    return last_fixed(data, choices={source.key: {finding.id: Choice("restore")}})[0]


def conversations(data):
    return [source.step.conversation for source in open_bytes("log", data).sources()]


@pytest.mark.parametrize("name", [*APIS, "bedrock"])
def test_a_lost_result_is_put_back_as_it_was(name):
    reply = assistant("That is plenty.")
    data = log(
        [ASK, LOOK_UP, BALANCE], [ASK, LOOK_UP, reply, LATER], [ASK, LOOK_UP, reply, LATER, reply, ASK], name=name
    )

    body, outcome = last_fixed(data)

    assert body == render([ASK, LOOK_UP, BALANCE, reply, LATER, reply, ASK], name)
    assert [(own.action, own.reason) for own in outcome.changes] == [
        ("restored", "Restored its result from request 1.")
    ]
    (finding,) = (own for own in outcome.repair.before.findings if own.severity == "error")
    assert (finding.cause_title, finding.cause) == ("Cause", "Request 1 had its result; request 2 dropped message 2.")


@pytest.mark.parametrize("name", [*APIS, "bedrock"])
def test_a_call_that_a_summary_took_is_put_back(name):
    summary = user("So far: a balance was asked for.")
    data = log([ASK, LOOK_UP, BALANCE], [summary, BALANCE, assistant("Plenty."), LATER], name=name)

    expected = render([summary, LOOK_UP, BALANCE, assistant("Plenty."), LATER], name)
    assert Transcript.of(last_fixed(data)[0]).messages == Transcript.of(expected).messages


def test_only_recover_restores():
    assert "4,120" not in str(last_fixed(log([ASK, LOOK_UP, BALANCE], [ASK, LOOK_UP, LATER]), strategy="repair")[0])


THINKING = {
    "openai-chat": {"model": "deepseek-v4-pro"},
    "openai-responses": {"model": "gpt-5"},
    "anthropic": {"model": "claude-opus-5-5", "thinking": {"type": "enabled", "budget_tokens": 1024}},
    "gemini": {"model": "gemini-3-pro-preview"},
}


def forgetful(node):
    """What a client keeps that knows nothing of reasoning."""
    if isinstance(node, list):
        return [forgetful(own) for own in node if own.get("type") not in ("reasoning", "thinking", "redacted_thinking")]
    kept = {key: own for key, own in node.items() if key not in ("reasoning_content", "thoughtSignature")}
    return kept | {key: forgetful(kept[key]) for key in ("content", "parts") if isinstance(kept.get(key), list)}


@pytest.mark.parametrize("name", THINKING)
@pytest.mark.parametrize("is_streamed", [False, True])
def test_reasoning_is_put_back_from_the_answer(name, is_streamed):
    vendor, key = VENDORS[name], APIS[name].format.history
    answer = vendor.answer(calls=True, thinks=True)
    pairs = [call(own, tool) for own, tool, _ in CALLS] + [result(own, tool, "Fine") for own, tool, _ in CALLS]
    body = render([ASK, *pairs], name) | THINKING[name]
    ask, results = body[key][:1], body[key][-2 if name.startswith("openai") else -1 :]
    reply = APIS[name].messages(answer)
    stream = b"".join(sse(vendor, event) for event in vendor.events(answer, body)).decode()
    first = {"request": body | {key: ask}, "status": 200, "response": stream if is_streamed else answer}

    fixed, outcome = last_fixed(
        log(first, body | {key: [*ask, *forgetful(reply), *results]}),
        options=Options(strict=name != "openai-chat"),
    )

    assert Transcript.of(fixed).kinds == Transcript.of(body | {key: [*ask, *reply, *results]}).kinds
    assert is_streamed or fixed == body | {key: [*ask, *reply, *results]}
    assert {change.action for change in outcome.changes} == {"restored"}


def test_signed_thinking_stays_only_if_all_before_it_is_as_it_was_first_sent():
    def request(*script):
        body = render([*script, assistant("Plenty."), LATER], "anthropic") | {"model": "claude-opus-5-5"}
        thinking = {"type": "thinking", "thinking": "That is a lot.", "signature": "c2lnbmVk"}
        last = body["messages"][-2]
        body["messages"][-2] = last | {"content": [thinking, {"type": "text", "text": "Plenty."}]}
        return body

    again, middle = assistant("One moment."), user("Well?")
    whole = request(ASK, LOOK_UP, BALANCE, again, middle)

    assert last_fixed(log(whole, request(ASK, LOOK_UP, user("Hm"), again, middle)))[0] != whole
    assert "c2lnbmVk" not in str(last_fixed(log(whole, request(ASK, LOOK_UP, middle)))[0])
    lost = whole | {"messages": whole["messages"][:2] + whole["messages"][3:]}
    assert last_fixed(log(whole, lost))[0] == whole


EXAMPLES = [
    system("Be brief."),
    user("Rate?"),
    call("call_9zXk41Lp", "rate"),
    result("call_9zXk41Lp", "rate", "3% " * 20),
]
GREETING = [user("Hi"), assistant("Hello! I am the bank's assistant. How can I help you today?")]
DIGESTS = [call("call_71db40c2e9a1", "terms"), call("call_b647b7d03f5e", "balance")]
TERMS = [call("call_1", "terms"), result("call_1", "terms", "Thirty days. " * 9)]
STRANGERS = {
    "one counter": [[ASK, BY_COUNTER, COUNTED], [ASK, BY_COUNTER, LATER]],
    "one counter, from the start": [[ASK], [ASK, BY_COUNTER, COUNTED], [ASK], [ASK, BY_COUNTER, LATER]],
    "one counter, with one start missing": [[ASK], [ASK, BY_COUNTER, COUNTED], [ASK, BY_COUNTER, LATER]],
    "one greeting": [GREETING[:1], [*GREETING, ASK, BY_COUNTER, COUNTED], [*GREETING, ASK, BY_COUNTER, LATER]],
    "one prompt with examples": [[*EXAMPLES, ASK, BY_COUNTER, COUNTED], [*EXAMPLES, ASK, BY_COUNTER, LATER]],
    "an id made from the arguments": [[ASK, LOOK_UP, BALANCE], [user("And mine?"), LOOK_UP, LATER]],
    "examples and such an id": [[*EXAMPLES, ASK, LOOK_UP, BALANCE], [*EXAMPLES, user("And mine?"), LOOK_UP, LATER]],
    "two results under such an id": [
        [ASK, LOOK_UP, result(LOOK_UP.id, "balance", "17 euros or so")],
        [ASK, LOOK_UP, BALANCE],
        [ASK, LOOK_UP, LATER],
    ],
    "ids that are digests": [
        [ASK, *DIGESTS, result(DIGESTS[0].id, "terms", "Thirty days. " * 9), result(DIGESTS[1].id, "balance", "4,120")],
        [user("And mine?"), *DIGESTS, result(DIGESTS[0].id, "terms", "Thirty days. " * 9)],
    ],
    "prompts that name the users": [[system("For 1."), ASK, LOOK_UP, BALANCE], [system("For 2."), ASK, LOOK_UP, LATER]],
    "one history up to the loss": [[ASK], [ASK, *TERMS, BY_COUNTER, COUNTED], [ASK, *TERMS, BY_COUNTER, LATER]],
    "an example that comes late": [
        EXAMPLES[:1],
        [*EXAMPLES, ASK, BY_COUNTER, COUNTED],
        [*EXAMPLES, ASK, BY_COUNTER, LATER],
    ],
    "a call under a counter": [
        EXAMPLES[:1],
        [*EXAMPLES, ASK, call("call_0", "pay", amount="4,120"), result("call_0", "pay", "Done.")],
        [*EXAMPLES, ASK, result("call_0", "pay", "Done."), LATER],
    ],
    "two keys": [
        {"request": {"method": "POST", "headers": {"Authorization": key}, "body": render(script, "openai-chat")}}
        for key, script in (("one", [ASK, LOOK_UP, BALANCE]), ("two", [ASK, LOOK_UP, LATER]))
    ],
    "two named users": [
        render([ASK, LOOK_UP, BALANCE], "openai-chat") | {"user": "1"},
        render([ASK, LOOK_UP, LATER], "openai-chat") | {"user": "2"},
    ],
}


@pytest.mark.parametrize("case", STRANGERS)
def test_one_users_result_never_reaches_another(case):
    assert "4,120" not in str(last_fixed(log(*STRANGERS[case]))[0])


def answered(script, reply, **fields):
    (message,) = render(reply, "openai-chat")["messages"]
    body = render(script, "openai-chat") | {"model": "deepseek-v4-pro"}
    return {"request": body, "status": 200, "response": {"choices": [{"message": message | fields}]}}


def test_of_two_answers_to_the_same_opening_neither_gives_its_reasoning():
    openings = [answered([ASK], [BY_COUNTER], reasoning_content=own) for own in ("Is poor.", "Is rich.")]

    body, _ = last_fixed(log(*openings, [ASK, BY_COUNTER, COUNTED], model="deepseek-v4-pro"))

    assert body["messages"][1]["reasoning_content"] == ""


def test_a_page_that_two_users_were_given_does_not_link_them():
    assert conversations(log([ASK], [ASK, BY_COUNTER, COUNTED], [LATER, BY_COUNTER, COUNTED])) == [1, 1, 3]


@pytest.mark.parametrize("pair", [(LOOK_UP, BALANCE), (call("call_0", "balance", account=1), COUNTED)])
def test_a_call_that_was_never_sent_back_comes_from_the_answer(pair):
    body, _ = last_fixed(log(answered([ASK], pair[:1]), [ASK, pair[1]]))

    assert body["messages"] == render([ASK, *pair], "openai-chat")["messages"]


@pytest.mark.parametrize("last", [LATER, user("Well?")])
def test_what_was_restored_is_restored_again_when_the_last_turn_is_redone(last):
    assert "4,120" in str(last_fixed(log([ASK, LOOK_UP, BALANCE], [ASK, LOOK_UP, LATER], [ASK, LOOK_UP, last]))[0])


def test_the_first_of_two_parallel_results_is_put_back():
    calls, other = [LOOK_UP, call("call_5kP0sw", "tide")], result("call_5kP0sw", "tide", "Low")

    assert "4,120" in str(last_fixed(log([ASK, *calls, BALANCE, other], [ASK, *calls, other]))[0])


@pytest.mark.parametrize("lost", [0, 1, 2])
def test_without_ids_the_call_that_lost_its_result_is_known_from_before(lost):
    calls = [call("", "read", page=page) for page in range(3)]
    results = [result("", "read", f"This is page {page}. " * 4) for page in range(3)]
    whole = render([ASK, calls[0], results[0], *calls[1:], *results[1:]], "gemini")
    contents = json.loads(json.dumps(whole["contents"]))
    if lost:
        del contents[4]["parts"][lost - 1]
    else:
        del contents[2]

    data = log(whole | {"contents": whole["contents"][:1]}, whole, whole | {"contents": contents})

    assert last_restored_by_choice(data) == whole


def test_the_rows_of_a_dataset_are_never_linked():
    rows = [
        {"messages": render(own, "openai-chat")["messages"]} for own in ([ASK, LOOK_UP, BALANCE], [ASK, LOOK_UP, LATER])
    ]

    assert "4,120" not in str(last_fixed(jsonl(*rows))[0])


def test_under_counters_a_lost_result_is_offered_but_not_put_back_unasked():
    second, found = call("call_0", "rate"), result("call_0", "rate", "3 percent")
    data = log([ASK], [ASK, BY_COUNTER, COUNTED, second, found], [ASK, BY_COUNTER, COUNTED, second, LATER])

    assert "3 percent" not in str(last_fixed(data)[0])
    assert last_restored_by_choice(data) == render([ASK, BY_COUNTER, COUNTED, second, found, LATER], "openai-chat")


def test_without_ids_a_signature_comes_back_from_a_request_with_the_same_history():
    unsigned = render([ASK, call("", "balance"), result("", "balance", "4,120")], "gemini") | {"model": "gemini-3-pro"}
    signed = put(unsigned, "contents", 1, "parts", 0, "thoughtSignature", to="c2lnbmVk")
    more = render([call("", "rate"), result("", "rate", "3 percent")], "gemini")["contents"]
    more = put(more, 0, "parts", 0, "thoughtSignature", to="bGF0ZXI=")

    data = log(signed, unsigned | {"contents": [*unsigned["contents"], *more]})

    assert last_fixed(data)[0]["contents"] == [*signed["contents"], *more]


def test_a_call_whose_id_was_cut_is_joined_and_not_restored_beside_itself():
    pair = [call("call_Qx7Lm2Vb9Rt4Kp8Z", "pay"), result("call_Qx7Lm2Vb9Rt4Kp8Z", "pay", "Paid in full.")]
    mangled = [replace(pair[0], id=pair[0].id[:-2]), pair[1]]
    start = [ASK, LOOK_UP, BALANCE, user("Pay.")]

    _, outcome = last_fixed(log([ASK], [*start, *pair], [*start, *mangled, LATER]))

    assert outcome.repair.before.target.past.halves
    assert [change.action for change in outcome.changes] == ["changed"]


def session(rng, owner, has_counters):
    """The requests of an agent that keeps a window of its history, and drops a result now and then."""
    history, requests = [rng.choice([ASK, user(f"Task of {owner}.")])], []
    for turn in range(rng.randint(2, 6)):
        requests.append([system("Be brief."), history[0], *history[1:][-rng.choice([4, 5, 99]) :]])
        own = "call_" + ("0" if has_counters else "7x" + "".join(rng.choices(string.ascii_letters, k=12)))
        history += [call(own, "look", page=turn), result(own, "look", f"Page {turn} of {owner}. " * 4)]
        if turn > 1 and rng.random() < 0.4:
            del history[-3]
    return requests


@pytest.mark.parametrize("has_counters", [False, True])
def test_interleaved_users_get_only_their_own_back(has_counters):
    restored = 0
    for rng in seeded(ROUNDS):
        waiting = {owner: session(rng, owner, has_counters) for owner in ("<one>", "<two>", "<three>")}
        owners = [owner for owner, requests in waiting.items() for _ in requests]
        random.Random(rng.random()).shuffle(owners)

        output, outcomes = exported(log(*(waiting[owner].pop(0) for owner in owners)))

        for owner, line in zip(owners, output.decode().splitlines(), strict=True):
            assert not any(other in line for other in waiting if other != owner)
        assert has_counters or b"[toolpairs]" not in output
        restored += sum(change.action == "restored" for own in outcomes for change in own.changes)
    assert has_counters or restored


def test_conversations_are_told_apart_with_others_between_them():
    other = [user("Tide?"), call("call_5kP0sw", "tide"), result("call_5kP0sw", "tide", "High at noon")]
    data = log([ASK], other[:1], [ASK, LOOK_UP, BALANCE], other, [user("In short: rich."), BALANCE, LATER])

    assert conversations(data) == [1, 2, 1, 2, 1]


def test_what_is_restored_is_redacted_and_masked_like_the_rest():
    keyed = result(LOOK_UP.id, "balance", f"4,120 euros, password=hunter2hunter2 {KEY}")
    document = open_bytes("log", log([ASK, LOOK_UP, keyed], [ASK, LOOK_UP, LATER]))
    _, source = document.sources()

    redacted, masked = Handover(document, source, Plan(redact=True)), Handover(document, source, Plan())

    assert [change.action for own in (redacted, masked) for change in own.outcome.changes] == ["restored"] * 2
    assert b"4,120" not in redacted.data
    assert b"4,120" in masked.data
    assert KEY.encode() not in masked.data
    assert b"hunter2" not in masked.data
    assert snippet(masked) is None


@pytest.mark.parametrize("name", APIS)
def test_prints_that_are_taken_over_from_an_earlier_request_are_the_same(name):
    recent = Recent()
    for number, rng in enumerate(seeded(ROUNDS)):
        script = damaged(rng)
        for attempt in range(4):
            t = Transcript.of(render([ASK, *script[: rng.randint(1, len(script))]], name))

            prints = prints_after(recent, t)
            assert prints == prints_of(t)
            recent.add(4 * number + attempt, (t, prints), len(t.kinds))


def test_a_sliding_window_of_ambiguous_calls_is_let_go():
    linked, sizes = Conversations(), []
    for number in range(1, 61):
        twice = [call("call_0", "page", at=number), result("call_0", "page", f"Page {number}.")] * 2
        script = [ASK, LOOK_UP, BALANCE, *twice] if number > 1 else [ASK]
        step = linked.add(Transcript.of(render(script, "openai-chat")), number)
        linked.answered(step, [])
        linked.let_go(number - 2)
        sizes.append(len(linked._of_request[number].ledger._halves._ambiguous))

    assert step.conversation == 1
    assert sizes[-1] == sizes[3] > 0


def test_what_is_still_needed_outlasts_the_request_that_had_it():
    linked = Conversations()
    for number, script in enumerate([[ASK, LOOK_UP, BALANCE], *[[ASK, LOOK_UP, LATER]] * 3], 1):
        step = linked.add(Transcript.of(render(script, "openai-chat")), number)
        linked.answered(step, [])
        linked.let_go(number - 1)

    assert [own.source for own in step.past.halves.values()] == ["request 1"]
    linked.let_go(4)
    assert not any(vars(linked).values())


def test_a_compact_export_of_claude_tap_is_read_through_its_references():
    def bundle(blobs):
        body = render([ASK, LOOK_UP, BALANCE], "anthropic")
        reference = {"__claude_tap_blob_ref__": {"hash": "sha256:1"}}
        record = {"request": {"method": "POST", "body": body | {"messages": [*body["messages"][:2], reference]}}}
        blobs = {name: {"payload": body["messages"][2]} for name in blobs}
        head = {"__claude_tap_compact_trace__": {"version": 1}}
        return json.dumps(head | {"records": [{"record": record}], "blobs": blobs}).encode()

    assert verdicts(bundle(["sha256:1"])) == ["sound"]
    with pytest.raises(UnreadableError, match="a message that it doesn't hold"):
        verdicts(bundle([]))
