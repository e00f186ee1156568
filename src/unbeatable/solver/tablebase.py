"""Solves every position of a small game in one pass."""

from dataclasses import dataclass
from functools import cache
from typing import cast

from unbeatable.core.budget import Budget, LimitError
from unbeatable.core.errors import InputError
from unbeatable.core.game import Game, Move
from unbeatable.core.limits import DEFAULT_MEMORY, checked_memory
from unbeatable.core.outcome import Outcome
from unbeatable.core.rank import score_of
from unbeatable.core.rules import widest_score
from unbeatable.search.proof import described
from unbeatable.search.retrograde import Retrograde
from unbeatable.solver.vetting import listing, require_a_position


@dataclass(frozen=True)
class Value:
    """As in a `Result`, for the side to move."""

    outcome: Outcome
    plies: int | None
    score: int | None


def solve_all(
    start: Game[Move], *, time: float | None = None, memory: float = DEFAULT_MEMORY
) -> dict[Game[Move], Value]:
    """The exact value of every position that can be reached from `start`, finished ones too.

    It raises `InputError` if listing them takes over `time` seconds or `memory` megabytes.
    """
    require_a_position(start)
    budget = Budget(time)
    try:
        with listing(start, budget):
            search = Retrograde[Move](widest_score(start), checked_memory(memory), keyed=False)
            ranks = search.every_value(start, budget)
    except LimitError as error:
        raise InputError(
            f"{start.game_name} has too many positions to list within the {error.limit} limit"
        ) from None

    max_score = max(start.max_score, score_of(max(map(abs, ranks.values()))))
    value = cache(lambda rank: Value(*described(rank, rank, max_score)))
    return {cast("Game[Move]", position): value(rank) for position, rank in ranks.items()}
