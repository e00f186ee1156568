"""In Achi and Tapatan, players place a few pieces on a 3x3 board, then slide them into a line."""

import re
from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import ClassVar, Self

from unbeatable.engine.errors import InputError
from unbeatable.engine.game import Player, check_move
from unbeatable.engine.view import View
from unbeatable.engine.words import listed, quoted
from unbeatable.games.grid import EMPTY, Lines, lines_of
from unbeatable.games.gridgame import MARK, OWNER, GridGame

AchiMove = tuple[int, ...]
"""A move has one cell to place a piece, two cells to slide one, or no cells to pass."""

_LINES = lines_of(3, 3, 3)
_EDGES = frozenset(pair for line in _LINES.all for pair in pairwise(line))
_SLIDES = sorted(_EDGES | {(end, start) for start, end in _EDGES})
_SLIDE = re.compile(r"(.+?) ?(?:->|[-–>]|to) ?(.+)|([a-z]\d|\d) ?([a-z]\d|\d)")


@dataclass(frozen=True)
class Achi(GridGame[AchiMove]):
    """In Achi each side places four pieces, and then slides them until three are in a line.

    Positions can repeat once the pieces slide, so the game is solved by retrograde analysis.
    """

    pieces: ClassVar[int] = 4

    cells: str = field(default=EMPTY * 9, kw_only=True)

    @property
    def _lines(self) -> Lines:
        return _LINES

    @property
    def _placing(self) -> bool:
        return self.cells.count(MARK[self.turn]) < self.pieces

    def moves(self) -> list[AchiMove]:
        if self._placing:
            return [(cell,) for cell in self._empty_cells()]
        cells, mark = self.cells, MARK[self.turn]
        slides: list[AchiMove] = [
            (a, b) for a, b in _SLIDES if cells[a] == mark and cells[b] == EMPTY
        ]
        return slides or [()]

    def play(self, move: AchiMove, /) -> Self:
        check_move(self, move)
        cells = list(self.cells)
        if move:
            cells[move[0]] = EMPTY
            cells[move[-1]] = MARK[self.turn]
        return replace(self, cells="".join(cells), turn=Player(-self.turn))

    def outcome(self) -> int | None:
        return OWNER.get(_LINES.holder(self.cells) or EMPTY)

    def key(self) -> Hashable:
        if type(self) in (Achi, Tapatan):
            return self._grid.canonical(self.cells) + MARK[self.turn]
        return self

    @property
    def game_name(self) -> str:
        return type(self).__name__.lower()

    def notation(self, move: AchiMove, /) -> str:
        return "-".join(map(self._grid.name, move)) or "pass"

    def view(self) -> View:
        picks = {self.notation(move): move for move in self.moves()}
        help_ = f"a cell to place a piece ({self._grid.cell_help}), or a slide such as a1-b2"
        return replace(self._view(picks, help_), edges=_EDGES)

    def read_move(self, text: str, /) -> AchiMove:
        typed, legal, mark = " ".join(str(text).lower().split()), self.moves(), MARK[self.turn]
        if typed == "pass" or legal == [()]:
            if typed != "pass":
                raise InputError(f"{mark} has no slide, so type pass")
            if legal != [()]:
                raise InputError(f"{mark} may pass only when no piece can move")
            return ()
        if self._placing:
            if re.fullmatch(r"\w+-\w+", typed):
                raise InputError(f"{mark} must place all {self.pieces} pieces before sliding one")
            return (self._read_empty_cell(text),)

        if not (slide := _SLIDE.fullmatch(typed)):
            options = listed([self.notation(move) for move in legal])
            raise InputError(f"{quoted(text)} is not a slide; try {options}")
        start = self._grid.read_cell(slide[1] or slide[3])
        if self.cells[start] != mark:
            raise InputError(f"{mark} has no piece on {self._grid.name(start)}")
        move = start, self._read_empty_cell(slide[2] or slide[4])
        if move not in legal:
            raise InputError(f"{self.notation(move)} is not one step along a line")
        return move

    def _why_unreachable(self) -> str | None:
        for mark in OWNER:
            if (count := self.cells.count(mark)) > self.pieces:
                return f"it has {count} {mark}, but each side has only {self.pieces} pieces"
        return super()._why_unreachable()

    def __str__(self) -> str:
        return f"{self._grid.write(self.cells)} {MARK[self.turn]}"


@dataclass(frozen=True)
class Tapatan(Achi):
    """Tapatan is Achi with three pieces for each side."""

    pieces: ClassVar[int] = 3
