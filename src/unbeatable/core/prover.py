"""The one question that every exact search answers."""

from typing import Generic, NamedTuple, Protocol

from unbeatable.core.budget import Budget
from unbeatable.core.game import Game, Move


class Bound(NamedTuple, Generic[Move]):
    value: int
    """If it meets the target, the mover can get at least this. If not, no move gets more."""
    proof: tuple[Move] | tuple[()]
    """The move that gets a value that meets the target. It is left out if any move does."""
    exact: bool = False
    """Whether the value is the position's own, and the move a best one."""


class Prover(Protocol[Move]):
    @property
    def pace(self) -> int:
        """Roughly the nodes in a few milliseconds: the unit in which work is rationed."""

    @property
    def quick_share(self) -> float:
        """The work to spend on looking for a quick win, as a share of that on the outcome."""

    @property
    def max_score(self) -> int:
        """No outcome is further from zero than this."""

    def is_short_sighted(self, budget: Budget) -> bool:
        """Whether this request should ask only about wins within so many plies."""

    def knows(self, position: Game[Move]) -> bool:
        """Whether any question about the position gets its exact value, with no search."""

    def bound(self, position: Game[Move], target: int, budget: Budget) -> Bound[Move]:
        """Can the side to move in an unfinished position force a rank of `target` or better?"""
