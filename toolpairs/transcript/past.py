"""What earlier requests and answers of the same conversation show about the pieces of one request."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace

from toolpairs.core.nodes import Json
from toolpairs.core.pieces import CALL, PieceIndex
from toolpairs.formats.base import Part

from .transcript import Transcript


@dataclass(frozen=True)
class Recalled:
    """A piece as it once was. `excerpt` has its message, or for a reply the whole turn."""

    excerpt: Transcript
    piece: PieceIndex
    position: int  # how many pieces came before the excerpt when it was first seen
    source: str  # such as "request 6"
    cause: str
    is_sure: bool  # otherwise it may be from another user, whose history was the same so far

    def part(self, piece: PieceIndex | None = None) -> Part:
        t, piece = self.excerpt, self.piece if piece is None else piece
        return Part(t.kinds[piece], t.nodes[piece], t.is_whole(piece))


@dataclass(frozen=True, eq=False)
class Past:
    """All by the pieces of the request."""

    halves: Mapping[PieceIndex, Recalled] = field(default_factory=dict)  # the other half of each lone one
    replies: Mapping[PieceIndex, Recalled] = field(default_factory=dict)  # itself, when it had more of its reasoning
    positions: Mapping[PieceIndex, int] = field(default_factory=dict)  # where reasoning was when it was first seen
    partners: Mapping[PieceIndex, PieceIndex] = field(default_factory=dict)  # the call of a result, where no id tells

    def excerpts(self) -> Iterator[Transcript]:
        return (own.excerpt for own in (*self.halves.values(), *self.replies.values()))

    def rewritten(self, rewrite: Callable[[Transcript], Json]) -> "Past":
        """Return it redacted or masked, as its request is."""

        def each(by_piece: Mapping[PieceIndex, Recalled]) -> dict[PieceIndex, Recalled]:
            return {
                piece: replace(own, excerpt=Transcript(rewrite(own.excerpt), own.excerpt.format))
                for piece, own in by_piece.items()
            }

        return replace(self, halves=each(self.halves), replies=each(self.replies))


class Hindsight:
    """A past that is looked up by node, so that it still holds after a repair has moved the pieces."""

    def __init__(self, past: Past, original: Transcript) -> None:
        self._halves = {id(original.nodes[piece]): own for piece, own in past.halves.items()}
        self._replies = {id(original.nodes[piece]): own for piece, own in past.replies.items()}
        calls = (own for own in past.halves.values() if own.part().kind == CALL)
        self._replies |= {id(own.part().node): own for own in calls}
        self._positions = {id(original.nodes[piece]): at for piece, at in past.positions.items()}
        self._recalled: set[int] = set()
        for own in (*past.halves.values(), *past.replies.values()):
            self._positions |= {id(node): at for at, node in enumerate(own.excerpt.nodes, own.position)}
            self._recalled.update(map(id, own.excerpt.nodes))

    def other_half(self, t: Transcript, piece: PieceIndex) -> Recalled | None:
        return self._halves.get(id(t.nodes[piece]))

    def reply(self, t: Transcript, pieces: Iterable[PieceIndex]) -> Recalled | None:
        """Return the first of these pieces that once had more of its reasoning."""
        return next(filter(None, (self._replies.get(id(t.nodes[piece])) for piece in pieces)), None)

    def is_recalled(self, node: Json) -> bool:
        return id(node) in self._recalled

    def is_in_its_first_place(self, t: Transcript, piece: PieceIndex) -> bool:
        return self._positions.get(id(t.nodes[piece])) == piece
