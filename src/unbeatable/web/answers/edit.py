"""The position editor. A draft that no game reaches is no bad request: it gets a `problem`."""

from dataclasses import replace
from itertools import product
from typing import Any

from unbeatable.core.editable import Editable
from unbeatable.core.errors import InputError
from unbeatable.core.game import Game
from unbeatable.core.rules import written
from unbeatable.core.words import quoted
from unbeatable.games.sides import player_named
from unbeatable.solver.analyst import Analyst
from unbeatable.web.answers.records import Json, board_record, cell_record
from unbeatable.web.answers.table import Table, within_limits
from unbeatable.web.query import Edit, Query


def edit(table: Table, query: Query, _: Analyst) -> Json:
    draft, problem = table.position, None
    for each in query.edits:
        if each.text is None:
            draft, problem = _edited(draft, each, table), None
        else:
            draft, problem = _read(each.text, draft, table)
    if not problem:
        draft, problem = _read(written(draft), draft, table)
    brushes = draft._brushes() if isinstance(draft, Editable) else {}
    return {
        "position": written(draft),
        "problem": problem,
        "to_move": draft.player_name(draft.turn),
        "text": str(draft),
        "board": board_record(table.view(draft)),
        "brushes": [{"name": name, "cell": cell_record(cell)} for name, cell in brushes.items()],
    }


def _read(text: str, draft: Game[Any], table: Table) -> tuple[Game[Any], str | None]:
    """The position that the text describes; or else the draft as it was, and the problem."""
    try:
        return within_limits(table.entry.start.read_position(text)), None
    except InputError as error:
        return draft, str(error)


def _edited(draft: Game[Any], edit: Edit, table: Table) -> Game[Any]:
    if edit.turn is not None:
        return replace(draft, turn=player_named("turn", edit.turn, draft))
    if not (isinstance(draft, Editable) and (view := table.view(draft))):
        raise InputError(f"{table.entry.title} has no brushes; give its position as text")
    if edit.brush is None or edit.brush not in draft._brushes():
        raise InputError(
            f"there is no brush {quoted(str(edit.brush))}; choose {', '.join(draft._brushes())}"
        )
    rows, columns = range(len(view.rows)), range(len(view.columns))
    if edit.row is None or edit.column is None:
        for row, column in product(rows, columns):
            draft = draft._painted(row, column, edit.brush)
        return draft
    if edit.row not in rows or edit.column not in columns:
        raise InputError(f"row and column count from 0, up to {rows[-1]} and {columns[-1]}")
    return draft._painted(edit.row, edit.column, edit.brush)
