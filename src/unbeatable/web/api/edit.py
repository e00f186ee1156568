"""This route serves the position editor.

A draft position that no game can reach is not an error. The reply describes it in `problem`.
"""

from dataclasses import replace
from itertools import product
from typing import Any

from unbeatable.engine.errors import ImpossiblePositionError, InputError
from unbeatable.engine.game import Game, player_named, write_position
from unbeatable.engine.solver import Solver
from unbeatable.engine.words import quoted
from unbeatable.games.editing import Editable
from unbeatable.web.api.match import ServedMatch, typed_position
from unbeatable.web.api.query import Edit, Query
from unbeatable.web.api.reply import Json, board_record, cell_record


def edit(match: ServedMatch, query: Query, _: Solver) -> Json:
    """Apply the query's edits to the position, and return the draft with any problem it has."""
    draft, problem = match.position, None
    # This holds a typed text that could not be read as a board, until the user next paints.
    typed = None
    for each in query.edits:
        if each.text is not None:
            found, problem = _read(each.text, match)
            draft, typed = (draft, each.text) if found is None else (found, None)
        else:
            draft = _edited(draft, each, match)
            typed = typed if each.turn else None
    if typed is None:
        found, problem = _read(write_position(draft), match)
        draft = draft if found is None else found
    brushes, warning = {}, None
    if isinstance(draft, Editable):
        brushes = dict(draft._editor_brushes())
        warning = None if problem else draft._editor_warning()
    return {
        "position": write_position(draft),
        "typed": typed,
        "problem": problem,
        "warning": warning,
        "to_move": draft.player_name(draft.turn),
        "text": str(draft),
        "board": board_record(match.view(draft)),
        "brushes": [{"name": name, "cell": cell_record(cell)} for name, cell in brushes.items()],
    }


def _read(text: str, match: ServedMatch) -> tuple[Game[Any] | None, str | None]:
    """Return the position that a text describes, and any problem with the text.

    An impossible position is still returned if it can be drawn. Otherwise the position is None.
    """
    try:
        return typed_position(match.game.start, text), None
    except ImpossiblePositionError as error:
        return error.position, str(error)
    except InputError as error:
        return None, str(error)


def _edited(draft: Game[Any], edit: Edit, match: ServedMatch) -> Game[Any]:
    """Return the draft after one edit, which sets the turn or paints one cell or all of them."""
    if edit.turn is not None:
        return replace(draft, turn=player_named("turn", edit.turn, draft))
    if not (isinstance(draft, Editable) and (view := match.view(draft))):
        raise InputError(f"{match.game.title} has no brushes; give its position as text")
    brushes = draft._editor_brushes()
    if edit.brush is None or edit.brush not in brushes:
        raise InputError(
            f"there is no brush {quoted(str(edit.brush))}; choose {', '.join(brushes)}"
        )
    rows, columns = range(len(view.rows)), range(len(view.columns))
    if edit.row is None or edit.column is None:
        for row, column in product(rows, columns):
            draft = draft._editor_paint(row, column, edit.brush)
        return draft
    if edit.row not in rows or edit.column not in columns:
        raise InputError(f"row and column count from 0, up to {rows[-1]} and {columns[-1]}")
    return draft._editor_paint(edit.row, edit.column, edit.brush)
