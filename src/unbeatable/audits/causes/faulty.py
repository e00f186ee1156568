"""Solvers with the usual faults, whose moves a bot's can be compared with.

Those for tic-tac-toe take a board as nine characters.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import Any, NamedTuple

from unbeatable.engine.game import Game
from unbeatable.engine.rank import sign_of
from unbeatable.games.grid import EMPTY
from unbeatable.games.gridgame import MARK
from unbeatable.games.mnk import MNK, TicTacToe

Places = set[int]
"""Moves, by their places among the legal ones."""

Moves = Callable[[Game[Any]], Places]

WRONG_SIDE = "plays for the wrong side"


class Model(NamedTuple):
    name: str
    solver: str
    """The words that complete `each of its moves is one that ... might make`."""
    advice: str
    moves: Moves
    better: Moves | None = None
    """The moves of the solver that is one step better, if that is not the perfect one."""
    is_random: bool = False
    """If so, the bot must have several moves wherever this solver may err."""


def top(scores: Sequence[int]) -> Places:
    best = max(scores)
    return {place for place, score in enumerate(scores) if score == best}


def any_move(position: Game[Any]) -> Places:
    return set(range(len(list(position.moves()))))


_OTHER = {"X": "O", "O": "X"}

Judge = Callable[[str], str | None]
"""Says which mark has won."""

Scale = Callable[[int], int]
_ALIKE: Scale = sign_of
_BY_DEPTH: Scale = int
_SCALES = _ALIKE, _BY_DEPTH
"""Whether all wins score alike, or a sooner one scores more."""
_BEYOND = 99
"""More than any score."""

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
        Model("misses some wins", f"a solver whose winner test {fault}", advice, moves)
        for fault, judge in judges
        for moves in _Search(judge).players()
    ]


@dataclass
class _Search:
    """Minimax, which may be wrong about who has won or who moves, or about what each wants."""

    judge: Judge = _winner
    helped: bool = False
    alternates: bool = True
    loss: int = 1
    """What the score of a loss is multiplied by."""

    def __post_init__(self) -> None:
        self._score = cache(self._search)

    def _search(self, cells: str, mover: str, bot: str) -> int:
        if winner := self.judge(cells):
            return _score_of(winner, cells, bot) * (1 if winner == bot else self.loss)
        after = _OTHER[mover] if self.alternates else mover
        scores = [self._score(child, after, bot) for child in _children(cells, mover)]
        return (max if mover == bot or self.helped else min)(scores, default=0)

    def player(self, scale: Scale, swap: bool = False, again: bool = False) -> Moves:
        def moves(position: Game[Any]) -> Places:
            assert isinstance(position, MNK)
            bot = _OTHER[MARK[position.turn]] if swap else MARK[position.turn]
            mover, children = bot if again else _OTHER[bot], _children(position.cells, bot)
            return top([scale(self._score(child, mover, bot)) for child in children])

        return moves

    def players(self, swap: bool = False, again: bool = False) -> list[Moves]:
        return [self.player(scale, swap, again) for scale in _SCALES]


_SOUND, _CONTRARY = _Search(), _Search(_loser)
_FEARLESS = {"a draw": _Search(loss=0), "a win": _Search(loss=-1)}
_HELPED, _STUCK = _Search(helped=True), _Search(alternates=False)
"""A class of bots shares what these have searched."""


def _score_of(winner: str, cells: str, bot: str) -> int:
    """A sooner win counts for more."""
    return (1 + cells.count(EMPTY)) * (1 if winner == bot else -1)


@cache
def _pruned(cells: str, mover: str, bot: str, scale: Scale, alpha: int, beta: int) -> int:
    """Sound alpha-beta, whose result outside the window is only a bound."""
    if winner := _winner(cells):
        return scale(_score_of(winner, cells, bot))
    scores = []
    for child in _children(cells, mover):
        scores.append(score := _pruned(child, _OTHER[mover], bot, scale, alpha, beta))
        alpha, beta = (max(alpha, score), beta) if mover == bot else (alpha, min(beta, score))
        if alpha >= beta:
            break
    return (max if mover == bot else min)(scores, default=0)


def _trusts_bounds(scale: Scale, position: Game[Any]) -> Places:
    assert isinstance(position, MNK)
    bot, best, chosen = MARK[position.turn], -_BEYOND, 0
    for place, child in enumerate(_children(position.cells, bot)):
        if (score := _pruned(child, _OTHER[bot], bot, scale, best, _BEYOND)) >= best:
            best, chosen = score, place
    return {chosen}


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


def tictactoe_wrong_sided() -> Iterator[tuple[str, str, Moves]]:
    """The name of each fault, what the solver does, and its moves."""
    wrong_turn = "has the turn wrong"
    # With no depth in its score, a search that is stuck on one turn might make almost any move.
    only_mine, only_theirs = _STUCK.player(_BY_DEPTH, again=True), _STUCK.player(_BY_DEPTH)
    for name, fault, players in [
        (WRONG_SIDE, "searches as if it were the other side's turn", _SOUND.players(swap=True)),
        (WRONG_SIDE, "scores every win as a loss", _CONTRARY.players()),
        (wrong_turn, "gives itself the turn after its own move too", _SOUND.players(again=True)),
        (wrong_turn, "gives itself every turn", [only_mine]),
        (wrong_turn, "gives its opponent every turn after its own move", [only_theirs]),
    ]:
        yield from ((name, fault, moves) for moves in players)


def tictactoe_models() -> Iterator[Model]:
    yield from _bad_judges()
    for moves in _HELPED.players():
        yield Model(
            "expects its opponent to help",
            "a search that takes the best score for the bot at every level",
            "On the opponent's turns, take the worst score for the bot, not the best.",
            moves,
        )
    for words, search in _FEARLESS.items():
        yield Model(
            "does not fear a loss",
            f"a search that scores a loss as {words}",
            "A loss must score less than a draw. Check the score for the opponent's win.",
            search.player(_BY_DEPTH),
        )
    for scale in _SCALES:
        yield Model(
            "takes a pruned score for a true one",
            "an alpha-beta search that takes the last of the moves whose scores seem equal",
            "After a cut, a move may be worse than its score says. Take a later move only if its "
            "score is higher: use > where it has >=.",
            partial(_trusts_bounds, scale),
        )
    yield Model(
        "misses some wins",
        "a player who blocks before looking for a win",
        "Check for a win first, and for a block after that.",
        _blocks_first,
    )
