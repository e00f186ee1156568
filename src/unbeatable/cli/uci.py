"""`unbeatable uci`"""

import click

from unbeatable import __version__
from unbeatable.cli.keyboard import input_lines
from unbeatable.cli.terminal import say
from unbeatable.core.collector import young_collections_only
from unbeatable.core.errors import InputError
from unbeatable.games.registry import family_and_sizes

_LONGEST_LINE = 200_000
"""It holds the longest game that the rules allow."""


@click.command()
@click.option("--game", "-g", default="chess", hidden=True)
def uci(game: str) -> None:
    """Be a chess engine for a GUI, by the UCI protocol.

    \b
    Examples:
      unbeatable uci
      echo "go movetime 500" | unbeatable uci
    """
    from unbeatable.uci.dialogue import Dialogue

    if family_and_sizes(game) != ("chess", ""):
        raise InputError("UCI is for chess only; `unbeatable bot` answers in any game")
    with young_collections_only():
        Dialogue(__version__, say).run(input_lines(_LONGEST_LINE))
