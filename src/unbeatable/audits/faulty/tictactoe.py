"""Faulty solvers for tic-tac-toe, whose boards are nine characters here."""

from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import Any

from unbeatable.audits.faulty.model import Model, Places, any_move, top
from unbeatable.core.game import Game
from unbeatable.games.grid import EMPTY
from unbeatable.games.gridgame import MARK
from unbeatable.games.mnk import MNK, TicTacToe

_OTHER = {"X": "O", "O": "X"}

Judge = Callable[[str], str | None]
"""Says which mark has won."""

_ROWS = [slice(start, start + 3) for start in (0, 3, 6)]
_COLUMNS = [slice(start, 9, 3) for start in range(3)]
_DIAGONALS = [slice(0, 9, 4), slice(2, 7, 2)]
_LINES = _ROWS + _COLUMNS + _DIAGONALS


def _first_winner(lines: list[slice], stops_at: str = "") -> Judge:
    def winner(cells: str) -> str | None:
        for line in lines:
            if cells[line] in ("XXX", "OOO", stops_at):
                return None if cells[line] == stops_at else cells[line][0]
        return None

    return winner


_winner = _first_winner(_LINES)


def _loser(cells: str) -> str | None:
    return _OTHER.get(_winner(cells) or "")


@cache
def _bad_judges() -> list[Model]:
    judges: list[tuple[str, Judge]] = []
    in_turn = [line for pair in zip(_ROWS, _COLUMNS, strict=True) for line in pair]
    for straight in _ROWS + _COLUMNS, _COLUMNS + _ROWS, in_turn:
        for order in straight + _DIAGONALS, _DIAGONALS + straight:
            fault = "stops at a line of three empty cells, and so misses a later line"
            judges.append((fault, _first_winner(order, stops_at=EMPTY * 3)))
    overlooked = {
        "the diagonals": _DIAGONALS,
        "the columns": _COLUMNS,
        "the rows": _ROWS,
        "the last row and column": [_ROWS[2], _COLUMNS[2]],
    }
    for line in _LINES:
        first, _, last = map(TicTacToe().notation, range(9)[line])
        overlooked[f"the line from {first} to {last}"] = [line]
    for words, lines in overlooked.items():
        judges.append((f"overlooks {words}", _first_winner([x for x in _LINES if x not in lines])))
    judges.append(("calls every full board a draw", lambda c: _winner(c) if EMPTY in c else None))
    advice = "Check how the search tells that someone has won, on the boards of the losing game."
    return [
        Model("misses some wins", f"a solver whose winner test {fault}", advice, _Search(by).moves)
        for fault, by in judges
    ]


class _Search:
    """Minimax with its own idea of who has won."""

    def __init__(self, judge: Judge, helped: bool = False) -> None:
        self._judge, self._helped = judge, helped
        self._score = cache(self._search)

    def _search(self, cells: str, mover: str, bot: str) -> int:
        if winner := self._judge(cells):
            return 1 if winner == bot else -1
        scores = [self._score(child, _OTHER[mover], bot) for child in _children(cells, mover)]
        return (max if mover == bot or self._helped else min)(scores, default=0)

    def moves(self, position: Game[Any], swap: bool = False, again: bool = False) -> Places:
        assert isinstance(position, MNK)
        bot = _OTHER[MARK[position.turn]] if swap else MARK[position.turn]
        mover = bot if again else _OTHER[bot]
        return top([self._score(child, mover, bot) for child in _children(position.cells, bot)])


_SOUND, _CONTRARY, _HELPED = _Search(_winner), _Search(_loser), _Search(_winner, helped=True)
"""A class of bots shares what these have searched."""


def _children(cells: str, mark: str) -> list[str]:
    return [cells[:at] + mark + cells[at + 1 :] for at, held in enumerate(cells) if held == EMPTY]


def _blocks_first(position: Game[Any]) -> Places:
    assert isinstance(position, MNK)
    mine = MARK[position.turn]
    for mark in _OTHER[mine], mine:
        children = _children(position.cells, mark)
        if places := {place for place, child in enumerate(children) if _winner(child)}:
            return places
    return any_move(position)


MOVES_TWICE = "gives itself the turn after its own move too"
WRONG_SIDED: dict[str, Callable[[Game[Any]], Places]] = {
    "searches as if it were the other side's turn": partial(_SOUND.moves, swap=True),
    "scores every win as a loss": _CONTRARY.moves,
    MOVES_TWICE: partial(_SOUND.moves, again=True),
}


def models() -> Iterator[Model]:
    yield from _bad_judges()
    yield Model(
        "expects its opponent to help",
        "a search that takes the best score for the bot at every level",
        "On the opponent's turns, take the worst score for the bot, not the best.",
        _HELPED.moves,
    )
    yield Model(
        "misses some wins",
        "a player who blocks before looking for a win",
        "Check for a win first, and for a block after that.",
        _blocks_first,
    )
