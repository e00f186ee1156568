"""This is the retrograde analysis of a compiled game. It works in arrays, to save memory.

Positions are kept packed, and are numbered as they are met. Each position, and each final score,
has a linked list of the moves that lead to it.
"""

from typing import Any

import numba
import numpy as np

from unbeatable.compiler.layout import LENGTH, MOVES, NONE, TOP
from unbeatable.compiler.memory import load, store
from unbeatable.compiler.packing import hash_of, is_same, pack, unpack
from unbeatable.compiler.rules import CompiledRules
from unbeatable.compiler.runtime import allocate, item, part, require
from unbeatable.compiler.search import KEY_ROOM, moves_of, outcome_of, played, turn_of
from unbeatable.engine.budget import Budget, OutOfMemoryError
from unbeatable.engine.game import Game, Move
from unbeatable.engine.rank import rank
from unbeatable.kernels.jit import helper, kernel

_NODE = np.dtype([("rank", np.int64), ("unrefuted", np.int32), ("parents", np.int32)])
_EDGE = np.dtype([("parent", np.int32), ("next", np.int32)])
"""An edge is one move. Its `parent` is the number of the position in which the move is played.

That is stored as `~number` if the rank after the move needs no change of sign.
"""
_FIELDS = "start keys words max_score count expanded edges room solved backed_up"
_STATE = np.dtype([(name, np.int64) for name in _FIELDS.split()])

_STEP = 1 << 12
"""A kernel expands about this many moves before it returns to let the budget be checked."""
_WIN = rank(1, 0)
_MOST = (1 << 31) - 2
"""Positions and moves are numbered in 32 bits, so there can be at most this many of either."""

_TYPES = [numba.from_dtype(each)[::1] for each in (_STATE, _NODE, _EDGE)] + [numba.int32[::1]] * 3


class ArrayRetrograde:
    """An `ArrayRetrograde` lists every position that is reachable from one, and solves them all.

    The work can be interrupted and resumed.
    """

    def __init__(self, rules: CompiledRules, max_score: int, memory: int) -> None:
        self._rules, self._max_score = rules, max_score
        each = 8 * rules.key_words + _NODE.itemsize + 4
        most = min(_MOST, memory // (each + 2 * _EDGE.itemsize)) + 2
        slots = 3 * most // 2
        try:
            self._keys = np.zeros((most + KEY_ROOM, rules.key_words), np.int64)
            nodes, edges = np.zeros(most, _NODE), np.zeros(min(_MOST, memory // 8), _EDGE)
            index, ends, queue = (np.zeros(n, np.int32) for n in (slots, 2 * max_score + 1, most))
        except MemoryError:
            raise OutOfMemoryError from None
        self._arrays = np.zeros(1, _STATE), nodes, edges, index, ends, queue
        self._state = state = self._arrays[0][0]
        state["start"], state["keys"] = rules.start, self._keys.ctypes.data
        state["words"], state["max_score"] = rules.key_words, max_score
        state["room"] = memory - index.nbytes
        self._margins: list[int] | None = None
        """These are the winning margins that are still to be backed up, with the widest last.

        The value is None until every position has been listed.
        """

    def _number(self, position: Game[Any], adds: bool = False) -> int:
        """Return a position's number, or 0 if it is unknown. With `adds`, number a new position."""
        with self._rules.holding(position) as word:
            return int(_find(*self._arrays, self._rules.heap(), word, adds))

    def has_met(self, position: Game[Any]) -> bool:
        return self._number(position) > 0

    def has_solved(self, position: Game[Any]) -> bool:
        return self._is_done() and self.has_met(position)

    def _is_done(self) -> bool:
        return self._margins == [] and self._state["backed_up"] == self._state["solved"]

    def rank_of(self, position: Game[Move], budget: Budget) -> int:
        """Return a position's exact rank, and finish the analysis first if necessary.

        The first call sets the root. Later calls must give a position that is reachable from it.
        """
        number, state = self._number(position, adds=not self._state["count"]), self._state
        while state["expanded"] < state["count"]:
            budget.check()
            budget.nodes += _expand(*self._arrays, self._rules.heap())
            if state["room"] < 0:
                raise OutOfMemoryError
        if self._margins is None:
            scores = np.flatnonzero(self._arrays[4]) - self._max_score
            self._margins = sorted({abs(int(score)) for score in scores} - {0})
        while not self._is_done():
            budget.check()
            is_next = state["backed_up"] == state["solved"]
            _back_up(*self._arrays, self._margins.pop() if is_next else 0)
        return int(self._arrays[1]["rank"][number])


@helper
def _number_of(state: Any, index: Any, heap: int, position: int, adds: bool) -> int:
    """Return a position's number, counted from 1.

    A new position gets the next number if `adds` is true. Otherwise the result for it is 0.
    """
    key, size = allocate(heap, KEY_ROOM), state.words
    pack(key, size, position, state.start)
    slot = (hash_of(key, size) >> 31) * len(index) >> 32
    while index[slot] and not is_same(key, state.keys + 8 * size * index[slot], size):
        slot = slot + 1 if slot + 1 < len(index) else 0
    if adds and not index[slot]:
        state.count += 1
        state.room -= 8 * size + 20
        index[slot] = state.count
        for each in range(size):
            store(state.keys, size * state.count + each, load(key, each))
    return int(index[slot])


@kernel(numba.int64(*_TYPES, numba.int64, numba.int64, numba.boolean))
def _find(
    states: Any, _: Any, __: Any, index: Any, ___: Any, ____: Any, heap: int, at: int, adds: bool
) -> int:
    return _number_of(states[0], index, heap, at, adds)


@kernel(numba.int64(*_TYPES, numba.int64))
def _expand(states: Any, nodes: Any, edges: Any, index: Any, ends: Any, _: Any, heap: int) -> int:
    """List the moves of the next batch of positions, and return the number of those moves."""
    state, top, done = states[0], load(heap, TOP), 0
    while state.expanded < state.count and done < _STEP:
        number = state.expanded + 1
        position = unpack(heap, state.keys + 8 * state.words * number, state.start)
        moves = moves_of(heap, MOVES, position)
        count, turn = part(moves, LENGTH), turn_of(position)
        if state.room < 0 or state.count + count >= len(nodes) or state.edges + count >= len(edges):
            state.room = -1
            break
        for each in range(count):
            child, edge = played(heap, position, item(moves, each)), edges[state.edges + 1]
            state.edges += 1
            outcome = outcome_of(heap, child)
            if outcome != NONE:
                require(abs(outcome >> 2) <= state.max_score)
                end = state.max_score + (outcome >> 2)
                edge.parent, edge.next = ~number if turn > 0 else number, ends[end]
                ends[end] = state.edges
            else:
                node = nodes[_number_of(state, index, heap, child, True)]
                edge.parent, edge.next = ~number if turn == turn_of(child) else number, node.parents
                node.parents = state.edges
        nodes[number].unrefuted, state.expanded = count, number
        state.room, done = state.room - 8 * count, done + count
        store(heap, TOP, top)
    return done


@helper
def _update_parents(state: Any, nodes: Any, edges: Any, queue: Any, edge: int, reply: int) -> None:
    """Pass the rank `reply` back along each move in the linked list that begins at `edge`.

    A parent is solved, and joins the queue, at its first winning move or its last losing move.
    """
    while edge:
        parent = edges[edge].parent
        number, value = (~parent, reply) if parent < 0 else (parent, -reply)
        node, edge = nodes[number], edges[edge].next
        if node.unrefuted:
            node.unrefuted = 0 if value > 0 else node.unrefuted - 1
            if not node.unrefuted:
                node.rank = value - 1 if value > 0 else value + 1
                queue[state.solved] = number
                state.solved += 1


@kernel(numba.void(*_TYPES, numba.int64))
def _back_up(
    states: Any, nodes: Any, edges: Any, _: Any, ends: Any, queue: Any, margin: int
) -> None:
    """Back up ranks from a batch of the solved positions in the queue.

    If `margin` is not 0, first back up the finished games that were won or lost by that margin.
    """
    state = states[0]
    for score in (margin, -margin):
        if margin:
            _update_parents(state, nodes, edges, queue, ends[state.max_score + score], score * _WIN)
    for _step in range(16 * _STEP):
        if state.backed_up < state.solved:
            node = nodes[queue[state.backed_up]]
            state.backed_up += 1
            _update_parents(state, nodes, edges, queue, node.parents, node.rank)
