"""A position as plain data, from which every picture of it is drawn."""

from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True)
class Cell:
    mark: str = ""
    """What stands here; empty text for an empty cell."""
    owner: int = 0
    """The `Player` whose mark it is, or 0."""
    decisive: bool = False
    """Whether the cell is in a line that ended the game."""


@dataclass(frozen=True)
class View:
    columns: tuple[str, ...]
    """Column labels, from the left."""
    rows: tuple[str, ...]
    """Row labels, from the top."""
    cells: tuple[Cell, ...]
    """Row by row."""
    targets: Mapping[str, int]
    """For the notation of each legal move, the cell that one picks to make it."""
