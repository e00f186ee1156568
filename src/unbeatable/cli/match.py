"""`unbeatable match` plays many games between two players, or among a class's bots."""

import json
from pathlib import Path
from random import Random
from typing import Any

import click

from unbeatable.audits.classes.roster import Roster, holds_many_files
from unbeatable.audits.conventions.convention import Options
from unbeatable.cli import options
from unbeatable.cli.matches import standings
from unbeatable.cli.matches.players import Terms, check_the_sandbox, checked_player, is_a_bot
from unbeatable.cli.matches.report import as_svg, as_text, record_of
from unbeatable.cli.matches.series import play_series, quickly_solved
from unbeatable.cli.matches.tournament import Entrant, Tournament
from unbeatable.cli.progress import Progress
from unbeatable.cli.reading.entry import Reading
from unbeatable.cli.reading.moves import after_moves
from unbeatable.cli.sources import one_position
from unbeatable.cli.terminal import interrupt_on_signals, note, say, say_file, wrapped
from unbeatable.engine.budget import checked_memory, checked_threads
from unbeatable.engine.chance import has_chance
from unbeatable.engine.errors import InputError
from unbeatable.engine.game import check_unfinished
from unbeatable.engine.opponent import engine_limits
from unbeatable.engine.words import quoted
from unbeatable.system.files import write_whole
from unbeatable.system.outputs import Kind

_FORMATS = "text", "json", "svg", "html"
_USUAL_GAMES = 100


@click.command()
@click.argument("a", default="medium", metavar="[A]")
@click.argument("b", required=False, metavar="[B]")
@options.game
@click.option(
    "--games",
    type=int,
    metavar="N",
    help=f"How many games each pair plays. [{_USUAL_GAMES}; in a tournament, enough for 40 each]",
)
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
    games: int | None,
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

    If A is a folder or a zip, all of its bots play one another. B may then add a built-in player,
    and a .html output has every game.

    \b
    Examples:
      unbeatable match random --games 10000
      unbeatable match mcts -g my_game.py -o fairness.svg
      unbeatable match my_bot.py medium -g connect4
      unbeatable match submissions.zip -g connect4 -o tournament.html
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
    if is_a_bot(a) and holds_many_files(Path(a)):
        text = _tournament(terms, games, checked_threads(threads), form, output)
    else:
        text = _series(
            terms, _USUAL_GAMES if games is None else games, checked_threads(threads), form
        )
    if output:
        write_whole(output, text)
        note(f"Wrote {output}")
    elif form == "text":
        _show(text)
    else:
        say_file(text)


def _series(terms: Terms, games: int, processes: int, form: str) -> str:
    """Play the games between two players, and return the report."""
    if form == "html":
        raise InputError("only a tournament has a page; for two players, write a .svg chart")
    if warning := check_the_sandbox(terms):
        note(warning)
    with Progress("Playing") as progress:

        def tell(done: int) -> None:
            progress.tell(f"{done:,} of {games:,} games")

        played = play_series(terms, games, processes, tell)
        record = record_of(terms, played, quickly_solved(terms))
    write = as_svg if form == "svg" else as_text
    return json.dumps(record) + "\n" if form == "json" else write(record)


def _tournament(
    terms: Terms, games: int | None, threads: int, form: str, output: str | None
) -> str:
    """Play a round-robin among the bots that player A holds, and return the report."""
    folder, guest = terms.players
    if form == "svg":
        raise InputError("a tournament has no chart; write a .html page")
    if guest != folder and is_a_bot(guest):
        raise InputError(f"only a built-in player can join a tournament; put {quoted(guest)} in it")
    with Roster(terms.assignment()) as roster:
        submissions = roster.submissions([folder], reports=[output] if output else [])
        if roster.left_out:
            note(f"Not played: {roster.left_out}")
        entrants = [Entrant(each.label or each.name, each) for each in submissions]
        entrants += [Entrant(guest, None)] if guest != folder else []
        tournament = Tournament(terms, roster, entrants)
        with interrupt_on_signals(), Progress("Playing") as progress:
            tournament.play(games, threads, progress.tell)
    record = standings.record_of(terms, tournament)
    if output:  # The table is worth seeing at once, whatever goes to the file.
        _show(standings.as_text(record))
    if form == "html":
        from unbeatable.cli.matches.page import as_html  # Only a page needs Jinja.

        return as_html(terms.start, tournament, record)
    return json.dumps(record) + "\n" if form == "json" else standings.as_text(record)


def _show(text: str) -> None:
    """Print a report, with the sentences at its end wrapped to the screen."""
    *tables, sentences = text.split("\n\n")
    say("\n\n".join([*tables, "\n".join(map(wrapped, sentences.splitlines()))]))
