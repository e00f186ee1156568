"""These functions help to write sentences: plurals, lists, and users' text made printable."""

from collections.abc import Sequence

_MOST_COLUMNS = 40
"""By default, a label has at most this many characters."""


def quoted(text: str, limit: int = 40) -> str:
    """Return a user's text for a message: shortened, quoted, and with no control characters."""
    return repr(shortened(text, limit + 3))


def counted(number: int, noun: str, plural: str = "") -> str:
    """Return a number with its noun, as in `1 node` or `5,478 nodes`."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def extent(margin: float | None, plies: int | None, for_a_player: bool = False) -> str:
    """Return a phrase for the margin and length of a win or a loss, as in ` by 2 in 7 plies`.

    A player knows a ply as a move, and is told ` by 2 in 7 moves`.
    """
    by = f" by {abs(margin):g}" if margin else ""
    if not plies:
        return by
    return f"{by} in {counted(plies, 'move') if for_a_player else in_plies(plies)}"


def in_plies(count: int) -> str:
    """Return a number of plies with its noun, as in `1 ply` or `7 plies`."""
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
    """Return the text cut to at most `most` characters, with `...` at the end if it was cut."""
    return text if len(text) <= most else text[: most - 3] + "..."


def game_over(winner: str | None, manner: str) -> str:
    """Return the sentence that announces a finished game. `winner` is None for a draw.

    `manner` is a phrase to follow the result, such as ` by stalemate`.
    """
    end = f"{winner} has won" if winner else "a draw"
    return f"The game is over: {end}{manner}."


def printable(text: str) -> str:
    """Return the text on one line, without control characters that spoil XML or a terminal."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else " " if c.isspace() else "?" for c in text)


def clipped(text: str, most: int = _MOST_COLUMNS) -> str:
    """Return a user's text for use as a label: printable, and at most `most` characters long."""
    return printable(shortened(text, most))
