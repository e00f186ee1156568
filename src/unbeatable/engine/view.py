"""A position as plain data, from which every picture of it is drawn."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass
from typing import Literal

Surface = Literal["lines", "chequered", "slots", "pits", "heaps"]


@dataclass(frozen=True)
class Cell:
    """One place on a board.

    mark: what stands here; empty text for an empty cell.
    owner: the `Player` whose mark it is, or 0.
    decisive: whether the cell is in a line that ended the game.
    figure: a character that pictures the mark, for where there is a font to show it.
    """

    mark: str = ""
    owner: int = 0
    _: KW_ONLY
    decisive: bool = False
    figure: str = ""


@dataclass(frozen=True)
class View:
    """The picture of a position: a grid of cells, and the ones to pick for each move.

    columns, rows: their labels, from the left and from the top.
    cells: row by row. A cell's number is its place here: row * len(columns) + column.
    picks: for the notation of each legal move, the numbers of the cells to tap: one to place a
        piece, as in {"b1": (1,)}; two to slide one; none for a pass.
    move_help: what to type for a move.
    edges: on a board of points, the pairs of neighbours that are joined, the lower number first.
    footer: column labels under the board, where they differ from those above it.
    surface: `lines` between the cells; `chequered`; `slots`, down which a mark drops; `pits`,
        whose marks count seeds; or `heaps`, a row of sticks for each, as in Nim.
    """

    columns: tuple[str, ...]
    rows: tuple[str, ...]
    cells: tuple[Cell, ...]
    picks: Mapping[str, tuple[int, ...]]
    _: KW_ONLY
    move_help: str = "the name of a move"
    edges: frozenset[tuple[int, int]] = frozenset()
    footer: tuple[str, ...] = ()
    surface: Surface = "lines"


def has_room_for_labels(view: View | None) -> bool:
    """Whether each legal move has an empty cell of its own, in which to write its value."""
    if view is None:
        return False
    cells = {pick[0] for pick in view.picks.values() if len(pick) == 1}
    return sum(not view.cells[cell].mark for cell in cells) == len(view.picks)
