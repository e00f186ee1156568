"""Games with dice, in which some moves are made by chance."""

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
"""An expected score that is known this closely is exact. Probabilities may be this far out."""


@dataclass(frozen=True)
class ChanceGame(Game[Move]):
    """A game in which some positions wait for a throw, such as the roll of a die.

    Write `chances` as well as `moves`, `play` and `outcome`. A throw is a move that chance makes:
    where one is due, `moves()` gives its outcomes in place of yours, and `play` is given one.

        def chances(self):
            return [(face, 1 / 6) for face in range(1, 7)] if self.rolling else []
    """

    @abstractmethod
    def chances(self) -> Iterable[tuple[Move, float]] | Mapping[Move, float] | None:
        """The outcomes of the coming throw with their probabilities; nothing if a player moves."""

    def __init_subclass__(cls, **options: Any) -> None:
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
    """One throw's probabilities, scaled to add up to just 1. Most games have few kinds."""
    if (odds := list(map(float, probabilities))) and (fault := fault_in(odds)):
        raise InputError(fault)
    return [each / fsum(odds) for each in odds]


def fault_in(probabilities: list[float]) -> str | None:
    """Words for why these are not the probabilities of one throw, or None."""
    if (least := min(probabilities)) < 0:
        return f"include {least:g}, which is negative"
    total = fsum(probabilities)
    return None if abs(total - 1) <= TOLERANCE else f"add up to {total:.12g}, not 1"


def has_chance(position: Game[Any]) -> bool:
    """Whether the position's game has throws, here or elsewhere."""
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
    """One outcome of the throw that is due, as likely as the rules make it."""
    outcomes, probabilities = zip(*position._hook_throws(), strict=True)
    chosen: Move = random.choices(outcomes, probabilities)[0]
    return chosen


def refuse_chance(position: Game[Any], work: str) -> None:
    """Raise `InputError` if the game has chance, since `work` rests on forced wins and losses."""
    if has_chance(position):
        raise InputError(
            f"{work} needs a game without chance; in {position.game_name} even best play can "
            "lose. `solve` gives each move's expected score, and `match` compares players"
        )
