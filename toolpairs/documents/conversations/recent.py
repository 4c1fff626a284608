"""The last few requests, of which a new one most likely goes on from one."""

from collections.abc import Callable
from typing import Generic, TypeVar

T = TypeVar("T")

_MOST = 4  # for an agent and its sub-agents that take turns


class Recent(Generic[T]):
    def __init__(self) -> None:
        self._held: dict[int, tuple[T, int]] = {}  # each with its size, by its number, the oldest first

    def __len__(self) -> int:
        return len(self._held)

    def closest(self, shared_with: Callable[[T], int]) -> tuple[T | None, int]:
        """Return the one that shares most, and how much. If that is most of it, it makes room for its successor."""
        shared, number = max(((shared_with(own), number) for number, (own, _) in self._held.items()), default=(0, 0))
        if not shared:
            return None, 0
        own, size = self._held[number]
        if 2 * shared > size:
            del self._held[number]
        return own, shared

    def add(self, number: int, own: T, size: int) -> None:
        self._held[number] = own, size
        if len(self._held) > _MOST:
            del self._held[next(iter(self._held))]

    def let_go(self, number: int) -> None:
        self._held = {later: own for later, own in self._held.items() if later > number}
