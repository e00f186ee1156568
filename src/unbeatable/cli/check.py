"""`unbeatable check`"""

import click

from unbeatable.cli import options
from unbeatable.cli.progress import Progress
from unbeatable.cli.terminal import say
from unbeatable.solver.check import DEFAULT_TIME, examine


@click.command()
@click.argument("name", metavar="[GAME]", required=False)
@options.game
@options.time("The most time to spend.", DEFAULT_TIME)
def check(name: str | None, game: str | None, time: float) -> None:
    """Look for the usual mistakes in a game's rules.

    \b
    Examples:
      unbeatable check my_game.py
      unbeatable check my_games.py:Hex --time 60
    """
    start = options.chosen_game(name, game)
    with Progress("Checking") as progress:
        sample = examine(start, time, progress)
    count = f"{len(sample.positions):,}"
    scope = f"all {count} positions" if sample.complete else f"a sample of {count} positions"
    say(f"No mistake found in {scope} of {start.game_name}.")
    if sample.seems_endless:
        say("But no game came to an end. Does outcome() ever give a number?")
