"""The parts of replies that several routes share, as plain data."""

from typing import Any

from unbeatable.core.game import Game
from unbeatable.core.result import MoveResult
from unbeatable.core.verdict import VERBS, tag_of
from unbeatable.core.view import Cell, View
from unbeatable.core.words import extent

Json = dict[str, Any]


def board_record(view: View | None) -> Json | None:
    if view is None:
        return None
    return {
        "surface": view.surface,
        "columns": view.columns,
        "rows": view.rows,
        "footer": view.footer,
        "edges": sorted(view.edges),
        "cells": [cell_record(cell) for cell in view.cells],
    }


def cell_record(cell: Cell) -> Json | None:
    if not cell.mark:
        return None
    extras = {"decisive": cell.decisive, "figure": cell.figure}
    return {"mark": cell.mark, "owner": int(cell.owner)} | {k: v for k, v in extras.items() if v}


def turn_record(before: Game[Any], move: object) -> Json:
    player = before.player_name(before.turn)
    return {"move": before.notation(move), "label": before.label(move), "player": player}


def value_record(position: Game[Any], move: MoveResult[Any]) -> Json:
    return turn_record(position, move.move) | {
        "outcome": move.outcome.value,
        "plies": move.plies,
        "score": move.score,
        "tag": tag_of(move),
        "text": VERBS[move.outcome] + extent(move.score, move.plies),
    }
