"""The server keeps no games, so this module replays the one that a query describes."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from itertools import islice
from typing import Any

from unbeatable.engine.blame import message_of
from unbeatable.engine.contract import checked_moves, checked_view
from unbeatable.engine.errors import InputError
from unbeatable.engine.game import Game, is_built_in, too_late, write_position
from unbeatable.engine.match import Match
from unbeatable.engine.rank import WIDEST_MARGIN
from unbeatable.engine.view import Cell, View
from unbeatable.engine.words import quoted
from unbeatable.web.api.catalogue import ServedGame
from unbeatable.web.api.query import MAX_CELLS, MAX_LEGAL_MOVES, Query


class ServedMatch(Match[Any]):
    """This match is replayed from a query's position and moves, within the server's limits."""

    def __init__(self, game: ServedGame, query: Query) -> None:
        self.game = game
        start = game.start if query.position is None else typed_position(game.start, query.position)
        super().__init__(within_limits(start))
        for number, text in enumerate(query.moves, 1):
            try:
                if self.outcome() is not None:
                    raise too_late(text)
                self.play(self.position.read_move(text))
            except InputError as error:
                raise InputError(f"move {number}: {error}") from None
        within_limits(self.position)

    def check_unfinished(self) -> None:
        """Raise `InputError` if the game is over."""
        if self.outcome() is not None:
            raise InputError(f"the game is over. {self.verdict().removesuffix('.')}")

    def view(self, position: Game[Any]) -> View | None:
        """Return a position's view, after checking that it is valid and small enough to draw.

        A board of heaps is padded to the width that it began with, so that it does not shrink.
        """
        view = checked_view(position)
        if view and len(view.cells) > MAX_CELLS:
            raise InputError(f"the page draws up to {MAX_CELLS:,} cells, not {len(view.cells):,}")
        if view and view.surface == "heaps":
            for columns in self._first_columns:
                if view.columns == columns[: len(view.columns)]:
                    view = _widened(view, columns)
        return view

    @cached_property
    def _first_columns(self) -> list[tuple[str, ...]]:
        views = map(checked_view, (self.game.start, self.positions[0]))
        return [view.columns for view in views if view]


def typed_position(start: Game[Any], text: str) -> Game[Any]:
    """Return the position that a text describes.

    If a user's game raises an exception on that position at once, the text is taken to be at fault,
    and `InputError` is raised.
    """
    try:
        position = within_limits(start.read_position(text))
        checked_moves(position, WIDEST_MARGIN)
        checked_view(position)
    except (InputError, MemoryError):
        raise
    except Exception as error:
        if is_built_in(start):
            raise
        raise InputError(
            f"{quoted(text)} is not a position of this game ({message_of(error)}); "
            f"write one as in {quoted(write_position(start), 100)}"
        ) from None
    return position


def within_limits(position: Game[Any]) -> Game[Any]:
    """Return the position, or raise `InputError` if it has too many legal moves.

    The moves are listed only as far as the limit.
    """
    moves = position.moves() if position.outcome() is None else ()
    if (
        isinstance(moves, Iterable)
        and len(list(islice(moves, MAX_LEGAL_MOVES + 1))) > MAX_LEGAL_MOVES
    ):
        raise InputError(f"the server takes positions with up to {MAX_LEGAL_MOVES:,} legal moves")
    return position


def _widened(view: View, columns: tuple[str, ...]) -> View:
    """Return the view with empty cells added on the right, so that it has these columns."""
    old, new = len(view.columns), len(columns)
    cells = [Cell()] * (new * len(view.rows))
    for at, cell in enumerate(view.cells):
        cells[at // old * new + at % old] = cell
    picks = {
        move: tuple(at // old * new + at % old for at in pick) for move, pick in view.picks.items()
    }
    return replace(view, columns=columns, cells=tuple(cells), picks=picks)
