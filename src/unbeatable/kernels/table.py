"""The kernels' transposition table.

An entry holds its whole key, so two positions can never be mistaken for each other. Two entries
share a bucket, which is one cache line, and the one with more work behind it is kept longer.
"""

import mmap
from contextlib import suppress
from typing import Any

import numba
import numpy as np

from unbeatable.core.errors import InputError
from unbeatable.kernels.bits import Cells, word
from unbeatable.kernels.compiler import helper, kernel

ENTRY = np.dtype(
    [
        ("ours", np.uint64),
        ("theirs", np.uint64),
        ("work", np.int64),
        ("kind", np.int32),  # The rest of the key. It is 0 in an unused entry.
        ("wins_within", np.int16),
        ("fails_within", np.int16),
    ]
)
ENTRIES = numba.from_dtype(ENTRY)[::1]
Entries = Any

UNKNOWN, NO, YES = -1, 0, 1

_NEVER = 999
_FIRST_BYTES = 1 << 20
_HALF = word(32)
_MIX = word(0x9E3779B97F4A7C15), word(0xD6E8FEB86659FD93)


class Table:
    """Starts small and doubles in place, so that an easy position touches little memory."""

    def __init__(self, memory: int) -> None:
        self._doublings = max(0, (memory // _FIRST_BYTES).bit_length() - 1)
        buckets = (memory >> self._doublings) // (2 * ENTRY.itemsize)
        try:
            self._pages = _untouched_pages((2 * buckets << self._doublings) * ENTRY.itemsize)
        except (OSError, MemoryError):
            raise InputError(
                f"this machine refuses a table of {memory // 1_000_000} MB; set less memory"
            ) from None
        self._whole = np.frombuffer(self._pages, ENTRY)
        self.entries = self._whole[: 2 * buckets]
        self._nodes = 0

    @property
    def nodes_until_full(self) -> int | None:
        """None once the table has reached its limit."""
        return max(0, len(self.entries) - self._nodes) if self._doublings else None

    def count(self, nodes: int) -> None:
        self._nodes += nodes

    def grow(self) -> None:
        larger = self._whole[: 2 * len(self.entries)]
        _spread(larger)
        self.entries = larger
        self._doublings -= 1


def _untouched_pages(size: int) -> mmap.mmap:
    """Zeroed memory that costs nothing until it is used."""
    if not hasattr(mmap, "MADV_HUGEPAGE"):
        return mmap.mmap(-1, size)
    pages = mmap.mmap(-1, size, flags=mmap.MAP_PRIVATE)
    with suppress(OSError):
        pages.madvise(mmap.MADV_HUGEPAGE)
    return pages


@helper
def _bucket(entries: Entries, ours: Cells, theirs: Cells, kind: int) -> int:
    """The first entry of a key's bucket. In a table twice the size it is twice as far in."""
    mixed = (ours ^ ours >> _HALF) * _MIX[0] + theirs
    mixed = ((mixed ^ mixed >> _HALF) + word(kind)) * _MIX[1]
    return 2 * int(np.int64((mixed >> _HALF) * word(len(entries) // 2) >> _HALF))


@helper
def _holds(entry: Any, ours: Cells, theirs: Cells, kind: int) -> bool:
    return bool(entry.ours == ours and entry.theirs == theirs and entry.kind == kind)


@helper
def look_up(entries: Entries, ours: Cells, theirs: Cells, kind: int, turns: int) -> int:
    """Whether the attacker is known to win within this many turns, or known not to."""
    bucket = _bucket(entries, ours, theirs, kind)
    for slot in range(bucket, bucket + 2):
        entry = entries[slot]
        if _holds(entry, ours, theirs, kind):
            if entry.wins_within <= turns:
                return YES
            if entry.fails_within >= turns:
                return NO
    return UNKNOWN


@helper
def store(
    entries: Entries, ours: Cells, theirs: Cells, kind: int, turns: int, answer: int, work: int
) -> None:
    slot = _bucket(entries, ours, theirs, kind)
    if not _holds(entries[slot], ours, theirs, kind):
        if _holds(entries[slot + 1], ours, theirs, kind) or work < entries[slot].work:
            slot += 1
        else:
            entries[slot + 1] = entries[slot]
    entry = entries[slot]
    if not _holds(entry, ours, theirs, kind):
        entry.ours, entry.theirs, entry.kind = ours, theirs, kind
        entry.wins_within, entry.fails_within, entry.work = _NEVER, -1, 0
    entry.work += work
    if answer == YES:
        entry.wins_within = turns
    else:
        entry.fails_within = turns


@kernel(numba.void(ENTRIES))
def _spread(entries: Entries) -> None:
    """Move the entries in the first half to their places in the whole.

    An entry never moves down, so going from the top overwrites nothing that has yet to move.
    """
    for source in range(len(entries) // 2 - 2, -1, -2):
        for slot in range(source, source + 2):
            entry = entries[slot]
            target = _bucket(entries, entry.ours, entry.theirs, entry.kind)
            if entry.kind and target != source:
                entries[target + (entries[target].kind != 0)] = entry
                entry.kind, entry.work = 0, 0
