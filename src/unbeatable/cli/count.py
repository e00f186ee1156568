"""`unbeatable count` counts a game's positions, its complete games and the nodes of its tree."""

import sys
from collections import Counter
from decimal import Decimal
from typing import Any

import click

from unbeatable.cli import options
from unbeatable.cli.progress import Progress
from unbeatable.cli.reading.entry import Reading
from unbeatable.cli.reading.moves import after_moves
from unbeatable.cli.sources import one_position
from unbeatable.cli.terminal import faint, say, say_json
from unbeatable.engine import tablebase
from unbeatable.engine.budget import Budget
from unbeatable.engine.game import Game, Player, overrides, title_of, write_position
from unbeatable.engine.search.count import Census, Tally
from unbeatable.engine.words import in_plies, printable

_NAMES = {
    "positions": "positions",
    "up_to_symmetry": "up to symmetry",
    "terminal": "finished",
    "games": "games",
    "tree_nodes": "tree nodes",
}
_SCIENTIFIC_FROM = 10**24
"""From this size on, the report gives a count in scientific notation."""


@click.command(cls=options.TakesABoard)
@options.position
@options.game
@options.moves
@click.option("--by-ply", is_flag=True, help="Give the counts for each ply too.")
@options.depth
@options.time("Give up after this long.")
@options.memory()
@options.numpad
@options.as_json
def count(
    position: str | None,
    game: str | None,
    moves: str,
    by_ply: bool,
    depth: int | None,
    time: float | None,
    memory: float,
    numpad: bool,
    as_json: bool,
) -> None:
    """Count the positions, the games and the nodes of the game tree.

    POSITION is written as for `solve`. Without it, the count begins at the start of the game.

    \b
    Examples:
      unbeatable count
      unbeatable count --by-ply
      unbeatable count -g achi --json
      unbeatable count -g chess --depth 3
    """
    start = after_moves(one_position(position, Reading(options.chosen_game(game))), moves, numpad)
    with Progress("Counting"):
        census = tablebase.count(start, Budget(time), memory, depth, by_ply)
    if as_json:
        # A count may have more digits than Python will write by default.
        sys.set_int_max_str_digits(0)
        say_json(_record(start, census, depth, by_ply))
    else:
        say(_report(start, census, depth, by_ply))


def _counts(start: Game[Any], census: Census, tally: Tally) -> dict[str, int]:
    """Return a tally's counts by name, leaving out those that do not apply to this game."""
    counts = {"positions": tally.positions}
    if overrides(start, "key"):
        counts["up_to_symmetry"] = tally.up_to_symmetry
    counts["terminal"] = tally.terminal.total()
    if not census.endless:
        counts |= {"games": tally.games.total(), "tree_nodes": tally.tree_nodes}
    return counts


def _splits(census: Census) -> dict[str, Counter[int]]:
    """Return the counts that are broken down by winner, each under its name."""
    splits = {"terminal": census.whole.terminal}
    if not census.endless:
        splits["games"] = census.whole.games
    return splits


def _record(start: Game[Any], census: Census, depth: int | None, by_ply: bool) -> dict[str, Any]:
    """Return the fields that `--json` prints."""
    record: dict[str, Any] = {
        "game": start.game_name,
        "position": write_position(start),
        "depth": depth,
    }
    record |= _counts(start, census, census.whole)
    for name, split in _splits(census).items():
        wins = {start.player_name(player): split[player] for player in Player}
        record[f"{name}_by_winner"] = wins | {"draw": split[0]}
    if by_ply:
        plies = enumerate(census.plies)
        record["by_ply"] = [{"ply": ply} | _counts(start, census, tally) for ply, tally in plies]
    return record


def _report(start: Game[Any], census: Census, depth: int | None, by_ply: bool) -> str:
    """Return the counts as a table for people to read."""
    counts, splits = _counts(start, census, census.whole), _splits(census)
    within = f", within {in_plies(depth)}" if depth else ""
    lines = [f"From the position {title_of(start)}{within}", ""]
    width = max(len(_format_count(number)) for number in counts.values())
    for name, number in counts.items():
        line = f"{_NAMES[name]:<14}  {_format_count(number):>{width}}"
        if split := splits.get(name):
            wins = [
                f"{start.player_name(side)} wins {_format_count(split[side])}" for side in Player
            ]
            line += faint(f"  ({printable(', '.join(wins))}, drawn {_format_count(split[0])})")
        lines.append(line)
    if census.endless:
        lines += ["", "Positions can repeat, so games and tree nodes are endless without --depth."]
    if by_ply:
        rows = [["ply", *map(_NAMES.__getitem__, counts)]]
        for ply, tally in enumerate(census.plies):
            rows.append([str(ply), *map(_format_count, _counts(start, census, tally).values())])
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines += ["", *("  ".join(map(str.rjust, row, widths)) for row in rows)]
    return "\n".join(lines)


def _format_count(number: int) -> str:
    return f"{number:,}" if number < _SCIENTIFIC_FROM else f"about {Decimal(number):.3e}"
