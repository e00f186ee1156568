"""Checks that a game's three methods keep the contract of `Game`, one position at a time."""

from collections.abc import Iterable, Iterator
from dataclasses import fields
from inspect import isfunction
from itertools import chain, islice
from random import Random
from typing import Any

from unbeatable.core.errors import GameError
from unbeatable.core.game import Game, Move
from unbeatable.core.rules import WIDEST_MARGIN, checked_turn, final_rank, is_ours, stuck
from unbeatable.core.view_contract import checked_view

_FEW = 100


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


def check_members(position: Game[Any]) -> None:
    """Each name that a game takes over from `Game` must stay the kind of thing that it was."""
    kind = type(position)
    check_class(kind)
    own_fields = {each.name for each in fields(position)} - {"turn"}
    for name, ours in vars(Game).items():
        theirs = getattr(kind, name, None)
        if isfunction(ours) and (name in own_fields or isinstance(theirs, property)):
            raise GameError(
                f"{kind.__name__}.{name} must be a plain method, not a field or a property"
            )
        if isinstance(ours, property) and isfunction(theirs):
            raise GameError(f"{kind.__name__}.{name} must be a property: put @property above it")
    if not isinstance(text := position.__str__(), str):
        raise GameError(f"{kind.__name__}.__str__ must return its text, not {text!r}")
    if not isinstance(position.game_name, str):
        raise GameError(f"{kind.__name__}.game_name must be text, not {position.game_name!r}")
    if not (isinstance(widest := position.max_score, int) and 1 <= widest <= WIDEST_MARGIN):
        raise GameError(
            f"{kind.__name__}.max_score must be a whole number from 1 to {WIDEST_MARGIN:,}, "
            f"not {widest!r}"
        )
    checked_view(position)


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


def sound_child(position: Game[Move], move: Move) -> Game[Move]:
    """The position after a move, which is checked unless the rules are our own."""
    if is_ours(position):
        return position.play(move)
    checked_moves(child := checked_play(position, move), WIDEST_MARGIN)
    checked_view(child)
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


def some_positions(start: Game[Move], max_score: int) -> Iterator[Game[Move]]:
    """A few positions from random games, each one checked. They are the same every time."""
    random = Random(0)
    games = (random_game(start, max_score, random) for _ in range(_FEW))
    return islice(chain.from_iterable(games), _FEW)
