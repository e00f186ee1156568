"""`Selective` is the estimator for chess. It spends most of its time on the sharp lines."""

from collections.abc import Iterable, Iterator
from itertools import chain
from math import inf, nextafter
from typing import cast

from unbeatable.engine.game import Game, Move
from unbeatable.engine.rank import HIGHEST_ESTIMATE, WIN
from unbeatable.engine.search.deepening import MAX_PLY, Deepening
from unbeatable.engine.tactical import Tactical

_FUTILITY_MARGIN = 1.0
"""A quiet move is assumed to gain at most this many pawns for each ply that is left."""

_FUTILITY_DEPTH = 2
"""Futility pruning applies where at most this many plies are left."""

_EARLY_MOVES = 2
"""Once this many quiet moves have failed, each later one is searched one ply less deep."""

_LATE_MOVES = 8
"""In a deep search, the reduction is two plies once more than this many quiet moves have failed."""


class Selective(Deepening[Move]):
    """This estimator adds the selective techniques of chess programs to `Deepening`.

    Those are null-move and futility pruning, late move reductions and check extensions. They may
    overlook a quiet move. So the inequalities of `Deepening._alpha_beta` hold for the tree that is
    searched, which is not the whole tree to that depth.
    """

    def __init__(self, game: Game[Move], max_score: int, memory: int) -> None:
        super().__init__(game, max_score, memory)
        self._killers: list[tuple[Move, ...]] = [()] * MAX_PLY
        """For each ply, the killer moves are the last two quiet moves that caused a cutoff."""

    def _alpha_beta(
        self, position: Game[Move], depth: int, alpha: float, beta: float, ply: int
    ) -> float:
        self._budget.count()
        self._estimated_leaves = 1  # A selective search never claims to have seen every line.
        self._pv[ply] = ()
        tactical = cast("Tactical[Move]", position)
        if tactical.seems_drawn() or ply >= MAX_PLY:
            return 0.0
        if alpha >= WIN - ply - 1:  # Mate distance pruning: a quicker win is known already.
            return alpha
        in_check = tactical._hook_in_check()
        if depth <= 0 and not in_check:
            return self._captures_and_checks(position, depth, alpha, beta, ply)
        if in_check and depth > 0:  # Check extension: a check is searched one ply deeper.
            depth += 1

        key = tactical._hook_repetition_key()
        entry = self._table.get(key)
        if entry and (known := self._table_cutoff(entry, depth, alpha, beta, ply)) is not None:
            return known

        # Futility pruning: near the leaves, a side that is far behind tries no quiet move.
        is_futile = False
        if beta == nextafter(alpha, inf) and abs(beta) < HIGHEST_ESTIMATE and not in_check:
            lead = position.estimate() * position.turn - beta
            if lead >= 0 and self._null_move_cutoff(position, lead, depth, beta, ply):
                return beta
            is_futile = depth <= _FUTILITY_DEPTH and lead < -_FUTILITY_MARGIN * depth

        hash_move = [entry.move] if entry else []
        best, failed = -inf, list[Move]()
        for move, quiet in self._staged_moves(position, hash_move, ply, in_check, is_futile):
            floor, value = max(alpha, best), inf
            if quiet and depth > 1 and len(failed) >= _EARLY_MOVES:
                # Late move reduction: such a move is rarely best, so it gets a shallower search,
                # and the full one only if that surprises.
                reduction = 2 if depth > 3 and len(failed) > _LATE_MOVES else 1
                window = floor, nextafter(floor, inf)
                value = self._search_move(position, move, depth - reduction, *window, ply, False)
            if value > floor:
                value = self._search_move(position, move, depth, floor, beta, ply, best > -inf)
            if value > best:
                best, best_move = value, move
                self._pv[ply] = (move, *self._pv[ply + 1])
            if value >= beta:  # This is the beta cutoff.
                if quiet:
                    self._killers[ply] = (move, *self._killers[ply][:1])
                    self._history.record_cutoff(move, failed, depth * depth)
                break
            if quiet:
                failed.append(move)

        if best == -inf:  # No move was tried: there is none, or all were futile.
            outcome = position.outcome()
            return alpha if outcome is None else self._terminal_score(position, outcome, ply)
        best = max(best, alpha) if is_futile else best
        self._store(key, depth, best, best_move, alpha, beta, ply)
        return best

    def _null_move_cutoff(
        self, position: Game[Move], lead: float, depth: int, beta: float, ply: int
    ) -> bool:
        """Say whether the mover would reach `beta` even after a pass.

        This is null-move pruning, which assumes that a real move would then reach `beta` too. On
        the last ply, a `lead` over beta of the futility margin is enough, with no search. That is
        reverse futility pruning.
        """
        if depth == 1:
            return lead >= _FUTILITY_MARGIN
        if (passed := cast("Tactical[Move]", position).null_move()) is None:
            return False
        reduced = max(0, depth - 3 - depth // 6)
        return -self._alpha_beta(passed, reduced, -beta, nextafter(-beta, inf), ply + 1) >= beta

    def _staged_moves(
        self,
        position: Game[Move],
        hash_move: list[Move],
        ply: int,
        in_check: bool,
        skip_quiet: bool,
    ) -> Iterator[tuple[Move, bool]]:
        """Yield each move to search, and whether it is quiet.

        The table's move comes first, then captures, checks, killer moves and the rest. This is
        staged move generation: a cutoff in one stage saves generating the later ones.
        """
        tactical, given = cast("Tactical[Move]", position), set[Move]()

        def fresh(moves: Iterable[Move], quiet: bool) -> Iterator[tuple[Move, bool]]:
            for move in moves:
                if move not in given:
                    given.add(move)
                    yield move, quiet

        yield from fresh(hash_move, False)
        yield from fresh(position.candidates() if in_check else position.forcing_moves(), False)
        if not in_check:
            yield from fresh(tactical.checks(), False)
        if not (in_check or skip_quiet):
            yield from fresh(filter(tactical.is_legal, self._killers[ply]), True)
            yield from fresh(self._history.best_first(position.candidates()), True)

    def _captures_and_checks(
        self, position: Game[Move], depth: int, alpha: float, beta: float, ply: int
    ) -> float:
        """Return a leaf's value by a quiescence search of captures and, on its first ply, checks.

        Delta pruning leaves out a capture that takes too little to reach `alpha`.
        """
        tactical = cast("Tactical[Move]", position)
        best = stand_pat = position.estimate() * position.turn
        if best >= beta:
            return best
        needed = alpha - stand_pat - _FUTILITY_MARGIN
        captures = (move for move in position.forcing_moves() if tactical.gain(move) > needed)
        for move in chain(captures, tactical.checks() if depth == 0 else ()):
            value = self._search_move(position, move, depth, max(alpha, best), beta, ply, False)
            if value > best:
                best, self._pv[ply] = value, (move, *self._pv[ply + 1])
            if value >= beta:
                break
        return best
