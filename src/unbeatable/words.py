"""Text for people to read: plurals, lists, and users' text made printable and measured."""

import textwrap
from collections.abc import Sequence

_MOST_COLUMNS, _MOST_LINES = 40, 20
_WRAP_AT = 28
_ASCII = str.maketrans(
    dict.fromkeys("┌┐┬┴┼├┤└┘", "+")
    | {"─": "-", "│": "|", "↑": "^", "→": "->", "α": "alpha", "β": "beta", "∞": "inf"}
    | {"≈": "~", "≤": "<=", "≥": ">=", "╲": "\\", "╱": "/", "·": ".", "×": "x", "−": "-"}
)


def quoted(text: str, limit: int = 40) -> str:
    """Users' text as it may stand in a message: short, quoted, and with no control characters."""
    return repr(shortened(text, limit + 3))


def counted(number: int, noun: str, plural: str = "") -> str:
    """A number with its noun, as in `1 node` or `5,478 nodes`."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def extent(margin: float | None, plies: int | None) -> str:
    """Words for the margin and the length of a win or a loss, as in ` by 2 in 7 plies`."""
    by = f" by {abs(margin):g}" if margin else ""
    return f"{by} in {in_plies(plies)}" if plies else by


def in_plies(count: int) -> str:
    return counted(count, "ply", "plies")


def listed(names: Sequence[str], limit: int = 30, last: str = "") -> str:
    """Join up to `limit` names. A word in `last`, such as `or`, comes before the last name."""
    if len(names) > limit:
        names, last = [*names[:limit], f"{len(names) - limit:,} more"], last or "and"
    gap = "; " if any("," in name for name in names[:limit]) else ", "
    if last and len(names) > 1:
        return f"{gap.join(names[:-1])} {last} {names[-1]}"
    return gap.join(names)


def shortened(text: str, most: int = 300) -> str:
    """The text, cut to at most `most` characters, with `...` where it was cut."""
    return text if len(text) <= most else text[: most - 3] + "..."


def game_over(winner: str | None, manner: str) -> str:
    """The sentence for a finished game. `manner` follows the result, as ` by stalemate` does."""
    end = f"{winner} has won" if winner else "a draw"
    return f"The game is over: {end}{manner}."


def printable(text: str) -> str:
    """The text as one line with no control characters, which would spoil XML or a terminal."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else " " if c.isspace() else "?" for c in text)


def text_width(text: str) -> int:
    """The columns that text takes on a terminal: two for an emoji or a Chinese character."""
    if text.isascii():
        return len(text)
    from rich.cells import cell_len  # Most runs measure only ASCII, and are spared this import.

    return cell_len(text)


def padded(text: str, width: int) -> str:
    """The text with spaces after it, up to `width` columns."""
    return text + " " * (width - text_width(text))


def with_ascii_signs(text: str) -> str:
    """The text with ASCII in place of box drawing, arrows and mathematical signs."""
    return text.translate(_ASCII)


def clipped(text: str, most: int = _MOST_COLUMNS) -> str:
    """Users' text as a label: printable, and at most `most` characters long."""
    return printable(shortened(text, most))


def block(text: str) -> list[str]:
    """Users' text as a few short lines. Several lines keep their shape, and one is wrapped."""
    lines = text.expandtabs().strip("\n").splitlines()
    if len(lines) == 1:
        start = lines[0][: _WRAP_AT * _MOST_LINES * 2]
        lines = textwrap.wrap(start, _WRAP_AT, break_on_hyphens=False)
    if len(lines) > _MOST_LINES:
        lines = [*lines[: _MOST_LINES - 1], "..."]
    return [clipped(line.rstrip()) for line in lines]
