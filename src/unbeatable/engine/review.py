"""A review goes over the moves of a game, to find those that changed its outcome."""

from contextlib import suppress
from copy import copy
from dataclasses import replace
from math import tanh
from statistics import median
from typing import Any, Literal, NamedTuple

from unbeatable.engine.budget import LimitError, SearchLimits
from unbeatable.engine.chance import refuse_chance
from unbeatable.engine.game import Game, Player, sign_after
from unbeatable.engine.match import Match
from unbeatable.engine.proof import Proof
from unbeatable.engine.rank import DRAW, after_move, at_least, bounds_before, score_of
from unbeatable.engine.reach import limits_for_a_match, may_guess
from unbeatable.engine.request import Evaluation
from unbeatable.engine.result import MoveResult, Outcome, move_result, value_between
from unbeatable.engine.search.bounds import Bounds, Goal
from unbeatable.engine.solver import Solver, evaluate, prove

Blunder = Literal["loses", "misses a win"]

_CLEAR_LEAD = 3
"""An estimate of this size, in units such as pawns, counts as a clear lead.

If the median size of the estimates in the game is larger, the review uses that instead.
"""

_NOTICEABLE = 0.2
"""A drop in a side's prospects must be larger than this to count as more than noise."""


class Judgement(NamedTuple):
    """A judgement says whether one move was a mistake, and which move would have been better."""

    position: Game[Any]
    """The move was made in this position."""
    outcome: Outcome
    """This is the position's outcome for its side to move, as far as that is proved."""
    played: MoveResult[Any]
    fault: Blunder | None
    """This says how the move is proved to have changed the outcome, or else it is None."""
    better: MoveResult[Any] | None
    """This move is proved to avoid the fault or, if there is no fault, seems clearly better."""
    drop: float
    """This is a guess, from 0 to 2, at how much a move with no proved fault cost its player.

    It is 0 if the cost is too small to notice.
    """


class Review(NamedTuple):
    """A review holds the judgement of each move, and says where the game was decided."""

    moves: list[Judgement]
    turning_point: int | None
    """This is the index of the move that is proved to have lost the game, if there is one.

    In a game with no winner, it is the index of the last move that changed the outcome.
    """
    lost_from: int | None
    """The loser's position was proved to be lost from this many moves onwards.

    It is None if nobody lost, or if `turning_point` names the losing move.
    """


def review_match(match: Match[Any], solver: Solver, limits: SearchLimits) -> Review:
    """Judge every move of a game, within one time limit for all of them."""
    refuse_chance(match.position, "a review")
    positions, has_time_to_prove = match.positions, not may_guess(match.positions[0], limits)
    limits = limits_for_a_match(positions[0], limits)
    found = evaluate(solver, positions[0], reversed(positions), limits)
    values = [found[position] for position in positions]
    if match.outcome() == 0:  # The draw may be by repetition, of which a search knows nothing.
        drawn = copy(values[-1].bounds)
        drawn.low = drawn.high = DRAW
        values[-1] = Evaluation(drawn, None)
    guesses = [abs(each.estimate.score) for each in found.values() if each.estimate]
    clear_lead = max(_CLEAR_LEAD, median(guesses or [0]))
    moves = [
        _judge_move(move, values[at], values[at + 1], clear_lead)
        for at, (_, move) in enumerate(match.turns())
    ]
    if has_time_to_prove:
        for at, judged in enumerate(moves):
            if judged.better and (line := best_line(solver, positions[at], 1, limits)):
                moves[at] = judged._replace(better=replace(judged.better, move=line[0]))
    if match.winner is None:
        faults = [at for at, move in enumerate(moves) if move.fault]
        return Review(moves, faults[-1] if faults else None, None)

    loser, lost_from = match.winner.other, len(moves)
    while lost_from and _is_lost(values[lost_from - 1].bounds, loser):
        lost_from -= 1
    if lost_from and moves[lost_from - 1].fault == "loses":
        return Review(moves, lost_from - 1, None)
    return Review(moves, None, lost_from)


def best_line(solver: Solver, position: Game[Any], plies: int, limits: SearchLimits) -> list[Any]:
    """Return up to `plies` moves of best play, or as many as are proved within the limits.

    Among equally good moves, the first in the game's order is taken. So the line does not depend on
    threads or tables.
    """

    def follow(proof: Proof[Any]) -> list[Any]:
        prover, bounds, budget, line = proof.prover, proof.bounds, proof.budget, list[Any]()
        with suppress(LimitError):
            prover.settle([bounds], Goal.RANK if prover.max_score == 1 else Goal.SCORE, budget)
            value = bounds.low if prover.max_score == 1 else at_least(score_of(bounds.low))
            while len(line) < plies and not bounds.finished:
                options = bounds.after(bounds.position.candidates())
                best = next(o for o in options if prover.move_reaches(o, value, budget))
                line.append(best.move)
                bounds = Bounds(bounds.position.play(best.move), prover.max_score)
                value = best.sign * after_move(value)
                value = value if prover.max_score == 1 else at_least(score_of(value))
        return line

    return prove(solver, position, limits, follow)


def _is_lost(bounds: Bounds[Any], player: Player) -> bool:
    """Say whether the position is proved to be lost for this player, whoever is to move."""
    return bounds.high < DRAW if bounds.position.turn == player else bounds.low > DRAW


def _judge_move(move: Any, before: Evaluation, after: Evaluation, clear_lead: float) -> Judgement:
    """Judge a move by comparing the values of the positions before and after it."""
    best, position = before.bounds, before.bounds.position
    sign = sign_after(position, after.bounds.position)
    low, high = bounds_before(after.bounds.low, after.bounds.high, sign)
    outcome = best.value.outcome
    played = move_result(move, value_between(low, high, best.max_score))
    if best.low >= DRAW > high or best.low > DRAW >= high:
        fault: Blunder = "loses" if high < DRAW else "misses a win"
        return Judgement(position, outcome, played, fault, move_result(best.move, best.value), 0)

    may_be_bettered = best.high >= DRAW and low <= DRAW and low < best.high
    if (before.estimate or after.estimate) and may_be_bettered and before.line not in ((), (move,)):
        drop = _prospects(before, clear_lead) - sign * _prospects(after, clear_lead)
        if drop > _NOTICEABLE:
            guess = MoveResult(before.line[0], Outcome.UNKNOWN, None)
            return Judgement(position, outcome, played, None, guess, drop)
    return Judgement(position, outcome, played, None, None, 0)


def _prospects(value: Evaluation, clear_lead: float) -> float:
    """Return the mover's prospects, on a scale from -1 for a loss to 1 for a win.

    They level off past a clear lead, since a side that is far behind has little left to lose.
    """
    bounds, estimate = value.bounds, value.estimate
    if not estimate and bounds.max_score == 1:
        return score_of(bounds.low)
    return tanh((estimate.score if estimate else score_of(bounds.low)) / clear_lead)
