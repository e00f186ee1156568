"""The searches in Python keep their results in a transposition table of limited size.

Many orders of moves lead to one position. The table keeps what was found there, so that the
position is searched only once.
"""

import gc
import sys
from collections.abc import Hashable
from enum import Enum
from types import FunctionType, ModuleType
from typing import Generic, TypeVar

Stored = TypeVar("Stored")

_SLOT_BYTES = 100
"""A dict slot takes this many bytes at its largest, which is while the dict is being resized."""

_SHARED = (type, Enum, FunctionType, ModuleType)
"""Objects of these types are shared by all positions, so they add nothing to one's size."""


class TranspositionTable(Generic[Stored]):
    """This table maps each key to what a search has found out about it.

    It holds whole keys, so it never mistakes one position for another. The entries are kept in two
    generations. When the young one has used half of the memory, the old one is dropped. An entry
    that is still in use has been copied forward by then.
    """

    def __init__(self, memory: int, entry_bytes: int = 140) -> None:
        self._memory = memory
        self._overhead = _SLOT_BYTES + entry_bytes
        self._young: dict[Hashable, Stored] = {}
        self._old: dict[Hashable, Stored] = {}
        self._bytes = 0
        self._next_check = 0
        self._sizes = DeepSize()

    def get(self, key: Hashable) -> Stored | None:
        entry = self._young.get(key)
        if entry is None and self._old and (entry := self._old.pop(key, None)):
            self.put(key, entry)
        return entry

    def put(self, key: Hashable, entry: Stored) -> None:
        if len(self._young) >= self._next_check:
            self._make_room(key)
        self._young[key] = entry

    def _make_room(self, sample: Hashable) -> None:
        """Drop the old generation if the young one is full, and reserve memory for more entries.

        The next batch of keys is assumed to be the size of `sample`.
        """
        if self._bytes >= self._memory // 2:
            self._old, self._young, self._bytes = self._young, {}, 0
        entry = self._overhead + self._sizes.of(sample)
        batch = max(1, min(256, self._memory // entry // 32))
        self._bytes += batch * entry
        self._next_check = len(self._young) + batch


class DeepSize:
    """This class measures the memory that one more position takes, counting shared parts once."""

    def __init__(self) -> None:
        self._last: dict[int, object] = {}

    def of(self, sample: object) -> int:
        """Return the bytes of an object and its parts, less the parts that the last sample had."""
        size = 0
        seen: dict[int, object] = {}
        pending = [sample]
        while pending:
            item = pending.pop()
            if id(item) not in seen and not isinstance(item, _SHARED):
                seen[id(item)] = item
                if id(item) not in self._last:
                    parts = gc.get_referents(item)
                    size += sys.getsizeof(item) + 16 + 8 * len(parts)
                    pending += parts
        self._last = seen
        return size
