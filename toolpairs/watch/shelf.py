"""Holds each message once, however many requests repeat it, and takes its credentials out once."""

from collections import Counter
from collections.abc import Iterable
from itertools import count

from toolpairs.core.json_text import dump
from toolpairs.core.nodes import Json, JsonPath, Node, replaced_all
from toolpairs.documents.captures.credentials import cleaned
from toolpairs.documents.recording import Stored, StoredBody

from .echoes import masks_in

_LARGE = 200  # bytes of a setting, such as the tools, that is worth storing apart
_OVERHEAD = 400  # bytes that Python needs to hold and find one more value


class Shelf:
    """`size` is about the memory that it takes. A value stays until all that held it have been released."""

    def __init__(self) -> None:
        self.size = 0
        self._numbers = count(1)
        # A value is cleaned according to where it stands, so it is known by that too: a key, or "" for a message.
        self._held: dict[tuple[str, bytes], Stored] = {}
        self._names: dict[Stored, tuple[str, bytes]] = {}
        self._uses: Counter[Stored] = Counter()

    def body(self, request: Node, history: str, keys: Iterable[str] = ()) -> StoredBody:
        """Only what is new is cleaned, beside any setting with a credential, which a new message may echo."""
        listed = request[history] if isinstance(request[history], list) else []
        names = [("", dump(message)) for message in listed]
        new = {name: message for name, message in zip(names, listed, strict=True) if name not in self._held}
        settings = {key: (f".{key}", dump(value)) for key, value in request.items() if value is not listed}
        large = {key: name for key, name in settings.items() if len(name[1]) > _LARGE}
        harmless = {key: None for key, name in large.items() if name in self._held and not self._held[name].masked}
        fresh = request | harmless | ({} if history in settings else {history: list(new.values())})
        safe, dropped, masked = cleaned(fresh, (history,), in_history=True)
        safe, masked = replaced_all(safe, masks := masks_in(safe, keys)), list(dict.fromkeys([*masked, *masks]))
        large = {key: name for key, name in large.items() if key in safe}
        for key, name in large.items():
            self._put(name, safe[key], _within(masked, key))
        for at, name in enumerate(new):
            self._put(name, safe[history][at], _within(masked, history, at))
        apart = [*large, *([] if history in settings else [history])]
        return StoredBody(
            safe | dict.fromkeys(apart),
            history,
            self._taken(names),
            dict(zip(large, self._taken(large.values()), strict=True)),
            [path for path in masked if path[0] not in apart],
            dropped,
        )

    def messages(self, messages: list[Node]) -> list[Stored]:
        return self.body({"messages": messages}, "messages").messages

    def release(self, values: Iterable[Stored]) -> None:
        for own in values:
            self._uses[own] -= 1
            if not self._uses[own]:
                name = self._names.pop(own)
                del self._uses[own], self._held[name]
                self.size -= _size_of(name, own)

    def _put(self, name: tuple[str, bytes], safe: Json, masked: tuple[JsonPath, ...]) -> None:
        if name not in self._held:
            self._held[name] = own = Stored(next(self._numbers), dump(safe) if masked else name[1], masked)
            self._names[own] = name
            self.size += _size_of(name, own)

    def _taken(self, names: Iterable[tuple[str, bytes]]) -> list[Stored]:
        self._uses.update(values := [self._held[name] for name in names])
        return values


def _within(paths: list[JsonPath], *start: str | int) -> tuple[JsonPath, ...]:
    return tuple(path[len(start) :] for path in paths if path[: len(start)] == start)


def _size_of(name: tuple[str, bytes], own: Stored) -> int:
    return _OVERHEAD + len(name[1]) + (len(own.text) if own.masked else 0)
