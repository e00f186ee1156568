"""This module draws a `View` as text: small for a node of a tree, or large for the terminal."""

import re
from collections.abc import Callable, Collection, Sequence
from operator import add

from unbeatable.engine.view import View
from unbeatable.trees.draw.widths import block, padded, text_width

Faint = Callable[[str], str]
"""A `Faint` function dims the text of the grid and the coordinates, so the marks stand out."""

_LARGEST_BOXED = 10
_STYLE_CODE = re.compile(r"\x1b\[[0-9;]*m")


def miniature(
    view: View | None, text: str, labelled: bool = False, latest: Collection[int] = ()
) -> list[str]:
    """Return a position as a few lines of equal width: its board, or `text` if it has no view.

    A `labelled` board has its coordinates, and brackets round the `latest` cells.
    """
    if view:
        return _small_board(view, labelled and view.surface in ("lines", "slots"), latest)
    lines = block(text)
    width = max(map(text_width, lines), default=0)
    return [padded(line, width) for line in lines]


def large_board(view: View, texts: Sequence[str], faint: Faint) -> str:
    """Draw a board as text, with its grid and coordinates.

    `texts` fill the cells, and may contain colour codes.
    """
    if view.edges:
        lines = _points(view, texts, faint)
    elif max(len(view.columns), len(view.rows)) <= _LARGEST_BOXED:
        lines = _boxes(view, texts, faint)
    else:
        lines = _dots(view, texts, faint)
    return "\n".join(line.rstrip() for line in lines)


def _small_board(view: View, labelled: bool, latest: Collection[int]) -> list[str]:
    """Return the lines of a compact board that has no grid.

    A board whose marks drop into columns always keeps the columns' labels, since they name the
    moves.
    """
    empty, cols = "" if view.surface in ("pits", "heaps") else ".", len(view.columns)
    heading = list(view.columns) if labelled or view.surface == "slots" else []
    texts = [*heading, *(cell.mark or empty for cell in view.cells)]
    width = max(1, *map(text_width, texts))
    texts = [" " * (width - text_width(text)) + text for text in texts]
    rows = _in_blocks(texts, cols)
    if not labelled:
        across, down = view.blocks or (cols, len(rows))
        lines = ["|".join(map(" ".join, _in_blocks(row, across))) for row in rows]
        for at in reversed(range(len(heading) // cols + down, len(rows), down)):
            lines.insert(at, "-" * text_width(lines[0]))
        return lines

    lines, margin = [], max(map(text_width, view.rows))
    for number, (label, row) in enumerate(zip(["", *view.rows], rows, strict=True), -1):
        gaps = [" "] * (cols + 1)
        for column in (cell % cols for cell in latest if cell // cols == number):
            gaps[column : column + 2] = "[]"
        lines.append(padded(label, margin) + "".join(map(add, gaps, [*row, ""])))
    return lines


def _boxes(view: View, texts: Sequence[str], faint: Faint) -> list[str]:
    """Return the lines of a board that has a box round each cell."""
    width = max(3, *map(_width, [*texts, *view.columns])) | 1

    def heading(labels: Sequence[str]) -> str:
        return "     " + faint(" ".join(_centred(label, width) for label in labels).rstrip())

    def joined(cells: Sequence[str], light: str, heavy: str) -> str:
        """Join a row's cells, with the heavy sign between blocks."""
        return heavy.join(light.join(block) for block in _in_blocks(cells, across))

    def rule(signs: str) -> str:
        left, line, light, heavy, right = tuple(signs)
        return "    " + faint(
            left + joined([line * width] * len(view.columns), light, heavy) + right
        )

    across, down = view.blocks or (len(view.columns), len(view.rows))
    lines, bar = [heading(view.columns)], faint("│")
    for index, (label, row) in enumerate(_rows(view, texts)):
        cells = joined([_centred(text, width) for text in row], bar, "║")
        lines += [
            rule("┌─┬╥┐" if not index else "├─┼╫┤" if index % down else "╞═╪╬╡"),
            faint(f"{label:>3} ") + bar + cells + bar,
        ]
    return [*lines, rule("└─┴╨┘"), *([heading(view.footer)] if view.footer else [])]


def _in_blocks(cells: Sequence[str], size: int) -> list[Sequence[str]]:
    return [cells[start : start + size] for start in range(0, len(cells), size)]


def _points(view: View, texts: Sequence[str], faint: Faint) -> list[str]:
    """Return the lines of a board that is drawn as points joined by edges."""
    cols, width = len(view.columns), max(3, *map(_width, texts)) | 1

    def edge(start: int, end: int, sign: str) -> str:
        return faint(sign) if (start, end) in view.edges else " " * len(sign)

    lines = ["     " + faint("   ".join(_centred(label, width) for label in view.columns).rstrip())]
    for row, (label, points) in enumerate(_rows(view, texts)):
        level, below = faint(f"{label:>3}  "), " " * 5
        for at, text in enumerate(points, row * cols):
            level += _centred(text or faint("·"), width) + edge(at, at + 1, "─" * 3)
            slope = edge(at, at + cols + 1, "╲").strip() or edge(at + 1, at + cols, "╱")
            below += _centred(edge(at, at + cols, "│"), width) + _centred(slope, 3)
        lines += [level, below]
    return lines[:-1]


def _dots(view: View, texts: Sequence[str], faint: Faint) -> list[str]:
    """Return the lines of a board with a dot for each empty cell, and no grid, to save room."""
    width = max(map(_width, [*texts, *view.columns])) | 1

    def line(label: str, row: Sequence[str]) -> str:
        cells = (_centred(text or faint("·"), width) for text in row)
        return faint(f"{label:>3} ") + " ".join(cells)

    heading = line("", [faint(label) for label in view.columns])
    return [heading, *(line(label, row) for label, row in _rows(view, texts))]


def _rows(view: View, texts: Sequence[str]) -> list[tuple[str, Sequence[str]]]:
    """Return each row's label, with the texts of its cells."""
    cols = len(view.columns)
    return [(label, texts[row * cols : (row + 1) * cols]) for row, label in enumerate(view.rows)]


def _width(text: str) -> int:
    """Return the number of columns that a text fills, without counting its colour codes."""
    return text_width(_STYLE_CODE.sub("", text))


def _centred(text: str, width: int) -> str:
    gap = width - _width(text)
    return " " * ((gap + 1) // 2) + text + " " * (gap // 2)
