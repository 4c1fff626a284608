"""How far long work has come. The work only makes notes, and a thread beside it shows them, if anyone is looking."""

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from threading import Event, Thread
from typing import NamedTuple, TypeVar

T = TypeVar("T")
_PATIENCE = 0.5  # seconds; quicker work shows nothing
_PAUSE = 0.2


class Progress(NamedTuple):
    doing: str
    share: float | None  # unknown in one long step, such as parsing
    seconds: float

    def __str__(self) -> str:
        return f"{self.doing}… {'' if self.share is None else f'{self.share:.0%}, '}{self.seconds:.0f} s"


@dataclass
class _Task:
    doing: str
    share: float | None = None
    loop: object = None  # that sets the share


class _Notes:
    def __init__(self, since: float | None = None) -> None:
        self.tasks: list[_Task] = []
        self.began = since or time.monotonic()

    def progress(self) -> Progress | None:
        seconds = time.monotonic() - self.began
        due = (Progress(task.doing, task.share, seconds) for task in self.tasks[-1:] if task.doing)
        return next(due, None) if seconds >= _PATIENCE else None


_notes: ContextVar[_Notes | None] = ContextVar("notes", default=None)


@contextmanager
def doing(what: str) -> Iterator[None]:
    """Name the work of a block. With no name, nothing is shown meanwhile."""
    tasks = (_notes.get() or _Notes()).tasks
    tasks.append(_Task(what))
    try:
        yield
    finally:
        tasks.pop()


def measured(items: Iterable[T], total: int, size: Callable[[T], int] = lambda _: 1) -> Iterator[T]:
    """Note which share of the items is through. Of loops within loops, the outermost counts."""
    loop, done, task = object(), 0, None
    try:
        for item in items:
            # A generator may be taken up again under another task.
            if total > 1 and (notes := _notes.get()) and notes.tasks and notes.tasks[-1].loop in (None, loop):
                task = notes.tasks[-1]
                task.loop, task.share = loop, min(done / total, 1)
            yield item
            done += size(item)
    finally:
        if task:
            task.loop = task.share = None


@contextmanager
def reporting(
    show: Callable[[Progress | None], object], adopt: Callable[[Thread], object] = id, since: float | None = None
) -> Iterator[None]:
    """Show the progress of a block a few times a second, and None when there is no more. `adopt` gets the thread.

    `since` is the monotonic time when earlier work began, which this block carries on and which may still be shown.
    """
    notes, ended = _Notes(since), Event()

    def tick() -> None:
        shown: object = since
        while not ended.wait(_PAUSE):
            if (progress := notes.progress()) or shown:
                show(progress)
                shown = progress
        if shown:
            show(None)

    adopt(thread := Thread(target=tick, daemon=True))
    thread.start()
    token = _notes.set(notes)
    try:
        yield
    finally:
        _notes.reset(token)
        ended.set()
        thread.join()
