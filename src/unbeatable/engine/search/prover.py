"""There are two kinds of search: a `Prover` finds exact values, and an `Estimator` guesses.

A prover supplies `bound`, a null-window search, and its `node_unit`. The outcome, the distance, the
principal variation and each move's value are all found here, by asking one target after another.
That is the method of MTD: see Plaat, Schaeffer, Pijls and de Bruin, "Best-First and Depth-First
Minimax Search in Practice".
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from math import inf
from typing import Generic, NamedTuple, Protocol

from unbeatable.engine.budget import Budget
from unbeatable.engine.contract import contradiction_error
from unbeatable.engine.game import Game, Move, sign_after
from unbeatable.engine.rank import (
    DRAW,
    after_move,
    at_least,
    denying,
    plies_of,
    plies_to_end,
    rank,
    score_of,
)
from unbeatable.engine.search.bounds import Bounds, Goal, MoveBounds

MAX_DEPTH = 100
"""No estimate looks further ahead than this."""

_FALLBACK_DIVISOR = 8
"""A question that only finds a safer move to fall back on gets this many times fewer nodes."""

_QUICK_WIN_UNITS = 8
"""Up to this many `node_unit`s a round, a quick win is sought as hard as the outcome is."""


class Bound(NamedTuple, Generic[Move]):
    """A bound is the answer that `Prover.bound` gives about one position and one target."""

    value: int
    """This is a lower bound on the rank if it reaches the target, and otherwise an upper bound."""
    line: tuple[Move, ...]
    """If `value` reaches the target, this holds a move that gets it.

    It is empty if any move does.
    """
    exact: bool = False
    """This is true if `value` is the position's true rank, and the move is a best one."""


class Prover(ABC, Generic[Move]):
    """A prover finds the exact values of one game's positions, and keeps its table between them."""

    max_score = 1
    """No outcome is further from zero than this."""

    node_unit: int
    """The prover searches this many nodes in a few milliseconds. Work is shared in such units."""

    is_compiled = False

    ignores_margins = False
    """This is true if each win counts as 1 until `settle` confirms it, as in `MarginProver`."""

    quick_win_share = 0.0
    """A long proof looks for a quick win with this share of the nodes that the outcome gets."""

    @abstractmethod
    def bound(self, position: Game[Move], target: int, budget: Budget) -> Bound[Move]:
        """Find by a null-window search whether the mover can force `target` or better.

        The position must be unfinished. The search is fail-soft, so with v for the position's true
        rank and r for the answer's `value`:

            target <= v   gives   target <= r <= v,  and a move that gets r
            v < target    gives   v <= r < target
        """

    def has_solved(self, position: Game[Move]) -> bool:
        """Say whether `bound` gives this position's true rank for any target, with no search."""
        return False

    def needs_horizon(self, budget: Budget) -> bool:
        """Say whether, in this request, the prover can only look for wins within a set distance."""
        return False

    def reaches(self, bounds: Bounds[Move], target: int, budget: Budget) -> bool:
        """Say whether the mover can force `target`.

        If `bounds` do not decide that, search the position and narrow them.
        """
        if bounds.low < target <= bounds.high:
            value, line, exact = self.bound(bounds.position, target, budget)
            if value >= target or exact:
                bounds.low, bounds.line = value, line
            if value < target or exact:
                bounds.high = value
            if bounds.low > bounds.high:
                raise contradiction_error(bounds.position)
        return bounds.low >= target

    def move_reaches(self, option: MoveBounds[Move], target: int, budget: Budget) -> bool:
        """Say whether the player who makes this move can then force `target`."""
        wanted = after_move(target)
        if option.sign > 0:
            return self.reaches(option.reply, wanted, budget)
        return not self.reaches(option.reply, denying(wanted), budget)

    def narrow(self, bounds: Bounds[Move], goal: Goal, budget: Budget) -> None:
        """Work towards the goal for one round. Each round may search twice the nodes of the last.

        A target has a *horizon* if it asks about a win or loss within so many plies. A search with
        none may go down a deep branch and miss a quick win, and one with a horizon can never show a
        draw, so each gets its share in turn. A question that runs out of nodes is asked again in
        the next round, and the table has kept its work.
        """
        nodes = self.node_unit << bounds.rounds
        needs_horizon = self.needs_horizon(budget)

        # First look for a quick win or a quick loss, by iterative deepening on the horizon.
        if not bounds.meets(Goal.OUTCOME):
            share = 1 if needs_horizon else self.quick_win_share
            quick = min(nodes, max(_QUICK_WIN_UNITS * self.node_unit, int(share * nodes)))
            for sign, allowed in (1, quick // 2), (-1, quick // _FALLBACK_DIVISOR):
                with budget.limit_nodes(allowed):
                    for target in _quick_targets(bounds, sign):
                        self.reaches(bounds, target, budget)

        # Then ask for a win at any distance, and if there is none, for a draw. On a clock the draw
        # is asked about early too, so that there is a safe move if the time runs out.
        if not bounds.meets(Goal.OUTCOME) and not needs_horizon:
            with budget.limit_nodes(nodes):
                self.reaches(bounds, at_least(1), budget)
            may_win = bounds.high > DRAW
            if not may_win or budget.time_limit < inf:
                with budget.limit_nodes(nodes // _FALLBACK_DIVISOR if may_win else nodes):
                    self.reaches(bounds, DRAW, budget)

        # Once the outcome is known, find the margin, and then the distance.
        if bounds.meets(Goal.OUTCOME) and not bounds.meets(goal):
            with budget.limit_nodes(nodes):
                while not bounds.meets(goal):
                    self.reaches(bounds, next_target(bounds), budget)
        bounds.rounds += 1

    def settle(self, all_bounds: Iterable[Bounds[Move]], goal: Goal, budget: Budget) -> None:
        """Narrow all of these bounds to the goal.

        They take turns, one round each, so that a hard position can't starve the others.
        """
        pending = list(dict.fromkeys(all_bounds))
        while pending := [bounds for bounds in pending if not bounds.meets(goal)]:
            for bounds in pending:
                self.narrow(bounds, goal, budget)

    def prove_within(self, bounds: Bounds[Move], plies: int, budget: Budget) -> None:
        """Prove any win or loss by `max_score` that comes within this many plies."""
        for horizon in _horizons_to(plies):
            if not bounds.meets(Goal.OUTCOME):
                self.reaches(bounds, rank(self.max_score, horizon), budget)
                self.reaches(bounds, rank(-self.max_score, horizon + 1), budget)

    def line(self, bounds: Bounds[Move], budget: Budget) -> Iterator[Move]:
        """Yield a position's principal variation, up to the end of the game or a repetition.

        The position's score must be known. Each move comes from asking the next position for the
        value that it is known to have.
        """
        has_distance, seen = bounds.meets(Goal.RANK), set()
        while not bounds.finished and bounds.position not in seen:
            seen.add(bounds.position)
            yield bounds.move
            child = bounds.position.play(bounds.move)
            value = after_move(bounds.low) * sign_after(bounds.position, child)
            bounds = Bounds(child, self.max_score)
            if value == DRAW and self.needs_horizon(budget):
                self.settle([bounds], Goal.OUTCOME, budget)
            target = value if has_distance else at_least(score_of(value))
            if not self.reaches(bounds, target, budget):
                raise contradiction_error(child)


def _quick_targets(bounds: Bounds[Move], sign: int) -> Iterator[int]:
    """Yield the targets for a win (1), or for avoiding a loss (-1), at the next two horizons."""
    for _ in range(2):
        if not bounds.meets(Goal.OUTCOME):
            yield rank(sign * bounds.max_score, bounds.horizons[sign])
            bounds.horizons[sign] += 2


def next_target(bounds: Bounds[Move]) -> int:
    """Return the next target to ask about, for a position whose outcome is known.

    The range of scores is halved first, as in MTD-bi. The distance is then approached from its
    short end. A short horizon is cheap to ask about, so the steps are single plies, and longer only
    in a long game.
    """
    worst, best = score_of(bounds.low), score_of(bounds.high)
    if worst < best:
        return at_least((worst + best + 1) // 2)
    shortest = min(plies_of(bounds.low), plies_of(bounds.high))
    step = min(shortest // 8, (bounds.high - bounds.low) // 2)
    return bounds.high - step if best > 0 else bounds.low + 1 + step


def _horizons_to(plies: int) -> Iterator[int]:
    """Yield rising horizons up to `plies`, in steps that grow longer as the horizons do.

    No short horizon is skipped, so that the shortest win is met first.
    """
    horizon = 1
    while horizon < plies:
        yield horizon
        horizon += 1 + horizon // 8
    if plies:
        yield plies


class Estimate(NamedTuple, Generic[Move]):
    """An estimate is a depth-limited search's guess at a value. No proof relies on it."""

    depth: int
    score: float
    """This is the value for the side to move, encoded as `engine/rank.py` encodes an estimate."""
    line: tuple[Move, ...]
    """This is the principal variation, which begins with the move that seems best."""
    complete: bool = False
    """This is true if every line that mattered reached the end of the game."""

    @property
    def is_final(self) -> bool:
        """Say whether a deeper search has nothing to add to this estimate."""
        end = plies_to_end(self.score) or MAX_DEPTH
        return self.complete or self.depth >= min(end, MAX_DEPTH)


class Estimator(Protocol[Move]):
    """An estimator is a depth-limited search, which its caller runs by iterative deepening."""

    def search(self, position: Game[Move], depth: int, budget: Budget) -> Iterator[Estimate[Move]]:
        """Search to one depth, and yield each new best line. The last one is the answer.

        The best move of the depth before is tried first, so even a search that is cut short gives
        only improvements.
        """
