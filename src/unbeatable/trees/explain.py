"""`explain` grows a tree, values its leaves, searches it, and returns it as a `Tree`."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from math import isinf, isnan
from typing import Any, Generic, cast

from unbeatable.engine.blame import blaming_the_game
from unbeatable.engine.budget import DEFAULT_MEMORY, SearchLimits, checked_depth
from unbeatable.engine.chance import has_chance
from unbeatable.engine.contract import check_members, checked_moves, require_a_position
from unbeatable.engine.errors import InputError
from unbeatable.engine.game import Game, Move, Player
from unbeatable.engine.rank import WIDEST_MARGIN
from unbeatable.engine.solver import Solver, evaluate, solver_for_play
from unbeatable.engine.words import listed, quoted
from unbeatable.system.files import format_of, write_whole
from unbeatable.system.outputs import Kind, check_output
from unbeatable.trees.as_dot import as_dot
from unbeatable.trees.as_json import NodeRecord, as_json, records
from unbeatable.trees.as_svg import as_svg
from unbeatable.trees.as_text import TextScreen, as_text
from unbeatable.trees.as_tikz import as_tikz
from unbeatable.trees.graph import Graph
from unbeatable.trees.grow import MAX_DEPTH, grow
from unbeatable.trees.node import (
    Node,
    expected_at_leaf,
    finding_at_leaf,
    finding_of_number,
    levels_of,
)
from unbeatable.trees.numbers import Numbers, branch_of
from unbeatable.trees.sentences import sentences
from unbeatable.trees.trace import Method, Trace, search, search_with_chance

DEFAULT_TIME = 3.0
_NO_PRUNING = "alpha-beta can't skip anything under a chance node, so use minimax: drop --prune"
FORMATS = ("text", "svg", "dot", "tikz", "json")


class Tree(Generic[Move]):
    """`explain` returns this searched game tree. Its values are for the player at the root."""

    def __init__(self, trace: Trace) -> None:
        self._trace = trace

    @property
    def value(self) -> float:
        """Return the value of the root, for the player who moves there."""
        return self._trace.value

    @property
    def exact(self) -> bool:
        """Say whether the root's value is proved, and is not just an estimate."""
        return self._trace.exact

    @property
    def best(self) -> str | None:
        """Return the id of the root's best child, or None if the game is over."""
        best = self._trace.best
        return best.id if best else None

    @property
    def move(self) -> Move | None:
        """Return the best move at the root, or None if the game is over."""
        best = self._trace.best
        return cast("Move", best.move) if best else None

    @cached_property
    def nodes(self) -> list[NodeRecord]:
        """Return the nodes level by level, each with the fields that it has in JSON."""
        with blaming_the_game():
            return records(self._trace)

    @cached_property
    def sentences(self) -> list[str]:
        """Return sentences that give the best move, the reason, and the faults of the others."""
        with blaming_the_game():
            return sentences(self._trace)

    def render(self, format: str = "text", *, question: bool = False) -> str:
        """Return the tree in one of the formats `text`, `svg`, `dot`, `tikz` and `json`.

        As a `question`, it has only its leaves' values, and room for the answers.
        """
        return self._render(format, TextScreen(), question)

    def _render(self, format: str, screen: TextScreen, question: bool) -> str:
        """Return the tree in the given format. Text is made to fit `screen`."""
        if format not in FORMATS:
            known = listed(FORMATS, last="or")
            raise InputError(f"the format must be {known}, not {quoted(str(format))}")
        if question and format == "json":
            raise InputError("JSON always has the answers, so a question needs another format")
        if question and self._trace.method.best_first:
            raise InputError("a tree that is sorted best first gives a question's answer away")
        with blaming_the_game():
            trace = self._trace.as_a_question() if question else self._trace
            words = sentences(trace) if question else self.sentences
            if format == "text":
                return as_text(trace, words, screen)
            write = {"svg": as_svg, "dot": as_dot, "tikz": as_tikz, "json": as_json}[format]
            return write(trace, words)

    def save(
        self, path: str | os.PathLike[str], format: str | None = None, *, question: bool = False
    ) -> None:
        """Write the tree to a file, in `format` or else in the format that the suffix names.

        The file is written whole or not at all. An existing file is replaced only if it is empty or
        holds an earlier tree.
        """
        text = self.render(format or format_of(path, FORMATS), question=question)
        check_output(path, Kind.TREE)
        write_whole(path, text)

    def __str__(self) -> str:
        return self.render().rstrip("\n")

    def __repr__(self) -> str:
        value = f"{'value' if self.exact else 'estimate'} {self.value}"
        return f"<Tree of {len(self._trace.nodes):,} nodes, {value}, best {self.best}>"

    def _repr_svg_(self) -> str:
        return self.render("svg")


def explain(
    position: Game[Move] | list[Any] | tuple[Any, ...] | Mapping[Any, Any] | Graph,
    *,
    depth: int | None = None,
    prune: bool = False,
    best_first: bool = False,
    root: Player | None = None,
    time: float | None = DEFAULT_TIME,
    memory: float = DEFAULT_MEMORY,
    threads: int | None = None,
    fold: bool = False,
    branching: int | Sequence[int] | None = None,
    from_right: bool = False,
    strict_cuts: bool = False,
) -> Tree[Move]:
    """Search a position's tree by minimax, or by alpha-beta if `prune` is set, and return it.

    The tree goes `depth` plies down, or by default as deep as stays readable. The solver has `time`
    seconds in all to value the nodes at which the tree stops. With `fold`, moves that lead to
    mirror images are drawn once. With `from_right`, each node's last child is searched first. With
    `strict_cuts`, alpha-beta cuts only when α > β.

    In place of a position, you may give nested lists of numbers, a dict of named nodes, or a flat
    list of leaves with a `branching`. `root` then says who moves first, and is MAX by default.
    """
    solver = solver_for_play(memory, threads)
    checked_depth(depth)
    limits, method = SearchLimits(time), Method(prune, best_first, from_right, strict_cuts)
    if strict_cuts and not prune:
        raise InputError("only alpha-beta makes cuts, so --strict-cuts needs --prune")
    if isinstance(position, list | tuple | Mapping | Graph):
        if depth is not None:
            raise InputError(
                "a tree of numbers takes no depth; its branching, as in 2,2, sets that"
            )
        if fold:
            raise InputError("a tree of numbers has no mirror images to fold")
        return Tree(trace_numbers(position, branching, root, method))

    require_a_position(position)
    if root is not None:
        raise InputError("only a tree of numbers takes a root: a position says whose turn it is")
    if branching is not None:
        raise InputError("only a flat list of leaves takes a branching")
    with blaming_the_game():
        check_members(position)
        checked_moves(position, WIDEST_MARGIN)
        grown = grow(position, Player.MAX, depth, fold)
        return Tree(trace_game(grown, solver, limits, method))


def explain_move(
    position: Game[Move], move: Move, solver: Solver, limits: SearchLimits, room: int
) -> tuple[Tree[Move], Node]:
    """Return the tree behind a move that was played, and that move's node.

    The tree chooses that move if no other is better. It goes past one ply only as far as it has
    `room` for that many leaves.
    """
    with blaming_the_game():
        root = grow(position, Player.MAX, None, room=room)
        played = next(child for child in root.children if child.move == move)
        played.was_played = True
        return Tree(trace_game(root, solver, limits, Method())), played


def trace_game(root: Node, solver: Solver, limits: SearchLimits, method: Method) -> Trace:
    """Have the solver value the leaves of a game's tree, search the tree, and return the trace."""
    is_averaged = has_chance(root.position)
    if method.prune and is_averaged:
        raise InputError(_NO_PRUNING)
    nodes = _leaves(root)
    found = evaluate(solver, root.position, (node.position for node in nodes), limits)
    lookahead = max((each.estimate.depth for each in found.values() if each.estimate), default=0)
    if is_averaged:
        leaves = {node: expected_at_leaf(found[node.position], node.role) for node in nodes}
        levels = search_with_chance(root, leaves, method)
        return Trace(levels, leaves, method, True, lookahead, has_chance=True)
    margins = any(each.bounds.max_score > 1 for each in found.values())
    leaves = {
        node: finding_at_leaf(found[node.position], node.depth, margins, node.role == Player.MAX)
        for node in nodes
    }
    return Trace(search(root, leaves, method), leaves, method, margins, lookahead)


def trace_numbers(
    tree: Any,
    branching: int | Sequence[int] | None,
    first: Player | None,
    method: Method,
) -> Trace:
    """Search a tree of numbers, and return the trace.

    The player at the root is the one that the tree itself names, or else `first`, or else MAX.
    """
    if first not in (None, Player.MAX, Player.MIN):
        raise InputError(f"the root must be Player.MAX or Player.MIN, not {first!r}")
    branch = branch_of(tree, branching)
    if first and branch.role and first != branch.role:
        raise InputError(f"the tree says that {branch.role.name} is at its root")
    role = Player(branch.role or first or Player.MAX)
    root = grow(Numbers(branch, turn=role), role, MAX_DEPTH)
    nodes = [node for level in levels_of(root) for node in level]
    for node in nodes:
        node.name = cast(Numbers, node.position).branch.name
    numbers = {node: node.outcome or 0 for node in _leaves(root)}
    leaves = {node: finding_of_number(each) for node, each in numbers.items() if not isnan(each)}
    trace = Trace([], leaves, method, margins=True, lookahead=0, is_numbers=True)
    if not any(node.throws for node in nodes):
        return replace(trace, levels=search(root, leaves, method))
    if method.prune:
        raise InputError(_NO_PRUNING)
    if any(isinf(leaf.worth.score) for leaf in leaves.values()):
        raise InputError("a tree with chance nodes needs finite leaves, to take their average")
    return replace(trace, levels=search_with_chance(root, leaves, method), has_chance=True)


def _leaves(root: Node) -> list[Node]:
    return [node for level in levels_of(root) for node in level if not node.children]
