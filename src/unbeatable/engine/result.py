"""The answer of a search, in words and as data."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, Generic, Literal

from unbeatable.engine.budget import Limit
from unbeatable.engine.game import Game, Move, Player, write_position
from unbeatable.engine.plugins import plugin
from unbeatable.engine.rank import DRAW, FAR, plies_of, rank, score_of
from unbeatable.engine.tactical import manner_of_draw
from unbeatable.engine.words import extent, game_over


class Outcome(StrEnum):
    """How a game ends under best play, for one side."""

    WIN = "win"
    DRAW = "draw"
    LOSS = "loss"
    UNKNOWN = "unknown"
    CHANCE = "chance"
    """It depends on the throws, and `score` is the expected final score."""


SIGNS = {Outcome.WIN: 1, Outcome.DRAW: 0, Outcome.LOSS: -1}
"""The score of each proved outcome, in a game with no margins."""


def outcome_of(score: float) -> Outcome:
    """The outcome for the side whose final score this is."""
    return Outcome.WIN if score > 0 else Outcome.LOSS if score < 0 else Outcome.DRAW


@dataclass(frozen=True)
class Value:
    """The value of a position for its side to move, with the fields that a `Result` has."""

    outcome: Outcome
    plies: int | None
    score: int | None


@dataclass(frozen=True)
class MoveResult(Generic[Move]):
    """What one move leads to, for the player who makes it and with that move counted."""

    move: Move
    outcome: Outcome
    plies: int | None
    score: float | None = None
    """The final margin in a game that has one, or the expected score in a game with chance."""


@dataclass(frozen=True, kw_only=True)
class Result(Generic[Move]):
    """The value of a position for its side to move."""

    position: Game[Move]
    outcome: Outcome
    """`UNKNOWN` when a limit stopped the proof."""
    plies: int | None
    """Plies to the end, as the winner hurries and the loser resists. None if drawn or unproved."""
    score: float | None
    """The final margin in a game that has one, or the estimate when the outcome is unknown."""
    line: tuple[Move, ...]
    """The principal variation: a best move, or the best so far, and the play that follows."""
    moves: tuple[MoveResult[Move], ...] | None
    """Every legal move, if they were asked for."""
    depth: int | None = None
    """How many plies ahead the estimate looked. None when the outcome is proved."""
    stopped_by: Limit | None = None
    """The limit that left something unproved."""
    nodes: int
    seconds: float
    backend: Literal["compiled", "python"] = "python"
    """Where the proof ran."""

    @property
    def exact(self) -> bool:
        """Whether the outcome is proved, or the expected score is known to within 1e-9."""
        return self.outcome is not Outcome.UNKNOWN and self.depth is None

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

    def to_dict(self) -> dict[str, Any]:
        """Return the result as plain data, with the fields that `unbeatable solve --json` has."""
        position, line = self.position, name_line(self)
        record: dict[str, Any] = {
            "game": position.game_name,
            "position": write_position(position),
            "to_move": position.player_name(position.turn),
            "outcome": self.outcome.value,
            "winner": self.winner and position.player_name(self.winner),
            "plies": self.plies,
            "score": self.score and round(self.score, 10 if self.exact else 4),
            "exact": self.exact,
            "best": line[0] if line else None,
            "line": line,
        }
        if self.moves is not None:
            record["moves"] = [
                {"move": position.notation(m.move), "outcome": m.outcome.value, "plies": m.plies}
                | ({} if m.score is None else {"score": m.score})
                for m in self.moves
            ]
        limits = {"depth": self.depth, "stopped_by": self.stopped_by}
        effort = {"nodes": self.nodes, "seconds": round(self.seconds, 6), "backend": self.backend}
        return record | limits | effort

    def to_json(self) -> str:
        """Return the data of `to_dict` as one line of JSON."""
        return json.dumps(self.to_dict())

    def _repr_svg_(self) -> str:
        """Return the picture that a Jupyter notebook shows."""
        picture: str = plugin("result picture")(self)
        return picture


# From ranks, and back.


def outcome_between(low: int, high: int) -> Outcome:
    """The outcome of a position whose rank is from `low` to `high`."""
    if low > DRAW:
        return Outcome.WIN
    if high < DRAW:
        return Outcome.LOSS
    return Outcome.DRAW if low == high else Outcome.UNKNOWN


def value_between(low: int, high: int, max_score: int) -> Value:
    """The outcome, the plies and the margin, as far as these bounds on a rank prove them."""
    plies = plies_of(low) if low == high != DRAW else None
    has_margin = max_score > 1 and score_of(low) == score_of(high)
    return Value(outcome_between(low, high), plies, score_of(low) if has_margin else None)


def move_result(move: Move, value: Value) -> MoveResult[Move]:
    return MoveResult(move, value.outcome, value.plies, value.score)


def rank_of(value: Value | MoveResult[Any]) -> int:
    """A rank to sort values by. An unknown one stands between a draw and a loss."""
    if value.outcome is Outcome.UNKNOWN:
        return DRAW - 1
    if value.outcome is Outcome.CHANCE:
        return round((value.score or 0) * rank(1, 0))
    return rank(
        int(value.score or 0) or SIGNS[value.outcome], FAR if value.plies is None else value.plies
    )


# In words. The terminal, the page and the notebook all take theirs from here.

VERBS = {
    Outcome.WIN: "wins",
    Outcome.DRAW: "draws",
    Outcome.LOSS: "loses",
    Outcome.UNKNOWN: "is not proved",
    Outcome.CHANCE: "expects",
}
"""What a move with each outcome does."""

_REASONS = {
    "time": ": time ran out before a proof",
    "depth": ": there is no proof within the depth limit",
    "memory": ": the game has too many positions for the memory limit",
    None: " so far",
}
_ADVICE = {
    Outcome.WIN: "It wins{}.",
    Outcome.DRAW: "It holds the draw.",
    Outcome.LOSS: "Against best play you lose{}, whatever you do.",
    Outcome.UNKNOWN: "It is the best so far, not proved.",
}


def verdict(result: Result[Any]) -> str:
    """A result as one sentence, such as `X wins in 3 plies.`"""
    if not result.exact:
        what = "expected score" if result.outcome is Outcome.CHANCE else "outcome"
        return f"The {what} is unknown{_REASONS[result.stopped_by]}."
    if result.outcome is Outcome.CHANCE:
        mover = result.position.player_name(result.position.turn)
        return f"{mover} expects a score of {expected(result.score)} with best play."
    winner = result.position.player_name(result.winner) if result.winner else None
    if not result.line:
        manner = extent(result.score, None) if winner else manner_of_draw(result.position)
        return game_over(winner, manner)
    if winner is None:
        return "A draw with best play."
    return f"{winner} wins{extent(result.score, result.plies)}."


def best_move_of(result: Result[Any]) -> str:
    """The sentence that names a result's best move; empty once the game is over."""
    if not result.line:
        return ""
    # A limit may come between the outcome and the margin or the distance.
    is_open = result.outcome in (Outcome.WIN, Outcome.LOSS) and result.plies is None
    is_cut_short = is_open and result.score is None and result.stopped_by is not None
    heading = "Best move" if result.exact and not is_cut_short else "Best move so far"
    return f"{heading}: {result.position.label(result.line[0])}."


def advice(result: Result[Any]) -> str:
    """What a best move leads to, as it is told to the player."""
    if result.outcome is Outcome.CHANCE and result.exact:
        return f"It expects a score of {expected(result.score)}."
    outcome = result.outcome if result.exact else Outcome.UNKNOWN
    return _ADVICE[outcome].format(extent(result.score, result.plies))


def expected(score: float | None) -> str:
    """An expected score, with its sign and up to six decimals."""
    return f"{score:+.6f}".rstrip("0").rstrip(".") if round(score or 0, 6) else "0"


def deed_of(move: MoveResult[Any]) -> str:
    """What a move does, as in `wins in 3 plies`."""
    if move.outcome is Outcome.CHANCE:
        return f"{VERBS[move.outcome]} {expected(move.score)}"
    return VERBS[move.outcome] + extent(move.score, move.plies)


def tag_of(move: MoveResult[Any]) -> str:
    """A move's value in brief: `W3` wins in 3 plies, `D` draws, `L-4` loses by 4, `?` is open."""
    if move.outcome is Outcome.CHANCE:
        return f"{move.score:+.2f}"
    letter = _letter(move.outcome)
    return f"{letter}{move.score:+}" if move.score else f"{letter}{move.plies or ''}"


def name_of(outcome: Outcome) -> str:
    return "not proved" if outcome is Outcome.UNKNOWN else outcome.value


def legend(player: str, moves: Sequence[MoveResult[Any]]) -> str:
    """The sentence that explains the tags of these moves."""
    seen = {move.outcome for move in moves}
    if Outcome.CHANCE in seen:
        return f"Each move has its expected score for {player}."
    meanings = ", ".join(f"{_letter(each)} {name_of(each)}" for each in Outcome if each in seen)
    text = f"Each move for {player}: {meanings}."
    if any(move.score for move in moves):
        return f"{text} A number is the margin."
    if any(move.plies for move in moves):
        return f"{text} A number counts the plies to the end."
    return text


def _letter(outcome: Outcome) -> str:
    return "?" if outcome is Outcome.UNKNOWN else outcome.name[0]


def name_line(result: Result[Move], for_people: bool = False) -> list[str]:
    """The moves of a result's line, in the game's notation or else as people read them."""
    position, names = result.position, []
    for move in result.line:
        names.append(position.label(move) if for_people else position.notation(move))
        position = position.play(move)
    return names
