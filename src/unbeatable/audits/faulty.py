"""Solvers with the usual faults, whose moves a bot's can be compared with."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from typing import Any, NamedTuple

from unbeatable.audits.values import Values, Worth
from unbeatable.core.game import Game, Player
from unbeatable.core.result import in_plies
from unbeatable.games.grid import EMPTY, KEYPAD
from unbeatable.games.gridgame import MARK
from unbeatable.games.mnk import MNK, TicTacToe

_DEEPEST = 12
_OTHER = {"X": "O", "O": "X"}

Places = set[int]
"""Moves, by their places among the legal ones."""
Judge = Callable[[str], str | None]
"""Says which mark has won."""


class Model(NamedTuple):
    name: str
    solver: str
    """The words that complete `each of its moves is one that ... might make`."""
    advice: str
    moves: Callable[[Game[Any]], Places]
    better: Callable[[Game[Any]], Places] | None = None
    """The moves of the solver that is one step better, if that is not the perfect one."""
    is_random: bool = False
    """If so, the bot must have several moves wherever this solver may err."""


def best_moves(values: Values, position: Game[Any]) -> Places:
    """By the outcome alone."""
    return _top([worth.sign for worth in values.of_moves(position)])


def _top(scores: Sequence[int]) -> Places:
    best = max(scores)
    return {place for place, score in enumerate(scores) if score == best}


def models(start: Game[Any], values: Values) -> Iterator[Model]:
    is_tictactoe = type(start) is TicTacToe
    advice = "If it is meant to search, a random choice sometimes takes the place of the search."
    yield Model("plays at random", "a random player", advice, _any_move, is_random=True)
    yield Model(
        "opens at random",
        "a solver that makes its first move at random",
        "Search for the first move too: not every opening is safe.",
        partial(_any_opening, start, values),
        is_random=True,
    )
    if isinstance(start, MNK):
        yield from _blind(start)
    yield from _wrong_sided(start, values, is_tictactoe)
    for plies in range(1, _DEEPEST + 1):
        yield Model(
            f"looks only {in_plies(plies)} ahead",
            f"a search that stops after {in_plies(plies)}",
            "Search to the end of the game: look for a depth limit, or a return that comes early.",
            partial(_short_sighted, values, plies),
            partial(_short_sighted, values, plies + 1),
        )
    if is_tictactoe:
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


def _any_move(position: Game[Any]) -> Places:
    return set(range(len(list(position.moves()))))


def _any_opening(start: Game[Any], values: Values, position: Game[Any]) -> Places:
    replies = (child for child, _ in values.children(start) if child.turn != start.turn)
    return _any_move(position) if position in (start, *replies) else best_moves(values, position)


def _blind(start: MNK) -> Iterator[Model]:
    cells = list(range(start.grid.size))
    orders = [cells, cells[::-1]]
    if start.grid.numbered:
        orders.append([KEYPAD.index(key) for key in sorted(KEYPAD)])

    def first_free(order: list[int], position: Game[Any]) -> Places:
        free = list(position.moves())
        return {free.index(min(free, key=order.index))}

    for order in orders:
        yield Model(
            "takes the first free cell",
            f"a player who takes the first free cell from {start.notation(order[0])} on",
            "It may not recognise the marks that it is given, so check the board as it was passed "
            "(--marks sets them). If that is right, all its moves probably get the same score.",
            partial(first_free, order),
        )


def _wrong_sided(start: Game[Any], values: Values, is_tictactoe: bool) -> Iterator[Model]:
    def worst(position: Game[Any]) -> Places:
        return _top([-worth.sign for worth in values.of_moves(position)])

    ways: dict[str, Callable[[Game[Any]], Places]] = {"picks the worst of its moves": worst}
    if is_tictactoe:
        ways |= {
            "searches as if it were the other side's turn": partial(_SOUND.moves, swap=True),
            "scores every win as a loss": _CONTRARY.moves,
            "gives itself the turn after its own move too": partial(_SOUND.moves, again=True),
        }

    def only_as(side: Player, moves: Callable[[Game[Any]], Places], position: Game[Any]) -> Places:
        return moves(position) if position.turn == side else best_moves(values, position)

    name = "plays for the wrong side"
    advice = "Check whose turn the search starts with, and which side takes the highest score."
    for fault, moves in ways.items():
        yield Model(name, f"a solver that {fault}", advice, moves)
        for side in Player:
            solver = f"a solver that, as {start.player_name(side)}, {fault}"
            yield Model(name, solver, advice, partial(only_as, side, moves))


def _short_sighted(values: Values, plies: int, position: Game[Any]) -> Places:
    def seen(worth: Worth) -> int:
        return worth.sign if worth.plies and worth.plies <= plies else 0

    return _top([seen(worth) for worth in values.of_moves(position)])


# The rest is for tic-tac-toe, whose boards are nine characters here.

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
        return _top([self._score(child, mover, bot) for child in _children(position.cells, bot)])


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
    return _any_move(position)
