"""A position as plain data, from which every picture of it is drawn."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

Surface = Literal["lines", "chequered", "slots", "pits", "bare"]


@dataclass(frozen=True)
class Cell:
    """One place on a board."""

    mark: str = ""
    """What stands here; empty text for an empty cell."""
    owner: int = 0
    """The `Player` whose mark it is, or 0."""
    decisive: bool = False
    """Whether the cell is in a line that ended the game."""
    figure: str = ""
    """A character that pictures the mark, for where there is a font to show it."""


@dataclass(frozen=True)
class View:
    """The picture of a position: a grid of cells, and the ones to pick for each move."""

    columns: tuple[str, ...]
    """Column labels, from the left."""
    rows: tuple[str, ...]
    """Row labels, from the top."""
    cells: tuple[Cell, ...]
    """Row by row."""
    picks: Mapping[str, tuple[int, ...]]
    """For the notation of each legal move, the cells that one picks to make it; a pass has none."""
    move_help: str = "the name of a move"
    """What to type for a move."""
    edges: frozenset[tuple[int, int]] = frozenset()
    """On a board of points and lines, the neighbours that are joined, the lower number first."""
    footer: tuple[str, ...] = ()
    """Column labels under the board, where they differ from those above it."""
    surface: Surface = "lines"
    """What a picture draws under the marks. In `slots`, a mark drops down its column."""

    def has_room_for_labels(self) -> bool:
        """Whether each move has an empty cell of its own."""
        cells = {pick[0] for pick in self.picks.values() if len(pick) == 1}
        return sum(not self.cells[cell].mark for cell in cells) == len(self.picks)
