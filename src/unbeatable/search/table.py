"""A transposition table for Python searches, held to a size in bytes."""

from collections.abc import Hashable
from typing import Generic, TypeVar

from unbeatable.search.sizes import Scales

Entry = TypeVar("Entry")

_SLOT_BYTES = 100
"""A dict slot at its largest, which is while the dict is being resized."""


class Table(Generic[Entry]):
    """What a search has found out about each key.

    It keeps two generations. When the young one has used half of the memory, the old one is
    dropped; an entry that is still in use has been copied forward by then.
    """

    def __init__(self, memory: int, entry_bytes: int = 140) -> None:
        self._memory = memory
        self._overhead = _SLOT_BYTES + entry_bytes
        self._young: dict[Hashable, Entry] = {}
        self._old: dict[Hashable, Entry] = {}
        self._bytes = 0
        self._next_review = 0
        self._scales = Scales()

    def get(self, key: Hashable) -> Entry | None:
        entry = self._young.get(key)
        if entry is None and self._old and (entry := self._old.pop(key, None)):
            self.put(key, entry)
        return entry

    def put(self, key: Hashable, entry: Entry) -> None:
        if len(self._young) >= self._next_review:
            self._review(key)
        self._young[key] = entry

    def _review(self, sample: Hashable) -> None:
        """Charge for the next batch of entries as if each were the size of `sample`."""
        if self._bytes >= self._memory // 2:
            self._old, self._young, self._bytes = self._young, {}, 0
        entry = self._overhead + self._scales.weigh(sample)
        batch = max(1, min(256, self._memory // entry // 32))
        self._bytes += batch * entry
        self._next_review = len(self._young) + batch
