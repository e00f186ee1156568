"""What a search needs of a game's rules, checked where it relies on it."""

from typing import Any

from unbeatable.core.errors import GameError
from unbeatable.core.game import Game
from unbeatable.core.rank import rank


def checked_turn(position: Game[Any]) -> int:
    if position.turn not in (1, -1):
        raise GameError(f"in {position}, turn must be Player.MAX or Player.MIN (1 or -1)")
    return position.turn


def final_rank(position: Game[Any], outcome: int, max_score: int) -> int:
    """The rank of a finished game, for the side that would move next."""
    try:
        valid = outcome == int(outcome) and abs(outcome) <= max_score
    except (TypeError, ValueError, OverflowError):
        valid = False
    if not valid:
        raise GameError(
            f"{position} has the outcome {outcome!r}, but an outcome must be a whole number "
            f"no further from 0 than the game's max_score, which is {max_score}"
        )
    return rank(int(outcome) * checked_turn(position), 0)


def stuck(position: Game[Any]) -> GameError:
    return GameError(f"{position} has no moves and no outcome")
