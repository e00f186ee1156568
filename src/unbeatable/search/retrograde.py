"""Solves a game with cycles backwards from its ends."""

from collections import deque
from collections.abc import Hashable
from heapq import heappop, heappush
from typing import Generic

from unbeatable.core.budget import Budget, OutOfMemoryError
from unbeatable.core.game import Game, Move
from unbeatable.core.prover import Bound
from unbeatable.core.rank import DRAW, before_move
from unbeatable.core.rules import contradicted, final_rank, stuck
from unbeatable.search.sizes import Scales

_POSITION_BYTES = 300
_MOVE_BYTES = 60
_SAMPLE = 64


class Retrograde(Generic[Move]):
    """Lists every position that can be reached, then passes the ends' values up to them.

    Values go up largest first, so a side's first winning move is its best, and in a lost
    position the last move to be refuted resists best. What never gets a value is a draw: both
    sides can avoid a loss for ever. The work may be stopped at any point and taken up again.
    """

    def __init__(self, max_score: int, memory: int, keyed: bool = True) -> None:
        """Unless it is `keyed`, it keeps each position apart, the finished ones too."""
        self._keyed = keyed
        self._ends: dict[Hashable, int] = {}
        self._max_score = max_score
        self._room = memory
        self._scales = Scales()
        self._weight = 0

        # Unfinished positions are numbered by key, in the order in which they are met.
        self._numbers: dict[Hashable, int] = {}
        self._unlisted: deque[Game[Move]] = deque()
        self._solved = 0
        """The positions under this number have their final values."""
        self._values: list[int] = []
        self._open_moves: list[int] = []
        self._sources: dict[int, list[int]] = {}
        """The positions with a move to each one, as `~number` if the mover keeps the turn."""
        self._news: list[tuple[int, int, int]] = []
        """A heap of moves whose value is known: its order, the position, and the value."""

    def has_met(self, position: Game[Move]) -> bool:
        return position.key() in self._numbers

    def has_solved(self, position: Game[Move]) -> bool:
        return self._numbers.get(position.key(), self._solved) < self._solved

    def best(self, position: Game[Move], budget: Budget) -> Bound[Move]:
        """The exact rank of an unfinished position, and a move that gets it."""
        value = self._value(position, budget)
        for move in position.moves():
            budget.count()
            child = position.play(move)
            reply = self._value(child, budget)
            if before_move(reply if child.turn == position.turn else -reply) == value:
                return Bound(value, (move,), exact=True)
        raise contradicted(position)

    def every_value(self, start: Game[Move], budget: Budget) -> dict[Hashable, int]:
        """The rank of each position that can be reached, by its key if the list is keyed."""
        value = self._value(start, budget)
        return dict(zip(self._numbers, self._values, strict=True)) | self._ends or {start: value}

    def _value(self, position: Game[Move], budget: Budget) -> int:
        outcome = position.outcome()
        if outcome is not None:
            return final_rank(position, outcome, self._max_score)
        number = self._numbers.get(position.key() if self._keyed else position)
        if number is None or number >= self._solved:
            if not self._unlisted:
                self._pass_values_up(budget)
            number = self._number(position)
            while self._unlisted:
                self._list_moves(budget)
            self._pass_values_up(budget)
        return self._values[number]

    def _number(self, position: Game[Move]) -> int:
        count = len(self._values)
        number = self._numbers.setdefault(key := position.key() if self._keyed else position, count)
        if number == count:
            self._unlisted.append(position)
            self._values.append(DRAW)
            self._open_moves.append(0)
            self._sources[number] = []
            if not count % _SAMPLE:
                self._weight = _POSITION_BYTES + self._scales.weigh((position, key))
            self._room -= self._weight
        return number

    def _list_moves(self, budget: Budget) -> None:
        if self._room < 0:
            raise OutOfMemoryError
        position, number = self._unlisted[0], len(self._values) - len(self._unlisted)
        children = []
        for move in position.moves():
            budget.count()
            children.append(position.play(move))
        if not children:
            raise stuck(position)

        # Nothing is changed until here, where the budget can no longer stop the work.
        self._unlisted.popleft()
        self._open_moves[number] = len(children)
        self._room -= _MOVE_BYTES * len(children)
        for child in children:
            source = ~number if child.turn == position.turn else number
            if (outcome := child.outcome()) is not None:
                self._tell(source, value := final_rank(child, outcome, self._max_score))
                if not self._keyed and child not in self._ends:
                    self._ends[child] = value
                    self._room -= self._weight
            elif (known := self._number(child)) < self._solved:
                self._tell(source, self._values[known])
            else:
                self._sources[known].append(source)

    def _tell(self, source: int, reply: int) -> None:
        """Queue the news that a move leads to a position of this value."""
        number, value = (~source, reply) if source < 0 else (source, -reply)
        if value != DRAW and self._open_moves[number]:
            heappush(self._news, (-abs(value), number, before_move(value)))

    def _pass_values_up(self, budget: Budget) -> None:
        news, open_moves = self._news, self._open_moves
        steps = 0
        while news:
            steps += 1
            if not steps % _SAMPLE:
                budget.check_time()
            _, number, value = heappop(news)
            if open_moves[number]:
                open_moves[number] = 0 if value > DRAW else open_moves[number] - 1
                if not open_moves[number]:
                    self._values[number] = value
                    for source in self._sources.pop(number):
                        self._tell(source, value)
        self._sources.clear()
        self._solved = len(self._values)
