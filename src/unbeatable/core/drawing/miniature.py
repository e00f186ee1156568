"""A position in as little text as will show it."""

from typing import Any

from unbeatable.core.drawing.lettering import block, clipped, columns, printable
from unbeatable.core.game import Game
from unbeatable.core.rules import overrides

_LONGEST_IN_A_TITLE = 100


def where(position: Game[Any]) -> str:
    """The position, if one short line holds it, and its game."""
    text = str(position)
    fits = len(text) <= _LONGEST_IN_A_TITLE and "\n" not in text
    return f"{printable(text) + ' ' if fits else ''}in {clipped(position.game_name)}"


def miniature(position: Game[Any]) -> list[str]:
    """Lines of one width. They leave out whose turn it is, unless the game's own text says so."""
    if view := position.view():
        empty = "" if view.surface in ("pits", "bare") else "."
        width, cols = max(1, *(columns(cell.mark) for cell in view.cells)), len(view.columns)
        marks = [(cell.mark or empty).rjust(width) for cell in view.cells]
        return [" ".join(marks[start : start + cols]) for start in range(0, len(marks), cols)]
    text = str(position)
    lines = block(text if overrides(position, "__str__") else text.removesuffix(" turn=MIN"))
    width = max(map(columns, lines), default=0)
    return [line + " " * (width - columns(line)) for line in lines]
