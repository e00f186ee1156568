"""The route for a tree whose nodes the client opens."""

from unbeatable.api.match import ServedMatch
from unbeatable.api.query import MAX_TREE_NODES, Query
from unbeatable.api.reply import Json, board_record
from unbeatable.core.game import Player
from unbeatable.core.result import outcome_of
from unbeatable.solver.solver import Solver
from unbeatable.trees.as_svg import as_svg
from unbeatable.trees.captions import Captions, captions_of
from unbeatable.trees.explain import trace_game
from unbeatable.trees.grow import grow, grow_along
from unbeatable.trees.layout import centres
from unbeatable.trees.node import Node
from unbeatable.trees.sentences import sentences
from unbeatable.trees.steps import steps
from unbeatable.trees.trace import Trace


def tree(match: ServedMatch, query: Query, solver: Solver) -> Json | str:
    if query.open is None:
        root = grow(match.position, Player.MAX, None)
    else:
        root = grow_along(match.position, query.open | {()}, MAX_TREE_NODES)
    trace = trace_game(root, solver, query.time, query.prune)
    if query.format == "svg":
        return as_svg(trace, sentences(trace))

    captions = captions_of(trace)
    across = centres(root, dict.fromkeys(trace.nodes, 1), gap=0.1)
    return {
        "nodes": [
            _record(node, trace, captions, match) | {"x": round(across[node], 3)}
            for node in trace.nodes
        ],
        "steps": [step._asdict() for step in steps(trace)],
        "sentences": sentences(trace),
        "legend": list(captions.legend()),
    }


def _record(node: Node, trace: Trace, captions: Captions, match: ServedMatch) -> Json:
    finding, view, position = node.finding, match.view(node.position), node.position
    outcome = outcome_of(finding.worth.score) if finding and finding.is_exact else None
    return {
        "id": node.id,
        "parent": node.parent.id if node.parent else None,
        "path": node.path,
        "label": captions.move(node),
        "board": board_record(view),
        "text": [] if view else captions.board(node),
        "level": node.role.name if node.outcome is None else None,
        "to_move": position.player_name(position.turn) if node.outcome is None else None,
        "value": captions.value(node),
        "outcome": outcome,
        "window": captions.window(node),
        "note": "" if finding and node.is_cut_off else captions.status(node),
        "open": bool(node.children),
        "can_open": node.is_cut_off,
        "pruned": not finding,
        "rises": node.rises,
        "chosen": node in trace.chosen,
    }
