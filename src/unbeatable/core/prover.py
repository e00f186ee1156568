"""The one question that every exact search answers."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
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


Narrowed = tuple[int, int, tuple[Move] | tuple[()]]
"""The lowest and highest rank that a position may have, and a move if the lowest has risen."""


class Driver(ABC, Generic[Move]):
    """A prover that chooses its own questions, since its search is faster than the asking."""

    @abstractmethod
    def narrow(
        self, position: Game[Move], low: int, high: int, weak: bool, budget: Budget
    ) -> Iterator[Narrowed[Move]]:
        """Ever closer bounds, until they meet or, if `weak` is set, until they give the outcome."""

    @abstractmethod
    def line(self, position: Game[Move], value: int, budget: Budget) -> Iterator[Move]:
        """Best play to the end, from a position of this rank."""
