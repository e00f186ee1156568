"""A `Result` is the answer of a search. This module also puts it into words and into data."""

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
    """An outcome says how a game ends for one side, when both sides play their best."""

    WIN = "win"
    DRAW = "draw"
    LOSS = "loss"
    UNKNOWN = "unknown"
    CHANCE = "chance"
    """The outcome depends on the throws, and a result's `score` is the expected final score."""


SIGNS = {Outcome.WIN: 1, Outcome.DRAW: 0, Outcome.LOSS: -1}
"""This table gives the score of each proved outcome, in a game with no margins."""


def outcome_of(score: float) -> Outcome:
    """Return the outcome for a side that ends the game with this score."""
    return Outcome.WIN if score > 0 else Outcome.LOSS if score < 0 else Outcome.DRAW


@dataclass(frozen=True)
class Value:
    """A value says what a position is worth to its side to move. Its fields are as in `Result`."""

    outcome: Outcome
    plies: int | None
    score: int | None


@dataclass(frozen=True)
class MoveResult(Generic[Move]):
    """A move result says what one move is worth to the player who makes it.

    Its `plies` includes the move itself.
    """

    move: Move
    outcome: Outcome
    plies: int | None
    score: float | None = None
    """This is the final margin in a game with margins, or the expected score in one with chance."""


@dataclass(frozen=True, kw_only=True)
class Result(Generic[Move]):
    """A result holds a position's value for its side to move, and the best play that was found."""

    position: Game[Move]
    outcome: Outcome
    """The outcome is `UNKNOWN` if a limit stopped the proof."""
    plies: int | None
    """The game ends after this many plies, if the winner hurries and the loser resists.

    It is None if the game is drawn, or if the distance was not proved.
    """
    score: float | None
    """This is the final margin in a game with margins, or the expected score in one with chance.

    If the outcome is unknown, this is the estimate.
    """
    line: tuple[Move, ...]
    """The principal variation is a best move, or the best so far, and the play that follows."""
    moves: tuple[MoveResult[Move], ...] | None
    """This holds the value of every legal move, or None if those were not asked for."""
    depth: int | None = None
    """The estimate looked this many plies ahead. The depth is None if the outcome is proved."""
    stopped_by: Limit | None = None
    """This names the limit that left something unproved, if one did."""
    nodes: int
    seconds: float
    backend: Literal["compiled", "python"] = "python"
    """This says whether the proof ran in compiled code or in plain Python."""

    @property
    def exact(self) -> bool:
        """Say whether the outcome is proved, or the expected score is known to within 1e-9."""
        return self.outcome is not Outcome.UNKNOWN and self.depth is None

    @property
    def move(self) -> Move | None:
        """Return a best move, or the best so far.

        Return None if there is no move to name, as when the game is over.
        """
        return self.line[0] if self.line else None

    @property
    def winner(self) -> Player | None:
        """Return the player who is proved to win, or None for a draw or an unknown outcome."""
        mover = Player(self.position.turn)
        return {Outcome.WIN: mover, Outcome.LOSS: mover.other}.get(self.outcome)

    def __str__(self) -> str:
        """Return the verdict as a sentence, such as `X wins in 3 plies.`"""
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


# These functions turn ranks into values, and values into ranks.


def outcome_between(low: int, high: int) -> Outcome:
    """Return the outcome of a position whose rank is known to be from `low` to `high`."""
    if low > DRAW:
        return Outcome.WIN
    if high < DRAW:
        return Outcome.LOSS
    return Outcome.DRAW if low == high else Outcome.UNKNOWN


def value_between(low: int, high: int, max_score: int) -> Value:
    """Return the outcome, the plies and the margin, as far as bounds on a rank prove them."""
    plies = plies_of(low) if low == high != DRAW else None
    has_margin = max_score > 1 and score_of(low) == score_of(high)
    return Value(outcome_between(low, high), plies, score_of(low) if has_margin else None)


def move_result(move: Move, value: Value) -> MoveResult[Move]:
    """Return a `MoveResult` that gives this move this value."""
    return MoveResult(move, value.outcome, value.plies, value.score)


def rank_of(value: Value | MoveResult[Any]) -> int:
    """Return a rank by which to sort values. An unknown value comes between a draw and a loss."""
    if value.outcome is Outcome.UNKNOWN:
        return DRAW - 1
    if value.outcome is Outcome.CHANCE:
        return round((value.score or 0) * rank(1, 0))
    return rank(
        int(value.score or 0) or SIGNS[value.outcome], FAR if value.plies is None else value.plies
    )


# The rest of this module puts results into words, for the terminal, the page and the notebook.

VERBS = {
    Outcome.WIN: "wins",
    Outcome.DRAW: "draws",
    Outcome.LOSS: "loses",
    Outcome.UNKNOWN: "is not proved",
    Outcome.CHANCE: "expects",
}
"""This table gives the verb that describes a move with each outcome."""

_REASONS = {
    "time": ": time ran out before a proof",
    "depth": ": there is no proof within the depth limit",
    "memory": ": the game has too many positions for the memory limit",
    None: " so far",
}
_ADVICE = {
    Outcome.WIN: "It wins{}.",
    Outcome.DRAW: "It holds the draw.",
    Outcome.LOSS: "Whatever you do, best play beats you{}.",
    Outcome.UNKNOWN: "It is the best so far, not proved.",
}


def verdict(result: Result[Any], for_a_player: bool = False) -> str:
    """Return a result as one sentence, such as `X wins in 3 plies.`"""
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
    return f"{winner} wins{extent(result.score, result.plies, for_a_player)}."


def best_move_of(result: Result[Any]) -> str:
    """Return the sentence that names a result's best move, or empty text if the game is over."""
    if not result.line:
        return ""
    # A limit may stop the search after it has the outcome, but before the margin or the distance.
    is_open = result.outcome in (Outcome.WIN, Outcome.LOSS) and result.plies is None
    is_cut_short = is_open and result.score is None and result.stopped_by is not None
    heading = "Best move" if result.exact and not is_cut_short else "Best move so far"
    return f"{heading}: {result.position.label(result.line[0])}."


def advice(result: Result[Any]) -> str:
    """Return a sentence that tells the player what the best move leads to."""
    if result.outcome is Outcome.CHANCE and result.exact:
        return f"It expects a score of {expected(result.score)}."
    outcome = result.outcome if result.exact else Outcome.UNKNOWN
    counting = ", counting both sides" if (result.plies or 0) > 1 else ""
    return _ADVICE[outcome].format(extent(result.score, result.plies, for_a_player=True) + counting)


def expected(score: float | None) -> str:
    """Return an expected score as text, with its sign and up to six decimals."""
    return f"{score:+.6f}".rstrip("0").rstrip(".") if round(score or 0, 6) else "0"


def deed_of(move: MoveResult[Any]) -> str:
    """Return a phrase that tells a player what a move leads to, such as `wins in 3 moves`."""
    if move.outcome is Outcome.CHANCE:
        return f"{VERBS[move.outcome]} {expected(move.score)}"
    return VERBS[move.outcome] + extent(move.score, move.plies, for_a_player=True)


def tag_of(move: MoveResult[Any]) -> str:
    """Return a short label for a move's value.

    `W3` wins in 3 plies, `D` draws, `L-4` loses by 4, and `?` is not proved. In a game with chance,
    the label is the expected score.
    """
    if move.outcome is Outcome.CHANCE:
        return f"{move.score:+.2f}"
    letter = _letter(move.outcome)
    return f"{letter}{move.score:+}" if move.score else f"{letter}{move.plies or ''}"


def name_of(outcome: Outcome) -> str:
    """Return the words for an outcome: its own name, or `not proved` if it is unknown."""
    return "not proved" if outcome is Outcome.UNKNOWN else outcome.value


def legend(player: str, moves: Sequence[MoveResult[Any]]) -> str:
    """Return the text that explains the labels which `tag_of` gives to these moves."""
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
    """Return the `notation` of each move in a result's line, or with `for_people` its `label`."""
    position, names = result.position, []
    for move in result.line:
        names.append(position.label(move) if for_people else position.notation(move))
        position = position.play(move)
    return names
