"""`unbeatable book` proves every position of an opening, and keeps the results in a file."""

import click

from unbeatable.cli import options
from unbeatable.cli.progress import Progress, resumable
from unbeatable.cli.reading.entry import Reading
from unbeatable.cli.reading.moves import after_moves
from unbeatable.cli.sources import one_position
from unbeatable.cli.terminal import say
from unbeatable.engine.budget import checked_memory, checked_threads, checked_time
from unbeatable.engine.game import check_unfinished
from unbeatable.engine.words import counted, printable
from unbeatable.proofs.book import Book


@click.command(cls=options.TakesABoard)
@click.argument("file", metavar="FILE")
@options.position
@options.game
@options.moves
@click.option(
    "--plies", type=click.IntRange(0), metavar="N", default=4, help="How deep the opening goes. [4]"
)
@click.option("--weak", is_flag=True, help="Prove outcomes only, not the distance to the end.")
@click.option("--check", is_flag=True, help="Verify the book, and change nothing.")
@options.time("For --check, the time to prove a sample afresh.", 10)
@options.cluster
@options.memory()
@options.threads("The jobs to run at once.")
def book(
    file: str,
    position: str | None,
    game: str | None,
    moves: str,
    plies: int,
    weak: bool,
    check: bool,
    time: float,
    cluster: str | None,
    memory: float,
    threads: int | None,
) -> None:
    """Prove every position of an opening, and keep them in a file.

    The same command goes on where it stopped. `solve --book FILE` uses the book.

    \b
    Examples:
      unbeatable book small.db -g connect4:6x5 --plies 4
      unbeatable book small.db -g connect4:6x5 --check
      unbeatable book mine.db -g my_game.py --cluster tcp://192.168.1.5:8786
    """
    # These are imported here so that `unbeatable --help` does not wait for them.
    from unbeatable.proofs.book_check import check_book
    from unbeatable.proofs.long_proof import long_solver
    from unbeatable.proofs.opening import build_opening, list_opening

    checked_time(time)
    limits = checked_memory(memory), checked_threads(threads)
    start = after_moves(one_position(position, Reading(options.chosen_game(game))), moves, False)
    check_unfinished(start)
    if check:
        with Book(file, start) as opened, Progress("Checking"):
            entries, leaves, proved = check_book(opened, start, *limits, time)
        rules = f"{counted(entries, 'entry', 'entries')} agree with the rules"
        afresh = f"{proved:,} of {counted(leaves, 'leaf', 'leaves')} were proved afresh"
        return say(f"No fault in {printable(file)}: {rules}, and {afresh}.")
    levels = list_opening(start, plies)
    solving = long_solver(file, start, memory, threads, cluster, is_one_proof=False)
    with resumable(file), solving as solver, Progress("Proving"):
        count = build_opening(solver, levels, weak)
    return say(f"{printable(file)} has all {counted(count, 'position')} of this opening.")
