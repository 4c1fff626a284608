"""Tells what stayed in place from what moved, when items are known by where they came from."""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import pairwise


def in_place(origins: Sequence[int | None]) -> set[int]:
    """Return the positions of a longest run of origins that still increase."""
    known = [(origin, at) for at, origin in enumerate(origins) if origin is not None]
    if all(first[0] < second[0] for first, second in pairwise(known)):
        return {at for _, at in known}
    tails: list[int] = []  # the smallest origin that ends a run of each length
    ends: list[int] = []
    previous: dict[int, int | None] = {}
    for origin, at in known:
        length = bisect_left(tails, origin)
        if tails[length : length + 1] != [origin]:
            tails[length : length + 1], ends[length : length + 1] = [origin], [at]
            previous[at] = ends[length - 1] if length else None
    kept, last = set(), ends[-1] if ends else None
    while last is not None:
        kept.add(last)
        last = previous[last]
    return kept
