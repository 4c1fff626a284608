import json

import pytest

from tests.chat_server import VENDORS, sse
from toolpairs.watch import log as module
from toolpairs.watch.log import Log

from .traffic import ASK, KEY, URL, answer, body, call, entries_in, lose_a_result, result, send

UNKNOWN_CALL = {"type": "invocation", "id": "call_123456", "name": "f", "input": {}}


def test_a_sound_request_comes_back_as_the_very_same_bytes():
    entry, sent = send(Log(fix=True), request := body(ASK, call(1), result(1, KEY)))

    assert sent is request
    assert (entry.state, entry.lines()) == ("sound", [])


@pytest.mark.parametrize(
    "request_",
    [
        b"",
        b"\x28\xb5\x2f\xfd",
        b"[" * 100_000,
        b'{"model": 1}',
        body(call(1), ASK)[:-9],
        body({"role": "assistant", "content": [UNKNOWN_CALL]}, result(1)),
    ],
    ids=range(6),
)
def test_what_is_not_understood_passes_as_it_came(request_):
    entry, sent = send(Log(fix=True), request_)

    assert sent is request_
    assert entry.lines()[0].startswith("Request 1: Can't tell")


@pytest.mark.parametrize("step", ["intake.diagnose", "log.repaired", "log.collapsed_by_loading"])
def test_a_failure_of_ours_changes_nothing_and_is_told(monkeypatch, step):
    monkeypatch.setattr(f"toolpairs.watch.{step}", lambda *_: {}[KEY])

    entry, sent = send(Log(fix=True), request := body(ASK, call(1), ASK))

    assert sent is request
    assert "toolpairs could not" in entry.lines()[-1]
    assert not entry.changes
    assert KEY not in str(entry)


def test_the_host_in_the_url_decides_the_rules():
    urls = (URL, "https://api.mistral.ai/v1/chat/completions")

    assert [send(Log(), body(ASK, call(1), result(1), ASK), url=url)[0].state for url in urls] == ["sound", "broken"]


def test_without_fix_a_fault_is_told_with_its_cause_and_its_refusal():
    told = []

    entry, sent = lose_a_result(Log(tell=lambda entry: told.append((entry.number, entry.status))))

    assert json.loads(sent)["messages"] == [ASK, call(1), call(2), result(2)]
    assert told == [(1, None), (1, 200), (2, None), (2, 200), (3, None), (3, 400)]
    verdict, fault, refusal = entry.lines()
    assert verdict == "Request 3: Broken: 1 dangling call."
    assert "Request 2 had its result" in fault
    assert refusal.startswith("Request 3 was refused with status 400")


def test_fix_restores_the_real_result_and_not_its_masked_copy():
    log = Log(fix=True)

    entry, sent = lose_a_result(log, f" {KEY}")

    assert json.loads(sent)["messages"] == [ASK, call(1), result(1, f" {KEY}"), call(2), result(2)]
    assert ["request 2" in change for change in entry.changes] == [True]
    assert KEY.encode() not in log.summary() + log.recording_of(3)


@pytest.mark.parametrize(("events", "is_restored"), [(None, True), (-3, False)])
def test_fix_restores_a_call_from_a_streamed_answer_only_if_that_was_finished(events, is_restored):
    log, vendor = Log(fix=True), VENDORS["openai-chat"]
    whole = vendor.answer(calls=True, thinks=False)
    whole["choices"][0]["message"]["tool_calls"] = calls = call(1)["tool_calls"]
    send(log, body(ASK), b"".join(sse(vendor, event) for event in list(vendor.events(whole, {}))[:events]))

    _, sent = send(log, body(ASK, result(1)))

    assert (json.loads(sent)["messages"][1]["tool_calls"] == calls) == is_restored


def test_a_history_is_repaired_alike_as_it_grows_and_as_old_requests_are_let_go(monkeypatch):
    monkeypatch.setattr(module, "MOST_REQUESTS", 2)
    log, messages = Log(fix=True), [ASK, call(1), call(2), result(2)]
    _, before = lose_a_result(log)

    for number in range(3, 9):
        messages += [call(number), result(number)]
        _, sent = send(log, body(*messages), answer(call(number + 1)))
        assert sent.startswith(before.removesuffix(b"]}\n"))
        assert send(log, body(*messages), answer(call(number + 1)))[1] == sent
        before = sent


def test_a_repair_keeps_the_spelling_of_numbers_and_lists_a_repeated_key():
    request = body(ASK, call(1), ASK)[:-1] + b', "top_p": 1.10, "seed": 1, "seed": 12345678901234567890123}'

    entry, sent = send(Log(fix=True), request)

    assert b'"top_p":1.10,"seed":12345678901234567890123' in sent
    assert "repeated-key" in entry.changes[0]


def test_an_echoed_key_is_masked_whatever_its_shape():
    log, secrets = Log(), ["open-sesame", "t0ken-of-my-own", "application/json"]
    said = {"role": "assistant", "content": "Send t0ken-of-my-own as application/json."}

    send(log, body(ASK), answer(said), secrets=secrets)
    entry, _ = send(log, body(ASK), b"Failed for open-sesame.", 401, secrets)

    assert entry.error == "Failed for ***."
    assert b"Send *** as application/json." in log.recording_of(1)


def test_an_error_in_a_stream_and_a_failed_upstream_are_told():
    log, vendor = Log(), VENDORS["openai-chat"]

    assert "got an error in its answer" in send(log, body(ASK), sse(vendor, vendor.STREAM_ERROR))[0].lines()[0]
    assert send(log, body(ASK), status=None)[0].lines() == ["Request 2 got no answer."]


def test_memory_is_bounded_and_what_was_let_go_is_counted(monkeypatch):
    monkeypatch.setattr(module, "MOST_BYTES", 100_000)
    log = Log()

    for number in range(50):
        send(log, body(ASK, call(number), result(number, "x" * 10_000)))

    summary = json.loads(log.summary())
    assert [entry["number"] for entry in summary["entries"]] == list(range(43, 51))
    assert summary["let_go"] == 42
    assert log.recording_of(42) is None


def test_a_conversation_is_handed_over_without_the_others_and_with_its_own_numbers():
    log = Log()
    send(log, body({"role": "user", "content": "Write a title."}))
    lose_a_result(log)

    assert [source.place for source in entries_in(log.recording_of(4))] == ["request 2", "request 3", "request 4"]
