"""Reads the move in what a bot answers."""

import operator
import re
from typing import Any

from unbeatable.audits.bots.convention import OnCells, cell_numbers
from unbeatable.core.errors import InputError
from unbeatable.games.connect4 import ConnectFour
from unbeatable.games.grid import Grid

_MOVE_FIELDS = "move", "position", "index", "cell"


def named_move(answer: Any, position: OnCells, numbering: str) -> int:
    """The cell or the column that an answer stands for. It may be taken."""
    if isinstance(position, ConnectFour):
        return _column(answer, position.cols, int(numbering))
    return _cell(answer, position._grid, numbering)


def place_of(move: int, position: OnCells) -> int:
    """Among the legal moves; or else `InputError`, which says why it is not one."""
    if move not in (moves := position.moves()):
        position.read_move(position.notation(move))
    return moves.index(move)


def _cell(answer: Any, grid: Grid, numbering: str) -> int:
    """The cell that a number, a name, a row and a column, or an object with those, stands for."""
    if isinstance(answer, str):
        if not re.fullmatch(r"\W*\d{1,9}(\W+\d{1,9})?\W*", answer, re.ASCII):
            return grid.read_cell(answer)
        answer = [int(number) for number in re.findall(r"-?\d+", answer)]
    numbers, first = _numbers_in(answer), int(numbering != "0")
    if len(numbers) == 1:
        if numbers[0] not in (known := cell_numbers(grid, numbering)):
            raise InputError(f"the cells are numbered from {min(known)} to {max(known)}")
        return known.index(numbers[0])
    row, col = (number - first for number in numbers)
    if not (0 <= row < grid.rows and 0 <= col < grid.cols):
        raise InputError(f"that is off the board, where rows and columns count from {first}")
    return row * grid.cols + col


def _column(answer: Any, cols: int, first: int) -> int:
    """The column that a number stands for. The second item of a pair is a score."""
    if isinstance(answer, str) and re.fullmatch(r"\s*[0-9]{1,9}\s*", answer):
        answer = int(answer)
    (number,) = _numbers_in([answer[0] if isinstance(answer, tuple | list) and answer else answer])
    if not first <= number < first + cols:
        raise InputError(f"the columns are numbered from {first} to {first + cols - 1}")
    return number - first


def _numbers_in(answer: Any) -> list[int]:
    if named := answer if isinstance(answer, dict) else getattr(answer, "__dict__", None):
        if "row" in named and (col := "col" if "col" in named else "column") in named:
            answer = named["row"], named[col]
        elif field := next((name for name in _MOVE_FIELDS if name in named), None):
            answer = named[field]
    try:
        if not hasattr(answer, "__len__"):
            return [_whole(answer)]
        if 1 <= len(answer) <= 3:  # A third item is a score.
            return [_whole(number) for number in answer[:2]]
    except (TypeError, LookupError):
        pass
    raise InputError("that is not a move")


def _whole(number: Any) -> int:
    if isinstance(number, bool):
        raise TypeError
    return operator.index(number)
