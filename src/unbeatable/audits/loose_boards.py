"""This module has the rules of tic-tac-toe for loose boards, which no game need reach.

A faulty search may move twice for one side, or play on after a win, so the engine's positions
can't stand for its boards. A loose board is a text of nine cells, row by row.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache

from unbeatable.games.grid import EMPTY, Grid, Lines

GRID = Grid(3, 3)

LINES = [slice(line.start, line.stop, line.step) for line in Lines(GRID, 3).all]
"""The three rows come first, then the three columns, and then the two diagonals."""

OTHER = {"X": "O", "O": "X"}

STRANGE = "?"
"""This stands for a cell that holds neither a mark nor a blank."""

DRAWN, GOING = "drawn", "going"


def sign(number: float) -> int:
    return (number > 0) - (number < 0)


def winner_of(board: str, lines: Sequence[slice] = LINES) -> str | None:
    """Return the mark that fills the earliest of the lines, or None if no line is filled."""
    return next((board[line][0] for line in lines if board[line] in ("XXX", "OOO")), None)


@cache
def state_of(board: str | None) -> str | None:
    """Return the winner's mark, `DRAWN` or `GOING`.

    Return None if there is no board, or if it has a strange cell or two winners.
    """
    if not board or STRANGE in board or {"XXX", "OOO"} <= {board[line] for line in LINES}:
        return None
    return winner_of(board) or (GOING if EMPTY in board else DRAWN)


def children_of(board: str, mark: str) -> dict[int, str]:
    """Return each free cell, with the board that results if `mark` is put there."""
    return {at: board[:at] + mark + board[at + 1 :] for at in range(9) if board[at] == EMPTY}


def score_of(winner: str, board: str, side: str) -> int:
    """Return the score of a won game for one side. A sooner win counts for more."""
    return (1 + board.count(EMPTY)) * (1 if winner == side else -1)


@dataclass
class Minimax:
    """This search is sound by default. Each of its fields can give it one of the usual faults."""

    winner_test: Callable[[str], str | None] = winner_of
    expects_help: bool = False
    """If this is true, the opponent also picks the move that is best for the searching side."""
    alternates: bool = True
    loss_factor: int = 1
    """The score of a loss is multiplied by this."""

    def __post_init__(self) -> None:
        self.score = cache(self._score)

    def _score(self, board: str, mover: str, side: str) -> int:
        if winner := self.winner_test(board):
            return score_of(winner, board, side) * (1 if winner == side else self.loss_factor)
        after = OTHER[mover] if self.alternates else mover
        scores = [self.score(child, after, side) for child in children_of(board, mover).values()]
        return (max if mover == side or self.expects_help else min)(scores, default=0)


SOUND = Minimax()


def value_of(board: str, mover: str) -> int:
    """Return 1 if X wins with best play, -1 if O does, and 0 for a draw."""
    return sign(SOUND.score(board, mover, "X"))
