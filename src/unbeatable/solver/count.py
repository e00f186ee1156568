"""Counts a game's positions and games, by the method that suits it."""

from typing import Any

from unbeatable.core.budget import Budget, LimitError
from unbeatable.core.census import Census
from unbeatable.core.errors import InputError
from unbeatable.core.game import Game
from unbeatable.core.limits import checked_depth, checked_memory
from unbeatable.search.counting import Counting
from unbeatable.solver.compiled.choice import kit_of
from unbeatable.solver.vetting import listing


def count(
    start: Game[Any], budget: Budget, memory: float, depth: int | None = None, by_ply: bool = False
) -> Census:
    """Count from `start`, to the end or to `depth` plies. A count that can't finish is refused."""
    checked_depth(depth)
    size, census, kit = checked_memory(memory), Census(), kit_of(start)
    if depth is None and kit.is_past_counting(start) and start.outcome() is None:
        raise InputError(
            f"{start.game_name} has far too many positions to count them all; "
            "count the first plies, as with --depth 2"
        )
    try:
        with listing(start, budget):
            if counter := kit.counter(start):
                counter(census, start, size, budget, depth)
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
