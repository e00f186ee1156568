"""A `ChanceRequest` finds the expected score in a game with chance, or else an estimate of it."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from itertools import count
from math import inf
from typing import Any

from unbeatable.engine.backend import SearchBackend
from unbeatable.engine.budget import Budget, Limit, LimitError, SearchLimits
from unbeatable.engine.chance import TOLERANCE, awaits_throw
from unbeatable.engine.contract import checked_estimate, widest_score
from unbeatable.engine.game import Game, Move, overrides, sign_after
from unbeatable.engine.plugins import plugin
from unbeatable.engine.request import (
    EQUAL_SECONDS,
    EXACT_SHARE,
    HEAD_START,
    LATER_SHARE,
    Evaluation,
    Request,
)
from unbeatable.engine.result import MoveResult, Outcome, Result, outcome_of
from unbeatable.engine.search.bounds import Bounds
from unbeatable.engine.search.expectiminimax import Expectiminimax
from unbeatable.engine.search.prover import Estimate, Estimator
from unbeatable.engine.search.value_iteration import Step, ValueIteration


class ChanceBackend(SearchBackend[Game[Any]]):
    """This backend serves a game with chance, which has expected scores and no wins to prove."""

    def __init__(self, start: Game[Any], memory: int, threads: int, max_score: int | None) -> None:
        super().__init__(start, memory, threads, max_score or widest_score(start))
        max_score = self.max_score
        self.iteration = ValueIteration[Any](max_score, self._prover_memory, self._compiled_passes)
        self.expectiminimax = Expectiminimax[Any](max_score, self._estimator_memory)

    def request(self, position: Game[Move], limits: SearchLimits, budget: Budget) -> Request[Move]:
        return ChanceRequest(position, limits, budget, self)

    def estimator(self, position: Game[Any], budget: Budget) -> Estimator[Any]:
        has_estimate = overrides(position, "estimate")
        return self.expectiminimax if has_estimate else self.monte_carlo(position)

    def _compiled_passes(self, budget: Budget) -> tuple[Step, Step] | None:
        return self._load(lambda: plugin("value iteration"), budget) if self._can_load else None


class ChanceRequest(Request[Move]):
    """This request runs value iteration for an exact answer, and an estimator to fall back on.

    Under a time limit the exact search starts alone. The estimator runs next, and the exact search
    gets any time that remains.
    """

    def __init__(
        self, position: Game[Move], limits: SearchLimits, budget: Budget, backend: ChanceBackend
    ) -> None:
        # A search to a depth is lifted too, so that a seed gives the same game on any machine.
        lifts_clock = limits.is_default_time and backend.is_within_reach(position)
        super().__init__(position, limits, budget, lifts_clock)
        self._backend, self._iteration = backend, backend.iteration
        self._stopped_by: list[Limit] = []
        self._estimate: Estimate[Move] | None = None
        self._has_ended = False
        """This is true if the estimator followed every game to its end, so that it is exact."""

    def solve(
        self, weak: bool, all_moves: bool, on_depth: Callable[[Result[Move]], None] | None
    ) -> Result[Move]:
        self._search(on_depth)
        return self.result(all_moves)

    def _search(self, on_depth: Callable[[Result[Move]], None] | None = None) -> None:
        """Run the exact search and the estimator, each for its share of the time."""
        budget = self.budget
        if self.position.outcome() is not None:
            return
        if self.depth:
            self._deepen(inf, on_depth)
            self._stopped_by.append("depth")
            return
        if budget.time_limit < inf:
            self._iterate(min(HEAD_START, budget.time_limit / 4))
            seconds = EQUAL_SECONDS + LATER_SHARE * budget.time_limit
            self._deepen(min(seconds, budget.time_limit / 2), on_depth)
        self._iterate(inf)
        if "time" not in self._stopped_by:
            self._deepen(EQUAL_SECONDS if budget.time_limit == inf else inf, on_depth)

    def _iterate(self, seconds: float) -> None:
        """Run value iteration for at most this long, unless a limit has stopped it already."""
        try:
            if not self._stopped_by:
                with self.budget.time_slice(seconds):
                    self._iteration.solve(self.position, self.budget)
        except LimitError as error:
            self._stopped_by.append(error.limit)

    def _deepen(self, seconds: float, on_depth: Callable[[Result[Move]], None] | None) -> None:
        """Run the estimator deeper and deeper for at most this long, if there is no exact score."""
        position, budget, backend = self.position, self.budget, self._backend
        if self._iteration.score(position) is not None:
            return
        estimator = backend.expectiminimax if self.depth else backend.estimator(position, budget)
        try:
            with budget.time_slice(seconds):
                for depth in count(1):
                    for estimate in estimator.search(position, depth, budget):
                        self._estimate = estimate
                    self._has_ended = estimate.complete and estimator is backend.expectiminimax
                    if on_depth and not self._has_ended:
                        on_depth(self.result())
                    if estimate.is_final or depth == self.depth:
                        return
        except LimitError as error:
            self._stopped_by.append(error.limit)

    def _exact_scores(self) -> list[tuple[Move, float]] | None:
        """Return each move with its exact expected score, the best first, or None if not known.

        A move that is not the best may be left out, if rounding keeps its score from being exact.
        """
        position, iteration = self.position, self._iteration
        if iteration.score(position) is None:
            if not (self._has_ended and self._estimate):
                return None
            scores = self._backend.expectiminimax.scores(position, self._estimate.depth, Budget())
            return sorted(scores, key=lambda each: -each[1])
        after = [(move, position.play(move)) for move in position.moves()]
        found = [
            (move, child, score * sign_after(position, child))
            for move, child in after
            if (score := iteration.score(child)) is not None
        ]
        best = max((score for *_, score in found), default=0) - TOLERANCE
        found.sort(key=lambda f: (f[2] < best, not iteration.makes_progress(position, f[1])))
        return [(move, score) for move, _, score in found]

    def best_moves(self) -> list[Move]:
        """Return all the best moves, or only one of them if the side to move is ahead.

        From a lead, another move with the same score might only go round in a cycle.
        """
        self._search()
        if (scores := self._exact_scores()) and scores[0][1] <= 0:
            return [move for move, score in scores if score >= scores[0][1] - TOLERANCE]
        return list(self.result().line[:1])

    def short_sighted_moves(self, plies: int) -> list[Move]:
        scores = [(move, 0.0) for move in self.position.moves()]
        with suppress(LimitError):
            for depth in range(1, plies + 1):
                scores = self._backend.expectiminimax.scores(self.position, depth, self.budget)
        return [move for move, score in scores if score >= max(s for _, s in scores) - TOLERANCE]

    def result(self, all_moves: bool = False) -> Result[Move]:
        position, estimate = self.position, self._estimate
        is_over = position.outcome() is not None
        legal = [] if is_over or awaits_throw(position) else list(position.moves())
        score, depth, line = self._iteration.score(position), None, legal[:1]
        moves = [MoveResult(move, Outcome.UNKNOWN, None) for move in legal]
        if legal and (scores := self._exact_scores()):
            for move, expected in scores:
                moves[legal.index(move)] = MoveResult(move, Outcome.CHANCE, None, _tidy(expected))
            line = [scores[0][0]]
        if score is None:
            estimate = estimate or Estimate(0, checked_estimate(position), tuple(line))
            score, line = estimate.score, list(estimate.line)
            depth = None if self._has_ended else estimate.depth
        return Result(
            position=position,
            outcome=outcome_of(score) if is_over else Outcome.CHANCE,
            plies=0 if is_over and score else None,
            score=_tidy(score),
            line=tuple(line),
            moves=tuple(moves) if all_moves else None,
            depth=depth,
            stopped_by=None if depth is None else next(iter(self._stopped_by), None),
            nodes=self.budget.nodes,
            seconds=self.budget.seconds,
        )

    def evaluate(self, positions: Iterable[Game[Move]]) -> dict[Game[Any], Evaluation]:
        budget, backend = self.budget, self._backend
        self._iterate(EXACT_SHARE * budget.time_limit)
        known = {position: self._iteration.score(position) for position in positions}
        exact = {position: _tidy(score) for position, score in known.items() if score is not None}
        guesses = {p: Estimate[Any](0, checked_estimate(p), ()) for p in known if p not in exact}
        seconds = EQUAL_SECONDS if budget.time_limit == inf else inf
        with suppress(LimitError), budget.time_slice(seconds):
            for depth in count(1):
                if all(each.is_final for each in guesses.values()):
                    break
                estimator = backend.estimator(self.position, budget)
                guesses = {p: [*estimator.search(p, depth, budget)][-1] for p in guesses}
        return {
            p: Evaluation(Bounds(p, backend.max_score), guesses.get(p), exact.get(p)) for p in known
        }


def _tidy(score: float) -> float:
    """Return a score without the digits that are only rounding, and without a negative zero."""
    return round(score, 10) + 0.0
