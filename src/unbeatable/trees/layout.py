"""A Reingold–Tilford layout: each parent over its children, and branches as close as they fit."""

from collections.abc import Mapping

from unbeatable.trees.node import Node

Contour = list[tuple[float, float]]
"""The left and right edge of a branch at each of its levels, from the centre of its top node."""


def centres(root: Node, widths: Mapping[Node, float], gap: float) -> dict[Node, float]:
    """The middle of each node, from the left edge of the tree. Cousins get twice the gap."""
    offsets: dict[Node, float] = {}

    def contour(node: Node) -> Contour:
        below: Contour = []
        shifts = []
        for child in node.children:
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
        offsets.update(zip(node.children, (shift - middle for shift in shifts), strict=True))
        half = widths[node] / 2
        return [(-half, half), *((left - middle, right - middle) for left, right in below)]

    found = {root: -min(left for left, _ in contour(root))}
    pending = [root]
    while pending:
        node = pending.pop()
        found.update({child: found[node] + offsets[child] for child in node.children})
        pending += node.children
    return found
