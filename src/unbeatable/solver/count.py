"""Counts a game's positions and games, by the method that suits it."""

from typing import Any

from unbeatable.core.blame import blaming_the_game
from unbeatable.core.budget import Budget, LimitError, checked_depth, checked_memory
from unbeatable.core.census import Census
from unbeatable.core.collector import young_collections_only
from unbeatable.core.contract import is_ours
from unbeatable.core.errors import InputError
from unbeatable.core.game import Game
from unbeatable.core.rules import widest_score
from unbeatable.games.connect4 import ConnectFour
from unbeatable.games.grid import EMPTY
from unbeatable.games.gridgame import GridGame
from unbeatable.games.mnk import MNK, Misere
from unbeatable.search.counting import Counting
from unbeatable.solver.analyst import survey
from unbeatable.solver.compiled.lines import cells_of
from unbeatable.solver.searches import is_rarely_proved

_MOST_CELLS, _FEW_EMPTY_CELLS = 32, 9


def count(
    start: Game[Any], budget: Budget, memory: float, depth: int | None = None, by_ply: bool = False
) -> Census:
    """Count from `start`, to the end or to `depth` plies. A count that can't finish is refused."""
    checked_depth(depth)
    size, census = checked_memory(memory), Census()
    if depth is None and _is_vast(start) and start.outcome() is None:
        raise InputError(
            f"{start.game_name} has far too many positions to count them all; "
            "count the first plies, as with --depth 2"
        )
    try:
        with blaming_the_game(), young_collections_only():
            if not is_ours(start):
                survey(start, widest_score(start), budget)
            if _suits_arrays(start):
                count_marks(census, start, size, budget, depth)
            else:
                Counting(census, size, budget).count(start, depth, by_ply)
    except LimitError as error:
        reached = len(census.plies) - 1
        fewer = f", or count the first plies with --depth {reached}" if reached > 0 else ""
        raise InputError(
            f"{start.game_name} has too much to count within the {error.limit} limit; "
            f"raise --{error.limit}{fewer}"
        ) from None
    return census


def _is_vast(start: Game[Any]) -> bool:
    many_drops = type(start) is ConnectFour and start.cells.count(EMPTY) > _MOST_CELLS
    return many_drops or is_rarely_proved(start)


def _suits_arrays(start: Game[Any]) -> bool:
    # The type must match exactly: a subclass may have other rules.
    if type(start) is not MNK and type(start) is not Misere and type(start) is not ConnectFour:
        return False
    return start.grid.size <= _MOST_CELLS and start.cells.count(EMPTY) > _FEW_EMPTY_CELLS


def count_marks(
    census: Census, start: Game[Any], memory: int, budget: Budget, depth: int | None
) -> None:
    from unbeatable.kernels.counting import MarkCounting

    assert isinstance(start, GridGame)
    marks = [cells_of(start, start.turn), cells_of(start, -start.turn)]
    winner = -start.turn if isinstance(start, Misere) else start.turn
    grid, falls = start.grid, isinstance(start, ConnectFour)
    symmetries = grid.upright_symmetries if falls else grid.symmetries
    counting = MarkCounting(start.lines.all, symmetries, memory, budget, grid.cols * falls)
    counting.count(census, marks, winner, depth)
