"""The steps of `explain`: grow the tree, value its ends, and search it."""

from typing import Any

from unbeatable.core.blame import blaming_the_game
from unbeatable.core.contract import check_members, checked_moves
from unbeatable.core.errors import InputError
from unbeatable.core.game import Game, Player
from unbeatable.core.limits import checked_depth, checked_time
from unbeatable.core.rules import WIDEST_MARGIN
from unbeatable.solver.analyst import Analyst
from unbeatable.solver.appraisal import appraise
from unbeatable.solver.vetting import require_a_position
from unbeatable.trees.growth import MAX_DEPTH, grow
from unbeatable.trees.leaves import of_number, of_position
from unbeatable.trees.node import Node, levels_of
from unbeatable.trees.numbers import Numbers, checked_tree
from unbeatable.trees.trace import Trace, search


def traced(
    position: Game[Any] | list[Any] | tuple[Any, ...],
    analyst: Analyst,
    *,
    depth: int | None,
    prune: bool,
    best_first: bool,
    first: Player | None,
    time: float | None,
) -> Trace:
    checked_depth(depth)
    checked_time(time)
    if isinstance(position, list | tuple):
        if depth is not None:
            raise InputError("a tree of numbers is drawn whole, so it takes no depth")
        if first not in (None, Player.MAX, Player.MIN):
            raise InputError(f"the root must be Player.MAX or Player.MIN, not {first!r}")
        role = Player(first or Player.MAX)
        root = grow(Numbers(checked_tree(position), turn=role), role, MAX_DEPTH)
        numbers = {node: of_number(node.outcome or 0) for node in _ends(root)}
        levels = search(root, numbers, prune, best_first)
        return Trace(levels, prune, best_first, margins=True, lookahead=0)

    require_a_position(position)
    if first is not None:
        raise InputError("only a tree of numbers takes a root: a position says whose turn it is")
    with blaming_the_game():
        check_members(position)
        checked_moves(position, WIDEST_MARGIN)
        return searched(grow(position, Player.MAX, depth), analyst, time, prune, best_first)


def searched(
    root: Node, analyst: Analyst, time: float | None, prune: bool, best_first: bool = False
) -> Trace:
    """Have the solver value the ends of a game's tree, and then search it."""
    ends = _ends(root)
    found = appraise(analyst, root.position, (node.position for node in ends), time)
    margins = found.max_score > 1
    leaves = {
        node: of_position(found.of[node.position], node.depth, margins, node.role > 0)
        for node in ends
    }
    return Trace(search(root, leaves, prune, best_first), prune, best_first, margins, found.depth)


def _ends(root: Node) -> list[Node]:
    return [node for level in levels_of(root) for node in level if not node.children]
