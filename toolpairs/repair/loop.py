"""The repair loop: mend what is due, check again, and stop when nothing more changes."""

from collections.abc import Iterator
from dataclasses import replace

from toolpairs.core.errors import UsageError
from toolpairs.core.pieces import PieceIndex
from toolpairs.diagnosis.findings import Diagnosis, Found
from toolpairs.providers.base import Requirement
from toolpairs.rules.base import Rule, Stage
from toolpairs.transcript.draft import Draft, Edit

from .choices import LEAVE, Choices, decided, with_choices
from .placeholders import add_placeholders
from .revision import Origin, Revision
from .runs import fill_runs
from .strategies import RECOVER, Strategy, refuse_unclear_ids
from .trim import Budget, Cut, cut_at, trim

_MOST_PAIRING_ROUNDS = 8


def mend(diagnosis: Diagnosis, strategy: Strategy = RECOVER, choices: Choices | None = None) -> Revision:
    diagnosis.refuse_doubts()
    if strategy.needs_clear_ids:
        refuse_unclear_ids(diagnosis.transcript)
    wanted = decided(diagnosis, choices or {})
    left = {key for key, choice in wanted.items() if choice.fix == LEAVE.name}
    revision, void = with_choices(Revision.of(diagnosis, left), wanted)
    if void:
        raise UsageError(f"The choice {next(iter(void.values())).fix!r} is ruled out by another one.")
    return settled(revision, strategy)


def trimmed(revision: Revision, strategy: Strategy, budget: Budget) -> Revision:
    """Trim, and mend what the cut broke. If that needs more room than is left, cut further."""
    allowance = budget
    while True:
        draft = Draft(revision.diagnosis.pairing)
        cut = trim(draft, allowance)
        if not draft.edits:
            return revision
        result = revision.edited(draft, cut)
        mended = settled(result, strategy)
        if mended is result or (excess := budget.spent(mended.transcript) - budget.size) <= 0:
            return mended
        allowance = replace(allowance, size=max(allowance.size - excess, 1))
        if allowance.size == 1:
            return result


def trimmed_like(revision: Revision, strategy: Strategy, cut: Cut) -> Revision:
    """Cut where a history of the same structure was cut."""
    draft = Draft(revision.diagnosis.pairing)
    cut_at(draft, cut.safe)
    return settled(revision.edited(draft, cut), strategy)


def settled(revision: Revision, strategy: Strategy) -> Revision:
    *_, last = revision, *rounds(revision, strategy)
    return last


def rounds(revision: Revision, strategy: Strategy) -> Iterator[Revision]:
    """Each round mends the pairs, or else the faults of one requirement, so that no two fixes meet in one draft."""
    tried: set[tuple[Requirement, Origin]] = set()
    pairing_rounds = _MOST_PAIRING_ROUNDS if strategy.mends_pairs else 0
    while True:
        draft = Draft(revision.diagnosis.pairing)
        if pairing_rounds and not draft.pairing.is_sound:
            pairing_rounds -= 1
            _mend_pairs(draft, revision, strategy)
        while not draft.edits and (due := _due(revision, strategy, tried)):
            for found in due:
                tried.add((found.enforced.requirement, revision.origin(found.fault.piece)))
                draft.rule = found.rule.id
                found.fault.fixes[0].apply(draft, found.fault.piece)
        if not draft.edits:
            return
        yield (revision := revision.edited(draft))


def _mend_pairs(draft: Draft, revision: Revision, strategy: Strategy) -> None:
    diagnosis, left = revision.diagnosis, revision.first.left
    for rule, fault in diagnosis.pair_faults():
        if fault.fixes and not (left and (rule, revision.origin(fault.piece)) in left):
            draft.rule = rule.id
            strategy.choice(fault).apply(draft, fault.piece)
    fill_runs(draft, sort_all=strategy.sorts_results, flag_errors=diagnosis.target.takes_error_flag)
    add_placeholders(draft)


def _due(revision: Revision, strategy: Strategy, tried: set[tuple[Requirement, Origin]]) -> list[Found]:
    """Return the faults of the next requirement. Any strategy mends what its edits broke, lest it cause a new 400."""
    if not (revision.parent or strategy.mends_every_error):
        return []
    inherited: dict[Rule, set[PieceIndex]] = {}  # the faults that the original already had

    def is_due(found: Found) -> bool:
        requirement = found.enforced.requirement
        if not found.fault.fixes or requirement.check.stage is Stage.PAIRS:
            return False
        if not (found.is_error or (revision.parent and found.enforced.is_eager)):
            return False
        origin = revision.origin(found.fault.piece)
        if (requirement, origin) in tried or (found.rule, origin) in revision.first.left:
            return False
        if found.is_error and strategy.mends_every_error:
            return True
        if found.rule not in inherited:
            inherited[found.rule] = revision.first.diagnosis.pieces_breaking(found.rule)
        t, piece = revision.transcript, found.fault.piece
        # A fault of a whole message is found at its first piece, which may be one that was added.
        alike = t.siblings(piece) if isinstance(origin, Edit) and t.opens_message(piece) else [piece]
        return inherited[found.rule].isdisjoint(map(revision.origin, alike))

    due = list(filter(is_due, revision.diagnosis.found))
    first = min(due, key=lambda found: found.enforced.requirement.check.stage, default=None)
    return [found for found in due if first and found.enforced is first.enforced]
