"""This module writes audits as one HTML page, which needs no other file and runs no script."""

from collections.abc import Sequence

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from unbeatable.audits.reports import content
from unbeatable.audits.reports.report import Audit
from unbeatable.engine.game import brief_text
from unbeatable.engine.words import printable
from unbeatable.trees.draw import svg
from unbeatable.trees.draw.board import labelled_board
from unbeatable.trees.draw.text import miniature


def as_html(audits: Sequence[Audit]) -> str:
    subject = audits[0].bot if len(audits) == 1 else f"{len(audits):,} bots"
    return _TEMPLATE.render(title=f"Audit of {subject}", audits=audits)


def _printable(value: object) -> object:
    """Take the control characters out of text. The template then escapes it."""
    return value if isinstance(value, Markup) else printable(str(value))


def _picture(frame: content.Frame) -> Markup:
    """Draw one board of a game as an `svg` element."""
    if view := frame.position.view():
        board = labelled_board(view, frame.latest)
    else:
        board = svg.typewritten(miniature(None, brief_text(frame.position)), 9)
    element = svg.tag(
        "svg",
        board.markup,
        width=board.width * 1.3,
        viewBox=f"0 0 {svg.number(board.width + 2)} {svg.number(board.height + 2)}",
        role="img",
        aria_label=str(frame.position),
    )
    return Markup(element)


_ENVIRONMENT = Environment(
    loader=PackageLoader(__package__, "."),
    autoescape=True,
    finalize=_printable,
    undefined=StrictUndefined,
    trim_blocks=True,
    keep_trailing_newline=True,
)
_ENVIRONMENT.tests["a"] = isinstance
_TEMPLATE = _ENVIRONMENT.get_template(
    "report.html.jinja", globals={"content": content, "picture": _picture}
)
