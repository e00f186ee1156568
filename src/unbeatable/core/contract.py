"""Checks that a game's three methods keep the contract of `Game`, one position at a time."""

from collections.abc import Iterable, Iterator
from dataclasses import fields
from random import Random
from typing import Any

from unbeatable.core.errors import GameError
from unbeatable.core.game import Game, Move
from unbeatable.core.rules import checked_turn, final_rank, stuck


def is_ours(position: Game[Any]) -> bool:
    return type(position).__module__.startswith("unbeatable.")


def check_class(kind: type[Game[Any]]) -> None:
    """Without the decorator, all positions with the same side to move would be equal."""
    for ancestor in kind.__mro__[: kind.__mro__.index(Game)]:
        own = vars(ancestor)
        annotations = own.get("__annotations__") or getattr(ancestor, "__annotations__", {})
        has_state = "__init__" in own or any("ClassVar" not in str(a) for a in annotations.values())
        if issubclass(ancestor, Game) and has_state and "__eq__" not in own:
            if "__dataclass_fields__" in own and ancestor.__hash__ is not Game.__hash__:
                continue
            raise GameError(
                f"{ancestor.__name__} must keep its state in the fields of a dataclass: "
                "put @dataclass(frozen=True) above the class"
            )


def check_hashable(position: Game[Any], with_key: bool = False) -> None:
    try:
        hash((position, with_key and position.key()))
    except TypeError as error:
        if "unhashable" not in str(error):
            raise
        raise GameError(
            f"{position} cannot be hashed ({error}); hold its state, and its key(), in tuples, "
            "strings and frozensets"
        ) from None


def checked_moves(position: Game[Move], max_score: int) -> list[Move]:
    """The moves of a sound position; none if the game is over."""
    check_hashable(position, with_key=True)
    checked_turn(position)
    outcome = position.outcome()
    if outcome is not None:
        final_rank(position, outcome, max_score)
        return []
    moves = position.moves()
    if not isinstance(moves, Iterable):
        raise GameError(f"in {position}, moves() must give a list of moves, not {moves!r}")
    if not (listed := list(moves)):
        raise stuck(position)
    return listed


def checked_play(position: Game[Move], move: Move) -> Game[Move]:
    name, before = str(position), _snapshot(position)
    child: object = position.play(move)
    call = f"in {name}, play({move!r})"
    if _snapshot(position) != before:
        raise GameError(f"{call} changes its position; leave it as it is, and return a new one")
    if not isinstance(child, Game):
        raise GameError(f"{call} must return the new position, not {child!r}")
    if type(child) is not type(position) and isinstance(position, type(child)):
        raise GameError(
            f"{call} returns a {type(child).__name__}, which drops the rules of "
            f"{type(position).__name__}; make it with dataclasses.replace(self, ...)"
        )
    return child


def _snapshot(position: Game[Any]) -> tuple[int, str]:
    return hash(position), repr([getattr(position, each.name) for each in fields(position)])


def random_game(start: Game[Move], max_score: int, random: Random) -> Iterator[Game[Move]]:
    """The positions of a game played at random, each one checked. It may never end."""
    position = start
    while moves := checked_moves(position, max_score):
        yield position
        position = checked_play(position, random.choice(moves))
    yield position
