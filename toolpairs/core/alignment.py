"""Tells what stayed in place from what moved, when items are known by where they came from."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from itertools import takewhile
from operator import eq, lt
from typing import Any


def out_of_place(origins: Sequence[int | None]) -> set[int]:
    """Return the fewest positions without which the origins increase. None, a new item, is always among them."""
    known = [origin for origin in origins if origin is not None]
    if all(map(lt, known, known[1:])):
        return {at for at, origin in enumerate(origins) if origin is None}
    tails: list[int] = []  # the smallest origin that ends an increasing run of each length
    ends: list[int] = []
    previous: dict[int, int | None] = {}
    for at, origin in enumerate(origins):
        if origin is not None and tails[(length := bisect_left(tails, origin)) : length + 1] != [origin]:
            tails[length : length + 1], ends[length : length + 1] = [origin], [at]
            previous[at] = ends[length - 1] if length else None
    displaced = set(range(len(origins)))
    last: int | None = ends[-1]
    while last is not None:
        displaced.remove(last)
        last = previous[last]
    return displaced


def common_start(one: Sequence[object], other: Sequence[object], is_same: Callable[[Any, Any], bool] = eq) -> int:
    """Count the items with which both begin."""
    return sum(takewhile(bool, map(is_same, one, other)))
