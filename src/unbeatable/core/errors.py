"""The errors that users see. Each message names its cause."""

MAX_CHARACTERS = 20_000


class InputError(ValueError):
    """A game name, position, move, file or limit that cannot be used."""


class ImpossiblePositionError(InputError):
    """Text that reads as a position, but one that no game can reach."""


class GameError(Exception):
    """A game whose rules break the contract of `Game`."""


def quoted(text: str, limit: int = 40) -> str:
    """Users' text as it may stand in a message: short, and with no control characters."""
    return repr(text if len(text) <= limit else text[:limit] + "...")


def listed(names: list[str], limit: int = 30) -> str:
    more = f" and {len(names) - limit:,} more" if len(names) > limit else ""
    gap = "; " if any("," in name for name in names[:limit]) else ", "
    return gap.join(names[:limit]) + more


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def check_length(position: str) -> None:
    if len(position) > MAX_CHARACTERS:
        raise InputError(
            f"a position may have {MAX_CHARACTERS:,} characters, not {len(position):,}"
        )
