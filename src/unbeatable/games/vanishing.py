"""In vanishing tic-tac-toe, each side keeps only its last three marks."""

import re
from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Self, final

from unbeatable.engine.errors import ImpossiblePositionError, InputError
from unbeatable.engine.game import check_move
from unbeatable.engine.view import View
from unbeatable.games.grid import EMPTY, Lines, lines_of
from unbeatable.games.gridgame import MARK, OWNER, GridGame

_LINES = lines_of(3, 3, 3)
_SYMMETRIES = [bytes(image).ljust(256) for image in _LINES.grid.symmetries]
"""For each symmetry of the board, a table for `bytes.translate` maps every cell to its image."""

_MOST_MARKS = 6
"""The board holds at most this many marks, three for each side."""

_ORDER = re.compile(r"(.*?)\s*((?:[abc][123][ ,]*)+)", re.IGNORECASE | re.DOTALL)


@final
@dataclass(frozen=True)
class Vanishing(GridGame[int]):
    """This is a position of tic-tac-toe in which a side's fourth mark removes its oldest."""

    cells: str = field(default=EMPTY * 9, kw_only=True)
    order: tuple[int, ...] = field(default=(), kw_only=True)
    """This lists the cells of both sides' marks, oldest first."""

    @property
    def _lines(self) -> Lines:
        return _LINES

    def moves(self) -> list[int]:
        return self._empty_cells()

    def play(self, cell: int, /) -> Self:
        if not self._is_open(cell):
            check_move(self, cell)
        cells = list(self.cells)
        cells[cell] = MARK[self.turn]
        if len(self.order) == _MOST_MARKS:
            cells[self.order[0]] = EMPTY
        order = (*self.order, cell)[-_MOST_MARKS:]
        return Vanishing(cells="".join(cells), order=order, turn=self.turn.other)

    def outcome(self) -> int | None:
        return OWNER.get(_LINES.holder(self.cells) or EMPTY)

    def key(self) -> Hashable:
        """Return the smallest of the mirror images and rotations of `order`.

        The sides move in turn, so the order alone shows which marks are the mover's.
        """
        if type(self).__module__ != __name__:  # A user's subclass may have no symmetry.
            return self
        return min(map(bytes(self.order).translate, _SYMMETRIES))

    @property
    def game_name(self) -> str:
        return "vanishing"

    def notation(self, cell: int, /) -> str:
        return self._grid.name(cell)

    def view(self) -> View:
        """Return the board, with a mark in lower case if its owner's next move will remove it."""
        view = self._view(
            {self.notation(cell): (cell,) for cell in self.moves()},
            f"a cell: {self._grid.cell_help}. A small x or o vanishes with its side's next move",
        )
        cells = list(view.cells)
        for cell in self.order[:-4] if self.outcome() is None else ():
            cells[cell] = replace(cells[cell], mark=cells[cell].mark.lower())
        return replace(view, cells=tuple(cells))

    def _editor_paint(self, row: int, column: int, brush: str) -> Self:
        """Return the position with one cell painted. A painted mark becomes its side's newest."""
        draft, at = super()._editor_paint(row, column, brush), row * self._grid.cols + column
        cells = draft.cells
        marks = [cell for cell in (*(c for c in self.order if c != at), at) if cells[cell] != EMPTY]

        def youth(cell: int) -> tuple[int, bool]:
            newer = marks[marks.index(cell) + 1 :]
            return -sum(cells[c] == cells[cell] for c in newer), OWNER[cells[cell]] != draft.turn

        return replace(draft, order=tuple(sorted(marks, key=youth)))

    def read_move(self, text: str, /) -> int:
        return self._read_empty_cell(str(text))

    def __str__(self) -> str:
        order = "".join(map(self._grid.name, self.order))
        return f"{self._grid.write(self.cells)} {order}" if order else super().__str__()

    def read_position(self, text: str, /) -> Self:
        ordered = _ORDER.fullmatch(str(text).strip().strip('"')[:1000])
        position = self._read_marks(ordered[1] if ordered else text)
        cells = position.cells
        taken = [cell for cell, mark in enumerate(cells) if mark != EMPTY]
        if len(taken) > _MOST_MARKS:
            raise ImpossiblePositionError(
                f"each side has three marks at most, not {len(taken)} in all"
            )
        if ordered:
            order = [self._grid.read_cell(name) for name in re.findall(r"\w\d", ordered[2])]
        elif len(taken) <= 2:
            order = sorted(taken, key=lambda cell: cells[cell] != MARK[position.turn])
        else:
            raise InputError(
                "a board alone does not say which marks are oldest; list their cells after it, "
                "oldest first, as in XO./.X./... a1b1b2"
            )
        if sorted(order) != taken or any(cells[a] == cells[b] for a, b in pairwise(order)):
            raise ImpossiblePositionError(
                "the cells after the board must be those of its marks, with X and O in turn"
            )
        turn = OWNER[cells[order[-1]]].other if order else position.turn
        position = replace(position, order=tuple(order), turn=turn)
        position._check_reachable()
        return position
