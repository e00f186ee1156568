"""The Connect Four transposition table: one word an entry, so threads share it with no lock.

A position's hash can be turned back into the position. Its top bits pick the bucket, and the entry
holds all the rest, so two positions are never mistaken for each other. Replacement is two-tier: a
bucket's first entry is the one with more work behind it, and its second the latest.
"""

from typing import Any

import numba
import numpy as np

from unbeatable.kernels.connect4.board import mirrored
from unbeatable.kernels.intrinsics import Cells, msb, neighbour, read_word, word, write_word
from unbeatable.kernels.jit import helper, kernel
from unbeatable.kernels.parallel import Board
from unbeatable.kernels.table import Entries, SharedTable

Bucket = Any
"""A kernel gets the table as its first bucket."""

_BUCKET = np.dtype([("kept", np.uint64), ("latest", np.uint64)], align=True)
BUCKET_TYPE = numba.from_dtype(_BUCKET)

# From the top: 49 bits of the hash, 3 of work, and 6 for each bound. All zeros claim nothing.
_DATA_BITS = word(15)
_WORK, _HIGH = 12, 6
HIGHEST = 32
_ODD_MIXER = word(0x9E3779B97F4A7C15)

_NODES_PER_BUCKET = 32
"""The table grows this late, since one that stays in the processor's cache is faster."""


def new_table(memory: int) -> SharedTable:
    # The buckets must be enough to tell apart the bits of the hash that an entry has no room for.
    size = max(1 << (memory.bit_length() - 1), _BUCKET.itemsize << int(_DATA_BITS))
    return SharedTable(_BUCKET, size, _rehash, "kept", _NODES_PER_BUCKET)


@helper
def first_bucket(board: Board, entries: Entries) -> Bucket:
    """Tell a board the table's size, and return the table in the form that the search takes."""
    board.bucket_shift = 64 - msb(word(len(entries)))
    return entries[0]


@helper
def hash_of(board: Board, stones: Cells, taken: Cells, empty: int) -> int:
    """A position's hash. Near the start its mirror image, which has the same value, shares it."""
    key = stones + taken  # In each column, only one height and one set of stones has this sum.
    if empty > board.fold_above:
        key = min(key, mirrored(board, key))
    return key * _ODD_MIXER


@helper
def bucket_of(board: Board, table: Bucket, hashed: int) -> Bucket:
    return neighbour(table, int(np.int64(hashed >> board.bucket_shift)))


@helper
def _holds(entry: int, hashed: int) -> bool:
    """Whether an entry is for the position with this hash."""
    return (entry ^ (hashed << _DATA_BITS)) >> _DATA_BITS == word(0)


@helper
def _field(entry: int, start: int, size: int) -> int:
    """The number in `size` bits of an entry, from bit `start`."""
    return (int(np.int64(entry)) >> start) & ((1 << size) - 1)


@helper
def probe(board: Board, table: Bucket, hashed: int) -> tuple[int, int]:
    """The lowest and the highest score that the table allows a position."""
    bucket = bucket_of(board, table, hashed)
    kept, latest = read_word(bucket, 0), read_word(bucket, 1)
    entry = kept if _holds(kept, hashed) else latest if _holds(latest, hashed) else word(0)
    return _field(entry, 0, 6) - HIGHEST, HIGHEST - _field(entry, _HIGH, 6)


@helper
def store(board: Board, table: Bucket, hashed: int, low: int, high: int, nodes: int) -> None:
    """Add bounds on a position's score to those in the table. `nodes` is the work they took."""
    known_low, known_high = probe(board, table, hashed)
    work = min(msb(word(nodes + 1)) // 3, 7)
    bucket = bucket_of(board, table, hashed)
    kept = read_word(bucket, 0)
    is_kept = _holds(kept, hashed)
    work = max(work, _field(kept, _WORK, 3)) if is_kept else work
    bounds = (HIGHEST - min(high, known_high)) << _HIGH | (HIGHEST + max(low, known_low))
    entry = hashed << _DATA_BITS | word(work << _WORK | bounds)
    if is_kept:
        write_word(bucket, 0, entry)
    else:
        takes_over = work >= _field(kept, _WORK, 3)
        write_word(bucket, 0, entry if takes_over else kept)
        write_word(bucket, 1, kept if takes_over else entry)


@kernel(numba.void(BUCKET_TYPE[::1], numba.int64, numba.int64))
def _rehash(buckets: Entries, start: int, stop: int) -> None:
    """Move entries after a doubling. The hash's next bit says which of two buckets each goes to."""
    next_bit = 64 + int(_DATA_BITS) - msb(word(len(buckets)))
    for source in range(stop - 1, start - 1, -1):
        kept, latest = buckets[source].kept, buckets[source].latest
        for half in range(2):
            keeps = _field(kept, next_bit, 1) == half
            has_latest = _field(latest, next_bit, 1) == half
            target = buckets[2 * source + half]
            target.kept = kept if keeps else latest if has_latest else word(0)
            target.latest = latest if keeps and has_latest else word(0)
