"""A deepening search that spends its time on the sharp lines, as chess programs do."""

from collections.abc import Iterable, Iterator
from itertools import chain
from math import inf, nextafter
from typing import cast

from unbeatable.core.estimator import HIGHEST_ESTIMATE, WIN
from unbeatable.core.game import Game, Move
from unbeatable.core.tactical import Tactical
from unbeatable.search.deepening import MAX_PLY, Deepening

_MARGIN = 1.0
"""What a quiet move is taken to gain at most, in pawns for each ply that is left."""
_MARGIN_DEPTH = 2
_EARLY_MOVES, _LATE_MOVES = 2, 8


class Selective(Deepening[Move]):
    """It may overlook a quiet move, so unlike `Deepening` it need not give the minimax value."""

    def __init__(self, game: Game[Move], max_score: int, memory: int) -> None:
        super().__init__(game, max_score, memory)
        self._killers: list[tuple[Move, ...]] = [()] * MAX_PLY

    def _value(self, node: Game[Move], depth: int, alpha: float, beta: float, ply: int) -> float:
        position = cast("Tactical[Move]", node)
        self._budget.count()
        self._guesses = 1
        self._lines[ply] = ()
        if position.seems_drawn() or ply >= MAX_PLY:
            return 0.0
        if alpha >= WIN - ply - 1:
            return alpha  # A quicker win is known already.
        in_check = position.in_check()
        if depth <= 0 and not in_check:
            return self._sharp_value(position, depth, alpha, beta, ply)
        depth += in_check and depth > 0

        key = position.placement()
        entry = self._table.get(key)
        if entry and (known := self._recall(entry, depth, alpha, beta, ply)) is not None:
            return known

        far_behind = False
        if beta == nextafter(alpha, inf) and abs(beta) < HIGHEST_ESTIMATE and not in_check:
            lead = position.estimate() * position.turn - beta
            if lead >= 0 and self._needs_no_move(position, lead, depth, beta, ply):
                return beta
            far_behind = depth <= _MARGIN_DEPTH and lead < -_MARGIN * depth

        hint = [entry.move] if entry else []
        best, failed = -inf, list[Move]()
        for move, quiet in self._in_order(position, hint, ply, in_check, far_behind):
            floor, value = max(alpha, best), inf
            if quiet and depth > 1 and len(failed) >= _EARLY_MOVES:
                # A quiet move that comes late is rarely best, so it first gets a shorter search.
                shorter = depth - 1 - (depth > 3 and len(failed) > _LATE_MOVES)
                value = self._try(position, move, shorter, floor, nextafter(floor, inf), ply, False)
            if value > floor:
                value = self._try(position, move, depth, floor, beta, ply, best > -inf)
            if value > best:
                best, best_move = value, move
                self._lines[ply] = (move, *self._lines[ply + 1])
            if quiet and value >= beta:
                self._killers[ply] = (move, *self._killers[ply][:1])
                self._history.learn(move, failed, depth * depth)
            if value >= beta:
                break
            if quiet:
                failed.append(move)

        if best == -inf:
            outcome = position.outcome()
            return alpha if outcome is None else self._final(position, outcome, ply)
        best = max(best, alpha) if far_behind else best
        self._remember(key, depth, best, best_move, alpha, beta, ply)
        return best

    def _needs_no_move(
        self, position: Tactical[Move], lead: float, depth: int, beta: float, ply: int
    ) -> bool:
        """A lead that is too big to lose, or that even a pass keeps, is taken to hold."""
        if depth == 1:
            return lead >= _MARGIN
        passed = position.passed()
        shorter = max(0, depth - 3 - depth // 6)
        return passed is not None and (
            -self._value(passed, shorter, -beta, nextafter(-beta, inf), ply + 1) >= beta
        )

    def _in_order(
        self, position: Tactical[Move], hint: list[Move], ply: int, in_check: bool, sharp_only: bool
    ) -> Iterator[tuple[Move, bool]]:
        """Each move, and whether it is quiet. A cut spares the making of the later lists."""
        given: set[Move] = set()

        def fresh(moves: Iterable[Move], quiet: bool) -> Iterator[tuple[Move, bool]]:
            for move in moves:
                if move not in given:
                    given.add(move)
                    yield move, quiet

        yield from fresh(hint, False)
        yield from fresh(position.candidates() if in_check else position.forcing_moves(), False)
        if not in_check:
            yield from fresh(position.checks(), False)
        if not (in_check or sharp_only):
            yield from fresh(filter(position.is_legal, self._killers[ply]), True)
            yield from fresh(self._history.best_first(position.candidates()), True)

    def _sharp_value(
        self, position: Tactical[Move], depth: int, alpha: float, beta: float, ply: int
    ) -> float:
        """Quiescence: the captures that might matter, and on its first ply the checks."""
        best = standing = position.estimate() * position.turn
        if best >= beta:
            return best
        needed = alpha - standing - _MARGIN
        captures = (move for move in position.forcing_moves() if position.gain(move) > needed)
        for move in chain(captures, position.checks() if depth == 0 else ()):
            value = self._try(position, move, depth, max(alpha, best), beta, ply, False)
            if value > best:
                best, self._lines[ply] = value, (move, *self._lines[ply + 1])
            if value >= beta:
                break
        return best
