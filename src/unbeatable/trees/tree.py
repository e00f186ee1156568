"""`explain`, and the tree that it returns."""

import os
from functools import cached_property
from pathlib import Path
from typing import Any, Generic, cast

from unbeatable.core.blame import blaming_the_game
from unbeatable.core.budget import DEFAULT_MEMORY, checked_depth, checked_time
from unbeatable.core.contract import check_members, checked_moves
from unbeatable.core.errors import InputError, quoted
from unbeatable.core.files import write_whole
from unbeatable.core.game import Game, Move, Player
from unbeatable.core.rules import WIDEST_MARGIN
from unbeatable.solver.analyst import Analyst, require_a_position
from unbeatable.solver.appraisal import appraise
from unbeatable.trees.as_dot import as_dot
from unbeatable.trees.as_json import NodeRecord, as_json, records
from unbeatable.trees.as_svg import as_svg
from unbeatable.trees.as_text import Screen, as_text
from unbeatable.trees.growth import MAX_DEPTH, grow
from unbeatable.trees.leaves import of_number, of_position
from unbeatable.trees.node import Node, levels_of
from unbeatable.trees.numbers import Numbers, checked_tree
from unbeatable.trees.sentences import sentences
from unbeatable.trees.trace import Trace, search

DEFAULT_TIME = 3.0
FORMATS = ("text", "svg", "dot", "json")

_SUFFIXES = {
    "": "text",
    ".txt": "text",
    ".svg": "svg",
    ".dot": "dot",
    ".gv": "dot",
    ".json": "json",
}


class Tree(Generic[Move]):
    """A searched game tree, which `explain` makes. Its values are for the player at the root."""

    def __init__(self, trace: Trace) -> None:
        self._trace = trace

    @property
    def value(self) -> float:
        return self._trace.root.found.worth.score

    @property
    def exact(self) -> bool:
        """Whether `value` is proved."""
        return self._trace.root.found.proved

    @property
    def best(self) -> str | None:
        """The id of the chosen child, or None once the game is over."""
        best = self._trace.root.found.best
        return best.id if best else None

    @property
    def move(self) -> Move | None:
        """The move that leads to `best`."""
        best = self._trace.root.found.best
        return cast("Move", best.move) if best else None

    @cached_property
    def nodes(self) -> list[NodeRecord]:
        """Level by level, each with the fields that it has in JSON."""
        with blaming_the_game():
            return records(self._trace)

    @cached_property
    def sentences(self) -> list[str]:
        with blaming_the_game():
            return sentences(self._trace)

    def render(self, format: str = "text") -> str:
        """The tree as `text`, `svg`, `dot` or `json`."""
        with blaming_the_game():
            return rendered(self._trace, self.sentences, format, Screen())

    def save(self, path: str | os.PathLike[str], format: str | None = None) -> None:
        """Write the file whole or not at all, in the format that its suffix names."""
        write_whole(path, self.render(format or format_of(path)))

    def __str__(self) -> str:
        return self.render().rstrip("\n")

    def __repr__(self) -> str:
        value = f"{'value' if self.exact else 'estimate'} {self.value}"
        return f"<Tree of {len(self._trace.nodes):,} nodes, {value}, best {self.best}>"

    def _repr_svg_(self) -> str:
        return self.render("svg")


def format_of(path: str | os.PathLike[str]) -> str:
    suffix = Path(path).suffix.lower()
    if suffix not in _SUFFIXES:
        raise InputError(
            f"a tree cannot be written as {quoted(suffix)}; end the name with .svg, .dot, .json "
            "or .txt. Graphviz makes other pictures from DOT, as in: dot -Tpng tree.dot -O"
        )
    return _SUFFIXES[suffix]


def rendered(trace: Trace, words: list[str], format: str, screen: Screen) -> str:
    if format not in FORMATS:
        raise InputError(f"the format must be text, svg, dot or json, not {quoted(str(format))}")
    if format == "text":
        return as_text(trace, words, screen)
    return {"svg": as_svg, "dot": as_dot, "json": as_json}[format](trace, words)


def explain(
    position: Game[Move] | list[Any] | tuple[Any, ...],
    *,
    depth: int | None = None,
    prune: bool = False,
    best_first: bool = False,
    root: Player | None = None,
    time: float | None = DEFAULT_TIME,
    memory: float = DEFAULT_MEMORY,
    threads: int | None = None,
) -> Tree[Move]:
    """Search the tree of a position by minimax, or by alpha-beta if `prune` is set.

    The tree goes `depth` plies down, or as far as can be read. The solver has `time` seconds in
    all to value the nodes where it stops. Nested lists of numbers are a tree too, with MAX or
    the given player at its `root`.
    """
    analyst = Analyst(memory, threads)
    return Tree(
        traced(
            position,
            analyst,
            depth=depth,
            prune=prune,
            best_first=best_first,
            first=root,
            time=time,
        )
    )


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
