"""These routes serve play: the list of games, a position, the engine's move and moves' values."""

from collections import Counter
from contextlib import suppress
from math import isqrt
from random import Random
from typing import Any

from unbeatable.engine.blame import blaming_the_game
from unbeatable.engine.chance import awaits_throw, has_chance, thrown
from unbeatable.engine.contract import checked_child, checked_moves, checked_view
from unbeatable.engine.errors import GameError
from unbeatable.engine.game import Game, Player, is_built_in, player_named, write_position
from unbeatable.engine.opponent import LOOKAHEAD
from unbeatable.engine.rank import WIDEST_MARGIN
from unbeatable.engine.reach import may_guess
from unbeatable.engine.result import advice, best_move_of, verdict
from unbeatable.engine.solver import Solver
from unbeatable.engine.tactical import is_in_check
from unbeatable.engine.view import View
from unbeatable.games.registry import FAMILIES, rules_of
from unbeatable.web.api.catalogue import Catalogue
from unbeatable.web.api.match import ServedMatch
from unbeatable.web.api.query import MAX_CELLS, Query
from unbeatable.web.api.reply import (
    Json,
    board_record,
    cell_record,
    move_record,
    turn_record,
    value_record,
)

_BOTH = "both"


def games(catalogue: Catalogue) -> Json:
    """Return the server's games, the ways to give a game's size, and the engine's levels."""
    return {
        "games": [
            {"name": name, "title": title, "rules": rules_of(start), "sample": _sample(name, start)}
            for name, title, start in catalogue.games()
        ],
        "sizes": [
            {"usage": family.usage, "example": family.example}
            for family in FAMILIES.values()
            if family.sizes
        ],
        "levels": list(LOOKAHEAD),
    }


def _sample(name: str, position: Game[Any]) -> Json | None:
    """Return a board to show in the list of games, after a few random moves if it starts empty.

    Return None if the game has no view, is too large to draw or has a fault.
    """
    random = Random(name)
    with suppress(GameError), blaming_the_game():
        if not (view := checked_view(position)) or len(view.cells) > MAX_CELLS:
            return None
        is_empty = not any(cell.mark for cell in view.cells)
        for _ in range(3 + isqrt(len(view.cells)) if is_empty else 0):
            if checked_moves(position, WIDEST_MARGIN):
                child = checked_child(position, random.choice(list(position.candidates())[:5]))
                position = child if child.outcome() is None else position
        return board_record(checked_view(position))
    return None


def position(match: ServedMatch, query: Query, _: Solver) -> Json:
    """Return the state of a match, with the side and the level that the query asked for."""
    side = query.side
    if side is not None and side != _BOTH:
        side = match.position.player_name(player_named("side", side, match.position))
    return _state(match, query) | {"side": side, "level": query.level}


def _state(match: ServedMatch, query: Query) -> Json:
    """Return all that the page needs to show the match as it now stands."""
    now = match.position
    view, over, start = match.view(now), match.outcome() is not None, match.positions[0]
    return {
        "game": match.game.name,
        "title": match.game.title,
        "rules": rules_of(now),
        "may_guess": may_guess(start, query.limits),
        "built_in": is_built_in(start),
        "players": [now.player_name(player) for player in Player],
        "start": None if start == match.game.start else write_position(start),
        "played": [turn_record(before, move) for before, move in match.turns()],
        "position": write_position(now),
        "text": str(now),
        "board": board_record(view),
        "last": _last_move(match, view),
        "to_move": None if over else now.player_name(now.turn),
        "check": not over and is_in_check(now),
        "has_chance": has_chance(now),
        "throws": awaits_throw(now),
        "legal": [] if over or awaits_throw(now) else _legal(match, view),
        "result": _result(match) if over else None,
    }


def _legal(match: ServedMatch, view: View | None) -> list[Json]:
    """Return a record of each legal move.

    Where several moves go between the same cells, as promotions in chess do, each record also has
    the piece that the move leaves on its last cell.
    """
    now = match.position
    records: list[Json] = []
    moves = {now.notation(move): move for move in now.moves()}
    picks = {name: tuple(view.picks[name]) if view else () for name in moves}
    sharing = Counter(picks.values())
    for name, cells in picks.items():
        records.append({"move": name, "label": now.label(moves[name]), "cells": cells})
        if len(cells) > 1 and sharing[cells] > 1:
            after = match.view(checked_child(now, moves[name]))
            if view and after and len(after.cells) == len(view.cells):
                records[-1]["becomes"] = cell_record(after.cells[cells[-1]])
    return records


def _last_move(match: ServedMatch, view: View | None) -> Json | None:
    """Return the record of the move that led to this view, or None if no move has been made."""
    turns = list(match.turns())
    return move_record(*turns[-1], match.view(turns[-1][0]), view) if turns else None


def _result(match: ServedMatch) -> Json:
    winner = match.winner and match.position.player_name(match.winner)
    texts = {"text": match.verdict(), "tally": match.position._hook_tally()}
    return {"winner": winner, "margin": abs(int(match.outcome() or 0))} | texts


def move(match: ServedMatch, query: Query, solver: Solver) -> Json:
    """Play the engine's move, or the throw that is due, and return it with the new state."""
    match.check_unfinished()
    now = match.position
    if awaits_throw(now):
        match.play(throw := thrown(now, Random(query.seed)))
        unjudged = {"exact": False, "advice": None, "after": _state(match, query)}
        return turn_record(now, throw) | unjudged
    decision = match.choices(solver, query.level, query.limits).pick(Random(query.seed))
    match.play(decision.move)
    words = advice(decision.result) if query.level == "unbeatable" else None
    judged = {"exact": decision.exact, "advice": words}
    return turn_record(now, decision.move) | judged | {"after": _state(match, query)}


def solve(match: ServedMatch, query: Query, solver: Solver) -> Json:
    """Return the result for the current position, with the value of each legal move."""
    now = match.position
    if now.outcome() is None:
        match.check_unfinished()  # The match may still have ended by repetition.
    result = match.solve(solver, query.limits)
    return result.to_dict() | {
        "game": match.game.name,
        "moves": [value_record(now, each) for each in result.moves or ()],
        "text": f"{verdict(result, for_a_player=True)} {best_move_of(result)}".strip(),
    }
