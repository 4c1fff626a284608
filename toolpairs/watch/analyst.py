"""Takes what passes to the log: on one thread, in order, and when no request is waiting for the processor."""

import asyncio
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from typing import TypeVar

from toolpairs.apis import Api, answer_in

from .encodings import MOST_BYTES, decoded
from .entry import Entry
from .headers import Secrets
from .log import Log

T = TypeVar("T")

_MOST_DELAY = 0.2  # seconds for which work on a request waits for the first byte of its answer
_MOST_BACKLOG = 3  # requests


@dataclass
class Body:
    encoding: str = ""
    chunks: list[bytes] = field(default_factory=list)
    size: int = 0

    @property
    def is_too_large(self) -> bool:
        return self.size > MOST_BYTES

    def add(self, chunk: bytes) -> None:
        self.size += len(chunk)
        if not self.is_too_large:
            self.chunks.append(chunk)

    def read(self) -> bytes:
        return decoded(b"".join(self.chunks), self.encoding)


@dataclass(eq=False)
class Passage:
    """One request to an API that toolpairs knows, and its answer so far."""

    api: Api
    entry: Entry
    secrets: Secrets = field(repr=False)
    status: int | None = None
    answer: Body = field(default_factory=Body)
    unfinished_at: int = 0  # the answer's size when it was last found unfinished
    is_logged: bool = False


class Analyst:
    """The methods up to `close` are for the event loop, and those after it for its thread."""

    def __init__(self, log: Log) -> None:
        self.log = log
        self._worker = ThreadPoolExecutor(1, "analyst")
        self._waiting: deque[Callable[[], None]] = deque()
        self._backlog: deque[Future[None]] = deque()
        self._open: set[Passage] = set()

    async def ask(self, question: Callable[[], T]) -> T:
        # Shielded, since a request must be logged even if its client has left.
        return await asyncio.shield(asyncio.wrap_future(self._worker.submit(question)))

    async def repaired(self, passage: Passage, request: Body) -> bytes | None:
        """Return what to send in place of a request, if anything."""
        mended = None
        with suppress(Exception):  # no failure of ours may stop the agent
            mended = await self.ask(lambda: self._repaired(passage, request))
        self._soon(self.log.catch_up)
        return mended

    def examine_soon(self, passage: Passage, request: Body) -> None:
        self._soon(lambda: self._examine(passage, request))

    def _soon(self, work: Callable[[], None]) -> None:
        """Work holds the interpreter's lock, so it would delay the answer even from another thread."""
        self._waiting.append(work)
        asyncio.get_running_loop().call_later(_MOST_DELAY, self.catch_up)

    def catch_up(self) -> None:
        while self._waiting:
            self._backlog.append(self._worker.submit(self._waiting.popleft()))

    async def has_room(self) -> None:
        """Wait if requests come faster than they can be examined, lest they pile up in memory, unrecorded."""
        while self._backlog and self._backlog[0].done():
            self._backlog.popleft()
        if len(self._backlog) > _MOST_BACKLOG:
            await self.ask(lambda: None)

    def ended(self, passage: Passage) -> None:
        self.catch_up()
        self._worker.submit(self._log_answer, passage)

    def close(self) -> None:
        self._worker.shutdown()

    def _examine(self, passage: Passage, request: Body) -> None:
        self.log.examine(passage.entry, request.read(), passage.secrets.keys, passage.secrets.sender)

    def _repaired(self, passage: Passage, request: Body) -> bytes | None:
        self._log_finished_answers()
        self._open.add(passage)
        sent = self.log.examine(passage.entry, body := request.read(), passage.secrets.keys, passage.secrets.sender)
        return None if sent is body else sent

    def _log_finished_answers(self) -> None:
        """A client may act on a stream's last event before the stream closes, and a repair may need that answer."""
        for passage in list(self._open):
            if (size := passage.answer.size) > passage.unfinished_at:
                passage.unfinished_at = size
                if answer_in(passage.api, passage.answer.read()):
                    self._log_answer(passage)

    def _log_answer(self, passage: Passage) -> None:
        self._open.discard(passage)
        if not passage.is_logged:
            passage.is_logged = True
            self.log.answered(passage.entry, passage.status, passage.answer.read(), passage.secrets.values)
