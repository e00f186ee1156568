"""The built-in games by name."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from unbeatable.core.errors import InputError, quoted
from unbeatable.core.game import Game
from unbeatable.games.grid import MAX_SIDE
from unbeatable.games.mnk import MNK, Misere, TicTacToe


@dataclass(frozen=True)
class Family:
    name: str
    start: Callable[..., Game[Any]]
    rules: str
    example: str
    sizes: str = ""
    """The numbers that follow the colon, such as `COLSxROWSxK`."""
    needs_sizes: bool = False

    @property
    def usage(self) -> str:
        if not self.sizes:
            return self.name
        return f"{self.name}:{self.sizes}" if self.needs_sizes else f"{self.name}[:{self.sizes}]"

    def load(self, sizes: str) -> Game[Any]:
        if not sizes and not self.needs_sizes:
            return self.start()
        numbers = [number.strip() for number in re.split("[x×,]", sizes)]
        wanted = len(self.sizes.split("x")) if self.sizes else 0
        if len(numbers) != wanted or not all(re.fullmatch("[0-9]{1,9}", n) for n in numbers):
            given = f"{self.name}:{sizes}" if sizes else self.name
            raise InputError(f"write {self.usage}, as in {self.example}, not {quoted(given)}")
        return self.start(*map(int, numbers))


FAMILIES = {
    family.name: family
    for family in (
        Family(
            "tictactoe",
            TicTacToe,
            "Take turns to mark a cell of a 3x3 board. Three in a row, column or diagonal wins; "
            "a full board with no line is a draw.",
            example="tictactoe",
        ),
        Family(
            "mnk",
            MNK,
            f"Tic-tac-toe on any board up to {MAX_SIDE}x{MAX_SIDE}: K or more in a row wins.",
            example="mnk:5x5x4",
            sizes="COLSxROWSxK",
            needs_sizes=True,
        ),
        Family(
            "misere",
            Misere,
            "The reverse: whoever gets K in a row loses. The board is 3x3x3 unless you give one.",
            example="misere:4x4x3",
            sizes="COLSxROWSxK",
        ),
    )
}


def _split(name: str) -> tuple[str, str]:
    family, _, sizes = name.lower().partition(":")
    return re.sub(r"[-_\s]", "", family).replace("è", "e"), sizes.strip()


def is_built_in(name: str) -> bool:
    return _split(name)[0] in FAMILIES


def load_game(name: str) -> Game[Any]:
    """The starting position of a game, by a name such as `tictactoe` or `mnk:5x5x4`."""
    family, sizes = _split(name)
    if family not in FAMILIES:
        if re.fullmatch(r"\d+x\d+x\d+", family):
            raise InputError(f"there is no game {quoted(name)}; put mnk: before it")
        known = ", ".join(family.usage for family in FAMILIES.values())
        raise InputError(f"there is no game {quoted(name)}; the games are {known}")
    return FAMILIES[family].load(sizes)


def rules_of(position: Game[Any]) -> str:
    family = FAMILIES.get(_split(position.game_name)[0])
    return family.rules if family else type(position).__doc__ or ""
