"""The exact search for games with chance: list every position, and iterate on their values.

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
"""`sweep` or `deflate`, in Python or compiled."""

_GOAL = TOLERANCE / 2
_NOISE = 1e-13
_NODE_BYTES, _EDGE_BYTES = 150, 18
_MANY_EDGES = 20_000
"""With more than these, compiled sweeps repay the time that they take to load."""
_SWEEPS_BETWEEN_CHECKS = 16


def sweep(order: Any, spans: Any, edges: Any, odds: Any, high: Any, chosen: Any) -> float:
    """One Gauss-Seidel pass of the Bellman update, children first. Return the widest error left.

    A node's edges are from `spans[2n]` to `spans[2n + 1]`. An edge is twice its child's number,
    plus 1 if the turn passes, so it is also the place of the child's bound for this node's mover.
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
    """One pass towards the best bound that each side could reach if every throw went its way.

    `reach` rises from 0, which is endless play. Return how far it rose. Once it has stopped, no
    side can expect more than it says.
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
    """The expected scores of one game. Work that a limit cuts short goes on in the next call."""

    def __init__(
        self, max_score: int, memory: int, compiled: Callable[[Budget], tuple[Step, Step] | None]
    ) -> None:
        """`compiled` loads `sweep` and `deflate` as kernels, if it can."""
        self._max_score, self._memory, self._compiled = max_score, memory, compiled
        self._forget()

    def _forget(self) -> None:
        self._numbers: dict[Hashable, int] = {}
        self._spans, self._edges, self._chosen = array("q"), array("q"), array("q")
        self._odds, self._high = array("d"), array("d")
        self._widest = self._node_bytes = 0
        self._root: Game[Move] | None = None
        """The position that is being worked on."""
        self._path: list[tuple[int, Iterator[tuple[int, Game[Move]]]]] = []
        self._order = array("q")
        """The root's unfinished positions that are new, with children before parents."""

    def score(self, position: Game[Move]) -> float | None:
        """The expected final score for the side to move, if that is known within `TOLERANCE`."""
        if (outcome := position.outcome()) is not None:
            return float(outcome * position.turn)
        if self._root is not None or (node := self._numbers.get(position.key())) is None:
            return None
        ours, theirs = self._high[2 * node : 2 * node + 2]
        return (ours - theirs) / 2 if ours + theirs <= 2 * TOLERANCE else None

    def makes_progress(self, position: Game[Move], child: Game[Move]) -> bool:
        """Whether the move to `child` is one that reaches the score, and does not just keep it."""
        edge = self._chosen[self._numbers[position.key()]]
        return self._numbers.get(_key_of(child)) == edge >> 1

    def solve(self, position: Game[Move], budget: Budget) -> None:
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
        """Depth-first search, which leaves the positions in postorder."""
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
        """Give a new position its number."""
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
                if high.tobytes() == earlier[1]:  # Rounding allows no more.
                    return
            earlier = error, high.tobytes()


def _key_of(position: Game[Any]) -> Hashable:
    """Finished games with one score for the mover share a key, which is no game's own."""
    outcome = position.outcome()
    return position.key() if outcome is None else (ValueIteration, outcome * position.turn)
