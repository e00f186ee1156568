"""What a search needs of a game's rules, checked where it relies on it."""

from typing import Any

from unbeatable.core.errors import GameError, InputError
from unbeatable.core.estimator import HIGHEST_ESTIMATE
from unbeatable.core.fields import write_fields
from unbeatable.core.game import Game
from unbeatable.core.rank import rank

WIDEST_MARGIN = HIGHEST_ESTIMATE


class UndeclaredMarginError(GameError):
    """A game that sets no `max_score` has turned out to be won by margins."""


def overrides(position: Game[Any], name: str) -> bool:
    return getattr(type(position), name) is not getattr(Game, name)


def written(position: Game[Any]) -> str:
    """The position as `read_position` takes it, which is how programs get it."""
    is_own = overrides(position, "read_position") or is_ours(position)
    return str(position) if is_own else write_fields(position)


def widest_score(position: Game[Any]) -> int:
    """A game that sets no `max_score` may still turn out to have margins."""
    return position.max_score if overrides(position, "max_score") else WIDEST_MARGIN


def checked_turn(position: Game[Any]) -> int:
    if position.turn not in (1, -1):
        raise GameError(
            f"in {position}, turn must be Player.MAX or Player.MIN (1 or -1), not {position.turn!r}"
        )
    return position.turn


def final_rank(position: Game[Any], outcome: int, max_score: int) -> int:
    """The rank of a finished game, for the side that would move next."""
    try:
        whole = outcome == int(outcome) and not isinstance(outcome, bool)
    except (TypeError, ValueError, OverflowError):
        whole = False
    if not whole:
        raise GameError(
            f"{position} has the outcome {outcome!r}, but outcome() must give a whole number "
            "(the score for MAX), or None while play goes on"
        )
    if abs(outcome) > max_score:
        open_ended = abs(outcome) <= WIDEST_MARGIN and not overrides(position, "max_score")
        raise (UndeclaredMarginError if open_ended else GameError)(
            f"{position} has the outcome {outcome!r}, which is beyond the game's max_score "
            f"of {max_score:,}"
        )
    return rank(int(outcome) * checked_turn(position), 0)


def checked_estimate(position: Game[Any]) -> float:
    """The estimate for the side to move, kept below the score of a win."""
    estimate = position.estimate()
    try:
        if -HIGHEST_ESTIMATE <= estimate <= HIGHEST_ESTIMATE:
            return estimate * position.turn
        if abs(estimate) > HIGHEST_ESTIMATE:
            return (HIGHEST_ESTIMATE if estimate > 0 else -HIGHEST_ESTIMATE) * position.turn
    except TypeError:
        pass
    raise GameError(f"in {position}, estimate() must give a number, not {estimate!r}")


def winning_moves(position: Game[Any]) -> list[Any]:
    """Those that win at once for the side to move."""
    if position.outcome() is not None:
        return []
    ends = ((move, position.play(move).outcome()) for move in position.moves())
    return [move for move, end in ends if end and end * position.turn > 0]


def check_unfinished(position: Game[Any]) -> None:
    if position.outcome() is not None:
        raise InputError(f"the game {position} is already over")


def stuck(position: Game[Any]) -> GameError:
    return GameError(
        f"{position} has no moves and no outcome; end the game there, or give it a pass as a move"
    )


def contradicted(position: Game[Any]) -> GameError:
    return GameError(
        f"the search found two different values for {position}, so the game's key(), candidates() "
        "or score_range() is wrong, or its rules vary; `unbeatable check` may show where"
    )


def is_ours(position: Game[Any]) -> bool:
    return type(position).__module__.startswith("unbeatable.")
