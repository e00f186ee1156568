"""A `ChanceGame` is a game with dice or the like, in which some moves are made by chance."""

from abc import abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache, wraps
from inspect import isfunction
from math import fsum
from random import Random
from typing import Any

from unbeatable.engine.errors import GameError, InputError
from unbeatable.engine.game import Game, Move

TOLERANCE = 1e-9
"""An expected score counts as exact if its error is at most this.

The sum of a throw's probabilities may also differ from 1 by this much.
"""


@dataclass(frozen=True)
class ChanceGame(Game[Move]):
    """In a chance game, some positions wait for a throw, such as the roll of a die.

    Write `chances` as well as `moves`, `play` and `outcome`. A throw is a move that chance makes.
    Where a throw is due, `moves()` returns the throw's outcomes in place of the moves that you
    wrote, and `play` is given one of those outcomes.

        def chances(self):
            return [(face, 1 / 6) for face in range(1, 7)] if self.rolling else []
    """

    @abstractmethod
    def chances(self) -> Iterable[tuple[Move, float]] | Mapping[Move, float] | None:
        """Return each outcome of the throw that is due, with its probability.

        Return an empty list or None if a player moves next.
        """

    def __init_subclass__(cls, **options: Any) -> None:
        """Wrap a subclass's `moves`, so that it returns the outcomes of a throw that is due."""
        super().__init_subclass__(**options)
        if isfunction(own := cls.moves) and not hasattr(own, "knows_throws"):

            @wraps(own)
            def moves(self: ChanceGame[Any]) -> Iterable[Any]:
                return [outcome for outcome, _ in self._hook_throws()] or own(self)

            vars(moves)["knows_throws"] = True
            cls.moves = moves  # type: ignore[assignment]

    def _hook_throws(self) -> list[tuple[Move, float]]:
        if not (given := self.chances()):
            return []
        pairs = tuple(given.items() if hasattr(given, "items") else given)
        try:
            odds = _checked(*[probability for _, probability in pairs])
        except InputError as fault:
            raise GameError(f"in {self}, the probabilities of chances() {fault}") from None
        except (TypeError, ValueError):
            raise GameError(
                f"in {self}, chances() must give pairs of an outcome and its probability"
            ) from None
        return [(pair[0], p) for pair, p in zip(pairs, odds, strict=True) if p]


@lru_cache
def _checked(*probabilities: Any) -> list[float]:
    """Return one throw's probabilities, scaled to add up to 1, or raise `InputError`.

    The answer is cached, since most games have only a few kinds of throw.
    """
    if (odds := list(map(float, probabilities))) and (fault := fault_in(odds)):
        raise InputError(fault)
    return [each / fsum(odds) for each in odds]


def fault_in(probabilities: list[float]) -> str | None:
    """Return a phrase that says why these can't be one throw's probabilities, or else None."""
    if (least := min(probabilities)) < 0:
        return f"include {least:g}, which is negative"
    total = fsum(probabilities)
    return None if abs(total - 1) <= TOLERANCE else f"add up to {total:.12g}, not 1"


def has_chance(position: Game[Any]) -> bool:
    """Say whether the position's game has throws, even if none is due in this position."""
    return isinstance(position, ChanceGame)


def throws_of(position: Game[Move]) -> list[tuple[Move, float]]:
    """Return each outcome of the throw that is due, with its probability.

    The list is empty if a player moves next. The position must be unfinished.
    """
    return position._hook_throws()


def awaits_throw(position: Game[Any]) -> bool:
    """Say whether the game goes on with a throw, and not with a player's move."""
    return has_chance(position) and position.outcome() is None and bool(throws_of(position))


def thrown(position: Game[Move], random: Random) -> Move:
    """Return a random outcome of the throw that is due, drawn with the game's probabilities."""
    outcomes, probabilities = zip(*position._hook_throws(), strict=True)
    chosen: Move = random.choices(outcomes, probabilities)[0]
    return chosen


def refuse_chance(position: Game[Any], work: str) -> None:
    """Raise `InputError` if the game has chance.

    `work` names the task for the message, as in "a proof". Such a task needs forced wins and
    losses.
    """
    if has_chance(position):
        raise InputError(
            f"{work} needs a game without chance; in {position.game_name} even best play can "
            "lose. `solve` gives each move's expected score, and `match` compares players"
        )
