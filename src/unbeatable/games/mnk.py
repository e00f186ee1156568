"""Tic-tac-toe and its family: take turns to mark a cell, and get k in a row."""

from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from typing import Self

from unbeatable.core.errors import ImpossiblePositionError, InputError
from unbeatable.core.game import Game, Player
from unbeatable.core.view import Cell, View
from unbeatable.games.grid import EMPTY, Grid, grid_of
from unbeatable.games.lines import Lines, lines_of
from unbeatable.games.reading.board import read_board

MARK = {Player.MAX: "X", Player.MIN: "O"}
OWNER = {mark: player for player, mark in MARK.items()}


@dataclass(frozen=True)
class MNK(Game[int]):
    """The first with `k` marks in a row, column or diagonal wins. X is MAX.

    A move is a cell's number, from 0, row by row. Get positions from `after` or `read_position`,
    which check what they are given.
    """

    cols: int = 3
    rows: int = 3
    k: int = 3
    cells: str = field(default="", kw_only=True)
    """`X`, `O` or `.` for each cell, row by row."""

    def __post_init__(self) -> None:
        grid = self.lines.grid  # This refuses a bad shape.
        if not self.cells:
            object.__setattr__(self, "cells", EMPTY * grid.size)
        elif len(self.cells) != grid.size or self.cells.strip("XO."):
            raise InputError("cells must be X, O or . for each cell; read_position takes any form")

    @property
    def grid(self) -> Grid:
        return grid_of(self.cols, self.rows)

    @property
    def lines(self) -> Lines:
        return lines_of(self.cols, self.rows, self.k)

    def moves(self) -> list[int]:
        return [cell for cell, mark in enumerate(self.cells) if mark == EMPTY]

    def play(self, cell: int, /) -> Self:
        cells = self.cells[:cell] + MARK[self.turn] + self.cells[cell + 1 :]
        return replace(self, cells=cells, turn=Player(-self.turn))

    def outcome(self) -> int | None:
        if mark := self.lines.holder(self.cells):
            return OWNER[mark]
        return None if EMPTY in self.cells else 0

    # What follows is true of these exact rules, so a subclass that changes them doesn't get it.

    def key(self) -> Hashable:
        if type(self) in (MNK, TicTacToe, Misere):
            return self.grid.canonical(self.cells) + MARK[self.turn]
        return self

    def candidates(self) -> list[int]:
        if type(self) in (MNK, TicTacToe):
            return self.lines.promising_cells(self.cells, MARK[self.turn], MARK[Player(-self.turn)])
        return list(self.moves())

    def estimate(self) -> float:
        return self.lines.balance(self.cells)

    # Reading and writing.

    @property
    def game_name(self) -> str:
        return f"mnk:{self.grid}x{self.k}"

    def player_name(self, player: Player) -> str:
        return MARK[player]

    def notation(self, cell: int, /) -> str:
        return self.grid.name(cell)

    def __str__(self) -> str:
        board = self.grid.write(self.cells)
        return board if self.turn == _usual_turn(self.cells) else f"{board} {MARK[self.turn]}"

    def view(self) -> View:
        decisive = {cell for mark in OWNER for line in self._filled(mark) for cell in line}
        legal = self.moves() if self.outcome() is None else []
        return View(
            columns=tuple(self.grid.letters),
            rows=tuple(str(row + 1) for row in range(self.rows)),
            cells=tuple(
                Cell() if mark == EMPTY else Cell(mark, OWNER[mark], cell in decisive)
                for cell, mark in enumerate(self.cells)
            ),
            targets={self.notation(cell): cell for cell in legal},
        )

    def read_move(self, text: str, /) -> int:
        cell = self.grid.read_cell(str(text))
        if self.cells[cell] != EMPTY:
            raise InputError(f"{self.notation(cell)} is taken by {self.cells[cell]}")
        if cell not in self.moves():
            raise InputError(f"{self.notation(cell)} is not a legal move")
        return cell

    def read_position(self, text: str, /) -> Self:
        cells, side = read_board(str(text), self.grid)
        position = replace(self, cells=cells, turn=OWNER[side] if side else _usual_turn(cells))
        if cause := position._why_unreachable():
            raise ImpossiblePositionError(f"{self.grid.write(cells)} is impossible: {cause}")
        return position

    def _filled(self, mark: str) -> list[range]:
        return self.lines.filled(self.cells, mark)

    def _why_unreachable(self) -> str | None:
        mover, last = MARK[self.turn], MARK[self.turn.other]
        if self._filled("X") and self._filled("O"):
            return "there are two winners: both X and O have a line"
        x, o = self.cells.count("X"), self.cells.count("O")
        if abs(x - o) > 1:
            return f"it has {x} X and {o} O, but the counts can differ by one at most"
        if self.cells.count(mover) > self.cells.count(last):
            return f"{mover} has more marks, so it is {last}'s turn, not {mover}'s"
        if self._filled(mover):
            advice = f' (if {last} began, add " {last}" to the board)' if x == o else ""
            return f"{last} moved after the game ended, since {mover} already had a line{advice}"
        if (lines := self._filled(last)) and not set.intersection(*map(set, lines)):
            return f"a move was made after the game ended: no one move makes all {last}'s lines"
        return None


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
        return "misere" if usual else f"misere:{self.grid}x{self.k}"


def _usual_turn(cells: str) -> Player:
    """The side with fewer marks moves, and X when the counts are equal."""
    return Player.MIN if cells.count("X") > cells.count("O") else Player.MAX
