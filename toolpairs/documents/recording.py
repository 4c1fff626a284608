"""The file that `toolpairs watch --record` writes: JSON Lines in which each message is stored once.

docs/recordings.md describes the lines. Whatever changes their meaning needs a new `VERSION`.
"""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO
from weakref import WeakSet

from toolpairs.core.alignment import common_start
from toolpairs.core.errors import UsageError
from toolpairs.core.json_text import dump
from toolpairs.core.nodes import Json, JsonPath, Node

MARK, VERSION = "toolpairs_recording", 1


@dataclass(frozen=True, eq=False)
class Stored:
    """A message or a large setting as a line of JSON, and where in it a credential was masked."""

    number: int
    text: bytes
    masked: tuple[JsonPath, ...] = ()


@dataclass(frozen=True, eq=False)
class StoredBody:
    """`frame` is the request with null in place of its history, which is under `key`, and of each large setting."""

    frame: Node
    key: str
    messages: list[Stored]
    settings: dict[str, Stored] = field(default_factory=dict)
    masked: Sequence[JsonPath] = ()
    dropped: Sequence[JsonPath] = ()


@dataclass(eq=False)
class StoredRequest:
    """A request and its response, free of credentials. Without a body, `problem` says why."""

    number: int
    time: str
    url: str
    body: StoredBody | None = None
    problem: str = ""
    changes: int = 0  # made on the way
    sender: int | None = None  # the same for the same key
    is_answered: bool = False
    status: int | None = None
    error: str = ""
    answer: list[Stored] = field(default_factory=list)

    def parts(self) -> list[Stored]:
        return [*self.body.messages, *self.body.settings.values(), *self.answer] if self.body else self.answer


def create(path: Path) -> BinaryIO:
    """Open a new file that only this user can read. Nothing is overwritten, and no link is followed."""
    try:
        return open(path, "xb", opener=lambda name, flags: os.open(name, flags, 0o600))
    except FileExistsError:
        raise UsageError(f"{path} exists already. Record to a new file, or remove that one first.") from None
    except OSError as error:
        raise UsageError(f"Can't record to {path}: {error.strerror}.") from None


class Recorder:
    def __init__(self, stream: BinaryIO) -> None:
        self._stream = stream
        self._written = WeakSet[Stored]()
        self._line(dump({MARK: VERSION}))

    def request(self, request: StoredRequest, before: StoredRequest | None = None) -> None:
        """The messages with which it starts like `before`, a request that is written already, are not listed again."""
        line: Node = {"request": request.number, "time": request.time, "url": request.url}
        if body := request.body:
            shared = common_start(body.messages, before.body.messages) if before and before.body else 0
            self._store(sorted([*body.settings.values(), *body.messages[shared:]], key=lambda own: own.number))
            line |= {"body": body.frame, "history": body.key, "messages": _ranges(body.messages[shared:])}
            line |= _given(
                after=[before.number, shared] if before and shared else None,
                settings={key: own.number for key, own in body.settings.items()},
                masked=body.masked,
                dropped=body.dropped,
            )
        self._line(dump(line | _given(problem=request.problem, changes=request.changes, sender=request.sender)))

    def response(self, request: StoredRequest) -> None:
        self._store(request.answer)
        said = _given(error=request.error, answer=_ranges(request.answer))
        self._line(dump({"response": request.number, "status": request.status} | said))

    def _store(self, values: Iterable[Stored]) -> None:
        for own in values:
            if own not in self._written:
                self._written.add(own)
                head = dump({"part": own.number} | _given(masked=own.masked)).removesuffix(b"}\n")
                self._line(b'%s,"value":%s}\n' % (head, own.text.rstrip()))

    def _line(self, line: bytes) -> None:
        self._stream.write(line)
        self._stream.flush()


def _given(**fields: Json) -> Node:
    return {name: value for name, value in fields.items() if value}


def _ranges(values: list[Stored]) -> list[list[int]]:
    ranges: list[list[int]] = []
    for own in values:
        if ranges and ranges[-1][1] == own.number - 1:
            ranges[-1][1] = own.number
        else:
            ranges.append([own.number, own.number])
    return ranges
