"""`Bounds` record what is proved so far about a position. A `Prover` narrows them."""

from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import Generic

from unbeatable.engine.contract import checked_turn, final_rank, no_moves_error
from unbeatable.engine.game import Game, Move, sign_after
from unbeatable.engine.rank import DRAW, bounds_before, score_of, widest
from unbeatable.engine.result import Value, value_between


class Goal(Enum):
    """A goal says how much of a position's value must be proved."""

    OUTCOME = auto()
    """The search must prove who wins. This is a weak solution."""
    SCORE = auto()
    """The search must prove who wins, and by how much."""
    RANK = auto()
    """The search must prove who wins, by how much and how soon."""


class Bounds(Generic[Move]):
    """Bounds hold the lowest and the highest rank that a position may have, for its side to move.

        low <= the rank that `move` gets <= the position's true rank <= high

    That holds at every moment, so a search that is stopped anywhere leaves an honest answer and a
    move to play.
    """

    def __init__(self, position: Game[Move], max_score: int) -> None:
        """Begin with the bounds that the rules alone give, before any search."""
        self.position = position
        self.max_score = max_score
        self.line: tuple[Move, ...] = ()
        """This holds the move that a search has shown to get `low`, or else it is empty."""
        self.is_provisional = False
        """This is true while a larger margin might still change the distance and the best move."""
        self.rounds = 0
        """`Prover.narrow` has spent this many rounds on the position."""
        self.horizons = {1: 1, -1: 3}
        """The next search for a quick win (1) or a quick loss (-1) looks this many plies ahead."""

        outcome = position.outcome()
        self.finished = outcome is not None
        if outcome is None:
            checked_turn(position)
            self.low, self.high = widest(max_score)
        else:
            self.low = self.high = final_rank(position, outcome, max_score)

    @property
    def move(self) -> Move:
        """Return a move that gets at least `low`. Until a search has named one, any move does."""
        for move in self.line or self.position.candidates():
            return move
        raise no_moves_error(self.position)

    @property
    def value(self) -> Value:
        """Return the outcome, the plies and the margin, as far as they are proved."""
        value = value_between(self.low, self.high, self.max_score)
        return replace(value, plies=None) if self.is_provisional else value

    def meets(self, goal: Goal) -> bool:
        """Say whether the bounds are close enough to prove all that the goal asks for."""
        if goal is Goal.OUTCOME:
            return self.low > DRAW or self.high < DRAW or self.low == self.high
        if goal is Goal.SCORE:
            return score_of(self.low) == score_of(self.high)
        return self.low == self.high

    def after(self, moves: Iterable[Move]) -> "Iterator[MoveBounds[Move]]":
        """Yield new bounds for each of these moves. Moves that lead to equal keys share theirs."""
        replies: dict[Hashable, Bounds[Move]] = {}
        for move in moves:
            child = self.position.play(move)
            reply, sign = Bounds(child, self.max_score), sign_after(self.position, child)
            if not reply.finished:
                reply = replies.setdefault((child.key(), sign), reply)
            yield MoveBounds(move, reply, sign)

    def value_of(self, option: "MoveBounds[Move]") -> Value:
        """Return the value of one of this position's moves, using its bounds and these bounds."""
        low, high = bounds_before(option.reply.low, option.reply.high, option.sign)
        if option.move in self.line:
            low = max(low, self.low)
        value = value_between(low, min(high, self.high), self.max_score)
        is_provisional = option.reply.is_provisional or (
            self.is_provisional and option.reply.low < option.reply.high
        )
        return replace(value, plies=None) if is_provisional else value


@dataclass(frozen=True)
class MoveBounds(Generic[Move]):
    """Move bounds record what is proved so far about one move."""

    move: Move
    reply: Bounds[Move]
    """These are the bounds on the position after the move, or on one with the same key."""
    sign: int
    """The sign is -1 if the move passes the turn, and 1 if its player moves again."""
