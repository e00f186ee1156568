"""This route reviews a game, and puts the review into words."""

from typing import Any, NamedTuple

from unbeatable.engine.budget import SearchLimits
from unbeatable.engine.game import Game
from unbeatable.engine.match import Match
from unbeatable.engine.result import Outcome
from unbeatable.engine.review import Judgement, Review, best_line, review_match
from unbeatable.engine.solver import Solver
from unbeatable.trees.sentences import forking
from unbeatable.web.api.match import ServedMatch
from unbeatable.web.api.query import Query
from unbeatable.web.api.reply import Json, value_record

_REFUTATION_SHARE = 0.1
"""This share of the time is kept for finding the line that punishes the losing move."""

_LONGEST_LINE = 12


class _Conclusion(NamedTuple):
    """A conclusion is what a review says about the game as a whole."""

    text: str
    exact: bool
    key: int | None = None
    """The reader should look first at the move with this index."""


def review(match: ServedMatch, query: Query, solver: Solver) -> Json:
    """Return a comment on each move of the match, and a conclusion about the whole game."""
    found = review_match(match, solver, query.limits.share(1 - _REFUTATION_SHARE))
    conclusion = _proved_conclusion(found, match) or _estimated_conclusion(found, match)
    moves = list(map(_record, found.moves))
    if (at := conclusion.key) is not None and moves[at]["outcome"] == Outcome.LOSS:
        refutation = _refutation(
            match.positions[at + 1], solver, query.limits.share(_REFUTATION_SHARE)
        )
        moves[at] = _record(found.moves[at], refutation)
    return conclusion._asdict() | {"moves": moves}


def _record(judgement: Judgement, refutation: str = "") -> Json:
    """Return one move of a review as JSON, with its value, any better move and a comment."""
    position, value = judgement.position, judgement.played
    played, remarks = value_record(position, value), []
    if value.outcome is not Outcome.UNKNOWN:
        remarks.append(f"{played['label']} {played['text']}.")
    wins_in_three = value.outcome is Outcome.WIN and value.plies == 3
    if wins_in_three and (fork := forking(position, position.play(value.move))):
        remarks.append(fork)
    if refutation:
        remarks.append(refutation)
    if judgement.better:
        remarks.append(_instead(judgement))
    return played | {
        "fault": judgement.fault,
        "better": judgement.better and value_record(position, judgement.better),
        "comment": " ".join(remarks) or "The engine sees nothing wrong with it.",
    }


def _instead(judgement: Judgement) -> str:
    """Return a sentence that names the better move, and says what it would have achieved."""
    assert judgement.better
    better = value_record(judgement.position, judgement.better)
    unproved = "at least draws" if judgement.fault else "seems better"
    is_proved = judgement.better.outcome is not Outcome.UNKNOWN
    return f"Instead, {better['label']} {better['text'] if is_proved else unproved}."


def _refutation(position: Game[Any], solver: Solver, limits: SearchLimits) -> str:
    """Return a sentence that gives best play after a losing move.

    Return "" if no such line is proved in time.
    """
    line = []
    for move in best_line(solver, position, _LONGEST_LINE + 1, limits):
        line.append(position.label(move))
        position = position.play(move)
    if not line:
        return ""
    is_whole = len(line) <= _LONGEST_LINE and position.outcome() is not None
    shown = ", ".join(line[:_LONGEST_LINE]) + ("" if is_whole else " and so on")
    return f"Best play then goes {shown}."


def _proved_conclusion(found: Review, match: Match[Any]) -> _Conclusion | None:
    """Return the conclusion that proved values alone support, or None if they support none."""
    moves, winner = found.moves, match.winner
    if (at := found.turning_point) is not None:
        verbs = {"loses": "lost the game" if winner else "loses", "misses a win": "let a win slip"}
        verb = verbs[moves[at].fault or ""]
        return _Conclusion(f"{_move_phrase(at, moves[at])} {verb}. {_instead(moves[at])}", True, at)
    if winner and not found.lost_from:
        loser = match.position.player_name(winner.other)
        return _Conclusion(
            f"{loser} was lost from the start: no move holds against best play.", True
        )
    outcomes = [each for move in moves for each in (move.outcome, move.played.outcome)]
    if not winner and Outcome.UNKNOWN not in outcomes:
        return _Conclusion(
            "No move changed the outcome." if moves else "No move has been made.", True
        )
    return None


def _estimated_conclusion(found: Review, match: Match[Any]) -> _Conclusion:
    """Return a conclusion from estimates, which blames the move whose value dropped the most.

    If a player has lost, only that player's moves are considered.
    """
    moves, winner = found.moves[: found.lost_from], match.winner
    suspects = [at for at, move in enumerate(moves) if move.position.turn != winner]
    at = max(reversed(suspects), key=lambda at: moves[at].drop, default=None)
    caveat = "The engine could not solve every position, so this is its estimate."
    if at is None or not (winner or moves[at].drop):
        return _Conclusion(f"No move seems to be a mistake. {caveat}", False)
    return _Conclusion(f"{_move_phrase(at, moves[at])} seems to be the slip. {caveat}", False, at)


def _move_phrase(at: int, move: Judgement) -> str:
    """Return the words that begin a sentence about a move, such as "Move 3, X's b2,"."""
    position = move.position
    player, label = position.player_name(position.turn), position.label(move.played.move)
    return f"Move {at + 1}, {player}'s {label},"
