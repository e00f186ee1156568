"""This module lays a tree out by the Reingold–Tilford algorithm.

Each parent is centred over its children, and branches stand as close together as they fit.
"""

from collections.abc import Collection, Mapping, Sequence
from math import ceil
from typing import NamedTuple

from unbeatable.trees.node import Node

Contour = list[tuple[float, float]]
"""A `Contour` gives a branch's left and right edges at each level, from its top node's centre."""


_WORTH_WRAPPING = 1.15
"""Leaves wrap only where that lets the tree be drawn this much larger."""


class Spot(NamedTuple):
    """A `Spot` says where a node is drawn within its level. `x` is the node's horizontal centre."""

    x: float
    row: int
    """This is the node's row within its level. Only the last level can have more than one row."""


def spots(
    levels: Sequence[Sequence[Node]],
    widths: Mapping[Node, float],
    gap: float,
    pitch: float,
    slide: tuple[float, float],
) -> dict[Node, Spot]:
    """Return the spot at which each node of a tree is drawn.

    Each parent's leaves wrap into the number of rows that best fills `slide`, which is a width and
    a height. `pitch` is the height of a level, in the same units as the widths and the slide.
    """
    root, leaves = levels[0][0], levels[-1]
    even = {**widths, **dict.fromkeys(leaves, max(widths[leaf] for leaf in leaves))}
    most = max((len(node.children) for node in levels[-2]), default=1) if levels[1:] else 1

    def wrapped(per_row: int) -> dict[Node, Spot]:
        move_indices = {c: at for node in levels[-2] for at, c in enumerate(node.children)}
        across = centres(
            root, even, gap, {leaf for leaf in leaves if move_indices[leaf] >= per_row}
        )
        found = {node: Spot(x, 0) for node, x in across.items()}
        for leaf in leaves:
            assert leaf.parent
            row, column = divmod(move_indices[leaf], per_row)
            found[leaf] = Spot(across[leaf.parent.children[column]], row)
        return found

    def scale(found: dict[Node, Spot]) -> float:
        width = max(spot.x + widths[node] / 2 for node, spot in found.items())
        height = pitch * (len(levels) + max(spot.row for spot in found.values()))
        return min(1, slide[0] / width, slide[1] / height)

    plain = {node: Spot(x, 0) for node, x in centres(root, widths, gap).items()}
    if scale(plain) * _WORTH_WRAPPING > 1:
        return plain
    choices = sorted({ceil(most / rows) for rows in range(2, 30)} - {1}, reverse=True)
    best = max(map(wrapped, choices), key=scale, default=plain)
    return best if scale(best) > scale(plain) * _WORTH_WRAPPING else plain


def centres(
    root: Node, widths: Mapping[Node, float], gap: float, left_out: Collection[Node] = ()
) -> dict[Node, float]:
    """Return the distance of each node's centre from the left edge of the tree.

    Siblings are at least `gap` apart, and cousins twice that. The nodes in `left_out` are ignored.
    """
    offsets: dict[Node, float] = {}

    def contour(node: Node) -> Contour:
        below: Contour = []
        shifts, children = [], [child for child in node.children if child not in left_out]
        for child in children:
            branch = contour(child)
            clashes = enumerate(zip(below, branch, strict=False))
            needed = (
                right - left + gap * (2 if at else 1) for at, ((_, right), (left, _)) in clashes
            )
            shifts.append(shift := max(needed, default=0))
            for at, (left, right) in enumerate(branch):
                start = below[at][0] if at < len(below) else left + shift
                below[at : at + 1] = [(start, right + shift)]
        middle = (shifts[0] + shifts[-1]) / 2 if shifts else 0
        offsets.update(zip(children, (shift - middle for shift in shifts), strict=True))
        half = widths[node] / 2
        return [(-half, half), *((left - middle, right - middle) for left, right in below)]

    found = {root: -min(left for left, _ in contour(root))}
    pending = [root]
    while pending:
        node = pending.pop()
        children = [child for child in node.children if child in offsets]
        found.update({child: found[node] + offsets[child] for child in children})
        pending += children
    return found
