"""Writes a view down for the browser. types.d.ts describes the result."""

from toolpairs.core.nodes import Json
from toolpairs.core.pieces import PieceIndex
from toolpairs.rules import RULES
from toolpairs.rules.base import Stage

from .steps import Steps
from .view import NOTHING, SAME, TRIMMED, Pane, View


class Payload:
    def __init__(self, view: View) -> None:
        self._view = view
        self.extra: list[tuple[Steps, int]] = []  # the steps that the table of rows has after the original's
        self.panes = [self._pane(pane) for pane in view.panes]

    def whole(self) -> dict[str, Json]:
        tools, previews = self._view.original.table
        return self._with_texts(
            tools + [steps.tools(row) for steps, row in self.extra],
            previews + [steps.preview(row) for steps, row in self.extra],
        )

    def sketch(self, lines: range) -> dict[str, Json]:
        """Leave out the texts of all but some lines. Texts are most of its size and of its time."""
        original, count = self._view.original, len(self._view.original)
        cells = {cell for pane in self.panes for cell in pane.get("cells", [])[max(lines.start, 0) : lines.stop]} - {-1}
        rows = {str(cell): (original, cell) if cell < count else self.extra[cell - count] for cell in cells}
        tools = {cell: steps.tools(row) for cell, (steps, row) in rows.items()}
        previews = {cell: steps.preview(row) for cell, (steps, row) in rows.items()}
        return self._with_texts(tools, previews) | {"isSketch": True}

    def _with_texts(self, tools: Json, previews: Json) -> dict[str, Json]:
        roles = self._view.original.roles + "".join(steps.roles[row] for steps, row in self.extra)
        table = {"roles": roles, "tools": tools, "previews": previews}
        return {"length": self._view.length, "table": table, "panes": self.panes}

    def _pane(self, pane: Pane) -> dict[str, Json]:
        view, column, steps = self._view, pane.column, pane.steps
        if column.note:
            return {"title": column.title, "note": column.note}
        marks = [
            SAME if row >= 0 else NOTHING if original < 0 else TRIMMED
            for row, original in zip(pane.rows, view.original_at, strict=True)
        ]
        special = {view.line_of[row] for row in pane.reasons} | {pane.lines[row] for row in pane.additions}
        if pane.is_converted:  # every row is written anew, and what is gone need not have an edit
            special.update(range(view.length))
        special.update(pane.lines[row] for row in pane.newcomers)
        cells = view.original_at.copy()
        for line in sorted(special):
            marks[line] = view.mark(pane, line)
            if pane.rows[line] >= 0:
                cells[line] = len(view.original) + len(self.extra)
                self.extra.append((steps, pane.rows[line]))
        indexes = [*steps.indexes, -1]
        return {
            "title": column.title,
            "cells": cells,
            "indexes": [indexes[row] for row in pane.rows],
            "marks": "".join(marks),
            "arcs": _arcs(steps, pane.lines),
            "faults": {str(pane.lines[row]): _badges(steps, row) for row in {*steps.findings, *steps.doubted}},
            "cuts": view.cuts(pane),
        }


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
