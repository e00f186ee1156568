"""What a search that stops at a depth gives: a guess, which never takes part in a proof."""

from collections.abc import Iterator
from typing import Generic, NamedTuple, Protocol

from unbeatable.core.budget import Budget
from unbeatable.core.game import Game, Move

WIN = 1_000_000
"""The score of a win that a search sees, less the plies until then."""

HIGHEST_ESTIMATE = 900_000


class Estimate(NamedTuple, Generic[Move]):
    depth: int
    score: float
    """For the side to move."""
    line: tuple[Move, ...]
    complete: bool = False
    """Whether every line that mattered reached the end of the game."""


def plies_to_end(score: float) -> int | None:
    """How far off the win or loss is, if the score stands for one."""
    return round(WIN - abs(score)) if abs(score) > HIGHEST_ESTIMATE else None


def score_of_lead(lead: int, half_way: int) -> float:
    """From -1 to 1, with 0.5 for a lead of `half_way`. A win's or a loss's score stays as it is."""
    return lead if abs(lead) > HIGHEST_ESTIMATE else lead / (abs(lead) + half_way)


class Estimator(Protocol[Move]):
    def look(self, position: Game[Move], depth: int, budget: Budget) -> Iterator[Estimate[Move]]:
        """Search to one depth, giving each new best line as it is found; the last is the answer.

        The first move tried is the best of the last look, so even a look that is cut short
        gives only improvements.
        """
