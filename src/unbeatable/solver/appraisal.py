"""Values many positions of one game in a shared time: by proof, or else by estimate."""

from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

from unbeatable.core.budget import LimitError, OutOfMemoryError
from unbeatable.core.game import Game
from unbeatable.core.rank import score_of
from unbeatable.core.rules import checked_estimate
from unbeatable.search.deepening import is_last
from unbeatable.search.proof import Goal, Proof, settle
from unbeatable.solver.analysis import Analysis
from unbeatable.solver.analyst import Analyst
from unbeatable.solver.compiled.choice import is_rarely_proved

_FOR_PROOFS, _FOR_RARE_PROOFS = 0.85, 0.4
"""The share of the time that may go on proofs."""


class Appraisal(NamedTuple):
    """Of one position, for its side to move."""

    low: int
    high: int
    """The true rank is from `low` to `high`."""
    estimate: float | None
    """None if the final score is proved."""
    line: tuple[Any, ...]
    """The best move, if a search has found one."""
    sure: tuple[Any, ...]
    """The move that is proved to get `low`, unless the game is over."""


class Appraisals(NamedTuple):
    of: dict[Game[Any], Appraisal]
    max_score: int
    depth: int
    """How far every estimate looked. They are alike in this, so that they can be compared."""


def appraise(
    analyst: Analyst, root: Game[Any], positions: Iterable[Game[Any]], time: float | None
) -> Appraisals:
    """The positions must be ones that `root` leads to."""
    return analyst.work(partial(_appraise, list(dict.fromkeys(positions))), root, time, None)


def _appraise(positions: list[Game[Any]], analysis: Analysis[Any]) -> Appraisals:
    prover = analysis.proof.prover
    proofs = [Proof(position, prover, analysis.budget) for position in positions]
    with suppress(LimitError):
        _prove(proofs, analysis)
    unproved = [each.position for each in proofs if score_of(each.low) != score_of(each.high)]
    depth, guesses = _estimate(unproved, analysis)

    found = {}
    for proof in proofs:
        estimate, line = guesses.get(proof.position, (None, ()))
        sure = () if proof.finished else (proof.move,)
        line = sure if estimate is None else line
        found[proof.position] = Appraisal(proof.low, proof.high, estimate, line, sure)
    return Appraisals(found, prover.max_score, depth)


def _prove(proofs: list[Proof[Any]], analysis: Analysis[Any]) -> None:
    budget = analysis.budget
    share = _FOR_RARE_PROOFS if is_rarely_proved(analysis.position) else _FOR_PROOFS
    goal = Goal.RANK if analysis.proof.prover.max_score == 1 else Goal.SCORE
    with budget.spell(share * budget.time_limit):
        with suppress(OutOfMemoryError):  # After this, the prover keeps to the quick wins.
            settle(proofs, goal)
        analysis.refine(proofs)


def _estimate(
    positions: list[Game[Any]], analysis: Analysis[Any]
) -> tuple[int, dict[Game[Any], tuple[float, tuple[Any, ...]]]]:
    """The score and the best move of each position, at the last depth that all have reached."""
    budget, depth = analysis.budget, 0
    guesses: dict[Game[Any], tuple[float, tuple[Any, ...]]] = {}
    pending = positions
    with suppress(LimitError):
        while pending:
            estimator = analysis.searches.estimator(analysis.position, budget)
            looks = {each: list(estimator.look(each, depth + 1, budget))[-1] for each in pending}
            guesses |= {each: (look.score, look.line[:1]) for each, look in looks.items()}
            pending = [each for each, look in looks.items() if not is_last(look)]
            depth += 1
    return depth, guesses or {each: (checked_estimate(each), ()) for each in positions}
