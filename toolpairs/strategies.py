"""The four ways to mend broken pairs. Each writes its edits into a draft."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from .draft import Draft, Placed
from .errors import RefusedError
from .marks import NO_RESULT, UNKNOWN_TOOL
from .pairing import Batch, Pairing
from .pieces import CALL, RESULT, USER, Partner
from .relink import relinks
from .transcript import Transcript


@dataclass
class Mender:
    """A draft, the pairing that it mends, and whether the target takes a result that is flagged as an error."""

    draft: Draft
    pairing: Pairing
    flags_errors: bool = True
    arrivals: dict[Batch, dict[int, int | None]] = field(default_factory=lambda: defaultdict(dict))

    def drop(self, rule: str, results: Iterable[int], reason: str, *, lost: bool = True) -> None:
        self.draft.rule = rule
        for result in results:
            self.draft.drop(result, reason, lost=lost)

    def drop_orphans(self) -> None:
        self.drop("orphan-result", self.pairing.orphans, "Dropped a result that has no call.")

    def drop_duplicates(self) -> None:
        t, pairing = self.draft.transcript, self.pairing
        for result, call in pairing.duplicates.items():
            lost = not is_stub(t, result) and not says_the_same(t, result, pairing.answer_to(call))
            self.drop("duplicate-result", [result], "Dropped a second result for one call.", lost=lost)

    def answer(self, call: int, result: int | None = None) -> None:
        """Have a call answered in its run: by a result from elsewhere, or else by an added one."""
        self.arrivals[self.pairing.home[call]][call] = result

    def fill_runs(self, *, in_call_order: bool = False) -> None:
        for batch in self.pairing.batches.values() if in_call_order else self.arrivals:
            if not batch.answers and batch not in self.arrivals:
                continue
            self._fill(batch, in_call_order or self.draft.transcript.format.ids_optional)

    def _fill(self, batch: Batch, in_call_order: bool) -> None:
        draft, arrivals = self.draft, self.arrivals.get(batch, {})
        present = sorted((result, call) for call, result in batch.answers.items() if call not in arrivals)
        wanted: list[tuple[int, int | None]] = [(call, result) for result, call in present] + sorted(arrivals.items())
        if in_call_order:
            wanted.sort()
        waiting: list[Placed] = []
        last = -1
        for call, result in wanted:
            if result is None:
                waiting += self._stub(call)
            elif result > last and self.pairing.home.get(result) is batch:
                if waiting:
                    draft.before[result] += waiting
                waiting, last = [], result
            else:
                draft.rule = "displaced-result"
                late = "Moved the result to right after its call."
                waiting.append(
                    draft.lift(result, late if call in arrivals else "Put the result in the order of the calls.")
                )
        if waiting:
            draft.after[last if last >= 0 else self.run_start(batch)] += waiting

    def run_start(self, batch: Batch) -> int:
        """Return the piece that the first result of a run goes after."""
        return batch.calls[-1] if self.draft.transcript.format.answers_anywhere else batch.turn_end - 1

    def _stub(self, call: int) -> list[Placed]:
        t = self.draft.transcript
        self.draft.rule = "dangling-call"
        part = t.format.new_result(t.partner(call), NO_RESULT, failed=self.flags_errors)
        return [self.draft.new(part, call, "Added an error result that says the outcome is unknown.")] if part else []


def is_stub(t: Transcript, result: int) -> bool:
    return t.content(result) == [NO_RESULT]


def says_the_same(t: Transcript, result: int, other: int | None) -> bool:
    return other is not None and t.nodes[result] == t.nodes[other]


def remove(mender: Mender) -> None:
    """Drop whatever is not properly paired, and with a call its whole message."""
    draft, pairing, t = mender.draft, mender.pairing, mender.draft.transcript
    mender.drop("displaced-result", pairing.displaced, "Dropped a result that is not right after its call.")
    for rule, calls in (("dangling-call", pairing.dangling), ("displaced-result", pairing.displaced.values())):
        for call in calls:
            if call in draft.gone:
                continue
            step = t.step_of(call)
            mender.drop(rule, step, "Dropped a message whose calls are not all answered right after it.")
            answers = (pairing.answer_to(c) for c in step if t.kinds[c] == CALL)
            mender.drop(
                rule, (r for r in answers if r is not None), "Dropped a result together with its call's message."
            )
    mender.drop_orphans()
    mender.drop_duplicates()


def repair(mender: Mender) -> None:
    """Answer every open call with an error result, and drop every result that is out of place."""
    pairing = mender.pairing
    mender.drop("displaced-result", pairing.displaced, "Dropped a result that is not right after its call.")
    mender.drop_orphans()
    mender.drop_duplicates()
    for call in [*pairing.dangling, *pairing.displaced.values()]:
        mender.answer(call)
    mender.fill_runs()


def refuse_unclear_ids(t: Transcript) -> None:
    """`repair` goes by id alone, so it refuses to guess."""
    if t.format.ids_optional or (len(t.call_id_set) == len(t.call_ids) and None not in t.call_id_set):
        return
    ids = [i for call, i in zip(t.calls, t.call_ids, strict=True) if not t.format.pairs_by_name(t.nodes[call])]
    advice = "so `repair` can't tell which result is whose. `recover` can."
    for call_id, count in Counter(ids).items():
        if not call_id:
            raise RefusedError(f'A call has the empty id "", {advice}')
        if count > 1:
            raise RefusedError(f"{count} calls have the id {call_id[:80]!r}, {advice}")


def normalize(mender: Mender) -> None:
    """Bring displaced results home, answer the open calls, and put all results in the order of their calls."""
    pairing = mender.pairing
    mender.drop_orphans()
    mender.drop_duplicates()
    for call in pairing.dangling:
        mender.answer(call)
    for result, call in pairing.displaced.items():
        mender.answer(call, result)
    mender.fill_runs(in_call_order=True)


def recover(mender: Mender) -> None:
    """Pair everything and lose nothing."""
    draft, pairing, t = mender.draft, mender.pairing, mender.draft.transcript
    links = relinks(pairing)
    homeless = [orphan for orphan in pairing.orphans if orphan not in links]
    for call in pairing.dangling:
        mender.answer(call)
    draft.rule = "orphan-result"
    for orphan, call in links.items():
        draft.set(orphan, "id", t.ids[call] or "", "Gave the result the id of the only call that fits it.")
        mender.answer(call, orphan)
    for result, call in pairing.displaced.items():
        # A result from before a user message may answer an older call that had the same id.
        reused = result < call and t.kinds.find(USER, result, call) >= 0
        mender.answer(call, None if reused else result)
        homeless += [result] * reused
    homeless += _settle_duplicates(mender)
    mender.fill_runs()
    _give_placeholders(mender, sorted(homeless))


def _settle_duplicates(mender: Mender) -> list[int]:
    """Drop the duplicates that say nothing new, and return the others."""
    t, pairing, different = mender.draft.transcript, mender.pairing, []
    counted = {call: pairing.answer_to(call) for call in pairing.duplicates.values()}
    for result, call in sorted(pairing.duplicates.items(), reverse=True):
        answer = counted[call]
        if is_stub(t, result) or says_the_same(t, result, answer):
            mender.drop("duplicate-result", [result], "Dropped a repeat that says nothing new.", lost=False)
        elif answer is not None and is_stub(t, answer):
            mender.drop("duplicate-result", [answer], "Dropped an added result for the real one.", lost=False)
            mender.answer(call, result)
            counted[call] = result
        else:
            different.append(result)
    return different


def _give_placeholders(mender: Mender, results: list[int]) -> None:
    """Keep each result as tool output, by adding a call for it to answer."""
    draft, pairing, t = mender.draft, mender.pairing, mender.draft.transcript
    used: set[str | None] = set()
    opener = previous = -1
    for result in results:
        real = pairing.duplicates.get(result, pairing.displaced.get(result))
        draft.rule = "duplicate-result" if result in pairing.duplicates else "orphan-result"
        call_id, by_name = t.ids[result], t.format.pairs_by_name(t.nodes[result])
        renamed = bool(call_id in t.call_id_set or call_id in used if call_id else not by_name)
        call_id = draft.fresh_id(result) if renamed else call_id
        name = t.name(result) or (t.name(real) if real is not None else "") or UNKNOWN_TOOL
        if not (part := t.format.new_call(Partner(call_id, name, t.nodes[result], t.message(result)), {})):
            continue
        used.add(call_id)
        call = draft.new(part, result, "Added a placeholder call, so that the result can stay as tool output.")
        if renamed:
            draft.set(result, "id", call_id, f"Gave the result the id {call_id} of its placeholder call.")
        batch = pairing.home.get(result)
        if batch and not (by_name or t.format.pairs_by_name(t.nodes[batch.calls[0]])):
            draft.after[batch.calls[-1]].insert(_calls_placed(draft, batch), call)
        elif batch:
            _append_by_position(mender, batch, call, result)
        else:
            if not _share_a_run(t, previous, result):
                opener = result
            draft.before[opener].append(call)
            previous = result


def _calls_placed(draft: Draft, batch: Batch) -> int:
    """Count the placeholders at the head of what follows a batch's last call: its added results come after them."""
    placed = draft.after[batch.calls[-1]]
    count = len(placed)
    while count and not ((part := placed[count - 1].part) and part.kind == CALL):
        count -= 1
    return count


def _append_by_position(mender: Mender, batch: Batch, call: Placed, result: int) -> None:
    """Where order does the pairing, the new last call needs the last result."""
    draft, t = mender.draft, mender.draft.transcript
    moved = draft.lift(result, "Moved the result to the place of its placeholder call.")
    stays = [r for r in batch.run if r in batch.answers.values() and r not in draft.gone]
    end = draft.after[stays[-1] if stays else mender.run_start(batch)]
    if t.format.ids_optional:
        draft.after[batch.calls[-1]].insert(_calls_placed(draft, batch), call)
        end.append(moved)
    else:  # a legacy message holds one call
        end += [call, moved]


def _share_a_run(t: Transcript, first: int, second: int) -> bool:
    if first < 0 or (t.format.run_ends_with_message and t.owners[first] != t.owners[second]):
        return False
    legacy = not t.format.ids_optional and any(t.format.pairs_by_name(t.nodes[r]) for r in (first, second))
    return not legacy and t.kinds.count(RESULT, first, second) == second - first


STRATEGIES: dict[str, Callable[[Mender], None] | None] = {
    "recover": recover,
    "repair": repair,
    "normalize": normalize,
    "remove": remove,
    "none": None,
}
