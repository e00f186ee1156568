"""In tic-tac-toe and the other m,n,k games, players mark cells in turn to get k in a row."""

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

_LONGEST_RULED_SIDE = 8
"""A board whose sides are both longer than this is drawn as a Go board."""


def _checking_the_turn(kind: type[Board]) -> type[Board]:
    """Make a class's constructor check any cells that are given without a turn.

    The turn is then X's by default, so the constructor refuses cells on which O is due to move, or
    on which both sides have a line.
    """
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
    """In an m,n,k game, the first player with `k` marks in a row, column or diagonal wins.

    X is MAX. A move is a cell's index, counted from 0, row by row. Get positions from `after` or
    `read_position`, which check what they are given.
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
        return self._outcome_by_lines()

    # `key` and `candidates` rely on these exact rules. A user's subclass may change the rules, so
    # it gets no symmetry and no move ordering from them.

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

    # The methods below read and write positions and moves.

    @property
    def game_name(self) -> str:
        shape = f"{self._grid}x{self.k}"
        return "gomoku" if shape == "15x15x5" else f"mnk:{shape}"

    def notation(self, cell: int, /) -> str:
        return self._grid.name(cell)

    def view(self) -> View:
        view = self._view({self.notation(cell): (cell,) for cell in self.moves()})
        is_large = min(self.cols, self.rows) > _LONGEST_RULED_SIDE
        return replace(view, surface="crossings") if is_large else view

    def read_position(self, text: str, /) -> Self:
        """Return the position that a board describes, or a list of moves such as `h8i9j10`."""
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
    """Tic-tac-toe is won by three in a row on a 3x3 board."""

    cols: int = field(default=3, init=False, repr=False)
    rows: int = field(default=3, init=False, repr=False)
    k: int = field(default=3, init=False, repr=False)

    @property
    def game_name(self) -> str:
        return "tictactoe"


@dataclass(frozen=True)
class Misere(MNK):
    """In a misère game, the first player with `k` marks in a line loses."""

    def outcome(self) -> int | None:
        outcome = super().outcome()
        return None if outcome is None else -outcome

    def estimate(self) -> float:
        return -super().estimate()

    @property
    def game_name(self) -> str:
        usual = self.cols == self.rows == self.k == 3
        return "misere" if usual else f"misere:{self._grid}x{self.k}"
