"""A position's value has four encodings. These tables show each one, and how they convert.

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

# These constants and functions deal with ranks.

_SPAN = 1 << 32
"""The ranks of two neighbouring scores are this far apart."""

DRAW = 0

FAR = _SPAN // 8
"""No real game is this many plies long, so a rank with this many means an end at any distance."""


def rank(score: int, plies: int) -> int:
    """Return the rank of a game that ends with `score` for the mover, after `plies` more moves."""
    if score == 0:
        return DRAW
    return score * _SPAN - plies if score > 0 else score * _SPAN + plies


def score_of(value: int) -> int:
    """Return the mover's final score, which a rank encodes."""
    return (value + _SPAN // 2) // _SPAN


def plies_of(value: int) -> int:
    """Return the number of plies to the end, which a rank encodes. It is 0 for a draw."""
    return abs(value - score_of(value) * _SPAN)


def sign_of(score: int) -> int:
    """Return 1 for a winning score, 0 for a draw and -1 for a losing score."""
    return (score > 0) - (score < 0)


def at_least(score: int) -> int:
    """Return the lowest rank of an ending with this score, however long the game takes."""
    return rank(score, _SPAN // 4 if score > 0 else 0)


def at_most(score: int) -> int:
    """Return the highest rank of an ending with this score, however long the game takes."""
    return -at_least(-score)


def widest(max_score: int) -> tuple[int, int]:
    """Return the lowest and the highest rank that an unfinished position can have.

    Those are the ranks of a loss and of a win by `max_score` on the next move.
    """
    return rank(-max_score, 1), rank(max_score, 1)


def has_horizon(target: int, max_score: int) -> bool:
    """Say whether a target asks about a win or loss by `max_score` within a number of plies.

    The search for such a target ends in any game, since longer lines can't matter to it.
    """
    return abs(score_of(target)) >= max_score and plies_of(target) < FAR


def denying(target: int) -> int:
    """Return the target that the other side reaches just when this side misses `target`.

    For this side's rank v, v >= target just when -v < 1 - target.
    """
    return 1 - target


def before_move(value: int) -> int:
    """Return the rank of the same ending, as the same side sees it from one ply earlier."""
    return value - 1 if value > 0 else value + 1 if value < 0 else DRAW


def after_move(value: int) -> int:
    """Return the rank of the same ending, as the same side sees it from one ply later."""
    return value + 1 if value > 0 else value - 1 if value < 0 else DRAW


def bounds_before(low: int, high: int, sign: int) -> tuple[int, int]:
    """Return the bounds on a move's rank, given the bounds on the position after the move.

    `sign` is -1 if the move passes the turn, and 1 if its player moves again.
    """
    low, high = sorted((sign * low, sign * high))
    return before_move(low), before_move(high)


# These constants and functions deal with estimates.

_Number = TypeVar("_Number", int, float)

WIN = 1_000_000
"""An immediate win has this estimate. Each ply before it takes 1 off, as in a chess mate score."""

HIGHEST_ESTIMATE = 900_000
"""A static evaluation is kept at most this far from zero, so that it can't be taken for a win."""

WIDEST_MARGIN = HIGHEST_ESTIMATE
"""No `max_score` may be larger than this, since an estimate must be able to hold any margin."""


def plies_to_end(estimate: float) -> int | None:
    """Return the plies to the win or loss that an estimate stands for, or None if it is neither."""
    return round(WIN - abs(estimate)) if abs(estimate) > HIGHEST_ESTIMATE else None


def shift_mate_score(value: _Number, plies: int) -> _Number:
    """Return a mate score with its end brought `plies` nearer. Any other value is unchanged.

    A search counts plies from its root, but a table counts them from each entry's position.
    """
    if abs(value) <= HIGHEST_ESTIMATE:
        return value
    return value + plies if value > 0 else value - plies


def estimate_of_lead(lead: int, half_way: int) -> float:
    """Scale a kernel's evaluation to between -1 and 1, with 0.5 for a lead of `half_way`.

    The estimate of a win or a loss stays as it is.
    """
    return lead if abs(lead) > HIGHEST_ESTIMATE else lead / (abs(lead) + half_way)
