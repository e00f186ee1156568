"""Tic-tac-toe and its family: take turns to mark a cell, and get k in a row."""

import re
from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from functools import wraps
from typing import Any, Self, TypeVar

from unbeatable.engine.errors import ImpossiblePositionError, InputError
from unbeatable.engine.game import Player, check_move, is_built_in
from unbeatable.engine.view import View
from unbeatable.engine.words import quoted
from unbeatable.games.grid import EMPTY, Lines, lines_of
from unbeatable.games.gridgame import MARK, GridGame, usual_turn

Board = TypeVar("Board", bound="MNK")


def _checking_the_turn(kind: type[Board]) -> type[Board]:
    """Have the constructor refuse cells that don't fit the default turn, unless a turn is given."""
    construct = kind.__init__

    @wraps(construct)
    def checked(self: Board, *sizes: Any, **fields: Any) -> None:
        construct(self, *sizes, **fields)
        if "cells" in fields and "turn" not in fields and is_built_in(self):
            has_two_winners = self._filled("X") and self._filled("O")
            if usual_turn(self.cells) != self.turn or has_two_winners:
                raise InputError(
                    f"{self.cells} can't have X to move: {self._why_unreachable()}; use "
                    "read_position, or give the turn too"
                )

    kind.__init__ = checked  # type: ignore[assignment, method-assign]
    return kind


@_checking_the_turn
@dataclass(frozen=True)
class MNK(GridGame[int]):
    """The first with `k` marks in a row, column or diagonal wins. X is MAX.

    A move is a cell's number, from 0, row by row. Get positions from `after` or `read_position`,
    which check what they are given.
    """

    cols: int = 3
    rows: int = 3
    k: int = 3

    def __post_init__(self) -> None:
        grid = self._lines.grid  # This refuses a bad shape.
        if not self.cells:
            object.__setattr__(self, "cells", EMPTY * grid.size)
        elif len(self.cells) != grid.size or self.cells.strip("XO."):
            raise InputError("cells must be X, O or . for each cell; read_position takes any form")

    @property
    def _lines(self) -> Lines:
        return lines_of(self.cols, self.rows, self.k)

    def moves(self) -> list[int]:
        return self._empty_cells()

    def play(self, cell: int, /) -> Self:
        if not self._is_open(cell):
            check_move(self, cell)
        return replace(self, cells=self._with(cell, MARK[self.turn]), turn=Player(-self.turn))

    def outcome(self) -> int | None:
        return self._holder_or_full()

    # What follows is true of these exact rules, so a subclass that changes them doesn't get it.

    def key(self) -> Hashable:
        if type(self) in (MNK, TicTacToe, Misere):
            return self._grid.canonical(self.cells) + MARK[self.turn]
        return self

    def candidates(self) -> list[int]:
        if type(self) in (MNK, TicTacToe):
            return self._lines.promising_cells(
                self.cells, MARK[self.turn], MARK[Player(-self.turn)]
            )
        return list(self.moves())

    def estimate(self) -> float:
        return self._lines.balance(self.cells)

    # Reading and writing.

    @property
    def game_name(self) -> str:
        shape = f"{self._grid}x{self.k}"
        return "gomoku" if shape == "15x15x5" else f"mnk:{shape}"

    def notation(self, cell: int, /) -> str:
        return self._grid.name(cell)

    def view(self) -> View:
        return self._view({self.notation(cell): (cell,) for cell in self.moves()})

    def read_position(self, text: str, /) -> Self:
        """A board, or the moves so far, run together as gomoku's are: `h8i9j10`."""
        if not re.fullmatch(r"\s*(?:[a-s][1-9][0-9]?[-_ ]?){2,}\s*", str(text), re.IGNORECASE):
            return super().read_position(text)
        try:
            return replace(self, cells="", turn=Player.MAX).after(
                *re.findall(r"(?i)[a-s]\d+", text)
            )
        except InputError as error:
            raise ImpossiblePositionError(f"in the moves {quoted(text)}, {error}") from None

    def _advice_on(self, shape: str) -> str:
        return super()._advice_on(shape) + ("" if shape else ", or give the moves, as in b2a1")

    def read_move(self, text: str, /) -> int:
        cell = self._read_empty_cell(str(text))
        if cell not in self.moves():
            raise InputError(f"{self.notation(cell)} is not a legal move")
        return cell


@_checking_the_turn
@dataclass(frozen=True)
class TicTacToe(MNK):
    """Three in a row on a 3x3 board."""

    cols: int = field(default=3, init=False, repr=False)
    rows: int = field(default=3, init=False, repr=False)
    k: int = field(default=3, init=False, repr=False)

    @property
    def game_name(self) -> str:
        return "tictactoe"


@dataclass(frozen=True)
class Misere(MNK):
    """The first with `k` marks in a line loses."""

    def outcome(self) -> int | None:
        outcome = super().outcome()
        return None if outcome is None else -outcome

    def estimate(self) -> float:
        return -super().estimate()

    @property
    def game_name(self) -> str:
        usual = self.cols == self.rows == self.k == 3
        return "misere" if usual else f"misere:{self._grid}x{self.k}"
