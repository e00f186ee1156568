"""`unbeatable match` plays many games between two players, and reports the results."""

import json
from random import Random
from typing import Any

import click

from unbeatable.audits.conventions.convention import Options
from unbeatable.cli import options
from unbeatable.cli.matches.players import Terms, check_the_sandbox, checked_player
from unbeatable.cli.matches.report import as_svg, as_text, record_of
from unbeatable.cli.matches.series import play_series, quickly_solved
from unbeatable.cli.progress import Progress
from unbeatable.cli.reading.entry import Reading
from unbeatable.cli.reading.moves import after_moves
from unbeatable.cli.sources import one_position
from unbeatable.cli.terminal import note, say, say_file, wrapped
from unbeatable.engine.budget import checked_memory, checked_threads
from unbeatable.engine.chance import has_chance
from unbeatable.engine.game import check_unfinished
from unbeatable.engine.opponent import engine_limits
from unbeatable.system.files import write_whole
from unbeatable.system.outputs import Kind

_FORMATS = "text", "json", "svg"


@click.command()
@click.argument("a", default="medium", metavar="[A]")
@click.argument("b", required=False, metavar="[B]")
@options.game
@click.option("--games", type=int, default=100, metavar="N", help="How many games. [100]")
@click.option(
    "--opening",
    type=click.IntRange(0),
    metavar="PLIES",
    help="Open each game with so many moves at random. [1; with chance, 0]",
)
@click.option("--position", metavar="POSITION", help="Start from this position.")
@options.moves
@click.option("--seed", type=int, metavar="N", help="Repeat a match that has no clock.")
@options.output("report", _FORMATS)
@options.engine_time("The most time for one move.")
@options.book
@options.depth
@options.memory()
@options.threads("How many games are played at once.")
@options.convention
@options.sandbox
def match(
    a: str,
    b: str | None,
    game: str | None,
    games: int,
    opening: int | None,
    position: str | None,
    moves: str,
    seed: int | None,
    form: str | None,
    output: str | None,
    as_json: bool,
    threads: int | None,
    **more: Any,
) -> None:
    """Play many games, to compare two players or to see if a game is fair.

    A player is easy, medium, unbeatable, random, mcts, or a bot's file or command. A is medium
    unless it is given, and B is the same as A.

    \b
    Examples:
      unbeatable match random --games 10000
      unbeatable match mcts -g my_game.py -o fairness.svg
      unbeatable match my_bot.py medium -g connect4
    """
    output, form = options.chosen_output(output, form, as_json, _FORMATS, Kind.MATCH, [a, b, game])
    limits = engine_limits(more.pop("time"), more.pop("depth"))
    checked_memory(more["memory"])
    start = after_moves(one_position(position, Reading(options.chosen_game(game))), moves, False)
    check_unfinished(start)
    terms = Terms(
        start,
        options.game_name(game),
        (checked_player(a), checked_player(b or a)),
        int(not has_chance(start)) if opening is None else opening,
        Random().randrange(1_000_000) if seed is None else seed,
        limits,
        options=Options(*(more.pop(name) for name in ("call", "shape", "marks", "numbering"))),
        **more,
    )
    if warning := check_the_sandbox(terms):
        note(warning)
    with Progress("Playing") as progress:

        def tell(done: int) -> None:
            progress.tell(f"{done:,} of {games:,} games")

        played = play_series(terms, games, checked_threads(threads), tell)
        record = record_of(terms, played, quickly_solved(terms))
    write = as_svg if form == "svg" else as_text
    text = json.dumps(record) + "\n" if form == "json" else write(record)
    if output:
        write_whole(output, text)
        note(f"Wrote {output}")
    elif form == "text":
        *table, sentences = text.split("\n\n")
        say("\n\n".join([*table, "\n".join(map(wrapped, sentences.splitlines()))]))
    else:
        say_file(text)
