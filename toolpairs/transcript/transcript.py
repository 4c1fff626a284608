"""A history as parallel lists of pieces. Lists cost the garbage collector nothing; all else is worked out on demand."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cache, cached_property, lru_cache
from itertools import compress, count
from operator import is_
from types import NoneType
from typing import NamedTuple, TypeVar, cast

from toolpairs.core import marks
from toolpairs.core.alignment import common_start
from toolpairs.core.errors import UnreadableError
from toolpairs.core.json_text import as_text
from toolpairs.core.loss import Held, has_substance, values_in
from toolpairs.core.nodes import Json, JsonPath, Node, dig, replaced, spell, walk, word
from toolpairs.core.pieces import (
    CALL,
    MALFORMED,
    NEUTRAL,
    REASONING,
    RESULT,
    SERVER_CALL,
    SPOKEN,
    SYSTEM,
    USER,
    Blank,
    Field,
    MessageIndex,
    Partner,
    PieceIndex,
    PieceRange,
)
from toolpairs.formats import Format
from toolpairs.formats.any_format import read_tools, understood
from toolpairs.formats.base import Setting
from toolpairs.formats.content import Content, Tool, plain
from toolpairs.formats.recognition import recognise
from toolpairs.formats.structure import ARGUMENTS, CONTENT, NAME, Leaf, Shape, Words, leaf_at, nested

Answer = TypeVar("Answer")


class OddId(str):
    """A call id that is not a string, spelled as one so that it can still pair."""

    __slots__ = ()


class Pieces(NamedTuple):
    kinds: str
    owners: list[MessageIndex]
    nodes: list[Json]
    ids: list[str | None]


def read_pieces(fmt: Format, messages: list[Json]) -> Pieces:
    flat: list[Json] = []
    for piece in fmt.read(messages):
        flat += piece
    ids = flat[3::4]
    if not set(map(type, ids)) <= {str, NoneType}:
        ids = [i if isinstance(i, str | NoneType) else OddId(as_text(i)) for i in ids]
    return Pieces("".join(flat[0::4]), flat[1::4], flat[2::4], ids)


@cache
def _marking(kinds: str) -> bytes:
    return bytes(chr(code) in kinds for code in range(256))


@lru_cache(maxsize=64)
def _shape_of(fmt: Format, home: JsonPath) -> Shape:
    return fmt.request_shape | nested(home, fmt.message_shape) if home else fmt.message_shape


class Transcript:
    """Piece `p` has the kind `kinds[p]`, stands in message `owners[p]`, and is the raw `nodes[p]` with id `ids[p]`."""

    def __init__(self, data: Json, fmt: Format, home: JsonPath = (), pieces: Pieces | None = None) -> None:
        """`pieces` spares reading again, where they are already known."""
        self.data = data
        self.format = fmt
        self.home = home
        self.body: Node = data if home else {}
        history = dig(data, *home)
        history = fmt.new_text(USER, history, {}) if isinstance(history, str) else history
        self.messages: list[Json] = [history] if isinstance(history, dict) else history
        self.kinds, self.owners, self.nodes, self.ids = pieces or read_pieces(fmt, self.messages)
        self._paths: dict[PieceIndex, JsonPath] = {}
        self._nodes: dict[str, list[Json]] = {}
        self._columns: dict[tuple[str, Field], list[Json]] = {}

    @classmethod
    def of(cls, data: Json) -> "Transcript":
        if (found := recognise(data)) is None:
            raise UnreadableError(
                "This is not a transcript: expected a list of messages, or a request with one at "
                "`messages`, `input` or `contents`."
            )
        return cls(data, *found)

    def continued(self, data: Json, fmt: Format, home: JsonPath) -> "Transcript":
        """Read a history that begins with the very same messages as this one, and take their pieces as they are."""
        if fmt is not self.format or not fmt.reads_alone:
            return Transcript(data, fmt, home)
        messages = dig(data, *home)
        shared = common_start(self.messages, messages, is_)
        end, new = bisect_left(self.owners, shared), read_pieces(fmt, messages[shared:])
        owners = self.owners[:end] + [MessageIndex(shared + index) for index in new.owners]
        pieces = Pieces(self.kinds[:end] + new.kinds, owners, self.nodes[:end] + new.nodes, self.ids[:end] + new.ids)
        return Transcript(data, fmt, home, pieces)

    def read_as(self, fmt: Format) -> "Transcript":
        return self if fmt is self.format else Transcript(self.data, fmt, self.home)

    def holding(self, messages: list[Json], body: Node | None = None) -> Json:
        """Return data like this transcript's, with another history."""
        if isinstance(dig(self.data, *self.home), str | dict) and messages == self.messages:
            return body or self.data
        return replaced(body or self.data, self.home, messages)

    # Finding pieces

    def _mask(self, kinds: str) -> bytes:
        return self.kinds.encode().translate(_marking(kinds))

    def where(self, kinds: str, start: int = 0) -> list[PieceIndex]:
        """Return the pieces of some kinds. A mask does that with no Python step for each piece."""
        if not any(map(self.kinds.__contains__, kinds)):
            return []
        return cast(list[PieceIndex], list(compress(count(start), self._mask(kinds)[start:])))

    @property
    def pieces(self) -> PieceRange:
        return PieceRange(0, len(self.kinds))

    @cached_property
    def calls(self) -> list[PieceIndex]:
        return self.where(CALL)

    @cached_property
    def call_ids(self) -> list[str | None]:
        return list(self.ids_of(CALL))

    def ids_of(self, kind: str) -> Iterator[str | None]:
        return compress(self.ids, self._mask(kind))

    @cached_property
    def call_id_set(self) -> set[str | None]:
        """An empty id is in it as None."""
        ids = set(self.call_ids)
        return ids - {""} | {None} if "" in ids else ids

    @cached_property
    def first_reply(self) -> PieceIndex:
        """The first piece that is no prompt and no result, or the end."""
        return PieceIndex(len(self.kinds) - len(self.kinds.lstrip(SYSTEM + USER + RESULT)))

    @cached_property
    def pair_ids(self) -> set[str | None]:
        return set(self.ids_of(CALL + RESULT)) - {None, ""}

    def count_results(self) -> int:
        return self.kinds.count(RESULT)

    def nodes_of(self, kind: str) -> list[Json]:
        if kind not in self._nodes:
            self._nodes[kind] = list(compress(self.nodes, self._mask(kind)))
        return self._nodes[kind]

    def picked(self, kind: str, ask: Callable[[Json], Answer | None]) -> list[tuple[PieceIndex, Answer]]:
        """Ask about the node of each piece of a kind, and return the true answers with their pieces."""
        answers = [ask(node) for node in self.nodes_of(kind)]
        return (
            [(piece, own) for piece, own in zip(self.where(kind), answers, strict=True) if own] if any(answers) else []
        )

    def column(self, kind: str, field: Field) -> list[Json]:
        """Return one field of every piece of a kind."""
        if (kind, field) not in self._columns:
            self._columns[kind, field] = self.format.column(kind, self.nodes_of(kind), field)
        return self._columns[kind, field]

    @cached_property
    def names(self) -> list[str]:
        """The tool of each piece that is a call or a result."""
        names = [""] * len(self.kinds)
        for kind in (CALL, RESULT):
            for piece, name in zip(self.where(kind), self.column(kind, "name"), strict=True):
                if isinstance(name, str):
                    names[piece] = name
        return names

    def holders(self, kind: str) -> Iterator[Json]:
        """Yield the message of every piece of a kind."""
        return map(self.messages.__getitem__, compress(self.owners, self._mask(kind)))

    def pieces_of(self, index: MessageIndex) -> PieceRange:
        return PieceRange(bisect_left(self.owners, index), bisect_right(self.owners, index))

    def pieces_in(self, messages: range) -> PieceRange:
        return PieceRange(bisect_left(self.owners, messages.start), bisect_left(self.owners, messages.stop))

    def siblings(self, piece: PieceIndex) -> PieceRange:
        """Return the pieces of the message that holds this one."""
        return self.pieces_of(self.owners[piece])

    def opens_message(self, piece: PieceIndex) -> bool:
        return piece == 0 or self.owners[piece] != self.owners[piece - 1]

    def is_one_reply(self, first: PieceIndex, second: PieceIndex) -> bool:
        is_one_message = self.owners[first] == self.owners[second]
        return is_one_message or self.format.is_one_reply(self.message(first), self.message(second))

    def turn_of(self, piece: PieceIndex) -> PieceRange:
        """Return the pieces that the assistant spoke without a break, around this one."""
        return self._around(piece, self.pieces if self.format.merges_turns else self.siblings(piece), SPOKEN)

    def step_of(self, piece: PieceIndex) -> PieceRange:
        """Return the pieces that stand or fall with this call."""
        if self.is_whole(piece):
            return self._around(piece, self.pieces, REASONING + CALL)
        return self._around(piece, self.siblings(piece), SPOKEN + NEUTRAL + MALFORMED)

    def _around(self, piece: PieceIndex, within: PieceRange, kinds: str) -> PieceRange:
        start, stop = int(piece), piece + 1
        while start > within.start and self.kinds[start - 1] in kinds:
            start -= 1
        while stop < within.stop and self.kinds[stop] in kinds:
            stop += 1
        return PieceRange(start, stop)

    def search(self, pattern: str) -> Iterator[PieceIndex]:
        """Yield the first piece of each place where the kinds match a regular expression."""
        return (PieceIndex(match.start()) for match in re.finditer(pattern, self.kinds))

    def stretches(self, pattern: str) -> Iterator[PieceRange]:
        return (PieceRange(*match.span()) for match in re.finditer(pattern, self.kinds))

    @cached_property
    def blanks(self) -> dict[PieceIndex, list[Blank]]:
        found = defaultdict(list)
        for piece, blank in self.format.blanks(self.kinds, self.nodes):
            found[PieceIndex(piece)].append(blank)
        return dict(found)

    @cached_property
    def item_ids(self) -> dict[PieceIndex, str]:
        return {PieceIndex(piece): word(own) for piece, own in self.format.item_ids(self.kinds, self.nodes)}

    # The rest of the request

    @property
    def shape(self) -> Shape:
        """What is structure in the whole of `data`."""
        return _shape_of(self.format, self.home)

    def setting(self, name: Setting) -> Json:
        return self.format.setting(self.body, name)

    @cached_property
    def model(self) -> str:
        return self.format.model(self.body, self.messages)

    @cached_property
    def prompt(self) -> list[str]:
        """The texts of the system prompt that is kept outside the history."""
        return [item for item in understood(self.format.prompt(self.body, self.messages)) if isinstance(item, str)]

    @cached_property
    def tools(self) -> list[Tool]:
        return read_tools(self.setting("tools"))

    @cached_property
    def declared_tools(self) -> set[str]:
        return {word(tool.name) for tool in self.tools} - {""}

    @cached_property
    def is_stateful(self) -> bool:
        return self.format.is_stateful(self.body, self.kinds, self.nodes)

    # Reading one piece

    def message(self, piece: PieceIndex) -> Json:
        return self.messages[self.owners[piece]]

    def is_whole(self, piece: PieceIndex) -> bool:
        return self.nodes[piece] is self.messages[self.owners[piece]]

    def get(self, piece: PieceIndex, field: Field) -> Json:
        kind = self.kinds[piece]
        return None if kind == MALFORMED else self.format.get(kind, self.nodes[piece], field)

    def name(self, piece: PieceIndex) -> str:
        return word(self.get(piece, "name"))

    def partner(self, piece: PieceIndex) -> Partner:
        return Partner(self.ids[piece], self.name(piece), self.nodes[piece], self.message(piece))

    def content(self, piece: PieceIndex) -> list[Content]:
        kind, node = self.kinds[piece], self.nodes[piece]
        if kind in (CALL, SERVER_CALL):
            arguments = self.get(piece, "arguments")
            return [] if arguments is None else [as_text(arguments)]
        if kind == MALFORMED:
            return [as_text(node)]
        content = self.format.content(kind, node)
        return content if len(content) == 1 and isinstance(content[0], str) else understood(content)

    def text(self, piece: PieceIndex) -> str:
        return plain(self.content(piece))

    def failed(self, piece: PieceIndex) -> bool:
        return self.kinds[piece] == RESULT and self.format.failed(self.nodes[piece])

    def path(self, piece: PieceIndex) -> str:
        return spell(self.json_path(piece))

    def json_path(self, piece: PieceIndex) -> JsonPath:
        index = self.owners[piece]
        if self.is_whole(piece):
            return (*self.home, index)
        if piece not in self._paths:
            by_node = {id(node): path for path, node in reversed(list(walk(self.messages[index], 4)))}
            self._paths |= {own: by_node.get(id(self.nodes[own]), ()) for own in self.pieces_of(index)}
        return (*self.home, index, *self._paths[piece])

    # Telling content from structure

    def is_content(self, value: Json, leaf: Leaf) -> bool:
        """Say whether a value that stands at such a leaf is something that would be missed."""
        if isinstance(leaf, Words):
            return value not in leaf and has_substance(value)
        if leaf is NAME:
            return value not in self.tool_names and has_substance(value)
        return leaf in (CONTENT, ARGUMENTS) and value not in marks.ALL and has_substance(value)

    def content_in(self, message: Json) -> Iterator[Held]:
        shape = self.format.message_shape
        return (own for own in values_in(message) if self.is_content(own.value, leaf_at(shape, message, own.path)))

    @cached_property
    def callable_tools(self) -> set[str]:
        """Those that are declared or called."""
        return self.declared_tools.union(*(map(word, self.column(kind, "name")) for kind in (CALL, SERVER_CALL)))

    @cached_property
    def tool_names(self) -> set[str]:
        """Those that are declared, called or answered."""
        return self.callable_tools.union(map(word, self.column(RESULT, "name")))
