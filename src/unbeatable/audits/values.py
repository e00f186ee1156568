"""The true values against which a bot's moves are held."""

from collections.abc import Hashable
from functools import lru_cache
from threading import Lock
from typing import Any, NamedTuple

from unbeatable.audits.findings import Mistake
from unbeatable.core.budget import LimitError
from unbeatable.core.errors import InputError
from unbeatable.core.game import Game
from unbeatable.core.limits import DEFAULT_MEMORY
from unbeatable.core.outcome import SIGNS, merit, outcome_of
from unbeatable.core.result import Result
from unbeatable.solver.analysis import Analysis
from unbeatable.solver.analyst import Analyst
from unbeatable.solver.compiled.choice import is_rarely_proved
from unbeatable.solver.results import result_of

_SOLVING_SECONDS, _DEAR_SECONDS = 5, 0.5
_KEPT_POSITIONS = 6_000


class Worth(NamedTuple):
    """For the side to move."""

    sign: int
    plies: int | None = None
    margin: float = 0

    @property
    def merit(self) -> int:
        return merit(outcome_of(self.sign), self.plies, self.margin)


class Values:
    """Many threads may share one."""

    def __init__(self) -> None:
        self._analyst = Analyst(DEFAULT_MEMORY)
        self._lock = Lock()
        self._by_key: dict[Hashable, Worth] = {}
        self.are_dear = False
        """Whether a value has taken so long that an audit must do without most of them."""
        self._known: dict[Game[Any], Worth] = {}
        self.children = lru_cache(_KEPT_POSITIONS)(_children)

    def of(self, position: Game[Any]) -> Worth:
        if (worth := self._known.get(position)) is None:
            with self._lock:
                if (worth := self._by_key.get(key := position.key())) is None:
                    worth = self._by_key[key] = self.solved(position)
            self._known[position] = worth
        return worth

    def prepare(self, position: Game[Any]) -> None:
        if not self.are_dear:
            self.of(position)

    def solved(self, position: Game[Any]) -> Worth:
        seconds = _SOLVING_SECONDS / 10 if is_rarely_proved(position) else _SOLVING_SECONDS
        result = self._analyst.work(_value, position, seconds, None)
        if not result.exact:
            raise InputError(
                f"{position.game_name} is too big to audit: an audit needs exact values, and "
                f"these were not found in {seconds:g} s; try a smaller board"
            )
        self.are_dear |= result.seconds > _DEAR_SECONDS
        return Worth(SIGNS[result.outcome], result.plies, result.score or 0)

    def of_move(self, position: Game[Any], place: int) -> Worth:
        """For the side that makes the move, with the move counted."""
        child, _ = self.children(position)[place]
        sign, plies, margin = self.of(child)
        view = 1 if child.turn == position.turn else -1
        return Worth(sign * view, None if plies is None else plies + 1, margin * view)

    def of_moves(self, position: Game[Any]) -> list[Worth]:
        return [self.of_move(position, at) for at in range(len(self.children(position)))]

    def mistake(self, position: Game[Any], played: int, passed: str) -> Mistake:
        names, worths = list(map(position.notation, position.moves())), self.of_moves(position)
        top = max(worths, key=lambda worth: worth.merit)
        best, *others = (name for name, worth in zip(names, worths, strict=True) if worth == top)
        outcome = outcome_of(top.sign)
        return Mistake(position, names[played], best, tuple(others), outcome, top.plies, passed)


def _children(position: Game[Any]) -> list[tuple[Game[Any], int | None]]:
    """The position after each move, with its outcome."""
    return [(child, child.outcome()) for child in map(position.play, position.moves())]


def _value(analysis: Analysis[Any]) -> Result[Any]:
    try:
        if analysis.find_outcome():
            analysis.refine([analysis.proof])
    except LimitError:
        pass  # The outcome is enough.
    return result_of(analysis)
