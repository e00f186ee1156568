"""A tree as plain data."""

import json
from dataclasses import dataclass
from math import isinf

from unbeatable.core.game import write_position
from unbeatable.trees.node import Node
from unbeatable.trees.trace import Trace


@dataclass(frozen=True, kw_only=True)
class NodeRecord:
    """One node as plain data. The manual's table of JSON fields says what each field means."""

    id: str
    parent: str | None
    move: str | None
    position: str
    level: str
    value: float | None
    pruned: bool
    bound: str | None
    estimate: bool
    exact: bool
    plies: int | None
    best_move: str | None
    chosen: bool
    finished: bool
    cut_off: bool
    repeats: str | None
    alpha: float | None
    beta: float | None
    final_alpha: float | None
    final_beta: float | None


def records(trace: Trace) -> list[NodeRecord]:
    return [_record(node, node in trace.chosen) for node in trace.nodes]


def _record(node: Node, chosen: bool) -> NodeRecord:
    finding, parent, position = node.finding, node.parent, node.position
    limits = [limit.score for window in (finding.windows if finding else ()) for limit in window]
    finite = [None if isinf(limit) else limit for limit in limits] or [None] * 4
    end = finding.end if finding and not finding.bound else None
    return NodeRecord(
        id=node.id,
        parent=parent.id if parent else None,
        move=parent.position.notation(node.move) if parent else None,
        position=write_position(position),
        level=node.role.name,
        value=finding.worth.score if finding else None,
        pruned=not finding,
        exact=bool(finding and finding.is_exact),
        estimate=bool(finding and not finding.proved),
        bound=finding.bound if finding else None,
        plies=None if end is None else end - node.depth,
        best_move=position.notation(finding.line[0]) if finding and finding.line else None,
        chosen=chosen,
        finished=node.outcome is not None,
        cut_off=node.is_cut_off,
        repeats=node.repeats.id if node.repeats else None,
        alpha=finite[0],
        beta=finite[1],
        final_alpha=finite[2],
        final_beta=finite[3],
    )


def as_json(trace: Trace, sentences: list[str]) -> str:
    position = trace.root.position
    nodes = records(trace)
    tree = {
        "game": None if trace.is_numbers else position.game_name,
        "position": write_position(position),
        "to_move": position.player_name(position.turn),
        "value": trace.value,
        "exact": trace.exact,
        "best": trace.best and trace.best.id,
        "line": [node.id for node in trace.chosen[1:]],
        "saved": len(trace.nodes) - len(trace.visited),
        "sentences": sentences,
        "nodes": [vars(node) for node in nodes],
    }
    return json.dumps(tree) + "\n"
