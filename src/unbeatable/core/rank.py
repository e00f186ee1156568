"""One integer that orders results: by score, then by the sooner win or the later loss.

A rank is always for the side to move, and its negation is the other side's view. Ranks stay
inside the searches; a `Result` gives the score and the plies.
"""

_SPAN = 1 << 32

DRAW = 0

FAR = _SPAN // 8
"""So many plies, or more, stand for an end at any distance."""


def rank(score: int, plies: int) -> int:
    """The rank of ending with `score` after `plies` more moves."""
    if score == 0:
        return DRAW
    return score * _SPAN - plies if score > 0 else score * _SPAN + plies


def score_of(value: int) -> int:
    return (value + _SPAN // 2) // _SPAN


def plies_of(value: int) -> int:
    return abs(value - score_of(value) * _SPAN)


def at_least(score: int) -> int:
    """A target that every ending with this score or a better one meets, however long it takes."""
    return rank(score, _SPAN // 4 if score > 0 else 0)


def at_most(score: int) -> int:
    """No ending with this score or a worse one ranks higher."""
    return -at_least(-score)


def widest(max_score: int) -> tuple[int, int]:
    """The lowest and highest rank of an unfinished position: the game ends on the next move."""
    return rank(-max_score, 1), rank(max_score, 1)


def has_horizon(target: int, max_score: int) -> bool:
    """Whether the target is about the widest win or loss within so many plies, so a search ends."""
    return abs(score_of(target)) >= max_score and plies_of(target) < FAR


def denying(target: int) -> int:
    """The other side's target. A side reaches its own just when they fail to reach this."""
    return 1 - target


def sign_of(score: int) -> int:
    return (score > 0) - (score < 0)


def before_move(value: int) -> int:
    """The same ending, seen from one ply earlier."""
    return value - 1 if value > 0 else value + 1 if value < 0 else DRAW


def bounds_before(low: int, high: int, sign: int) -> tuple[int, int]:
    """Those of a move, from those of the position after it. `sign` is 1 if its player goes on."""
    low, high = sorted((sign * low, sign * high))
    return before_move(low), before_move(high)


def after_move(value: int) -> int:
    """The same ending, seen from one ply later."""
    return value + 1 if value > 0 else value - 1 if value < 0 else DRAW
