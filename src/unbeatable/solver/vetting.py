"""Vets what a search is given, since the searches trust a game's rules."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from unbeatable.core.blame import blaming_the_game
from unbeatable.core.budget import Budget
from unbeatable.core.collector import young_collections_only
from unbeatable.core.contract import check_members, some_positions
from unbeatable.core.game import Game
from unbeatable.core.rules import is_ours, widest_score


def require_a_position(position: object) -> None:
    if isinstance(position, type) and issubclass(position, Game):
        raise TypeError(f"a position is an instance of a game: write {position.__name__}()")
    if not isinstance(position, Game):
        raise TypeError(
            f"a position is a Game, not a {type(position).__name__}; "
            'get one with TicTacToe().read_position("XOX/O../XO.")'
        )


def survey(start: Game[Any], max_score: int, budget: Budget) -> None:
    """Play a user's game a little at random, with every step checked."""
    if is_ours(start):
        return
    check_members(start)
    for _ in some_positions(start, max_score):
        if budget.seconds > budget.time_limit / 8:
            return


@contextmanager
def listing(start: Game[Any], budget: Budget) -> Iterator[None]:
    """Around work that lists every position from `start` on."""
    with blaming_the_game(), young_collections_only():
        survey(start, widest_score(start), budget)
        yield
