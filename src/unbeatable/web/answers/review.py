"""A game's review, in words."""

from functools import partial
from typing import Any, NamedTuple

from unbeatable.core.game import Game
from unbeatable.core.outcome import Outcome
from unbeatable.solver import review as reviewing
from unbeatable.solver.analyst import Analyst
from unbeatable.solver.history import History
from unbeatable.solver.record import written_line
from unbeatable.solver.results import solved
from unbeatable.solver.review import Judged, Review
from unbeatable.trees.sentences import forking
from unbeatable.trees.tactics import threats_after
from unbeatable.web.answers.records import Json, value_record
from unbeatable.web.answers.table import Table
from unbeatable.web.query import Query

_FOR_THE_LINE = 0.1
"""The share of the time that is kept for showing how the losing move is punished."""
_LONGEST_LINE = 12


class _Finding(NamedTuple):
    text: str
    exact: bool
    key: int | None = None
    """The index of the move to look at first."""


def review(table: Table, query: Query, analyst: Analyst) -> Json:
    history = table.history
    found = reviewing.review(history, analyst, (1 - _FOR_THE_LINE) * query.time)
    finding = _proved(found, history) or _guessed(found, history)
    moves = list(map(_record, found.moves))
    if (at := finding.key) is not None and moves[at]["outcome"] == Outcome.LOSS:
        punishment = _punishment(history.positions[at + 1], analyst, _FOR_THE_LINE * query.time)
        moves[at] = _record(found.moves[at], punishment)
    return finding._asdict() | {"moves": moves}


def _record(judged: Judged, punishment: str = "") -> Json:
    position, value = judged.position, judged.played
    played, remarks = value_record(position, value), []
    if value.outcome is not Outcome.UNKNOWN:
        remarks.append(f"{played['label']} {played['text']}.")
    if value.outcome is Outcome.WIN and value.plies == 3:
        threats = threats_after(position, position.play(value.move))
        remarks += filter(None, [forking(position, threats)])
    remarks += [punishment] if punishment else []
    remarks += [_instead(judged)] if judged.better else []
    return played | {
        "fault": judged.fault,
        "better": judged.better and value_record(position, judged.better),
        "comment": " ".join(remarks) or "The engine sees nothing wrong with it.",
    }


def _instead(judged: Judged) -> str:
    assert judged.better
    better = value_record(judged.position, judged.better)
    unproved = "at least draws" if judged.fault else "seems better"
    is_proved = judged.better.outcome is not Outcome.UNKNOWN
    return f"Instead, {better['label']} {better['text'] if is_proved else unproved}."


def _punishment(position: Game[Any], analyst: Analyst, time: float) -> str:
    result = analyst.work(partial(solved, weak=False, all_moves=False), position, time, None)
    line = written_line(result, for_people=True)
    if not (result.winner and line):
        return ""
    shown = ", ".join(line[:_LONGEST_LINE]) + (" and so on" if len(line) > _LONGEST_LINE else "")
    return f"Best play then goes {shown}."


def _proved(found: Review, history: History[Any]) -> _Finding | None:
    moves, winner = found.moves, history.winner
    if (at := found.turning_point) is not None:
        deeds = {"loses": "lost the game" if winner else "loses", "misses a win": "let a win slip"}
        deed = deeds[moves[at].fault or ""]
        return _Finding(f"{_naming(at, moves[at])} {deed}. {_instead(moves[at])}", True, at)
    if winner and not found.lost_from:
        loser = history.position.player_name(winner.other)
        return _Finding(f"{loser} was lost from the start: no move holds against best play.", True)
    if not winner and all(move.played.outcome is not Outcome.UNKNOWN for move in moves):
        return _Finding("No move changed the outcome." if moves else "No move has been made.", True)
    return None


def _guessed(found: Review, history: History[Any]) -> _Finding:
    """The move with the largest drop: among the loser's, if there is one."""
    moves, winner = found.moves[: found.lost_from], history.winner
    suspects = [at for at, move in enumerate(moves) if move.position.turn != winner]
    at = max(reversed(suspects), key=lambda at: moves[at].drop, default=None)
    caveat = "The engine could not solve every position, so this is its estimate."
    if at is None or not (winner or moves[at].drop):
        return _Finding(f"No move seems to be a mistake. {caveat}", False)
    return _Finding(f"{_naming(at, moves[at])} seems to be the slip. {caveat}", False, at)


def _naming(at: int, move: Judged) -> str:
    position = move.position
    player, label = position.player_name(position.turn), position.label(move.played.move)
    return f"Move {at + 1}, {player}'s {label},"
