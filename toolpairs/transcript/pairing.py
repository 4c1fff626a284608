"""Which result answers which call. Written once, for every format; only what is irregular is recorded."""

from bisect import bisect_left, bisect_right
from collections import defaultdict, deque
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import compress, filterfalse, pairwise

from toolpairs.core.nodes import word
from toolpairs.core.pieces import (
    ASSISTANT,
    CALL,
    MALFORMED,
    NEUTRAL,
    RESULT,
    SERVER_CALL,
    SERVER_RESULT,
    PieceIndex,
    PieceRange,
)

from .transcript import Transcript


@dataclass(slots=True, eq=False)
class Batch:
    """The calls of one assistant turn, and the run of results right after them."""

    calls: list[PieceIndex]
    run: list[PieceIndex]
    turn_end: PieceIndex  # the piece after the turn
    answers: dict[PieceIndex, PieceIndex] = field(default_factory=dict)  # call → its result in the run


class Pairing:
    """With `pending`, open calls at the very end are still running rather than dangling.

    `partners` has the calls of some results that no id tells apart, where an earlier request shows them.
    """

    def __init__(
        self, transcript: Transcript, *, pending: bool = False, partners: Mapping[PieceIndex, PieceIndex] | None = None
    ) -> None:
        self.transcript, self._partners = transcript, partners
        self.batches: dict[PieceIndex, Batch] = {}  # first call → batch, for those not simply answered in order
        self.dangling: list[PieceIndex] = []
        self.pending: list[PieceIndex] = []
        self.orphans: list[PieceIndex] = []
        self.displaced: dict[PieceIndex, PieceIndex] = {}  # result → call, as are the next two
        self.duplicates: dict[PieceIndex, PieceIndex] = {}
        self.distant: dict[PieceIndex, PieceIndex] = {}  # away from its call, where the format allows that
        self.remote: list[PieceIndex] = []  # results whose call is on the server, or that need none
        self.batch_at: dict[PieceIndex, Batch] = {}  # the batch of each call, and of each result in a run, in `batches`
        self._claimed: dict[PieceIndex, PieceIndex] = {}  # call → its result, where that stands outside its run
        self._regular: dict[PieceIndex, Batch] = {}  # the batch of each call that was asked for, outside `batches`
        self._member_cache: dict[Batch, dict[str | tuple[str], list[PieceIndex]]] = {}

        self._strays = sorted(self._pair_runs())
        if self._strays:
            self._place_strays(self._strays)
        self._find_open_calls(pending)

    @property
    def is_sound(self) -> bool:
        return not (self.dangling or self.orphans or self.displaced or self.duplicates)

    def _pair_runs(self) -> list[PieceIndex]:
        """Pair each batch with its run, and return the results that are left."""
        t = self.transcript
        ids, kinds, strays = t.ids, t.kinds, []
        owners = t.owners if t.format.run_ends_with_message else None

        def is_answered_in_order(start: int, middle: int, end: int) -> bool:
            """Say whether every call has an id of its own, or else none has, and the run is the same again."""
            own = ids[start:middle]
            return (
                own == ids[middle:end]
                and middle - start == kinds.count(CALL, start, middle)
                and (len({*filter(None, own)}) == len(own) or (not any(own) and self._names_agree(start, middle, end)))
                and not (owners and owners[middle] != owners[end - 1])
            )

        for match in t.format.batch.finditer(kinds):
            start, end = match.span()
            if end - start == 2 and ids[start] == ids[start + 1] and ids[start] and kinds[start + 1] == RESULT:
                continue  # by far the commonest batch
            if (middle := match.end(1)) < 0:
                strays.append(PieceIndex(start))
                continue
            if is_answered_in_order(start, middle, end):
                continue
            batch = self._batch(start, middle, end)
            strays += self._pair_run(batch)
            if owners:
                later = PieceRange(batch.run[-1] + 1 if batch.run else batch.turn_end, end)
                strays += [piece for piece in later if kinds[piece] == RESULT]
        return strays

    def _names_agree(self, start: int, middle: int, end: int) -> bool:
        if self._partners or not self.transcript.format.ids_optional:
            return False
        names = self.transcript.names
        return all(own := names[start:middle]) and own == names[middle:end]

    def _batch(self, start: int, middle: int, end: int) -> Batch:
        t = self.transcript
        if t.format.run_ends_with_message and middle < end:
            end = bisect_right(t.owners, t.owners[middle], middle, end)
        calls = [piece for piece in PieceRange(start, middle) if t.kinds[piece] == CALL]
        run = [piece for piece in PieceRange(middle, end) if t.kinds[piece] == RESULT]
        return Batch(calls, run, PieceIndex(middle))

    def _pair_run(self, batch: Batch) -> list[PieceIndex]:
        """Pair within one batch, and return the results of its run that belong elsewhere."""
        self._record(batch)
        t = self.transcript
        calls_by_id, results_by_id = self._by_id(batch.calls), self._by_id(batch.run)
        unplaced: list[PieceIndex] = []
        for call_id, results in results_by_id.items():
            calls = calls_by_id.get(call_id, [])
            if call_id and len(calls) == 1:
                self._deal(batch, calls, results)
            elif call_id and calls:
                unplaced += self._share(batch, calls, results)
            elif call_id and not t.format.ids_optional:
                unplaced += results
            elif not t.format.ids_optional:
                unplaced += self._share(batch, calls, results)
        if t.format.ids_optional:
            rest = [r for r in batch.run if not t.ids[r] or t.ids[r] not in calls_by_id]
            foreign = [r for r in rest if t.ids[r] and t.ids[r] in t.call_id_set]
            calls = [call for call in batch.calls if call not in batch.answers]
            unplaced += foreign + self._share(batch, calls, sorted(set(rest) - set(foreign)))
        return unplaced

    def _record(self, batch: Batch) -> Batch:
        """Only the constructor does this, so what is recorded never depends on what was asked later."""
        if batch.calls[0] not in self.batches:
            self.batches[batch.calls[0]] = batch
            self.batch_at.update(dict.fromkeys(batch.calls + batch.run, batch))
        return batch

    def _by_id(self, pieces: list[PieceIndex]) -> dict[str | None, list[PieceIndex]]:
        groups: dict[str | None, list[PieceIndex]] = {}
        for piece in pieces:
            groups.setdefault(self.transcript.ids[piece] or None, []).append(piece)
        return groups

    def _share(self, batch: Batch, calls: list[PieceIndex], results: list[PieceIndex]) -> list[PieceIndex]:
        """Deal results to calls that the id doesn't tell apart: by name, then in order. Return those that fit none."""
        t = self.transcript
        if self._partners and (known := {self._partners[own]: own for own in results if own in self._partners}):
            batch.answers |= (known := {call: known[call] for call in calls if call in known})
            calls, taken = [call for call in calls if call not in known], set(known.values())
            results = [result for result in results if result not in taken]
        named_calls: dict[str | None, list[PieceIndex]] = defaultdict(list)
        named_results: dict[str | None, list[PieceIndex]] = defaultdict(list)
        for call in calls:
            named_calls[t.name(call)].append(call)
        for result in results:
            named_results[t.name(result) if t.name(result) in named_calls else None].append(result)
        rest = named_results.pop(None, [])
        for name, group in named_results.items():
            self._deal(batch, named_calls[name], group)
        if not rest:
            return []
        # A result that names another tool answers a call to that tool.
        own_ids = {t.ids[call] for call in calls if t.ids[call]}
        foreign = {r for r in rest if self._is_a_tool(t.name(r)) and (t.ids[r] or "") not in own_ids}
        rest = [result for result in rest if result not in foreign]
        open_calls = [call for call in calls if call not in batch.answers]
        if open_calls and (
            len(open_calls) == len(rest) or not any(t.name(r) for r in rest) or not t.format.ids_optional
        ):
            self._deal(batch, open_calls, rest)
            rest = []
        return [*foreign, *rest]

    def _deal(self, batch: Batch, calls: list[PieceIndex], results: list[PieceIndex]) -> None:
        """Pair in order. Of too many results, exact repeats go first, and then the last ones count."""
        t = self.transcript
        surplus = len(results) - len(calls)
        if surplus > 0:
            repeats = [r for r, following in pairwise(results) if t.nodes[r] == t.nodes[following]]
            expendable = repeats + results if len(calls) > 1 else results
            extra = set(list(dict.fromkeys(expendable))[:surplus])
            counted = 0
            for result in results:
                if result not in extra:
                    counted += 1
                else:
                    running = t.format.stays_open(t.nodes[result])
                    (self.distant if running else self.duplicates)[result] = calls[min(counted, len(calls) - 1)]
            results = [result for result in results if result not in extra]
        elif surplus < 0 and results:
            calls = self._latest_replies(calls, len(results))
        batch.answers.update(zip(calls, results, strict=False))

    def _latest_replies(self, calls: list[PieceIndex], wanted: int) -> list[PieceIndex]:
        """Too few results are for the calls of the last replies: an earlier one joined the turn by losing its own."""
        t, start = self.transcript, len(calls) - wanted
        while start and (t.is_whole(calls[start]) or t.is_one_reply(calls[start - 1], calls[start])):
            start -= 1
        return calls[start:]

    def _is_a_tool(self, name: str) -> bool:
        return bool(name) and (name in self._tool_names or not self.transcript.format.checks_result_names)

    @cached_property
    def _tool_names(self) -> set[str]:
        t = self.transcript
        return set(map(word, t.column(CALL, "name"))) | t.declared_tools

    def _place_strays(self, strays: list[PieceIndex]) -> None:
        """Give each result outside its run to the nearest earlier call with its id, or else the first later one."""
        t = self.transcript
        with_id: dict[str | None, list[PieceIndex]] = {t.ids[stray]: [] for stray in strays if t.ids[stray]}
        for call in compress(t.calls, map(with_id.__contains__, t.call_ids)):
            with_id[t.ids[call]].append(call)
        claims: dict[tuple[Batch, str | None, str], list[PieceIndex]] = defaultdict(list)
        early = []
        for stray in strays:
            call_id, name = t.ids[stray] or None, ""
            calls = with_id.get(call_id, [])
            if not calls and t.format.pairs_by_name(t.nodes[stray]):
                name = t.name(stray)
                calls = self._calls_named.get((name, bool(call_id)), [])
                call_id = None
            if before := bisect_left(calls, stray):
                claims[self._record(self.batch_of(calls[before - 1])), call_id, name].append(stray)
            else:
                early.append((stray, calls[0] if calls and call_id else None))
        for (batch, call_id, name), results in claims.items():
            self._settle(batch, self._members(batch)[call_id or (name,)], results)
        for stray, later in reversed(early):
            is_on_server = t.is_stateful and (t.format.answers_anywhere or stray < t.first_reply)
            if is_on_server or t.format.needs_no_call(t.nodes[stray]):
                self.remote.append(stray)
            elif later is None or later in self._claimed or later in self.batch_of(later).answers:
                self.orphans.append(stray)
            else:
                self.displaced[stray] = later
                self._claimed[later] = stray
        self.orphans.reverse()
        self.remote.reverse()

    def _settle(self, batch: Batch, calls: list[PieceIndex], results: list[PieceIndex]) -> None:
        """Of the late results for some calls, the last ones are displaced and the others duplicates."""
        t = self.transcript
        if (answer := batch.answers.get(calls[-1])) is not None and t.format.stays_open(t.nodes[answer]):
            self.distant.update(dict.fromkeys(results, calls[-1]))
            return
        if answer is not None and t.format.takes_later_results and len(calls) == 1:
            for result in results:
                (self.duplicates if t.nodes[result] == t.nodes[answer] else self.distant)[result] = calls[0]
            return
        late = self.distant if t.format.answers_anywhere else self.displaced
        waiting = deque(call for call in calls if call not in batch.answers and call not in self._claimed)
        surplus = max(len(results) - len(waiting), 0)
        self.duplicates.update(dict.fromkeys(results[:surplus], calls[-1]))
        for result in results[surplus:]:
            late[result] = waiting.popleft()
            self._claimed[late[result]] = result

    @cached_property
    def _calls_named(self) -> dict[tuple[str, bool], list[PieceIndex]]:
        """Calls by name. A result that has an id can only go by name to a call that has none."""
        t, calls = self.transcript, defaultdict(list)
        for call, name in zip(t.calls, map(word, t.column(CALL, "name")), strict=True):
            if t.format.pairs_by_name(t.nodes[call]):
                calls[name, False].append(call)
                if not t.ids[call]:
                    calls[name, True].append(call)
        return calls

    def _members(self, batch: Batch) -> dict[str | tuple[str], list[PieceIndex]]:
        if batch not in self._member_cache:
            t = self.transcript
            members = self._member_cache[batch] = defaultdict(list)
            for call in batch.calls:
                members[t.ids[call] or ""].append(call)
                members[t.name(call),].append(call)
        return self._member_cache[batch]

    def batch_of(self, call: PieceIndex) -> Batch:
        return self.batch_at.get(call) or self._regular.get(call) or self._read_regular(call)

    def _read_regular(self, call: PieceIndex) -> Batch:
        t, start = self.transcript, int(call)
        while start and t.kinds[start - 1] == CALL and start - 1 not in self.batch_at:
            start -= 1
        match = t.format.batch.match(t.kinds, start)
        assert match, "every call opens a batch"
        batch = self._batch(start, match.end(1), match.end())
        batch.answers.update(zip(batch.calls, batch.run, strict=True))
        self._regular.update(dict.fromkeys(batch.calls, batch))
        return batch

    def _find_open_calls(self, pending: bool) -> None:
        t = self.transcript
        end = len(t.kinds.rstrip(RESULT + NEUTRAL + MALFORMED))
        about_to_run = t.format.about_to_run(t.messages)
        for _, batch in sorted(self.batches.items()):
            at_end = pending and (batch.turn_end >= end or t.owners[batch.calls[-1]] == t.owners[-1])
            replied_to = self.replied_to(batch) if at_end else 0
            for at, call in enumerate(batch.calls):
                if call in batch.answers or call in self._claimed or t.format.stays_open(t.nodes[call]):
                    continue
                if t.ids[call] not in about_to_run:
                    (self.pending if at_end and at >= replied_to else self.dangling).append(call)

    def replied_to(self, batch: Batch) -> int:
        """Count the first calls of a batch after which the model spoke again, in another reply of the same turn."""
        t = self.transcript
        text = PieceIndex(t.kinds.rfind(ASSISTANT, batch.calls[0], batch.turn_end))
        count = bisect_left(batch.calls, text)
        while count and t.is_one_reply(batch.calls[count - 1], text):
            count -= 1
        return count

    @cached_property
    def lone_ids(self) -> set[str | None]:
        return {self.transcript.ids[piece] for piece in (*self.dangling, *self.pending, *self.orphans)} - {None, ""}

    def open_twins(self, call: PieceIndex) -> list[PieceIndex]:
        """Return the calls of a batch that have no result, and the id and the name of this one."""
        t, batch = self.transcript, self.batch_of(call)
        alike = self._members(batch)[t.ids[call] or (t.name(call),)]
        return [own for own in alike if own == call or (t.name(own) == t.name(call) and self.answer_to(own) is None)]

    def answer_to(self, call: PieceIndex) -> PieceIndex | None:
        """Return the result that counts for a call, wherever it stands."""
        return self.batch_of(call).answers.get(call, self._claimed.get(call))

    # Every pair, for those who need more than the faults

    @cached_property
    def paired(self) -> dict[PieceIndex, PieceIndex]:
        """The call of each result that stands in its own run. The regular ones simply come in the same order."""
        t = self.transcript
        calls = filterfalse(self.batch_at.__contains__, t.calls)
        results = filterfalse({*self.batch_at, *self._strays}.__contains__, t.where(RESULT))
        paired = dict(zip(results, calls, strict=True))
        return paired | {result: call for batch in self.batches.values() for call, result in batch.answers.items()}

    @cached_property
    def unlike(self) -> dict[PieceIndex, PieceIndex]:
        """Those of the `paired` results that don't have both the name and the id of their call."""
        names, ids = self.transcript.names, self.transcript.ids
        return {r: c for r, c in self.paired.items() if names[r] != names[c] or not names[r] or ids[r] != ids[c]}

    @cached_property
    def call_of(self) -> dict[PieceIndex, PieceIndex]:
        """The call of every result that has one, server tools included."""
        return {**self.paired, **self.displaced, **self.duplicates, **self.distant, **self.server_pairs}

    @cached_property
    def results_of(self) -> dict[PieceIndex, list[PieceIndex]]:
        results = defaultdict(list)
        for result, call in sorted(self.call_of.items()):
            results[call].append(result)
        return dict(results)

    @cached_property
    def server_pairs(self) -> dict[PieceIndex, PieceIndex]:
        """The call of each result of a tool that the provider runs."""
        t, latest, pairs = self.transcript, {}, {}
        for piece in t.where(SERVER_CALL + SERVER_RESULT):
            call_id = t.ids[piece] or None
            if t.kinds[piece] == SERVER_CALL:
                latest[call_id] = piece
            elif call_id in latest:
                pairs[piece] = latest[call_id]
        return pairs

    @cached_property
    def open_server_calls(self) -> list[PieceIndex]:
        calls = self.transcript.where(SERVER_CALL)
        return list(filterfalse(set(self.server_pairs.values()).__contains__, calls)) if calls else []
