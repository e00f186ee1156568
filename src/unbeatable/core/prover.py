"""The one question that every exact search answers."""

from typing import Generic, NamedTuple, Protocol

from unbeatable.core.budget import Budget
from unbeatable.core.game import Game, Move


class Bound(NamedTuple, Generic[Move]):
    """If `value` meets the target, `move` gets at least `value`. If not, no move gets more."""

    value: int
    move: Move


class Prover(Protocol[Move]):
    @property
    def pace(self) -> int:
        """Roughly the nodes in a few milliseconds: the unit in which work is rationed."""

    def bound(self, position: Game[Move], target: int, budget: Budget) -> Bound[Move]:
        """Can the side to move in an unfinished position force a rank of `target` or better?"""
