"""`Deepening` runs alpha-beta to a fixed depth, and values the leaves by the game's `estimate`."""

from collections.abc import Hashable, Iterable, Iterator
from math import copysign, inf, nextafter
from typing import Generic, NamedTuple

from unbeatable.engine.budget import Budget
from unbeatable.engine.contract import checked_estimate, final_rank, no_moves_error
from unbeatable.engine.game import Game, Move, overrides
from unbeatable.engine.rank import WIN, score_of, shift_mate_score
from unbeatable.engine.search.ordering import HistoryHeuristic
from unbeatable.engine.search.prover import Estimate
from unbeatable.engine.search.transposition import TranspositionTable
from unbeatable.engine.tactical import quickest_play

MAX_PLY = 128
"""No line is longer than this, with its extensions and its quiescence search."""

_ENTRY_BYTES = 220
"""A table entry takes about this many bytes, apart from its key."""

_PER_PLY = 1e-7
"""Each ply takes this much off a margin, which is just enough to prefer the sooner win."""


class _Entry(NamedTuple, Generic[Move]):
    """A table entry holds bounds on a position's value at some depth, and its best move."""

    depth: int
    low: float
    high: float
    move: Move
    """This move is only a hint for ordering. It may be illegal if mirror images share a key."""


class Deepening(Generic[Move]):
    """This estimator is principal variation search, with a table and a quiescence search.

    Each call searches to one depth. In iterative deepening, each depth orders its moves by what the
    last one left in the table. The search prunes only what alpha-beta may, so it gives the minimax
    value at its depth, or at a greater one where the table has that. With cycles that is only
    roughly so: a repetition counts as a draw, and the table carries that value to other paths.
    """

    _budget: Budget

    def __init__(self, game: Game[Move], max_score: int, memory: int) -> None:
        self._max_score = max_score
        self._play = quickest_play(game)
        self._table = TranspositionTable[_Entry[Move]](memory, _ENTRY_BYTES)
        self._history = HistoryHeuristic[Move]()
        self._uses_history = not overrides(game, "candidates")
        self._pv: list[tuple[Move, ...]] = [()] * (MAX_PLY + 2)
        """For each ply, this holds the principal variation of the node being searched there."""
        self._path: set[Hashable] = set()
        self._estimated_leaves = 0
        """This counts the guessed values so far. A subtree that adds none is good at any depth."""
        self._root: tuple[Game[Move], list[Move]] | None = None

    def search(self, position: Game[Move], depth: int, budget: Budget) -> Iterator[Estimate[Move]]:
        """Search to one depth and yield each new best line, as `Estimator.search` describes.

        Each new best move goes to the front of the root's moves, so the next depth tries it first.
        """
        moves = self._root_moves(position, budget)
        best = Estimate[Move](depth, -inf, ())
        for move in list(moves):
            value = self._search_move(position, move, depth, best.score, inf, 0, bool(best.line))
            if value > best.score:
                moves.insert(0, moves.pop(moves.index(move)))
                best = Estimate(depth, value, (move, *self._pv[1]))
                yield best
        yield best._replace(complete=not self._estimated_leaves)

    def best_moves(self, position: Game[Move], depth: int, budget: Budget) -> list[Move]:
        """Return all the moves that share the best value at this depth."""
        best, moves = -inf, list[Move]()
        for move in self._root_moves(position, budget):
            value = self._search_move(position, move, depth, nextafter(best, -inf), inf, 0, False)
            if value > best:
                best, moves = value, [move]
            elif value == best:
                moves.append(move)
        return moves

    def restrict_root(self, position: Game[Move], moves: Iterable[Move]) -> None:
        """Make the next searches of this very position try only these moves."""
        self._root = position, list(moves)

    def _root_moves(self, position: Game[Move], budget: Budget) -> list[Move]:
        """Prepare a search, and return the root's moves in the order that the last search left."""
        self._budget, self._estimated_leaves, self._path = budget, 0, {position.key()}
        if not self._root or self._root[0] is not position:
            self._root = position, list(position.candidates())
        if not self._root[1]:
            raise no_moves_error(position)
        return self._root[1]

    def _search_move(
        self,
        position: Game[Move],
        move: Move,
        depth: int,
        alpha: float,
        beta: float,
        ply: int,
        null_window_first: bool,
    ) -> float:
        """Return the value of a move for its player, under the contract of `_alpha_beta`.

        In principal variation search, a move after the first is expected to be worse. So it is
        tried with a null window, and gets the full one only if it beats `alpha`.
        """
        child = self._play(position, move)
        null_beta = nextafter(alpha, inf)
        for high in (null_beta, beta) if null_window_first and null_beta < beta else (beta,):
            if child.turn == position.turn:
                value = self._alpha_beta(child, depth - 1, alpha, high, ply + 1)
            else:
                value = -self._alpha_beta(child, depth - 1, -high, -alpha, ply + 1)
            if not alpha < value < beta:
                break
        return value

    def _alpha_beta(
        self, position: Game[Move], depth: int, alpha: float, beta: float, ply: int
    ) -> float:
        """Return the mover's value at this depth, or a bound on it, by fail-soft negamax.

        With v for the mover's minimax value at this depth, and r for the result:

            r <= alpha         means  v <= r
            alpha < r < beta   means  v == r
            beta <= r          means  r <= v
        """
        self._budget.count()
        self._pv[ply] = ()
        outcome = position.outcome()
        if outcome is not None:
            return self._terminal_score(position, outcome, ply)
        if depth <= 0:
            return self._quiescence(position, alpha, beta, ply)

        key = position.key()
        if key in self._path:
            self._estimated_leaves += 1
            return 0.0
        entry = self._table.get(key)
        if entry and (known := self._table_cutoff(entry, depth, alpha, beta, ply)) is not None:
            if entry.depth < MAX_PLY:
                self._estimated_leaves += 1
            return known

        self._path.add(key)
        estimated_before, best, failed = self._estimated_leaves, -inf, list[Move]()
        for move in self._ordered(position, entry):
            value = self._search_move(
                position, move, depth, max(alpha, best), beta, ply, bool(failed)
            )
            if value > best:
                best, best_move = value, move
                self._pv[ply] = (move, *self._pv[ply + 1])
            if value >= beta:  # This is the beta cutoff.
                if self._uses_history:
                    self._history.record_cutoff(move, failed, depth * depth)
                break
            failed.append(move)
        self._path.remove(key)
        good_to = depth if self._estimated_leaves > estimated_before else MAX_PLY
        self._store(key, good_to, best, best_move, alpha, beta, ply)
        return best

    def _quiescence(self, position: Game[Move], alpha: float, beta: float, ply: int) -> float:
        """Return a leaf's value by quiescence search.

        The mover may stand pat on the estimate, or try a forcing move.
        """
        self._estimated_leaves += 1
        best = checked_estimate(position)
        for move in position.forcing_moves() if best < beta and ply < MAX_PLY else ():
            value = self._search_move(position, move, 0, max(alpha, best), beta, ply, False)
            if value > best:
                best, self._pv[ply] = value, (move, *self._pv[ply + 1])
            if value >= beta:
                break
        return best

    def _ordered(self, position: Game[Move], entry: _Entry[Move] | None) -> list[Move]:
        """Return the moves to search: the table's move first, and then the rest in order.

        That order is the game's own if it has `candidates`, and otherwise the history heuristic's.
        """
        candidates = position.candidates()
        moves = self._history.best_first(candidates) if self._uses_history else list(candidates)
        if not moves:
            raise no_moves_error(position)
        if entry and entry.move in moves:
            moves.insert(0, moves.pop(moves.index(entry.move)))
        return moves

    def _terminal_score(self, position: Game[Move], outcome: int, ply: int) -> float:
        """Return a finished game's value: its margin if it has one, or else a mate score."""
        score = score_of(final_rank(position, outcome, self._max_score))
        if self._max_score > 1 and score:
            return score + copysign((MAX_PLY + 1 - ply) * _PER_PLY, score)
        return score * (WIN - ply)

    @staticmethod
    def _table_cutoff(
        entry: _Entry[Move], depth: int, alpha: float, beta: float, ply: int
    ) -> float | None:
        """Return the entry's bound if that settles a null window at this depth, or else None.

        A wider window is always searched, because its principal variation is wanted.
        """
        if entry.depth >= depth and beta == nextafter(alpha, inf):
            if (low := shift_mate_score(entry.low, -ply)) >= beta:
                return low
            if (high := shift_mate_score(entry.high, -ply)) <= alpha:
                return high
        return None

    def _store(
        self,
        key: Hashable,
        depth: int,
        best: float,
        move: Move,
        alpha: float,
        beta: float,
        ply: int,
    ) -> None:
        """Put a node's result in the table: as an upper bound, a lower bound or both."""
        value = shift_mate_score(best, ply)
        low = value if best > alpha else -inf
        high = value if best < beta else inf
        self._table.put(key, _Entry(depth, low, high, move))
