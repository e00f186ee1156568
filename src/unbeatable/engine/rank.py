"""The encodings of a position's value, and how they convert.

    encoding   whose view    "the mover wins in 3 plies"   used by
    score      MAX's         1, or -1 if the mover is MIN  `Game.outcome`, textbook minimax
    rank       the mover's   2**32 - 3                     every `Prover`, and `Bounds`
    estimate   the mover's   WIN - 3                       every `Estimator`
    `Value`    the mover's   Value(WIN, plies=3)           `Result`, and so users

    from       to            by
    score      rank          `rank(score * turn, plies)`; `contract.final_rank` also checks it
    rank       score         `score_of(rank) * turn`, with `plies_of(rank)`
    rank       `Value`       `result.value_between(low, high, max_score)`
    `Value`    rank          `result.rank_of(value)`
    score      estimate      `score * turn * (WIN - plies)`; a margin stays as it is
    estimate   plies         `plies_to_end(estimate)`. No estimate ever becomes a rank.

In a game with margins a score is the margin, and a win by 4 in 3 plies has the rank 4 * 2**32 - 3.

A rank is one integer that orders endings by score, then by the sooner win or the later loss. Its
negation is the other side's view. The compiled searches count in units of their own, which their
provers turn into ranks.
"""

from typing import TypeVar

# Ranks.

_SPAN = 1 << 32
"""The distance between the ranks of two neighbouring scores."""

DRAW = 0

FAR = _SPAN // 8
"""No real game is this many plies long. A rank with as many stands for an end at any distance."""


def rank(score: int, plies: int) -> int:
    """The rank of ending with `score` for the mover, after `plies` more moves."""
    if score == 0:
        return DRAW
    return score * _SPAN - plies if score > 0 else score * _SPAN + plies


def score_of(value: int) -> int:
    """The mover's final score in a rank."""
    return (value + _SPAN // 2) // _SPAN


def plies_of(value: int) -> int:
    """The plies to the end in a rank; 0 for a draw."""
    return abs(value - score_of(value) * _SPAN)


def sign_of(score: int) -> int:
    """1 for a win, 0 for a draw and -1 for a loss."""
    return (score > 0) - (score < 0)


def at_least(score: int) -> int:
    """The lowest rank of an ending with this score, however long it takes."""
    return rank(score, _SPAN // 4 if score > 0 else 0)


def at_most(score: int) -> int:
    """The highest rank of an ending with this score, however long it takes."""
    return -at_least(-score)


def widest(max_score: int) -> tuple[int, int]:
    """The lowest and highest rank of an unfinished position: the game ends on the next move."""
    return rank(-max_score, 1), rank(max_score, 1)


def has_horizon(target: int, max_score: int) -> bool:
    """Whether a target asks about the widest win or loss within so many plies.

    The search for such a target ends in any game, since longer lines can't matter to it.
    """
    return abs(score_of(target)) >= max_score and plies_of(target) < FAR


def denying(target: int) -> int:
    """The other side's target in a null-window search: v >= target just when -v < 1 - target."""
    return 1 - target


def before_move(value: int) -> int:
    """The rank of the same ending, seen from one ply earlier by the same side."""
    return value - 1 if value > 0 else value + 1 if value < 0 else DRAW


def after_move(value: int) -> int:
    """The rank of the same ending, seen from one ply later by the same side."""
    return value + 1 if value > 0 else value - 1 if value < 0 else DRAW


def bounds_before(low: int, high: int, sign: int) -> tuple[int, int]:
    """The bounds on a move's rank, from those on the position after it.

    `sign` is -1 if the move passes the turn, and 1 if its player moves again.
    """
    low, high = sorted((sign * low, sign * high))
    return before_move(low), before_move(high)


# Estimates.

_Number = TypeVar("_Number", int, float)

WIN = 1_000_000
"""The estimate of a win at once. Each ply until the win takes 1 off, as in a chess mate score."""

HIGHEST_ESTIMATE = 900_000
"""A static evaluation is kept within this, so that it can't be taken for a win."""

WIDEST_MARGIN = HIGHEST_ESTIMATE
"""The largest `max_score`. In a game with margins, an estimate is a guess at the margin."""


def plies_to_end(estimate: float) -> int | None:
    """The plies to the win or loss that an estimate stands for; None if it stands for neither."""
    return round(WIN - abs(estimate)) if abs(estimate) > HIGHEST_ESTIMATE else None


def shift_mate_score(value: _Number, plies: int) -> _Number:
    """Move a mate score by some plies. A search counts from its root, the table from each entry."""
    if abs(value) <= HIGHEST_ESTIMATE:
        return value
    return value + plies if value > 0 else value - plies


def estimate_of_lead(lead: int, half_way: int) -> float:
    """Scale a kernel's evaluation to between -1 and 1, with 0.5 for a lead of `half_way`.

    The estimate of a win or a loss stays as it is.
    """
    return lead if abs(lead) > HIGHEST_ESTIMATE else lead / (abs(lead) + half_way)
