"""Checks that a game's three methods keep the contract of `Game`, one position at a time."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import fields
from inspect import isfunction
from itertools import chain, islice
from random import Random
from typing import Any, get_args

from unbeatable.core.errors import GameError
from unbeatable.core.game import Game, Move
from unbeatable.core.rules import WIDEST_MARGIN, checked_turn, final_rank, stuck
from unbeatable.core.view import Cell, Surface, View

_FEW = 100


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


def checked_view(position: Game[Any]) -> View | None:
    view = position.view()
    if view is not None and not is_ours(position) and (fault := _fault_in(view, position)):
        raise GameError(f"in {position}, view() {fault}")
    return view


def _fault_in(view: object, position: Game[Any]) -> str | None:
    def holds(kind: type, *lists: object) -> bool:
        return all(
            isinstance(s, tuple | list) and all(isinstance(x, kind) for x in s) for s in lists
        )

    if not isinstance(view, View):
        return f"must give a View or None, not {view!r}"
    if not (holds(str, view.columns, view.rows, view.footer) and view.columns and view.rows):
        return "must label its columns and its rows, each with a tuple of texts"
    size = len(view.columns) * len(view.rows)
    if not holds(Cell, view.cells) or len(view.cells) != size:
        return f"must give a tuple of {size} Cells, row by row"
    for cell in view.cells:
        if not holds(str, (cell.mark, cell.figure)) or cell.owner not in (1, 0, -1):
            return f"has {cell}, but a mark is text and an owner is a Player or 0"
    if view.surface not in get_args(Surface):
        return f"has the surface {view.surface!r}; choose {', '.join(get_args(Surface))}"
    if not isinstance(view.picks, Mapping):
        return "must give its picks as a dict, from each move's notation to its cells"
    for cells in (*view.picks.values(), *view.edges):
        if not holds(int, cells) or not all(0 <= cell < size for cell in cells):
            return f"has {cells!r} where it needs a tuple of cells' numbers, from 0 to {size - 1}"
    if any(len(edge) != 2 for edge in view.edges):
        return "must give each edge as two cells"
    moves = position.moves() if position.outcome() is None else ()
    missing = (name for name in map(position.notation, moves) if name not in view.picks)
    advice = "its keys must be the text that notation(move) gives"
    return next((f"has no picks for the move {name!r}; {advice}" for name in missing), None)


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
