"""A history as parallel lists of pieces. Lists cost the garbage collector nothing; all else is worked out on demand."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from functools import cached_property
from itertools import chain, compress
from operator import itemgetter

from .errors import UnreadableError
from .formats import Format, recognise
from .formats.content import Content, plain
from .formats.tools import tool_specs
from .nodes import as_text, dig, replaced, spell, walk, word
from .pieces import (
    CALL,
    MALFORMED,
    NEUTRAL,
    RESULT,
    SERVER_CALL,
    SPOKEN,
    Blank,
    Field,
    Json,
    Node,
    Partner,
    Path,
)


class OddId(str):
    """A call id that is not a string, spelled as one so that it can still pair."""

    __slots__ = ()


class Transcript:
    """Piece `p` has the kind `kinds[p]`, stands in message `owners[p]`, and is the raw `nodes[p]` with id `ids[p]`."""

    def __init__(self, data: Json, fmt: Format, home: Path = ()) -> None:
        self.data = data
        self.format = fmt
        self.home = home
        self.body: Node = data if home else {}
        self.messages: list[Json] = dig(data, *home)
        flat: list[Json] = list(chain.from_iterable(fmt.read(self.messages)))
        self.kinds: str = "".join(flat[0::4])
        self.owners: list[int] = flat[1::4]
        self.nodes: list[Json] = flat[2::4]
        self.ids: list[str | None] = flat[3::4]
        try:
            "".join(filter(None, self.ids))
        except TypeError:
            self.ids = [i if not i or isinstance(i, str) else OddId(as_text(i)) for i in self.ids]
        self._places: tuple[int, dict[int, Path]] = (-1, {})

    @classmethod
    def of(cls, data: Json) -> "Transcript":
        if (found := recognise(data)) is None:
            raise UnreadableError(
                "This is not a transcript: expected a list of messages, or a request with one at "
                "`messages`, `input` or `contents`."
            )
        return cls(data, *found)

    def holding(self, messages: list[Json], body: Node | None = None) -> Json:
        """Return data like this transcript's, with another history."""
        return replaced(body or self.data, self.home, messages)

    # Finding pieces

    def where(self, kinds: str, start: int = 0) -> list[int]:
        return [match.start() for match in re.compile(f"[{re.escape(kinds)}]").finditer(self.kinds, start)]

    @cached_property
    def _is_call(self) -> bytes:
        return self.kinds.encode().translate(bytes(chr(code) == CALL for code in range(256)))

    @cached_property
    def calls(self) -> list[int]:
        return list(compress(range(len(self.kinds)), self._is_call))

    @cached_property
    def call_ids(self) -> list[str | None]:
        return [call_id or None for call_id in compress(self.ids, self._is_call)]

    @cached_property
    def call_id_set(self) -> set[str | None]:
        return set(self.call_ids)

    def count_results(self) -> int:
        return self.kinds.count(RESULT)

    def of_calls(self, field: Field) -> list[Json]:
        """Return one field of every call."""
        nodes = list(compress(self.nodes, self._is_call))
        values = iter(nodes)
        if nodes and (path := self.format.path(CALL, nodes[0], field)):
            try:
                for key in path:
                    values = map(itemgetter(key), values)
                return list(values)
            except (LookupError, TypeError):
                pass  # they are not all shaped like the first
        return [self.format.get(CALL, node, field) for node in nodes]

    def pieces_of(self, index: int) -> range:
        return range(bisect_left(self.owners, index), bisect_right(self.owners, index))

    def turn_of(self, piece: int) -> range:
        """Return the pieces that the assistant spoke without a break, around this one."""
        return self._around(
            piece, range(len(self.kinds)) if self.format.merges_turns else self.pieces_of(self.owners[piece])
        )

    def step_of(self, piece: int) -> range:
        """Return the pieces that stand or fall with this call."""
        if self.is_whole(piece):
            return self._around(piece, range(len(self.kinds)), "kc")
        return self._around(piece, self.pieces_of(self.owners[piece]), SPOKEN + NEUTRAL + MALFORMED)

    def _around(self, piece: int, within: range, kinds: str = SPOKEN) -> range:
        start, stop = piece, piece + 1
        while start > within.start and self.kinds[start - 1] in kinds:
            start -= 1
        while stop < within.stop and self.kinds[stop] in kinds:
            stop += 1
        return range(start, stop)

    def search(self, pattern: str) -> Iterator[int]:
        """Yield the first piece of each place where the kinds match a regular expression."""
        return (match.start() for match in re.finditer(pattern, self.kinds))

    @cached_property
    def blanks(self) -> list[tuple[int, Blank]]:
        return list(self.format.blanks(self.kinds, self.nodes))

    @cached_property
    def declared_tools(self) -> set[str]:
        return {word(spec.get("name")) for spec in tool_specs(self.body)} - {""}

    @cached_property
    def is_stateful(self) -> bool:
        return self.format.is_stateful(self.body, self.kinds, self.nodes)

    # Reading one piece

    def message(self, piece: int) -> Json:
        return self.messages[self.owners[piece]]

    def is_whole(self, piece: int) -> bool:
        return self.nodes[piece] is self.messages[self.owners[piece]]

    def get(self, piece: int, field: Field) -> Json:
        kind = self.kinds[piece]
        return None if kind == MALFORMED else self.format.get(kind, self.nodes[piece], field)

    def name(self, piece: int) -> str:
        return word(self.get(piece, "name"))

    def partner(self, piece: int) -> Partner:
        return Partner(self.ids[piece], self.name(piece), self.nodes[piece], self.message(piece))

    def content(self, piece: int) -> list[Content]:
        kind, node = self.kinds[piece], self.nodes[piece]
        if kind in (CALL, SERVER_CALL):
            arguments = self.get(piece, "arguments")
            return [] if arguments is None else [as_text(arguments)]
        return [as_text(node)] if kind == MALFORMED else self.format.content(kind, node)

    def text(self, piece: int) -> str:
        return plain(self.content(piece))

    def failed(self, piece: int) -> bool:
        return self.kinds[piece] == RESULT and self.format.failed(self.nodes[piece])

    def path(self, piece: int) -> str:
        index = self.owners[piece]
        if self.is_whole(piece):
            return spell((*self.home, index))
        if self._places[0] != index:
            self._places = index, {id(node): path for path, node in reversed(list(walk(self.messages[index], 4)))}
        inner = self._places[1].get(id(self.nodes[piece]), ())
        return spell((*self.home, index, *inner))
