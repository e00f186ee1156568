"""This module builds the game tree under a position, a level at a time."""

from collections.abc import Collection, Hashable
from typing import Any

from unbeatable.engine.contract import checked_child
from unbeatable.engine.errors import InputError
from unbeatable.engine.game import Game, Player, brief_text, sign_after
from unbeatable.engine.tactical import repetition_key
from unbeatable.trees.draw.text import miniature
from unbeatable.trees.node import Node

MAX_NODES = 20_000
MAX_DEPTH = 100

# These limits keep a tree small enough for a slide. The whole tree of a tic-tac-toe board with four
# empty cells just fits.
_READABLE_LEAVES, _READABLE_NODES, _READABLE_DEPTH = 24, 65, 10
_READABLE_COLUMNS = 168


def grow(
    position: Game[Any],
    role: Player,
    depth: int | None,
    fold: bool = False,
    room: int = _READABLE_LEAVES,
) -> Node:
    """Build the tree under a position to `depth` plies, and return its root.

    With no depth, the tree is as deep as stays readable with `room` for that many leaves, but has
    at least one ply. The caller must have checked `position`; each position under it is checked as
    it is made. With `fold`, only the first of the moves that lead to mirror images gets a node.
    """
    root = Node(position, role)
    most_leaves = MAX_NODES if depth else min(room, _leaves_that_fit(position))
    level, nodes, leaves = [root], 1, 1
    while level and (ply := level[0].depth) < (depth or _READABLE_DEPTH):
        branching = []
        for node in level:
            if moves := _moves_of(node, fold):
                branching.append((node, moves))
                nodes, leaves = nodes + len(moves), leaves + len(moves) - 1
                if ply and not depth and (leaves > most_leaves or nodes > _READABLE_NODES):
                    return root
                _check_size(nodes, ply)
        level = [_add_child(node, *move) for node, moves in branching for move in moves]
    return root


def grow_along(
    position: Game[Any], paths: Collection[tuple[str, ...]], most: int, fold: bool = False
) -> Node:
    """Build a tree in which only the nodes that `paths` lead to have children. Return its root.

    Each path is a line of moves from the root. Raise `InputError` if there are over `most` nodes.
    """
    pending, nodes = [root := Node(position, Player.MAX)], 1
    while pending:
        if (node := pending.pop()).path in paths:
            moves = _moves_of(node, fold)
            if (nodes := nodes + len(moves)) > most:
                raise InputError(
                    f"the tree is limited to {most:,} nodes; close some, or open one at a time"
                )
            _check_size(nodes, node.depth)
            pending += [_add_child(node, *move) for move in moves]
    return root


def _leaves_that_fit(position: Game[Any]) -> int:
    """Return how many of this game's boards fit side by side on a slide."""
    width = max(map(len, miniature(position.view(), brief_text(position))), default=0)
    return _READABLE_COLUMNS // (width + 2)


def _moves_of(node: Node, fold: bool) -> list[list[Any]]:
    """Return a node's moves in groups. The first move of each group is the one to draw.

    With `fold`, moves that lead to mirror images share a group. Otherwise each move has its own.
    """
    moves = list(node.position.moves()) if node.outcome is None and not node.repeats else []
    if not fold or node.throws:
        return [[move] for move in moves]
    alike: dict[Hashable, list[Any]] = {}
    for move in moves:
        child = checked_child(node.position, move)
        alike.setdefault((child.key(), child.turn, child.outcome()), []).append(move)
    return list(alike.values())


def _check_size(nodes: int, ply: int) -> None:
    if nodes > MAX_NODES and not ply:
        raise InputError(
            f"a tree may have {MAX_NODES:,} nodes, and this position alone has {nodes - 1:,} moves"
        )
    if nodes > MAX_NODES or ply == MAX_DEPTH:
        limit = (
            f"{MAX_NODES:,} nodes" if nodes > MAX_NODES else f"{MAX_DEPTH} levels under its root"
        )
        raise InputError(
            f"a tree may have {limit}, and this one has more; set a depth of {ply} or less"
        )


def _add_child(parent: Node, move: Any, *twins: Any) -> Node:
    """Add and return the node that a move leads to, with a link to any ancestor that it repeats."""
    before = parent.position
    position = checked_child(before, move)
    role = Player(parent.role * sign_after(before, position))
    child = Node(position, role, parent, move, parent.depth + 1, twins=twins)
    child.probability = parent.throws[len(parent.children)][1] if parent.throws else None
    parent.children.append(child)

    same = repetition_key(position)
    above: Node | None = parent
    while above and repetition_key(above.position) != same:
        above = above.parent
    child.repeats = above
    return child
