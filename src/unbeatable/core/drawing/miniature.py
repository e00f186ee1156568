"""A position in as little text as will show it."""

from collections.abc import Collection
from operator import add
from typing import Any

from unbeatable.core.drawing.lettering import block, clipped, columns, padded, printable
from unbeatable.core.game import Game
from unbeatable.core.rules import overrides
from unbeatable.core.view import View

_LONGEST_IN_A_TITLE = 100


def where(position: Game[Any]) -> str:
    """The position, if one short line holds it, and its game."""
    text = str(position)
    fits = len(text) <= _LONGEST_IN_A_TITLE and "\n" not in text
    return f"{printable(text) + ' ' if fits else ''}in {clipped(position.game_name)}"


def miniature(
    position: Game[Any], labelled: bool = False, latest: Collection[int] = ()
) -> list[str]:
    """Lines of one width. They leave out whose turn it is, unless the game's own text says so.

    A `labelled` board has its coordinates, and brackets round the `latest` cells.
    """
    if view := position.view():
        return _board(view, labelled and view.surface in ("lines", "slots"), latest)
    text = str(position)
    lines = block(text if overrides(position, "__str__") else text.removesuffix(" turn=MIN"))
    width = max(map(columns, lines), default=0)
    return [padded(line, width) for line in lines]


def _board(view: View, labelled: bool, latest: Collection[int]) -> list[str]:
    """Columns into which marks drop always have their labels, since those are the moves."""
    empty, cols = "" if view.surface in ("pits", "heaps") else ".", len(view.columns)
    heading = list(view.columns) if labelled or view.surface == "slots" else []
    texts = [*heading, *(cell.mark or empty for cell in view.cells)]
    width = max(1, *map(columns, texts))
    texts = [" " * (width - columns(text)) + text for text in texts]
    rows = [texts[start : start + cols] for start in range(0, len(texts), cols)]
    if not labelled:
        return [" ".join(row) for row in rows]

    lines, margin = [], max(map(columns, view.rows))
    for number, (label, row) in enumerate(zip(["", *view.rows], rows, strict=True), -1):
        gaps = [" "] * (cols + 1)
        for column in (cell % cols for cell in latest if cell // cols == number):
            gaps[column : column + 2] = "[]"
        lines.append(padded(label, margin) + "".join(map(add, gaps, [*row, ""])))
    return lines
