"""Connect Four: drop a stone into a column, and get four in a row."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import Self

from unbeatable.core.editable import ERASER
from unbeatable.core.errors import ImpossiblePositionError, InputError
from unbeatable.core.game import Player
from unbeatable.core.limits import check_length
from unbeatable.core.view import View
from unbeatable.core.words import quoted
from unbeatable.games.grid import EMPTY, grid_of
from unbeatable.games.gridgame import MARK, GridGame, usual_turn
from unbeatable.games.lines import Lines, lines_of
from unbeatable.games.reading.drops import DropDialect, columns_played, is_spoilt

_FOUR = 4


@dataclass(frozen=True)
class ConnectFour(GridGame[int]):
    """A move is a column's number, from 0. Its notation counts from 1."""

    cols: int = 7
    rows: int = 6

    def __post_init__(self) -> None:
        if not self.cells:
            grid = grid_of(self.cols, self.rows)
            if max(self.cols, self.rows) < _FOUR:
                raise InputError(f"four in a row needs four columns or four rows, not {grid}")
            object.__setattr__(self, "cells", EMPTY * grid.size)

    @property
    def _lines(self) -> Lines:
        return lines_of(self.cols, self.rows, _FOUR)

    def moves(self) -> list[int]:
        return [column for column in range(self.cols) if self.cells[column] == EMPTY]

    def landing(self, column: int) -> int:
        """The cell where a stone comes to rest in a column that has room."""
        return self.cells[column :: self.cols].rindex(EMPTY) * self.cols + column

    def play(self, column: int, /) -> Self:
        cells = self._with(self.landing(column), MARK[self.turn])
        return replace(self, cells=cells, turn=Player(-self.turn))

    def outcome(self) -> int | None:
        return self._holder_or_full()

    def key(self) -> Hashable:
        if type(self) is not ConnectFour:  # A subclass may have other rules.
            return self
        upside_down = self.cells[::-1]
        starts = range(self._grid.size - self.cols, -1, -self.cols)
        mirrored = "".join([upside_down[start : start + self.cols] for start in starts])
        return min(self.cells, mirrored) + MARK[self.turn]

    def candidates(self) -> list[int]:
        if type(self) is not ConnectFour:
            return list(self.moves())
        landings = [self.landing(column) for column in sorted(self.moves(), key=self._off_centre)]
        marks = MARK[self.turn], MARK[Player(-self.turn)]
        return [
            cell % self.cols for cell in self._lines.promising_cells(self.cells, *marks, landings)
        ]

    def estimate(self) -> float:
        """Open lines, and stones near the centre: far from it, a line has less room to grow."""
        outward = sum(
            self._off_centre(column) * (stack.count("O") - stack.count("X"))
            for column in range(self.cols)
            if (stack := self.cells[column :: self.cols].lstrip(EMPTY))
        )
        return (self._lines.balance(self.cells) + outward / (abs(outward) + 4 * self.cols)) / 2

    def _off_centre(self, column: int) -> float:
        return abs(column - (self.cols - 1) / 2)

    # Reading and writing.

    @property
    def _dialect(self) -> DropDialect:
        return DropDialect(self._grid)

    @property
    def game_name(self) -> str:
        return "connect4" if (self.cols, self.rows) == (7, 6) else f"connect4:{self._grid}"

    def notation(self, column: int, /) -> str:
        return str(column + 1)

    def view(self) -> View:
        picks = {self.notation(column): (self.landing(column),) for column in self.moves()}
        view = self._view(picks, f"a column: 1 to {self.cols}")
        numbers = tuple(map(self.notation, range(self.cols)))
        return replace(view, columns=numbers, rows=("",) * self.rows, surface="slots")

    def read_move(self, text: str, /) -> int:
        name = str(text).strip().lower()
        for column, letter in enumerate(self._grid.letters):
            if name in (letter, self.notation(column)):
                if column not in self.moves():
                    raise InputError(f"column {column + 1} is full, with {self.rows} stones")
                return column
        raise InputError(f"{quoted(str(text))} is not a column; type 1 to {self.cols}")

    def read_position(self, text: str, /) -> Self:
        check_length(text := str(text))
        if is_spoilt(text):
            raise InputError(f"{quoted(text)} was saved as a number; make its column text")
        columns = columns_played(text, self._grid)
        if columns is None:
            if len(text) < self._grid.size - self.cols and not set(text) & set("/\n"):
                raise InputError(f"{quoted(text)} is not a position; {self._advice_on('')}")
            return super().read_position(self._dialect.in_x_and_o(text))
        position = replace(self, cells="", turn=Player.MAX)
        for number, column in enumerate(columns, 1):
            try:
                position = position.after(column)
            except InputError as error:
                raise ImpossiblePositionError(f"move {number} of {quoted(text)}: {error}") from None
        return position

    def _advice_on(self, shape: str) -> str:
        if shape:
            return f"for that board, name the game connect4:{shape}"
        return "write the columns played, as in 4431, or the grid's rows with / between them"

    def _why_unreachable(self) -> str | None:
        cells, cols = self.cells, self.cols
        for cell, mark in enumerate(cells[:-cols]):
            if mark != EMPTY and cells[cell + cols] == EMPTY:
                return f"an {mark} in column {cell % cols + 1} is in mid-air"
        if cause := super()._why_unreachable():
            return cause
        last = MARK[self.turn.other]
        if lines := self._filled(last):
            common = set.intersection(*map(set, lines))
            if all(cell >= cols and cells[cell - cols] != EMPTY for cell in common):
                return f"a move was made after the game ended: stones lie on top of {last}'s line"
        return None

    def _painted(self, row: int, column: int, brush: str) -> Self:
        """A new stone drops, and those above an erased one do."""
        stack = list(self.cells[column :: self.cols])
        stack[row] = EMPTY if brush == ERASER else brush
        stones = "".join(stack).replace(EMPTY, "").rjust(self.rows, EMPTY)
        marks = list(self.cells)
        marks[column :: self.cols] = stones
        return replace(self, cells="".join(marks), turn=usual_turn("".join(marks)))
