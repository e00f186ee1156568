"""This module draws a `View` of a board as SVG."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace

from unbeatable.engine.view import Cell, View, cells_in_play, colour_of
from unbeatable.engine.words import printable
from unbeatable.trees.draw.svg import (
    GREY,
    INK,
    PAPER,
    RULE,
    Drawing,
    document,
    paragraph,
    path,
    stack,
    tag,
    typewritten,
    words,
)
from unbeatable.trees.draw.widths import block

_CELL, _BETWEEN_POINTS = 20, 27
_COLOURS = {1: "#0b5cad", -1: "#b3420c", 0: INK}
_NAMED_COLOURS = {
    "red": "#c22222",
    "orange": "#b3420c",
    "yellow": "#9c7a00",
    "green": "#17753a",
    "blue": "#0b5cad",
    "purple": "#7433c4",
    "pink": "#c42a7f",
    "brown": "#77491f",
    "black": INK,
    "white": GREY,  # White itself would not show on the paper.
}
_LATEST, _DARK_SQUARE, _PIT = "#ffe9a3", "#dde2e7", "#f1f3f5"


def small_board(view: View, latest: Collection[int] = ()) -> Drawing:
    """Draw a board at the size for a node of a tree, with a tint on the `latest` cells."""
    side = max(len(view.columns), len(view.rows))
    drawing = _Board(view).drawing(latest, {})
    if view.edges or view.surface == "heaps":
        return drawing.scaled(0.85 if view.edges else 0.7)
    is_dense = side > 4 and view.surface != "pits"
    return drawing.scaled(0.8 if side <= 8 else 0.55) if is_dense else drawing


def labelled_board(
    view: View, tinted: Collection[int] = (), labels: Mapping[int, str] | None = None
) -> Drawing:
    """Draw a board with its coordinates, a tint on the `tinted` cells, and `labels` in cells."""
    board = _Board(view)
    return board.with_coordinates(board.drawing(tinted, labels or {}))


class _Board:
    """A `_Board` lays a view out in SVG's units, and draws its surface and its marks."""

    def __init__(self, view: View) -> None:
        self._view = view
        self._cols, self._rows = len(view.columns), len(view.rows)
        longest = max(len(cell.mark) for cell in view.cells)
        self._height = _BETWEEN_POINTS if view.edges else _CELL
        self._width = max(self._height, 7.5 * longest + 7)

    def _centre(self, index: int) -> tuple[float, float]:
        row, col = divmod(index, self._cols)
        return (col + 0.5) * self._width, (row + 0.5) * self._height

    def _square(self, index: int, fill: str) -> str:
        x, y = self._centre(index)
        width = self._width
        return tag(
            "rect",
            x=x - width / 2,
            y=y - self._height / 2,
            width=width,
            height=self._height,
            fill=fill,
        )

    def drawing(self, tinted: Collection[int], labels: Mapping[int, str]) -> Drawing:
        """Draw the surface, the marks and the labels, without the coordinates."""
        view = self._view
        surface = {"chequered": self._chequers, "pits": self._pits}.get(view.surface, self._lines)
        parts = [*surface(tinted)] if view.surface != "heaps" else []
        parts += [self._mark(index, cell) for index, cell in enumerate(view.cells) if cell.mark]
        parts += self._blocks()
        for x, y in map(self._centre, cells_in_play(view)):
            parts.append(tag("circle", cx=x, cy=y, r=2, fill=GREY))
        for index, text in labels.items():
            x, y = self._centre(index)
            parts.append(
                tag("circle", cx=x, cy=y, r=8.5, fill=_LATEST if index in tinted else PAPER)
            )
            parts.append(words(text, 7).centred_on(x, y))
        return Drawing(self._cols * self._width, self._rows * self._height, "".join(parts))

    def _lines(self, tinted: Collection[int]) -> Iterator[str]:
        """Yield the SVG for the lines between the cells, or for the lines that join the points."""
        steps: list[str | float] = []
        for start, end in sorted(self._view.edges):
            steps += "M", *self._centre(start), "L", *self._centre(end)
        if not self._view.edges:
            yield from (self._square(index, _LATEST) for index in tinted)
            for col in range(1, self._cols):
                steps += "M", col * self._width, 0, "v", self._rows * self._height
            has_slots = self._view.surface == "slots"
            for row in () if has_slots else range(1, self._rows):
                steps += "M", 0, row * self._height, "h", self._cols * self._width
            if has_slots:
                steps += "M", 0, 0, "v", self._rows * self._height, "h", self._cols * self._width
                steps += "V", 0
        yield path(*steps, stroke=GREY if self._view.edges else RULE)
        for index, cell in enumerate(self._view.cells if self._view.edges else ()):
            x, y = self._centre(index)
            fill = _LATEST if index in tinted else PAPER if cell.mark else GREY
            yield tag("circle", cx=x, cy=y, r=2 if fill == GREY else 8.5, fill=fill)

    def _blocks(self) -> Iterator[str]:
        """Yield the SVG for the lines between the blocks, and for the large marks over them."""
        if not self._view.blocks:
            return
        cols, rows = self._view.blocks
        steps: list[str | float] = []
        for col in range(cols, self._cols, cols):
            steps += "M", col * self._width, 0, "v", self._rows * self._height
        for row in range(rows, self._rows, rows):
            steps += "M", 0, row * self._height, "h", self._cols * self._width
        yield path(*steps, stroke=INK, stroke_width=1.6)
        for index, cell in enumerate(self._view.block_marks):
            if cell.mark:
                row, col = divmod(index, self._cols // cols)
                x, y = (col + 0.5) * cols * self._width, (row + 0.5) * rows * self._height
                place = f"translate({x:g} {y:g}) scale({1.3 * min(cols, rows):g})"
                mark = self._mark_at(0, 0, replace(cell, decisive=False))
                yield tag("g", mark, transform=place, opacity=0.8 if cell.decisive else 0.45)

    def _chequers(self, tinted: Collection[int]) -> Iterator[str]:
        steps: list[str | float] = []
        for row in range(self._rows):
            for col in range(1 - row % 2, self._cols, 2):
                steps += (
                    "M",
                    col * self._width,
                    row * self._height,
                    "h",
                    self._width,
                    "v",
                    self._height,
                )
                steps += "h", -self._width, "z"
        yield path(*steps, fill=_DARK_SQUARE)
        yield from (self._square(index, _LATEST) for index in tinted)
        width, height = self._cols * self._width, self._rows * self._height
        yield tag("rect", width=width, height=height, fill="none", stroke=RULE)

    def _pits(self, tinted: Collection[int]) -> Iterator[str]:
        for index, cell in enumerate(self._view.cells):
            if cell.mark:
                x, y, height = self._pit(index)
                yield tag(
                    "rect",
                    x=x - self._width / 2 + 1,
                    y=y - height / 2 + 1,
                    width=self._width - 2,
                    height=height - 2,
                    rx=9,
                    fill=_LATEST if index in tinted else _PIT,
                    stroke=RULE,
                )

    def _pit(self, index: int) -> tuple[float, float, float]:
        """Return the x and y of a pit's centre, and the pit's height.

        A pit that is alone in its column is a store, and fills the column.
        """
        x, y = self._centre(index)
        column = self._view.cells[index % self._cols :: self._cols]
        if sum(bool(cell.mark) for cell in column) == 1:
            return x, self._rows * self._height / 2, self._rows * self._height
        return x, y, self._height

    def _mark(self, index: int, cell: Cell) -> str:
        x, y = self._pit(index)[:2] if self._view.surface == "pits" else self._centre(index)
        return self._mark_at(x, y, cell)

    def _mark_at(self, x: float, y: float, cell: Cell) -> str:
        named = colour_of(self._view, cell.owner)
        colour = _NAMED_COLOURS[named] if named else _COLOURS[cell.owner]
        backing = ""
        if cell.decisive:
            fill = _LATEST if cell.figure else colour
            backing = tag(
                "rect", x=x - 9, y=y - 9, width=18, height=18, rx=4, fill=fill, stroke=colour
            )
            colour = PAPER
        if cell.figure:
            return backing + words(cell.figure, 17).centred_on(x, y - 0.3)
        stroke: dict[str, str | float] = {
            "stroke": colour,
            "stroke_width": 2.2,
            "stroke_linecap": "round",
        }
        reach = 5 if cell.mark.isupper() else 2.8
        if cell.mark in ("X", "x"):
            left, right, top, bottom = x - reach, x + reach, y - reach, y + reach
            cross = "M", left, top, "L", right, bottom, "M", right, top, "L", left, bottom
            return backing + path(*cross, **stroke)
        if cell.mark in ("O", "o"):
            return backing + tag("circle", cx=x, cy=y, r=reach + 0.5, fill="none", **stroke)
        if cell.mark == "I":
            return backing + path("M", x, y - 6.5, "v", 13, **stroke)
        return backing + words(cell.mark, 11, colour, bold=True).centred_on(x, y - 0.3)

    def with_coordinates(self, board: Drawing) -> Drawing:
        """Return a drawn board with the labels of its rows and columns round it."""
        view, margin = self._view, 11

        def heading(labels: Sequence[str], y: float) -> Iterator[str]:
            for col, label in enumerate(labels):
                yield words(label, 6, GREY).centred_on(margin + self._centre(col)[0], y)

        parts = [*heading(view.columns, margin / 2), board.at(margin, margin)]
        parts += heading(view.footer, board.height + 1.5 * margin)
        for row, label in enumerate(view.rows):
            parts.append(
                words(label, 6, GREY).centred_on(margin / 2, margin + (row + 0.5) * self._height)
            )
        height = board.height + margin * (2 if view.footer else 1)
        return Drawing(board.width + margin, height, "".join(parts))


def captioned_board(
    view: View | None,
    text: str,
    captions: Sequence[str],
    tinted: Collection[int] = (),
    labels: Mapping[int, str] | None = None,
) -> str:
    """Return an SVG document with a board over its captions. With no view, it shows `text`."""
    if view is None:
        picture = typewritten(block(text), 14)
    else:
        picture = labelled_board(view, tinted, labels)
        picture = picture.scaled(max(1.2, min(2.4, 320 / picture.width)))
        captions = [*filter(None, [printable(view.status)]), *captions]
    lines = [paragraph(caption, 14, max(picture.width, 420)) for caption in captions]
    return document(stack([picture, *lines], 6, centred=False), text, " ".join(captions))
