"""Alpha-beta to a fixed depth, for any game. Where it stops, it takes the game's estimate."""

from collections.abc import Hashable, Iterable, Iterator
from math import copysign, inf, nextafter
from typing import Generic, NamedTuple

from unbeatable.core.budget import Budget
from unbeatable.core.estimator import HIGHEST_ESTIMATE, WIN, Estimate, plies_to_end
from unbeatable.core.game import Game, Move
from unbeatable.core.rank import score_of
from unbeatable.core.rules import checked_estimate, final_rank, overrides, stuck
from unbeatable.search.ordering import MoveHistory
from unbeatable.search.table import Table

MAX_DEPTH = 100
MAX_PLY = 128
_ENTRY_BYTES = 220
_HAIR = 1e-7


class Entry(NamedTuple, Generic[Move]):
    depth: int
    low: float
    high: float
    move: Move
    """Only a hint for the order: under a key that folds mirror images it may not be legal."""


class Deepening(Generic[Move]):
    """Each look orders its moves by what the last one left in the table.

    It prunes only what alpha-beta may, so a look gives the minimax value at its depth, or at a
    greater one where the table has that. A repetition counts as a draw.
    """

    _budget: Budget

    def __init__(self, game: Game[Move], max_score: int, memory: int) -> None:
        self._max_score = max_score
        self._table = Table[Entry[Move]](memory, _ENTRY_BYTES)
        self._history = MoveHistory[Move]()
        self._learns = not overrides(game, "candidates")
        self._lines: list[tuple[Move, ...]] = [()] * (MAX_PLY + 2)
        self._path: set[Hashable] = set()
        self._guesses = 0
        self._root: tuple[Game[Move], list[Move]] | None = None

    def look(self, position: Game[Move], depth: int, budget: Budget) -> Iterator[Estimate[Move]]:
        moves = self._start(position, budget)
        best = Estimate[Move](depth, -inf, ())
        for move in list(moves):
            value = self._try(position, move, depth, best.score, inf, 0, bool(best.line))
            if value > best.score:
                moves.insert(0, moves.pop(moves.index(move)))
                best = Estimate(depth, value, (move, *self._lines[1]))
                yield best
        yield best._replace(complete=not self._guesses)

    def best_moves(self, position: Game[Move], depth: int, budget: Budget) -> list[Move]:
        """All the moves that are best at this depth."""
        best, moves = -inf, list[Move]()
        for move in self._start(position, budget):
            value = self._try(position, move, depth, nextafter(best, -inf), inf, 0, False)
            if value >= best:
                best, moves = value, [*moves, move] if value == best else [move]
        return moves

    def confine(self, position: Game[Move], moves: Iterable[Move]) -> None:
        """Make the next looks at this very position try only these moves."""
        self._root = position, list(moves)

    def _start(self, position: Game[Move], budget: Budget) -> list[Move]:
        self._budget, self._guesses, self._path = budget, 0, {position.key()}
        if not self._root or self._root[0] is not position:
            self._root = position, list(position.candidates())
        if not self._root[1]:
            raise stuck(position)
        return self._root[1]

    def _try(
        self,
        position: Game[Move],
        move: Move,
        depth: int,
        alpha: float,
        beta: float,
        ply: int,
        doubted: bool,
    ) -> float:
        """The value of a move. One that is doubted must first show that it beats `alpha`."""
        child = position.play(move)
        narrow = nextafter(alpha, inf)
        for high in (narrow, beta) if doubted and narrow < beta else (beta,):
            if child.turn == position.turn:
                value = self._value(child, depth - 1, alpha, high, ply + 1)
            else:
                value = -self._value(child, depth - 1, -high, -alpha, ply + 1)
            if not alpha < value < beta:
                break
        return value

    def _value(
        self, position: Game[Move], depth: int, alpha: float, beta: float, ply: int
    ) -> float:
        """The value for the mover if it is between the limits, and a bound beyond one if not."""
        self._budget.count()
        self._lines[ply] = ()
        outcome = position.outcome()
        if outcome is not None:
            return self._final(position, outcome, ply)
        if depth <= 0:
            return self._quiet_value(position, alpha, beta, ply)

        key = position.key()
        if key in self._path:
            self._guesses += 1
            return 0.0
        entry = self._table.get(key)
        if entry and (known := self._recall(entry, depth, alpha, beta, ply)) is not None:
            self._guesses += entry.depth < MAX_PLY
            return known

        self._path.add(key)
        guesses, best, failed = self._guesses, -inf, list[Move]()
        for move in self._ordered(position, entry):
            value = self._try(position, move, depth, max(alpha, best), beta, ply, bool(failed))
            if value > best:
                best, best_move = value, move
                self._lines[ply] = (move, *self._lines[ply + 1])
            if value >= beta:
                if self._learns:
                    self._history.learn(move, failed, depth * depth)
                break
            failed.append(move)
        self._path.remove(key)
        reach = depth if self._guesses > guesses else MAX_PLY
        self._remember(key, reach, best, best_move, alpha, beta, ply)
        return best

    def _quiet_value(self, position: Game[Move], alpha: float, beta: float, ply: int) -> float:
        """Quiescence: the mover may keep the estimate, or try a forcing move for more."""
        self._guesses += 1
        best = checked_estimate(position)
        for move in position.forcing_moves() if best < beta and ply < MAX_PLY else ():
            value = self._try(position, move, 0, max(alpha, best), beta, ply, False)
            if value > best:
                best, self._lines[ply] = value, (move, *self._lines[ply + 1])
            if value >= beta:
                break
        return best

    def _ordered(self, position: Game[Move], entry: Entry[Move] | None) -> list[Move]:
        candidates = position.candidates()
        moves = self._history.best_first(candidates) if self._learns else list(candidates)
        if not moves:
            raise stuck(position)
        if entry and entry.move in moves:
            moves.insert(0, moves.pop(moves.index(entry.move)))
        return moves

    def _final(self, position: Game[Move], outcome: int, ply: int) -> float:
        """A margin only just beats an equal estimate, or a later win. Any other win beats all."""
        score = score_of(final_rank(position, outcome, self._max_score))
        if self._max_score > 1 and score:
            return score + copysign((MAX_PLY + 1 - ply) * _HAIR, score)
        return score * (WIN - ply)

    @staticmethod
    def _recall(
        entry: Entry[Move], depth: int, alpha: float, beta: float, ply: int
    ) -> float | None:
        """A value that settles a narrow window. A wide one is searched, to get its line."""
        if entry.depth >= depth and beta == nextafter(alpha, inf):
            if (low := _shifted(entry.low, -ply)) >= beta:
                return low
            if (high := _shifted(entry.high, -ply)) <= alpha:
                return high
        return None

    def _remember(
        self,
        key: Hashable,
        depth: int,
        best: float,
        move: Move,
        alpha: float,
        beta: float,
        ply: int,
    ) -> None:
        value = _shifted(best, ply)
        low, high = value if best > alpha else -inf, value if best < beta else inf
        self._table.put(key, Entry(depth, low, high, move))


def is_last(estimate: Estimate[Move]) -> bool:
    """Whether a deeper look has nothing to add."""
    end = plies_to_end(estimate.score) or MAX_DEPTH
    return estimate.complete or estimate.depth >= min(end, MAX_DEPTH)


def _shifted(value: float, plies: int) -> float:
    """A win's distance is from the root in a search, and from its own position in the table."""
    if abs(value) <= HIGHEST_ESTIMATE:
        return value
    return value + plies if value > 0 else value - plies
