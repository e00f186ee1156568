"""These functions hold a board that a program shows against the game, and find the new move."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from unbeatable.audits.protocol import Board
from unbeatable.games.grid import EMPTY

Signs = Mapping[str, str]
"""The signs are what the program shows for our `X` and `O`, as far as that is known yet."""


class Sight(NamedTuple):
    """A sight is a board that agrees with the game so far."""

    move: int | None
    """This is the cell of the program's new mark, if there is one."""
    signs: Signs


def marked_cells(board: Board) -> list[int]:
    """Return the cells that differ from the empty ones, on a board from early in a game."""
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
    """Read a board if it shows `cells` with at most one more mark of `mover`'s, or return None."""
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


def agreeing_sights(boards: Iterable[Board], cells: str, signs: Signs, mover: str) -> list[Sight]:
    """Read each board that agrees with the game so far.

    A prompt or a label beside a board may pass for one of its rows. So where the empty cells of
    some boards look alike, any board whose empty cells do not is left out.
    """
    read = ((board, sight_of(board, cells, signs, mover)) for board in boards)
    found = [(_are_blanks_alike(board, sight), sight) for board, sight in read if sight]
    return [sight for are_alike, sight in found if are_alike] or [sight for _, sight in found]


def _are_blanks_alike(board: Board, sight: Sight) -> bool:
    """Say whether a board's empty cells all show the same, or each show a number."""
    blanks = {shown for shown in board if shown not in sight.signs.values()}
    return len(blanks) <= 1 or all(len(shown) == 1 and shown.isdigit() for shown in blanks)
