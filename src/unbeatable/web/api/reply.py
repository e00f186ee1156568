"""What goes back to a client: a reply or a refusal, and the records that several routes share."""

import json
from typing import Any, NamedTuple, Self

from unbeatable.engine.chance import awaits_throw
from unbeatable.engine.game import Game
from unbeatable.engine.result import MoveResult, deed_of, tag_of
from unbeatable.engine.view import Cell, View

Json = dict[str, Any]


class RefusalError(Exception):
    """Why a request gets no answer, with the HTTP status for it."""

    def __init__(self, status: int, cause: str) -> None:
        super().__init__(cause)
        self.status = status


class HttpReply(NamedTuple):
    """A status and a body, ready to send."""

    status: int
    body: bytes
    media_type: str = "application/json"

    @classmethod
    def of(cls, content: object) -> Self:
        """A reply with status 200: SVG if the content is text, and JSON if it is anything else."""
        if isinstance(content, str):
            return cls(200, content.encode(), "image/svg+xml")
        return cls(200, json.dumps(content, separators=(",", ":")).encode())

    @classmethod
    def refusal(cls, status: int, cause: str) -> Self:
        return cls(status, json.dumps({"error": cause}).encode())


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
    record: Json = {"move": before.notation(move), "label": before.label(move), "player": player}
    if awaits_throw(before):
        record["thrown"] = True
    return record


def value_record(position: Game[Any], move: MoveResult[Any]) -> Json:
    return turn_record(position, move.move) | {
        "outcome": move.outcome.value,
        "plies": move.plies,
        "score": move.score,
        "tag": tag_of(move),
        "text": deed_of(move),
    }
