"""A value in a tree. It is for the MAX levels, and stays the same as it rises to the root."""

from dataclasses import dataclass, field
from math import copysign, inf
from typing import NamedTuple, Self

from unbeatable.core.estimator import plies_to_end
from unbeatable.core.rank import FAR, plies_of, score_of
from unbeatable.solver.appraisal import Appraisal

_PROVED_WIN, _SEEN_WIN = 2, 1


@dataclass(frozen=True, order=True)
class Worth:
    tier: float
    """In a game with no margins a win is above every estimate, whatever that one's units are."""
    score: float
    haste: float = 0
    """Higher for a sooner win, and for a later loss."""
    estimated: bool = field(default=False, compare=False)

    @property
    def end(self) -> int | None:
        """The ply of the tree on which a won or lost game ends."""
        return int(abs(self.haste)) if self.score and abs(self.haste) < FAR else None

    def negated(self) -> Self:
        return type(self)(-self.tier, -self.score + 0, -self.haste, self.estimated)

    def scores_as(self, other: Self) -> bool:
        return (self.tier, self.score) == (other.tier, other.score)


LOWEST, HIGHEST = Worth(-inf, -inf), Worth(inf, inf)


class Leaf(NamedTuple):
    """What the search is told where the tree ends."""

    worth: Worth
    low: Worth
    high: Worth
    """The true value is proved to be from `low` to `high`."""
    line: tuple[object, ...] = ()
    """The best move from here, if the game goes on."""

    @classmethod
    def of_number(cls, number: float) -> Self:
        worth = Worth(0, number)
        return cls(worth, worth, worth)

    @classmethod
    def of_position(cls, found: Appraisal, ply: int, margins: bool, maximising: bool) -> Self:
        low, high = (_of_rank(rank, ply, margins) for rank in (found.low, found.high))
        if found.estimate is None:
            worth = low if low.score > 0 else high  # The end comes no later than this.
        else:
            worth = _of_estimate(found.estimate, ply, margins, low, high)
        if maximising:
            return cls(worth, low, high, found.line)
        return cls(worth.negated(), high.negated(), low.negated(), found.line)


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
