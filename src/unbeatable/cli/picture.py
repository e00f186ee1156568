"""Draws a position as text."""

import sys
from collections.abc import Collection, Mapping, Sequence
from textwrap import indent
from typing import Any, NamedTuple

import click

from unbeatable.cli.terminal import has_unicode
from unbeatable.core.game import Game, Player
from unbeatable.core.view import Cell, View

_COLOURS: dict[int, str] = {Player.MAX: "cyan", Player.MIN: "magenta"}
_LARGEST_BOXED = 10


class _Frame(NamedTuple):
    """`top`, `middle` and `bottom` are each a rule's left end, joint and right end."""

    top: str
    middle: str
    bottom: str
    dash: str
    bar: str
    dot: str
    slopes: str


_UNICODE = _Frame("┌┬┐", "├┼┤", "└┴┘", "─", "│", "·", "╲╱")
_ASCII = _Frame("+++", "+++", "+++", "-", "|", ".", "\\/")


def faint(text: str) -> str:
    return click.style(text, dim=True)


def painted_name(position: Game[Any], player: Player) -> str:
    return click.style(position.player_name(player), fg=_COLOURS[player], bold=True)


def has_room_for_labels(position: Game[Any]) -> bool:
    view = position.view()
    return view is not None and view.has_room_for_labels()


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
    frame = _UNICODE if has_unicode(sys.stdout) else _ASCII
    boxed = max(len(view.columns), len(view.rows)) <= _LARGEST_BOXED
    lines = (_joined if view.edges else _boxed if boxed else _open)(view, texts, frame)
    return "\n".join(line.rstrip() for line in lines)


def _mark(cell: Cell, latest: bool) -> str:
    if not cell.mark:
        return ""
    colour = _COLOURS.get(cell.owner)
    if cell.decisive:
        return click.style(f"[{cell.mark}]", fg=colour, bold=True, reverse=True)
    return click.style(cell.mark, fg=colour, bold=True, underline=latest)


def _boxed(view: View, texts: Sequence[str], frame: _Frame) -> list[str]:
    width = max(3, *map(_width, [*texts, *view.columns])) | 1

    def heading(labels: Sequence[str]) -> str:
        return "     " + faint(" ".join(_centred(label, width) for label in labels).rstrip())

    def rule(corners: str) -> str:
        left, joint, right = corners[0], corners[1], corners[2]
        return "    " + faint(left + joint.join([frame.dash * width] * len(view.columns)) + right)

    lines = [heading(view.columns)]
    for index, (label, row) in enumerate(_rows(view, texts)):
        cells = ["", *(_centred(text, width) for text in row), ""]
        lines += [
            rule(frame.middle if index else frame.top),
            faint(f"{label:>3} ") + faint(frame.bar).join(cells),
        ]
    return [*lines, rule(frame.bottom), *([heading(view.footer)] if view.footer else [])]


def _joined(view: View, texts: Sequence[str], frame: _Frame) -> list[str]:
    """Points, with the lines between them."""
    cols, width = len(view.columns), max(3, *map(_width, texts)) | 1
    down, up = frame.slopes[0], frame.slopes[1]

    def edge(start: int, end: int, sign: str) -> str:
        return faint(sign) if (start, end) in view.edges else " " * len(sign)

    lines = ["     " + faint("   ".join(_centred(label, width) for label in view.columns).rstrip())]
    for row, (label, points) in enumerate(_rows(view, texts)):
        level, below = faint(f"{label:>3}  "), " " * 5
        for at, text in enumerate(points, row * cols):
            level += _centred(text or faint(frame.dot), width) + edge(at, at + 1, frame.dash * 3)
            slope = edge(at, at + cols + 1, down).strip() or edge(at + 1, at + cols, up)
            below += _centred(edge(at, at + cols, frame.bar), width) + _centred(slope, 3)
        lines += [level, below]
    return lines[:-1]


def _open(view: View, texts: Sequence[str], frame: _Frame) -> list[str]:
    width = max(map(_width, [*texts, *view.columns])) | 1

    def line(label: str, row: Sequence[str]) -> str:
        cells = (_centred(text or faint(frame.dot), width) for text in row)
        return faint(f"{label:>3} ") + " ".join(cells)

    heading = line("", [faint(label) for label in view.columns])
    return [heading, *(line(label, row) for label, row in _rows(view, texts))]


def _rows(view: View, texts: Sequence[str]) -> list[tuple[str, Sequence[str]]]:
    cols = len(view.columns)
    return [(label, texts[row * cols : (row + 1) * cols]) for row, label in enumerate(view.rows)]


def _width(text: str) -> int:
    return len(click.unstyle(text))


def _centred(text: str, width: int) -> str:
    gap = width - _width(text)
    return " " * ((gap + 1) // 2) + text + " " * (gap // 2)
