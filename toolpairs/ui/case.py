"""The transcript that the pages are about, and all that has been worked out about it so far."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property

from toolpairs.core.progress import doing
from toolpairs.diagnosis.findings import Found
from toolpairs.diagnosis.target import Target
from toolpairs.documents import Source
from toolpairs.documents.conversations import same_pieces
from toolpairs.export.diff import Diff
from toolpairs.export.handover import Handover
from toolpairs.export.outcome import Outcome, apply_plan
from toolpairs.export.plan import Plan
from toolpairs.export.whole import Export
from toolpairs.repair.choices import decided, with_choices
from toolpairs.repair.loop import mend
from toolpairs.repair.revision import Origin, Revision
from toolpairs.rules.base import Rule
from toolpairs.timeline.steps import Steps
from toolpairs.timeline.view import Column, Later
from toolpairs.transcript.tokens import total_tokens

from .files import LARGE, ByPlan, File
from .timeline import Cursor, Drawing


class Case:
    """With `redact`, `source` is the redacted twin of `real`, so the pages show what would be exported."""

    def __init__(self, file: File, real: Source, cursor: Cursor, *, redact: bool) -> None:
        self.file, self.real, self.cursor = file, real, cursor
        self.options, self.redact = file.options, redact
        self.source = self._shown(real)
        self.diagnosis = self.source.diagnosis(self.options)
        self.is_large = len(real.transcript.messages) > LARGE
        self._outcomes, self._diffs = ByPlan[Outcome]("Repairing"), ByPlan[Diff]("Comparing")
        self._handovers = ByPlan[Handover]("Looking for keys")
        self._open_faults = ByPlan[dict[tuple[Rule, Origin], Found]]("Checking")
        self._drawings: dict[str, tuple[object, Sequence[str], Drawing]] = {}
        self._verdicts: dict[str, tuple[bool, bool]] = {}

    @doing("Redacting")
    def _shown(self, real: Source) -> Source:
        return self.file.document.twin(self.options.error).source_with(real.key) if self.redact else real

    @cached_property
    def steps(self) -> Steps:
        return Steps(self.diagnosis)

    @cached_property
    @doing("Counting tokens")
    def tokens(self) -> int:
        return total_tokens(self.real.transcript)

    def outcome(self, plan: Plan) -> Outcome:
        return self._outcomes.get(plan, lambda: apply_plan(self.source, plan))

    def export(self, plan: Plan) -> Export:
        """Return the whole file, of which this transcript's outcome is a part."""
        return self.file.export(plan, self.outcome(plan))

    def open_faults(self, plan: Plan) -> dict[tuple[Rule, Origin], Found]:
        """Return the faults that the choices leave to the strategy, each by its rule and its original piece."""

        def find() -> dict[tuple[Rule, Origin], Found]:
            revision, _ = with_choices(
                Revision.of(self.diagnosis), decided(self.diagnosis, plan.choices_for(self.source))
            )
            return {(found.rule, revision.origin(found.fault.piece)): found for found in revision.diagnosis.found}

        return self._open_faults.get(plan, find)

    def diff(self, plan: Plan) -> Diff:
        return self._diffs.get(plan, lambda: Diff(self.outcome(plan).checked()))

    def handover(self, plan: Plan) -> Handover:
        return self._handovers.get(plan, lambda: Handover(self.file.document, self.real, plan))

    def is_slow(self, plan: Plan) -> bool:
        """Say whether the outcome would keep a page waiting."""
        return self.is_large and not self._outcomes.known(plan)

    def drawing(self, page: str, plans: Mapping[str, Plan | None], awaited: Sequence[str] = ()) -> Drawing:
        """Each page keeps its latest drawing, so that a click sends nothing to the browser again."""
        asked, kept = list(plans.items()), self._drawings.get(page)
        if not kept or kept[:2] != (asked, awaited):
            draft = kept[2].id if kept and kept[0] == asked else ""
            columns = [
                Column(title, note="Repairing…") if title in awaited else self._column(title, plan)
                for title, plan in plans.items()
            ]
            self._drawings[page] = asked, awaited, Drawing(self.steps, columns, headless=True, draft=draft)
        return self._drawings[page][2]

    def _column(self, title: str, plan: Plan | None) -> Column:
        outcome = plan and self.outcome(plan)
        return Column(title, outcome.repair, outcome.refusal) if outcome else Column(title)

    @cached_property
    def beside_previous(self) -> tuple[Drawing, Cursor]:
        """The request before this one and this one, selected at the lost half of a pair, or else at any change."""
        step = self.real.step
        assert step and step.previous
        real = self.file.conversation_of(self.real)[step.previous]
        later = Later(self.steps, same_pieces(real.transcript, self.real.transcript))
        columns = [Column(f"Request {step.previous}"), Column(f"Request {step.number}", later=later)]
        drawing = Drawing(Steps(self._shown(real).diagnosis(replace(self.options, error=None))), columns)
        before, changed = drawing.view.original, drawing.view.panes[1].reasons
        lone = self.diagnosis.pairing.lone_ids
        halves = [row for row in changed if any(before.transcript.ids[own] in lone for own in before.pieces(row))]
        return drawing, Cursor(row=min(halves or changed, default=None))

    def is_sound_for(self, provider: str) -> tuple[bool, bool]:
        """Say whether a provider would take the transcript now, and after `recover`."""
        if provider not in self._verdicts:
            target = Target.of(self.source.transcript, replace(self.source.options(self.options), provider=provider))
            before = self.diagnosis if target == self.diagnosis.target else self.diagnosis.against(target)
            self._verdicts[provider] = before.is_sound, not before.doubts and mend(before).diagnosis.is_sound
        return self._verdicts[provider]
