"""This module has the geometry of a rectangular board: its cells, symmetries and lines.

Cells are numbered from 0, row by row from the top.
"""

import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from math import dist
from operator import itemgetter
from string import ascii_lowercase

from unbeatable.engine.errors import InputError
from unbeatable.engine.words import quoted

MAX_SIDE = 19
EMPTY = "."
KEYPAD = "789456123"
"""These are the keys of a number pad, in reading order."""

COUNTED_FROM_0 = (
    ". These moves seem to be counted from 0; add 1 to each, or solve with --numbering 0"
)

_COLUMN_THEN_ROW = re.compile(r"(?P<letter>[a-z]) ?(?P<row>\d{1,4})", re.ASCII)
_ROW_THEN_LETTER = re.compile(r"(?P<row>\d{1,4}) ?(?P<letter>[a-z])", re.ASCII)
_TWO_NUMBERS = re.compile(r"[(\[]?(\d{1,4})[ ,]+(\d{1,4})[)\]]?", re.ASCII)


@dataclass(frozen=True)
class Grid:
    """A `Grid` holds the shape of a rectangular board, and names its cells."""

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
        """Return the letters that name the columns, from left to right."""
        return ascii_lowercase[: self.cols]

    @property
    def numbered(self) -> bool:
        """Say whether the digits 1 to 9 name the cells, which they do only on a 3x3 board."""
        return self.cols == self.rows == 3

    def name(self, cell: int) -> str:
        """Return a cell's name, such as `b2`. The top left cell is `a1`."""
        row, col = divmod(cell, self.cols)
        return f"{self.letters[col]}{row + 1}"

    def write(self, cells: str) -> str:
        """Return a board's cells as text, with a slash between the rows."""
        return "/".join(
            cells[start : start + self.cols] for start in range(0, self.size, self.cols)
        )

    def read_cell(self, text: str) -> int:
        """Return the number of the cell that a text such as `b2`, `2b`, `2 2` or `2,2` names.

        On a 3x3 board, one digit also names a cell. Raise `InputError` if the text names no cell.
        """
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
        """Return a phrase that tells a user how the cells are named."""
        names = f"a1 (top left) to {self.name(self.size - 1)}"
        return f"{names}, or 1 to 9" if self.numbered else names

    @cached_property
    def tracks(self) -> tuple[range, ...]:
        """Return the cells of every row, column and diagonal, each from edge to edge."""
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
        """Return the cells in order of their distance from the centre, the nearest first."""

        def distance(cell: int) -> float:
            return dist(divmod(cell, self.cols), ((self.rows - 1) / 2, (self.cols - 1) / 2))

        return tuple(sorted(range(self.size), key=distance))

    @cached_property
    def symmetries(self) -> tuple[tuple[int, ...], ...]:
        """Return the board's rotations and reflections, with the identity first.

        Each is given as an order in which to read the cells.
        """
        rows = [tuple(range(start, start + self.cols)) for start in range(0, self.size, self.cols)]
        images = [rows, rows[::-1]]
        if self.cols == self.rows:
            images += [list(zip(*image, strict=True)) for image in images]
        orders = [sum(image, ()) for image in images]
        return tuple(dict.fromkeys(orders + [order[::-1] for order in orders]))

    @cached_property
    def upright_symmetries(self) -> tuple[tuple[int, ...], ...]:
        """Return the symmetries that keep each cell in its row, as a game with gravity needs."""
        rows = [cell // self.cols for cell in range(self.size)]
        return tuple(order for order in self.symmetries if [rows[cell] for cell in order] == rows)

    @cached_property
    def _readers(self) -> list[Callable[[str], str | tuple[str, ...]]]:
        return [itemgetter(*order) for order in self.symmetries]

    def canonical(self, cells: str) -> str:
        """Return the one text that a board shares with all of its rotations and reflections."""
        return "".join(min([read(cells) for read in self._readers]))


@cache
def grid_of(cols: int, rows: int) -> Grid:
    """Return the shared `Grid` of this size, so that its tables are computed only once."""
    return Grid(cols, rows)


class Lines:
    """A `Lines` object lists every line of k cells in a row on a grid, and finds who holds each."""

    def __init__(self, grid: Grid, k: int) -> None:
        longest = max(grid.cols, grid.rows)
        if not 1 <= k <= longest:
            raise InputError(f"a line on a {grid} board has from 1 to {longest} cells, not {k}")
        self.grid = grid
        self.k = k
        tracks = [track for track in grid.tracks if len(track) >= k]
        runs = (track[at : at + k] for track in tracks for at in range(len(track) - k + 1))
        self.all = tuple(dict.fromkeys(runs))
        self._track_slices = [slice(track.start, track.stop, track.step) for track in tracks]
        self._line_slices = [slice(line.start, line.stop, line.step) for line in self.all]

    @lru_cache(64)  # noqa: B019
    def holder(self, cells: str) -> str | None:
        """Return the mark that fills a line, or None if neither does.

        The result is cached, because each `play` asks about the same board again.
        """
        text = " ".join([cells[track] for track in self._track_slices])
        return "X" if "X" * self.k in text else "O" if "O" * self.k in text else None

    def filled(self, cells: str, mark: str) -> list[range]:
        """Return the lines that `mark` has filled."""
        return [line for line, held in self.live(cells, mark) if held == self.k]

    def live(self, cells: str, mark: str) -> list[tuple[range, int]]:
        """Return the lines that `mark` can still fill, each with the number of its marks there."""
        rival = "O" if mark == "X" else "X"
        return [
            (line, text.count(mark))
            for line, where in zip(self.all, self._line_slices, strict=True)
            if rival not in (text := cells[where])
        ]

    def promising_cells(
        self, cells: str, mover: str, rival: str, among: Collection[int] | None = None
    ) -> list[int]:
        """Return the cells that are worth trying, in a game that is won by filling a line.

        The cells on the fullest live lines come first. If a cell wins at once, it is returned
        alone. Failing that, a cell that blocks an immediate loss is returned alone. `among` limits
        the choice to the cells that either side could take now; by default, every empty cell can be
        taken.
        """
        free = self.grid.centre_first if among is None else among
        weights = [0] * len(cells)
        for mark, urgency in ((mover, 3), (rival, 2)):
            for line, held in self.live(cells, mark):
                if held == self.k - 1:
                    gap = [cell for cell in line if cells[cell] == EMPTY]
                    if among is None or gap[0] in among:
                        return gap
                weight = urgency * 3**held
                for cell in line:
                    weights[cell] += weight
        empty = [cell for cell in free if cells[cell] == EMPTY]
        return sorted(empty, key=weights.__getitem__, reverse=True)

    def balance(self, cells: str) -> float:
        """Return a static evaluation from -1 to 1 of how much nearer X is to a line than O is."""
        x, o = (sum(3**held for _, held in self.live(cells, mark)) for mark in "XO")
        return float((x - o) / (x + o + 1))


@cache
def lines_of(cols: int, rows: int, k: int) -> Lines:
    """Return the shared `Lines` for a board of this size and lines of `k` cells."""
    return Lines(grid_of(cols, rows), k)
