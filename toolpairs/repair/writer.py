"""Turns a draft into data. Only the messages near an edit are looked at; all others are passed on as they are."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from operator import attrgetter
from typing import cast

from toolpairs.core.nodes import Json
from toolpairs.core.pieces import MessageIndex, PieceIndex, PieceRange
from toolpairs.formats.base import Part
from toolpairs.transcript.draft import Draft, Edit, Placed
from toolpairs.transcript.transcript import Pieces, Transcript, read_pieces


@dataclass(slots=True)
class _Group:
    """The parts that go into one message, and where each came from."""

    message: Json
    index: MessageIndex | None  # of the message that this one carries on, if any
    settled: bool  # it stands where that message stood
    parts: list[Part] = field(default_factory=list)
    sources: list[PieceIndex | Edit] = field(default_factory=list)


class Written:
    """The edited data, and the way back from each of its messages and pieces to the transcript that it came from."""

    def __init__(self, draft: Draft) -> None:
        self.draft = draft
        self.parent = t = draft.transcript
        self.messages: list[Json] = []
        # Stretches of output: each starts at a message, and is either a group or a copy from a source index on.
        self._starts: list[int] = []
        self._stretches: list[_Group | int] = []

        edited = {t.owners[piece] for piece in chain(draft.gone, draft.nodes, draft.before, draft.after)}
        self._edited = edited | draft.messages.keys() | draft.merges
        touched = sorted(self._edited | self._neighbours())
        for span in draft.kept:
            position = span.start
            groups: list[_Group] = []
            for index in touched[bisect_left(touched, span.start) : bisect_left(touched, span.stop)]:
                if index > position:
                    self._flush(groups)
                    self._copy(position, index)
                self._regroup(index, groups)
                position = index + 1
            self._flush(groups)
            self._copy(position, span.stop)
        self.data = t.holding(self.messages, draft.body)

    @cached_property
    def rebuilt(self) -> list[Json]:
        """The messages that were not simply passed on."""
        return [self.messages[start] for start, _, stretch in self._spans() if isinstance(stretch, _Group)]

    @property
    def replaced(self) -> list[MessageIndex]:
        """The parent's messages that were neither passed on nor trimmed away."""
        copied = [range(own, own + stop - start) for start, stop, own in self._spans() if isinstance(own, int)]
        spared = sorted([*copied, *self._cut()], key=attrgetter("start"))
        return cast(list[MessageIndex], list(chain.from_iterable(_gaps(spared, len(self.parent.messages)))))

    def _cut(self) -> list[range]:
        return _gaps(self.draft.kept, len(self.parent.messages))

    def cut_messages(self) -> list[Json]:
        """Return the parent's messages that were trimmed away."""
        return list(chain.from_iterable(self.parent.messages[span.start : span.stop] for span in self._cut()))

    def _neighbours(self) -> set[MessageIndex]:
        """A part that is put at the edge of a message may join the next one that is left."""
        draft, t, found = self.draft, self.parent, {MessageIndex(index - 1) for index in self.draft.merges}
        for places, step in ((draft.before, -1), (draft.after, 1)):
            for piece, placed in places.items():
                if not all(self._part(item).whole for item in placed):
                    index = MessageIndex(t.owners[piece] + step)
                    while index in self._edited and index not in found:
                        found.add(index)
                        index = MessageIndex(index + step)
                    found.add(index)
        return found

    def _part(self, placed: Placed) -> Part:
        t, piece = self.parent, placed.source
        if isinstance(piece, Edit):
            assert placed.part, "what is added has a part"
            return placed.part
        return Part(t.kinds[piece], self.draft.node(piece), t.is_whole(piece))

    def _regroup(self, index: MessageIndex, groups: list[_Group]) -> None:
        draft = self.draft
        for piece in self.parent.pieces_of(index):
            for placed in draft.before.get(piece, ()):
                self._place(placed, index, groups)
            if piece not in draft.gone:
                self._keep(piece, index, groups)
            for placed in draft.after.get(piece, ()):
                self._place(placed, index, groups)

    def _keep(self, piece: PieceIndex, index: MessageIndex, groups: list[_Group]) -> None:
        part, message = self._part(Placed(piece)), self.draft.message(index)
        last = groups[-1] if groups else None
        if last and not last.settled and not last.parts[0].whole and self._joins(last.parts[-1], part.kind, message):
            last.message, last.index, last.settled = message, index, True
            if len(groups) > 1 and groups[-2].settled and groups[-2].index == index:
                groups.pop()
                groups[-1].parts += last.parts
                groups[-1].sources += last.sources
        elif not (last and last.settled and last.index == index):
            groups.append(_Group(message, index, True))
        groups[-1].parts.append(part)
        groups[-1].sources.append(piece)

    def _place(self, placed: Placed, beside: MessageIndex, groups: list[_Group]) -> None:
        t, part = self.parent, self._part(placed)
        index = None if isinstance(placed.source, Edit) else t.owners[placed.source]
        if part.whole:
            groups.append(_Group(part.node, index, False))
        elif not (groups and self._joins(part, groups[-1].parts[-1].kind, groups[-1].message)):
            like = t.messages[beside if index is None else index]
            envelope = t.format.envelope(part.kind, like if isinstance(like, dict) else {})
            groups.append(_Group(envelope if index is None else self.draft.message(index) | envelope, index, False))
        groups[-1].parts.append(part)
        groups[-1].sources.append(placed.source)

    def _joins(self, part: Part, neighbour: str, message: Json) -> bool:
        return isinstance(message, dict) and self.parent.format.joins(part, neighbour, message)

    def _flush(self, groups: list[_Group]) -> None:
        t, previous = self.parent, None
        for group in groups:
            message = group.message if self._has_its_parts(group) else t.format.build(group.message, group.parts)
            if previous and group.index in self.draft.merges and (both := t.format.merged(self.messages[-1], message)):
                self.messages[-1] = both
                previous.parts += group.parts
                previous.sources += group.sources
                continue
            self._starts.append(len(self.messages))
            self._stretches.append(previous := group)
            self.messages.append(message)
        groups.clear()

    def _has_its_parts(self, group: _Group) -> bool:
        pieces = self.parent.pieces_of(group.index) if group.index is not None else PieceRange(0, 0)
        if len(group.parts) == 1 and group.parts[0].whole and len(pieces) < 2:
            return True
        is_same = len(group.sources) == len(pieces) and group.sources == list(pieces)
        return is_same and self.draft.nodes.keys().isdisjoint(pieces)

    def _copy(self, start: int, stop: int) -> None:
        if start < stop:
            self._starts.append(len(self.messages))
            self._stretches.append(start)
            self.messages += self.parent.messages[start:stop]

    def transcript(self) -> Transcript:
        """Read the messages that were rebuilt, and take the pieces of all others as they are."""
        t = self.parent
        if not t.format.reads_alone:
            return Transcript(self.data, t.format, t.home)
        kinds: list[str] = []
        owners: list[MessageIndex] = []
        nodes: list[Json] = []
        ids: list[str | None] = []
        for start, stop, stretch in self._spans():
            if isinstance(stretch, int):
                own = slice(bisect_left(t.owners, stretch), bisect_left(t.owners, stretch + stop - start))
                pieces, shift = Pieces(t.kinds[own], t.owners[own], t.nodes[own], t.ids[own]), start - stretch
            else:
                pieces, shift = read_pieces(t.format, self.messages[start:stop]), start
            kinds.append(pieces.kinds)
            owners += cast(list[MessageIndex], [index + shift for index in pieces.owners]) if shift else pieces.owners
            nodes += pieces.nodes
            ids += pieces.ids
        return Transcript(self.data, t.format, t.home, Pieces("".join(kinds), owners, nodes, ids))

    def _spans(self) -> Iterator[tuple[int, int, _Group | int]]:
        return zip(self._starts, [*self._starts[1:], len(self.messages)], self._stretches, strict=False)

    # The way back

    def origins(self) -> Iterator[int | None]:
        """Yield, for each message, the index of the one that it carries on. None is a new message."""
        for start, stop, stretch in self._spans():
            yield from range(stretch, stretch + stop - start) if isinstance(stretch, int) else [stretch.index]

    def _made_from(self, index: MessageIndex) -> _Group | MessageIndex:
        at = bisect_right(self._starts, index) - 1
        stretch = self._stretches[at]
        return MessageIndex(stretch + index - self._starts[at]) if isinstance(stretch, int) else stretch

    def passed_on_from(self, index: MessageIndex) -> MessageIndex | None:
        """Return a message's index in the parent, unless it was rebuilt."""
        return source if isinstance(source := self._made_from(index), int) else None

    def sources(self, child: Transcript, index: MessageIndex) -> list[PieceIndex | Edit]:
        """Return the parent's piece, or the edit that added it, for each piece of a message of the data as re-read."""
        if isinstance(stretch := self._made_from(index), int):
            return list(self.parent.pieces_of(stretch))
        by_kind: dict[str, list[PieceIndex | Edit]] = {}
        for part, source in zip(reversed(stretch.parts), reversed(stretch.sources), strict=True):
            by_kind.setdefault(part.kind, []).append(source)
        kinds = (child.kinds[piece] for piece in child.pieces_of(index))
        return [by_kind[kind].pop() if by_kind.get(kind) else stretch.sources[0] for kind in kinds]

    def all_sources(self, child: Transcript) -> list[PieceIndex | Edit]:
        found: list[PieceIndex | Edit] = []
        for start, stop, stretch in self._spans():
            if isinstance(stretch, int):
                found += self.parent.pieces_in(range(stretch, stretch + stop - start))
            else:
                found += self.sources(child, MessageIndex(start))
        return found

    def vanished_fields(self) -> Iterator[tuple[PieceIndex, list[str]]]:
        """Yield the moved pieces whose message is gone, with the fields that only that message had."""
        t, carried = self.parent, {s.index for s in self._stretches if isinstance(s, _Group)}
        for edit in self.draft.edits:
            if edit.action == "moved" and edit.piece is not None and (index := t.owners[edit.piece]) not in carried:
                carried.add(index)
                if index not in self.draft.merges and (fields := t.format.own_fields(t.messages[index])):
                    yield edit.piece, fields


def _gaps(spans: list[range], end: int) -> list[range]:
    starts, stops = [0, *(span.stop for span in spans)], [*(span.start for span in spans), end]
    return list(filter(None, map(range, starts, stops)))
