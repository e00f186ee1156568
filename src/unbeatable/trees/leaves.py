"""What the search is told where the tree ends."""

from math import copysign, inf

from unbeatable.core.estimator import plies_to_end
from unbeatable.core.rank import plies_of, score_of
from unbeatable.solver.appraisal import Appraisal
from unbeatable.trees.node import Finding
from unbeatable.trees.worth import Worth

_PROVED_WIN, _SEEN_WIN = 2, 1


def of_number(number: float) -> Finding:
    worth = Worth(0, number)
    return Finding(worth=worth, low=worth, high=worth)


def of_position(found: Appraisal, ply: int, margins: bool, maximising: bool) -> Finding:
    low, high = (_of_rank(rank, ply, margins) for rank in (found.low, found.high))
    if found.estimate is None:
        worth = low if low.score > 0 else high  # The end comes no later than this.
    else:
        worth = _of_estimate(found.estimate, ply, margins, low, high)
    if not maximising:
        worth, low, high = worth.negated(), high.negated(), low.negated()
    return Finding(worth=worth, low=low, high=high, line=found.line)


def _of_rank(rank: int, ply: int, margins: bool) -> Worth:
    score = score_of(rank)
    haste = -copysign(ply + plies_of(rank), score) if score else 0
    return Worth(0 if margins else _PROVED_WIN * score, score, haste)


def _of_estimate(estimate: float, ply: int, margins: bool, low: Worth, high: Worth) -> Worth:
    """An estimate is kept within what is proved."""
    if margins or not low.tier:
        estimate = max(estimate, low.score)
    if margins or not high.tier:
        estimate = min(estimate, high.score)
    if not margins and (plies := plies_to_end(estimate)):
        sign = 1 if estimate > 0 else -1
        return Worth(_SEEN_WIN * sign, sign, -sign * (ply + plies), estimated=True)
    score = round(estimate, 4) + 0
    return Worth(0, score, -copysign(inf, score) if score else 0, estimated=True)
