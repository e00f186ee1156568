"""Holds a board that a program shows against the game so far, and finds the move that is new."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from unbeatable.audits.protocol import Board
from unbeatable.games.grid import EMPTY

Signs = Mapping[str, str]
"""What the program shows for our `X` and `O`, as far as that is known yet."""


class Sight(NamedTuple):
    """A board that agrees with the game so far."""

    move: int | None
    """The cell of the program's new mark, if there is one."""
    signs: Signs


def marked_cells(board: Board) -> list[int]:
    """Early in a game, the cells that differ from the empty ones."""
    ((blank, count),) = Counter(board).most_common(1)
    if count > 4:
        return [cell for cell, shown in enumerate(board) if shown != blank]
    # The empty cells show their numbers or their names. A zero may stand for O.
    return [
        cell
        for cell, shown in enumerate(board)
        if shown.upper() in ("X", "O") or not shown.isascii() or (shown == "0" and cell > 0)
    ]


def sight_of(board: Board, cells: str, signs: Signs, mover: str) -> Sight | None:
    """Read a board that shows `cells`, with at most one more mark of `mover`'s; or give None."""
    signs = dict(signs)
    for mark, shown in zip(cells, board, strict=True):
        if mark != EMPTY and signs.setdefault(mark, shown) != shown:
            return None
    if len(signs) == 2:
        marked = [cell for cell, shown in enumerate(board) if shown in signs.values()]
    else:
        marked = marked_cells(board)
    new = [cell for cell in marked if cells[cell] == EMPTY]
    if len(new) > 1 or len(marked) - len(new) != 9 - cells.count(EMPTY):
        return None
    if new and signs.setdefault(mover, board[new[0]]) != board[new[0]]:
        return None
    return Sight(new[0] if new else None, signs) if len({*signs.values()}) == len(signs) else None


def latest_sight(boards: Iterable[Board], cells: str, signs: Signs, mover: str) -> Sight | None:
    """The last board with a reply, or else without. A program may go on to a new game."""
    sights = filter(None, (sight_of(board, cells, signs, mover) for board in boards))
    return max(reversed([*sights]), key=lambda sight: sight.move is not None, default=None)
