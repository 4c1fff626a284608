"""Lays a transcript and its revisions out on shared lines."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from typing import NamedTuple

from toolpairs.api.repairing import Repair
from toolpairs.core.alignment import out_of_place
from toolpairs.core.errors import RefusedError
from toolpairs.core.pieces import PROMPT, PieceIndex, PieceRange
from toolpairs.repair.revision import Origin
from toolpairs.repair.trim import TRIM
from toolpairs.transcript.draft import Action, Edit

from .steps import Steps

# What became of a row, as one letter a line.
SAME, ADDED, CHANGED, MOVED, MOVED_AWAY, DROPPED, TRIMMED, NOTHING = ".acmfdt "
_NEW_PROMPT = Edit("system-position", "changed", None, "The system prompt took in a system message.")
_REGROUPED = Edit("layout", "moved", None, "This step was joined with a neighbour, or split.")


class Later(NamedTuple):
    steps: Steps
    sources: Mapping[PieceIndex, PieceIndex]  # the original's piece, for each of its own that has one


@dataclass(frozen=True)
class Column:
    """A repair to show beside the original, or a note on why there is none. Or else a later request."""

    title: str
    repair: Repair | None = None
    note: str = ""
    later: Later | None = None

    @classmethod
    def of(cls, title: str, revise: Callable[[], Repair]) -> "Column":
        try:
            return cls(title, revise())
        except RefusedError as error:
            return cls(title, note=str(error))


@dataclass
class Pane:
    """One column laid out. `rows[line]` is the row of `steps` on that line, or -1."""

    column: Column
    steps: Steps
    origins: list[int | None]  # the original row of each row
    newcomers: set[int] = field(default_factory=set)  # the rows that are new, or have moved
    reasons: dict[int, list[Edit]] = field(default_factory=dict)  # by original row
    additions: dict[int, list[Edit]] = field(default_factory=dict)  # by own row
    cuts: list[PieceIndex | None] = field(default_factory=list)
    rows: list[int] = field(default_factory=list)
    lines: list[int] = field(default_factory=list)  # the line of each row

    @property
    def is_converted(self) -> bool:
        return bool(self.column.repair and self.column.repair.conversion)


class View:
    def __init__(self, original: Steps, columns: Sequence[Column]) -> None:
        self.original = original
        self.panes = [self._pane(column) for column in columns]
        # After each original row comes room for the most rows that any pane inserts there.
        inserts = [self._inserts(pane) for pane in self.panes]
        heights = [0] + [1] * len(original)
        for inserted in inserts:
            for anchor, rows in inserted.items():
                heights[anchor + 1] = max(heights[anchor + 1], len(rows) + (anchor >= 0))
        *self.line_of, self.length = accumulate(heights)
        self.original_at = [-1] * self.length
        for row, line in enumerate(self.line_of):
            self.original_at[line] = row
        for pane, inserted in zip(self.panes, inserts, strict=True):
            self._lay_out(pane, inserted)

    def _pane(self, column: Column) -> Pane:
        if column.later:
            return self._pane_of_later(column, *column.later)
        repair, row_of = column.repair, self.original.row_of
        if not (repair and repair.is_changed):
            return Pane(column, self.original, list(range(len(self.original))))
        steps, sources = Steps(repair.after), [*repair.origins, PROMPT]  # the last is the source of PROMPT
        if not self.original.has_prompt:
            sources = [_NEW_PROMPT if source == PROMPT else source for source in sources]
        pane = Pane(column, steps, [], reasons=defaultdict(list), additions=defaultdict(list))
        pane.origins = [row_of[s] if isinstance(s, int) else None for s in map(sources.__getitem__, steps.starts)]
        added_at: dict[Edit, int] = {}
        for piece in [piece for piece, source in enumerate(sources[:-1]) if not isinstance(source, int)]:
            row, edit = steps.row_of[piece], sources[piece]
            if isinstance(edit, Edit) and edit not in added_at:
                added_at[edit] = row
                pane.additions[row].append(edit)
            if pane.origins[row] is None and piece == steps.starts[row]:
                pane.origins[row] = next(
                    (row_of[s] for p in steps.pieces(row) if isinstance(s := sources[p], int)), None
                )
        moved = set()
        for edit, origin in (own for own in repair.edits if own[0] not in added_at):
            if isinstance(origin, Edit) and origin in added_at and edit.action != "added":
                pane.additions[added_at[origin]].append(edit)
            elif isinstance(origin, int) and edit.action != "added" and edit.rule != TRIM:
                pane.reasons[row_of[origin]].append(edit)
                if edit.action == "moved" and len(self.original.pieces(row_of[origin])) == 1:
                    moved.add(row_of[origin])
        pane.newcomers = out_of_place([None if origin in moved else origin for origin in pane.origins])
        self._note_regrouping(pane, sources)
        if steps.has_prompt and steps.transcript.prompt != self.original.transcript.prompt:
            pane.additions[0].append(_NEW_PROMPT)
        pane.cuts = repair.cut_origins()
        return pane

    def _pane_of_later(self, column: Column, steps: Steps, sources: Mapping[PieceIndex, PieceIndex]) -> Pane:
        original, pane = self.original, Pane(column, steps, [])
        for row in range(len(steps)):
            known = [original.row_of[sources[piece]] for piece in steps.pieces(row) if piece in sources]
            is_prompt = steps.starts[row] == PROMPT and original.has_prompt
            pane.origins.append(0 if is_prompt else known[0] if known else None)
        pane.newcomers = out_of_place(pane.origins)

        def note(row: int, action: Action, what: str) -> None:
            pane.reasons.setdefault(row, [Edit(column.title, action, None, what)])

        for row, origin in enumerate(pane.origins):
            if origin is not None and row in pane.newcomers:
                note(origin, "moved", "It has this in another place.")
            elif origin is not None and _differs(steps.pieces(row), original.pieces(origin), sources):
                note(origin, "changed", "It has this in another form.")
        for row in set(range(len(original))).difference(pane.origins):
            note(row, "dropped", "It doesn't have this.")
        return pane

    def _note_regrouping(self, pane: Pane, sources: list[Origin]) -> None:
        """An edit to one step can join or split its neighbours, which are otherwise untouched."""
        sizes, row_of = self.original.sizes, self.original.row_of
        for row, (origin, size) in enumerate(zip(pane.origins, pane.steps.sizes, strict=True)):
            if origin is not None and size != sizes[origin]:
                held = {row_of[s] for piece in pane.steps.pieces(row) if isinstance(s := sources[piece], int)}
                if len(held) > 1 or not (row in pane.additions or pane.is_converted):
                    for other in held - pane.reasons.keys():
                        pane.reasons[other].append(_REGROUPED)

    def _inserts(self, pane: Pane) -> dict[int, list[int]]:
        """Group the rows that are new or have moved by the original row that they come after."""
        inserts: dict[int, list[int]] = defaultdict(list)
        anchor, previous = -1, -1
        for row in sorted(pane.newcomers):
            if row - 1 != previous and (origin := pane.origins[row - 1]) is not None:
                anchor = origin
            inserts[anchor].append(previous := row)
        return inserts

    def _lay_out(self, pane: Pane, inserts: dict[int, list[int]]) -> None:
        line_of = self.line_of
        pane.lines = [0 if origin is None else line_of[origin] for origin in pane.origins]
        for anchor, rows in inserts.items():
            for line, row in enumerate(rows, line_of[anchor] + 1 if anchor >= 0 else 0):
                pane.lines[row] = line
        pane.rows = [-1] * self.length
        for row, line in enumerate(pane.lines):
            pane.rows[line] = row

    # One cell

    def mark(self, pane: Pane, line: int) -> str:
        row, original = pane.rows[line], self.original_at[line]
        if row < 0:
            if original < 0:
                return NOTHING
            actions = {edit.action for edit in pane.reasons.get(original, ())}
            if "moved" in actions:
                return MOVED_AWAY
            return TRIMMED if line < self._safe_cut(pane) and "dropped" not in actions else DROPPED
        if pane.origins[row] is None:
            return ADDED
        if original < 0:
            return MOVED
        return CHANGED if original in pane.reasons or row in pane.additions else SAME

    def cell(self, pane: Pane, line: int) -> tuple[Steps, int] | None:
        """Return the step on a line: the pane's own, or the original one that it has lost."""
        if pane.rows[line] >= 0:
            return pane.steps, pane.rows[line]
        return (self.original, self.original_at[line]) if self.original_at[line] >= 0 else None

    def reasons(self, pane: Pane, line: int) -> list[str]:
        if self.mark(pane, line) == TRIMMED:
            return ["Trimmed, to fit the budget."]
        row = pane.rows[line]
        origin = pane.origins[row] if row >= 0 else self.original_at[line]
        edits = pane.additions.get(row, []) + pane.reasons.get(-1 if origin is None else origin, [])
        if row < 0 <= self.original_at[line] and not edits and pane.is_converted:
            return ["In OpenAI Chat this is part of a neighbour, or has no place."]
        return list(dict.fromkeys(f"{edit.rule}: {edit.reason}" for edit in edits))

    def cuts(self, pane: Pane) -> list[int]:
        """Return the lines above which a trim was asked for, and was made."""
        return [self.length if own is None else self.line_of[self.original.row_of[own]] for own in pane.cuts]

    def _safe_cut(self, pane: Pane) -> int:
        """Without a conversion, a row can vanish with no edit only by being cut."""
        if not pane.is_converted:
            return self.length
        return self.cuts(pane)[-1] if pane.cuts else 0


def _differs(new: PieceRange, old: PieceRange, sources: Mapping[PieceIndex, PieceIndex]) -> bool:
    """The first piece may be a blank one, which is matched with none."""
    return len(new) != len(old) or any(piece not in sources for piece in PieceRange(new.start + 1, new.stop))
