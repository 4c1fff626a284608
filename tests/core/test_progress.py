from queue import Queue

import pytest

from toolpairs.core.progress import Progress, doing, measured, reporting


@pytest.fixture
def shown(monkeypatch):
    """Return what is shown next."""
    monkeypatch.setattr("toolpairs.core.progress._PATIENCE", 0)
    monkeypatch.setattr("toolpairs.core.progress._PAUSE", 0.001)
    queue = Queue()

    def latest():
        for _ in range(queue.qsize() + 1):  # one may have been on its way
            queue.get(timeout=30)
        return queue.get(timeout=30)[:2]

    with reporting(queue.put):
        yield latest


def test_the_innermost_name_and_the_outermost_loop_count(shown):
    with doing("Checking"):
        seen = [shown() for _ in measured(["abc", "d"], 4, len) for _ in measured("xy", 2)]
        with doing("Reading"):
            seen.append(shown())
        seen.append(shown())

    assert seen == [*[("Checking", 0)] * 2, *[("Checking", 0.75)] * 2, ("Reading", None), ("Checking", None)]


def test_a_loop_of_one_leaves_the_share_to_the_loop_inside(shown):
    with doing("Checking"):
        assert [shown()[1] for _ in measured("a", 1) for _ in measured("xy", 2)] == [0, 0.5]


def test_a_loop_that_is_taken_up_again_goes_on_from_its_share(shown):
    steps = measured("abcd", 4)
    with doing("Repairing"):
        next(steps)

    with doing("Repairing"):
        assert (next(steps), shown()) == ("b", ("Repairing", 0.25))


def test_it_reads_as_a_line():
    assert [str(Progress("Reading", share, 3.2)) for share in (None, 0.5)] == ["Reading… 3 s", "Reading… 50%, 3 s"]
