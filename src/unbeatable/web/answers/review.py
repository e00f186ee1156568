"""A game's review, in words."""

from unbeatable.core.errors import counted
from unbeatable.core.result import Outcome
from unbeatable.solver import review as reviewing
from unbeatable.solver.analyst import Analyst
from unbeatable.solver.review import Judged, Review
from unbeatable.web.answers.play import value_record
from unbeatable.web.answers.table import Json, Table
from unbeatable.web.query import Query

_NOTICEABLE = 0.2
"""A smaller drop may be only the estimate's own unsteadiness."""


def review(table: Table, query: Query, analyst: Analyst) -> Json:
    found = reviewing.review(table.history, analyst, query.time)
    key, exact, text = _finding(table, found)
    return {"text": text, "key": key, "exact": exact, "moves": list(map(_record, found.moves))}


def _record(judged: Judged) -> Json:
    played = value_record(judged.position, judged.played)
    best = judged.best and value_record(judged.position, judged.best)
    is_solved = judged.played.outcome is not Outcome.UNKNOWN
    comment = f"{played['label']} {played['text']}." if is_solved else "It is not solved."
    if best and judged.fault:
        comment += f" {best['label']} {_held(best)}."
    elif best and judged.drop > _NOTICEABLE:
        comment += f" {best['label']} seems better."
    else:
        best = None
    return played | {"fault": judged.fault, "better": best, "comment": comment}


def _held(best: Json) -> str:
    """Of the move that was there to be played in place of a faulty one."""
    return "at least draws" if best["outcome"] == Outcome.UNKNOWN else str(best["text"])


def _finding(table: Table, found: Review) -> tuple[int | None, bool, str]:
    """The index of the move to look at first, whether what is said is proved, and the words."""
    moves, winner = found.moves, table.history.winner
    if (at := found.turning_point) is not None:
        deed = (
            "let a win slip"
            if moves[at].fault != "loses"
            else "lost the game"
            if winner
            else "loses"
        )
        better = _record(moves[at])["better"]
        return at, True, f"{_naming(at, moves[at])} {deed}. {better['label']} {_held(better)}."
    if winner is None:
        if any(move.played.outcome is Outcome.UNKNOWN for move in moves):
            return None, False, "No move is proved to be a mistake, but some were not solved."
        return None, True, "No move changed the outcome." if moves else "No move has been made."

    loser = table.position.player_name(winner.other)
    if not found.lost_from:
        return None, True, f"{loser} was lost from the start: no move holds against best play."
    since = counted(found.lost_from, "move")
    text = f"{loser} is proved lost after {since}, and may have been sooner."
    own = [at for at in range(found.lost_from) if moves[at].position.turn != winner]
    if not own:
        return None, False, text
    at = max(reversed(own), key=lambda at: moves[at].drop)
    if moves[at].drop <= _NOTICEABLE:
        at = own[-1]
    return at, False, f"{_naming(at, moves[at])} seems to be the slip. {text}"


def _naming(at: int, move: Judged) -> str:
    position = move.position
    player, label = position.player_name(position.turn), position.label(move.played.move)
    return f"Move {at + 1}, {player}'s {label},"
