"""The work of one request: a proof, and beside it an estimate to fall back on.

This is the policy for sharing a request's time between the two.

- The proof starts alone, for 0.06 s or a quarter of the limit. Most small games end within that.
- Then they take turns. When the proof has had p seconds, the estimate is brought up to:
      8p                    where a proof is unlikely, or has run out of memory
      min(8p, 2 + p/16)     for Monte Carlo tree search, if the game's tree looks vast
      p/16                  for Monte Carlo tree search in a smaller game
      min(p, 0.5 + p/16)    elsewhere
- With no time limit the estimate runs only to report progress, or once the memory has run out.
- A limit that nobody asked for is lifted where the game is within reach of a proof.
- With a depth limit there is no clock to share: both go one ply deeper at a time.
- Many positions on one clock get up to 85% of it for their proofs, or 40% where those are unlikely,
  and the rest for estimates.

Inside the proof, work is shared by nodes and not by seconds, so that it is the same on any machine.
`Prover.narrow` does that.
"""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import cached_property
from math import inf
from random import Random
from typing import Any, Generic, NamedTuple

from unbeatable.engine.backend import Backend
from unbeatable.engine.budget import (
    UNLIMITED,
    Budget,
    Limit,
    LimitError,
    OutOfMemoryError,
    UnaskedTime,
)
from unbeatable.engine.contract import checked_estimate
from unbeatable.engine.game import Game, Move, overrides
from unbeatable.engine.rank import DRAW, WIDEST_MARGIN, plies_to_end, score_of
from unbeatable.engine.result import MoveResult, Outcome, Result
from unbeatable.engine.search.bounds import Bounds, Goal, MoveBounds
from unbeatable.engine.search.mcts import LONGEST_PLAYOUT
from unbeatable.engine.search.prover import Estimate, Prover

HEAD_START = 0.06
"""The seconds for which the proof runs alone."""

_UNTIMED_HEAD_START = 3.0
"""The head start with no time limit, where an estimate is only a report of progress."""

_ESTIMATE_LEAD = 8
"""Where proofs are rare, the estimate gets this many times the proof's time."""

EQUAL_SECONDS, LATER_SHARE = 0.5, 1 / 16
"""Elsewhere the estimate gets equal time up to these seconds, and this share of the proof's."""

_VAST, _VAST_SECONDS = 10**20, 2.0
"""A tree of more games than this is seldom proved in a move's time, so playouts come first."""

FOR_PROOFS, _FOR_RARE_PROOFS = 0.85, 0.4
"""With many positions, the share of the time that may go on their proofs."""

_NODES_FOR_DISTANCE = 300_000
"""Once a margin is proved, its distance gets as many nodes as were searched, and at least these."""

_SPARE_UNITS = 500


class Evaluation(NamedTuple):
    """What is known of one of many positions, for its side to move."""

    bounds: Bounds[Any]
    estimate: Estimate[Any] | None
    """None if the final score is proved."""

    @property
    def line(self) -> tuple[Any, ...]:
        """The best move, if the game goes on and a search has found one."""
        if self.estimate:
            return self.estimate.line[:1]
        return () if self.bounds.finished else (self.bounds.move,)


class Analysis(Generic[Move]):
    """One request about one position: its limits, and the bounds and the estimate so far."""

    def __init__(
        self,
        position: Game[Move],
        backend: Backend[Any],
        prover: Prover[Move],
        budget: Budget,
        depth: int | None,
    ) -> None:
        self.position = position
        self.backend = backend
        self.budget = budget
        self.depth = depth
        self.prover = prover
        self.spare_units = _SPARE_UNITS
        """With the clock lifted, the `node_unit`s that a compiled search may go on for."""
        self._has_no_clock = isinstance(budget.time_limit, UnaskedTime) and depth is None
        self._has_no_clock &= backend.is_within_reach(position)
        if self._has_no_clock:
            budget.time_limit = inf
        self.bounds = Bounds(position, self.prover.max_score)
        self.stopped_by: Limit | None = None
        self.on_depth: Callable[[], None] | None = None
        """Is called each time that the estimate has gone one ply deeper."""
        self._estimate: Estimate[Move] | None = None
        self._next_depth: int | None = 1
        """None once a deeper estimate has nothing to add."""
        self._estimate_seconds = 0.0
        self._refuted: list[Move] = []
        """The estimate's moves that the proof has shown to be worse than its own."""

    def find_outcome(self) -> bool:
        """Prove who wins if the limits allow it, and return whether they did."""
        try:
            if self.prover.has_solved(self.position):
                self.prover.reaches(self.bounds, DRAW, self.budget)
            elif self.depth is None:
                self._take_turns()
            else:
                self._deepen_both(self.depth)
        except LimitError as error:
            self.stopped_by = self.stopped_by or error.limit
        proved = self.bounds.meets(Goal.OUTCOME)
        self.stopped_by = None if proved else self.stopped_by or "depth"
        return proved

    def refine(self, all_bounds: list[Bounds[Move]]) -> None:
        """Go on from the outcome of these positions to their margins, and then their distances."""
        prover, budget = self.prover, self.budget
        if self.depth and not self._ends_within_depth():
            # Only the widest score has a horizon that keeps the search within the limit.
            widest = WIDEST_MARGIN if prover.ignores_margins else prover.max_score
            all_bounds = [b for b in all_bounds if widest in (score_of(b.low), -score_of(b.high))]
        is_capped = self._has_no_clock and self.backend.is_compiled(self.position)
        with budget.limit_nodes(self.spare_units * prover.node_unit if is_capped else UNLIMITED):
            prover.settle(all_bounds, Goal.SCORE, budget)
            nodes = UNLIMITED if prover.max_score == 1 else max(budget.nodes, _NODES_FOR_DISTANCE)
            with budget.limit_nodes(nodes):
                prover.settle(all_bounds, Goal.RANK, budget)

    def prove_moves(self, options: list[MoveBounds[Move]], weak: bool) -> None:
        """Prove the outcome of each move and, unless `weak` is set, its margin and distance."""
        replies = [option.reply for option in options]
        if self.depth is not None:
            for reply in replies:
                self.prover.prove_within(reply, self.depth - 1, self.budget)
        elif self.stopped_by != "memory":
            self.prover.settle(replies, Goal.OUTCOME, self.budget)
        if not weak:
            self.refine([reply for reply in replies if reply.meets(Goal.OUTCOME)])

    def result(
        self,
        weak: bool = False,
        line: Sequence[Move] = (),
        moves: tuple[MoveResult[Move], ...] | None = None,
    ) -> Result[Move]:
        """What is known so far: the proved value, or else the estimate."""
        bounds, value = self.bounds, self.bounds.value
        score: float | None = value.score
        depth = None
        if value.outcome is Outcome.UNKNOWN:
            depth, score, line, _ = self.estimate
            score += 0.0  # This turns -0.0 into 0.0.
        is_held_back = self.depth and bounds.is_provisional and bounds.low != DRAW and not weak
        return Result(
            position=self.position,
            outcome=value.outcome,
            plies=None if weak else value.plies,
            score=score,
            line=tuple(line or ([] if bounds.finished else [bounds.move])),
            moves=moves,
            depth=depth,
            stopped_by=self.stopped_by or ("depth" if is_held_back else None),
            nodes=self.budget.nodes,
            seconds=self.budget.seconds,
            backend="compiled" if self.prover.is_compiled else "python",
        )

    # Sharing the time between the proof and the estimate.

    def _take_turns(self) -> None:
        """Alternate rounds of the proof with the estimate, until the outcome is proved."""
        budget = self.budget
        timed = budget.time_limit < inf
        head_start = min(HEAD_START, budget.time_limit / 4)
        if not timed and not self.backend.is_rarely_proved(self.position):
            head_start = _UNTIMED_HEAD_START
        while not self.bounds.meets(Goal.OUTCOME):
            # Slow rules could make even the first round outlast the clock, and leave no estimate.
            with budget.time_slice(inf if self._estimate else budget.time_limit / 2):
                try:
                    self.prover.narrow(self.bounds, Goal.OUTCOME, budget)
                    self._check_estimated_move()
                except OutOfMemoryError:
                    self.stopped_by = "memory"
            if self.stopped_by and not timed:
                self._estimate_for(EQUAL_SECONDS)
                return
            if budget.seconds > head_start and (timed or self.on_depth):
                self._estimate_for(self._seconds_owed())

    def _seconds_owed(self) -> float:
        """How far the estimate's time is behind its share."""
        proving = self.budget.seconds - self._estimate_seconds
        if self.backend.is_rarely_proved(self.position) or self.stopped_by:
            return _ESTIMATE_LEAD * proving - self._estimate_seconds
        lead, seconds = 1, EQUAL_SECONDS
        if not overrides(self.position, "estimate"):
            lead, seconds = (_ESTIMATE_LEAD, _VAST_SECONDS) if self._looks_vast else (1, 0)
        return min(lead * proving, seconds + LATER_SHARE * proving) - self._estimate_seconds

    @cached_property
    def _looks_vast(self) -> bool:
        """Knuth's estimate of the tree's size: the product of the choices along a random game."""
        position, size, random = self.position, 1, Random(0)
        for _ in range(LONGEST_PLAYOUT):
            if size > _VAST or position.outcome() is not None:
                break
            size *= len(moves := list(position.moves()))
            position = position.play(random.choice(moves)) if moves else position
        return size > _VAST

    def _deepen_both(self, depth: int) -> None:
        """Take the proof's horizon and the estimate to the depth limit, a ply at a time."""
        prover, bounds, budget = self.prover, self.bounds, self.budget
        while self._next_depth and self._next_depth <= depth and not bounds.meets(Goal.OUTCOME):
            prover.prove_within(bounds, self._next_depth, budget)
            self._deepen_estimate()
        if self._ends_within_depth():
            prover.settle([bounds], Goal.OUTCOME, budget)
        prover.prove_within(bounds, depth, budget)
        self._check_estimated_move()

    # The estimate.

    @property
    def estimate(self) -> Estimate[Move]:
        """The deepest estimate, with the proof's move in its place where that is proved safer."""
        bounds, estimate = self.bounds, self._estimate
        if estimate is None:
            return Estimate(0, checked_estimate(self.position), (bounds.move,))
        costs_nothing = self.backend.draw_keeps_a_lead and not plies_to_end(estimate.score)
        takes_draw = bounds.low >= DRAW and (estimate.score <= 0 or costs_nothing)
        if estimate.line[0] in self._refuted or (takes_draw and estimate.line[0] != bounds.move):
            score = max(estimate.score, 0) if takes_draw else estimate.score
            return estimate._replace(score=score, line=(bounds.move,))
        return estimate

    def _estimate_for(self, seconds: float) -> None:
        """Deepen the estimate for this long."""
        began = self.budget.seconds
        with self.budget.time_slice(seconds):
            while self._next_depth and seconds > 0 and not self.bounds.meets(Goal.OUTCOME):
                self._deepen_estimate()
        self._estimate_seconds += self.budget.seconds - began

    def _deepen_estimate(self) -> None:
        """One step of iterative deepening."""
        depth = self._next_depth
        assert depth
        estimator = self.backend.estimator(self.position, self.budget)
        if self.depth and not overrides(self.position, "estimate"):  # Playouts keep to no depth.
            estimator = self.backend.deepening(self.position)
        for estimate in estimator.search(self.position, depth, self.budget):
            self._estimate = estimate
        self._next_depth = None if estimate.is_final else depth + 1
        if self.on_depth and not self.bounds.meets(Goal.OUTCOME):
            self.on_depth()

    def _ends_within_depth(self) -> bool:
        """Whether the estimate saw every line that matters to its end."""
        return bool(self._estimate and self._estimate.complete)

    def _check_estimated_move(self) -> None:
        """Note the estimate's move as refuted if it is proved to get less than the proof's does."""
        prover, bounds, budget = self.prover, self.bounds, self.budget
        if self._estimate and not bounds.meets(Goal.OUTCOME):
            (guess,) = bounds.after(self._estimate.line[:1])
            with budget.limit_nodes(prover.node_unit), suppress(OutOfMemoryError):
                if not prover.move_reaches(guess, bounds.low, budget):
                    self._refuted.append(guess.move)

    # Many positions on one clock.

    def evaluate(self, positions: Iterable[Game[Move]]) -> dict[Game[Any], Evaluation]:
        """Value positions that follow from this one: by proof, or else by estimate."""
        prover, budget = self.prover, self.budget
        all_bounds = [Bounds(position, prover.max_score) for position in positions]
        share = _FOR_RARE_PROOFS if self.backend.is_rarely_proved(self.position) else FOR_PROOFS
        with suppress(LimitError), budget.time_slice(share * budget.time_limit):
            with suppress(OutOfMemoryError):  # After this, the prover keeps to the quick wins.
                prover.settle(
                    all_bounds, Goal.RANK if prover.max_score == 1 else Goal.SCORE, budget
                )
            self.refine(all_bounds)
        unproved = [bounds.position for bounds in all_bounds if not bounds.meets(Goal.SCORE)]
        estimates = self._estimate_each(unproved)
        return {b.position: Evaluation(b, estimates.get(b.position)) for b in all_bounds}

    def _estimate_each(self, positions: list[Game[Move]]) -> dict[Game[Move], Estimate[Move]]:
        """Estimates at the last depth that all have reached, so that they can be compared."""
        estimates: dict[Game[Move], Estimate[Move]] = {}
        pending, depth = positions, 1
        with suppress(LimitError):
            while pending:
                estimator = self.backend.estimator(self.position, self.budget)
                estimates |= {p: [*estimator.search(p, depth, self.budget)][-1] for p in pending}
                pending = [position for position in pending if not estimates[position].is_final]
                depth += 1
        return estimates or {p: Estimate(0, checked_estimate(p), ()) for p in positions}
