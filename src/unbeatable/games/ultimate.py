"""In Ultimate tic-tac-toe, each move sends the opponent to one of nine small boards."""

import re
from dataclasses import dataclass, field, replace
from functools import cache
from random import Random
from typing import Self, final

from unbeatable.engine.errors import InputError
from unbeatable.engine.game import check_move
from unbeatable.engine.view import Cell, View
from unbeatable.games.grid import EMPTY, Lines, lines_of
from unbeatable.games.gridgame import MARK, OWNER, GridGame

_SMALL = lines_of(3, 3, 3)
_DRAWN = "="
"""This stands for a small board that is full and has no line."""

_NAMES = (
    *("top-left", "top", "top-right"),
    *("left", "centre", "right"),
    *("bottom-left", "bottom", "bottom-right"),
)
_NAME = re.compile(r"\b(?:(?:top|bottom)(?:[- ](?:left|right))?|left|right|cent(?:re|er))\b", re.I)

_CELLS = [
    [board // 3 * 27 + board % 3 * 3 + spot // 3 * 9 + spot % 3 for spot in range(9)]
    for board in range(9)
]
"""This lists the cells of each small board. A cell's index within its board is its *spot*."""

_PLACE = {cell: (board, spot) for board in range(9) for spot, cell in enumerate(_CELLS[board])}


@cache
def _state_of(board: str) -> str:
    """Return the mark that has won a 3x3 board, `_DRAWN`, or `EMPTY` if the board is still open."""
    return _SMALL.holder(board) or (EMPTY if EMPTY in board else _DRAWN)


@cache
def _free_spots(board: str) -> tuple[int, ...]:
    """Return the spots that can be played on a 3x3 board. A finished board has none."""
    is_open = _state_of(board) == EMPTY
    return tuple(spot for spot, mark in enumerate(board) if is_open and mark == EMPTY)


@final
@dataclass(frozen=True)
class Ultimate(GridGame[int]):
    """This is a position of Ultimate tic-tac-toe. A move is a cell of the whole 9x9 grid."""

    cells: str = field(default=EMPTY * 81, kw_only=True)
    target: int | None = field(default=None, kw_only=True)
    """The mover must play on this small board. It is None if any open board may be chosen."""

    @property
    def _lines(self) -> Lines:
        return lines_of(9, 9, 3)

    def _boards(self) -> list[str]:
        """Return the marks of each small board."""
        cells, corners = self.cells, (board[0] for board in _CELLS)
        return [cells[c : c + 3] + cells[c + 9 : c + 12] + cells[c + 18 : c + 21] for c in corners]

    def _large_board(self) -> str:
        """Return the 3x3 board that the states of the small boards make."""
        return "".join(map(_state_of, self._boards()))

    def moves(self) -> list[int]:
        return sorted(_moves_on(self._boards(), self.target))

    def play(self, cell: int, /) -> Self:
        check_move(self, cell)
        marked = replace(self, cells=self._with(cell, MARK[self.turn]), turn=self.turn.other)
        return marked._sent_to(_PLACE[cell][1])

    def _sent_to(self, board: int | None) -> Self:
        """Return this position with a small board as its target, if that board is still open."""
        is_open = board is not None and self._large_board()[board] == EMPTY
        return replace(self, target=board if is_open else None)

    def outcome(self) -> int | None:
        state = _state_of(self._large_board())
        return None if state == EMPTY else OWNER.get(state, 0)

    def _hook_play_out(self, random: Random) -> tuple[int, list[tuple[int, int]]]:
        boards, large, target = self._boards(), self._large_board(), self.target
        side, played = int(self.turn), []
        while (state := _state_of(large)) == EMPTY:
            played.append((side, cell := random.choice(_moves_on(boards, target))))
            at, spot = _PLACE[cell]
            boards[at] = boards[at][:spot] + ("X" if side > 0 else "O") + boards[at][spot + 1 :]
            large = large[:at] + _state_of(boards[at]) + large[at + 1 :]
            side, target = -side, spot if large[spot] == EMPTY else None
        return OWNER.get(state, 0), played

    def _hook_is_small(self) -> bool:
        return False

    # The methods below read, write and draw positions and moves.

    @property
    def game_name(self) -> str:
        return "ultimate"

    def notation(self, cell: int, /) -> str:
        return self._grid.name(cell)

    def read_move(self, text: str, /) -> int:
        cell = self._read_empty_cell(str(text))
        if cell not in self.moves():
            where = "a board that is still open"
            where = where if self.target is None else f"the {_NAMES[self.target]} board"
            raise InputError(f"{self.notation(cell)} can't be played; choose a cell of {where}")
        return cell

    def view(self) -> View:
        large = self._large_board()
        decisive = {at for mark in OWNER for line in _SMALL.filled(large, mark) for at in line}
        status = "Any open board" if self.target is None else f"The {_NAMES[self.target]} board"
        return replace(
            self._view({self.notation(cell): (cell,) for cell in self.moves()}),
            blocks=(3, 3),
            block_marks=tuple(
                Cell(mark, OWNER[mark], decisive=at in decisive) if mark in OWNER else Cell()
                for at, mark in enumerate(large)
            ),
            status=f"{status} is in play." if self.outcome() is None else "",
        )

    def _filled(self, mark: str) -> list[range]:
        """Return no lines, since the line that ends this game is made of boards and not cells."""
        return []

    def _why_unreachable(self) -> str | None:
        large = self._large_board()
        for name, board in zip(_NAMES, self._boards(), strict=True):
            if all(_SMALL.filled(board, mark) for mark in OWNER):
                return f"both X and O have a line on the {name} board"
        if _SMALL.filled(large, MARK[self.turn]):
            return f"a move was made after {MARK[self.turn]} had won"
        return super()._why_unreachable()

    def _editor_paint(self, row: int, column: int, brush: str) -> Self:
        """Paint one cell. A new mark sets the target, as it would if it were played."""
        painted = super()._editor_paint(row, column, brush)
        return painted._sent_to(_PLACE[9 * row + column][1] if brush in OWNER else None)

    def __str__(self) -> str:
        board = super().__str__()
        return board if self.target is None else f"{board} {_NAMES[self.target]}"

    def read_position(self, text: str, /) -> Self:
        names = _NAME.findall(str(text))
        if len(names) > 1:
            raise InputError("a position names at most one board, on which the next move is due")
        marked = self._read_marks(_NAME.sub("", str(text)))
        name = "".join(names).lower().replace(" ", "-").replace("center", "centre")
        position = marked._sent_to(_NAMES.index(name) if name else None)
        position._check_reachable()
        return position


def _moves_on(boards: list[str], target: int | None) -> list[int]:
    """Return the free cells of the target board, or of every open board if there is no target."""
    allowed = range(9) if target is None else (target,)
    return [_CELLS[at][spot] for at in allowed for spot in _free_spots(boards[at])]
