"""These checks enforce the contract of `Game`. A failed check raises `GameError`.

The searches trust a game's rules. So a user's game is checked when it is given to the engine, and a
search checks only what would otherwise give a wrong value.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import fields, replace
from inspect import isfunction
from itertools import chain, islice
from math import prod
from random import Random
from typing import Any, get_args

from unbeatable.engine.budget import Budget
from unbeatable.engine.errors import GameError
from unbeatable.engine.game import Game, Move, Player, in_one_line, is_built_in, overrides
from unbeatable.engine.rank import HIGHEST_ESTIMATE, WIDEST_MARGIN, rank
from unbeatable.engine.view import Cell, Colour, Surface, View

_SAMPLE_SIZE = 100
"""`sample_positions` gives this many positions."""


class UndeclaredMarginError(GameError):
    """A game that sets no `max_score` has turned out to be won by margins."""


def widest_score(position: Game[Any]) -> int:
    """Return the furthest from zero that a game's outcome may be.

    A game that sets no `max_score` may still have margins, so it gets `WIDEST_MARGIN`.
    """
    return position.max_score if overrides(position, "max_score") else WIDEST_MARGIN


def checked_turn(position: Game[Any]) -> int:
    """Return the side to move as 1 or -1, or raise `GameError` if `turn` is anything else."""
    if position.turn not in (1, -1):
        raise GameError(
            f"in {in_one_line(position)}, turn must be Player.MAX or Player.MIN (1 or -1), not "
            f"{position.turn!r}"
        )
    return position.turn


def final_rank(position: Game[Any], outcome: int, max_score: int) -> int:
    """Return the rank of a finished game, for the side that would move next.

    Raise `GameError` unless the outcome is a whole number that is within `max_score` of zero.
    """
    try:
        whole = outcome == int(outcome) and not isinstance(outcome, bool)
    except (TypeError, ValueError, OverflowError):
        whole = False
    if not whole:
        raise GameError(
            f"{in_one_line(position)} has the outcome {outcome!r}, but outcome() must give a "
            "whole number (the score for MAX), or None while play goes on"
        )
    if abs(outcome) > max_score:
        open_ended = abs(outcome) <= WIDEST_MARGIN and not overrides(position, "max_score")
        raise (UndeclaredMarginError if open_ended else GameError)(
            f"{in_one_line(position)} has the outcome {outcome!r}, which is beyond the game's "
            f"max_score of {max_score:,}"
        )
    return rank(int(outcome) * checked_turn(position), 0)


def checked_estimate(position: Game[Any]) -> float:
    """Return the game's static evaluation for the side to move.

    The value is clamped so that it can't be taken for a win or a loss. Raise `GameError` if it is
    not a number.
    """
    estimate = position.estimate()
    try:
        if -HIGHEST_ESTIMATE <= estimate <= HIGHEST_ESTIMATE:
            return estimate * position.turn
        if abs(estimate) > HIGHEST_ESTIMATE:
            return (HIGHEST_ESTIMATE if estimate > 0 else -HIGHEST_ESTIMATE) * position.turn
    except TypeError:
        pass
    raise GameError(f"in {in_one_line(position)}, estimate() must give a number, not {estimate!r}")


def no_moves_error(position: Game[Any]) -> GameError:
    """Return the error to raise when an unfinished position has no moves."""
    return GameError(
        f"{in_one_line(position)} has no moves and no outcome; end the game there, or give it a "
        "pass as a move"
    )


def contradiction_error(position: Game[Any]) -> GameError:
    """Return the error to raise when a search has proved two different values for a position."""
    return GameError(
        f"the search found two different values for {in_one_line(position)}, so the game's key(), "
        "candidates() or score_range() is wrong, or its rules vary; `unbeatable check` may "
        "show where"
    )


def check_class(kind: type[Game[Any]]) -> None:
    """Raise `GameError` if a game's class has state but is not a dataclass.

    Without `@dataclass`, all positions with the same side to move would be equal.
    """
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
    """Raise `GameError` if a game overrides a member of `Game` with the wrong kind of thing.

    Methods must stay methods, and properties must stay properties. The game's text, name,
    `max_score`, `score_range` and view must also be valid in this position.
    """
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
    ends = position.score_range()
    if ends and not (isinstance(ends, Iterable) and len([*ends]) == 2):
        raise GameError(f"{kind.__name__}.score_range must give (lowest, highest), not {ends!r}")
    checked_view(position)


def check_hashable(position: Game[Any], with_key: bool = False) -> None:
    """Raise `GameError` if the position can't be hashed, or with `with_key` if its key can't."""
    try:
        hash((position, with_key and position.key()))
    except TypeError as error:
        if "unhashable" not in str(error):
            raise
        raise GameError(
            f"{in_one_line(position)} cannot be hashed ({error}); hold its state, and its key(), "
            "in tuples, strings and frozensets"
        ) from None


def checked_moves(position: Game[Move], max_score: int) -> list[Move]:
    """Check a position's hash, turn and outcome, and return its moves.

    The list is empty if the game is over.
    """
    check_hashable(position, with_key=True)
    checked_turn(position)
    outcome = position.outcome()
    if outcome is not None:
        final_rank(position, outcome, max_score)
        return []
    moves = position.moves()
    if not isinstance(moves, Iterable):
        raise GameError(
            f"in {in_one_line(position)}, moves() must give a list of moves, not {moves!r}"
        )
    if not (listed := list(moves)):
        raise no_moves_error(position)
    return listed


def checked_play(position: Game[Move], move: Move) -> Game[Move]:
    """Make a move, and check that `play` returns a new position and leaves the old one alone."""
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
    if child != position.play(move):
        raise GameError(f"{call} gives a new result each time; write a die as a ChanceGame")
    return child


def checked_child(position: Game[Move], move: Move) -> Game[Move]:
    """Return the position after a move. In a user's game, check `play` and the new position."""
    if is_built_in(position):
        return position.play(move)
    checked_moves(child := checked_play(position, move), WIDEST_MARGIN)
    checked_view(child)
    return child


def _snapshot(position: Game[Any]) -> tuple[int, str]:
    """Return a value that changes if any of a position's fields is changed in place."""
    return hash(position), repr([getattr(position, each.name) for each in fields(position)])


def random_game(start: Game[Move], max_score: int, random: Random) -> Iterator[Game[Move]]:
    """Yield the positions of one random game, and check each. The game may never end."""
    position = start
    while moves := checked_moves(position, max_score):
        yield position
        position = checked_play(position, random.choice(moves))
    yield position


def sample_positions(start: Game[Move], max_score: int) -> Iterator[Game[Move]]:
    """Yield a hundred checked positions from random games. They are the same on every call."""
    random = Random(0)
    games = (random_game(start, max_score, random) for _ in range(_SAMPLE_SIZE))
    return islice(chain.from_iterable(games), _SAMPLE_SIZE)


def try_out(start: Game[Any]) -> None:
    """Play, draw and estimate a game's sample positions, so that it loads whatever it needs."""
    for position in sample_positions(start, widest_score(start)):
        checked_view(position)
        position.estimate()


def checked_view(position: Game[Any]) -> View | None:
    """Return the view from which a position is drawn.

    In a user's game the view is checked first, since pictures trust it. If the players are named
    after colours, it gets those.
    """
    view = position.view()
    if view is None or is_built_in(position):
        return view
    if fault := _fault_in(view, position):
        raise GameError(f"in {in_one_line(position)}, view() {fault}")
    names: Any = tuple(str(position.player_name(player)).lower() for player in Player)
    return replace(view, colours=names) if _are_colours(names) and not view.colours else view


def _are_colours(names: object) -> bool:
    """Say whether this is a pair of different colours, as `View.colours` takes them."""
    if not isinstance(names, tuple | list) or len(names) != 2:
        return False
    return names[0] != names[1] and all(name in get_args(Colour) for name in names)


def _fault_in(view: object, position: Game[Any]) -> str | None:
    """Return a phrase that says what is wrong with a position's view, or None if it is valid."""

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
    if view.blocks is not None:
        if not (holds(int, view.blocks) and len(view.blocks) == 2 and min(view.blocks) > 0):
            return "must give blocks as the columns and the rows of one block, such as (3, 3)"
        if len(view.columns) % view.blocks[0] or len(view.rows) % view.blocks[1]:
            return f"has blocks of {view.blocks}, which do not divide its columns and rows"
    blocks = size // prod(view.blocks) if view.blocks else 0
    if not holds(Cell, view.block_marks) or len(view.block_marks) not in (0, blocks):
        return f"has {blocks} blocks, so block_marks must be a tuple of as many Cells"
    if view.colours is not None and not _are_colours(view.colours):
        return f"has the colours {view.colours!r}; choose two of {', '.join(get_args(Colour))}"
    if not isinstance(view.status, str):
        return f"must give its status as text, not {view.status!r}"
    for cell in (*view.cells, *view.block_marks):
        if not holds(str, (cell.mark, cell.figure)) or cell.owner not in (1, 0, -1):
            return f"has {cell}, but a mark is text and an owner is a Player or 0"
    if view.surface not in get_args(Surface):
        return f"has the surface {view.surface!r}; choose {', '.join(get_args(Surface))}"
    if not isinstance(view.picks, Mapping):
        return "must give its picks as a dict, from each move's notation to its cells"
    for cells in (*view.picks.values(), *view.edges):
        if not holds(int, cells) or not all(0 <= cell < size for cell in cells):
            return f"has {cells!r} where it needs a tuple of cells' numbers, from 0 to {size - 1}"
        if len(set(cells)) < len(cells):
            return f"has {cells!r}, but a cell is one number: (row * columns + column,)"
    if any(len(edge) != 2 for edge in view.edges):
        return "must give each edge as two cells"
    is_a_players_turn = position.outcome() is None and not position._hook_throws()
    moves = position.moves() if is_a_players_turn else ()
    missing = (name for name in map(position.notation, moves) if name not in view.picks)
    advice = "its keys must be the text that notation(move) gives"
    return next((f"has no picks for the move {name!r}; {advice}" for name in missing), None)


def require_a_position(position: object) -> None:
    """Raise `TypeError` for an argument that is no position, such as a game's class or a text."""
    if isinstance(position, type) and issubclass(position, Game):
        raise TypeError(f"a position is an instance of a game: write {position.__name__}()")
    if not isinstance(position, Game):
        raise TypeError(
            f"a position is a Game, not a {type(position).__name__}; "
            'get one with TicTacToe().read_position("XOX/O../XO.")'
        )


def spot_check(start: Game[Any], max_score: int, budget: Budget) -> None:
    """Check a user's game on a few random positions, in at most an eighth of the time limit."""
    if is_built_in(start):
        return
    check_members(start)
    for _ in sample_positions(start, max_score):
        if budget.seconds > budget.time_limit / 8:
            return
