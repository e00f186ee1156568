"""The games that are played with X and O on a grid share this base class."""

from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Self

from unbeatable.engine.errors import ImpossiblePositionError, InputError
from unbeatable.engine.game import Game, Move, Player
from unbeatable.engine.view import Cell, View
from unbeatable.engine.words import quoted
from unbeatable.games.editing import ERASER, Editable
from unbeatable.games.grid import EMPTY, Grid, Lines

_FEW_CELLS = 16
"""Plain Python solves a board with up to this many empty cells within seconds."""

_FEW_CELLS_TO_SHOW = 30
"""An error message shows an example of a board only if the board has up to this many cells."""

MARK = {Player.MAX: "X", Player.MIN: "O"}
OWNER = {mark: player for player, mark in MARK.items()}


@dataclass(frozen=True)
class GridGame(Game[Move], Editable):
    """In a grid game, X and O mark cells until one of them fills a line. X is MAX."""

    cells: str = field(default="", kw_only=True)
    """This string has `X`, `O` or `.` for each cell, row by row."""

    @property
    @abstractmethod
    def _lines(self) -> Lines: ...

    @property
    def _grid(self) -> Grid:
        return self._lines.grid

    def player_name(self, player: Player) -> str:
        return MARK[player]

    def _view(self, picks: Mapping[str, tuple[int, ...]], move_help: str = "") -> View:
        """Return the board's view, with the cells of any filled line marked as decisive."""
        decisive = {cell for mark in OWNER for line in self._filled(mark) for cell in line}
        return View(
            columns=tuple(self._grid.letters),
            rows=tuple(str(row + 1) for row in range(self._grid.rows)),
            cells=tuple(
                Cell() if mark == EMPTY else Cell(mark, OWNER[mark], decisive=cell in decisive)
                for cell, mark in enumerate(self.cells)
            ),
            picks=picks if self.outcome() is None else {},
            move_help=move_help or f"a cell: {self._grid.cell_help}",
        )

    def _hook_is_small(self) -> bool:
        return self.cells.count(EMPTY) <= _FEW_CELLS

    def _editor_brushes(self) -> dict[str, Cell]:
        return {mark: Cell(mark, owner) for mark, owner in OWNER.items()} | {ERASER: Cell()}

    def _editor_paint(self, row: int, column: int, brush: str) -> Self:
        cells = self._with(row * self._grid.cols + column, EMPTY if brush == ERASER else brush)
        return replace(self, cells=cells, turn=usual_turn(cells))

    def _with(self, cell: int, mark: str) -> str:
        """Return the board's cells, with `mark` in the given cell."""
        return self.cells[:cell] + mark + self.cells[cell + 1 :]

    def _is_open(self, cell: int) -> bool:
        """Say whether a cell is on the board and empty, and nobody has filled a line yet."""
        is_a_cell = isinstance(cell, int) and 0 <= cell < len(self.cells)
        return is_a_cell and self.cells[cell] == EMPTY and not self._lines.holder(self.cells)

    def _outcome_by_lines(self) -> int | None:
        """Return the outcome under the rule that a line wins and a full board is a draw."""
        if mark := self._lines.holder(self.cells):
            return OWNER[mark]
        return None if EMPTY in self.cells else 0

    def _empty_cells(self) -> list[int]:
        return [cell for cell, mark in enumerate(self.cells) if mark == EMPTY]

    def _cells_of(self, side: int) -> list[int]:
        own = MARK[Player(side)]
        return [cell for cell, mark in enumerate(self.cells) if mark == own]

    def _read_empty_cell(self, text: str) -> int:
        cell = self._grid.read_cell(text)
        if self.cells[cell] != EMPTY:
            raise InputError(f"{self._grid.name(cell)} is taken by {self.cells[cell]}")
        return cell

    def _filled(self, mark: str) -> list[range]:
        """Return the lines in which every cell has this mark."""
        return self._lines.filled(self.cells, mark)

    def _check_reachable(self) -> None:
        if cause := self._why_unreachable():
            raise ImpossiblePositionError(
                f"{self._grid.write(self.cells)} is impossible: {cause}", self
            )

    def _why_unreachable(self) -> str | None:
        """Return the reason why no game can reach this position, or None if none is found."""
        mover, last = MARK[self.turn], MARK[self.turn.other]
        if self._filled("X") and self._filled("O"):
            return "there are two winners: both X and O have a line"
        x, o = self.cells.count("X"), self.cells.count("O")
        if abs(x - o) > 1:
            return f"it has {x} X and {o} O, but the counts can differ by one at most"
        if self.cells.count(mover) > self.cells.count(last):
            return f"{mover} has more marks, so it is {last}'s turn, not {mover}'s"
        if self._filled(mover):
            advice = f' (if it is {last}\'s turn, add " {last}" to the board)' if x == o else ""
            return f"{last} moved after the game ended, since {mover} already had a line{advice}"
        if (lines := self._filled(last)) and not set.intersection(*map(set, lines)):
            return f"a move was made after the game ended: no one move makes all {last}'s lines"
        return None

    def read_position(self, text: str, /) -> Self:
        position = self._read_marks(text)
        position._check_reachable()
        return position

    def _read_marks(self, text: str) -> Self:
        # The reader is large, and a program that only solves or plays has no need of it.
        from unbeatable.games.read_board import ShapeError, read_board

        try:
            cells, side = read_board(str(text), self._grid)
        except ShapeError as error:
            raise InputError(f"{error}; {self._advice_on(error.shape)}") from None
        return replace(self, cells=cells, turn=OWNER[side] if side else usual_turn(cells))

    def _advice_on(self, shape: str) -> str:
        """Return advice on what to write, for a text that could not be read as this board.

        `shape` is the size of the board that the text seems to be, or "" if it is no board at all.
        """
        if shape:
            return f"for that board, name a game such as mnk:{shape}xK"
        if self._grid.size > _FEW_CELLS_TO_SHOW:
            return f"write its {self._grid.rows} rows of X, O and . with / between them"
        return f"write it as in {quoted(self._grid.write('X'.ljust(self._grid.size, EMPTY)))}"

    def __str__(self) -> str:
        board = self._grid.write(self.cells)
        return board if self.turn == usual_turn(self.cells) else f"{board} {MARK[self.turn]}"


def usual_turn(cells: str) -> Player:
    """Return the side to move if none is stated: the one with fewer marks, or X if they tie."""
    return Player.MIN if cells.count("X") > cells.count("O") else Player.MAX
