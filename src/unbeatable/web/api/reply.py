"""A client gets a reply or a refusal. Both are defined here, with the records that routes share."""

import json
from typing import Any, NamedTuple, Self

from unbeatable.engine.chance import awaits_throw
from unbeatable.engine.game import Game
from unbeatable.engine.result import MoveResult, deed_of, tag_of
from unbeatable.engine.view import Cell, View

Json = dict[str, Any]


class RefusalError(Exception):
    """This error says why a request gets no answer, and carries the HTTP status to send."""

    def __init__(self, status: int, cause: str) -> None:
        super().__init__(cause)
        self.status = status


class HttpReply(NamedTuple):
    """A reply holds an HTTP status and a body, ready to send."""

    status: int
    body: bytes
    media_type: str = "application/json"

    @classmethod
    def of(cls, content: object) -> Self:
        """Return a reply with status 200. A string is sent as SVG, and anything else as JSON."""
        if isinstance(content, str):
            return cls(200, content.encode(), "image/svg+xml")
        return cls(200, json.dumps(content, separators=(",", ":")).encode())

    @classmethod
    def refusal(cls, status: int, cause: str) -> Self:
        """Return a reply with an error status, whose JSON body gives the cause."""
        return cls(status, json.dumps({"error": cause}).encode())


def board_record(view: View | None) -> Json | None:
    """Return a view of a board as JSON for the page, or None if there is no view."""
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
    """Return a cell as JSON for the page, or None if the cell is empty."""
    if not cell.mark:
        return None
    extras = {"decisive": cell.decisive, "figure": cell.figure}
    return {"mark": cell.mark, "owner": int(cell.owner)} | {k: v for k, v in extras.items() if v}


def turn_record(before: Game[Any], move: object) -> Json:
    """Return a move's notation, label and player as JSON, given the position before the move."""
    player = before.player_name(before.turn)
    record: Json = {"move": before.notation(move), "label": before.label(move), "player": player}
    if awaits_throw(before):
        record["thrown"] = True
    return record


def value_record(position: Game[Any], move: MoveResult[Any]) -> Json:
    """Return a move and the value that the search found for it, as JSON."""
    return turn_record(position, move.move) | {
        "outcome": move.outcome.value,
        "plies": move.plies,
        "score": move.score,
        "tag": tag_of(move),
        "text": deed_of(move),
    }
