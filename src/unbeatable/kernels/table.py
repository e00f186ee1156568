"""The kernels' transposition table.

An entry holds its whole key, so two positions can never be mistaken for each other. Two entries
share a bucket, and the one with more work behind it is kept longer.
"""

import mmap
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any

import numba
import numpy as np

from unbeatable.core.errors import InputError
from unbeatable.kernels.bits import word
from unbeatable.kernels.compiler import helper, kernel
from unbeatable.kernels.question import NO, UNKNOWN, YES

Entries = Any
Key = Any
"""A tuple or an array of words."""

_NEVER = 999
_MOST_WORK = 1 << 30
_FIRST_BYTES = 1 << 20
_STEP = 1 << 14
_SAMPLE = 256
_HALF = word(32)
_MIXER = word(0x9E3779B97F4A7C15)


def entry_type(key_words: int) -> "np.dtype[np.void]":
    """With a key of two words, a bucket is one cache line."""
    return np.dtype(
        [
            ("key", np.uint64, (key_words,)),
            ("mode", np.int32),  # The rest of the key. It is 0 in an unused entry.
            ("hash", np.uint32),
            ("work", np.int32),
            ("wins_within", np.int16),
            ("fails_within", np.int16),
        ]
    )


def entries_type(entry: "np.dtype[np.void]") -> Any:
    return numba.from_dtype(entry)[::1]


class Table:
    """Starts small and doubles in place, so that an easy position touches little memory."""

    def __init__(self, entry: "np.dtype[np.void]", memory: int) -> None:
        self._doublings = max(0, (memory // _FIRST_BYTES).bit_length() - 1)
        buckets = (memory >> self._doublings) // (2 * entry.itemsize)
        try:
            pages = _untouched_pages((2 * buckets << self._doublings) * entry.itemsize)
        except (OSError, MemoryError):
            raise InputError(
                f"this machine refuses a table of {memory // 1_000_000} MB; set less memory"
            ) from None
        self._whole = np.frombuffer(pages, entry)
        self._spread = _spreader(entry)
        self._unspread = 0
        self._entries = self._whole[: 2 * buckets]
        self._entries["mode"] = 0  # Fetch the first pages now.

    def ready(self, check: Callable[[], None]) -> Entries:
        """The entries, after doubling them if they are half full and there is room.

        Doubling a big table takes a while, so it is done in steps. `check` may raise between
        them, and the next call goes on from there.
        """
        if self._doublings and not self._unspread and self._half_full():
            self._unspread = len(self._entries)
            self._entries = self._whole[: 2 * self._unspread]
            self._doublings -= 1
        while self._unspread:
            check()
            start = max(0, self._unspread - _STEP)
            self._spread(self._entries, start, self._unspread)
            self._unspread = start
        return self._entries

    def _half_full(self) -> bool:
        sample = self._entries[:_SAMPLE]["mode"]
        return bool(2 * np.count_nonzero(sample) > len(sample))

    @property
    def nodes_until_review(self) -> int | None:
        """How long a search may run before `ready` is due again. None once it can't grow."""
        return len(self._entries) if self._doublings else None


def _untouched_pages(size: int) -> mmap.mmap:
    """Zeroed memory that costs nothing until it is used."""
    if not hasattr(mmap, "MADV_HUGEPAGE"):
        return mmap.mmap(-1, size)
    pages = mmap.mmap(-1, size, flags=mmap.MAP_PRIVATE)
    with suppress(OSError):
        pages.madvise(mmap.MADV_HUGEPAGE)
    return pages


@cache
def _spreader(entry: "np.dtype[np.void]") -> Any:
    return kernel(numba.void(entries_type(entry), numba.int64, numba.int64))(_spread)


def _spread(entries: Entries, start: int, stop: int) -> None:
    """Move a range of entries to their places in a table that has doubled.

    An entry never moves down, so going from the top overwrites nothing that has yet to move.
    """
    for source in range(stop - 2, start - 1, -2):
        for slot in range(source, source + 2):
            entry = entries[slot]
            target = _bucket(entries, word(entry.hash))
            if entry.mode and target != source:
                entries[target + (entries[target].mode != 0)] = entry
                entry.mode, entry.work = 0, 0


@helper
def scrambled(key: Key, mode: int) -> int:
    mixed = word(mode)
    for index in range(len(key)):
        mixed = (mixed ^ key[index]) * _MIXER
        mixed ^= mixed >> _HALF
    return mixed * _MIXER


@helper
def _hash(key: Key, mode: int) -> int:
    return scrambled(key, mode) >> _HALF


@helper
def _bucket(entries: Entries, hashed: int) -> int:
    """The first entry of a bucket. In a table twice the size it is twice as far in."""
    return 2 * int(np.int64(hashed * word(len(entries) // 2) >> _HALF))


@helper
def _holds(entry: Any, key: Key, mode: int) -> bool:
    same = bool(entry.mode == mode)
    for index in range(len(key)):
        same &= entry.key[index] == key[index]
    return same


@helper
def look_up(entries: Entries, key: Key, mode: int, turns: int) -> int:
    """YES or NO if it is known whether the attacker wins within this many turns."""
    bucket = _bucket(entries, _hash(key, mode))
    for slot in range(bucket, bucket + 2):
        entry = entries[slot]
        if _holds(entry, key, mode):
            if entry.wins_within <= turns:
                return YES
            if entry.fails_within >= turns:
                return NO
    return UNKNOWN


@helper
def store(entries: Entries, key: Key, mode: int, turns: int, answer: int, work: int) -> None:
    hashed = _hash(key, mode)
    slot = _bucket(entries, hashed)
    if not _holds(entries[slot], key, mode):
        if _holds(entries[slot + 1], key, mode) or work < entries[slot].work:
            slot += 1
        else:
            entries[slot + 1] = entries[slot]
    entry = entries[slot]
    if not _holds(entry, key, mode):
        for index in range(len(key)):
            entry.key[index] = key[index]
        entry.mode, entry.hash, entry.work = mode, hashed, 0
        entry.wins_within, entry.fails_within = _NEVER, -1
    entry.work = min(entry.work + work, _MOST_WORK)
    if answer == YES:
        entry.wins_within = turns
    else:
        entry.fails_within = turns
