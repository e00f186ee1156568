"""Works on one position: a proof, and beside it an estimate to fall back on."""

from collections.abc import Callable
from contextlib import suppress
from math import inf
from typing import Generic

from unbeatable.core.budget import Budget, Limit, LimitError, OutOfMemoryError
from unbeatable.core.estimator import Estimate, plies_to_end
from unbeatable.core.game import Game, Move
from unbeatable.core.rank import DRAW, score_of
from unbeatable.core.rules import checked_estimate, overrides
from unbeatable.search.deepening import is_last
from unbeatable.search.proof import Goal, MoveProof, Proof, settle
from unbeatable.solver.compiled.choice import is_rarely_proved, kit_of
from unbeatable.solver.searches import Searches

_HEAD_START = 0.06
"""Seconds for the proof alone. Small games need no more, and so never pay for an estimate."""

_UNTIMED_HEAD_START = 3.0
"""With no time limit an estimate is only news on the way, so it waits longer."""

_LEAD = 8
"""Where proofs are rare, the estimate gets this many times the proof's time."""

_EQUAL_SECONDS, _TRICKLE = 0.5, 1 / 16
"""Elsewhere the two get equal time at first, and then the estimate gets a small share. In a game
with no `estimate` of its own it gets only that."""

_NODES_FOR_DISTANCE = 300_000
"""After a margin, its distance gets as many nodes again, or these if they are more."""


class Analysis(Generic[Move]):
    def __init__(
        self,
        position: Game[Move],
        searches: Searches,
        budget: Budget,
        depth: int | None,
    ) -> None:
        self.position = position
        self.searches = searches
        self.budget = budget
        self.depth = depth
        self.proof = Proof(position, searches.prover(position, budget), budget)
        self.stopped_by: Limit | None = None
        self.on_depth: Callable[[], None] | None = None
        self._estimate: Estimate[Move] | None = None
        self._next_depth: int | None = 1
        self._estimate_seconds = 0.0
        self._refuted: list[Move] = []

    @property
    def estimate(self) -> Estimate[Move]:
        """The deepest guess, with the proof's move in its place where that is known to be safer."""
        proof, estimate = self.proof, self._estimate
        if estimate is None:
            return Estimate(0, checked_estimate(self.position), (proof.move,))
        costs_nothing = kit_of(self.position).draws_only_defend and not plies_to_end(estimate.score)
        secure = proof.low >= DRAW and (estimate.score <= 0 or costs_nothing)
        if estimate.line[0] in self._refuted or (secure and estimate.line[0] != proof.move):
            score = max(estimate.score, 0) if secure else estimate.score
            return estimate._replace(score=score, line=(proof.move,))
        return estimate

    def find_outcome(self) -> bool:
        """Prove who wins if the limits allow it, and return whether they did."""
        try:
            if self.proof.prover.knows(self.position):
                self.proof.reaches(DRAW)
            elif self.depth is None:
                self._take_turns()
            else:
                self._go_to(self.depth)
        except LimitError as error:
            self.stopped_by = self.stopped_by or error.limit
        proved = self.proof.meets(Goal.OUTCOME)
        self.stopped_by = None if proved else self.stopped_by or "depth"
        return proved

    def refine(self, proofs: list[Proof[Move]]) -> None:
        """From the outcome, go on to the margin and the distance."""
        if self.depth and not self._ends_within_depth():
            # Only the widest score has a horizon that keeps the search within the limit.
            widest = self.proof.prover.max_score
            proofs = [p for p in proofs if widest in (score_of(p.low), -score_of(p.high))]
        settle(proofs, Goal.SCORE)
        if self.proof.prover.max_score == 1:
            return settle(proofs, Goal.RANK)
        with self.budget.ration(max(self.budget.nodes, _NODES_FOR_DISTANCE)):
            return settle(proofs, Goal.RANK)

    def prove_moves(self, options: list[MoveProof[Move]], weak: bool) -> None:
        replies = [option.reply for option in options]
        if self.depth is None:
            if self.stopped_by != "memory":
                settle(replies, Goal.OUTCOME)
        else:
            for reply in replies:
                reply.look_within(self.depth - 1)
        if not weak:
            self.refine([reply for reply in replies if reply.meets(Goal.OUTCOME)])

    def _ends_within_depth(self) -> bool:
        return bool(self._estimate and self._estimate.complete)

    def _go_to(self, depth: int) -> None:
        proof = self.proof
        while self._next_depth and self._next_depth <= depth and not proof.meets(Goal.OUTCOME):
            proof.look_within(self._next_depth)
            self._deepen()
        if self._ends_within_depth():
            settle([proof], Goal.OUTCOME)
        proof.look_within(depth)
        self._vet()

    def _take_turns(self) -> None:
        proof, budget = self.proof, self.budget
        timed = budget.time_limit < inf
        head_start = min(_HEAD_START, budget.time_limit / 4)
        if not timed and not is_rarely_proved(self.position):
            head_start = _UNTIMED_HEAD_START
        while not proof.meets(Goal.OUTCOME):
            # Slow rules could make even the first round outlast the clock.
            with budget.spell(inf if self._estimate else budget.time_limit / 2):
                try:
                    proof.advance(Goal.OUTCOME)
                    self._vet()
                except OutOfMemoryError:
                    self.stopped_by = "memory"
            if self.stopped_by and not timed:
                return self._estimate_for(_EQUAL_SECONDS)
            if budget.seconds > head_start and (timed or self.on_depth):
                self._estimate_for(self._seconds_owed())
        return None

    def _seconds_owed(self) -> float:
        proving = self.budget.seconds - self._estimate_seconds
        if is_rarely_proved(self.position) or self.stopped_by:
            return _LEAD * proving - self._estimate_seconds
        equal = _EQUAL_SECONDS if overrides(self.position, "estimate") else 0
        return min(proving, equal + _TRICKLE * proving) - self._estimate_seconds

    def _estimate_for(self, seconds: float) -> None:
        began = self.budget.seconds
        with self.budget.spell(seconds):
            while self._next_depth and seconds > 0 and not self.proof.meets(Goal.OUTCOME):
                self._deepen()
        self._estimate_seconds += self.budget.seconds - began

    def _deepen(self) -> None:
        depth = self._next_depth
        assert depth
        estimator = self.searches.estimator(self.position, self.budget)
        for estimate in estimator.look(self.position, depth, self.budget):
            self._estimate = estimate
        self._next_depth = None if is_last(estimate) else depth + 1
        if self.on_depth and not self.proof.meets(Goal.OUTCOME):
            self.on_depth()

    def _vet(self) -> None:
        """The proof may see further than the estimate did: hold the guessed move to it."""
        proof = self.proof
        if self._estimate and not proof.meets(Goal.OUTCOME):
            (guess,) = proof.after(self._estimate.line[:1])
            with self.budget.ration(proof.prover.pace), suppress(OutOfMemoryError):
                if not guess.reaches(proof.low):
                    self._refuted.append(guess.move)
