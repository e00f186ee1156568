"""Small pieces of the sentences that users read."""

from collections.abc import Sequence


def quoted(text: str, limit: int = 40) -> str:
    """Users' text as it may stand in a message: short, and with no control characters."""
    return repr(shortened(text, limit + 3))


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def extent(margin: float | None, plies: int | None) -> str:
    """What is known of a win or a loss, as in ` by 2 in 7 plies`."""
    return (f" by {abs(margin):g}" if margin else "") + (f" in {in_plies(plies)}" if plies else "")


def in_plies(count: int) -> str:
    return counted(count, "ply", "plies")


def listed(names: Sequence[str], limit: int = 30, last: str = "") -> str:
    """Up to so many names. With `last`, such as `or`, that word comes before the last one."""
    if len(names) > limit:
        names, last = [*names[:limit], f"{len(names) - limit:,} more"], last or "and"
    gap = "; " if any("," in name for name in names[:limit]) else ", "
    if last and len(names) > 1:
        return f"{gap.join(names[:-1])} {last} {names[-1]}"
    return gap.join(names)


def shortened(text: str, most: int = 300) -> str:
    return text if len(text) <= most else text[: most - 3] + "..."


def game_over(winner: str | None, manner: str) -> str:
    return f"The game is over: {f'{winner} has won' if winner else 'a draw'}{manner}."
