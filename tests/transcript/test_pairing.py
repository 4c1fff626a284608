from dataclasses import astuple

import pytest

from tests.conversations import ASK, EVERY_FORMAT, damaged, render, seeded
from toolpairs.formats.conversation import call, result
from toolpairs.transcript.pairing import Pairing
from toolpairs.transcript.transcript import Transcript


def recorded(pairing):
    return (
        {first: astuple(batch) for first, batch in pairing.batches.items()},
        {piece: astuple(batch) for piece, batch in pairing.batch_at.items()},
        dict(pairing.paired),
    )


@pytest.mark.parametrize("name", EVERY_FORMAT)
@pytest.mark.parametrize("is_read_first", [False, True], ids=["asked first", "read first"])
def test_asking_for_a_batch_changes_nothing_that_others_read(name, is_read_first):
    regular = 0
    for rng in seeded(10):
        t = Transcript.of(render(damaged(rng, ids=True), name))
        pairing = Pairing(t)
        before = recorded(pairing if is_read_first else Pairing(t))
        regular += sum(own not in pairing.batch_at for own in t.calls)

        for own in rng.sample(t.calls, len(t.calls)):
            assert own in pairing.batch_of(own).calls

        assert recorded(pairing) == before
    assert regular > 10


@pytest.mark.parametrize(
    ("answered", "partners"),
    [("ab", [0, 1]), ("ba", [1, 0]), ("aab", [0, 1, 2]), ("aba", [0, 2, 1])],
)
def test_halves_without_ids_pair_by_name_and_then_in_order(answered, partners):
    calls = [call("", name) for name in sorted(answered)]
    t = Transcript.of(render([ASK, *calls, *(result("", name, "Done.") for name in answered)], "gemini"))

    paired = Pairing(t).paired

    assert [t.calls.index(paired[own]) for own in t.where("r")] == partners


@pytest.mark.parametrize(("sizes", "answers", "answered"), [([1, 1], 1, [1]), ([2], 1, [0]), ([1, 3], 2, [1, 2])])
def test_too_few_results_without_ids_are_for_the_last_reply(sizes, answers, answered):
    replies = [render([call("", "weather")] * size, "gemini")["contents"][0] for size in sizes]
    results = render([result("", "weather", f"{degrees} °C") for degrees in range(answers)], "gemini")["contents"]
    t = Transcript.of({"contents": [*replies, *results]})

    assert [t.calls.index(own) for own in Pairing(t).paired.values()] == answered
