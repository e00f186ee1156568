"""These functions list every position of a game, to solve them all or to count them."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any, cast

from unbeatable.engine.backend import backend_for
from unbeatable.engine.blame import blaming_the_game
from unbeatable.engine.budget import (
    DEFAULT_MEMORY,
    Budget,
    LimitError,
    checked_depth,
    checked_memory,
)
from unbeatable.engine.chance import refuse_chance
from unbeatable.engine.contract import require_a_position, spot_check, widest_score
from unbeatable.engine.errors import InputError
from unbeatable.engine.game import Game, Move
from unbeatable.engine.rank import score_of
from unbeatable.engine.result import Value, value_between
from unbeatable.engine.search.count import Census, Counting
from unbeatable.engine.search.retrograde import Retrograde
from unbeatable.engine.threads import no_full_collections


def solve_all(
    start: Game[Move], *, time: float | None = None, memory: float = DEFAULT_MEMORY
) -> dict[Game[Move], Value]:
    """Return the exact value of every position that `start` can reach, finished ones included.

    Raise `InputError` if listing them takes over `time` seconds or `memory` megabytes.
    """
    require_a_position(start)
    refuse_chance(start, "solve_all")
    budget = Budget(time)
    try:
        with _listing(start, budget):
            search = Retrograde[Move](widest_score(start), checked_memory(memory), by_key=False)
            ranks = search.every_value(start, budget)
    except LimitError as error:
        raise InputError(
            f"{start.game_name} has too many positions to list within the {error.limit} limit"
        ) from None

    max_score = max(start.max_score, score_of(max(map(abs, ranks.values()))))
    value = cache(lambda rank: value_between(rank, rank, max_score))
    return {cast("Game[Move]", position): value(rank) for position, rank in ranks.items()}


def count(
    start: Game[Any], budget: Budget, memory: float, depth: int | None = None, by_ply: bool = False
) -> Census:
    """Count the positions and the games that follow `start`, to the end or to `depth` plies.

    With `by_ply`, the games are also counted for each ply. Raise `InputError` if the count can't
    finish within the limits.
    """
    checked_depth(depth)
    size = checked_memory(memory)
    census, backend = Census(), backend_for(start, size)
    if depth is None and backend.is_too_big_to_count(start) and start.outcome() is None:
        raise InputError(
            f"{start.game_name} has far too many positions to count them all; "
            "count the first plies, as with --depth 2"
        )
    try:
        with _listing(start, budget):
            if faster := backend.faster_count(start, budget):
                faster(census, depth)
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


@contextmanager
def _listing(start: Game[Any], budget: Budget) -> Iterator[None]:
    """Check a user's game, and then blame it for any exception that it causes in the block."""
    with blaming_the_game(), no_full_collections():
        spot_check(start, widest_score(start), budget)
        yield
