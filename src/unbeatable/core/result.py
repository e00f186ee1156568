"""What a search found out."""

from dataclasses import dataclass
from typing import Generic

from unbeatable.core.budget import Limit
from unbeatable.core.game import Game, Move, Player
from unbeatable.core.outcome import Outcome
from unbeatable.core.verdict import verdict


@dataclass(frozen=True)
class MoveResult(Generic[Move]):
    """What one move leads to, for the player who makes it and with that move counted."""

    move: Move
    outcome: Outcome
    plies: int | None
    score: int | None = None
    """The final margin, in a game that has one."""


@dataclass(frozen=True, kw_only=True)
class Result(Generic[Move]):
    """The value of a position for its side to move."""

    position: Game[Move]
    outcome: Outcome
    """`UNKNOWN` when a limit stopped the proof."""
    plies: int | None
    """To the end, the winner hurrying and the loser resisting. None for a draw, or unproved."""
    score: float | None
    """The final margin in a game that has one, or the estimate when the outcome is unknown."""
    line: tuple[Move, ...]
    """A best move (the best so far, if the outcome is unknown), and the best play that follows."""
    moves: tuple[MoveResult[Move], ...] | None
    """Every legal move, if they were asked for."""
    depth: int | None = None
    """How many plies ahead the estimate looked. None when the outcome is proved."""
    stopped_by: Limit | None = None
    """The limit that left something unproved."""
    nodes: int
    seconds: float

    @property
    def exact(self) -> bool:
        """Whether the outcome is proved."""
        return self.outcome is not Outcome.UNKNOWN

    @property
    def move(self) -> Move | None:
        """A best move, or None once the game is over."""
        return self.line[0] if self.line else None

    @property
    def winner(self) -> Player | None:
        """The player who is proved to win. Only `outcome` tells a draw from an unknown."""
        mover = Player(self.position.turn)
        return {Outcome.WIN: mover, Outcome.LOSS: mover.other}.get(self.outcome)

    def __str__(self) -> str:
        """The verdict as a sentence."""
        return verdict(self)

    def _repr_svg_(self) -> str:
        from unbeatable.core.drawing.notebook import result_picture  # Only a notebook waits.

        return result_picture(self)
