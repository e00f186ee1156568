"""A `ProofRequest` answers a request in a game without chance, by proof where it can."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from math import inf
from typing import Any

from unbeatable.engine.budget import LimitError, OutOfMemoryError
from unbeatable.engine.contract import checked_estimate
from unbeatable.engine.game import Game, Move, winning_moves
from unbeatable.engine.proof import Proof
from unbeatable.engine.rank import DRAW, at_least, at_most, rank, score_of
from unbeatable.engine.request import EXACT_SHARE, Evaluation
from unbeatable.engine.result import MoveResult, Outcome, Result, move_result
from unbeatable.engine.search.bounds import Bounds, Goal, MoveBounds
from unbeatable.engine.search.prover import Estimate

_SHORTLIST = 9
"""A short-sighted player stops looking once it has found this many moves that are good enough."""

_UNITS_FOR_TIES = 25
"""The prover may spend this many of its `node_unit`s on choosing among equally good moves.

The work is counted in nodes, not seconds, so that a seed gives the same game on any machine.
"""

_PLAYS_FOR_A_BLOCK = 3_000
"""A lost player tries about this many replies in all, to find the move that blocks the most."""

_SHARE_FOR_RARE_PROOFS = 0.4
"""This takes the place of `EXACT_SHARE` in a game where proofs are unlikely."""


class ProofRequest(Proof[Move]):
    """This request builds its answers on a `Proof`: a value, a choice of moves, or many values."""

    # These methods solve the position.

    def solve(
        self, weak: bool, all_moves: bool, on_depth: Callable[[Result[Move]], None] | None
    ) -> Result[Move]:
        bounds, budget = self.bounds, self.budget
        legal = list(self.position.moves()) if all_moves and not bounds.finished else []
        report = (lambda: on_depth(self.result(weak))) if on_depth else None

        # These lists grow one item at a time, so that a limit leaves what was found until then.
        options: list[MoveBounds[Move]] = []
        line: list[Move] = []
        try:
            for option in bounds.after(legal):
                options.append(option)
                budget.check_time()
            if self.find_outcome(report) and not weak:
                self.refine([bounds])
                if bounds.meets(Goal.SCORE):
                    line.extend(self.prover.line(bounds, budget))
            self._prove_moves(options, weak)
        except LimitError as error:
            self.stopped_by = self.stopped_by or error.limit
        return self.result(weak, line, self._values_of(legal, options, weak) if all_moves else None)

    def _prove_moves(self, options: list[MoveBounds[Move]], weak: bool) -> None:
        """Prove the outcome of each move and, unless `weak` is set, its margin and its distance."""
        replies = [option.reply for option in options]
        if self.depth is not None:
            for reply in replies:
                self.prover.prove_within(reply, self.depth - 1, self.budget)
        elif self.stopped_by != "memory":
            self.prover.settle(replies, Goal.OUTCOME, self.budget)
        if not weak:
            self.refine([reply for reply in replies if reply.meets(Goal.OUTCOME)])

    def _values_of(
        self, legal: list[Move], options: list[MoveBounds[Move]], weak: bool
    ) -> tuple[MoveResult[Move], ...]:
        """Return the value of each legal move. A move that has no option yet is unknown."""
        results = [move_result(option.move, self.bounds.value_of(option)) for option in options]
        if weak:
            results = [replace(each, plies=None) for each in results]
        unknown = [MoveResult(move, Outcome.UNKNOWN, None) for move in legal[len(options) :]]
        return (*results, *unknown)

    # These methods choose moves.

    def best_moves(self) -> list[Move]:
        prover, bounds, budget = self.prover, self.bounds, self.budget
        if not self.find_outcome():
            return [self.estimate.line[0]]
        options: list[MoveBounds[Move]] = []
        with suppress(LimitError):
            self.refine([bounds], _UNITS_FOR_TIES)
            if prover.ignores_margins and bounds.low < DRAW:  # Another move might lose by more.
                return [bounds.move]
            with budget.limit_nodes(_UNITS_FOR_TIES * prover.node_unit):
                for option in bounds.after(self.position.moves()):
                    if prover.move_reaches(option, bounds.low, budget):
                        options.append(option)
                if bounds.low == DRAW and len(options) > 1:
                    options = self._with_most_traps(options)
        return self._blocking([option.move for option in options] or [bounds.move])

    def _blocking(self, moves: list[Move]) -> list[Move]:
        """Return `moves`, or the best blocks if the game is lost and may end at the next ply.

        A lost player still leaves as few wins at once as it can, as the opponent may not see them.
        """
        position, bounds = self.position, self.bounds
        if self.prover.max_score > 1 or bounds.high >= DRAW or bounds.low > rank(-1, 2):
            return moves

        def threats(move: Move) -> float:
            child = position.play(move)
            if child.outcome() is not None:
                return inf
            return len(winning_moves(child)) if child.turn != position.turn else 0

        legal = _likeliest_first(position)
        tried = legal[: 1 + _PLAYS_FOR_A_BLOCK // len(legal)]
        counts = list(map(threats, tried))
        return [move for move, count in zip(tried, counts, strict=True) if count == min(counts)]

    def _with_most_traps(self, draws: list[MoveBounds[Move]]) -> list[MoveBounds[Move]]:
        """Return the drawing moves after which the opponent has the most replies that lose."""
        prover, budget = self.prover, self.budget
        traps = dict.fromkeys((draw.reply for draw in draws), 0)
        for reply in dict.fromkeys(draw.reply for draw in draws if draw.sign < 0):
            if not reply.finished:
                answers = reply.after(reply.position.moves())
                traps[reply] = sum(not prover.move_reaches(each, DRAW, budget) for each in answers)
        most = max(traps.values())
        return [draw for draw in draws if traps[draw.reply] == most]

    def short_sighted_moves(self, plies: int) -> list[Move]:
        plies = min(plies, self.depth or plies)
        if self.backend.plays_by_estimate():
            return self._greedy_moves(plies)
        return self._winning_or_safe_moves(plies)

    def _greedy_moves(self, lookahead: int) -> list[Move]:
        """Return the moves that leave the best estimate after this many plies."""
        found, deepening = [self.bounds.move], self.backend.deepening(self.position)
        with suppress(LimitError):
            for plies in range(1, lookahead + 1):
                found = deepening.best_moves(self.position, plies, self.budget)
        return found

    def _winning_or_safe_moves(self, lookahead: int) -> list[Move]:
        """Return the moves that win soonest within this many plies, or else those that last out."""
        prover, bounds, budget = self.prover, self.bounds, self.budget
        found: list[Move] = []
        with suppress(LimitError):
            wins = [rank(1, plies) for plies in range(1, lookahead + 1)]
            escapes = [rank(-1, plies + 1) for plies in range(lookahead, -1, -1)]
            target = next(each for each in wins + escapes if prover.reaches(bounds, each, budget))
            for option in bounds.after(_likeliest_first(self.position)):
                if prover.move_reaches(option, target, budget):
                    found.append(option.move)
                if len(found) == _SHORTLIST:
                    break
        # A player who looks one ply ahead sees no threat, even if the table knows of it.
        moves = found or [bounds.move]
        return self._blocking(moves) if lookahead > 1 else moves

    # These methods value many positions on one clock.

    def evaluate(self, positions: Iterable[Game[Move]]) -> dict[Game[Any], Evaluation]:
        prover, budget = self.prover, self.budget
        all_bounds = [Bounds(position, prover.max_score) for position in positions]
        is_hard = self.backend.is_rarely_proved(self.position)
        seconds = (_SHARE_FOR_RARE_PROOFS if is_hard else EXACT_SHARE) * budget.time_limit
        with suppress(LimitError), budget.time_slice(seconds):
            with suppress(OutOfMemoryError):  # After this, the prover looks only for quick wins.
                goal = Goal.RANK if prover.max_score == 1 else Goal.SCORE
                prover.settle(all_bounds, goal, budget)
            self.refine(all_bounds)
        for bounds in all_bounds:
            if bounds.is_provisional:  # A larger margin might come later, so no distance is proved.
                bounds.low = at_least(score_of(bounds.low))
                bounds.high = at_most(score_of(bounds.high))
        unproved = [bounds.position for bounds in all_bounds if not bounds.meets(Goal.SCORE)]
        estimates = self._estimate_each(unproved)
        return {b.position: Evaluation(b, estimates.get(b.position)) for b in all_bounds}

    def _estimate_each(self, positions: list[Game[Move]]) -> dict[Game[Move], Estimate[Move]]:
        """Estimate all the positions to the same depth, so that their estimates can be compared."""
        estimates: dict[Game[Move], Estimate[Move]] = {}
        pending, depth = positions, 1
        with suppress(LimitError):
            while pending:
                estimator = self.backend.estimator(self.position, self.budget)
                estimates |= {p: [*estimator.search(p, depth, self.budget)][-1] for p in pending}
                pending = [position for position in pending if not estimates[position].is_final]
                depth += 1
        return estimates or {p: Estimate(0, checked_estimate(p), ()) for p in positions}


def _likeliest_first(position: Game[Move]) -> list[Move]:
    """Return every legal move, beginning with the game's candidates."""
    likeliest, legal = list(position.candidates()), list(position.moves())
    if len(likeliest) < len(legal):
        likeliest += [move for move in legal if move not in likeliest]
    return likeliest
