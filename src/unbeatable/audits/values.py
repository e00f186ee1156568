"""This module has the true values against which a bot's moves are held."""

from collections.abc import Hashable
from functools import lru_cache
from math import inf
from threading import Lock
from typing import Any, NamedTuple

from unbeatable.audits import limits
from unbeatable.audits.findings import Mistake
from unbeatable.engine.errors import InputError
from unbeatable.engine.game import Game
from unbeatable.engine.result import SIGNS, Outcome
from unbeatable.engine.solver import Solver

_KEPT_POSITIONS = 6_000


class TooBigError(InputError):
    """This is raised for a game whose positions can't be solved in the time that an audit has."""


class Value(NamedTuple):
    """A value says what a position is worth to its side to move, or a move to its maker."""

    score: int
    plies: int | None

    @property
    def outcome(self) -> Outcome:
        return Outcome.WIN if self.score > 0 else Outcome.LOSS if self.score else Outcome.DRAW

    @property
    def merit(self) -> tuple[float, float]:
        """Return a key that sorts by the score, and then by the sooner win or the later loss."""
        plies = inf if self.plies is None else self.plies
        return self.score, -SIGNS[self.outcome] * plies if self.score else 0


class Values:
    """These are the values of one game's positions, each solved once. Threads may share them."""

    def __init__(self) -> None:
        self.are_slow = False
        """This is true once a value has taken so long that an audit must do without most values."""
        self.children = lru_cache(_KEPT_POSITIONS)(_children)
        self._solver, self._lock = Solver(), Lock()
        self._by_key: dict[Hashable, Value] = {}
        self._known: dict[Game[Any], Value] = {}

    def of(self, position: Game[Any]) -> Value:
        """Return a position's value. Its outcome is proved, but its distance may be unknown."""
        if (value := self._known.get(position)) is None:
            with self._lock:
                if (value := self._by_key.get(key := position.key())) is None:
                    value = self._by_key[key] = self._solve(position)
            self._known[position] = value
        return value

    def _solve(self, position: Game[Any]) -> Value:
        if (outcome := position.outcome()) is not None:
            return Value(outcome * position.turn, 0)
        result = self._solver.solve(position, time=limits.SOLVING_SECONDS)
        if not result.exact:
            raise TooBigError(
                f"{position.game_name} is too big to audit: an audit needs exact values, and these "
                f"were not found in {limits.SOLVING_SECONDS:g} s; try a smaller board"
            )
        self.are_slow |= result.seconds > limits.SLOW_VALUE_SECONDS
        return Value(int(result.score or SIGNS[result.outcome]), result.plies)

    def outcome_of_the_start(self, start: Game[Any]) -> Outcome | None:
        """Solve a game's start, or return None if the game has too many lines to play them all."""
        result = self._solver.solve(start, weak=True, time=limits.SOLVING_SECONDS)
        self.are_slow = result.seconds > limits.SLOW_VALUE_SECONDS and result.backend == "compiled"
        return result.outcome if result.exact and result.nodes <= limits.MOST_NODES else None

    def of_move(self, position: Game[Any], move: int) -> Value:
        """Return the value of the move with this index. Its plies include the move itself."""
        child = self.children(position)[move]
        score, plies = self.of(child)
        return Value(score * position.turn * child.turn, None if plies is None else plies + 1)

    def of_moves(self, position: Game[Any]) -> list[Value]:
        return [self.of_move(position, move) for move in range(len(self.children(position)))]

    def best_moves(self, position: Game[Any]) -> set[int]:
        """Return the indexes of the moves that have the best outcome, however soon it comes."""
        signs = [SIGNS[value.outcome] for value in self.of_moves(position)]
        return {move for move, sign in enumerate(signs) if sign == max(signs)}

    def mistake(self, position: Game[Any], played: int, passed: str) -> Mistake:
        """Return the record of a move that is worse than the best."""
        names, values = list(map(position.notation, position.moves())), self.of_moves(position)
        top = max(values, key=lambda value: value.merit)
        best, *others = (
            n for n, each in zip(names, values, strict=True) if each.merit == top.merit
        )
        return Mistake(position, names[played], best, tuple(others), top.outcome, top.plies, passed)


def _children(position: Game[Any]) -> list[Game[Any]]:
    return list(map(position.play, position.moves()))
