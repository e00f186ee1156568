"""This module models players with the usual faults, so that a bot can be compared with them."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from typing import Any, NamedTuple

from unbeatable.audits.loose_boards import (
    GRID,
    LINES,
    OTHER,
    SOUND,
    Minimax,
    children_of,
    score_of,
    sign,
    winner_of,
)
from unbeatable.engine.game import Game
from unbeatable.games.grid import EMPTY
from unbeatable.games.mnk import MNK

Moves = Callable[[Game[Any]], set[int]]
"""Such a function gives the index of each move that a player may make in a position."""

WRONG_SIDE, MISSES_WINS = "plays for the wrong side", "misses some wins"


class Model(NamedTuple):
    """A model is a player with one fault, and the words in which that fault is reported."""

    name: str
    player: str
    """These words complete the sentence "Its moves are consistent with ..."."""
    advice: str
    moves: Moves
    better: Moves | None = None
    """This gives the moves of the next better player. By default that player is perfect."""
    is_random: bool = False
    """If this is true, a bot fits only if it has several moves wherever the model may err."""
    needs_a_search: bool = True
    """This is false if a bot with no search can have the fault, and the words mention none."""


def top(scores: Sequence[int]) -> set[int]:
    """Return the index of each score that is the highest."""
    best = max(scores)
    return {index for index, score in enumerate(scores) if score == best}


def any_move(position: Game[Any]) -> set[int]:
    return set(range(len(list(position.moves()))))


_Scale = Callable[[int], int]

_SCALES: tuple[_Scale, ...] = sign, int
"""Under the first scale all wins score alike. Under the second, a sooner win scores more."""

_BEYOND = 99
"""This is more than any score."""

_ROWS, _COLUMNS, _DIAGONALS = LINES[:3], LINES[3:6], LINES[6:]

# Each of these searches is made once, so that all the audits of a class share its cache.
_CONTRARY = Minimax(lambda board: OTHER.get(winner_of(board) or ""))
_FEARLESS = {"a draw": Minimax(loss_factor=0), "a win": Minimax(loss_factor=-1)}
_HELPED, _STUCK = Minimax(expects_help=True), Minimax(alternates=False)


def _board_and_mark(position: Game[Any]) -> tuple[str, str]:
    assert isinstance(position, MNK)
    return position.cells, position.player_name(position.turn)


def _player(search: Minimax, scale: _Scale, swap: bool = False, again: bool = False) -> Moves:
    """Return a player that takes the moves to which a search gives the best score.

    With `swap`, the player searches for the other side. With `again`, the player also gives itself
    the turn after its own move.
    """

    def moves(position: Game[Any]) -> set[int]:
        board, mark = _board_and_mark(position)
        side = OTHER[mark] if swap else mark
        mover, children = side if again else OTHER[side], children_of(board, side).values()
        return top([scale(search.score(child, mover, side)) for child in children])

    return moves


def _players(search: Minimax, swap: bool = False, again: bool = False) -> list[Moves]:
    return [_player(search, scale, swap, again) for scale in _SCALES]


def _hasty_winner(lines: Sequence[slice], board: str) -> str | None:
    """Return the winner as a test does that gives up at the first line of three empty cells."""
    mark = next((board[line][0] for line in lines if len(set(board[line])) == 1), EMPTY)
    return None if mark == EMPTY else mark


@cache
def _bad_winner_tests() -> list[Model]:
    tests: list[tuple[str, Callable[[str], str | None]]] = []
    in_turn = [line for pair in zip(_ROWS, _COLUMNS, strict=True) for line in pair]
    for straight in _ROWS + _COLUMNS, _COLUMNS + _ROWS, in_turn:
        for order in straight + _DIAGONALS, _DIAGONALS + straight:
            fault = "stops at a line of three empty cells, and so misses a later line"
            tests.append((fault, partial(_hasty_winner, order)))
    overlooked = {
        "the diagonals": _DIAGONALS,
        "the columns": _COLUMNS,
        "the rows": _ROWS,
        "the last row and column": [_ROWS[2], _COLUMNS[2]],
    }
    for line in LINES:
        first, _, last = map(GRID.name, range(9)[line])
        overlooked[f"the line from {first} to {last}"] = [line]
    for words, lines in overlooked.items():
        others = [line for line in LINES if line not in lines]
        tests.append((f"overlooks {words}", partial(winner_of, lines=others)))
    tests.append(("calls every full board a draw", lambda b: winner_of(b) if EMPTY in b else None))
    advice = "Check how the search tells that someone has won, on the boards of the losing game."
    return [
        Model(MISSES_WINS, f"a solver whose winner test {fault}", advice, moves)
        for fault, test in tests
        for moves in _players(Minimax(test))
    ]


@cache
def _alpha_beta(board: str, mover: str, side: str, scale: _Scale, alpha: int, beta: int) -> int:
    """Return a board's score for `side`. A score outside the window is only a bound."""
    if winner := winner_of(board):
        return scale(score_of(winner, board, side))
    scores = []
    for child in children_of(board, mover).values():
        scores.append(score := _alpha_beta(child, OTHER[mover], side, scale, alpha, beta))
        alpha, beta = (max(alpha, score), beta) if mover == side else (alpha, min(beta, score))
        if alpha >= beta:
            break
    return (max if mover == side else min)(scores, default=0)


def _trusts_bounds(scale: _Scale, position: Game[Any]) -> set[int]:
    board, mark = _board_and_mark(position)
    best, chosen = -_BEYOND, 0
    for index, child in enumerate(children_of(board, mark).values()):
        if (score := _alpha_beta(child, OTHER[mark], mark, scale, best, _BEYOND)) >= best:
            best, chosen = score, index
    return {chosen}


def _blocks_first(position: Game[Any]) -> set[int]:
    board, own = _board_and_mark(position)
    for mark in OTHER[own], own:
        children = children_of(board, mark).values()
        if indexes := {index for index, child in enumerate(children) if winner_of(child)}:
            return indexes
    return any_move(position)


def tictactoe_wrong_sided() -> Iterator[tuple[str, str, Moves]]:
    """Yield the solvers that confuse the sides, each as a cause's name, its fault and its moves."""
    wrong_turn = "has the turn wrong"
    # A search that is stuck on one turn is modelled only with depth in its score. Without that it
    # might make almost any move.
    only_mine, only_theirs = _player(_STUCK, int, again=True), _player(_STUCK, int)
    for name, fault, players in [
        (WRONG_SIDE, "searches as if it were the other side's turn", _players(SOUND, swap=True)),
        (WRONG_SIDE, "scores every win as a loss", _players(_CONTRARY)),
        (wrong_turn, "gives itself the turn after its own move too", _players(SOUND, again=True)),
        (wrong_turn, "gives itself every turn", [only_mine]),
        (wrong_turn, "gives its opponent every turn after its own move", [only_theirs]),
    ]:
        yield from ((name, fault, moves) for moves in players)


def tictactoe_models() -> Iterator[Model]:
    """Yield the models for tic-tac-toe alone, apart from those that confuse the sides."""
    yield from _bad_winner_tests()
    for moves in _players(_HELPED):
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
            _player(search, int),
        )
    for scale in _SCALES:
        yield Model(
            "takes a pruned score for a true one",
            "an alpha-beta search that takes the last of the moves whose scores seem equal",
            "After a cut, a move may be worse than its score says. Take a later move only if its "
            "score is higher: use > in place of >=.",
            partial(_trusts_bounds, scale),
        )
    yield Model(
        MISSES_WINS,
        "a player who blocks before looking for a win",
        "Check for a win first, and for a block after that.",
        _blocks_first,
        needs_a_search=False,
    )
