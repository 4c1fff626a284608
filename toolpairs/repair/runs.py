"""Puts the answers that a draft wants into the runs of their calls."""

from itertools import takewhile

from toolpairs.core.marks import NO_RESULT
from toolpairs.core.pieces import PieceIndex
from toolpairs.rules.dangling_call import DANGLING_CALL
from toolpairs.rules.displaced_result import DISPLACED_RESULT
from toolpairs.transcript.draft import Draft, Placed
from toolpairs.transcript.pairing import Batch


def fill_runs(draft: Draft, *, sort_all: bool, flag_errors: bool) -> None:
    """With `sort_all`, every irregular run is put in the order of its calls."""
    pairing = draft.pairing
    wanting = dict.fromkeys(pairing.batch_at[call] for call in draft.answers)
    for batch in pairing.batches.values() if sort_all else wanting:
        if batch.answers or batch in wanting:
            _fill(draft, batch, sort_all or draft.transcript.format.ids_optional, flag_errors)


def run_start(draft: Draft, batch: Batch) -> PieceIndex:
    """Return the piece that the first result of a run goes after."""
    return batch.calls[-1] if draft.transcript.format.answers_anywhere else PieceIndex(batch.turn_end - 1)


def _fill(draft: Draft, batch: Batch, in_call_order: bool, flag_errors: bool) -> None:
    present = sorted((result, call) for call, result in batch.answers.items() if call not in draft.answers)
    wanted: list[tuple[PieceIndex, PieceIndex | None]] = [(call, result) for result, call in present]
    early = _close_early(draft, batch, flag_errors)
    wanted += [(call, draft.answers[call]) for call in batch.calls[early:] if call in draft.answers]
    if in_call_order:
        wanted.sort()
    waiting: list[Placed] = []
    last = None  # the last result that stays where it is
    for call, result in wanted:
        if result is None:
            waiting += _stub(draft, call, flag_errors)
        elif (last is None or result > last) and draft.pairing.batch_at.get(result) is batch:
            if waiting:
                draft.before[result] += waiting
            waiting, last = [], result
        else:
            draft.rule = draft.movers.get(result, DISPLACED_RESULT.id)
            is_late = call in draft.answers
            reason = (
                "Moved the result to right after its call." if is_late else "Put the result in the order of the calls."
            )
            waiting.append(draft.lift(result, reason))
    if waiting:
        draft.after[run_start(draft, batch) if last is None else last] += waiting


def _close_early(draft: Draft, batch: Batch, flag_errors: bool) -> int:
    """Answer the first calls right after their own reply, if the model went on without them. Return how many."""
    t, count = draft.transcript, draft.pairing.replied_to(batch) or _restored_reply(draft, batch)
    calls = batch.calls[:count]
    if not calls or any(call not in draft.answers or draft.answers[call] is not None for call in calls):
        return 0
    end = calls[-1]
    while t.is_one_reply(calls[-1], following := PieceIndex(end + 1)):
        end = following
    draft.after[end] += [placed for call in calls for placed in _stub(draft, call, flag_errors)]
    return count


def _restored_reply(draft: Draft, batch: Batch) -> int:
    """Count the first calls that are a reply of their own, which joined the next one only by losing its results."""
    t = draft.transcript
    count = sum(1 for _ in takewhile(draft.restored.__contains__, batch.calls))
    if not 0 < count < len(batch.calls) or t.is_whole(batch.calls[0]):
        return 0
    return 0 if t.is_one_reply(batch.calls[count - 1], batch.calls[count]) else count


def _stub(draft: Draft, call: PieceIndex, flag_errors: bool) -> list[Placed]:
    t = draft.transcript
    draft.rule = DANGLING_CALL.id
    if call in draft.restored:
        return [draft.restore(draft.restored[call], call, "its result")]
    if call in draft.real_results:
        part = t.format.new_result(t.partner(call), draft.real_results[call], failed=False)
        reason = "Added the result that was given for it."
    else:
        part = t.format.new_result(t.partner(call), NO_RESULT, failed=flag_errors)
        reason = "Added an error result that says the outcome is unknown."
    return [draft.new(part, call, reason)] if part else []
