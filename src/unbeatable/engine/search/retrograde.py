"""Retrograde analysis solves a game with cycles backwards from its ends, as a tablebase does."""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Hashable
from heapq import heappop, heappush
from typing import Generic

from unbeatable.engine.budget import Budget, OutOfMemoryError
from unbeatable.engine.contract import contradiction_error, final_rank, no_moves_error
from unbeatable.engine.game import Game, Move, sign_after
from unbeatable.engine.rank import DRAW, before_move
from unbeatable.engine.search.prover import Bound
from unbeatable.engine.search.transposition import DeepSize

_POSITION_BYTES = 300
"""Listing a position takes about this many bytes, on top of the size of the position itself."""

_MOVE_BYTES = 60
"""Listing a move takes about this many bytes."""

_SAMPLE = 64
"""Once in this many steps, the search measures a new position's size, or reads the clock."""


class Backwards(ABC, Generic[Move]):
    """A backward search finds exact ranks by listing every position that can be reached."""

    _max_score: int

    @abstractmethod
    def has_met(self, position: Game[Move]) -> bool:
        """Say whether this position has been listed, even if it is not yet solved."""

    @abstractmethod
    def has_solved(self, position: Game[Move]) -> bool:
        """Say whether this position's exact rank is already known."""

    @abstractmethod
    def _rank_of(self, position: Game[Move], budget: Budget) -> int:
        """Return an unfinished position's rank. If it is unknown, first solve all that follows."""

    def best(self, position: Game[Move], budget: Budget) -> Bound[Move]:
        """Return the exact rank of an unfinished position, and a move that gets it."""
        value = self._value(position, budget)
        for move in position.moves():
            budget.count()
            child = position.play(move)
            reply = self._value(child, budget)
            if before_move(sign_after(position, child) * reply) == value:
                return Bound(value, (move,), exact=True)
        raise contradiction_error(position)

    def _value(self, position: Game[Move], budget: Budget) -> int:
        if (outcome := position.outcome()) is not None:
            return final_rank(position, outcome, self._max_score)
        return self._rank_of(position, budget)


class Retrograde(Backwards[Move]):
    """This search lists every position that can be reached, and backs the ends' values up.

    Values are backed up in order: the widest margin first, and then the nearest end. So a side's
    first winning move is its best, and in a lost position the last move to be refuted resists best.
    A position that never gets a value is a draw, since both sides can avoid a loss for ever. Every
    rank that the search gives is exact. The work may be stopped at any point and taken up again.
    """

    def __init__(self, max_score: int, memory: int, by_key: bool = True) -> None:
        """Make a search whose lists may take `memory` bytes.

        With `by_key`, positions with equal keys share an entry. Otherwise every position has its
        own, even a finished one, as `every_value` needs.
        """
        self._by_key = by_key
        self._ends: dict[Hashable, int] = {}
        self._max_score = max_score
        self._room = memory
        self._sizes = DeepSize()
        self._size_of_one = 0

        # Unfinished positions are numbered by key, in the order in which they are met.
        self._numbers: dict[Hashable, int] = {}
        self._unexpanded: deque[Game[Move]] = deque()
        self._solved = 0
        """Every position whose number is lower than this has its final value."""
        self._values: list[int] = []
        self._unrefuted: list[int] = []
        """For each position, this counts the moves not yet known to lose. It is 0 once solved."""
        self._parents: dict[int, list[int]] = {}
        """This lists each position's parents, written as `~number` if the move keeps the turn."""
        self._queue: list[tuple[int, int, int]] = []
        """This heap holds each move of known value as its priority, its position and its value."""

    def has_met(self, position: Game[Move]) -> bool:
        return position.key() in self._numbers

    def has_solved(self, position: Game[Move]) -> bool:
        return self._numbers.get(position.key(), self._solved) < self._solved

    def every_value(self, start: Game[Move], budget: Budget) -> dict[Hashable, int]:
        """Return the rank of each position that `start` can reach, by position or by key."""
        value = self._value(start, budget)
        values = dict(zip(self._numbers, self._values, strict=True)) | self._ends
        return values or {start: value}  # A game that is over at its start lists nothing.

    def _rank_of(self, position: Game[Move], budget: Budget) -> int:
        number = self._numbers.get(position.key() if self._by_key else position)
        if number is None or number >= self._solved:
            if not self._unexpanded:
                self._back_up(budget)
            number = self._number(position)
            while self._unexpanded:
                self._expand(budget)
            self._back_up(budget)
        return self._values[number]

    def _number(self, position: Game[Move]) -> int:
        """Return a position's number. A new one gets the next number, and waits to be expanded."""
        count, key = len(self._values), position.key() if self._by_key else position
        number = self._numbers.setdefault(key, count)
        if number == count:
            self._unexpanded.append(position)
            self._values.append(DRAW)
            self._unrefuted.append(0)
            self._parents[number] = []
            if not count % _SAMPLE:
                self._size_of_one = _POSITION_BYTES + self._sizes.of((position, key))
            self._room -= self._size_of_one
        return number

    def _expand(self, budget: Budget) -> None:
        """List the children of the next position in the queue, and note it as their parent."""
        if self._room < 0:
            raise OutOfMemoryError
        position, number = self._unexpanded[0], len(self._values) - len(self._unexpanded)
        children = []
        for move in position.moves():
            budget.count()
            children.append(position.play(move))
        if not children:
            raise no_moves_error(position)

        # Nothing is changed until here, where the budget can no longer stop the work.
        self._unexpanded.popleft()
        self._unrefuted[number] = len(children)
        self._room -= _MOVE_BYTES * len(children)
        for child in children:
            parent = ~number if child.turn == position.turn else number
            if (outcome := child.outcome()) is not None:
                value = final_rank(child, outcome, self._max_score)
                self._enqueue(parent, value)
                if not self._by_key and child not in self._ends:
                    self._ends[child] = value
                    self._room -= self._size_of_one
            elif (known := self._number(child)) < self._solved:
                self._enqueue(parent, self._values[known])
            else:
                self._parents[known].append(parent)

    def _enqueue(self, parent: int, reply: int) -> None:
        """Queue the fact that a move of `parent` leads to a position with the rank `reply`."""
        number, value = (~parent, reply) if parent < 0 else (parent, -reply)
        if value != DRAW and self._unrefuted[number]:
            heappush(self._queue, (-abs(value), number, before_move(value)))

    def _back_up(self, budget: Budget) -> None:
        """Back the queued values up to their positions, until the queue is empty.

        One winning move solves a position, and so does its last losing move.
        """
        queue, unrefuted = self._queue, self._unrefuted
        steps = 0
        while queue:
            steps += 1
            if not steps % _SAMPLE:
                budget.check_time()
            _, number, value = heappop(queue)
            if unrefuted[number]:
                unrefuted[number] = 0 if value > DRAW else unrefuted[number] - 1
                if not unrefuted[number]:
                    self._values[number] = value
                    for parent in self._parents.pop(number):
                        self._enqueue(parent, value)
        self._parents.clear()
        self._solved = len(self._values)
