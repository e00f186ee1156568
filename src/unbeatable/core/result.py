"""What a search found out."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Generic

from unbeatable.core.budget import Limit
from unbeatable.core.errors import listed
from unbeatable.core.game import Game, Move, Player
from unbeatable.core.tactical import manner_of_draw

_REASONS = {
    "time": ": time ran out before a proof",
    "depth": ": there is no proof within the depth limit",
    "memory": ": the game has too many positions for the memory limit",
    None: " so far",
}


class Outcome(StrEnum):
    WIN = "win"
    DRAW = "draw"
    LOSS = "loss"
    UNKNOWN = "unknown"


_ADVICE = {
    Outcome.WIN: "It wins{}.",
    Outcome.DRAW: "It holds the draw.",
    Outcome.LOSS: "Against best play you lose{}, whatever you do.",
    Outcome.UNKNOWN: "It is the best so far, not proved.",
}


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
        winner, over = self.winner, not self.line
        if not self.exact:
            return f"The outcome is unknown{_REASONS[self.stopped_by]}."
        if winner is None:
            if over:
                return f"The game is over: a draw{manner_of_draw(self.position)}."
            return "A draw with best play."
        name = self.position.player_name(winner)
        if over:
            return f"The game is over: {name} has won{extent(self.score, None)}."
        return f"{name} wins{extent(self.score, self.plies)}."

    def _repr_svg_(self) -> str:
        """The picture in a notebook: the best move is tinted, and each move has its value."""
        from unbeatable.core.drawing.board import plate  # Only a notebook waits for this.

        position, view = self.position, self.position.view()
        if not self.line:
            return plate(view, str(position), [str(self)])
        captions = [f"{position.player_name(position.turn)} to move. {self} {best_move_of(self)}"]
        proved = [each for each in self.moves or () if each.outcome is not Outcome.UNKNOWN]
        labels = {}
        if view and view.has_room_for_labels():
            labels = {view.picks[position.notation(each.move)][0]: tag_of(each) for each in proved}
        elif proved:
            captions.append(listed([f"{position.label(m.move)}: {tag_of(m)}" for m in proved]))
        if proved:
            captions.append("W win, D draw, L loss. A number counts the plies to the end.")
        tinted = view.picks[position.notation(self.line[0])] if view else ()
        return plate(view, str(position), captions, tinted, labels)


def best_move_of(result: Result[Move]) -> str:
    if not result.line:
        return ""
    return f"Best move{'' if result.exact else ' so far'}: {result.position.label(result.line[0])}."


def advice(result: Result[Move]) -> str:
    """What a best move leads to, as it is told to the player."""
    return _ADVICE[result.outcome].format(extent(result.score, result.plies))


def tag_of(move: MoveResult[Move]) -> str:
    """`W3` wins in 3 plies, `D` draws, `L4` loses in 4, and `?` is not proved."""
    letter = "?" if move.outcome is Outcome.UNKNOWN else move.outcome.name[0]
    return f"{letter}{move.plies or ''}"


def extent(margin: float | None, plies: int | None) -> str:
    """What is known of a win or a loss, as in ` by 2 in 7 plies`."""
    return (f" by {abs(margin):g}" if margin else "") + (f" in {in_plies(plies)}" if plies else "")


def in_plies(count: int) -> str:
    return "1 ply" if count == 1 else f"{count} plies"
