"""The games, a position, the engine's move and the value of every move."""

from collections import Counter
from contextlib import suppress
from math import isqrt
from random import Random
from typing import Any

from unbeatable.core.blame import blaming_the_game
from unbeatable.core.contract import checked_moves, sound_child
from unbeatable.core.errors import GameError
from unbeatable.core.game import Game, Player
from unbeatable.core.rules import WIDEST_MARGIN, written
from unbeatable.core.tactical import Tactical
from unbeatable.core.verdict import advice, best_move_of
from unbeatable.core.view import View
from unbeatable.core.view_contract import checked_view
from unbeatable.games.registry import FAMILIES, rules_of
from unbeatable.games.sides import player_named
from unbeatable.solver.analyst import Analyst
from unbeatable.solver.engine import SIGHT
from unbeatable.solver.in_play import considered, valued
from unbeatable.solver.record import as_record
from unbeatable.web.answers.records import (
    Json,
    board_record,
    cell_record,
    turn_record,
    value_record,
)
from unbeatable.web.answers.table import Table
from unbeatable.web.catalogue import Catalogue
from unbeatable.web.limits import MAX_CELLS
from unbeatable.web.query import Query

_BOTH = "both"


def games(catalogue: Catalogue) -> Json:
    return {
        "games": [
            {"name": name, "title": title, "rules": rules_of(start), "sample": _sample(name, start)}
            for name, title, start in catalogue.entries()
        ],
        "sizes": [
            {"usage": family.usage, "example": family.example}
            for family in FAMILIES.values()
            if family.sizes
        ],
        "levels": list(SIGHT),
    }


def _sample(name: str, position: Game[Any]) -> Json | None:
    """A board with something on it. A fault in a game's rules is told when it is played."""
    random = Random(name)
    with suppress(GameError), blaming_the_game():
        if not (view := checked_view(position)) or len(view.cells) > MAX_CELLS:
            return None
        is_empty = not any(cell.mark for cell in view.cells)
        for _ in range(3 + isqrt(len(view.cells)) if is_empty else 0):
            if checked_moves(position, WIDEST_MARGIN):
                child = sound_child(position, random.choice(list(position.candidates())[:5]))
                position = child if child.outcome() is None else position
        return board_record(checked_view(position))
    return None


def position(table: Table, query: Query, _: Analyst) -> Json:
    """The page's links also name a side and a level, which are checked and handed back."""
    side = query.side
    if side is not None and side != _BOTH:
        side = table.position.player_name(player_named("side", side, table.position))
    return _state(table) | {"side": side, "level": query.level}


def _state(table: Table) -> Json:
    history, now = table.history, table.position
    view, over, start = table.view(now), history.outcome() is not None, history.positions[0]
    return {
        "game": table.entry.name,
        "title": table.entry.title,
        "rules": rules_of(now),
        "players": [now.player_name(player) for player in Player],
        "start": None if start == table.entry.start else written(start),
        "played": [turn_record(before, move) for before, move in history.turns()],
        "position": written(now),
        "text": str(now),
        "board": board_record(view),
        "last": _last_move(table, view),
        "to_move": None if over else now.player_name(now.turn),
        "check": not over and isinstance(now, Tactical) and now.in_check(),
        "legal": [] if over else _legal(table, view),
        "result": _result(table) if over else None,
    }


def _legal(table: Table, view: View | None) -> list[Json]:
    """Where slides share their cells, as promotions do, each has what the piece `becomes`."""
    now = table.position
    records: list[Json] = []
    moves = {now.notation(move): move for move in now.moves()}
    picks = {name: tuple(view.picks[name]) if view else () for name in moves}
    sharing = Counter(picks.values())
    for name, cells in picks.items():
        records.append({"move": name, "label": now.label(moves[name]), "cells": cells})
        if len(cells) > 1 and sharing[cells] > 1:
            after = table.view(sound_child(now, moves[name]))
            if view and after and len(after.cells) == len(view.cells):
                records[-1]["becomes"] = cell_record(after.cells[cells[-1]])
    return records


def _last_move(table: Table, new: View | None) -> Json | None:
    if not (new and (turns := list(table.history.turns()))):
        return None
    before, move = turns[-1]
    if not (old := table.view(before)) or (old.columns, old.rows) != (new.columns, new.rows):
        return None
    pairs = enumerate(zip(old.cells, new.cells, strict=True))
    emptied = [at for at, (was, cell) in pairs if was.mark and not cell.mark]
    return {"cells": old.picks[before.notation(move)], "emptied": emptied}


def _result(table: Table) -> Json:
    history = table.history
    winner = history.winner and table.position.player_name(history.winner)
    return {"winner": winner, "margin": abs(int(history.outcome() or 0)), "text": history.verdict()}


def move(table: Table, query: Query, analyst: Analyst) -> Json:
    table.check_unfinished()
    now = table.position
    result, moves = considered(table.history, analyst, query.level, query.time)
    chosen = Random(query.seed).choice(moves)
    table.history.play(chosen)
    is_best = query.level == "unbeatable"
    verdict = {"exact": is_best and result.exact, "advice": advice(result) if is_best else None}
    return turn_record(now, chosen) | verdict | {"after": _state(table)}


def solve(table: Table, query: Query, analyst: Analyst) -> Json:
    now = table.position
    if now.outcome() is None:
        table.check_unfinished()  # It may have ended by repetition.
    result = valued(table.history, analyst, query.time)
    return as_record(result) | {
        "game": table.entry.name,
        "moves": [value_record(now, each) for each in result.moves or ()],
        "text": f"{result} {best_move_of(result)}".strip(),
    }
