"""Checks the `View` that a user's game gives, since every picture trusts it."""

from collections.abc import Mapping
from typing import Any, get_args

from unbeatable.core.errors import GameError
from unbeatable.core.game import Game
from unbeatable.core.rules import is_ours
from unbeatable.core.view import Cell, Surface, View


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
        if len(set(cells)) < len(cells):
            return f"has {cells!r}, but a cell is one number: (row * columns + column,)"
    if any(len(edge) != 2 for edge in view.edges):
        return "must give each edge as two cells"
    moves = position.moves() if position.outcome() is None else ()
    missing = (name for name in map(position.notation, moves) if name not in view.picks)
    advice = "its keys must be the text that notation(move) gives"
    return next((f"has no picks for the move {name!r}; {advice}" for name in missing), None)
