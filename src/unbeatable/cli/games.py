"""`unbeatable games` lists the games, with their rules."""

import click

from unbeatable.cli import options
from unbeatable.cli.terminal import say, say_json, wrapped
from unbeatable.games.registry import FAMILIES, rules_of
from unbeatable.system.shell import command_line


@click.command()
@click.argument("name", metavar="[GAME]", required=False)
@click.option("--game", "-g", metavar="GAME", help="The same as GAME.")
@options.as_json
def games(name: str | None, game: str | None, as_json: bool) -> None:
    """List the games with their rules, or give those of one.

    \b
    Examples:
      unbeatable games
      unbeatable games kalah
      unbeatable games --json
    """
    if name is not None or game is not None:
        given = options.game_name(name, game)
        if family := FAMILIES.get(given.lower()):
            return _describe(family.name, family.usage, family.example, family.rules, as_json)
        start = options.chosen_game(given)
        return _describe(start.game_name, given, given, rules_of(start), as_json)
    for family in FAMILIES.values():
        _describe(family.name, family.usage, family.example, family.rules, as_json)
    if not as_json:
        say(click.style("openspiel:SPEC", bold=True))
        say(
            "  One of OpenSpiel's games, if that is installed, as in openspiel:hex(board_size=5).\n"
        )
        say(click.style("FILE.py[:Name] or package.module:Name", bold=True))
        say("  A game of your own: a subclass of unbeatable.Game with moves, play and outcome.")
        say("  To see one: python -m pydoc unbeatable.Game")
    return None


def _describe(name: str, usage: str, example: str, rules: str, as_json: bool) -> None:
    if as_json:
        return say_json({"name": name, "usage": usage, "example": example, "rules": rules})
    say(click.style(usage, bold=True))
    say(wrapped(rules or "Its class has no docstring to give the rules.", indent="  "))
    return say(f"  Try: {command_line(['unbeatable', 'play', example])}\n")
