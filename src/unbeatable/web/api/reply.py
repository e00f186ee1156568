"""A client gets a reply or a refusal. Both are defined here, with the records that routes share."""

import json
from typing import Any, NamedTuple, Self

from unbeatable.engine.chance import awaits_throw
from unbeatable.engine.game import Game, is_built_in
from unbeatable.engine.result import MoveResult, deed_of, tag_of
from unbeatable.engine.view import Cell, View, cells_in_play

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
        "in_play": cells_in_play(view),
        "blocks": view.blocks,
        "block_marks": [cell_record(cell) for cell in view.block_marks],
        "colours": view.colours,
        "status": view.status,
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


def move_record(before: Game[Any], move: object, old: View | None, new: View | None) -> Json | None:
    """Return what a player sees of a move, given the views from before it and after it.

    Return None if there is no view, or if the board has changed its shape.
    """
    if not (old and new) or (old.columns, old.rows) != (new.columns, new.rows):
        return None
    pairs = list(enumerate(zip(old.cells, new.cells, strict=True)))
    record: Json = {
        "cells": old.picks.get(before.notation(move), ()),
        "emptied": [at for at, (was, cell) in pairs if was.mark and not cell.mark],
    }
    if is_built_in(before) and (effect := before._hook_effect(move)):
        record["effect"] = effect
    if new.surface == "pits":
        # A user's game doesn't tell the order of sowing, so each pit that has grown gets a seed.
        grown = [at for at, (was, cell) in pairs if _seeds_in(cell) > _seeds_in(was)]
        record["sown"] = before._hook_sown(move) if is_built_in(before) else grown
        record["before"] = [cell_record(cell) for cell in old.cells]
    return record


def _seeds_in(pit: Cell) -> int:
    return int(pit.mark) if pit.mark.isdecimal() else 0


def value_record(position: Game[Any], move: MoveResult[Any]) -> Json:
    """Return a move and the value that the search found for it, as JSON."""
    return turn_record(position, move.move) | {
        "outcome": move.outcome.value,
        "plies": move.plies,
        "score": move.score,
        "tag": tag_of(move),
        "text": deed_of(move),
    }
