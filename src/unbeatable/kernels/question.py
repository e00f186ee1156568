"""The question that every kernel answers: can the attacker force a win within so many turns?"""

from typing import Any

import numpy as np

from unbeatable.kernels.compiler import helper

NO, YES, STOPPED, UNKNOWN = 0, 1, 2, 3

ATTACK, DEFENCE = 0, 1
"""The sides, as indexes."""

ATTACKING, DEFENDING = 1, 2
"""Who is to move. One of these bits is set in every mode, and a move flips both."""
BOTH = ATTACKING | DEFENDING

ROOT = 1
"""The ply of the position that is asked about."""

ANY_CELL = -1

CERTAIN = 1 << 24
"""The weight of a full line. Each empty cell halves it."""

Board = Any
"""A kernel's working memory: one NumPy record, which begins with these fields."""

CONTROL = [
    ("nodes", np.int64),
    ("node_limit", np.int64),  # Another thread stops the search by lowering this.
    ("chosen", np.int64),  # When the answer suits the side to move at the root, its proof.
]


@helper
def settled(board: Board, ply: int, cell: int, answer: int) -> int:
    """Return the answer that a move proves, and keep the move if this is the root."""
    if ply == ROOT:
        board.chosen = cell
    return answer


@helper
def too_light_to_win(weight: int, attacking: bool) -> bool:
    """The Erdős–Selfridge bound, on the total weight of the attacker's live lines.

    A defender who always takes the heaviest cell keeps the total from rising, so one that is
    under a full line's weight never reaches it. A first move by the attacker at most doubles it.
    """
    return weight < (CERTAIN // 2 if attacking else CERTAIN)
