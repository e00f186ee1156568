"""A `View` describes a position as plain data, from which every picture of it is drawn."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass
from typing import Literal

Surface = Literal["lines", "crossings", "chequered", "slots", "pits", "heaps"]
Colour = Literal[
    "red", "orange", "yellow", "green", "blue", "purple", "pink", "brown", "black", "white"
]


@dataclass(frozen=True)
class Cell:
    """A cell is one square, point or pit of a board.

    - `mark` is the text of what stands in the cell. It is empty for an empty cell.
    - `owner` is the `Player` who owns the mark, or 0 if nobody does.
    - `decisive` is true if the cell is in a line that ended the game.
    - `figure` is a character that pictures the mark. It is used where a font can show it.
    """

    mark: str = ""
    owner: int = 0
    _: KW_ONLY
    decisive: bool = False
    figure: str = ""


@dataclass(frozen=True)
class View:
    """A view describes a position as a grid of cells, and says which cells to pick for each move.

    - `columns` and `rows` hold the labels of the grid, from the left and from the top.
    - `cells` lists the cells row by row. A cell's number is its index in that list, which is
      row * len(columns) + column.
    - `picks` maps the notation of each legal move to the numbers of the cells to tap. Placing a
      piece takes one cell, as in {"b1": (1,)}. Sliding a piece takes two, and a pass takes none.
    - `move_help` tells a player what to type for a move.
    - `edges` holds the pairs of points that a line joins, each with the lower number first.
    - `footer` holds the column labels under the board, if they differ from those above it.
    - `surface` chooses the style. `lines` draws lines between the cells, `crossings` draws a Go
      board, and `chequered` draws a chessboard. In `slots`, a mark drops down its column. In
      `pits`, a mark is a count of seeds. `heaps` draws a row of sticks for each heap, as in Nim.
    - `blocks` gives the columns and the rows of one block, as (3, 3) does for Sudoku. The lines
      between blocks are heavier.
    - `block_marks` has a `Cell` for each block, row by row, which is drawn large over that block.
    - `colours` names the colours of MAX and MIN. If it is left out and both players are named after
      colours, they get those.
    - `status` is a line of text to show with the board, such as the pieces that are still in hand.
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
    blocks: tuple[int, int] | None = None
    block_marks: tuple[Cell, ...] = ()
    colours: tuple[Colour, Colour] | None = None
    status: str = ""


def colour_of(view: View, owner: int) -> Colour | None:
    """Return the colour that a view names for a player, or None if the usual one is wanted."""
    return view.colours[owner < 0] if view.colours and owner else None


def cells_in_play(view: View) -> list[int]:
    """Return the empty cells on which a mark may be placed, if the rules allow only some of them.

    A picture marks these cells. It needs no marks where any empty cell will do, or where the
    surface shows the moves by itself.
    """
    empty = {at for at, cell in enumerate(view.cells) if not cell.mark}
    allowed = empty & {pick[0] for pick in view.picks.values() if len(pick) == 1}
    is_a_grid = view.surface in ("lines", "crossings", "chequered")
    return sorted(allowed) if is_a_grid and allowed != empty else []


def has_room_for_labels(view: View | None) -> bool:
    """Say whether each legal move has an empty cell of its own, in which to write its value."""
    if view is None:
        return False
    cells = {pick[0] for pick in view.picks.values() if len(pick) == 1}
    return sum(not view.cells[cell].mark for cell in cells) == len(view.picks)
