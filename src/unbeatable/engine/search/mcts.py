"""Monte Carlo tree search is the estimator for a game that has no `estimate`.

Each simulation goes down the tree by UCT, adds a node, finishes the game at random, and backs the
score up. Two refinements are used. RAVE (Gelly and Silver) also credits a move with the games in
which it was played later, which gives a first opinion on every move after a few. MCTS-Solver
(Winands, Björnsson and Saito) backs up a result that is certain, as minimax would.
"""

from collections.abc import Callable, Iterator
from math import inf, log, sqrt
from random import Random
from time import perf_counter
from typing import Any, Generic, Protocol

from unbeatable.engine.budget import Budget
from unbeatable.engine.chance import has_chance, thrown
from unbeatable.engine.contract import final_rank, no_moves_error
from unbeatable.engine.game import Game, Move
from unbeatable.engine.rank import WIN, score_of
from unbeatable.engine.search.prover import Estimate
from unbeatable.engine.search.transposition import DeepSize

LONGEST_PLAYOUT = 1_000
"""A random game that has gone on for this many plies counts as a draw."""

_EXPLORATION = 0.35
"""This constant weighs exploration against a move's mean score, in the UCT formula."""

_RAVE_VISITS = 1_000
"""After this many visits, a move's own games weigh as much as those where it was played later."""

_BATCH = 8
"""The search runs this many simulations between two estimates."""

_NODE_BYTES = 400
"""A node takes about this many bytes, on top of the size of its position."""

_MOVE_BYTES = 120
"""Each move of an expanded node takes about this many bytes."""

Playout = tuple[float, set[int]]
"""A playout is a random game's score for MAX, with the `mark` of each of its moves."""


class Playouts(Protocol):
    """An object with these methods finishes games at random, in Python or in compiled code."""

    def mark(self, turn: int, move: Any) -> int:
        """Return a number that identifies one side's move, in whatever position it is played."""

    def finish(self, position: Game[Any], random: Random, budget: Budget) -> list[Playout]:
        """Play one or more random games from a position to the end, and return their playouts."""


class PlainPlayouts:
    """This class finishes one random game at a time, with the game's rules in Python."""

    def __init__(self, max_score: int) -> None:
        self._max_score = max_score

    def mark(self, turn: int, move: Any) -> int:
        try:
            return 2 * hash(move) + (turn > 0)
        except TypeError:
            return self.mark(turn, repr(move))

    def finish(self, position: Game[Any], random: Random, budget: Budget) -> list[Playout]:
        if quick := position._hook_play_out(random):
            budget.nodes += len(quick[1])
            return [(quick[0], {self.mark(*each) for each in quick[1]})]
        marks = set[int]()
        for _ in range(LONGEST_PLAYOUT):
            budget.count()
            if (score := _final_score(position, self._max_score)) is not None:
                return [(score, marks)]
            if position._hook_throws():
                move = thrown(position, random)
            elif moves := list(position.moves()):
                marks.add(self.mark(position.turn, move := random.choice(moves)))
            else:
                raise no_moves_error(position)
            position = position.play(move)
        return [(0, marks)]


def _final_score(position: Game[Any], max_score: int) -> int | None:
    """Return a finished game's checked score for MAX, or None while play goes on."""
    if (outcome := position.outcome()) is None:
        return None
    return score_of(final_rank(position, outcome, max_score)) * position.turn


class _Node(Generic[Move]):
    """A node is one position in the search tree. Its scores are for MAX."""

    def __init__(self, position: Game[Move], max_score: int) -> None:
        self.position, self.visits, self.total = position, 0, 0.0
        self.proved: float | None = _final_score(position, max_score)
        """This is the position's score once that is certain, and None until then."""
        self.plies = 0
        """A proved result comes within this many plies."""
        self.moves: list[Move] = []
        self.odds: list[float] = []
        """If a throw is due, these are its probabilities. The list is empty if a player moves."""
        self.children: list[_Node[Move] | None] = []
        self.marks: list[int] = []
        self.amaf_visits: list[int] = []
        """For each move, this counts the games through this node that had the move at any ply.

        That is the "all moves as first" (AMAF) statistic, which RAVE uses.
        """
        self.amaf_totals: list[float] = []
        """For each move, this is the sum of the scores of the games in `amaf_visits`."""


class MonteCarlo(Generic[Move]):
    """This estimator takes `depth` as a measure of work: each step deeper doubles the playouts."""

    def __init__(
        self,
        max_score: int,
        memory: int,
        faster: Callable[[float, Budget], Playouts | None] | None = None,
        seed: int = 0,
    ) -> None:
        """Make a search whose tree may take `memory` bytes.

        `faster` is called before each batch of simulations, with the seconds that the last batch
        took. It returns compiled playouts if those are ready, or else None.
        """
        self._max_score, self._memory, self._faster = max_score, memory, faster
        self._plain = PlainPlayouts(max_score)
        self._playouts: Playouts = self._plain
        self._random, self._widest, self._room = Random(seed), 1.0, memory
        self._root: _Node[Move] | None = None

    def search(self, position: Game[Move], depth: int, budget: Budget) -> Iterator[Estimate[Move]]:
        seconds = 0.0
        while True:
            playouts = (self._faster and self._faster(seconds, budget)) or self._plain
            if not self._root or self._root.position != position or playouts is not self._playouts:
                self._playouts = playouts
                self._root = self._new_root(position, budget)
            root, began = self._root, perf_counter()
            for _ in range(_BATCH if root.visits else 1):
                if root.proved is None:
                    self._simulate(root, budget)
            seconds = perf_counter() - began
            yield self._estimate(root)
            if root.proved is not None or root.visits >= _BATCH << depth:
                return

    def _new_root(self, position: Game[Move], budget: Budget) -> _Node[Move]:
        """Return a new root with all of its children, so that a win at once is never missed."""
        root = _Node(position, self._max_score)
        self._room, self._node_bytes = self._memory, _NODE_BYTES + DeepSize().of(position)
        self._expand(root)
        for index in range(len(root.moves)):
            budget.count()
            self._child(root, index)
        self._prove(root)
        return root

    def _expand(self, node: _Node[Move]) -> None:
        position = node.position
        node.odds = [probability for _, probability in position._hook_throws()]
        if not (moves := list(position.moves())):
            raise no_moves_error(position)
        node.marks = [] if node.odds else [self._playouts.mark(position.turn, m) for m in moves]
        node.moves, node.children = moves, [None] * len(moves)
        node.amaf_visits, node.amaf_totals = [0] * len(moves), [0.0] * len(moves)
        self._room -= _MOVE_BYTES * len(moves)

    def _child(self, node: _Node[Move], index: int) -> _Node[Move]:
        if not (child := node.children[index]):
            child = _Node(node.position.play(node.moves[index]), self._max_score)
            node.children[index], self._room = child, self._room - self._node_bytes
        return child

    def _simulate(self, node: _Node[Move], budget: Budget) -> None:
        """Go down the tree from `node`, finish the game at random, and back the score up."""
        budget.check()
        path: list[tuple[_Node[Move], int]] = []
        while node.proved is None and (node.moves or (node.visits and self._room > 0)):
            if not node.moves:
                self._expand(node)
            path.append((node, index := self._select(node)))
            node = self._child(node, index)
        if node.proved is None:
            games = self._playouts.finish(node.position, self._random, budget)
        else:
            games = [(node.proved, set())]
        for score, marks in games:
            self._widest = max(self._widest, abs(score))
            node.visits, node.total = node.visits + 1, node.total + score
            for above, index in reversed(path):
                above.visits, above.total = above.visits + 1, above.total + score
                marks.update(above.marks[index : index + 1])
                for at, mark in enumerate(above.marks):
                    if mark in marks:
                        above.amaf_visits[at] += 1
                        above.amaf_totals[at] += score
        if node.proved is not None:
            all(self._prove(above) for above, _ in reversed(path))

    def _select(self, node: _Node[Move]) -> int:
        """Return the index of the move with the best upper confidence bound, or a random throw."""
        if node.odds:
            return self._random.choices(range(len(node.odds)), node.odds)[0]
        unit, bonus = node.position.turn / self._widest, _EXPLORATION * sqrt(log(node.visits + 1))
        best, chosen = -inf, 0
        for index, child in enumerate(node.children):
            games = node.amaf_visits[index]
            value = unit * node.amaf_totals[index] / games if games else 1 + self._random.random()
            if child and child.proved is not None:
                value = unit * child.proved - (unit * child.proved <= -1)
            elif child and child.visits:
                share = sqrt(_RAVE_VISITS / (3 * child.visits + _RAVE_VISITS))
                value = share * value + (1 - share) * unit * child.total / child.visits
                value += bonus / sqrt(child.visits + 1)
            else:
                value += bonus
            if value > best:
                best, chosen = value, index
        return chosen

    def _prove(self, node: _Node[Move]) -> bool:
        """Mark a node as proved if its children make its result certain, and say whether it is."""
        turn = node.position.turn
        known = [(c.proved, c.plies) for c in node.children if c and c.proved is not None]
        is_whole = len(known) == len(node.children)
        if node.odds and is_whole:
            node.proved = sum(p * score for p, (score, _) in zip(node.odds, known, strict=True))
        elif known and not node.odds:
            score, plies = max(known, key=lambda end: (turn * end[0], -turn * end[0] * end[1]))
            if is_whole or turn * score >= self._max_score:
                node.proved, node.plies = score, plies + 1
        return node.proved is not None

    def _estimate(self, root: _Node[Move]) -> Estimate[Move]:
        """Return the root's value and its line of best moves. The line's length is the depth."""
        line, node = list[Move](), root
        while not node.odds and (tried := [i for i, c in enumerate(node.children) if c]):
            index = max(tried, key=lambda each: self._merit(node, each))
            line.append(node.moves[index])
            node = self._child(node, index)
        turn, depth = root.position.turn, max(1, min(len(line), 99))
        if root.proved is None:
            return Estimate(depth, turn * root.total / max(1, root.visits), tuple(line))
        is_a_mate = self._max_score == 1 and not has_chance(root.position)
        score = turn * root.proved * (WIN - root.plies if is_a_mate else 1)
        return Estimate(depth, score, tuple(line), complete=True)

    def _merit(self, node: _Node[Move], index: int) -> tuple[float, float]:
        """Return a key that is highest for the node's best move.

        Among the moves that are not proved, the one with the most visits is best.
        """
        child, turn = self._child(node, index), node.position.turn
        if child.proved is None:
            return -inf if node.proved is not None else 0, child.visits
        score = turn * child.proved
        if node.proved is not None or abs(score) >= self._max_score:
            return score, -score * child.plies
        return 0, child.visits
