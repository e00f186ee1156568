"""These functions fit text to a terminal or a picture: they measure it, pad it and wrap it."""

import sys
import textwrap
from unicodedata import combining, east_asian_width

from unbeatable.engine.words import clipped

_MOST_LINES = 20
_WRAP_AT = 28
_ASCII = str.maketrans(
    dict.fromkeys("┌┐┬┴┼├┤└┘╥╨╫╪╬╞╡", "+")
    | {"═": "=", "║": "#"}
    | {"─": "-", "│": "|", "↑": "^", "→": "->", "α": "alpha", "β": "beta", "∞": "inf"}
    | {"≈": "~", "≤": "<=", "≥": ">=", "╲": "\\", "╱": "/", "·": ".", "×": "x", "−": "-"}
)


def text_width(text: str) -> int:
    """Return the number of columns that a text takes on a terminal.

    An emoji or a Chinese character takes two.
    """
    if text.isascii():
        return len(text)
    if sys.platform == "emscripten":  # The app has no Rich, so it goes by Unicode's own tables.
        return sum(2 if east_asian_width(c) in "WF" else 1 for c in text if not combining(c))
    from rich.cells import cell_len  # Most runs measure only ASCII, and are spared this import.

    return cell_len(text)


def padded(text: str, width: int) -> str:
    """Return the text with spaces after it, up to `width` columns."""
    return text + " " * (width - text_width(text))


def with_ascii_signs(text: str) -> str:
    """Return the text with ASCII in place of box drawing, arrows and mathematical signs."""
    return text.translate(_ASCII)


def block(text: str) -> list[str]:
    """Turn a user's text into a few short lines.

    A text of several lines keeps its shape, and a text of one line is wrapped.
    """
    lines = text.expandtabs().strip("\n").splitlines()
    if len(lines) == 1:
        start = lines[0][: _WRAP_AT * _MOST_LINES * 2]
        lines = textwrap.wrap(start, _WRAP_AT, break_on_hyphens=False)
    if len(lines) > _MOST_LINES:
        lines = [*lines[: _MOST_LINES - 1], "..."]
    return [clipped(line.rstrip()) for line in lines]
