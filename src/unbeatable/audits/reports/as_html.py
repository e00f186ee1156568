"""Audits as one page, which needs no other file and runs no script."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from unbeatable.audits.findings import Audit
from unbeatable.audits.reports import summary
from unbeatable.audits.reports.feedback import (
    Code,
    Frame,
    Heading,
    Part,
    feedback,
    headline,
)
from unbeatable.core.drawing import svg
from unbeatable.core.drawing.board import labelled_board
from unbeatable.core.drawing.miniature import miniature
from unbeatable.core.drawing.svg import escaped

_POLICY = "default-src 'none'; style-src 'unsafe-inline'"


def _element(name: str, *content: str, **attributes: str) -> str:
    return svg.tag(name, "".join(content), **attributes)


def as_html(audits: Sequence[Audit]) -> str:
    title = f"Audit of {audits[0].bot if len(audits) == 1 else f'{len(audits):,} bots'}"
    body = [_element("h1", escaped(title))]
    if len(audits) > 1:
        body += _overview(audits)
    body += [_section(number, audit) for number, audit in enumerate(audits, 1)]
    style = Path(__file__).with_name("page.css").read_text("ascii")
    return "\n".join(
        [
            '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">',
            '<meta name="viewport" content="width=device-width, initial-scale=1">',
            f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">',
            _element("title", escaped(title)),
            _element("style", style),
            _element("main", "\n".join(body)),
            "</html>\n",
        ]
    )


def _badge(text: str) -> str:
    return _element("span", escaped(text), class_=f"badge {text.replace(' ', '-')}")


def _table(headings: Iterable[str], rows: Iterable[Iterable[str]]) -> str:
    """The rows hold markup."""
    head = _element("tr", *(_element("th", escaped(text), scope="col") for text in headings))
    body = [_element("tr", *(_element("td", cell) for cell in row)) + "\n" for row in rows]
    return _element("div", _element("table", head, *body), class_="scrolls", tabindex="0")


def _overview(audits: Sequence[Audit]) -> list[str]:
    counts = summary.by_result(audits).items()
    tiles = (_element("li", _element("b", f"{count:,}"), _badge(name)) for name, count in counts)
    parts = [_element("ul", *tiles, class_="totals")]
    if kinds := summary.by_mistake(audits):
        parts.append(_element("h2", "Totals by mistake"))
        parts.append(_table(["mistake", "bots"], ([escaped(k), f"{n:,}"] for k, n in kinds)))
    headings, *rows = summary.table(audits)
    linked = (
        [_element("a", escaped(bot), href=f"#bot-{number}"), _badge(result), *map(escaped, rest)]
        for number, (bot, result, *rest) in enumerate(rows, 1)
    )
    return [*parts, _element("h2", "All bots"), _table(headings, linked)]


def _section(number: int, audit: Audit) -> str:
    title = _element("h2", escaped(audit.bot), " ", _badge(audit.result))
    parts = [title, _element("p", escaped(headline(audit))), *map(_part, feedback(audit))]
    return _element("section", "\n".join(parts), id=f"bot-{number}")


def _part(part: Part) -> str:
    if isinstance(part, Heading):
        return _element("h3", escaped(part.text))
    if isinstance(part, Code):
        return _element("pre", "\n".join(map(escaped, part.text.split("\n"))))
    if isinstance(part, list):
        return _element("div", *map(_figure, part), class_="game")
    return _element("p", escaped(part))


def _figure(frame: Frame) -> str:
    if view := frame.position.view():
        board = labelled_board(view, frame.latest)
    else:
        board = svg.typewritten(miniature(frame.position), 9)
    picture = svg.tag(
        "svg",
        board.markup,
        width=board.width * 1.3,
        viewBox=f"0 0 {svg.number(board.width + 2)} {svg.number(board.height + 2)}",
        role="img",
        aria_label=str(frame.position),
    )
    caption = _element("figcaption", escaped(frame.caption))
    return _element("figure", caption, picture, class_="mistake" if frame.is_mistake else "")
