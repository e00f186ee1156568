"""This module writes audits as one HTML page, which needs no other file and runs no script."""

from collections.abc import Collection, Sequence
from functools import cache
from typing import Any

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined, Template
from markupsafe import Markup

from unbeatable.audits.reports import content
from unbeatable.audits.reports.report import Audit
from unbeatable.engine.contract import checked_view
from unbeatable.engine.game import Game, brief_text
from unbeatable.engine.words import printable
from unbeatable.trees.draw import svg
from unbeatable.trees.draw.board import labelled_board
from unbeatable.trees.draw.text import miniature


def as_html(audits: Sequence[Audit]) -> str:
    subject = audits[0].bot if len(audits) == 1 else f"{len(audits):,} bots"
    return template(__package__, "report.html.jinja").render(
        title=f"Audit of {subject}", audits=audits, content=content, picture=board_picture
    )


def _printable(value: object) -> object:
    """Take the control characters out of text. The template then escapes it."""
    return value if isinstance(value, Markup) else printable(str(value))


def board_picture(position: Game[Any], latest: Collection[int], label: str) -> Markup:
    """Draw a position as an `svg` element, with a tint on the `latest` cells."""
    if view := checked_view(position):
        board = labelled_board(view, latest)
    else:
        board = svg.typewritten(miniature(None, brief_text(position)), 9)
    element = svg.tag(
        "svg",
        board.markup,
        width=board.width * 1.3,
        viewBox=f"0 0 {svg.number(board.width + 2)} {svg.number(board.height + 2)}",
        role="img",
        aria_label=label,
    )
    return Markup(element)


@cache
def template(package: str, name: str) -> Template:
    """Return a package's template, which escapes all text and may include `report.css`."""
    environment = Environment(
        loader=ChoiceLoader([PackageLoader(each, ".") for each in (package, __package__)]),
        autoescape=True,
        finalize=_printable,
        undefined=StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    environment.tests["a"] = isinstance
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return environment.get_template(name)
