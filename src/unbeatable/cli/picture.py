"""Draws a position as text."""

from collections.abc import Collection, Mapping, Sequence
from textwrap import indent
from typing import Any

import click

from unbeatable.cli.terminal import faint
from unbeatable.core.drawing.lettering import columns
from unbeatable.core.game import Game, Player
from unbeatable.core.view import Cell, View

_COLOURS: dict[int, str] = {Player.MAX: "cyan", Player.MIN: "magenta"}
_LARGEST_BOXED = 10


def painted_name(position: Game[Any], player: Player) -> str:
    return click.style(position.player_name(player), fg=_COLOURS[player], bold=True)


def picture(
    position: Game[Any], labels: Mapping[str, str] | None = None, latest: Collection[int] = ()
) -> str:
    """The board, with a label in the cell of each move in `labels`, and some cells underlined."""
    view = position.view()
    if view is None:
        return indent(str(position), "    ")
    texts = [_mark(cell, index in latest) for index, cell in enumerate(view.cells)]
    for move, label in (labels or {}).items():
        texts[view.picks[move][-1]] = label
    boxed = max(len(view.columns), len(view.rows)) <= _LARGEST_BOXED
    lines = (_joined if view.edges else _boxed if boxed else _open)(view, texts)
    return "\n".join(line.rstrip() for line in lines)


def _mark(cell: Cell, latest: bool) -> str:
    if not cell.mark:
        return ""
    colour = _COLOURS.get(cell.owner)
    if cell.decisive:
        return click.style(f"[{cell.mark}]", fg=colour, bold=True, reverse=True)
    return click.style(cell.mark, fg=colour, bold=True, underline=latest)


def _boxed(view: View, texts: Sequence[str]) -> list[str]:
    width = max(3, *map(_width, [*texts, *view.columns])) | 1

    def heading(labels: Sequence[str]) -> str:
        return "     " + faint(" ".join(_centred(label, width) for label in labels).rstrip())

    def rule(corners: str) -> str:
        left, joint, right = tuple(corners)
        return "    " + faint(left + joint.join(["─" * width] * len(view.columns)) + right)

    lines = [heading(view.columns)]
    for index, (label, row) in enumerate(_rows(view, texts)):
        cells = ["", *(_centred(text, width) for text in row), ""]
        lines += [
            rule("├┼┤" if index else "┌┬┐"),
            faint(f"{label:>3} ") + faint("│").join(cells),
        ]
    return [*lines, rule("└┴┘"), *([heading(view.footer)] if view.footer else [])]


def _joined(view: View, texts: Sequence[str]) -> list[str]:
    """Points, with the lines between them."""
    cols, width = len(view.columns), max(3, *map(_width, texts)) | 1

    def edge(start: int, end: int, sign: str) -> str:
        return faint(sign) if (start, end) in view.edges else " " * len(sign)

    lines = ["     " + faint("   ".join(_centred(label, width) for label in view.columns).rstrip())]
    for row, (label, points) in enumerate(_rows(view, texts)):
        level, below = faint(f"{label:>3}  "), " " * 5
        for at, text in enumerate(points, row * cols):
            level += _centred(text or faint("·"), width) + edge(at, at + 1, "─" * 3)
            slope = edge(at, at + cols + 1, "╲").strip() or edge(at + 1, at + cols, "╱")
            below += _centred(edge(at, at + cols, "│"), width) + _centred(slope, 3)
        lines += [level, below]
    return lines[:-1]


def _open(view: View, texts: Sequence[str]) -> list[str]:
    width = max(map(_width, [*texts, *view.columns])) | 1

    def line(label: str, row: Sequence[str]) -> str:
        cells = (_centred(text or faint("·"), width) for text in row)
        return faint(f"{label:>3} ") + " ".join(cells)

    heading = line("", [faint(label) for label in view.columns])
    return [heading, *(line(label, row) for label, row in _rows(view, texts))]


def _rows(view: View, texts: Sequence[str]) -> list[tuple[str, Sequence[str]]]:
    cols = len(view.columns)
    return [(label, texts[row * cols : (row + 1) * cols]) for row, label in enumerate(view.rows)]


def _width(text: str) -> int:
    return columns(click.unstyle(text))


def _centred(text: str, width: int) -> str:
    gap = width - _width(text)
    return " " * ((gap + 1) // 2) + text + " " * (gap // 2)
