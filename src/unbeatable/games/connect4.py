"""In Connect Four, players drop stones into columns, and try to get four in a row."""

import re
from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import Self

from unbeatable.engine.budget import check_length
from unbeatable.engine.errors import AmbiguousPositionError, ImpossiblePositionError, InputError
from unbeatable.engine.game import Player, check_move
from unbeatable.engine.view import View
from unbeatable.engine.words import quoted
from unbeatable.games.editing import ERASER
from unbeatable.games.grid import COUNTED_FROM_0, EMPTY, Grid, Lines, grid_of, lines_of
from unbeatable.games.gridgame import MARK, OWNER, GridGame, usual_turn
from unbeatable.games.read_board import read_board
from unbeatable.games.read_marks import plain, side_in_words

_FOUR = 4

_NUMBERS = re.compile(r"[0-9]+(?:(?: *[,;>] *|-| +)[0-9]+)*")
SAVED_AS_A_NUMBER = re.compile(r"[1-9][.,][0-9]+[eE]\+?[0-9]+|[1-9]{2,}\.0+")
"""This matches a list of columns that a spreadsheet has saved as a number, such as `4.45E+11`."""

_COLOUR_TO_MOVE = re.compile(
    r"(?i)\b(?:(r|red)|y|yellow|b|black)(?= to (?:move|play)|'s (?:turn|move))"
)


@dataclass(frozen=True)
class ConnectFour(GridGame[int]):
    """This is a position of Connect Four, in which each stone falls to the bottom of its column.

    A move is a column's index, from 0. Its notation counts the columns from 1.
    """

    cols: int = 7
    rows: int = 6
    k: int = _FOUR
    """A player wins with this many stones in a row."""

    def __post_init__(self) -> None:
        if not self.cells:
            grid = grid_of(self.cols, self.rows)
            if self.k == _FOUR > max(self.cols, self.rows):
                raise InputError(f"four in a row needs four columns or four rows, not {grid}")
            lines_of(self.cols, self.rows, self.k)  # This refuses any other line that can't fit.
            object.__setattr__(self, "cells", EMPTY * grid.size)

    @property
    def _lines(self) -> Lines:
        return lines_of(self.cols, self.rows, self.k)

    def moves(self) -> list[int]:
        return [column for column in range(self.cols) if self.cells[column] == EMPTY]

    def landing(self, column: int) -> int:
        """Return the cell in which a stone would come to rest. The column must not be full."""
        return self.cells[column :: self.cols].rindex(EMPTY) * self.cols + column

    def play(self, column: int, /) -> Self:
        if not (self._is_open(column) and column < self.cols):
            check_move(self, column)
        cells = self._with(self.landing(column), MARK[self.turn])
        return replace(self, cells=cells, turn=Player(-self.turn))

    def outcome(self) -> int | None:
        return self._outcome_by_lines()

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
        """Return X's lead in open lines and in central stones, which have more room for lines."""
        outward = sum(
            self._off_centre(column) * (stack.count("O") - stack.count("X"))
            for column in range(self.cols)
            if (stack := self.cells[column :: self.cols].lstrip(EMPTY))
        )
        return (self._lines.balance(self.cells) + outward / (abs(outward) + 4 * self.cols)) / 2

    def _off_centre(self, column: int) -> float:
        return abs(column - (self.cols - 1) / 2)

    # The methods below read and write positions and moves.

    @property
    def game_name(self) -> str:
        if self.k != _FOUR:
            return f"connect4:{self._grid}x{self.k}"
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
        if _was_saved_as_a_number(text):
            raise InputError(f"{quoted(text)} was saved as a number; make its column text")
        columns = columns_played(text, self._grid)
        if columns is None:
            if len(text) < self._grid.size - self.cols and not set(text) & set("/\n"):
                raise InputError(f"{quoted(text)} is not a position; {self._advice_on('')}")
            return self._read_columns(text) or super().read_position(in_x_and_o(text))
        position = replace(self, cells="", turn=Player.MAX)
        for number, column in enumerate(columns, 1):
            try:
                position = position.after(column)
            except InputError as error:
                cause = f"{error}{COUNTED_FROM_0}" if "0" in columns else str(error)
                raise ImpossiblePositionError(f"move {number} of {quoted(text)}: {cause}") from None
        return position

    def _read_columns(self, text: str) -> Self | None:
        """Read a board that is written as a list of its columns, or return None if it is not one.

        Gravity shows whether each column is written from the bottom or from the top. Raise
        `AmbiguousPositionError` if both readings are possible and they differ.
        """
        if self.cols == self.rows or not re.match(r"[^[(]*[\[(]\s*[\w.]*[\[(]", text):
            return None
        across = replace(self, cols=self.rows, rows=self.cols, cells="")
        try:
            cells, side = read_board(in_x_and_o(text), across._grid)
        except InputError:
            return None
        stacks = [cells[at : at + self.rows] for at in range(0, len(cells), self.rows)]
        rows = ["".join(row) for row in zip(*stacks, strict=True)]
        turn = OWNER[side] if side else usual_turn(cells)
        upright, flipped = (replace(self, cells="".join(r), turn=turn) for r in (rows[::-1], rows))
        if upright._why_unreachable() and not flipped._why_unreachable():
            return flipped
        upright._check_reachable()
        if upright != flipped and not flipped._why_unreachable():
            raise AmbiguousPositionError(
                f"these columns are {upright} if they begin at the bottom, and {flipped} if they "
                "begin at the top; write one of those"
            )
        return upright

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

    def _editor_paint(self, row: int, column: int, brush: str) -> Self:
        """Return the position with one cell painted, after the stones in its column have fallen."""
        stack = list(self.cells[column :: self.cols])
        stack[row] = EMPTY if brush == ERASER else brush
        stones = "".join(stack).replace(EMPTY, "").rjust(self.rows, EMPTY)
        marks = list(self.cells)
        marks[column :: self.cols] = stones
        return replace(self, cells="".join(marks), turn=usual_turn("".join(marks)))


def _was_saved_as_a_number(text: str) -> bool:
    """Say whether a spreadsheet saved a list of moves as a number, and so may have rounded it."""
    return bool(SAVED_AS_A_NUMBER.fullmatch(text.strip()))


def columns_played(text: str, grid: Grid, first: int = 1) -> list[str] | None:
    """Return the moves in a text such as `4453`, `4 4 5 3` or `[4, 4, 5, 3]`.

    Return None if the text is not such a list. `first` is the number of the leftmost column.
    """
    bare = plain(text).strip().strip("\"'[]()").strip()
    if not _NUMBERS.fullmatch(bare):
        return None
    numbers = re.findall("[0-9]+", bare)
    digits = "".join(numbers)
    # A whole grid may also be written in the digits 0, 1 and 2. The text is taken for a grid if it
    # has more digits than those columns could hold stones, or a 0 and a digit for every cell.
    is_long = len(digits) > (3 - first) * grid.rows or ("0" in digits and len(digits) == grid.size)
    if is_long and set(digits) <= set("012") and (grid.cols < 10 or len(digits) == grid.size):
        return None
    widest = len(str(grid.cols))
    if len(numbers) == 1 and len(bare) > widest:
        return list(bare)
    return numbers if all(len(number) <= widest for number in numbers) else None


def in_x_and_o(text: str) -> str:
    """Return a position's text with X for red (R), and O for yellow (Y) or black (B).

    A board that has any other letters is left as it is. B means an empty cell, as it does on other
    boards, unless the board also has an R or a dot.
    """
    text = _COLOUR_TO_MOVE.sub(lambda side: "X" if side[1] else "O", text)
    board, _ = side_in_words(text) or (text, "")
    letters = set(re.findall(r"[^\W\d_]", board.lower()))
    is_black = letters <= set("rb") and ("r" in letters or "." in board)
    if not (is_black or letters <= set("ry")):
        return text
    return text.replace(board, board.translate(str.maketrans("RrYyBb", "XxOoOo")), 1)
