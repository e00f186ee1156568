"""Value iteration solves a game with chance. It lists every position, and refines their values.

Each position has two upper bounds: `high[2n]` on its expected score for the mover, and
`high[2n + 1]` on that for the other side, which is the mover's lower bound negated. Both only fall,
so the truth always lies between them and their sum is the error. That is *interval iteration*.

With no cycles one sweep is exact, as expectiminimax with a table would be. Where play can go round
for ever, which counts as 0, the bounds may prop each other up; `deflate` then brings them down, by
the widest paths of Phalakarn, Takisaka, Haas and Hasuo (2020).
"""

from array import array
from collections.abc import Callable, Hashable, Iterator
from math import inf
from typing import Any, Generic

from unbeatable.engine.budget import Budget, OutOfMemoryError
from unbeatable.engine.chance import TOLERANCE
from unbeatable.engine.contract import checked_turn, final_rank, no_moves_error
from unbeatable.engine.game import Game, Move
from unbeatable.engine.rank import score_of
from unbeatable.engine.search.transposition import DeepSize

Step = Callable[..., float]
"""A step is the function `sweep` or `deflate`, either in Python or compiled."""

_GOAL = TOLERANCE / 2
"""The iteration stops once no position's two bounds are further apart than this."""

_NOISE = 1e-13
"""A change in a bound that is smaller than this may be only a rounding error."""

_NODE_BYTES = 150
"""A position takes about this many bytes, on top of the size of its key."""

_EDGE_BYTES = 18
"""A move or a throw takes about this many bytes."""

_MANY_EDGES = 20_000
"""With more than this many edges, compiled sweeps repay the time that they take to load."""

_SWEEPS_BETWEEN_CHECKS = 16
"""After this many sweeps, the iteration checks whether it has stalled and needs `deflate`."""


def sweep(order: Any, spans: Any, edges: Any, odds: Any, high: Any, chosen: Any) -> float:
    """Run one Gauss-Seidel pass of the Bellman update, and return the widest error that is left.

    `order` lists the nodes with children first. The edges of node n are from `spans[2n]` to
    `spans[2n + 1]`. An edge is twice its child's number, plus 1 if the turn passes, so it is also
    the index in `high` of the child's bound for this node's mover.
    """
    widest = 0.0
    for node in order:
        at = 2 * node
        if high[at] + high[at + 1] > _GOAL / 2:
            ours, theirs, best = -inf, inf, 0
            if odds[spans[at]]:
                ours = theirs = 0.0
                for edge in range(spans[at], spans[at + 1]):
                    ours += odds[edge] * high[edges[edge]]
                    theirs += odds[edge] * high[edges[edge] ^ 1]
            else:
                for edge in range(spans[at], spans[at + 1]):
                    ours = max(ours, high[edges[edge]])
                    if high[edges[edge] ^ 1] < theirs:
                        theirs, best = high[edges[edge] ^ 1], edges[edge]
            # Only a move that raises the lower bound makes progress. An equal one may go round.
            if theirs < high[at + 1] - _NOISE:
                chosen[node] = best
            high[at], high[at + 1] = min(ours, high[at]), min(theirs, high[at + 1])
            widest = max(widest, high[at] + high[at + 1])
    return widest


def deflate(order: Any, spans: Any, edges: Any, odds: Any, high: Any, reach: Any) -> float:
    """Run one pass towards the best bound that each side could reach if every throw went its way.

    `reach` rises from 0, which is the score of endless play. Return how far it rose in all. Once
    `reach` has stopped rising, no side can expect more than it gives.
    """
    risen = 0.0
    for node in order:
        for at in range(2 * node, 2 * node + 2):
            is_resisted = at & 1 == 1 and odds[spans[2 * node]] == 0
            found = inf if is_resisted else -inf
            for edge in range(spans[2 * node], spans[2 * node + 1]):
                after = reach[edges[edge] ^ at & 1]
                found = min(found, after) if is_resisted else max(found, after)
            found = max(reach[at], min(found, high[at]))
            risen, reach[at] = risen + (found - reach[at]), found
    return risen


class ValueIteration(Generic[Move]):
    """This search finds one game's expected scores. If a limit stops it, the next call goes on."""

    def __init__(
        self, max_score: int, memory: int, compiled: Callable[[Budget], tuple[Step, Step] | None]
    ) -> None:
        """Make a search whose lists may take `memory` bytes.

        `compiled` returns `sweep` and `deflate` as kernels, or None if it can't load them.
        """
        self._max_score, self._memory, self._compiled = max_score, memory, compiled
        self._forget()

    def _forget(self) -> None:
        self._numbers: dict[Hashable, int] = {}
        self._spans, self._edges, self._chosen = array("q"), array("q"), array("q")
        self._odds, self._high = array("d"), array("d")
        self._widest = self._node_bytes = 0
        self._root: Game[Move] | None = None
        """The search is working on this position. It is None once that work is finished."""
        self._path: list[tuple[int, Iterator[tuple[int, Game[Move]]]]] = []
        self._order = array("q")
        """This lists the new, unfinished positions under the root, children before parents."""

    def score(self, position: Game[Move]) -> float | None:
        """Return the mover's expected final score if it is known within `TOLERANCE`, or None."""
        if (outcome := position.outcome()) is not None:
            return float(outcome * position.turn)
        if self._root is not None or (node := self._numbers.get(position.key())) is None:
            return None
        ours, theirs = self._high[2 * node : 2 * node + 2]
        return (ours - theirs) / 2 if ours + theirs <= 2 * TOLERANCE else None

    def makes_progress(self, position: Game[Move], child: Game[Move]) -> bool:
        """Say whether the move to `child` makes progress towards the position's expected score.

        Another move may have the same value, and yet only go round in a cycle.
        """
        edge = self._chosen[self._numbers[position.key()]]
        return self._numbers.get(_key_of(child)) == edge >> 1

    def solve(self, position: Game[Move], budget: Budget) -> None:
        """Find the expected score of a position and of all that follow it, for `score` to give."""
        if self._root is not None and self._root != position:
            self._forget()
        if self._root is None:
            if self.score(position) is not None or position.key() in self._numbers:
                return
            self._root = position
            self._path = [(-1, iter([(self._add(position, position.key()), position)]))]
        try:
            self._list(budget)
        except OutOfMemoryError:
            self._forget()
            raise
        self._iterate(budget)
        self._root, self._order = None, array("q")

    def _list(self, budget: Budget) -> None:
        """List the new positions by depth-first search, and put them in `_order` in postorder."""
        path, spans = self._path, self._spans
        while path:
            for node, position in path[-1][1]:
                if not spans[2 * node + 1]:
                    path.append((node, iter(self._expand(node, position))))
                    budget.count()
                    break
            else:
                if (node := path.pop()[0]) >= 0:
                    self._order.append(node)

    def _expand(self, node: int, position: Game[Move]) -> list[tuple[int, Game[Move]]]:
        """Write a node's edges, and return its children that are yet to be expanded."""
        edges, spans, turn = self._edges, self._spans, checked_turn(position)
        throws = position._hook_throws()
        if not (moves := [move for move, _ in throws] or list(position.moves())):
            raise no_moves_error(position)
        self._odds.extend([probability for _, probability in throws] or [0] * len(moves))
        spans[2 * node], fresh, known = len(edges), [], self._numbers.get
        for child in map(position.play, moves):
            key = child.key() if child.outcome() is None else _key_of(child)
            if (number := known(key)) is None:
                number = self._add(child, key)
            edges.append(2 * number + (child.turn != turn))
            if not spans[2 * number + 1]:
                fresh.append((number, child))
        spans[2 * node + 1] = len(edges)
        if len(self._numbers) * self._node_bytes + len(edges) * _EDGE_BYTES > self._memory:
            raise OutOfMemoryError
        return fresh

    def _add(self, position: Game[Move], key: Hashable) -> int:
        """Give a new position its number and its first bounds, and return the number."""
        number = self._numbers[key] = len(self._numbers)
        self._chosen.append(0)
        if (outcome := position.outcome()) is None:
            self._spans.extend((0, 0))
            self._high.extend((inf, inf))
        else:
            score = score_of(final_rank(position, outcome, self._max_score))
            self._widest = max(self._widest, abs(score))
            self._spans.extend((-1, -1))
            self._high.extend((score, -score))
        if number % 1024 == 0:
            self._node_bytes = _NODE_BYTES + DeepSize().of(key)
        return number

    def _iterate(self, budget: Budget) -> None:
        """Sweep until the bounds meet, and deflate them whenever the sweeps stall."""
        high, widest = self._high, float(self._widest)
        graph = self._order, self._spans, self._edges, self._odds, high
        if high[2 * self._order[0]] == inf:
            for node in self._order:
                high[2 * node] = high[2 * node + 1] = widest
        kernels = len(self._edges) > _MANY_EDGES and self._compiled(budget)
        run_sweep, run_deflate = kernels or (sweep, deflate)
        error, earlier = inf, (inf, b"")
        while True:
            for _ in range(_SWEEPS_BETWEEN_CHECKS):
                budget.check_time()
                if (error := run_sweep(*graph, self._chosen)) <= _GOAL:
                    budget.news = ""
                    return
                budget.news = f"{len(self._numbers):,} positions, to within {error:.0e}"
            if error > earlier[0] * 0.99:
                reach = array("d", high)
                for node in self._order:
                    reach[2 * node] = min(0, reach[2 * node])
                    reach[2 * node + 1] = min(0, reach[2 * node + 1])
                while run_deflate(*graph, reach):
                    budget.check_time()
                high[:] = reach
                if high.tobytes() == earlier[1]:  # Rounding prevents any further progress.
                    return
            earlier = error, high.tobytes()


def _key_of(position: Game[Any]) -> Hashable:
    """Return a position's key, but give one key to all finished games with the same score.

    That score is the mover's. The shared key can't equal any key of the game's own.
    """
    outcome = position.outcome()
    return position.key() if outcome is None else (ValueIteration, outcome * position.turn)
