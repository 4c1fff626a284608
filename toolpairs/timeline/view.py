"""Lays a transcript and its revisions out on shared lines, and writes that down for the browser."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from toolpairs.api.repairing import Repair
from toolpairs.core.alignment import out_of_place
from toolpairs.core.errors import RefusedError
from toolpairs.core.nodes import Json
from toolpairs.core.pieces import PROMPT, PieceIndex, PieceRange
from toolpairs.repair.revision import Origin
from toolpairs.repair.trim import TRIM
from toolpairs.rules import RULES
from toolpairs.rules.base import Stage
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

    # For the browser

    @cached_property
    def drawn(self) -> tuple[list[dict[str, Json]], list[tuple[Steps, int]]]:
        """The panes, and the steps that the table of rows has after the original's."""
        extra: list[tuple[Steps, int]] = []
        return [self._pane_payload(pane, extra) for pane in self.panes], extra

    def payload(self) -> dict[str, Json]:
        (tools, previews), extra = self.original.table, self.drawn[1]
        return self._payload(
            tools + [steps.tools(row) for steps, row in extra], previews + [steps.preview(row) for steps, row in extra]
        )

    def sketch(self, lines: range) -> dict[str, Json]:
        """As `payload`, but with the texts of only some lines. Texts are most of its size and of its time."""
        (panes, extra), count = self.drawn, len(self.original)
        cells = {cell for pane in panes for cell in pane.get("cells", [])[max(lines.start, 0) : lines.stop]} - {-1}
        rows = {str(cell): (self.original, cell) if cell < count else extra[cell - count] for cell in cells}
        tools = {cell: steps.tools(row) for cell, (steps, row) in rows.items()}
        previews = {cell: steps.preview(row) for cell, (steps, row) in rows.items()}
        return self._payload(tools, previews) | {"isSketch": True}

    def _payload(self, tools: Json, previews: Json) -> dict[str, Json]:
        panes, extra = self.drawn
        roles = self.original.roles + "".join(steps.roles[row] for steps, row in extra)
        return {"length": self.length, "table": {"roles": roles, "tools": tools, "previews": previews}, "panes": panes}

    def _pane_payload(self, pane: Pane, extra: list[tuple[Steps, int]]) -> dict[str, Json]:
        column, steps = pane.column, pane.steps
        if column.note:
            return {"title": column.title, "note": column.note}
        marks = [
            SAME if row >= 0 else NOTHING if original < 0 else TRIMMED
            for row, original in zip(pane.rows, self.original_at, strict=True)
        ]
        special = {self.line_of[row] for row in pane.reasons} | {pane.lines[row] for row in pane.additions}
        if pane.is_converted:  # every row is written anew, and what is gone need not have an edit
            special.update(range(self.length))
        special.update(pane.lines[row] for row in pane.newcomers)
        cells = self.original_at.copy()
        for line in sorted(special):
            marks[line] = self.mark(pane, line)
            if pane.rows[line] >= 0:
                cells[line] = len(self.original) + len(extra)
                extra.append((steps, pane.rows[line]))
        indexes = [*steps.indexes, -1]
        return {
            "title": column.title,
            "cells": cells,
            "indexes": [indexes[row] for row in pane.rows],
            "marks": "".join(marks),
            "arcs": _arcs(steps, pane.lines),
            "faults": {str(pane.lines[row]): _badges(steps, row) for row in {*steps.findings, *steps.doubted}},
            "cuts": self._cuts(pane),
        }

    def _cuts(self, pane: Pane) -> list[int]:
        """Return the lines above which a trim was asked for, and was made."""
        return [self.length if own is None else self.line_of[self.original.row_of[own]] for own in pane.cuts]

    def _safe_cut(self, pane: Pane) -> int:
        """Without a conversion, a row can vanish with no edit only by being cut."""
        if not pane.is_converted:
            return self.length
        return self._cuts(pane)[-1] if pane.cuts else 0


def _differs(new: PieceRange, old: PieceRange, sources: Mapping[PieceIndex, PieceIndex]) -> bool:
    """The first piece may be a blank one, which is matched with none."""
    return len(new) != len(old) or any(piece not in sources for piece in PieceRange(new.start + 1, new.stop))


def _arcs(steps: Steps, lines: list[int]) -> dict[str, list[int]]:
    """Each kind of arc has a flat list: the lines of each result and its call, or of each lone half."""
    pairing, row_of = steps.diagnosis.pairing, steps.row_of

    def pairs(call_of: dict[PieceIndex, PieceIndex]) -> list[int]:
        return [lines[row_of[piece]] for pair in call_of.items() for piece in pair]

    def halves(pieces: list[PieceIndex]) -> list[int]:
        if steps.diagnosis.missing:  # the other half may be in what a paste left out
            pieces = [piece for piece in pieces if piece in pairing.pending or row_of[piece] in steps.findings]
        return list(dict.fromkeys(lines[row_of[piece]] for piece in pieces))

    faulty = {
        "displaced": pairs(pairing.displaced),
        "duplicate": pairs(pairing.duplicates),
        "dangling": halves(pairing.dangling),
        "pending": halves(pairing.pending),
        "orphan": halves(pairing.orphans),
    }
    if steps.diagnosis.misread:  # the other half may be in what was not understood
        faulty = {kind: [] for kind in faulty}
    return {"paired": pairs(pairing.paired) + pairs(pairing.distant), **faulty}


def _badges(steps: Steps, row: int) -> list[tuple[str, bool]]:
    if row in steps.doubted:
        return [("not understood", False)]
    badges = []
    for finding in steps.findings[row]:
        word = RULES[finding.rule].badge or finding.rule.replace("-", " ")
        is_pending = finding.piece in steps.diagnosis.pairing.pending and RULES[finding.rule].stage is Stage.PAIRS
        badges.append(("pending" if is_pending else word, finding.severity == "error"))
    return sorted(dict.fromkeys(badges), key=lambda badge: not badge[1])
