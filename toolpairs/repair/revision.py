"""A transcript at some stage of mending, with the way back to the original."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

from toolpairs.core.nodes import Json, spell
from toolpairs.core.pieces import MessageIndex, PieceIndex
from toolpairs.core.words import joined, printable
from toolpairs.diagnosis.findings import Diagnosis
from toolpairs.rules.base import Rule
from toolpairs.transcript.draft import Action, Draft, Edit
from toolpairs.transcript.transcript import Transcript

from .losses import Losses, Turnover
from .trim import Cut
from .writer import Written

# Where a piece came from: a piece of the original, or the edit that added it.
Origin = PieceIndex | Edit

SIDE_EFFECT = "side-effect"  # stands for the rule in a change that no fix asked for


@dataclass(frozen=True, slots=True)
class Change:
    """`index` and `path` are places in the input. `lost` marks real content that the output lacks."""

    rule: str
    action: Action
    index: int | None
    path: str
    call_id: str | None
    reason: str
    lost: bool = False

    def __str__(self) -> str:
        loss = ", content lost" if self.lost else ""
        return printable(f"{self.action} {joined(': ', self.path, self.reason)} ({self.rule}{loss})")


class Revision:
    """What is written is read and checked again only when someone asks."""

    def __init__(self, parent: "Revision | None", written: Written | None, cut: Cut | None) -> None:
        self.parent = parent
        self.written = written
        self.cut = cut
        self.left: Collection[tuple[Rule, Origin]] = ()  # the faults that the user wants left as they are
        self._sources: dict[MessageIndex, list[Origin]] = {}

    @classmethod
    def of(cls, diagnosis: Diagnosis, left: Collection[tuple[Rule, Origin]] = ()) -> "Revision":
        original = cls(None, None, None)
        original.diagnosis, original.left = diagnosis, left
        return original

    def edited(self, draft: Draft, cut: Cut | None = None) -> "Revision":
        written = Written(draft)
        for piece, fields in list(written.vanished_fields()):
            reason = f"The message that this left empty is gone, with its fields {', '.join(fields)}."
            draft.note("changed", piece, reason)
        return Revision(self, written, cut or self.cut)

    @property
    def first(self) -> "Revision":
        return self.parent.first if self.parent else self

    @cached_property
    def diagnosis(self) -> Diagnosis:
        assert self.parent, "the original is given its diagnosis"
        assert self.written
        return self.parent.diagnosis.after_edit(self.written.transcript(), self.written.rebuilt)

    @property
    def transcript(self) -> Transcript:
        return self.diagnosis.transcript

    @property
    def data(self) -> Json:
        return self.written.data if self.written else self.transcript.data

    def origin(self, piece: PieceIndex) -> Origin:
        if not (self.parent and self.written):
            return piece
        t = self.transcript
        if (index := t.owners[piece]) not in self._sources:
            self._sources[index] = self.written.sources(t, index)
        source = self._sources[index][piece - t.pieces_of(index).start]
        return source if isinstance(source, Edit) else self.parent.origin(source)

    @cached_property
    def origins(self) -> list[Origin]:
        """The origin of every piece."""
        if not (self.parent and self.written):
            return list(self.transcript.pieces)
        earlier = self.parent.origins
        return [s if isinstance(s, Edit) else earlier[s] for s in self.written.all_sources(self.transcript)]

    @cached_property
    def message_origins(self) -> list[int | None]:
        """For every message, the index of the original message that it carries on."""
        if not (self.parent and self.written):
            return list(range(len(self.transcript.messages)))
        earlier = self.parent.message_origins
        return [None if index is None else earlier[index] for index in self.written.origins()]

    @cached_property
    def edits(self) -> list[tuple[Edit, Origin | None]]:
        """Every edit so far, with the origin of the piece that it was made at."""
        if not (self.parent and self.written):
            return []
        parent, edits = self.parent, self.written.draft.edits
        return parent.edits + [(edit, None if edit.piece is None else parent.origin(edit.piece)) for edit in edits]

    @cached_property
    def cut_messages(self) -> list[Json]:
        return self.parent.cut_messages + self.written.cut_messages() if self.parent and self.written else []

    def _untouched_origin(self, index: MessageIndex) -> MessageIndex | None:
        """Return a message's index in the original, if every round has passed it on."""
        if not (self.parent and self.written):
            return index
        earlier = self.written.passed_on_from(index)
        return None if earlier is None else self.parent._untouched_origin(earlier)

    @cached_property
    def _turnover(self) -> Turnover:
        if not (self.parent and self.written):
            return Turnover([], [])
        (gone, rebuilt), messages = self.parent._turnover, self.written.parent.messages
        origins = {index: self.parent._untouched_origin(index) for index in self.written.replaced}
        again = Counter(id(messages[index]) for index, origin in origins.items() if origin is None)
        by_id = {id(message): message for message in rebuilt}
        standing = [by_id[own] for own in (Counter(map(id, rebuilt)) - again).elements()]
        return Turnover([*gone, *(own for own in origins.values() if own is not None)], standing + self.written.rebuilt)

    @cached_property
    def losses(self) -> Losses:
        edits = [(edit, origin) for edit, origin in self.edits if not isinstance(origin, Edit)]
        return Losses(self.first.transcript, self.transcript, self._turnover, edits, self.cut_messages)

    @cached_property
    def changes(self) -> list[Change]:
        if not self.parent:
            return []
        t, losses, changes = self.first.transcript, self.losses, []
        pieces: dict[Edit, PieceIndex | None] = {}
        for edit, origin in self.edits:
            piece = pieces[edit] = pieces[origin] if isinstance(origin, Edit) else origin
            index, path, call_id = (
                (None, "", None) if piece is None else (t.owners[piece], t.path(piece), t.ids[piece] or None)
            )
            changes.append(Change(edit.rule, edit.action, index, path, call_id, edit.reason, losses.is_due_to(edit)))
        changes += [
            Change(SIDE_EFFECT, "dropped", index, spell(held.path), None, "This value is not in the output.", True)
            for index, held in losses.unexplained
        ]
        return sorted(changes, key=lambda change: change.index or 0)
