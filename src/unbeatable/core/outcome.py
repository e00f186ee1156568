"""How a game ends for one side, and the order of such ends."""

from enum import StrEnum

from unbeatable.core.rank import DRAW, FAR, rank


class Outcome(StrEnum):
    """How a game ends under best play, for one side."""

    WIN = "win"
    DRAW = "draw"
    LOSS = "loss"
    UNKNOWN = "unknown"


SIGNS = {Outcome.WIN: 1, Outcome.DRAW: 0, Outcome.LOSS: -1}


def outcome_of(score: float) -> Outcome:
    return Outcome.WIN if score > 0 else Outcome.LOSS if score < 0 else Outcome.DRAW


def merit(outcome: Outcome, plies: int | None, margin: float | None) -> int:
    """Higher is better. What is unknown stands between a draw and a loss."""
    if outcome is Outcome.UNKNOWN:
        return DRAW - 1
    return rank(int(margin or SIGNS[outcome]), FAR if plies is None else plies)
