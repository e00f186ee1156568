"""Fits users' text into a picture: printable, of a known width, and not too long."""

import textwrap
import unicodedata

from unbeatable.core.words import shortened

_MOST_COLUMNS, _MOST_LINES = 40, 20
_WRAP_AT = 28
_ASCII = str.maketrans(
    dict.fromkeys("┌┐┬┴┼├┤└┘", "+")
    | {"─": "-", "│": "|", "↑": "^", "→": "->", "α": "alpha", "β": "beta", "∞": "inf"}
    | {"≈": "~", "≤": "<=", "≥": ">=", "╲": "\\", "╱": "/", "·": ".", "×": "x", "−": "-"}
)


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


def padded(text: str, width: int) -> str:
    return text + " " * (width - columns(text))


def with_ascii_signs(text: str) -> str:
    return text.translate(_ASCII)


def clipped(text: str, most: int = _MOST_COLUMNS) -> str:
    return printable(shortened(text, most))


def block(text: str) -> list[str]:
    """Text of several lines keeps its shape, and one long line is wrapped."""
    lines = text.expandtabs().strip("\n").splitlines()
    if len(lines) == 1:
        start = lines[0][: _WRAP_AT * _MOST_LINES * 2]
        lines = textwrap.wrap(start, _WRAP_AT, break_on_hyphens=False)
    if len(lines) > _MOST_LINES:
        lines = [*lines[: _MOST_LINES - 1], "..."]
    return [clipped(line.rstrip()) for line in lines]
