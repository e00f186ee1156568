"""Finds the value of a position by asking a prover yes-or-no questions."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from math import inf
from typing import Any, Generic

from unbeatable.core.budget import Budget
from unbeatable.core.game import Game, Move
from unbeatable.core.outcome import Outcome
from unbeatable.core.prover import Driver, Prover
from unbeatable.core.rank import (
    DRAW,
    after_move,
    at_least,
    bounds_before,
    denying,
    plies_of,
    rank,
    score_of,
    widest,
)
from unbeatable.core.rules import checked_turn, contradicted, final_rank, stuck

_ASIDE = 8
"""A question that only finds a safer move to fall back on gets this many times fewer nodes."""

_EARLY = 8
"""A quick win shows within this many paces. After that, the prover sets the share for it."""


class Goal(Enum):
    OUTCOME = auto()
    """Who wins."""
    SCORE = auto()
    """Who wins, and by how much."""
    RANK = auto()
    """Who wins, by how much and how soon."""


class Proof(Generic[Move]):
    """What is proved so far about a position, for its side to move.

    The true rank is always from `low` to `high`, and `move` always gets at least `low`. A
    search that is stopped at any point therefore leaves an honest answer and a playable move.
    """

    def __init__(self, position: Game[Move], prover: Prover[Move], budget: Budget) -> None:
        self.position = position
        self.prover = prover
        self.budget = budget
        self._max_score = prover.max_score
        self._ration = prover.pace
        self._horizons = {1: 1, -1: 3}
        self._proof: tuple[Move] | tuple[()] = ()

        outcome = position.outcome()
        self.finished = outcome is not None
        if outcome is None:
            checked_turn(position)
            self.low, self.high = widest(self._max_score)
        else:
            self.low = self.high = final_rank(position, outcome, self._max_score)

    @property
    def move(self) -> Move:
        for move in self._proof or self.position.candidates():
            return move
        raise stuck(self.position)

    def reaches(self, target: int) -> bool:
        """Whether the side to move can force this rank or a better one."""
        if self.low < target <= self.high:
            value, proof, exact = self.prover.bound(self.position, target, self.budget)
            if value >= target or exact:
                self.low, self._proof = value, proof
            if value < target or exact:
                self.high = value
            if self.low > self.high:
                raise contradicted(self.position)
        return self.low >= target

    def meets(self, goal: Goal) -> bool:
        if goal is Goal.OUTCOME:
            return _outcome_between(self.low, self.high) is not Outcome.UNKNOWN
        if goal is Goal.SCORE:
            return score_of(self.low) == score_of(self.high)
        return self.low == self.high

    def advance(self, goal: Goal) -> None:
        """Work towards the goal for one round. Each round may take twice the last.

        The table carries the work of one round over to the next.
        """
        if isinstance(self.prover, Driver):
            self._follow(self.prover, goal)
        else:
            self._ask_in_turn(goal)
        self._ration *= 2

    def _follow(self, driver: Driver[Move], goal: Goal) -> None:
        weak = goal is not Goal.RANK
        with self.budget.ration(self._ration):
            for low, high, proof in driver.narrow(
                self.position, self.low, self.high, weak, self.budget
            ):
                self.low, self.high, self._proof = low, high, proof or self._proof

    def _ask_in_turn(self, goal: Goal) -> None:
        """An unbounded search can lose itself in a deep branch beside a quick win, and a bounded
        one can never show a draw, so each gets a ration in turn.
        """
        ration = self.budget.ration
        full, aside = self._ration, self._ration // _ASIDE
        short_sighted = self.prover.is_short_sighted(self.budget)
        if not self.meets(Goal.OUTCOME):
            share = 1 if short_sighted else self.prover.quick_share
            near = min(full, max(_EARLY * self.prover.pace, int(share * full)))
            with ration(near // 2):
                self._look_further(1)
            with ration(near // _ASIDE):
                self._look_further(-1)
        if not self.meets(Goal.OUTCOME) and not short_sighted:
            with ration(full):
                self.reaches(at_least(1))
            if self.high <= DRAW or self.budget.time_limit < inf:
                with ration(aside if self.high > DRAW else full):
                    self.reaches(DRAW)
        if self.meets(Goal.OUTCOME) and not self.meets(goal):
            with ration(full):
                while not self.meets(goal):
                    self.reaches(self._next_target())

    def look_within(self, plies: int) -> None:
        """Prove any win or loss by the widest score that comes within so many plies."""
        for horizon in _horizons_to(plies):
            if not self.meets(Goal.OUTCOME):
                self.reaches(rank(self._max_score, horizon))
                self.reaches(rank(-self._max_score, horizon + 1))

    def _look_further(self, sign: int) -> None:
        """Ask for a win (1), or for a way not to lose (-1), within the next two horizons."""
        for _ in range(2):
            if not self.meets(Goal.OUTCOME):
                self.reaches(rank(sign * self._max_score, self._horizons[sign]))
                self._horizons[sign] += 2

    def _next_target(self) -> int:
        """Halve the range of scores, then close in on the distance from its short, cheap end."""
        worst, best = score_of(self.low), score_of(self.high)
        if worst < best:
            return at_least((worst + best + 1) // 2)
        shortest = min(plies_of(self.low), plies_of(self.high))
        # Single plies at first, and longer strides in a long game.
        step = min(shortest // 8, (self.high - self.low) // 2)
        return self.high - step if best > 0 else self.low + 1 + step

    def after(self, moves: Iterable[Move]) -> "Iterator[MoveProof[Move]]":
        """A fresh proof for each move. Moves that lead to equal keys share their work."""
        replies: dict[Hashable, Proof[Move]] = {}
        for move in moves:
            child = self.position.play(move)
            reply = Proof(child, self.prover, self.budget)
            sign = 1 if child.turn == self.position.turn else -1
            if not reply.finished:
                reply = replies.setdefault((child.key(), sign), reply)
            yield MoveProof(move, reply, sign)

    def bounds_of(self, option: "MoveProof[Move]") -> tuple[int, int]:
        """A move's bounds, narrowed by what is known of this position."""
        low, high = option.bounds
        return max(low, self.low) if option.move in self._proof else low, min(high, self.high)

    def line(self) -> Iterator[Move]:
        """Best play from a position whose score is known, to the end or until it repeats."""
        timed = self.meets(Goal.RANK)
        if timed and not self.finished and isinstance(self.prover, Driver):
            yield from self.prover.line(self.position, self.low, self.budget)
            return
        proof, seen = self, set()
        while not proof.finished and proof.position not in seen:
            seen.add(proof.position)
            yield proof.move
            child = proof.position.play(proof.move)
            value = after_move(proof.low) * (1 if child.turn == proof.position.turn else -1)
            proof = Proof(child, self.prover, self.budget)
            if value == DRAW and self.prover.is_short_sighted(self.budget):
                settle([proof], Goal.OUTCOME)
            if not proof.reaches(value if timed else at_least(score_of(value))):
                raise contradicted(child)


@dataclass(frozen=True)
class MoveProof(Generic[Move]):
    """What is proved so far about one move, for the player who makes it."""

    move: Move
    reply: Proof[Move]
    """Of the position that follows, or of one with the same key."""
    sign: int
    """1 if the same player moves again, and -1 if not."""

    @property
    def bounds(self) -> tuple[int, int]:
        return bounds_before(self.reply.low, self.reply.high, self.sign)

    def reaches(self, target: int) -> bool:
        wanted = after_move(target)
        return (
            self.reply.reaches(wanted) if self.sign > 0 else not self.reply.reaches(denying(wanted))
        )


def settle(proofs: Sequence[Proof[Any]], goal: Goal) -> None:
    """Advance the proofs in turn, so that a hard one cannot use up the time of the easy ones."""
    while proofs := [proof for proof in dict.fromkeys(proofs) if not proof.meets(goal)]:
        for proof in proofs:
            proof.advance(goal)


def _horizons_to(plies: int) -> Iterator[int]:
    """Every short horizon, so that the shortest win is met first, and then longer strides."""
    horizon = 1
    while horizon < plies:
        yield horizon
        horizon += 1 + horizon // 8
    if plies:
        yield plies


def _outcome_between(low: int, high: int) -> Outcome:
    if low > DRAW:
        return Outcome.WIN
    if high < DRAW:
        return Outcome.LOSS
    return Outcome.DRAW if low == high else Outcome.UNKNOWN


def described(low: int, high: int, max_score: int) -> tuple[Outcome, int | None, int | None]:
    """The outcome, the plies and the margin, as far as the bounds prove them."""
    plies = plies_of(low) if low == high != DRAW else None
    scored = max_score > 1 and score_of(low) == score_of(high)
    return _outcome_between(low, high), plies, score_of(low) if scored else None
