"""The compiled searches for Connect Four."""

from collections.abc import Iterator
from typing import Any

from unbeatable.core.budget import Budget
from unbeatable.core.estimator import Estimate
from unbeatable.core.game import Game, Player
from unbeatable.core.prover import Bound, Driver, Narrowed
from unbeatable.core.rank import DRAW, rank, sign_of
from unbeatable.games.connect4 import ConnectFour

_STONES = {Player.MAX: str.maketrans("XO.", "100"), Player.MIN: str.maketrans("XO.", "010")}
_TAKEN = str.maketrans("XO.", "110")
_OUTCOME, _ANY_SCORE = range(2), range(-64, 64)
"""The targets whose answers give the outcome, and those that give the score."""


def _words(position: Game[Any]) -> tuple[int, int, int]:
    """The mover's stones and all the stones, as words, and the number of empty cells."""
    assert isinstance(position, ConnectFour)
    cells, cols = position.cells, position.cols
    text = ".".join([cells[column::cols] for column in range(cols - 1, -1, -1)])
    taken = int(text.translate(_TAKEN), 2)
    return int(text.translate(_STONES[position.turn]), 2), taken, len(cells) - taken.bit_count()


def _rank(score: int, empty: int) -> int:
    plies = empty - 2 * (abs(score) - 1)
    # A win comes on an odd ply, and a loss on an even one.
    return rank(sign_of(score), plies - (plies + (score > 0)) % 2)


def _least_score(value: int, empty: int) -> int:
    """The lowest of the kernels' scores that ranks as high as this."""
    plies = rank(1, 0) - abs(value)
    if value > DRAW:
        latest = min(plies, empty)
        return (empty - latest + 1 - latest % 2) // 2 + 1
    soonest = max(2, plies + plies % 2)
    return 0 if value == DRAW or soonest > empty else -((empty - soonest) // 2 + 1)


class CompiledDrops(Driver[int]):
    """A prover for the positions of one Connect Four board."""

    max_score = 1
    pace = 8_000
    quick_share = 0.0

    def __init__(self, game: ConnectFour, memory: int, threads: int) -> None:
        from unbeatable.kernels.connect4.solver import Solver

        self._solver = Solver(game.cols, game.rows, memory, threads)

    def is_short_sighted(self, budget: Budget) -> bool:
        return False

    def knows(self, position: Game[int]) -> bool:
        return False

    def bound(self, position: Game[int], target: int, budget: Budget) -> Bound[int]:
        stones, taken, empty = _words(position)
        score = _least_score(target, empty)
        low, high, column = -(empty // 2), (empty + 1) // 2, None
        for found in self._solver.narrow(stones, taken, low, high, range(score, score + 1), budget):
            low, high, column = found
        if low < score:
            return Bound(_rank(high, empty), ())
        return Bound(_rank(low, empty), () if column is None else (column,))

    def narrow(
        self, position: Game[int], low: int, high: int, weak: bool, budget: Budget
    ) -> Iterator[Narrowed[int]]:
        stones, taken, empty = _words(position)
        bounds = _least_score(low, empty), _least_score(high + 1, empty) - 1
        window = _OUTCOME if weak else _ANY_SCORE
        yield _rank(bounds[0], empty), _rank(bounds[1], empty), ()
        for low, high, column in self._solver.narrow(stones, taken, *bounds, window, budget):
            yield _rank(low, empty), _rank(high, empty), () if column is None else (column,)

    def line(self, position: Game[int], value: int, budget: Budget) -> Iterator[int]:
        stones, taken, empty = _words(position)
        return self._solver.line(stones, taken, _least_score(value, empty), budget)


class DropPlayer:
    """An estimator for the positions of one Connect Four board. It needs no table."""

    def __init__(self, game: ConnectFour, memory: int) -> None:
        from unbeatable.kernels.connect4.player import Looker

        self._looker = Looker(game.cols, game.rows)

    def look(self, position: Game[int], depth: int, budget: Budget) -> Iterator[Estimate[int]]:
        stones, taken, empty = _words(position)
        yield Estimate(depth, *self._looker.look(stones, taken, depth, budget), depth >= empty)
