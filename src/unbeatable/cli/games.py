"""`unbeatable games`"""

import json

import click

from unbeatable.cli import options
from unbeatable.cli.terminal import say, wrapped
from unbeatable.games.registry import FAMILIES


@click.command()
@options.as_json
def games(as_json: bool) -> None:
    """List the games, with their rules.

    \b
    Examples:
      unbeatable games
      unbeatable games --json
    """
    for family in FAMILIES.values():
        if as_json:
            fields = ("name", "usage", "example", "rules")
            say(json.dumps({field: getattr(family, field) for field in fields}))
        else:
            say(click.style(family.usage, bold=True))
            say(wrapped(family.rules, indent="  "))
            say(f"  Try: unbeatable play {family.example}\n")
    if not as_json:
        say(click.style("FILE.py[:Name] or package.module:Name", bold=True))
        say("  A game of your own: a subclass of unbeatable.Game with moves, play and outcome.")
