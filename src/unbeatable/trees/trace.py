"""This module runs the textbook search over a tree, and records what it finds at each node."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from math import inf
from typing import Any, NamedTuple, Self

from unbeatable.engine.errors import InputError
from unbeatable.engine.game import Game, Player
from unbeatable.engine.words import quoted
from unbeatable.minimax_search import alpha_beta, expectiminimax, minimax
from unbeatable.trees.node import (
    HIGHEST,
    LOWEST,
    BoundKind,
    Finding,
    Node,
    Worth,
    finding_of_number,
    levels_of,
)
from unbeatable.trees.textbook import observed


class Method(NamedTuple):
    """A method says how a tree is searched. Courses differ on the last two fields."""

    prune: bool = False
    best_first: bool = False
    from_right: bool = False
    strict_cuts: bool = False
    """If this is true, alpha-beta cuts only when α > β, and not at a tie."""

    @property
    def cut_test(self) -> str:
        return "α > β" if self.strict_cuts else "α ≥ β"


@dataclass(frozen=True)
class Trace:
    """A trace is a tree that has been searched. Every output format is drawn from one."""

    levels: list[list[Node]]
    leaves: Mapping[Node, Finding]
    """Each leaf has its finding here, even if the search skipped it, unless it is unknown."""
    method: Method
    margins: bool
    """This is true if the size of a score matters, and not only who wins."""
    lookahead: int
    """The estimates at the leaves looked up to this many plies beyond the tree."""
    is_numbers: bool = False
    """This is true for a tree of plain numbers, and false for a game's tree."""
    has_chance: bool = False
    """This is true if the values are expected scores, because the game or tree has chance."""
    is_a_question: bool = False
    """This is true if the search has been rubbed out, for a learner to fill in."""

    @property
    def root(self) -> Node:
        return self.levels[0][0]

    @property
    def value(self) -> float:
        return self.root.found.worth.score

    @property
    def exact(self) -> bool:
        return self.root.found.proved

    @property
    def best(self) -> Node | None:
        return self.root.found.best

    @cached_property
    def nodes(self) -> list[Node]:
        return [node for level in self.levels for node in level]

    @cached_property
    def visited(self) -> list[Node]:
        return [node for node in self.nodes if node.finding]

    @cached_property
    def chosen(self) -> list[Node]:
        """Return the nodes along the line of best play, starting with the root."""
        line = [self.root]
        while best := line[-1].found.best:
            line.append(best)
        return [] if self.is_a_question else line

    def leaves_skipped_by(self, method: Method) -> list[Node] | None:
        """Return the leaves that alpha-beta would skip by another method.

        Return None if it would need the value of a leaf that is unknown.
        """
        seen: set[Node] = set()
        try:
            _alpha_beta(self.root, self.leaves, method, lambda branch, *_: seen.add(branch.node))
        except InputError:
            return None
        return [node for node in self.nodes if not node.children and node not in seen]

    def as_a_question(self) -> "Trace":
        """Return a copy in which only the leaves have values, and nothing is skipped or chosen."""
        copies: dict[Node | None, Node] = {}
        for node in self.nodes:
            finding = replace(self.leaves.get(node) or finding_of_number(0), line=())
            copy = copies[node] = replace(node, children=[], finding=finding)
            copy.parent, copy.repeats = copies.get(node.parent), copies.get(node.repeats)
            if copy.parent:
                copy.parent.children.append(copy)
        return replace(self, levels=levels_of(copies[self.root]), is_a_question=True)


@dataclass(frozen=True)
class _Branch(Game[Node]):
    """This presents a node of a tree as a position, so that the textbook searches can run on it.

    `scores` gives the outcome at each leaf. Without chance, that is the ordinal of the leaf's value
    among the values of all the leaves.
    """

    node: Node
    scores: Mapping[Node, Any] = field(compare=False)
    from_right: bool

    def moves(self) -> list[Node]:
        return self.node.children[:: -1 if self.from_right else 1]

    def play(self, child: Node, /) -> Self:
        return replace(self, node=child, turn=child.role)

    def outcome(self) -> int | None:
        if not self.node.children and self.node not in self.scores:
            leaf = quoted(self.node.name) if self.node.name else f"node {self.node.id}"
            raise InputError(
                f"{leaf} in the tree is not a number, and has no children; a leaf may be left "
                "unknown only if alpha-beta skips it"
            )
        return self.scores.get(self.node)

    def _hook_throws(self) -> list[tuple[Node, float]]:
        return [(c, c.probability) for c in self.node.children if c.probability is not None]


class _Strict(float):
    """For a score of this type, `>=` means `>`.

    The textbook's search uses `>=` only in its test for a cut, so it then makes no cut at a tie.
    """

    __ge__ = float.__gt__


def _ordinals(leaves: Mapping[Node, Finding]) -> dict[Worth, int]:
    return {worth: at for at, worth in enumerate(sorted({each.worth for each in leaves.values()}))}


def _alpha_beta(
    root: Node, leaves: Mapping[Node, Finding], method: Method, on_return: Callable[..., object]
) -> None:
    ordinals, number = _ordinals(leaves), _Strict if method.strict_cuts else float
    scores = {node: number(ordinals[leaf.worth]) for node, leaf in leaves.items()}
    # An infinite leaf must equal the limit of the first window, as it does in the textbook.
    window = (number(ordinals.get(Worth(0, limit), limit)) for limit in (-inf, inf))
    game = _Branch(root, scores, method.from_right, turn=root.role)
    observed(alpha_beta, on_return)(game, *window)


def search(root: Node, leaves: Mapping[Node, Finding], method: Method) -> list[list[Node]]:
    """Run minimax or alpha-beta from the leaves' findings, and return the nodes level by level.

    Each node is given its index in its level. Each node that the search visits also gets a finding.
    """
    ordinals = _ordinals(leaves)
    worths: dict[float, Worth] = {-inf: LOWEST, inf: HIGHEST}
    worths |= {at: worth for worth, at in ordinals.items()}
    scores = {node: ordinals[leaf.worth] for node, leaf in leaves.items()}
    game = _Branch(root, scores, method.from_right, turn=root.role)

    def record(branch: _Branch, score: float) -> None:
        node = branch.node
        node.finding = leaves[node] if node in leaves else _backed_up(node, worths[score])

    def record_with_windows(branch: _Branch, score: float, alpha: float, beta: float) -> None:
        record(branch, score)
        node, entered = branch.node, (worths[alpha], worths[beta])
        if node not in leaves and node.role == Player.MAX:
            alpha = max(alpha, score)
        elif node not in leaves:
            beta = min(beta, score)
        node.finding = replace(node.found, windows=(entered, (worths[alpha], worths[beta])))

    levels = _arranged(root, method, lambda: observed(minimax, record)(game))
    if method.prune:
        _alpha_beta(root, leaves, method, record_with_windows)
    else:
        observed(minimax, record)(game)
    return levels


def search_with_chance(
    root: Node, leaves: Mapping[Node, Finding], method: Method
) -> list[list[Node]]:
    """Run expectiminimax from the leaves' findings, and return the nodes level by level.

    Unlike `search`, this works on the scores themselves, because their ordinals cannot be averaged.
    """
    scores = {node: leaf.worth.score for node, leaf in leaves.items()}
    game = _Branch(root, scores, method.from_right, turn=root.role)

    def record(branch: _Branch, score: float) -> None:
        node, shown = branch.node, round(score, 10)
        if node in leaves:
            node.finding = leaves[node]
        elif node.throws:
            is_exact = all(child.found.proved for child in node.children)
            node.finding = finding_of_number(int(shown) if not shown % 1 else shown, is_exact)
        else:
            pick = max if node.role == Player.MAX else min
            node.finding = _backed_up(node, pick(child.found.worth for child in node.children))

    levels = _arranged(root, method, lambda: observed(expectiminimax, record)(game))
    observed(expectiminimax, record)(game)
    return levels


def _arranged(root: Node, method: Method, value_all: Callable[[], object]) -> list[list[Node]]:
    """Put each node's children in the method's order, number the nodes, and return the levels."""
    levels = _numbered(root)
    if method.best_first:
        value_all()
    for node in (node for level in levels for node in level):
        node.is_from_right = method.from_right
        if method.best_first and not node.throws:
            node.children.sort(
                key=_preference, reverse=(node.role == Player.MAX) != method.from_right
            )
        node.finding = None
    return _numbered(root)


def _numbered(root: Node) -> list[list[Node]]:
    """Give each node its index in its level, and return the levels."""
    levels = levels_of(root)
    for level in levels:
        for index, node in enumerate(level):
            node.index = index
    return levels


def _preference(child: Node) -> tuple[Worth, Worth]:
    """Return a child's sort key. Of two equal values, the mover prefers the better proved one."""
    assert child.parent
    found = child.found
    return found.worth, found.low if child.parent.role == Player.MAX else found.high


def _backed_up(node: Node, worth: Worth) -> Finding:
    """Return the finding at an inner node, whose search returned `worth`.

    The finding says which child gave that value, and how much of the value is proved.
    """
    pick = max if node.role == Player.MAX else min
    findings = [child.finding for child in node.children]
    equals = [child for child in node.in_order if child.finding and child.found.worth == worth]
    own: BoundKind = "lower" if node.role == Player.MAX else "upper"

    # A bound against the mover only shows that a move is no better, so it never breaks a tie.
    sound = [child for child in equals if child.found.bound in (None, own)] or equals[:1]
    best = pick(sorted(sound, key=lambda child: not child.was_played), key=_preference)

    # A skipped move could only have been better for the mover.
    may_be_better = any(not finding or finding.bound == own for finding in findings)
    return Finding(
        worth=best.found.worth,
        bound=own if may_be_better else best.found.bound,
        low=pick(finding.low if finding else LOWEST for finding in findings),
        high=pick(finding.high if finding else HIGHEST for finding in findings),
        best=best,
        line=(best.move,),
    )
