"""What is taken over from an earlier request changes nothing that is read or found."""

import gc
import json
import weakref

import pytest

from tests.conversations import ROUNDS, damaged, render, seeded
from tests.watch.traffic import ASK, body, call, result
from toolpairs.apis import APIS
from toolpairs.core.json_text import dump, load
from toolpairs.diagnosis.findings import diagnose
from toolpairs.diagnosis.target import Options
from toolpairs.transcript.transcript import Transcript
from toolpairs.watch.intake import Intake

SOUND = body(ASK, call(1), result(1))


def pieces(t):
    return t.data, t.format, t.kinds, t.owners, t.nodes, t.ids


@pytest.mark.parametrize("name", APIS)
def test_a_request_is_judged_as_if_it_were_the_first(name):
    intake, key = Intake(), APIS[name].format.history
    for number, rng in enumerate(seeded(ROUNDS)):
        request, indent = render(damaged(rng, ids=True), name), rng.choice([None, 1])
        request[key][rng.randrange(len(request[key]))] |= rng.choice([{}, {"colour": 1.5}, {"content": ""}])
        for attempt in range(6):
            start = rng.choice([0, 0, 0, 1])
            messages = request[key][start : rng.randint(start + 1, len(request[key]) + 1)]
            data = json.dumps({"user": "x" * attempt} | request | {key: messages}, indent=indent).encode()

            found = intake.diagnosis_of(data, 6 * number + attempt, Options())

            afresh = diagnose(Transcript.of(load(data)), Options())
            assert pieces(found.transcript) == pieces(afresh.transcript)
            assert (found.state, found.findings) == (afresh.state, afresh.findings)


@pytest.mark.parametrize(
    "data",
    [
        b"\xef\xbb\xbf \r\n" + SOUND + b"\n",
        SOUND.decode().encode("utf-16"),
        SOUND.replace(b'"messages"', b'"messages": [{"role": "user", "content": "No."}], "m\\u0065ssages"'),
        SOUND[:-1] + b', "messages": [ ], "top_p": 1.10}',
    ],
)
def test_any_spelling_of_json_is_read(data):
    intake = Intake()
    intake.diagnosis_of(SOUND, 1, Options())

    assert dump(intake.diagnosis_of(data, 2, Options()).transcript.data) == dump(load(data))


def test_what_is_not_json_is_no_request_whatever_came_before():
    spoilt = [SOUND[:end] for end in range(len(SOUND))]
    spoilt += [SOUND + b"}", SOUND[:-2] + b",]}", SOUND[:-1] + b",}", SOUND[:-1] + b", 1: 2}", b"{}", b"[%s]" % SOUND]
    for data in [*spoilt, SOUND.replace(b"}, {", b"} {")]:
        intake = Intake()
        intake.diagnosis_of(SOUND, 1, Options())

        assert intake.diagnosis_of(data, 2, Options()) is None


def test_messages_are_shared_and_earlier_requests_are_let_go():
    intake, messages, transcripts = Intake(), [ASK], []
    for number in range(1, 9):
        messages += [call(number), result(number)]
        latest = intake.diagnosis_of(body(*messages), number, Options())
        assert latest.state == "sound"
        transcripts.append(weakref.ref(latest.transcript))
    gc.collect()

    assert [own() is not None for own in transcripts] == [False] * 6 + [True] * 2
    assert transcripts[-2]().messages[0] is latest.transcript.messages[0]
