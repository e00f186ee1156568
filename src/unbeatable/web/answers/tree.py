"""A tree whose nodes the client opens."""

from unbeatable.core.game import Player
from unbeatable.core.outcome import outcome_of
from unbeatable.solver.analyst import Analyst
from unbeatable.trees.as_svg import as_svg
from unbeatable.trees.captions import Captions
from unbeatable.trees.growth import grow, grow_along
from unbeatable.trees.layout import centres
from unbeatable.trees.making import searched
from unbeatable.trees.node import Node
from unbeatable.trees.sentences import sentences
from unbeatable.trees.steps import steps
from unbeatable.trees.trace import Trace
from unbeatable.web.answers.records import Json, board_record
from unbeatable.web.answers.table import Table
from unbeatable.web.limits import MAX_TREE_NODES
from unbeatable.web.query import Query


def tree(table: Table, query: Query, analyst: Analyst) -> Json | str:
    if query.open is None:
        root = grow(table.position, Player.MAX, None)
    else:
        root = grow_along(table.position, query.open | {()}, MAX_TREE_NODES)
    trace = searched(root, analyst, query.time, query.prune)
    if query.format == "svg":
        return as_svg(trace, sentences(trace))

    captions = Captions(trace)
    across = centres(root, dict.fromkeys(trace.nodes, 1), gap=0.1)
    return {
        "nodes": [
            _record(node, trace, captions, table) | {"x": round(across[node], 3)}
            for node in trace.nodes
        ],
        "steps": [step._asdict() for step in steps(trace)],
        "sentences": sentences(trace),
        "legend": list(captions.legend()),
    }


def _record(node: Node, trace: Trace, captions: Captions, table: Table) -> Json:
    finding, view, position = node.finding, table.view(node.position), node.position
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
