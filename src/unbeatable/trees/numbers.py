"""This module builds a textbook's tree of plain numbers, and lets it be searched as a game.

A tree may be given as nested lists; a flat list of leaves with a branching; lists that begin with a
name; a dict from each name to its children or its number; a list of edges; or objects with
`children`. In any of these forms, a list of `(probability, branch)` tuples is a chance node.
"""

import json
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from math import inf, isclose, isqrt, log, prod
from numbers import Integral, Real
from typing import Any, Self

from unbeatable.engine.chance import fault_in
from unbeatable.engine.errors import InputError
from unbeatable.engine.game import Game, Player
from unbeatable.engine.words import listed, quoted
from unbeatable.trees.grow import MAX_DEPTH, MAX_NODES

EXAMPLE = "[[3,12,8],[2,4,6],[14,5,2]]"

_LARGEST = 10**15
TOO_DEEP = f"a tree may have {MAX_DEPTH} levels under its root, and this one is nested deeper"
TOO_BIG = f"a tree may have {MAX_NODES:,} nodes, and this one has more; explain a branch at a time"

_AS_CHANCE = "a chance node is written as [(0.25, 3), (0.75, [2, 4])]"
_ROLE = re.compile(r"(max|min)[ _]?\d*", re.IGNORECASE)
CHANCE_WORDS = (
    "chance|exp|expect|expected|expectation|expecti|expectimax|ev|avg|average|mean|rand|random|"
    "nature|dice|die|roll|coin|prob|lottery"
)
_CHANCE = re.compile(rf"(?i)(chance|expect).*|({CHANCE_WORDS})(node)?([ _-].*|\d*)")
_ROUNDING = 0.021
"""Rounded probabilities, such as three of 0.33, may add up to this much less or more than 1."""
_NAME_KEYS, _ROLE_KEYS = ("name", "id", "label"), ("type", "player", "role", "turn")
_ODDS_KEYS = "probability", "prob", "p"

IndexPath = tuple[int, ...]
"""An `IndexPath` lists the indices of the children that lead from the root to a node."""


@dataclass(frozen=True, eq=False)
class Branch:
    """A `Branch` is one node of a tree of numbers, with everything that is under it."""

    value: float | None = None
    children: tuple["Branch", ...] = ()
    odds: tuple[float, ...] = ()
    """At a chance node, these are the children's probabilities."""
    name: str | None = None
    role: Player | None = None
    """This player moves here. If the tree doesn't say, this is None and the levels alternate."""
    is_a_pair: bool = False
    """This is true if the node was written as a tuple in a list, as `(probability, branch)` is."""

    def as_lists(self) -> Any:
        """Return the branch as nested lists of numbers, with pairs under each chance node."""
        lists = [child.as_lists() for child in self.children]
        return [*zip(self.odds, lists, strict=True)] if self.odds else lists or self.value


@dataclass(frozen=True)
class Numbers(Game[int]):
    """A `Numbers` object is a position in a tree of numbers. A move is the index of a child."""

    branch: Branch

    def moves(self) -> range:
        return range(len(self.branch.children))

    def play(self, index: int, /) -> Self:
        child = self.branch.children[index]
        turn = child.role or (self.turn if self.branch.odds else self.turn.other)
        return replace(self, branch=child, turn=turn)

    def outcome(self) -> Any:
        return self.branch.value

    def label(self, index: int, /) -> str:
        return ""

    def _hook_throws(self) -> list[tuple[int, float]]:
        return list(enumerate(self.branch.odds))

    def __str__(self) -> str:
        return json.dumps(self.branch.as_lists(), separators=(",", ":"))


def malformed(cause: str) -> InputError:
    """Return an error that gives the cause, and an example of a well-written tree."""
    return InputError(f"{cause}; write nested lists of numbers, such as {EXAMPLE}")


def _is_flat(tree: Any) -> bool:
    """Say whether a tree is just one list of numbers, which may be the leaves of a deeper tree."""
    return _is_list(tree) and all(map(_is_number, tree))


def notice_about(tree: Any, branching: int | Sequence[int] | None) -> str:
    """Return a notice that a flat list of five or more leaves was read as one level.

    Return an empty string for any other tree, or if a branching was given.
    """
    if not _is_flat(tree) or branching or len(tree) < 5:
        return ""
    return f"This is one level, since {len(tree):,} leaves can't fill a deeper tree."


def _refuse_bare_leaves(count: int) -> None:
    """Refuse a flat list that could as well be the leaves of a deeper, full tree."""
    if width := next((each for each in range(2, isqrt(count) + 1) if count % each == 0), None):
        is_uniform = width ** round(log(count, width)) == count
        deeper = width if is_uniform else f"{width},{count // width}"
        raise InputError(
            f"these {count:,} numbers may be the leaves of a deeper tree, or one level; give "
            f"--branching {deeper} or the like for the first, or --branching {count} for the second"
        )


def _refuse_has_hidden_randomness(root: Branch) -> None:
    """Refuse a tree in which a word, or some of the leaves, may be meant as chance."""
    levels = [[root]]
    while children := [child for node in levels[-1] for child in node.children]:
        levels.append(children)
    inner = [node for level in levels for node in level if node.children]
    names = Counter(node.name for node in inner if node.name and not (node.role or node.odds))
    has_roles = any(_ROLE.fullmatch(node.name or "") for node in inner)
    for name, count in names.items():
        if _CHANCE.fullmatch(name) or (has_roles and count > 1):
            raise InputError(
                f"node {quoted(name)} may be chance, but has no probabilities; {_AS_CHANCE}. "
                "If a player moves there, call it max or min"
            )
    has_chance = any(node.odds for node in inner)
    for level in levels:
        columns = {node: _columns_of(node) for node in level if node.children}
        # Whole numbers add up to 100 by accident, but seldom under each of several nodes.
        are_percentages = len(columns) > 1 and all(100 in map(sum, c) for c in columns.values())
        for node, column in ((one, each) for one in columns for each in columns[one]):
            is_marked = are_percentages or all(child.is_a_pair for child in node.children)
            if (
                (max(column) < 1 and isclose(sum(column), 1, abs_tol=_ROUNDING))
                or (sum(column) == 100 and is_marked)
                or (has_chance and min(column) < 1)
            ):
                raise InputError(
                    f"{listed(list(map(str, column)), 5, 'and')} may be probabilities or leaves; "
                    f"{_AS_CHANCE}. If they are leaves, say who moves above them, as in "
                    "max([3, 5], [2, 9]), or give all the leaves with --branching"
                )


def _columns_of(node: Branch) -> list[list[float]]:
    """List the runs of leaves under a node that stand where probabilities could be written.

    A run is the first or the second items of the node's pairs, or else the leaves of one of its two
    equally long children.
    """
    rows = [[leaf.value or 0 for leaf in child.children] for child in node.children]
    if node.odds or node.role or len(rows) < 2 or len({*map(len, rows)}) > 1 or len(rows[0]) < 2:
        return []
    runs = [list(column) for column in zip(*rows, strict=True)] if len(rows[0]) == 2 else []
    runs += [row for row in rows if len(rows) == 2 and max(row) < 1]
    return [run for run in runs if min(run) > 0]


def branch_of(tree: Any, branching: int | Sequence[int] | None = None) -> Branch:
    """Build a tree from any of the accepted forms and return its root, or raise `InputError`."""
    if branching is not None:
        tree = _nested(tree, branching)
    elif _is_flat(tree) and len(tree) < MAX_NODES:
        _refuse_bare_leaves(len(tree))
    roles: dict[str, Player] = {}
    if _is_list(tree) and tree and all(_is_pair(each) and _is_name(each[0]) for each in tree):
        tree, roles = _from_edges(tree)
    if isinstance(tree, Mapping) and "children" not in tree:
        root = _Builder(tree, roles).whole()
    else:
        is_named = isinstance(tree, Mapping) or bool(tree and _is_name(tree[0]))
        root = _Builder({}, roles, is_named).branch(tree, ())
    if not root.children:
        raise malformed("the tree is only one number")
    if branching is None:
        _refuse_has_hidden_randomness(root)
    return root


def _is_list(thing: object) -> bool:
    return isinstance(thing, list | tuple)


def _is_pair(thing: Any) -> bool:
    return _is_list(thing) and len(thing) == 2


def _is_number(thing: object) -> bool:
    return isinstance(thing, Real) and not isinstance(thing, bool)


def _is_name(thing: object) -> bool:
    return isinstance(thing, str)


def _nested(leaves: Any, branching: int | Sequence[int]) -> Any:
    """Group a flat list of leaves into the nested lists of a full tree with this branching."""
    widths = list(branching) if isinstance(branching, Sequence) else [branching]
    if not widths or not all(isinstance(each, int) and each > 0 for each in widths):
        raise InputError("the branching is a whole number, or one for each level, as in 2,3,2")
    if not (leaves and _is_flat(leaves)):
        raise InputError("a branching is for one flat list of leaves, such as [3,5,2,9]")
    if len(widths) > MAX_DEPTH:
        raise InputError(TOO_DEEP)
    if len(widths) == 1 and widths[0] > 1:
        widths *= max(1, round(log(len(leaves), widths[0])))
    if prod(widths) != len(leaves):
        raise InputError(
            f"a branching of {','.join(map(str, widths))} needs {prod(widths):,} leaves, not "
            f"{len(leaves):,}; give the branching of each level, as in 2,3,2"
        )
    for width in widths[:0:-1]:
        leaves = [list(leaves[at : at + width]) for at in range(0, len(leaves), width)]
    return leaves


def _from_edges(pairs: Sequence[Any]) -> tuple[dict[str, list[Any]], dict[str, Player]]:
    """Return each node's children and each node's role, from a list of pairs.

    A pair is either a parent and its child, or a node and the word `max` or `min`.
    """
    children: dict[str, list[Any]] = {}
    roles = {}
    for name, other in pairs:
        if _is_name(other) and other.upper() in Player.__members__:
            roles[name] = Player[other.upper()]
        else:
            children.setdefault(name, []).append(other)
    return children, roles


class _Builder:
    """A `_Builder` makes the branches of one tree, and enforces the limits on size and depth."""

    def __init__(
        self, nodes: Mapping[Any, Any], roles: Mapping[str, Player], is_named: bool = True
    ) -> None:
        """Prepare to build a tree in which `nodes` maps each name to its children or value.

        If `is_named` is false, then any name in the tree is reported as a mistyped number.
        """
        self._nodes, self._roles, self._is_named = nodes, roles, is_named
        self._count = 0
        self._above: list[str] = []
        self._used: set[str] = set()

    def whole(self) -> Branch:
        """Build and return the tree under the one name that is not the child of any node."""
        if not (self._nodes and all(map(_is_name, self._nodes))):
            raise malformed("the nodes of this tree need names that are text, not numbers")
        below = {name for each in self._nodes.values() for name in _names_in(each, 0)}
        roots = [name for name in self._nodes if name not in below]
        if len(roots) > 1:
            raise InputError(
                f"a tree has one root, but {listed([*map(quoted, roots)], 5, 'and')} have no parent"
            )
        root = self.branch(next(iter(roots or self._nodes)), ())
        for name in self._nodes.keys() - self._used:
            # The root does not reach this node, so it is under a cycle, which this call reports.
            self.branch(name, ())
        return root

    def branch(self, tree: Any, path: IndexPath, name: str | None = None) -> Branch:
        """Build and return the branch that `tree` describes.

        An error message locates the branch by its `name`, or else by its `path`.
        """
        if _is_name(tree) and self._is_named:
            return self._looked_up(tree, path)
        if self._is_named and _is_list(tree) and tree and self._is_label(tree[0]) and not name:
            is_one = _is_pair(tree) and (_is_number(tree[1]) or not self._has_label(tree[1]))
            return self.branch(tree[1] if is_one else tree[1:], path, tree[0])
        if isinstance(tree, Mapping) and self._is_named and tree.keys() & {"children", "value"}:
            return self._of_object(tree, path, name)
        if isinstance(tree, Mapping) and self._is_named and len(tree) == 1 and not name:
            ((key, below),) = tree.items()
            return self.branch(below, path, str(key))
        self._count += 1
        if self._count > MAX_NODES or len(path) > MAX_DEPTH:
            raise InputError(TOO_BIG if self._count > MAX_NODES else TOO_DEEP)
        if _is_number(tree) and (abs(tree) <= _LARGEST or abs(tree) == inf):
            return Branch(int(tree) if isinstance(tree, Integral) else float(tree) + 0, name=name)
        where = f"node {quoted(name)}" if name else _where(path)
        if isinstance(tree, Mapping) and tree and self._is_named:
            items = enumerate(tree.items())
            children = [self.branch(each, (*path, at), str(key)) for at, (key, each) in items]
            return self._inner(children, (), name)
        if _is_list(tree) and tree:
            odds = _odds_in(tree, where)
            parts = [each[1] for each in tree] if odds else tree
            children = [self.branch(each, (*path, at)) for at, each in enumerate(parts)]
            if isinstance(tree, list) and all(isinstance(each, tuple) for each in parts):
                children = [replace(child, is_a_pair=True) for child in children]
            return self._inner(children, odds, name)
        if _is_list(tree):
            raise malformed(f"{where} is empty, but every branch must end in a number")
        if _is_name(tree):
            raise malformed(f"{quoted(tree)} in the tree is not a number")
        raise malformed(f"{where} must be a list, or a number from -1e15 to 1e15")

    def _inner(self, children: list[Branch], odds: tuple[float, ...], name: str | None) -> Branch:
        """Return a node with these children. A name such as `min` also says who moves there."""
        kind = found[1].upper() if (found := _ROLE.fullmatch(name or "")) else ""
        role = self._roles.get(name or "", Player.__members__.get(kind))
        return Branch(None, tuple(children), odds, name, role)

    def _of_object(self, fields: Mapping[Any, Any], path: IndexPath, name: str | None) -> Branch:
        """Build a node that is written as an object, with fields such as `children` and `value`.

        An unknown field is refused, because it might have been meant to change the answer.
        """
        name = str(_first(fields, _NAME_KEYS) or name or "") or None
        where = f"node {quoted(name)}" if name else _where(path)
        if odd := fields.keys() - {"children", "value", *_NAME_KEYS, *_ROLE_KEYS, *_ODDS_KEYS}:
            known = "name, type, children, value and probability"
            raise InputError(f"{where} has {quoted(min(map(str, odd)))}; a node may have {known}")
        if not (children := fields.get("children")):
            return self.branch(fields.get("value"), path, name)
        found = self.branch(children, path, name)
        odds = [_first(c if isinstance(c, Mapping) else {}, _ODDS_KEYS) for c in children]
        if any(each is not None for each in odds):
            if fault := fault_in(odds) if all(map(_is_number, odds)) else "must all be numbers":
                raise InputError(f"the probabilities of {where} {fault}")
            found = replace(found, odds=tuple(odds))
        kind = str(_first(fields, _ROLE_KEYS) or "").upper()
        if kind not in (("", "CHANCE") if found.odds else ("", *Player.__members__)):
            raise InputError(
                f"the type of {where} must be max, min, or chance with a probability in each child"
            )
        return replace(found, role=Player.__members__.get(kind, found.role))

    def _is_label(self, thing: object) -> bool:
        """Say whether the first item of a list is that list's name.

        In a tree that is given as a dict, a name refers to one of the dict's entries instead.
        """
        return _is_name(thing) and not self._nodes

    def _has_label(self, thing: Any) -> bool:
        return _is_list(thing) and bool(thing) and self._is_label(thing[0])

    def _looked_up(self, name: str, path: IndexPath) -> Branch:
        """Build the branch that a name refers to, or raise if it is undefined or in a cycle."""
        if name in self._above:
            cycle = " → ".join(map(quoted, [*self._above[self._above.index(name) :], name][-8:]))
            raise InputError(f"node {quoted(name)} is under itself: {cycle}")
        if name not in self._nodes:
            parent = f", a child of {quoted(self._above[-1])}," if self._above else ""
            raise InputError(f"node {quoted(name)}{parent} has no children and no value")
        self._above.append(name)
        self._used.add(name)
        entry = self._nodes[name]
        found = self.branch([entry] if _is_name(entry) else entry, path, name)
        self._above.pop()
        return found


def _first(fields: Mapping[Any, Any], keys: Sequence[str]) -> Any:
    """Return the value of the first of `keys` that is among the fields, or else None."""
    return next((fields[key] for key in keys if key in fields), None)


def _names_in(tree: Any, depth: int) -> list[str]:
    if depth > 2 * MAX_DEPTH:
        raise InputError(TOO_DEEP)
    parts = tree.values() if isinstance(tree, Mapping) else tree if _is_list(tree) else ()
    return [tree] if _is_name(tree) else [n for part in parts for n in _names_in(part, depth + 1)]


def _where(path: IndexPath) -> str:
    """Return what an error message calls a node that has no name, such as `the tree at [0][2]`."""
    return "the tree" + "".join(f"[{index}]" for index in path).replace("[", " at [", 1)


def _odds_in(items: Sequence[Any], where: str) -> tuple[float, ...]:
    """Return the probabilities of a chance node's items, or an empty tuple for a player's node."""
    if not all(_is_pair(each) and _is_number(each[0]) and abs(each[0]) <= 1 for each in items):
        return ()
    odds = [float(probability) for probability, _ in items]
    if all(probability.is_integer() for probability in odds):
        return ()
    fault, has_branches = fault_in(odds), not all(_is_number(each[1]) for each in items)
    if not all(isinstance(each, tuple) for each in items):
        if has_branches and not fault:
            raise InputError(f"if {where} is a chance node, write each pair as (0.5, [2, 4])")
        return ()
    if fault and (has_branches or any(abs(value) > 1 for _, value in items)):
        raise InputError(f"the probabilities of {where} {fault}")
    return () if fault else tuple(odds)
