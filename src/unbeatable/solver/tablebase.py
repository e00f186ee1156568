"""Solves every position of a small game in one pass."""

from functools import cache
from typing import NamedTuple, cast

from unbeatable.core.blame import blaming_the_game
from unbeatable.core.budget import DEFAULT_MEMORY, Budget, LimitError, checked_memory
from unbeatable.core.collector import young_collections_only
from unbeatable.core.contract import is_ours
from unbeatable.core.errors import InputError
from unbeatable.core.game import Game, Move
from unbeatable.core.rank import score_of
from unbeatable.core.result import Outcome
from unbeatable.core.rules import widest_score
from unbeatable.search.proof import described
from unbeatable.search.retrograde import Retrograde
from unbeatable.solver.analyst import require_a_position, survey


class Value(NamedTuple):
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
        with blaming_the_game(), young_collections_only():
            if not is_ours(start):
                survey(start, widest_score(start), budget)
            listing = Retrograde[Move](widest_score(start), checked_memory(memory), keyed=False)
            ranks = listing.every_value(start, budget)
    except LimitError as error:
        raise InputError(
            f"{start.game_name} has too many positions to list within the {error.limit} limit"
        ) from None

    max_score = max(start.max_score, score_of(max(map(abs, ranks.values()))))
    value = cache(lambda rank: Value(*described(rank, rank, max_score)))
    return {cast("Game[Move]", position): value(rank) for position, rank in ranks.items()}
