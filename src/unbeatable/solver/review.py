"""Goes over the moves of a game, to find those that changed its outcome."""

from itertools import pairwise
from math import tanh
from statistics import median
from typing import Any, Literal, NamedTuple

from unbeatable.core.game import Game, Player
from unbeatable.core.rank import DRAW, before_move, score_of
from unbeatable.core.result import MoveResult
from unbeatable.search.proof import described
from unbeatable.solver.analyst import Analyst
from unbeatable.solver.appraisal import Appraisal, appraise
from unbeatable.solver.history import History

Fault = Literal["loses", "misses a win"]

_CLEAR_LEAD = 3
"""In an estimate's units, such as pawns or seeds, unless the game's usual estimate is larger."""


class Judged(NamedTuple):
    position: Game[Any]
    """Where the move was made."""
    played: MoveResult[Any]
    best: MoveResult[Any] | None
    """A best move, or the best by the estimate; None if the search found neither."""
    fault: Fault | None
    """Only what is proved."""
    drop: float
    """A guess, from 0 to 2, at what the move cost. It is 0 where both positions are solved."""


class Review(NamedTuple):
    moves: list[Judged]
    turning_point: int | None
    """The index of the move that lost the game, or else of the last that changed the outcome."""
    lost_from: int | None
    """If no move is proved to have lost the game, how many came before it was proved lost."""


def review(history: History[Any], analyst: Analyst, time: float | None) -> Review:
    positions = history.positions
    found = appraise(analyst, positions[0], reversed(positions), time)
    guesses = [each.estimate for each in found.of.values() if each.estimate is not None]
    unit = max(_CLEAR_LEAD, median(map(abs, guesses or [0])))
    values = pairwise(found.of[position] for position in positions)
    moves = [
        _judged(position, move, *pair, after.turn * position.turn, found.max_score, unit)
        for (position, move), after, pair in zip(
            history.turns(), positions[1:], values, strict=True
        )
    ]
    if history.winner is None:
        faults = [at for at, move in enumerate(moves) if move.fault]
        return Review(moves, faults[-1] if faults else None, None)

    loser, lost_from = history.winner.other, len(moves)
    while lost_from and _is_lost(
        found.of[positions[lost_from - 1]], positions[lost_from - 1], loser
    ):
        lost_from -= 1
    if lost_from and moves[lost_from - 1].fault == "loses":
        return Review(moves, lost_from - 1, None)
    return Review(moves, None, lost_from)


def _is_lost(value: Appraisal, position: Game[Any], player: Player) -> bool:
    return value.high < DRAW if position.turn == player else value.low > DRAW


def _judged(
    position: Game[Any],
    move: Any,
    before: Appraisal,
    after: Appraisal,
    sign: int,
    max_score: int,
    unit: float,
) -> Judged:
    low, high = sorted(before_move(sign * bound) for bound in (after.low, after.high))
    fault: Fault | None = None
    if before.low >= DRAW > high:
        fault = "loses"
    elif before.low > DRAW >= high:
        fault = "misses a win"
    value = described(before.low, before.high, max_score)
    best = MoveResult(before.line[0], *value) if before.line else None
    drop = 0.0
    if best and best.move != move and (before.estimate is not None or after.estimate is not None):
        drop = _prospects(before, max_score, unit) - sign * _prospects(after, max_score, unit)
    return Judged(position, MoveResult(move, *described(low, high, max_score)), best, fault, drop)


def _prospects(value: Appraisal, max_score: int, unit: float) -> float:
    """From -1 for a loss to 1 for a win. A side that is far behind has little left to lose."""
    if value.estimate is None and max_score == 1:
        return score_of(value.low)
    return tanh((score_of(value.low) if value.estimate is None else value.estimate) / unit)
