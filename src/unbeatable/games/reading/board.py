"""Reads one board of X and O, in whatever form it is written."""

import re
from collections.abc import Sequence

from unbeatable.core.errors import ImpossiblePositionError, InputError
from unbeatable.core.limits import check_length
from unbeatable.core.words import quoted
from unbeatable.games.grid import MAX_SIDE, Grid
from unbeatable.games.reading.drawing import belongs_in_drawing, drawn_rows
from unbeatable.games.reading.marks import meaning, plain, read_marks
from unbeatable.games.reading.rows import split_fields, split_list, split_row
from unbeatable.games.reading.sides import side_as_last_mark, side_in_words
from unbeatable.games.reading.spreadsheet import cell_fields

_FENCE = re.compile(r"^```\w*\r?$", re.MULTILINE)
_LIST_START = re.compile(r"\s*(\w+ ?= ?)?[\w.]*[\[(]")
_INNERMOST_LIST = re.compile(r"[\[(]([^][()]*)[])]")


class ShapeError(InputError):
    """The text is a board of another shape, or of none. Only the game knows what to advise."""

    def __init__(self, cause: str, shape: str) -> None:
        super().__init__(cause)
        self.shape = shape


def read_board(text: str, grid: Grid) -> tuple[str, str | None]:
    """The cells as `X`, `O` and `.`, and the side to move if the text gives one."""
    check_length(text)
    text = _FENCE.sub("", plain(text)).strip("\r\n")
    if quote := re.fullmatch(r"""\s*(["'])([^"']*)\1\s*""", text):
        text = quote[2]

    if found := side_in_words(text):
        cells, side = _cells_and_side(found[0], grid)
        if side not in (None, found[1]):
            raise ImpossiblePositionError("the text gives the move to both X and O")
        return cells, found[1]
    return _cells_and_side(text, grid)


def _cells_and_side(text: str, grid: Grid) -> tuple[str, str | None]:
    try:
        return _cells(text, grid), None
    except InputError as error:
        # A last X or O is a cell if the board needs it, and the side to move if not.
        if not (found := side_as_last_mark(text)):
            raise
        board, side = found
        try:
            return _cells(board, grid), side
        except InputError as without_it:
            raise (without_it if len(board.split()) == 1 else error) from None


def opens_a_list(text: str) -> bool:
    """Whether the text starts a list that it does not close."""
    opened = text.count("[") + text.count("(") - text.count("]") - text.count(")")
    return opened > 0 and bool(_LIST_START.match(text))


def _cells(text: str, grid: Grid) -> str:
    rows = _rows(text, grid)
    symbols = [symbol for row in rows for symbol in row]
    if 2 * sum(meaning(symbol) is None for symbol in symbols) > len(symbols) + 1:
        raise ShapeError(f"{quoted(text)} is not a board", "")
    _check_shape(rows, grid)
    return read_marks(symbols)


def _rows(text: str, grid: Grid) -> list[list[str]]:
    """The symbols of each row, or all of them as one row if the text shows no rows."""
    if _LIST_START.match(text):
        return _listed_rows(text, grid)
    lines = [line for line in text.splitlines() if line.strip(" ")]
    if len(lines) > 1:
        return drawn_rows(_without_captions(lines, grid), grid)
    line = lines[0] if lines and len(text) != grid.size else text
    fields = split_fields(line)
    if "/" in line and len(fields) < grid.size:
        return [_unpadded_row(row, grid.cols) for row in line.split("/")]
    if len(split_fields(line.strip(" "))) > grid.rows and _are_cells(fields):
        return [cell_fields(fields, grid.size)]
    return _as_rows_if_long(split_row(line, grid.size), grid)


def _are_cells(fields: list[str]) -> bool:
    """Whether the fields may be cells, rather than one whole board among empty fields."""
    filled = [meaning(field) is not None for field in fields if field.strip()]
    return any(filled) or not filled


def _unpadded_row(text: str, width: int) -> list[str]:
    return split_row(text.strip() if len(text.strip()) >= width else text, width)


def _listed_rows(text: str, grid: Grid) -> list[list[str]]:
    if opens_a_list(text):
        raise InputError("a bracket is opened and not closed")
    rest = re.split(r"[])]", text)[-1]
    if rest.strip(" \t\r\n,;"):
        raise InputError("there is more text after the list")
    rows = [split_list(items) for items in _INNERMOST_LIST.findall(text)]
    if len(rows) == grid.size and all(len(row) <= 1 for row in rows):
        return [["".join(row) for row in rows]]  # [X] [O] [ ]
    return _as_rows_if_long(rows[0], grid) if len(rows) == 1 else rows


def _as_rows_if_long(items: Sequence[str], grid: Grid) -> list[list[str]]:
    """The items as cells, unless they are whole rows, as in `XOX O.. XO.`."""
    rows = [_unpadded_row(item.strip("'\""), grid.cols) for item in items]
    long = len(items) != grid.size and any(len(row) >= grid.cols for row in rows)
    return rows if long else [list(items)]


def _without_captions(lines: list[str], grid: Grid) -> list[str]:
    """Drop the sentences above and below a drawing."""
    return [
        line
        for line in lines
        if belongs_in_drawing(line, grid) or not re.search(r"[^\W\dxoXO_]{2}", line)
    ]


def _check_shape(rows: list[list[str]], grid: Grid) -> None:
    widths = [len(row) for row in rows]
    found = sum(widths)
    if found == grid.size and widths in ([grid.size], [grid.cols] * grid.rows):
        return
    wanted = f"a {grid} board has {grid.size} cells"
    if len(set(widths)) > 1:
        listed = ", ".join(map(str, widths[:MAX_SIDE]))
        if found == grid.size:
            raise InputError(f"ragged rows: they have {listed} cells, and each needs {grid.cols}")
        raise InputError(f"{wanted}, but this has {found}, in ragged rows of {listed}")
    if len(rows) < 2:
        raise InputError(f"{wanted}, but this has {found}")
    shape = f"{widths[0]}x{len(rows)}"
    fits = max(widths[0], len(rows)) <= MAX_SIDE
    cause = f"{wanted} in {grid.rows} rows, but this has {found} in {len(rows)}"
    raise ShapeError(cause, shape) if fits else InputError(cause)
