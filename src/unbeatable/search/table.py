"""A transposition table for Python searches, held to a size in bytes."""

import gc
import sys
from collections.abc import Hashable
from enum import Enum
from types import FunctionType, ModuleType

Bounds = tuple[int, int]

_SLOT_BYTES = 240
"""A pair of bounds, and a dict slot at its largest, which is while the dict is being resized."""

_SHARED = (type, Enum, FunctionType, ModuleType)


class Table:
    """The lowest and highest rank that each key may have.

    It keeps two generations. When the young one has used half of the memory, the old one is
    dropped; an entry that is still in use has been copied forward by then.
    """

    def __init__(self, memory: int) -> None:
        self._memory = memory
        self._young: dict[Hashable, Bounds] = {}
        self._old: dict[Hashable, Bounds] = {}
        self._bytes = 0
        self._next_review = 0
        self._sampled: dict[int, object] = {}

    def get(self, key: Hashable, default: Bounds) -> Bounds:
        bounds = self._young.get(key)
        if bounds is None and self._old and (bounds := self._old.pop(key, None)):
            self.put(key, bounds)
        return bounds or default

    def put(self, key: Hashable, bounds: Bounds) -> None:
        if len(self._young) >= self._next_review:
            self._review(key)
        self._young[key] = bounds

    def _review(self, sample: Hashable) -> None:
        """Charge for the next batch of entries as if each were the size of `sample`."""
        if self._bytes >= self._memory // 2:
            self._old, self._young, self._bytes = self._young, {}, 0
        entry = _SLOT_BYTES + self._own_size(sample)
        batch = max(1, min(256, self._memory // entry // 32))
        self._bytes += batch * entry
        self._next_review = len(self._young) + batch

    def _own_size(self, sample: Hashable) -> int:
        """The bytes of a key and of what it holds, less what the last sample also held."""
        size = 0
        seen: dict[int, object] = {}
        pending: list[object] = [sample]
        while pending:
            item = pending.pop()
            if id(item) not in seen and not isinstance(item, _SHARED):
                seen[id(item)] = item
                if id(item) not in self._sampled:
                    parts = gc.get_referents(item)
                    size += sys.getsizeof(item) + 16 + 8 * len(parts)
                    pending += parts
        self._sampled = seen
        return size
