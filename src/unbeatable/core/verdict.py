"""A result in words. The terminal, the page and the notebook all take theirs from here."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from unbeatable.core.outcome import Outcome
from unbeatable.core.tactical import manner_of_draw
from unbeatable.core.words import extent, game_over

if TYPE_CHECKING:
    from unbeatable.core.result import MoveResult, Result

VERBS = {
    Outcome.WIN: "wins",
    Outcome.DRAW: "draws",
    Outcome.LOSS: "loses",
    Outcome.UNKNOWN: "is not proved",
}
"""What a move does."""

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


def verdict(result: "Result[Any]") -> str:
    if not result.exact:
        return f"The outcome is unknown{_REASONS[result.stopped_by]}."
    winner = result.position.player_name(result.winner) if result.winner else None
    if not result.line:
        manner = extent(result.score, None) if winner else manner_of_draw(result.position)
        return game_over(winner, manner)
    if winner is None:
        return "A draw with best play."
    return f"{winner} wins{extent(result.score, result.plies)}."


def best_move_of(result: "Result[Any]") -> str:
    if not result.line:
        return ""
    return f"Best move{'' if result.exact else ' so far'}: {result.position.label(result.line[0])}."


def advice(result: "Result[Any]") -> str:
    """What a best move leads to, as it is told to the player."""
    return _ADVICE[result.outcome].format(extent(result.score, result.plies))


def tag_of(move: "MoveResult[Any]") -> str:
    """`W3` wins in 3 plies, `D` draws, `L-4` loses by 4, and `?` is not proved."""
    return f"{_letter(move.outcome)}{f'{move.score:+}' if move.score else move.plies or ''}"


def name_of(outcome: Outcome) -> str:
    return "not proved" if outcome is Outcome.UNKNOWN else outcome.value


def legend(player: str, moves: "Sequence[MoveResult[Any]]") -> str:
    """What the tags of these moves mean."""
    seen = {move.outcome for move in moves}
    meanings = ", ".join(f"{_letter(each)} {name_of(each)}" for each in Outcome if each in seen)
    text = f"Each move for {player}: {meanings}."
    if any(move.score for move in moves):
        return f"{text} A number is the margin."
    return text + " A number counts the plies to the end." * any(move.plies for move in moves)


def _letter(outcome: Outcome) -> str:
    return "?" if outcome is Outcome.UNKNOWN else outcome.name[0]
