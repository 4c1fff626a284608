"""What a repair lost, as found by comparing the original with what came out."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from toolpairs.core.json_text import as_text
from toolpairs.core.loss import Held, containers_in, missing, values_in
from toolpairs.core.nodes import Json, JsonPath, replaced, word
from toolpairs.core.pieces import CALL, SERVER_CALL, MessageIndex, PieceIndex
from toolpairs.formats.structure import NAME, leaf_at
from toolpairs.transcript.draft import Edit
from toolpairs.transcript.transcript import Transcript

from .trim import TRIM


class Lost(NamedTuple):
    """A value of the original. `message` is None for the rest of the request."""

    message: MessageIndex | None
    held: Held


class Turnover(NamedTuple):
    """The messages of the original that were not simply passed on or cut, and those that came out in their place."""

    gone: list[MessageIndex]
    rebuilt: list[Json]


class Losses:
    """`edits` come with the piece of the original at which each was made, and `cut` is what a trim took."""

    def __init__(
        self,
        original: Transcript,
        final: Transcript,
        turnover: Turnover,
        edits: Sequence[tuple[Edit, PieceIndex | None]],
        cut: list[Json],
    ) -> None:
        self._original, self._cut = original, cut
        self._edits_in: dict[MessageIndex, list[tuple[Edit, PieceIndex]]] = defaultdict(list)
        for edit, piece in edits:
            if piece is not None and edit.action not in ("added", "restored"):
                self._edits_in[original.owners[piece]].append((edit, piece))
        self._edits_at: dict[MessageIndex, dict[JsonPath, tuple[Edit, PieceIndex]]] = {}
        self._losing: set[Edit] = set()
        self.values: list[Lost] = []
        self.unexplained: list[Lost] = []
        for lost in _missing(original, final, turnover, [edit.twin for edit, _ in edits if edit.twin is not None]):
            self._account_for(lost)

    def _account_for(self, lost: Lost) -> None:
        t, (index, (path, value)) = self._original, lost
        edit, piece = self._edit_at(index, path) or (None, None)
        if index is None:
            leaf = leaf_at(t.shape, t.data, path)
        else:
            leaf = leaf_at(t.format.message_shape, t.messages[index], path[len(t.home) + 1 :])
        drops_call = edit and piece is not None and edit.action == "dropped" and t.kinds[piece] in CALL + SERVER_CALL
        if t.is_content(value, leaf) or (leaf is NAME and drops_call):
            self.values.append(lost)
            if edit:
                self._losing.add(edit)
            else:
                self.unexplained.append(lost)

    def _edit_at(self, index: MessageIndex | None, path: JsonPath) -> tuple[Edit, PieceIndex] | None:
        """Find the last edit of the innermost piece that holds a path, or else the last of its message."""
        if index is None or not (edits := self._edits_in.get(index)):
            return None
        if index not in self._edits_at:
            ranked = sorted(edits, key=lambda own: own[0].action == "dropped" and own[0].rule != TRIM)
            self._edits_at[index] = {self._original.json_path(piece): (edit, piece) for edit, piece in ranked}
        holders = (self._edits_at[index].get(path[:length]) for length in range(len(path), 0, -1))
        return next(filter(None, holders), edits[-1])

    def is_due_to(self, edit: Edit) -> bool:
        return edit in self._losing or (edit.rule == TRIM and self._is_cut_felt)

    @cached_property
    def _is_cut_felt(self) -> bool:
        return any(any(self._content_of_cut(message)) for message in self._cut)

    def _content_of_cut(self, message: Json) -> Iterator[str]:
        """That a tool was called is content too, even where it was given nothing."""
        yield from (as_text(held.value) for held in self._original.content_in(message))
        fmt = self._original.format
        calls = ((kind, node) for kind, _, node, _ in fmt.read([message]) if kind in CALL + SERVER_CALL)
        yield from (word(fmt.get(kind, node, "name")) for kind, node in calls)

    @cached_property
    def extent(self) -> tuple[int, int]:
        """The characters that were lost, and the messages that they were in."""
        cut = [sum(map(len, self._content_of_cut(own))) for own in self._cut]
        characters = sum(cut) + sum(len(as_text(lost.held.value)) for lost in self.values)
        return characters, sum(map(bool, cut)) + len({lost.message for lost in self.values})


def _missing(original: Transcript, final: Transcript, turnover: Turnover, twins: list[Json]) -> list[Lost]:
    """Find what the rebuilt messages and the request lack. `twins` are what dropped nodes repeated."""
    gone = {index: original.messages[index] for index in sorted(turnover.gone)}
    same = set(map(id, gone.values())).intersection(map(id, turnover.rebuilt))
    rebuilt = [message for message in turnover.rebuilt if id(message) not in same]
    before = {(*original.home, index): message for index, message in gone.items() if id(message) not in same}
    if final.body is not original.body and original.home:
        before[()] = replaced(original.body, original.home, None)
        rebuilt.append(replaced(final.body, final.home, None))
    shared = containers_in(rebuilt) & containers_in(list(before.values()))
    values = (held for path, node in before.items() for held in values_in(node, path, shared))
    if original.format.has_calls_in_text:
        values = (Held(held.path, own) for held in values for own in original.format.unfolded(held.value))
    depth = len(original.home)
    return [
        Lost(MessageIndex(int(held.path[depth])) if held.path[:depth] == original.home else None, held)
        for held in missing(values, [rebuilt, [held.value for held in values_in(twins)]], shared)
    ]
