"""`unbeatable uci` runs the engine for a chess GUI."""

import click

from unbeatable import __version__
from unbeatable.cli.terminal import input_lines, say
from unbeatable.engine.errors import InputError
from unbeatable.engine.threads import no_full_collections
from unbeatable.games.registry import family_and_sizes

_LONGEST_LINE = 200_000
"""A command may have this many characters, which is enough for the longest legal game of chess."""


@click.command()
@click.option("--game", "-g", default="chess", hidden=True)
def uci(game: str) -> None:
    """Be a chess engine for a GUI, by the UCI protocol.

    \b
    Examples:
      unbeatable uci
      echo "go movetime 500" | unbeatable uci
    """
    from unbeatable.cli.uci_protocol import UciSession

    if family_and_sizes(game) != ("chess", ""):
        raise InputError("UCI is for chess only; `unbeatable bot` answers in any game")
    with no_full_collections():
        UciSession(__version__, say).run(input_lines(_LONGEST_LINE))
