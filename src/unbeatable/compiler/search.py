"""This module compiles the negamax of `engine/search/null_window.py` for any lowered game.

A *value* is a rank in small units: the score times `SPAN`, less the plies of a win or plus those of
a loss. A distance of `FAR` plies stands for any number of plies.
"""

from typing import Any

import numba
import numpy as np

from unbeatable.compiler.layout import (
    CANDIDATES,
    HEADER,
    KEY,
    LENGTH,
    MOVES,
    NONE,
    OBJECT,
    OUTCOME,
    PLAY,
    SCORE_RANGE,
    TOP,
)
from unbeatable.compiler.memory import load, prefetch, store, swap, words
from unbeatable.compiler.packing import MOST_WORDS, hash_of, is_same, pack
from unbeatable.compiler.runtime import (
    allocate,
    item,
    part,
    require,
    run_rule,
    source,
    unpacked,
    whole,
)
from unbeatable.kernels.intrinsics import cell_bit, msb, word
from unbeatable.kernels.jit import helper, kernel, word_helper
from unbeatable.kernels.parallel import (
    ALONE,
    CONTROL,
    ROOT,
    Board,
    claim,
    claimed_moves,
    must_stop,
    node_tag,
    release_node,
    should_restart,
)

SPAN = 1 << 13
"""One point of the score is worth this much in a value."""
FAR = 2047
"""This distance in plies stands for an ending that may be any distance away."""
STOPPED = 1 << 50
"""A search returns this if it was stopped before it had an answer."""
ENDLESS = 1 << 51
"""A search returns this if it met a cycle, or a line of `DEEPEST` plies."""
DEEPEST = 1000
HISTORY_SIZE = 1 << 12
"""The history heuristic has this many counters, one for each result of `mark_of`."""
KEY_ROOM = MOST_WORDS + 2
"""A buffer for `pack` needs this many words."""

_BOUND_BITS = 28
_UNKNOWN = (1 << _BOUND_BITS - 1) - 1
_BUSY = -1
"""A thread locks a table entry by writing this in the entry's first word."""

_MOVE, _MARK, _WEIGHT, _CHILD, _LOW, _HIGH, _HASH, _SIGN, _KEY = range(9)
"""These are the indices of the words in a *slot*, which holds what a node knows of one move."""

BOARD = np.dtype(
    [
        *CONTROL,
        *((name, np.int64) for name in ("heap", "history", "table", "buckets", "key_words")),
        # This is the first position, for `pack`, or 0 if the game defines `key`.
        ("start", np.int64),
        ("max_score", np.int64),
        ("has_range", np.int64),
        ("learns", np.int64),  # This is true if the search orders the moves itself.
        ("counts_replies", np.int64),
        ("has_extra_turns", np.int64),
        ("has_horizon", np.int64),
        ("reply", np.int64),  # This is the mark of the last node's best move.
        ("ply", np.int64),
        ("hashes", np.int64, (DEEPEST + 2,)),
        ("path", np.int64, (DEEPEST + 2,)),  # This holds the current move at each ply.
    ],
    align=True,
)
_BOARD = numba.from_dtype(BOARD)


@word_helper
def _add_plies(value: int, plies: int) -> int:
    """Return the value that the same ending has when it is seen from `plies` plies earlier."""
    if value == 0 or FAR <= -abs(value) % SPAN < SPAN // 2:
        return value
    return value - plies if value > 0 else value + plies


@word_helper
def turn_of(position: int) -> int:
    """Return 1 if MAX is to move in a position, or -1 if MIN is."""
    turn = whole(part(position, HEADER)) >> 2
    require(abs(turn) == 1)
    return turn


@word_helper
def played(heap: int, position: int, move: int) -> int:
    """Return the position after a move. Raise if its class differs from that of `position`."""
    child = run_rule(heap, PLAY, position, move)
    require(child & 3 == OBJECT and part(child, 0) == part(position, 0))
    return child


@word_helper
def outcome_of(heap: int, position: int) -> int:
    """Return the word of a position's outcome, and free the objects that the rules made for it."""
    top = load(heap, TOP)
    outcome = run_rule(heap, OUTCOME, position, 0)
    store(heap, TOP, top)
    return outcome if outcome == NONE else whole(outcome)


@word_helper
def moves_of(heap: int, which: int, position: int) -> int:
    """Return a position's MOVES or CANDIDATES, as `which` selects. Raise if there are none."""
    moves = source(heap, run_rule(heap, which, position, 0))
    require(part(moves, LENGTH) > 0)
    return moves


@kernel(words(1))
def mark_of(move: int) -> int:
    """Return a move's *mark*, which is a hash of the move that is less than `HISTORY_SIZE`."""
    if move & 3 == OBJECT:
        thing, move = move, 0
        for index in range(part(thing, LENGTH)):
            each = item(thing, index)
            move = move * 1021 + (mark_of(each) if each & 3 == OBJECT else each)
    return int(np.int64(word(move) * word(0x9E3779B97F4A7C15) >> word(52)))


# These functions use the transposition table. A bucket has two entries. Each entry has one word for
# its bounds and the work that they took, and then a whole key.


@helper
def _bucket(board: Board, hashed: int) -> int:
    """Return the address of the table's bucket for a hash."""
    bucket: int = (hashed >> 31) * board.buckets >> 32
    return int(board.table + 16 * (board.key_words + 1) * bucket)


@helper
def _look_up(board: Board, slot: int) -> None:
    """Narrow a slot's bounds by the table. With threads, an entry is locked while it is read."""
    entry, size = _bucket(board, load(slot, _HASH)), board.key_words
    if not is_same(entry + 8, slot + 8 * _KEY, size):
        entry += 8 * (size + 1)
        if not is_same(entry + 8, slot + 8 * _KEY, size):
            return
    data = load(entry, 0)
    if board.thread_count > 1:
        data = swap(entry, _BUSY)
        if data == _BUSY:
            return
        is_still_there = is_same(entry + 8, slot + 8 * _KEY, size)
        swap(entry, data)
        data = data if is_still_there else 0
    low = (data & (1 << _BOUND_BITS) - 1) - _UNKNOWN
    high = _UNKNOWN - (data >> _BOUND_BITS & (1 << _BOUND_BITS) - 1)
    if low > -_UNKNOWN:
        store(slot, _LOW, max(low, load(slot, _LOW)))
    if high < _UNKNOWN:
        store(slot, _HIGH, min(high, load(slot, _HIGH)))


@helper
def _store(board: Board, slot: int, nodes: int) -> None:
    """Store a slot's bounds in the table, with the number of nodes that they took to find.

    They replace the position's own entry, or else the entry of the bucket that took less work.
    """
    entry, size, key = _bucket(board, load(slot, _HASH)), board.key_words, slot + 8 * _KEY
    second, work = entry + 8 * (size + 1), msb(word(nodes + 1)) + 1
    if not is_same(entry + 8, key, size) and (
        is_same(second + 8, key, size) or load(second, 0) < load(entry, 0)
    ):
        entry = second
    data = swap(entry, _BUSY) if board.thread_count > 1 else load(entry, 0)
    if data != _BUSY:
        work = max(work, data >> 2 * _BOUND_BITS) if is_same(entry + 8, key, size) else work
        for index in range(size):
            store(entry, 1 + index, load(key, index))
        low = max(-_UNKNOWN, min(load(slot, _LOW), _UNKNOWN - SPAN))
        high = min(_UNKNOWN, max(load(slot, _HIGH), SPAN - _UNKNOWN))
        data = (work << _BOUND_BITS | _UNKNOWN - high) << _BOUND_BITS | low + _UNKNOWN
        if board.thread_count > 1:
            swap(entry, data)
        else:
            store(entry, 0, data)


@kernel(words(5))
def rehash(table: int, buckets: int, size: int, start: int, stop: int) -> int:
    """Move the entries of the buckets from `start` up to `stop`, after the table has doubled.

    `buckets` is the new number of buckets, and `size` is the number of words in a key.
    """
    stride = size + 1
    for bucket in range(stop - 1, start - 1, -1):
        for way in range(2):
            entry = table + 8 * stride * (2 * bucket + way)
            new_bucket = (hash_of(entry + 8, size) >> 31) * buckets >> 32
            if load(entry, 0) and new_bucket != bucket:
                for index in range(stride):
                    store(table, stride * (2 * new_bucket + way) + index, load(entry, index))
                store(entry, 0, 0)
    return 0


# These functions make up the search itself.


@helper
def _probe(board: Board, position: int, slot: int, wanted: int, ply: int) -> None:
    """Play a slot's move, and record the new position and the bounds that the rules give for it.

    If those bounds don't settle whether the move gets `wanted`, record the position's key too.
    """
    heap, widest = board.heap, board.max_score * SPAN - 1
    board.nodes += 1
    board.ply, board.path[ply] = ply, load(slot, _MOVE)
    child = store(slot, _CHILD, played(heap, position, load(slot, _MOVE)))
    turn, outcome = turn_of(child), outcome_of(heap, child)
    sign = store(slot, _SIGN, turn * turn_of(position))
    low, high, top = -widest, widest, load(heap, TOP)
    scores = run_rule(heap, SCORE_RANGE, child, 0) if board.has_range and outcome == NONE else NONE
    if outcome != NONE:
        require(abs(outcome >> 2) <= board.max_score)
        low = high = (outcome >> 2) * turn * SPAN
    elif scores != NONE:
        scores = unpacked(heap, scores, 2)
        worst = turn * (whole(item(scores, int(turn < 0))) >> 2)
        best = turn * (whole(item(scores, int(turn > 0))) >> 2)
        require(max(worst, -best) <= board.max_score)
        worst, best = max(worst, -board.max_score), min(best, board.max_score)
        low = max(low, worst * SPAN - (FAR if worst > 0 else 0))
        high = min(high, best * SPAN + (FAR if best < 0 else 0))
    store(slot, _LOW, low)
    store(slot, _HIGH, high)
    store(slot, _HASH, -1)
    if low < (wanted if sign > 0 else 1 - wanted) <= high:
        key = child if board.start else run_rule(heap, KEY, child, 0)
        packed = allocate(heap, KEY_ROOM)
        pack(packed, board.key_words, key, board.start)
        for index in range(board.key_words):
            store(slot, _KEY + index, load(packed, index))
        prefetch(_bucket(board, store(slot, _HASH, hash_of(packed, board.key_words))))
    store(heap, TOP, top)


@word_helper
def _lower_bound(slot: int) -> int:
    """Return a lower bound on the value of a probed move, for the player who makes it."""
    return load(slot, _LOW) if load(slot, _SIGN) > 0 else -load(slot, _HIGH)


@word_helper
def _is_open(slot: int, wanted: int) -> bool:
    """Say whether a slot's bounds leave it undecided whether its move gets the value `wanted`."""
    return load(slot, _LOW) < (wanted if load(slot, _SIGN) > 0 else 1 - wanted) <= load(slot, _HIGH)


@word_helper
def _sort(order: int, count: int) -> None:
    """Put a list of slots in order of their weights, the heaviest first."""
    for index in range(1, count):
        slot, at = load(order, index), index
        while at and load(load(order, at - 1), _WEIGHT) < load(slot, _WEIGHT):
            store(order, at, load(order, at - 1))
            at -= 1
        store(order, at, slot)


@word_helper
def _bring_forward(order: int, first: int, index: int) -> None:
    """Move the slot at `index` forward to `first`, and keep the other slots in their order."""
    slot = load(order, index)
    for at in range(index, first, -1):
        store(order, at, load(order, at - 1))
    store(order, first, slot)


@helper
def _is_endless(board: Board, hashed: int, ply: int) -> bool:
    """Record a position's hash, and say whether the line is too long or has repeated a position.

    A repetition does not count if the search has a horizon, which will end the line anyway.
    """
    board.hashes[ply] = hashed
    found = ply >= DEEPEST
    if ply % 8 == 0 and not board.has_horizon:
        for before in range(ROOT, ply):
            found |= board.hashes[before] == hashed
    return found


@helper
def _weigh_by_replies(board: Board, order: int, count: int, wanted: int, ply: int) -> None:
    """Sort a node's moves: extra turns first, and then the moves that leave the fewest replies."""
    top = load(board.heap, TOP)
    for index in range(count):
        slot, replies = load(order, index), 0
        if board.counts_replies and load(slot, _SIGN) < 0 and _is_open(slot, wanted):
            board.path[ply] = load(slot, _MOVE)
            replies = part(moves_of(board.heap, MOVES, load(slot, _CHILD)), LENGTH)
            store(board.heap, TOP, top)
        store(slot, _WEIGHT, load(slot, _SIGN) - replies)
    _sort(order, count)


@kernel(numba.int64(_BOARD, *[numba.int64] * 4))
def negamax(board: Board, position: int, hashed: int, target: int, ply: int) -> int:
    """Return a bound r on an unfinished position's value v, or else STOPPED or ENDLESS.

    target <= r   means  r <= v, and at the root the move `board.chosen` gets r
    r < target    means  v <= r
    """
    if must_stop(board, ply):
        return STOPPED
    if _is_endless(board, hashed, ply):
        return ENDLESS
    heap, began, wanted = board.heap, board.nodes, _add_plies(target, -1)
    top, board.ply = load(heap, TOP), ply - 1
    moves = moves_of(heap, CANDIDATES, position)
    count = part(moves, LENGTH)
    order = allocate(heap, count)
    for index in range(count):
        slot = store(order, index, allocate(heap, _KEY + board.key_words))
        mark = store(slot, _MARK, mark_of(store(slot, _MOVE, item(moves, index))))
        store(slot, _WEIGHT, load(board.history, mark))
        store(slot, _CHILD, 0)
    best, best_slot = -STOPPED, 0

    # Enhanced transposition cutoff: the rules or the table may show that a move is good enough.
    if board.learns:
        _sort(order, count)
        if target > 0 or board.counts_replies or board.has_extra_turns:
            for index in range(2 * count):
                slot = load(order, index if index < count else index - count)
                if index < count:
                    _probe(board, position, slot, wanted, ply)
                elif load(slot, _HASH) >= 0:
                    _look_up(board, slot)
                if _lower_bound(slot) >= wanted:
                    best, best_slot, count = _lower_bound(slot), slot, 0
                    break
            if board.counts_replies or board.has_extra_turns:
                _weigh_by_replies(board, order, count, wanted, ply)

    tag, tried = node_tag(board, ply, word(hashed)) if count > 1 else ALONE, 0
    while tried < count and best < wanted:
        if tag and tried:  # Prefer a move that no other thread is trying.
            claimed = claimed_moves(board, ply, tag)
            for index in range(tried, count):
                if not claimed & cell_bit(load(load(order, index), _MARK) & 63):
                    _bring_forward(order, tried, index)
                    break
        slot, tried = load(order, tried), tried + 1
        if not load(slot, _CHILD):
            _probe(board, position, slot, wanted, ply)
        if load(slot, _HASH) >= 0:
            _look_up(board, slot)
        sign = load(slot, _SIGN)
        asked = wanted if sign > 0 else 1 - wanted
        if _is_open(slot, wanted):
            if tag:
                claim(board, ply, tag, load(slot, _MARK))
            nodes, board.path[ply] = board.nodes, load(slot, _MOVE)
            value = negamax(board, load(slot, _CHILD), load(slot, _HASH), asked, ply + 1)
            if value >= STOPPED:
                best = value
                break
            store(slot, _LOW if value >= asked else _HIGH, value)
            _store(board, slot, board.nodes - nodes)
            store(slot, _WEIGHT, STOPPED)  # This weight marks the move as searched.
            if board.learns and target <= 0:  # A defender tries the refuting reply next.
                for index in range(tried, count):
                    if load(load(order, index), _MARK) == board.reply:
                        _bring_forward(order, tried, index)
                        break
        value = sign * load(slot, _LOW if asked <= load(slot, _LOW) else _HIGH)
        if value > best:
            best, best_slot = value, slot

    release_node(board, ply, tag, best < STOPPED)
    if best < STOPPED:
        board.reply = load(best_slot, _MARK)
        board.chosen = load(best_slot, _MOVE)
        # The history heuristic rewards the move that cut off, and penalises those searched before
        # it.
        if board.learns and best >= wanted:
            work = board.nodes - began
            store(board.history, board.reply, load(board.history, board.reply) + work)
            for index in range(tried - 1):
                mark = load(load(order, index), _MARK)
                if load(load(order, index), _WEIGHT) == STOPPED:
                    store(board.history, mark, load(board.history, mark) - work)
    store(heap, TOP, top)
    if best == STOPPED and should_restart(board, ply):
        return negamax(board, position, hashed, target, ply)
    return best if best >= STOPPED else _add_plies(best, 1)


@kernel(numba.int64(_BOARD[::1], *[numba.int64] * 5))
def search(boards: Any, thread: int, heap: int, history: int, position: int, target: int) -> int:
    """Run `negamax` from a root position, with one thread's board, heap and history table."""
    board = boards[thread]
    board.heap, board.history = heap, history
    return negamax(board, position, 0, target, ROOT)
