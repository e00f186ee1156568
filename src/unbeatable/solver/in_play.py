"""Searches for a game in progress, in which a move may make a draw by the third repetition.

A search values a position, whatever came before it. Here its first move also heeds the history.
"""

from dataclasses import replace
from functools import partial

from unbeatable.core.game import Move
from unbeatable.core.outcome import Outcome, merit
from unbeatable.core.result import MoveResult, Result
from unbeatable.solver.analysis import Analysis
from unbeatable.solver.analyst import Analyst
from unbeatable.solver.engine import Level, choices
from unbeatable.solver.history import History
from unbeatable.solver.results import result_of, solved


def considered(
    history: History[Move], analyst: Analyst, level: Level, time: float, depth: int | None = None
) -> tuple[Result[Move], list[Move]]:
    """What a level finds out about the position, and the moves that it may make."""
    if level == "unbeatable" and history.repeating_moves():
        result = valued(history, analyst, time, depth)
        return result, list(result.line[:1])

    def job(analysis: Analysis[Move]) -> tuple[Result[Move], list[Move]]:
        moves = choices(analysis, level)
        return result_of(analysis), moves

    return analyst.work(job, history.position, time, depth)


def valued(
    history: History[Move], analyst: Analyst, time: float, depth: int | None = None
) -> Result[Move]:
    """The result with every move's value, the best first."""
    job = partial(solved, weak=False, all_moves=True)
    result: Result[Move] = analyst.work(job, history.position, time, depth)
    drawing = history.repeating_moves()
    moves = [
        MoveResult(each.move, Outcome.DRAW, None) if each.move in drawing else each
        for each in result.moves or ()
    ]
    moves.sort(key=lambda m: (-merit(m.outcome, m.plies, m.score), m.move != result.move))
    result = replace(result, moves=tuple(moves))
    if not drawing or (result.outcome is Outcome.WIN and result.move not in drawing):
        return result
    best = moves[0]
    is_open = best.outcome is not Outcome.WIN and any(m.outcome is Outcome.UNKNOWN for m in moves)
    outcome = Outcome.UNKNOWN if is_open else best.outcome
    return replace(result, outcome=outcome, plies=best.plies, score=best.score, line=(best.move,))
