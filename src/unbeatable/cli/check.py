"""`unbeatable check` looks for the usual mistakes in a game's rules."""

import click

from unbeatable.cli import options
from unbeatable.cli.progress import Progress
from unbeatable.cli.terminal import note, say, say_json
from unbeatable.compiler.switching import why_not_compiled
from unbeatable.engine.budget import Budget
from unbeatable.engine.chance import has_chance
from unbeatable.engine.check import DEFAULT_TIME, sample_game
from unbeatable.engine.game import is_built_in
from unbeatable.engine.words import counted
from unbeatable.games.registry import load_game
from unbeatable.games.user.margins import may_have_margins


@click.command()
@click.argument("name", metavar="[GAME]", required=False)
@options.game
@options.time("The most time to spend.", DEFAULT_TIME)
@options.as_json
def check(name: str | None, game: str | None, time: float, as_json: bool) -> None:
    """Look for the usual mistakes in a game's rules.

    A game is a class with three methods: `python -m pydoc unbeatable.Game` shows one.

    \b
    Examples:
      unbeatable check my_game.py
      unbeatable check my_games.py:Hex --time 60
    """
    start = load_game(options.game_name(name, game))
    with Progress("Checking"):
        sample = sample_game(start, time)
        # Only a big game's compiled rules are run. A small game is solved before they could be
        # ready, and a check with a short time limit cannot wait for them.
        is_big = not sample.complete and time >= DEFAULT_TIME
        slow = [] if is_built_in(start) else why_not_compiled(start, Budget(), runs_it=is_big)
    count, doubt = len(sample.positions), sample.doubt
    if as_json:
        record = {"game": start.game_name, "positions": count, "complete": sample.complete}
        return say_json(record | {"doubt": doubt, "not_compiled": "\n".join(slow) or None})
    scope = f"{'all' if sample.complete else 'a sample of'} {counted(count, 'position')}"
    if doubt:
        say(f"The methods of {start.game_name} work in {scope}, but {doubt}")
    else:
        say(f"No mistake found in {scope} of {start.game_name}.")
    if may_have_margins(start) and not has_chance(start):
        note(
            f"{start.game_name} has no max_score, so each search must prove that no larger margin "
            "can be forced. To spare that, give the class its largest score, as in max_score = 1."
        )
    if slow:
        note("\n  ".join(["Its searches will stay in plain Python, for these reasons:", *slow]))
    return None
