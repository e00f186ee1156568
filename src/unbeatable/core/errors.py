"""The errors that users see. Each message names its cause."""


class InputError(ValueError):
    """A game name, position, move, file or limit that cannot be used."""


class ImpossiblePositionError(InputError):
    """Text that reads as a position, but one that no game can reach."""


class GameError(Exception):
    """A game whose rules break the contract of `Game`."""
