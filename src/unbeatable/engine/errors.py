"""Users see these errors, so each message names its cause."""

from typing import Any


class InputError(ValueError):
    """A game name, position, move, file or limit cannot be used."""

    __module__ = "unbeatable"  # A traceback then shows the name by which users import it.


class ImpossiblePositionError(InputError):
    """A text can be read as a position, but no game can reach that position."""

    def __init__(self, cause: str, position: Any = None) -> None:
        """Keep the message, and in `position` the board as it was written, if it can be drawn."""
        super().__init__(cause)
        self.position = position


class AmbiguousPositionError(ImpossiblePositionError):
    """A text can be read under two conventions, and each gives a different position."""


class GameError(Exception):
    """A game's rules break the contract of `Game`, or its code has raised an exception."""

    __module__ = "unbeatable"
