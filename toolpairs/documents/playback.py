"""Reads a recording of `toolpairs watch` back into requests. The file may be torn, or have been edited."""

from collections.abc import Iterable
from contextlib import suppress
from copy import deepcopy
from dataclasses import replace
from itertools import chain, islice

from toolpairs.core.errors import UnreadableError
from toolpairs.core.nodes import Json, JsonPath, Node, word
from toolpairs.formats.recognition import recognise

from .captures.captured import Captured, TakenOut
from .captures.credentials import cleaned, public_text, public_url
from .parsing import parse
from .recording import MARK, VERSION

_TORN = "The recording stops in the middle of this line."
_DAMAGED = "This line is damaged, or needs one that is."
_MOST_MESSAGES = 1 << 21  # of one request, since a few ranges can stand for any number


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
