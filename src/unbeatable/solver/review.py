"""Goes over the moves of a game, to find those that changed its outcome."""

from math import tanh
from statistics import median
from typing import Any, Literal, NamedTuple

from unbeatable.core.game import Game, Player
from unbeatable.core.outcome import Outcome
from unbeatable.core.rank import DRAW, bounds_before, score_of
from unbeatable.core.result import MoveResult
from unbeatable.search.proof import described
from unbeatable.solver.analyst import Analyst
from unbeatable.solver.appraisal import Appraisal, Appraisals, appraise
from unbeatable.solver.history import History

Fault = Literal["loses", "misses a win"]

_CLEAR_LEAD = 3
"""In an estimate's units, such as pawns or seeds, unless the game's usual estimate is larger."""

_NOTICEABLE = 0.2
"""A smaller drop may be only the estimate's own unsteadiness."""


class Judged(NamedTuple):
    position: Game[Any]
    """Where the move was made."""
    played: MoveResult[Any]
    fault: Fault | None
    """Only what is proved."""
    better: MoveResult[Any] | None
    """For a fault, a move that is proved to avoid it. Otherwise one that seems clearly better."""
    drop: float
    """A guess, up to 2, at what a move with no proved fault cost; 0 if it is not noticeable."""


class Review(NamedTuple):
    moves: list[Judged]
    turning_point: int | None
    """The index of the move that lost the game, or else of the last that changed the outcome."""
    lost_from: int | None
    """If no move is proved to have lost the game, how many came before it was proved lost."""


def review(history: History[Any], analyst: Analyst, time: float | None) -> Review:
    positions = history.positions
    found = appraise(analyst, positions[0], reversed(positions), time)
    values = [found.of[position] for position in positions]
    if history.outcome() == 0:  # It may be by repetition, of which a search knows nothing.
        values[-1] = Appraisal(DRAW, DRAW, None, (), ())
    judge = _Judge(found)
    moves = [
        judge.move(
            position, move, *values[at : at + 2], sign=positions[at + 1].turn * position.turn
        )
        for at, (position, move) in enumerate(history.turns())
    ]
    if history.winner is None:
        faults = [at for at, move in enumerate(moves) if move.fault]
        return Review(moves, faults[-1] if faults else None, None)

    loser, lost_from = history.winner.other, len(moves)
    while lost_from and _is_lost(values[lost_from - 1], positions[lost_from - 1], loser):
        lost_from -= 1
    if lost_from and moves[lost_from - 1].fault == "loses":
        return Review(moves, lost_from - 1, None)
    return Review(moves, None, lost_from)


def _is_lost(value: Appraisal, position: Game[Any], player: Player) -> bool:
    return value.high < DRAW if position.turn == player else value.low > DRAW


class _Judge:
    def __init__(self, found: Appraisals) -> None:
        guesses = [each.estimate for each in found.of.values() if each.estimate is not None]
        self._unit = max(_CLEAR_LEAD, median(map(abs, guesses or [0])))
        self._max_score = found.max_score

    def move(self, position: Game[Any], move: Any, *values: Appraisal, sign: int) -> Judged:
        """`values` are from before and after it, and `sign` is 1 if its player moves again."""
        before, after = values
        low, high = bounds_before(after.low, after.high, sign)
        played = MoveResult(move, *described(low, high, self._max_score))
        if before.low >= DRAW > high or before.low > DRAW >= high:
            better = MoveResult(
                before.sure[0], *described(before.low, before.high, self._max_score)
            )
            return Judged(position, played, "loses" if high < DRAW else "misses a win", better, 0)

        is_guess = before.estimate is not None or after.estimate is not None
        if is_guess and before.line and before.line[0] != move:
            drop = self._prospects(before) - sign * self._prospects(after)
            if drop > _NOTICEABLE:
                guess = MoveResult(before.line[0], Outcome.UNKNOWN, None)
                return Judged(position, played, None, guess, drop)
        return Judged(position, played, None, None, 0)

    def _prospects(self, value: Appraisal) -> float:
        """From -1 for a loss to 1 for a win. A side that is far behind has little left to lose."""
        if value.estimate is None and self._max_score == 1:
            return score_of(value.low)
        return tanh(
            (score_of(value.low) if value.estimate is None else value.estimate) / self._unit
        )
