"""How the threads of one search share the work. Each has a board, and all have one table.

Every thread searches the same tree. A node's likeliest move often settles it, so all of them try
that one; after it, each prefers a move that no other has claimed. A thread that settles a node
calls the others back from it. Claims only change the order of moves, so no race among them can
change an answer.
"""

from typing import Any

import numpy as np

from unbeatable.kernels.bits import NO_CELLS, Cells, first, only, rest, word
from unbeatable.kernels.compiler import helper
from unbeatable.kernels.pointers import neighbour

Board = Any
"""One thread's working memory: a NumPy record, which begins with the `CONTROL` fields."""

ROOT = 1
"""The ply of the position that is asked about."""

ANY_CELL = -1
ANY_PLY = 1 << 20
SHARED_PLIES = 64

CONTROL = [
    ("margin", np.int64, (16,)),  # Keeps `nodes` off the cache lines of the board before.
    ("nodes", np.int64),
    ("node_limit", np.int64),
    ("halted", np.int64),  # Another thread sets this to stop the search.
    ("recalled_to", np.int64),  # Another thread has settled this one's node at this ply.
    ("chosen", np.int64),  # When the answer suits the side to move at the root, its proof.
    ("member", np.int64),  # This board's place among the boards.
    ("crew_size", np.int64),
    ("gap", np.int64, (9,)),  # Keeps what the others read off the cache line of `nodes`.
    ("claims", np.uint64, (SHARED_PLIES,)),  # For each ply, a node's tag and the cell being tried.
]


def control_of_a_run(nodes: int) -> tuple[int, ...]:
    """The fields from `nodes` to `crew_size`, as one thread begins to search so many nodes."""
    return 0, nodes, False, ANY_PLY, ANY_CELL, 0, 1


ALONE = word(0)
"""The tag of a node whose moves are not shared out."""

_CELL, _IN_USE = word(63), word(64)


@helper
def is_spent(board: Board) -> bool:
    return bool((board.nodes >= board.node_limit) | (board.halted != 0))


@helper
def must_stop(board: Board, ply: int) -> bool:
    return bool(is_spent(board) | (ply > board.recalled_to))


@helper
def resumes(board: Board, ply: int) -> bool:
    """After a stop below it, whether a node should start again and find its answer in the table."""
    if is_spent(board) or ply > board.recalled_to:
        return False
    board.recalled_to = ANY_PLY
    return True


@helper
def settled(board: Board, ply: int, cell: int, answer: int) -> int:
    """Return the answer that a move proves, and keep the move if this is the root."""
    if ply == ROOT:
        board.chosen = cell
    return answer


@helper
def tag_of(board: Board, ply: int, hashed: int) -> int:
    return hashed & ~_CELL | _IN_USE if board.crew_size > 1 and ply < SHARED_PLIES else ALONE


@helper
def claimed(board: Board, ply: int, tag: int) -> Cells:
    """The cells that are being tried at a node, this thread's last one among them."""
    cells = NO_CELLS
    for member in range(board.crew_size):
        claim = neighbour(board, member - board.member).claims[ply]
        cells |= only(claim & _CELL) if claim & ~_CELL == tag else NO_CELLS
    return cells


@helper
def claim(board: Board, ply: int, tag: int, cell: int) -> None:
    board.claims[ply] = tag | word(cell) & _CELL


@helper
def leave(board: Board, ply: int, tag: int, is_settled: bool) -> None:
    if tag:
        board.claims[ply] = ALONE
        for member in range(board.crew_size if is_settled else 0):
            other = neighbour(board, member - board.member)
            if other.claims[ply] & ~_CELL == tag:
                other.recalled_to = min(other.recalled_to, ply)


@helper
def heaviest(board: Board, ply: int, cells: Cells) -> Cells:
    """On a board of one word, the cell with the most `weight`."""
    most = 0
    while cells:
        most = max(most, (board.weight[ply, first(cells)] + (1 << 40)) << 6 | (63 - first(cells)))
        cells = rest(cells)
    return only(63 - (most & 63))


@helper
def next_move(board: Board, ply: int, tag: int, moves: Cells, is_first: bool) -> Cells:
    """On a board of one word, the move for this thread to try next."""
    if tag and not is_first:
        free = moves & ~claimed(board, ply, tag)
        moves = free if free else moves
    move = heaviest(board, ply, moves)
    if tag:
        claim(board, ply, tag, first(move))
    return move
