"""The table of the searches for k in a row.

An entry holds its whole key, so two positions can never be mistaken for each other. Two entries
share a bucket, and the one with more work behind it is kept longer. A thread locks a bucket to use
it, and does without it if another holds the lock.
"""

from functools import cache
from typing import Any

import numba
import numpy as np

from unbeatable.kernels.bits import ALL_CELLS, Cells, last, word
from unbeatable.kernels.compiler import helper, kernel
from unbeatable.kernels.lines.question import NO, UNKNOWN, YES
from unbeatable.kernels.pointers import try_lock, unlock
from unbeatable.kernels.table import Entries, Table

Key = Any
"""A tuple or an array of words."""

_NEVER = 9999
_HALF = word(32)
_MIXER = word(0x9E3779B97F4A7C15)


def _entry(key_words: int) -> "np.dtype[np.void]":
    """With a key of two words, a bucket is one cache line."""
    return np.dtype(
        [
            ("locked", np.uint8),
            ("mode", np.uint8),  # The rest of the key. It is 0 in an unused entry.
            ("work", np.uint8),
            ("zoned", np.uint8),  # The answer that the zone goes with.
            ("wins_within", np.int16),
            ("fails_within", np.int16),
            ("zone", np.uint64),
            ("key", np.uint64, (key_words,)),
        ]
    )


def entries_type(key_words: int) -> Any:
    return numba.from_dtype(_entry(key_words))[::1]


def new_table(key_words: int, memory: int) -> Table:
    return Table(_entry(key_words), memory, _spreader(key_words), "mode")


@cache
def _spreader(key_words: int) -> Any:
    return kernel(numba.void(entries_type(key_words), numba.int64, numba.int64))(_spread)


def _spread(entries: Entries, start: int, stop: int) -> None:
    """An entry never moves down, so going from the top overwrites nothing that has yet to move."""
    for source in range(stop - 2, start - 1, -2):
        for slot in range(source, source + 2):
            entry = entries[slot]
            entry.locked = False
            target = _bucket(entries, entry.key, entry.mode)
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
def _bucket(entries: Entries, key: Key, mode: int) -> int:
    """The first entry of a bucket. In a table twice the size it is twice as far in."""
    return 2 * int(np.int64((scrambled(key, mode) >> _HALF) * word(len(entries) // 2) >> _HALF))


@helper
def _holds(entry: Any, key: Key, mode: int) -> bool:
    same = bool(entry.mode == mode)
    for index in range(len(key)):
        same &= entry.key[index] == key[index]
    return same


@helper
def look_up(entries: Entries, key: Key, mode: int, turns: int) -> tuple[int, Cells]:
    """YES or NO if it is known whether the attacker wins within this many turns, and its zone."""
    bucket, answer, zone = _bucket(entries, key, mode), UNKNOWN, ALL_CELLS
    if try_lock(entries[bucket]):
        for slot in range(bucket, bucket + 2):
            entry = entries[slot]
            if _holds(entry, key, mode):
                wins, fails = entry.wins_within <= turns, entry.fails_within >= turns
                answer = YES if wins else NO if fails else UNKNOWN
                zone = entry.zone if answer == entry.zoned else ALL_CELLS
        unlock(entries[bucket])
    return answer, zone


@helper
def store(
    entries: Entries, key: Key, mode: int, turns: int, answer: int, zone: Cells, nodes: int
) -> None:
    bucket = slot = _bucket(entries, key, mode)
    if not try_lock(entries[bucket]):
        return
    work = last(word(nodes + 1))
    if not _holds(entries[slot], key, mode):
        if _holds(entries[slot + 1], key, mode) or work < entries[slot].work:
            slot += 1
        else:
            entries[slot + 1] = entries[slot]
    entry = entries[slot]
    if not _holds(entry, key, mode):
        for index in range(len(key)):
            entry.key[index] = key[index]
        entry.mode, entry.work, entry.wins_within, entry.fails_within = mode, 0, _NEVER, -1
    entry.work, entry.zoned, entry.zone = max(entry.work, work), answer, zone
    if answer == YES:
        entry.wins_within = turns
    else:
        entry.fails_within = turns
    unlock(entries[bucket])
