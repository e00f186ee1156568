"""Hales–Jewett pairing strategies: the defender answers either cell of a pair with the other.

The attacker then never gets both, so a line that holds a pair is never filled.
"""

from unbeatable.kernels.intrinsics import NO_CELLS, Cells, count, first, lowest, only, rest
from unbeatable.kernels.jit import helper
from unbeatable.kernels.mnk.bitboard import MAKER
from unbeatable.kernels.parallel import Board

LineSet = int
"""A set of places in a list of up to 64 lines."""


@helper
def free_pairs(board: Board, empty: Cells) -> Cells:
    """The cells of the pairs that are each other's companions.

    Such a pair is on just the same lines, so it guards them at no cost anywhere else.
    """
    paired = NO_CELLS
    while empty:
        cell = lowest(empty)
        empty ^= cell
        others = board.companions[first(cell)] & empty
        while others and not board.companions[first(others)] & cell:
            others = rest(others)
        paired |= cell | lowest(others) if others else NO_CELLS
        empty ^= lowest(others)
    return paired


@helper
def _urgency(cells: Cells) -> int:
    """The weight of a line's claim on its free cells. It is higher the fewer of them are left."""
    return 1 << 2 * max(0, 8 - count(cells))


@helper
def _add_demand(board: Board, cells: Cells, amount: int) -> None:
    while cells:
        board.demand[first(cells)] += amount
        cells = rest(cells)


@helper
def _most_pressed(board: Board, lines: LineSet) -> Cells:
    """The free cells of the shortest line; of equal lines, those that are most in demand."""
    size = 0
    while not board.by_size[size] & lines:
        size += 1
    lines &= board.by_size[size]
    most, pressed = -1, NO_CELLS
    while lines:
        cells, total = board.free[first(lines)], 0
        while cells:
            total += board.demand[first(cells)]
            cells = rest(cells)
        if total > most:
            most, pressed = total, board.free[first(lines)]
        lines = rest(lines)
    return pressed


@helper
def _best_pair(board: Board, cells: Cells, lines: LineSet) -> Cells:
    """The pair that guards most and takes least, but none that leaves a line only one cell."""
    most, best = -1 << 40, NO_CELLS
    while cells:
        one, cells = first(cells), rest(cells)
        others = cells
        while others:
            other, others = first(others), rest(others)
            if not (board.through[one] ^ board.through[other]) & board.by_size[2] & lines:
                guarded = board.through[one] & board.through[other] & lines
                gain = -board.demand[one] - board.demand[other]
                while guarded:
                    gain += 4 * _urgency(board.free[first(guarded)])
                    guarded = rest(guarded)
                if gain > most:
                    most, best = gain, only(one) | only(other)
    return best


@helper
def _most_wanted(board: Board, cells: Cells) -> Cells:
    """The one of these cells that is most in demand."""
    best = first(cells)
    while cells:
        best = first(cells) if board.demand[first(cells)] > board.demand[best] else best
        cells = rest(cells)
    return only(best)


@helper
def _take(board: Board, pair: Cells, lines: LineSet) -> LineSet:
    """Take a pair, or one cell, from the free cells. Return the lines that are still unguarded."""
    one, other = board.through[first(pair)], board.through[first(rest(pair) or pair)]
    touched = (one | other) & lines
    while touched:
        line, index = lowest(touched), first(touched)
        before = board.free[index]
        after = board.free[index] = before & ~pair
        kept = 0 if line & one & other else _urgency(after)
        _add_demand(board, after, kept - _urgency(before))
        board.by_size[count(before)] ^= line
        board.by_size[count(after)] ^= line
        touched = rest(touched)
    guarded: LineSet = one & other
    return lines & ~guarded


@helper
def full_pairing(board: Board, ply: int, empty: Cells, defending: bool) -> Cells:
    """The cells of pairs that guard every line, or none if a greedy try finds no such pairs.

    A defender who is to move may take one cell outright.
    """
    total = board.line_count[ply, MAKER]
    if total > len(board.free):
        return NO_CELLS
    board.through[:], board.demand[:], board.by_size[:] = 0, 0, 0
    lines = NO_CELLS
    for index in range(total):
        cells = board.free[index] = board.lines[ply, MAKER, index] & empty
        lines |= only(index)
        board.by_size[count(cells)] |= only(index)
        _add_demand(board, cells, _urgency(cells))
        while cells:
            board.through[first(cells)] |= only(index)
            cells = rest(cells)

    used = NO_CELLS
    while lines:
        cells = _most_pressed(board, lines)
        pair = _best_pair(board, cells, lines)
        if not pair:
            if not defending:
                return NO_CELLS
            pair, defending = _most_wanted(board, cells), False
        used |= pair
        lines = _take(board, pair, lines)
    return used
