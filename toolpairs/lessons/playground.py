"""What a visitor has done to the playground's conversation so far."""

from toolpairs.api.repairing import Repair, repaired
from toolpairs.core.pieces import SYSTEM
from toolpairs.diagnosis.findings import Diagnosis, diagnose
from toolpairs.diagnosis.target import Options
from toolpairs.formats import FORMATS
from toolpairs.formats.conversation import Line, request
from toolpairs.repair.revision import Revision
from toolpairs.repair.trim import Budget
from toolpairs.timeline.steps import Steps
from toolpairs.timeline.view import Column
from toolpairs.transcript.draft import Draft
from toolpairs.transcript.transcript import Transcript

from .mishaps import MISHAPS, SOUND, intact


class Playground:
    """The conversation after each mishap so far, and the pair that the next one befalls."""

    def __init__(self) -> None:
        self._history = [SOUND]
        self.selected = SOUND[2]  # the first call

    @property
    def is_untouched(self) -> bool:
        return len(self._history) == 1

    @property
    def can_break(self) -> bool:
        return intact(self._history[-1], self.selected.id) is not None

    def suffer(self, mishap: str) -> None:
        if pair := intact(lines := self._history[-1], self.selected.id):
            self._history.append(MISHAPS[mishap].damage(lines, *pair))

    def undo(self) -> None:
        del self._history[max(len(self._history) - 1, 1) :]

    def reset(self) -> None:
        del self._history[1:]

    def select(self, steps: Steps, row: int) -> None:
        """Of the calls in one row, the selected one stays so while it is whole."""
        lines = self._lines_in(steps, row)
        if self.selected not in lines or not self.can_break:
            whole = (line for line in lines if intact(self._history[-1], line.id))
            self.selected = next(whole, next(iter(lines), self.selected))

    def row_in(self, steps: Steps) -> int:
        """Find the selected line, or else what is left of its pair."""
        rows = {row: self._lines_in(steps, row) for row in range(len(steps))}
        same = (row for row, lines in rows.items() if self.selected in lines)
        akin = (row for row, lines in rows.items() if any(line.id and line.id == self.selected.id for line in lines))
        return next(same, next(akin, 0))

    def _lines_in(self, steps: Steps, row: int) -> list[Line]:
        t = steps.transcript
        held = [(t.kinds[piece], t.ids[piece] or t.text(piece)) for piece in steps.pieces(row)] or [
            (SYSTEM, text) for text in t.prompt
        ]
        return [line for line in self._history[-1] if (line.kind, line.id or line.text) in held]

    def steps(self, format_name: str) -> Steps:
        fmt = FORMATS[format_name]
        return Steps(diagnose(Transcript(request(self._history[-1], format_name), fmt, (fmt.history,)), Options()))


def cuts(diagnosis: Diagnosis, keep: int) -> tuple[Column, Column]:
    """Cut a history as a slice would, and as toolpairs does."""
    count, draft = len(diagnosis.transcript.messages), Draft(diagnosis.pairing)
    draft.kept = [range(max(count - keep, 0), count)]
    naive = Column(f"`messages[-{keep}:]`", Repair(Revision.of(diagnosis).edited(draft)))
    return naive, Column.of("The safe cut", lambda: repaired(diagnosis, trim=Budget(keep)))
