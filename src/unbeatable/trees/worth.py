"""A value in a tree. It is for the MAX levels, and stays the same as it rises to the root."""

from dataclasses import dataclass, field
from math import inf
from typing import Self

from unbeatable.core.rank import FAR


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
