"""The true values against which a bot's moves are held."""

from collections.abc import Hashable
from contextlib import suppress
from functools import lru_cache
from threading import Lock
from typing import Any

from unbeatable.audits.findings import Mistake
from unbeatable.engine.backend import backend_for
from unbeatable.engine.budget import LimitError, SearchLimits
from unbeatable.engine.errors import InputError
from unbeatable.engine.game import Game, sign_after
from unbeatable.engine.proof import Proof
from unbeatable.engine.result import SIGNS, Result, Value, outcome_of, rank_of
from unbeatable.engine.solver import prove, solver_for_play
from unbeatable.proofs.book import shipped_book

_SOLVING_SECONDS, _DEAR_SECONDS = 5, 0.5
_KEPT_POSITIONS, _MOST_NODES = 6_000, 5_000_000


class TooBigError(InputError):
    pass


class Values:
    """The values of one game's positions, each solved once. Many threads may share one."""

    def __init__(self) -> None:
        self._solver = solver_for_play()
        self._lock = Lock()
        self._by_key: dict[Hashable, Value] = {}
        self.are_dear = False
        """Whether a value has taken so long that an audit must do without most of them."""
        self._known: dict[Game[Any], Value] = {}
        self.children = lru_cache(_KEPT_POSITIONS)(_children)

    def of(self, position: Game[Any]) -> Value:
        if (value := self._known.get(position)) is None:
            with self._lock:
                if (value := self._by_key.get(key := position.key())) is None:
                    value = self._by_key[key] = self.solve(position)
            self._known[position] = value
        return value

    def prepare(self, position: Game[Any]) -> None:
        if not self.are_dear:
            self.of(position)

    def solve(self, position: Game[Any], is_the_start: bool = False) -> Value:
        """Search for a position's value. Its outcome must be proved; its distance need not be.

        A start that is only just in reach leads to too many lines, and raises `TooBigError` too.
        """
        backend = backend_for(position)
        seconds = _SOLVING_SECONDS / 10 if backend.is_rarely_proved(position) else _SOLVING_SECONDS
        is_vast = is_the_start and backend.is_too_big_to_count(position)
        has_a_book = is_vast and shipped_book(position) is not None

        def value_from(proof: Proof[Any]) -> Value:
            budget = proof.budget
            if not proof.find_outcome() or has_a_book or (is_vast and budget.nodes > _MOST_NODES):
                raise TooBigError(
                    f"{position.game_name} is too big to audit: an audit needs exact values, "
                    f"and these were not found in {seconds:g} s; try a smaller board"
                )
            with suppress(LimitError):
                proof.refine([proof.bounds])
            self.are_dear |= budget.seconds > _DEAR_SECONDS
            return proof.bounds.value

        return prove(self._solver, position, SearchLimits(seconds), value_from)

    def search(self, position: Game[Any], seconds: float, weak: bool = True) -> Result[Any]:
        """What can be found in a short time, in a game that is too big to be sure of a value."""
        with self._lock:
            return self._solver.solve(position, weak=weak, time=seconds)

    def of_move(self, position: Game[Any], place: int) -> Value:
        """A move's value for the side that makes it, with the move counted."""
        child, _ = self.children(position)[place]
        reply, sign = self.of(child), sign_after(position, child)
        plies = None if reply.plies is None else reply.plies + 1
        return Value(
            outcome_of(sign * SIGNS[reply.outcome]), plies, reply.score and sign * reply.score
        )

    def of_moves(self, position: Game[Any]) -> list[Value]:
        return [self.of_move(position, at) for at in range(len(self.children(position)))]

    def mistake(self, position: Game[Any], played: int, passed: str) -> Mistake:
        names, move_values = list(map(position.notation, position.moves())), self.of_moves(position)
        top = max(move_values, key=rank_of)
        best, *others = (
            name
            for name, value in zip(names, move_values, strict=True)
            if rank_of(value) == rank_of(top)
        )
        return Mistake(position, names[played], best, tuple(others), top.outcome, top.plies, passed)


def _children(position: Game[Any]) -> list[tuple[Game[Any], int | None]]:
    """The position after each move, with its outcome."""
    return [(child, child.outcome()) for child in map(position.play, position.moves())]
