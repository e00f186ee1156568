"""This module runs the textbook searches for callers: it checks their input and reports each call.

The searches themselves are in `minimax_search.py`, which has no checks and no callbacks.
"""

from collections.abc import Callable
from types import FunctionType
from typing import Any

from unbeatable import minimax_search
from unbeatable.engine.chance import refuse_chance
from unbeatable.engine.contract import require_a_position
from unbeatable.engine.game import Game, Move, check_unfinished


def minimax(position: Game[Move], on_score: Callable[[Any, int], object] | None = None) -> int:
    """Return the final score under best play: above 0 if MAX wins, below 0 if MIN does, else 0.

    This runs the plain minimax of `minimax_search.py`. It plays out every possible game, so keep it
    to games about the size of tic-tac-toe. `on_score` is called with each position and its score,
    as soon as that score is known.
    """
    require_a_position(position)
    refuse_chance(position, "minimax, unlike expectiminimax,")
    if on_score is None:
        return int(minimax_search.minimax(position))
    search = observed(minimax_search.minimax, lambda each, score: on_score(each, int(score)))
    return int(search(position))


def best_move(position: Game[Move]) -> Move:
    """Return the move that plain minimax chooses. Among equally good moves it takes the first.

    Minimax likes all wins equally, so this may pass over a win at once for a later one.
    """
    require_a_position(position)
    refuse_chance(position, "best_move")
    check_unfinished(position)
    return minimax_search.best_move(position)


def expectiminimax(
    position: Game[Move], on_score: Callable[[Any, float], object] | None = None
) -> float:
    """Return the expected final score for MAX under best play, in a game with dice.

    Like `minimax` it plays out every game, so it is for small games that always end. `on_score` is
    called with each position and its expected score.
    """
    require_a_position(position)
    search = minimax_search.expectiminimax
    return observed(search, on_score)(position) if on_score else search(position)


def observed(search: Callable[..., Any], on_return: Callable[..., object]) -> Callable[..., float]:
    """Return a version of a recursive search that reports each of its calls as that call returns.

    `on_return` is given the position, its score, and then any other arguments of the call.

    The search calls itself by its global name. So a copy of it gets globals of its own, in which
    that name stands for the reporting version. The search's own module is not changed.
    """

    def reporting(position: Game[Any], *arguments: float) -> float:
        score: float = copy(position, *arguments)
        on_return(position, score, *arguments)
        return score

    names = search.__globals__ | {search.__name__: reporting}
    copy = FunctionType(search.__code__, names, argdefs=search.__defaults__)
    return reporting
