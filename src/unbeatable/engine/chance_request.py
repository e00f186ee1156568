"""The work of one request in a game with chance: the expected score, or else an estimate of it."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from itertools import count
from math import inf
from typing import Any, Generic

from unbeatable.engine.backend import ChanceBackend
from unbeatable.engine.budget import Budget, Limit, LimitError, UnaskedTime
from unbeatable.engine.chance import TOLERANCE, awaits_throw
from unbeatable.engine.contract import checked_estimate
from unbeatable.engine.game import Game, Move, sign_after
from unbeatable.engine.proof_request import EQUAL_SECONDS, FOR_PROOFS, HEAD_START, LATER_SHARE
from unbeatable.engine.result import MoveResult, Outcome, Result, outcome_of
from unbeatable.engine.search.prover import Estimate


class Expectation(Generic[Move]):
    """One request about one position, as `Analysis` is in a game with no chance.

    On a clock the exact search starts alone. The estimate then gets its turn, and it the rest.
    """

    def __init__(
        self, position: Game[Move], backend: ChanceBackend, budget: Budget, depth: int | None
    ) -> None:
        self._position, self._backend, self._budget, self._depth = position, backend, budget, depth
        self._iteration, self._stopped_by = backend.iteration, list[Limit]()
        self._estimate: Estimate[Move] | None = None
        self._has_ended = False
        """Whether the search to a depth saw every game to its end, and so is exact."""
        if isinstance(budget.time_limit, UnaskedTime) and backend.is_within_reach(position):
            budget.time_limit = inf

    def find(self, on_depth: Callable[[Result[Move]], None] | None = None) -> None:
        budget, position = self._budget, self._position
        if position.outcome() is not None:
            return
        if self._depth:
            self._deepen(inf, on_depth)
            self._stopped_by.append("depth")
            return
        if budget.time_limit < inf:
            self._solve(min(HEAD_START, budget.time_limit / 4))
            seconds = EQUAL_SECONDS + LATER_SHARE * budget.time_limit
            self._deepen(min(seconds, budget.time_limit / 2), on_depth)
        self._solve(inf)
        if "time" not in self._stopped_by:
            self._deepen(EQUAL_SECONDS if budget.time_limit == inf else inf, on_depth)

    def _solve(self, seconds: float) -> None:
        try:
            if not self._stopped_by:
                with self._budget.time_slice(seconds):
                    self._iteration.solve(self._position, self._budget)
        except LimitError as error:
            self._stopped_by.append(error.limit)

    def _deepen(self, seconds: float, on_depth: Callable[[Result[Move]], None] | None) -> None:
        position, budget, backend = self._position, self._budget, self._backend
        if self._iteration.score(position) is not None:
            return
        estimator = backend.expectiminimax if self._depth else backend.estimator(position, budget)
        try:
            with budget.time_slice(seconds):
                for depth in count(1):
                    for estimate in estimator.search(position, depth, budget):
                        self._estimate = estimate
                    self._has_ended = estimate.complete and estimator is backend.expectiminimax
                    if on_depth and not self._has_ended:
                        on_depth(self.result())
                    if estimate.is_final or depth == self._depth:
                        return
        except LimitError as error:
            self._stopped_by.append(error.limit)

    def _exact_scores(self) -> list[tuple[Move, float]] | None:
        """Each move's expected score, the best first. Rounding may leave a worse one unknown."""
        position, iteration = self._position, self._iteration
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
        """All that are best; but from a lead just one, since an equal move may only go round."""
        if (scores := self._exact_scores()) and scores[0][1] <= 0:
            return [move for move, score in scores if score >= scores[0][1] - TOLERANCE]
        return list(self.result().line[:1])

    def greedy_moves(self, plies: int) -> list[Move]:
        """The moves that do best when the game is followed for only so many plies."""
        scores = [(move, 0.0) for move in self._position.moves()]
        with suppress(LimitError):
            for depth in range(1, plies + 1):
                scores = self._backend.expectiminimax.scores(self._position, depth, self._budget)
        return [move for move, score in scores if score >= max(s for _, s in scores) - TOLERANCE]

    def result(self, all_moves: bool = False) -> Result[Move]:
        position, estimate = self._position, self._estimate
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
            nodes=self._budget.nodes,
            seconds=self._budget.seconds,
        )

    def evaluate(self, positions: Iterable[Game[Move]]) -> dict[Game[Any], Estimate[Any]]:
        """Value positions that follow from this one. Those that are `complete` are exact."""
        budget, iteration = self._budget, self._iteration
        self._solve(FOR_PROOFS * budget.time_limit)
        known = {position: iteration.score(position) for position in positions}
        exact = {p: Estimate[Any](0, _tidy(s), (), True) for p, s in known.items() if s is not None}
        guesses = {p: Estimate[Any](0, checked_estimate(p), ()) for p in known if p not in exact}
        seconds = EQUAL_SECONDS if budget.time_limit == inf else inf
        with suppress(LimitError), budget.time_slice(seconds):
            for depth in count(1):
                if all(each.is_final for each in guesses.values()):
                    break
                estimator = self._backend.estimator(self._position, budget)
                guesses = {p: [*estimator.search(p, depth, budget)][-1] for p in guesses}
        return exact | {p: each._replace(complete=False) for p, each in guesses.items()}


def _tidy(score: float) -> float:
    """The score without the digits that are only rounding, and without a negative zero."""
    return round(score, 10) + 0.0
