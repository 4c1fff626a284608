"""Finds the call that an orphan was meant for, when its id is missing or mangled and exactly one call fits."""

import re
from bisect import bisect_left
from collections import Counter, defaultdict

from toolpairs.core.pieces import RESULT, PieceIndex
from toolpairs.transcript.pairing import Batch, Pairing
from toolpairs.transcript.transcript import Transcript

_TELLING = 8  # an id this long doesn't turn up inside another by chance
_MOST_COMPARISONS = 250_000


def relinks(pairing: Pairing) -> dict[PieceIndex, PieceIndex]:
    """Map orphans to dangling calls."""
    t, dangling = pairing.transcript, pairing.dangling
    if not dangling:
        return {}
    open_calls: dict[Batch, list[PieceIndex]] = defaultdict(list)
    for call in dangling:
        open_calls[pairing.batch_at[call]].append(call)
    candidates: dict[Batch, list[PieceIndex]] = defaultdict(list)
    for orphan in pairing.orphans + [result for result in pairing.remote if not t.ids[result]]:
        if before := bisect_left(dangling, orphan):
            candidates[pairing.batch_at[dangling[before - 1]]].append(orphan)
    if not candidates:
        return {}

    # Where ids work, a result with an id of its own answers another call, unless it names this call's tool.
    ids_work = not t.call_id_set.isdisjoint(filter(None, t.ids_of(RESULT)))

    def is_unclaimed(orphan: PieceIndex) -> bool:
        return not (ids_work and t.ids[orphan]) or bool(t.name(orphan))

    links: dict[PieceIndex, PieceIndex] = {}
    for batch, orphans in candidates.items():
        calls = open_calls[batch]
        links |= _by_likeness(t, calls, orphans)
        taken = {links[orphan] for orphan in orphans if orphan in links}
        calls = [call for call in calls if call not in taken]
        in_run = [orphan for orphan in orphans if orphan not in links and pairing.batch_at.get(orphan) is batch]
        links |= _by_elimination(t, calls, [orphan for orphan in in_run if is_unclaimed(orphan)])
    return links


def is_alike(first: str | None, second: str | None) -> bool:
    """Say whether one id is the other cut short, prefixed, or with its punctuation or case changed."""
    return _alike(_bare(first), _bare(second))


def _bare(call_id: str | None) -> str:
    return re.sub(r"[\W_]+", "", call_id or "").lower()


def _alike(first: str, second: str) -> bool:
    short, long = (first, second) if len(first) <= len(second) else (second, first)
    return bool(short) and (short == long or (len(short) >= _TELLING and short in long))


def _by_likeness(t: Transcript, calls: list[PieceIndex], orphans: list[PieceIndex]) -> dict[PieceIndex, PieceIndex]:
    if len(calls) * len(orphans) > _MOST_COMPARISONS:
        return {}
    bare = {piece: _bare(t.ids[piece]) for piece in calls + orphans}
    return _unrivalled([(o, c) for o in orphans for c in calls if _alike(bare[o], bare[c]) and _may_answer(t, o, c)])


def _by_elimination(t: Transcript, calls: list[PieceIndex], orphans: list[PieceIndex]) -> dict[PieceIndex, PieceIndex]:
    if len(calls) * len(orphans) > _MOST_COMPARISONS:
        return {}
    return _unrivalled([(orphan, call) for orphan in orphans for call in calls if _may_answer(t, orphan, call)])


def _may_answer(t: Transcript, result: PieceIndex, call: PieceIndex) -> bool:
    return t.name(result) in ("", t.name(call)) and t.format.can_answer(t.nodes[result], t.nodes[call])


def _unrivalled(fits: list[tuple[PieceIndex, PieceIndex]]) -> dict[PieceIndex, PieceIndex]:
    counts = Counter(piece for fit in fits for piece in fit)
    return {orphan: call for orphan, call in fits if counts[orphan] == counts[call] == 1}
