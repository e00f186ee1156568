"""This module reads one board of X and O, in whatever form it is written."""

import re
from collections.abc import Sequence
from itertools import groupby
from string import ascii_lowercase

from unbeatable.engine.budget import check_length
from unbeatable.engine.errors import ImpossiblePositionError, InputError
from unbeatable.engine.words import quoted
from unbeatable.games.cell_names import named_boards
from unbeatable.games.grid import KEYPAD, MAX_SIDE, Grid
from unbeatable.games.read_marks import (
    cell_fields,
    meaning,
    plain,
    read_marks,
    side_as_last_mark,
    side_in_words,
    split_fields,
    split_list,
    split_row,
)

_FENCE = re.compile(r"^```\w*\r?$", re.MULTILINE)
_LIST_START = re.compile(r"\s*[\w.]*[\[(]")
_DECLARATION = re.compile(
    r"""\A\s*[A-Za-z_][\w .*:<>,\[\]]*?= *(?:new [\w\[\], ]+)?\s*(?=[\w.]*[\[({"'])"""
)
"""This matches the declaration before a literal in a program, such as `char grid[3][3] = `."""
_SQUARE = str.maketrans("{}", "[]")
_INNERMOST_LIST = re.compile(r"[\[(]([^][()]*)[])]")

_ROW_LABEL = re.compile(r"\s*(\d{1,2}|[a-s])(?![\w.]) ?", re.ASCII | re.IGNORECASE)


class ShapeError(InputError):
    """The text is a board of the wrong shape, or is no board at all.

    `shape` is the shape that was found, such as `4x4`, or is empty. The game that catches this
    error adds the advice.
    """

    def __init__(self, cause: str, shape: str) -> None:
        super().__init__(cause)
        self.shape = shape


def read_board(text: str, grid: Grid) -> tuple[str, str | None]:
    """Return a written board's cells as `X`, `O` and `.`, and its side to move or else None."""
    check_length(text)
    text = _without_code(_FENCE.sub("", plain(text)).strip("\r\n"))
    if re.match(r"[\s\[]*\[[^][]*:", text):
        text = _dictionary_as_list(text, grid)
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


def _without_code(text: str) -> str:
    """Return a program's literal without its declaration and comments, and with `[]` for `{}`."""
    literal = _DECLARATION.sub("", text, count=1).translate(_SQUARE)
    if literal == text and not _LIST_START.match(text):
        return text
    return re.sub(r"(?m)(?:\s#\s|//).*|;\s*\Z", "", literal)


def _dictionary_as_list(text: str, grid: Grid) -> str:
    """Rewrite a dictionary whose keys name the cells as a list of its values, in reading order."""
    pairs = re.findall(
        r"""([\w(][\w\- ]*|\(\d, ?\d\))["']?\s*:\s*('[^']*'|"[^"]*"|[-\w.]+)""", text
    )
    keys = [key for key, _ in pairs]
    if not (boards := named_boards(keys, grid)) or len(keys) != grid.size:
        raise InputError(f"the keys of this dictionary don't name the {grid.size} cells")
    order = range(grid.size) if "".join(keys) == KEYPAD else boards[0]
    return f"[{', '.join(pairs[at][1] for at in order)}]{text.rpartition(']')[2]}"


def opens_a_list(text: str) -> bool:
    """Say whether a text starts a list that it does not close."""
    text = _without_code(text)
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
    """Return the symbols of each row, or all the symbols as one row if the text shows no rows."""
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
    """Say whether the fields may be cells, rather than one whole board among empty fields."""
    filled = [meaning(field) is not None for field in fields if field.strip()]
    return any(filled) or not filled


def _unpadded_row(text: str, width: int) -> list[str]:
    return split_row(text.strip() if len(text.strip()) >= width else text, width)


def _listed_rows(text: str, grid: Grid) -> list[list[str]]:
    """Return the symbols of each row of a board that is written as a list, or a list of lists."""
    if opens_a_list(text):
        raise InputError("a bracket is opened and not closed")
    rest = re.split(r"[])]", text)[-1]
    if rest.strip(" \t\r\n,;"):
        raise InputError("there is more text after the list")
    rows = [split_list(items) for items in _INNERMOST_LIST.findall(text)]
    if len(rows) == grid.size and all(len(row) <= 1 for row in rows):
        return [["".join(row) for row in rows]]  # Each cell has its own brackets: [X] [O] [ ].
    return _as_rows_if_long(rows[0], grid) if len(rows) == 1 else rows


def _as_rows_if_long(items: Sequence[str], grid: Grid) -> list[list[str]]:
    """Return the items as one row of cells, or as a row each if they look like `XOX O.. XO.`."""
    rows = [_unpadded_row(item.strip("'\""), grid.cols) for item in items]
    long = len(items) != grid.size and any(len(row) >= grid.cols for row in rows)
    return rows if long else [list(items)]


def _without_captions(lines: list[str], grid: Grid) -> list[str]:
    """Return a drawing's lines without the sentences above and below it."""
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


def is_rule(line: str) -> bool:
    """Say whether a line is only a horizontal rule.

    A row of empty cells, such as `---`, looks the same and so counts too.
    """
    return not line.strip("-+=_|: ") and bool(line.strip("|: "))


def is_blank_row(line: str) -> bool:
    """Say whether a line has nothing but spaces and vertical bars."""
    return not line.strip("| ")


def belongs_in_drawing(line: str, grid: Grid) -> bool:
    """Say whether a line is one part of a drawn board: a row, a rule or the column letters."""
    if is_rule(line) or _is_column_letters(line):
        return True
    if "/" in line:
        return False
    if "|" in line:
        words = line.replace("|", " ").split()
        only_cells = all(len(word) < 3 or meaning(word) is not None for word in words)
        width = len(split_row(_without_label(line), grid.cols))
        return only_cells and (width < grid.size or width <= grid.cols)
    return grid.rows > 1 and (_is_row(line, grid) or _is_row(_without_label(line), grid))


def drawn_rows(lines: Sequence[str], grid: Grid) -> list[list[str]]:
    """Return the symbols in each row of a drawing, without its rules, padding and coordinates."""
    lines = [line for line in lines if not _is_column_letters(line)]
    barred = any("|" in line for line in lines)
    texts = _between_rules(lines, grid) or [
        line
        for line in lines
        if not is_rule(line) or (("|" in line) == barred and _is_row(line, grid))
    ]
    # Column numbers may look like a row of numbered cells, but those never stand beside dots.
    dotted = grid.cols > 3 and any("." in text for text in texts)
    for end in (0, -1):
        if texts and (dotted or len(texts) > grid.rows) and is_column_numbers(texts[end]):
            del texts[end]
    labels = [match[1] if (match := _ROW_LABEL.match(text)) else "" for text in texts]
    if (_counts_up(labels) or _counts_up(labels[::-1])) and not all(
        _is_row(text, grid) for text in texts
    ):
        texts = [_without_label(text) for text in texts]
    return [split_row(text, grid.cols) for text in texts]


def _between_rules(lines: Sequence[str], grid: Grid) -> list[str] | None:
    """Return each row's line if horizontal rules divide a drawing into its rows, or else None."""
    bands = [list(band) for ruled, band in groupby(lines, is_rule) if not ruled]
    filled = [[line for line in band if not is_blank_row(line)] or band[:1] for band in bands]
    if len(filled) == grid.rows and all(len(band) == 1 for band in filled):
        return [band[0] for band in filled]
    return None


def _is_row(line: str, grid: Grid) -> bool:
    symbols = split_row(line, grid.cols)
    return len(symbols) == grid.cols and None not in map(meaning, symbols)


def is_column_numbers(line: str) -> bool:
    """Say whether a line labels columns in order: from 0, from 1 or from the letter a."""
    return _counts_up(line.replace("|", " ").split())


def _is_column_letters(line: str) -> bool:
    labels = line.replace("|", " ").split()
    return _counts_up(labels) and labels[0] in "aA"


def _counts_up(labels: Sequence[str]) -> bool:
    """Say whether labels run in order from 0, from 1 or from the letter a."""
    count = len(labels)
    runs = (range(count), range(1, count + 1), ascii_lowercase[:count])
    return count > 0 and [label.lower() for label in labels] in [list(map(str, r)) for r in runs]


def _without_label(line: str) -> str:
    match = _ROW_LABEL.match(line)
    return line[match.end() :] if match else line
