"""The file that `toolpairs watch --record` writes: JSON Lines in which each message is stored once.

docs/recordings.md describes the lines. Whatever changes their meaning needs a new `VERSION`.
"""

import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from pathlib import Path
from typing import BinaryIO
from weakref import WeakSet

from toolpairs.core.alignment import common_start
from toolpairs.core.errors import UnreadableError, UsageError
from toolpairs.core.json_text import dump
from toolpairs.core.nodes import Json, JsonPath, Node, word
from toolpairs.formats.recognition import recognise

from .captures.captured import Captured, TakenOut
from .captures.credentials import cleaned, public_text, public_url
from .parsing import parse

MARK, VERSION = "toolpairs_recording", 1
_TORN = "The recording stops in the middle of this line."
_DAMAGED = "This line is damaged, or needs one that is."
_MOST_MESSAGES = 1 << 21  # of one request, since a few ranges can stand for any number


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


def is_recording(line: Json) -> bool:
    return isinstance(line, dict) and MARK in line


def requests_in_recording(lines: Iterable[bytes]) -> list[Captured]:
    """A line that can't be read stands among the requests, with its problem."""
    playback = _Playback()
    for number, line in enumerate(lines, 1):
        entry = None
        with suppress(UnreadableError):
            entry = parse(line)
        if is_recording(entry):
            _refuse_other_versions(entry)
            if playback.has_begun:
                raise UnreadableError(f"line {number}: another recording starts here. Open each by itself.")
            playback.has_begun = True
        elif not line.isspace() and not playback.takes(entry, number):
            is_torn = entry is None and not line.endswith(b"\n")
            playback.requests.append(Captured(None, line=number, problem=_TORN if is_torn else _DAMAGED, number=0))
    if not playback.requests:
        raise UnreadableError("this recording has no requests.")
    return playback.requests


def _refuse_other_versions(header: Json) -> None:
    if type(version := header[MARK]) is int and version > VERSION:
        raise UnreadableError(
            f"this recording has format version {version}, and this toolpairs reads version {VERSION}. "
            "Upgrade toolpairs to open it."
        )
    if version != VERSION:
        raise UnreadableError("this recording's first line has no known format version.")


def _paths(entry: Node, key: str) -> list[JsonPath]:
    return list(map(tuple, entry.get(key, ())))


class _Playback:
    def __init__(self) -> None:
        self.requests: list[Captured] = []
        self.has_begun = False
        self._parts: dict[int, tuple[Json, list[JsonPath]]] = {}
        self._places: dict[int, int] = {}  # in `requests`, by number
        self._histories: dict[int, list[int]] = {}

    def takes(self, entry: Json, line: int) -> bool:
        """A line that is not as it should be raises whatever comes of using it, before it has changed anything."""
        try:
            if "part" in entry:
                self._part(entry)
            elif "request" in entry:
                self._request(entry, line)
            else:
                self._response(entry)
        except (LookupError, TypeError, ValueError, AttributeError):
            return False
        return True

    def _part(self, entry: Node) -> None:
        if entry["part"] in self._parts:
            raise ValueError
        (value,), _, masked = cleaned([entry["value"]], (), in_history=True)  # the file may have been edited
        self._parts[entry["part"]] = value, [*_paths(entry, "masked"), *(path[1:] for path in masked)]

    def _request(self, entry: Node, line: int) -> None:
        if type(number := entry["request"]) is not int or number < 1 or number in self._places:
            raise ValueError
        request = Captured(None, public_url(entry.get("url")), number=number, is_mended=bool(entry.get("changes")))
        request = replace(request, sender=int(entry["sender"]) if "sender" in entry else None)
        if problem := word(entry.get("problem")):
            request = replace(request, line=line, problem=public_text(problem))
        else:
            request = self._with_body(request, entry)
        self._places[number] = len(self.requests)
        self.requests.append(request)

    def _with_body(self, request: Captured, entry: Node) -> Captured:
        body, key, masked = dict(entry["body"]), entry["history"], _paths(entry, "masked")
        for name, part in entry.get("settings", {}).items():
            body[name], paths = self._parts[part]
            masked += [(name, *path) for path in paths]
        numbers = self._listed(entry["messages"], entry.get("after"))
        if body[key] is None:
            body[key] = self._messages(numbers)
            masked += [(key, at, *path) for at, part in enumerate(numbers) for path in self._parts[part][1]]
        if not recognise(body):
            raise ValueError
        self._histories[entry["request"]] = numbers
        return replace(request, body=body, taken_out=TakenOut(_paths(entry, "dropped"), masked))

    def _response(self, entry: Node) -> None:
        place, status = self._places[entry["response"]], entry["status"]
        error = public_text(entry.get("error", "")) or None
        answer = self._messages(self._listed(entry.get("answer", ())))
        if status is not None and type(status) is not int:
            raise ValueError
        failed = bool(error) or (status or 0) >= 400
        self.requests[place] = replace(self.requests[place], status=status, error=error, failed=failed, answer=answer)

    def _listed(self, ranges: Iterable[list[int]], after: list[int] | None = None) -> list[int]:
        start = self._histories[after[0]][: after[1]] if after else []
        numbers = chain(start, *(range(first, last + 1) for first, last in ranges))
        if len(listed := list(islice(numbers, _MOST_MESSAGES))) == _MOST_MESSAGES:
            raise ValueError
        return listed

    def _messages(self, numbers: list[int]) -> list[Json]:
        """Requests share their messages. Within one, though, a message is told from its copy by identity."""
        firsts = {part: at for at, part in reversed(list(enumerate(numbers)))}
        values = [self._parts[part][0] for part in numbers]
        return [own if firsts[numbers[at]] == at else deepcopy(own) for at, own in enumerate(values)]
