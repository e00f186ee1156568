"""Fits users' text into a picture: printable, of a known width, and not too long."""

import textwrap
import unicodedata

_MOST_COLUMNS, _MOST_LINES = 40, 20
_WRAP_AT = 28


def printable(text: str) -> str:
    """One line with no control characters, which neither XML nor a terminal may be given."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else " " if c.isspace() else "?" for c in text)


def columns(text: str) -> int:
    """The width on a terminal, where an emoji or a Chinese character takes two columns."""
    if text.isascii():
        return len(text)
    wide = sum(unicodedata.east_asian_width(c) in "WF" for c in text)
    return len(text) + wide - sum(unicodedata.category(c) in ("Mn", "Me") for c in text)


def clipped(text: str, most: int = _MOST_COLUMNS) -> str:
    return printable(text if len(text) <= most else text[: most - 3] + "...")


def block(text: str) -> list[str]:
    """Text of several lines keeps its shape, and one long line is wrapped."""
    lines = text.expandtabs().strip("\n").splitlines()
    if len(lines) == 1:
        start = lines[0][: _WRAP_AT * _MOST_LINES * 2]
        lines = textwrap.wrap(start, _WRAP_AT, break_on_hyphens=False)
    if len(lines) > _MOST_LINES:
        lines = [*lines[: _MOST_LINES - 1], "..."]
    return [clipped(line.rstrip()) for line in lines]
