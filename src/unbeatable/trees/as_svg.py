"""This module draws a tree as one SVG document.

Whatever a colour shows is also shown by a shape, a line's weight or a word.
"""

from functools import lru_cache
from itertools import chain

from unbeatable.engine.contract import checked_view
from unbeatable.engine.game import Player
from unbeatable.trees.captions import LINES, Captions, captions_of
from unbeatable.trees.draw import svg
from unbeatable.trees.draw.board import small_board
from unbeatable.trees.draw.svg import GREY, INK, PAPER, RULE, Drawing, path, row, stack, tag, words
from unbeatable.trees.graph import CHANCE
from unbeatable.trees.layout import spots
from unbeatable.trees.node import Node
from unbeatable.trees.trace import Trace

_GAP, _DROP, _STUB = 10, 52, 13
_BAND, _BAND_MARGIN = "#f3f5f7", 9
_ROW_DROP = 2 * _STUB + _GAP
_SLIDE = 1160, 560
"""A slide of 1280 by 720 has this much room for the tree, after its labels and sentences."""
_NARROWEST, _WIDEST_PROSE = 600, 1240

_CHOSEN, _REPEAT = "#1a7f37", "#7a35d8"

_PADDING = 6
_NOTHING = Drawing(0, 0)


def as_svg(trace: Trace, sentences: list[str]) -> str:
    """Return an SVG document with a searched tree, its title, the sentences and a legend."""
    captions = captions_of(trace)
    tree = _Picture(trace, captions).drawing()
    width = min(tree.width, _WIDEST_PROSE)
    chance_sign = ", and chance at ○" if trace.has_chance else ""
    signs = (
        f"{captions.about_the_choice(LINES)} MAX moves at ▲, and MIN at ▽{chance_sign}.".lstrip()
    )
    legend = " ".join([*captions.legend(), signs if trace.root.children else ""])
    parts = [
        words(captions.title, 16, bold=True, anchor="start"),
        tree,
        stack([svg.paragraph(each, 14, width) for each in sentences], 3, centred=False),
        svg.paragraph(legend, 12, width, GREY),
    ]
    return svg.document(stack(parts, 12, centred=False), captions.title, " ".join(sentences))


class _Picture:
    """A `_Picture` positions a tree's nodes, and draws its levels and its edges."""

    def __init__(self, trace: Trace, captions: Captions) -> None:
        self._trace = trace
        maker = _Cards(trace, captions)
        self._cards = {node: maker.of(node) for node in trace.nodes}
        self._labels = [_label(captions.level(level)) for level in trace.levels]
        self._left = max(label.width for label in self._labels) + 3 * _GAP
        widths = {node: card.width for node, card in self._cards.items()}
        heights = [max(self._cards[node].height for node in level) for level in trace.levels]
        self._spots = spots(trace.levels, widths, _GAP, heights[-1] + _ROW_DROP, _SLIDE)
        self._anchors: dict[Node, tuple[float, float]] = {}
        """This maps each node to the coordinates of the middle of its top edge."""
        self._captions, top = captions, float(_BAND_MARGIN)
        for level, height in zip(trace.levels, heights, strict=True):
            for node in level:
                x, row = self._spots[node]
                self._anchors[node] = self._left + x, top + row * (height + _ROW_DROP)
            top += height + _DROP
        self._half_a_leaf = max(widths[leaf] for leaf in trace.levels[-1]) / 2

    def _bottom(self, node: Node) -> float:
        """Return the y coordinate of the bottom of a node's card."""
        return self._anchors[node][1] + self._cards[node].height

    def drawing(self) -> Drawing:
        trace, cards, anchors = self._trace, self._cards, self._anchors
        width = max(anchors[node][0] + cards[node].width / 2 for node in cards) + _GAP
        spare, width = max(0, _NARROWEST - width), max(width, _NARROWEST)
        parts = []
        for level, label in zip(trace.levels, self._labels, strict=True):
            top, foot = anchors[level[0]][1], max(map(self._bottom, level))
            y, height = top - _BAND_MARGIN, foot - top + 2 * _BAND_MARGIN
            parts.append(svg.tag("rect", y=y, width=width, height=height, rx=8, fill=_BAND))
            parts.append(label.at(_GAP, top + (cards[level[0]].height - label.height) / 2))
        # The lines that matter most are drawn last, on top of the others.
        edges = sorted(trace.nodes[1:], key=lambda n: (n in trace.chosen, n.rises, bool(n.finding)))
        boxes = (
            card.at(anchors[n][0] - card.width / 2, anchors[n][1]) for n, card in cards.items()
        )
        lines = chain(map(self._edge, edges), map(self._repetition_arrow, trace.nodes))
        marks = filter(None, chain(lines, boxes, map(self._odds, trace.nodes)))
        tree = Drawing(width - spare, foot, "\n".join(marks))
        return Drawing(width, foot + _BAND_MARGIN, "\n".join([*parts, tree.at(spare / 2, 0)]))

    def _edge(self, node: Node) -> str:
        """Return the SVG for the line from a node's parent to the node.

        The line has an arrowhead if the parent takes the node's value.
        """
        assert node.parent
        (x, y), (above, _) = self._anchors[node], self._anchors[node.parent]
        start, bend = self._bottom(node.parent), y - _STUB
        first_x, first_y = self._anchors[node.parent.children[0]]
        route: tuple[str | float, ...] = "M", above, start, "V", first_y - _DROP + _BAND_MARGIN / 2
        if not self._spots[node.parent.children[-1]].row:
            route += "L", x, bend, "V", y
        else:  # Leaves in rows hang from a trunk, which goes down on their left.
            route += "V", first_y - _STUB - 5
            if self._spots[node].row:
                route += "H", first_x - self._half_a_leaf - _GAP * 0.7, "V", bend - 5
            route += "H", x, "V", y
        chosen = node in self._trace.chosen
        colour = _CHOSEN if chosen else INK if node.rises else GREY if node.finding else RULE
        line = path(
            *route,
            stroke=colour,
            stroke_width=3.5 if chosen else 1.4 if node.rises else 1,
            stroke_linejoin="round",
            stroke_dasharray=None if node.finding else "4 4",
        )
        if not node.rises:
            return line
        half = 7 if chosen else 4.5
        return line + path("M", x, bend - 1, "l", half, 10, "h", -2 * half, "z", fill=colour)

    def _odds(self, node: Node) -> str:
        """Return the SVG that labels the edge into a node with its probability, if it has one."""
        (x, y), text = self._anchors[node], words(self._captions.odds(node), 12)
        return text.at(x + 3, y - text.height)

    def _repetition_arrow(self, node: Node) -> str:
        """Return the SVG for a dotted arrow from a node to the ancestor that it repeats, if any."""
        if not (target := node.repeats):
            return ""
        side = 1 if self._anchors[node][0] >= self._anchors[target][0] else -1
        (x, y), (to_x, to_y) = (
            (self._anchors[n][0] + side * self._cards[n].width / 2, self._anchors[n][1] + 16)
            for n in (node, target)
        )
        bend = x + side * _GAP
        curve = "M", x, y, "C", bend, y, bend + side * _GAP, to_y, to_x + side * 8, to_y
        head = path("M", to_x, to_y, "l", side * 9, -4, "v", 8, "z", fill=_REPEAT)
        line = path(*curve, stroke=_REPEAT, stroke_width=1.4, stroke_dasharray="2 3")
        return tag("g", line + head, data_repeats=target.id)


def _label(lines: list[str]) -> Drawing:
    return stack(words(text, 12 if at else 14, bold=not at) for at, text in enumerate(lines))


class _Cards:
    """A `_Cards` object draws each node as a card with its id, move, board and value."""

    def __init__(self, trace: Trace, captions: Captions) -> None:
        self._trace, self._captions = trace, captions
        self._view = lru_cache(maxsize=64)(checked_view)

    def of(self, node: Node) -> Drawing:
        return self._framed(node, self._content(node))

    def _content(self, node: Node) -> Drawing:
        captions = self._captions
        heading = [words(node.id, 12, GREY), words(captions.move(node), 12, bold=True)]
        value, at, end = _typeset(captions.value(node)).partition("@")
        notes = [*map(_typeset, captions.window(node)), captions.twins(node), captions.status(node)]
        parts = [
            row(heading, 5),
            self._board(node),
            row(
                [
                    _marker(captions.role(node)),
                    words(value, 16, bold=True),
                    words(at + end, 12, GREY),
                ],
                2,
            ),
            stack(words(note, 12, GREY) for note in notes if note),
        ]
        return stack([part for part in parts if part.width], 3)

    def _board(self, node: Node) -> Drawing:
        if not (view := self._view(node.position)):
            return svg.typewritten(self._captions.board(node), 12)
        before = self._view(node.parent.position) if node.parent else None
        pairs = enumerate(zip(before.cells if before else (), view.cells, strict=False))
        return small_board(
            view, [at for at, (old, new) in pairs if new.owner not in (0, old.owner)]
        )

    def _framed(self, node: Node, content: Drawing) -> Drawing:
        width, height = content.width + 2 * _PADDING, content.height + 2 * _PADDING
        chosen = node in self._trace.chosen
        frame = tag(
            "rect",
            width=width,
            height=height,
            rx=7,
            fill=PAPER if node.finding else "none",
            stroke=_CHOSEN if chosen else GREY if node.finding else RULE,
            stroke_width=3 if chosen else 1,
            stroke_dasharray=None if node.finding else "4 3",
        )
        inside = content.at(_PADDING, _PADDING)
        inside = inside if node.finding else tag("g", inside, opacity=0.7)
        return Drawing(width, height, tag("g", frame + inside, data_node=node.id))


def _marker(role: str) -> Drawing:
    """Draw the textbook's sign for a role: ▲ for MAX, ▽ for MIN, and a circle for chance."""
    if role == CHANCE:
        return Drawing(14, 14, tag("circle", cx=7, cy=7, r=6, fill=PAPER, stroke=INK))
    if not role:
        return _NOTHING
    base, tip, fill = (10, 0, INK) if role == Player.MAX.name else (0, 10, PAPER)
    shape = svg.path("M", 0.5, base, "H", 11.5, "L", 6, tip, "z", fill=fill, stroke=INK)
    return Drawing(12, 10, shape)


def _typeset(text: str) -> str:
    """Return a value's text with true minus signs, and with spaces round its arrows."""
    return text.replace("-", "−").replace("→", " → ")
