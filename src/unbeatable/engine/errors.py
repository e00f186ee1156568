"""The errors that users see. Each message names its cause."""

from typing import Any


class InputError(ValueError):
    """A game name, position, move, file or limit that cannot be used."""


class ImpossiblePositionError(InputError):
    """Text that reads as a position, but one that no game can reach."""

    def __init__(self, cause: str, position: Any = None) -> None:
        """`position` is the board as it was written, where that can be drawn."""
        super().__init__(cause)
        self.position = position


class AmbiguousPositionError(ImpossiblePositionError):
    """Text that is a position, but another one under each of two conventions."""


class GameError(Exception):
    """A game whose rules break the contract of `Game`."""
