"""These functions read the move in what a bot answers."""

import operator
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from unbeatable.engine.errors import InputError
from unbeatable.engine.game import Game
from unbeatable.games.connect4 import ConnectFour
from unbeatable.games.grid import KEYPAD, Grid
from unbeatable.games.mnk import MNK

OnCells = MNK | ConnectFour
"""A bot for one of these games may take a plain board of cells."""

_ONE_CELL = "move", "position", "index", "cell", "idx", "bestMove", "best_move", "pos", "spot", "id"
"""An object may hold its move in one of these fields."""

_ROW_AND_COLUMN = ("row", "col"), ("row", "column"), ("i", "j"), ("r", "c"), ("x", "y")
"""An object may also hold its move in one of these pairs of fields."""


def grid_of(position: OnCells) -> Grid:
    return Grid(position.cols, position.rows)


def cell_numbers(grid: Grid, numbering: str) -> Sequence[int]:
    """Return the number that a bot has for each cell, row by row."""
    if numbering == "numpad":
        return [int(key) for key in KEYPAD]
    return range(int(numbering), int(numbering) + grid.size)


def named_move(answer: Any, position: OnCells, numbering: str) -> int:
    """Return the cell or the column that an answer stands for, even if that is taken."""
    if isinstance(position, ConnectFour):
        return _column(answer, position.cols, int(numbering))
    return _cell(answer, grid_of(position), numbering)


def index_of(move: int, position: OnCells) -> int:
    """Return a move's index among the legal ones, or raise `InputError` to say why it is not."""
    if move not in (moves := position.moves()):
        position.read_move(position.notation(move))
    return moves.index(move)


def _cell(answer: Any, grid: Grid, numbering: str) -> int:
    """Return the cell that an answer names, by its number, its name, or its row and column."""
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
    """Return the column that a number stands for. The second item of a pair is a score."""
    if isinstance(answer, str) and re.fullmatch(r"\s*[0-9]{1,9}\s*", answer):
        answer = int(answer)
    number = _numbers_in(answer[:1] if isinstance(answer, tuple | list) else answer)[-1]
    if not first <= number < first + cols:
        raise InputError(f"the columns are numbered from {first} to {first + cols - 1}")
    return number - first


def _numbers_in(answer: Any) -> list[int]:
    if named := answer if isinstance(answer, dict) else getattr(answer, "__dict__", None):
        if pair := next((each for each in _ROW_AND_COLUMN if {*each} <= {*named}), None):
            answer = [named[field] for field in pair]
        elif field := next((name for name in _ONE_CELL if name in named), None):
            return _numbers_in(named[field])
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


def index_of_answer(answer: Any, position: Game[Any]) -> int:
    """Return the index of the move that is answered by a bot that takes our own position."""
    moves = list(position.moves())
    if answer in moves and (not isinstance(answer, bool) or isinstance(moves[0], bool)):
        return moves.index(answer)
    if isinstance(answer, str):
        return moves.index(position.read_move(answer.strip()))
    if isinstance(position, OnCells):
        return index_of(named_move(answer, position, "0"), position)
    raise InputError("that is not a legal move")


def index_of_numbers(text: str, position: Game[Any], numbering: str) -> int:
    """Return the index of the move that a command has written in numbers."""
    if isinstance(position, OnCells):
        return index_of(named_move(text, position, numbering), position)
    return list(position.moves()).index(position.read_move(text))


def counts_from_0(text: str, position: Game[Any]) -> bool:
    """Say whether an answer has a 0, and would be a legal move if cells were counted from 0."""
    with suppress(InputError):
        if isinstance(position, OnCells) and "0" in re.findall(r"\d+", text):
            return named_move(text, position, "0") in position.moves()
    return False
