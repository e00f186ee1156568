"""Finds the rows in a board that is drawn over several lines."""

import re
from collections.abc import Sequence
from itertools import groupby
from string import ascii_lowercase

from unbeatable.games.grid import Grid
from unbeatable.games.reading.marks import meaning
from unbeatable.games.reading.rows import split_row

_ROW_LABEL = re.compile(r"\s*(\d{1,2}|[a-s])(?![\w.]) ?", re.ASCII | re.IGNORECASE)


def is_rule(line: str) -> bool:
    """Whether the line is only strokes. It may still be a row of empty cells, such as `---`."""
    return not line.strip("-+=_|: ") and bool(line.strip("|: "))


def is_blank_row(line: str) -> bool:
    return not line.strip("| ")


def belongs_in_drawing(line: str, grid: Grid) -> bool:
    """Whether the line is a row, a rule or the column letters, and so not a whole board."""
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
    """The symbols of each row, without the rules, the padding and the coordinates."""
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
    """The one line with marks in each band, if the rules divide the drawing into its rows."""
    bands = [list(band) for ruled, band in groupby(lines, is_rule) if not ruled]
    filled = [[line for line in band if not is_blank_row(line)] or band[:1] for band in bands]
    if len(filled) == grid.rows and all(len(band) == 1 for band in filled):
        return [band[0] for band in filled]
    return None


def _is_row(line: str, grid: Grid) -> bool:
    symbols = split_row(line, grid.cols)
    return len(symbols) == grid.cols and None not in map(meaning, symbols)


def is_column_numbers(line: str) -> bool:
    return _counts_up(line.replace("|", " ").split())


def _is_column_letters(line: str) -> bool:
    labels = line.replace("|", " ").split()
    return _counts_up(labels) and labels[0] in "aA"


def _counts_up(labels: Sequence[str]) -> bool:
    count = len(labels)
    runs = (range(count), range(1, count + 1), ascii_lowercase[:count])
    return count > 0 and [label.lower() for label in labels] in [list(map(str, r)) for r in runs]


def _without_label(line: str) -> str:
    match = _ROW_LABEL.match(line)
    return line[match.end() :] if match else line
