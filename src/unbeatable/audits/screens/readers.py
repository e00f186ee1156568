"""A reader finds the boards in what a program shows. Programs print a board in many ways."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache, partial
from typing import NamedTuple

from unbeatable.audits.protocol import Board, Screen

# A line may be a row of a board in several ways. Each of these gives what its cells then show.

Row = Callable[[str], Sequence[str]]

_BAR = "[|│┃║¦!:]"
_WORD = re.compile(r"""'[^']{0,4}'|"[^"]{0,4}"|\[[^\[\]]{1,3}\]|\(.\)|[^\s,\[\]()|]+""")


def _bare(cell: str) -> str:
    return cell.strip(" \t_[]()'\"")


def _between_bars(bar: str, first: int, line: str) -> Sequence[str]:
    pieces = re.split(bar, line.ljust(len(line) + 4))[first : first + 3]
    if len(pieces) < 3:
        return ()
    width = max(1, len(pieces[1]))  # A row's name may stand before it, and a guide after it.
    return pieces[0][-width:], pieces[1], pieces[2][:width]


def _words(start: int, end: int | None, line: str) -> Sequence[str]:
    return _WORD.findall(line)[start:end]


def _in_columns(first: int, step: int, line: str) -> Sequence[str]:
    is_row = len(line.rstrip()) <= first + 2 * step + 1 and len(line) >= 3
    return line.ljust(20)[first::step][:3] if is_row else ()


_ROWS: list[Row] = [
    *(partial(_between_bars, bar, first) for bar in (f"{_BAR}+", _BAR) for first in range(3)),
    partial(_between_bars, r"[\[\],]", 1),  # Java prints a list without quotes.
    *(partial(_words, start, end) for start, end in [(0, None), (1, 4), (-3, None), (0, 3)]),
    *(partial(_in_columns, first, step) for step in (1, 2, 3, 4) for first in range(5)),
]


class Printed(NamedTuple):
    """This reads a board in text as three rows, each `spacing` lines after the last."""

    row: Row
    spacing: int
    height: int = 1
    """One mark takes this many lines."""

    def boards(self, screen: Screen) -> Iterator[Board]:
        rows = [_cells(self.row, line) for line in screen.lines]
        if self.height > 1:
            bands = (rows[at : at + self.height] for at in range(len(rows) - self.height + 1))
            rows = [_joined(band) if all(band) else () for band in bands]
        for top, middle, bottom in zip(rows, rows[self.spacing :], rows[2 * self.spacing :]):  # noqa: B905
            if top and middle and bottom:
                yield *top, *middle, *bottom


@lru_cache(50_000)
def _cells(row: Row, line: str) -> tuple[str, ...]:
    cells = tuple(map(_bare, row(line)))
    return cells if len(cells) == 3 and max(map(len, cells)) <= 9 else ()


def _joined(band: list[tuple[str, ...]]) -> tuple[str, ...]:
    return tuple("/".join(cell).strip("/") for cell in zip(*band, strict=True))


class OnOneLine:
    """This reads a board that is printed as one list."""

    def boards(self, screen: Screen) -> Iterator[Board]:
        for line in screen.lines:
            if len(words := _WORD.findall(line[max(0, line.find("[")) :])) == 9:
                yield [*map(_bare, words)]


class OnNineLines:
    """This reads a board that is printed with one cell on each line, between any lines of rules."""

    def boards(self, screen: Screen) -> Iterator[Board]:
        cells: list[str] = []
        for words in (re.findall(r"[^\W_]+", line) for line in screen.lines):
            cells = cells + words if len(words) <= 1 else []
            if len(cells) == 9:
                yield cells
                cells = []


class Viewed(NamedTuple):
    """This reads one of a screen's `views`."""

    name: str

    def boards(self, screen: Screen) -> Iterator[Board]:
        return iter(screen.views.get(self.name, ()))


Reader = Printed | OnOneLine | OnNineLines | Viewed

_IN_TEXT: list[Reader] = [
    *(Printed(row, spacing) for row in _ROWS for spacing in range(1, 7)),
    *(Printed(row, height + 1, height) for row in _ROWS[:2] for height in (2, 3, 4, 5)),
    OnOneLine(),
    OnNineLines(),
]


def readers(screen: Screen) -> list[Reader]:
    """Return every way in which a screen's board may be read, the surest first."""
    viewed: list[Reader] = [Viewed(name) for name in screen.views]
    return viewed + _IN_TEXT if screen.grids else _IN_TEXT + viewed
