"""This module asks the engine ahead of time for the replies that a first game needs.

The app then needs no Python to list its games, to draw the start of each, or to play a small game.
`starts.json` has the list and the starts. `graphs.bin` is compressed JSON, with the *graph* of each
small game: a list of all its positions. `web/browser/prepared.js` reads both.
"""

import gzip
import json
from pathlib import Path
from typing import Any

from unbeatable.engine.chance import has_chance
from unbeatable.engine.game import Game
from unbeatable.engine.opponent import LOOKAHEAD, engine_limits
from unbeatable.engine.reach import may_guess
from unbeatable.engine.result import advice
from unbeatable.engine.solver import Solver, solver_for_play
from unbeatable.games.registry import DEFAULT_GAME
from unbeatable.web.api import play
from unbeatable.web.api.catalogue import Catalogue, ServedGame
from unbeatable.web.api.match import ServedMatch
from unbeatable.web.api.query import MAX_PLIES, Query
from unbeatable.web.api.reply import Json, move_record

_MOST_POSITIONS = 6_000
"""A game gets a graph only if it has no more positions than this. Tic-tac-toe has 5,478."""


def prepare_replies(catalogue: Catalogue, has_chess: bool, folder: Path) -> None:
    """Write the replies for a catalogue's games, with the graphs of its first and tic-tac-toe."""
    solver, listing = solver_for_play(threads=1), play.games(catalogue)
    listing["games"] = [each for each in listing["games"] if has_chess or each["name"] != "chess"]
    games = {each["name"]: catalogue.game(each["name"]) for each in listing["games"]}
    starts = {name: _state_after((), game, solver)[1] for name, game in games.items()}
    (folder / "starts.json").write_bytes(_packed({"games": listing, "starts": starts}))
    small = dict.fromkeys([catalogue.game(None).name, DEFAULT_GAME])
    graphs = {name: _graph(games[name], starts[name], solver) for name in small}
    (folder / "graphs.bin").write_bytes(gzip.compress(_packed(graphs), mtime=0))


def _packed(content: Json) -> bytes:
    return json.dumps(content, separators=(",", ":")).encode()


def _state_after(
    line: tuple[str, ...], game: ServedGame, solver: Solver
) -> tuple[ServedMatch, Json]:
    query = Query("position", engine_limits(), moves=line)
    match = ServedMatch(game, query)
    return match, play.position(match, query, solver)


def _lines_to_each_position(start: Game[Any]) -> dict[Game[Any], tuple[str, ...]]:
    """Return a shortest line of play to each position of a game, or nothing if it has too many."""
    lines: dict[Game[Any], tuple[str, ...]] = {start: ()}
    for position in (pending := [start]):
        for move in position.moves() if position.outcome() is None else ():
            if (child := position.play(move)) not in lines:
                lines[child] = *lines[position], position.notation(move)
                pending.append(child)
        if len(lines) > _MOST_POSITIONS or len(lines[pending[-1]]) > MAX_PLIES:
            return {}
    return lines


def _graph(game: ServedGame, start: Json, solver: Solver) -> list[Json]:
    """Return a node for each position of a small game, or no nodes for any other game.

    A node has those fields of the position's `state` and `board` that differ from the start's. For
    each legal move, in order, `next` has the index of the node that follows and the record of the
    move. `choices` has the moves that each level may make, and `advice` says what the best lead to.
    """
    if has_chance(game.start) or may_guess(game.start, engine_limits()):
        return []
    lines, nodes = _lines_to_each_position(game.start), []
    indices = {position: index for index, position in enumerate(lines)}
    for position, line in lines.items():
        match, state = _state_after(line, game, solver)
        node: Json = {"state": _changes(state, start, "played", "last")}
        if state["board"] and start["board"]:
            node["state"].pop("board", None)
            node["board"] = _changes(state["board"], start["board"])
        if position.outcome() is None:
            view = match.view(position)
            children = [(move, position.play(move)) for move in position.moves()]
            choices = {level: match.choices(solver, level, engine_limits()) for level in LOOKAHEAD}
            node |= {
                "next": [
                    (indices[child], move_record(position, move, view, match.view(child)))
                    for move, child in children
                ],
                "choices": {
                    level: [*map(position.notation, each.moves)] for level, each in choices.items()
                },
                "advice": advice(choices["unbeatable"].result),
                "exact": choices["unbeatable"].result.exact,
            }
        nodes.append(node)
    return nodes


def _changes(record: Json, usual: Json, *left_out: str) -> Json:
    return {k: v for k, v in record.items() if v != usual[k] and k not in left_out}
