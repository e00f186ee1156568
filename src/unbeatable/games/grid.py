"""The geometry of a rectangular board. Cells are numbered from 0, row by row from the top."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from math import dist
from operator import itemgetter
from string import ascii_lowercase

from unbeatable.core.errors import InputError
from unbeatable.core.words import quoted

MAX_SIDE = 19
EMPTY = "."
KEYPAD = "789456123"
"""The keys of a number pad in reading order."""

_COLUMN_THEN_ROW = re.compile(r"(?P<letter>[a-z]) ?(?P<row>\d{1,4})", re.ASCII)
_ROW_THEN_LETTER = re.compile(r"(?P<row>\d{1,4}) ?(?P<letter>[a-z])", re.ASCII)
_TWO_NUMBERS = re.compile(r"[(\[]?(\d{1,4})[ ,]+(\d{1,4})[)\]]?", re.ASCII)


@dataclass(frozen=True)
class Grid:
    cols: int
    rows: int

    def __post_init__(self) -> None:
        if not (1 <= self.cols <= MAX_SIDE and 1 <= self.rows <= MAX_SIDE):
            raise InputError(
                f"a board has from 1 to {MAX_SIDE} columns and rows, not {self.cols}x{self.rows}"
            )

    def __str__(self) -> str:
        return f"{self.cols}x{self.rows}"

    @property
    def size(self) -> int:
        return self.cols * self.rows

    @property
    def letters(self) -> str:
        return ascii_lowercase[: self.cols]

    @property
    def numbered(self) -> bool:
        """Whether the keys 1 to 9 name the cells."""
        return self.cols == self.rows == 3

    def name(self, cell: int) -> str:
        row, col = divmod(cell, self.cols)
        return f"{self.letters[col]}{row + 1}"

    def write(self, cells: str) -> str:
        return "/".join(
            cells[start : start + self.cols] for start in range(0, self.size, self.cols)
        )

    def read_cell(self, text: str) -> int:
        """The cell that `b2`, `2b`, `2 2`, `2,2` or, on 3x3, `5` names."""
        typed = " ".join(text.lower().split())
        if match := _COLUMN_THEN_ROW.fullmatch(typed) or _ROW_THEN_LETTER.fullmatch(typed):
            row, col = int(match["row"]), ascii_lowercase.index(match["letter"]) + 1
        elif match := _TWO_NUMBERS.fullmatch(typed):
            row, col = int(match[1]), int(match[2])
        elif self.numbered and re.fullmatch("[1-9]", typed):
            return int(typed) - 1
        elif re.fullmatch("0+", typed):
            row = col = 0
        else:
            raise InputError(f"{quoted(text)} is not a cell; type {self.cell_help}")
        if not row or not col:
            raise InputError(f"counting starts at 1, not 0; type {self.cell_help}")
        if row > self.rows or col > self.cols:
            raise InputError(f"{quoted(text)} is off the board; type {self.cell_help}")
        return (row - 1) * self.cols + col - 1

    @property
    def cell_help(self) -> str:
        names = f"a1 (top left) to {self.name(self.size - 1)}"
        return f"{names}, or 1 to 9" if self.numbered else names

    @cached_property
    def tracks(self) -> tuple[range, ...]:
        """Every row, column and diagonal, from edge to edge."""
        return tuple(self._tracks())

    def _tracks(self) -> Iterator[range]:
        def inside(col: int, row: int) -> bool:
            return 0 <= col < self.cols and 0 <= row < self.rows

        for right, down in ((1, 0), (0, 1), (1, 1), (-1, 1)):
            step = max(1, down * self.cols + right)
            for cell in range(self.size):
                row, col = divmod(cell, self.cols)
                if not inside(col - right, row - down):
                    length = sum(inside(col + n * right, row + n * down) for n in range(MAX_SIDE))
                    yield range(cell, cell + length * step, step)

    @cached_property
    def centre_first(self) -> tuple[int, ...]:
        def distance(cell: int) -> float:
            return dist(divmod(cell, self.cols), ((self.rows - 1) / 2, (self.cols - 1) / 2))

        return tuple(sorted(range(self.size), key=distance))

    @cached_property
    def symmetries(self) -> tuple[tuple[int, ...], ...]:
        """The board itself, then its turns and mirrorings, as orders in which to read the cells."""
        rows = [tuple(range(start, start + self.cols)) for start in range(0, self.size, self.cols)]
        images = [rows, rows[::-1]]
        if self.cols == self.rows:
            images += [list(zip(*image, strict=True)) for image in images]
        orders = [sum(image, ()) for image in images]
        return tuple(dict.fromkeys(orders + [order[::-1] for order in orders]))

    @cached_property
    def upright_symmetries(self) -> tuple[tuple[int, ...], ...]:
        """Those that keep each cell in its row, as gravity needs."""
        rows = [cell // self.cols for cell in range(self.size)]
        return tuple(order for order in self.symmetries if [rows[cell] for cell in order] == rows)

    @cached_property
    def _readers(self) -> list[Callable[[str], str | tuple[str, ...]]]:
        return [itemgetter(*order) for order in self.symmetries]

    def canonical(self, cells: str) -> str:
        """The same text for a board and for all of its images."""
        return "".join(min([read(cells) for read in self._readers]))


@cache
def grid_of(cols: int, rows: int) -> Grid:
    return Grid(cols, rows)
