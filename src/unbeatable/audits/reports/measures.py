"""This module words what was measured of a bot: its algorithm, its depth and its strength."""

from collections.abc import Sequence

from unbeatable.audits.reports.report import Audit
from unbeatable.engine.result import Outcome
from unbeatable.engine.words import counted, in_plies, listed


def algorithm(audit: Audit) -> str:
    """Return some sentences on the bot's search, or "" if its calls showed nothing certain."""
    if not audit.searches:
        return "" if audit.searches is None else "No recursive search was seen."
    seen = {
        True: "It searches recursively, and leaves some moves out.",
        False: "It searches recursively, and was seen to try every move.",
        None: "It searches recursively. Its calls do not show whether it leaves moves out.",
    }[audit.prunes]
    if not (visits := audit._algorithm.visits):
        return seen
    cache = ""
    if audit.prunes is False and visits.visited < visits.plain:
        cache = " A cache, or a wrong test for the end of the game, can make its count the lower."
    return (
        f"{seen} From {visits.position} it visits {counted(visits.visited, 'position')}, to a "
        f"depth of {in_plies(visits.plies)}. Plain minimax visits {visits.plain:,}, and "
        f"alpha-beta, with the moves in their plain order, {visits.alpha_beta:,}.{cache}"
    )


def sight(audit: Audit) -> str:
    """Return some sentences on how far the bot sees, with the first position that it got wrong."""
    figures = audit._figures
    assert figures
    assert figures.sees_ahead is not None
    sees, miss = f"It sees {in_plies(figures.sees_ahead)} ahead", figures.first_miss
    if figures.has_passed_all:
        return f"{sees}, which is as far as it was tested."
    if not miss:
        return f"{sees}: it failed to move in a test position."
    best, plies = listed([miss.best, *miss.alternatives], 9, "or"), figures.sees_ahead + 1
    played = f"{sees}. In {miss.position} it plays {miss.played}"
    if miss.outcome is Outcome.WIN:
        return f"{played}, where {best} wins in {in_plies(plies)}."
    return f"{played}, which loses within {in_plies(plies)}, as {best} does not."


def score(audit: Audit) -> str:
    assert audit._figures
    games = counted(audit._figures.games, "game")
    return f"It scores {audit.strength:.0%} in {games} against the reference opponents."


def tallies(audit: Audit) -> list[list[str]]:
    """Return the table of the bot's results against each opponent, with a row of headings."""
    assert audit._figures
    rows = ([str(each) for each in tally] for tally in audit._figures.tallies)
    return [["opponent", "won", "drawn", "lost"], *rows]


def columns(audits: Sequence[Audit]) -> dict[str, list[str]]:
    """Return the columns of a class's table that have a figure for any bot, by their headings."""
    words = {True: "yes", False: "no", None: "-"}
    found = {
        "prunes": [words[audit.prunes] for audit in audits],
        "sees": ["-" if each.sees_ahead is None else str(each.sees_ahead) for each in audits],
        "strength": ["-" if each.strength is None else f"{each.strength:.0%}" for each in audits],
    }
    return {heading: cells for heading, cells in found.items() if {*cells} != {"-"}}
