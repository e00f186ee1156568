"""`unbeatable uci`"""

import click

from unbeatable import __version__
from unbeatable.cli.terminal import input_lines, say
from unbeatable.core.collector import young_collections_only


@click.command()
def uci() -> None:
    """Be a chess engine for a GUI, by the UCI protocol.

    \b
    Examples:
      unbeatable uci
      echo "go movetime 500" | unbeatable uci
    """
    from unbeatable.uci.dialogue import Dialogue

    with young_collections_only():
        Dialogue(__version__, say).run(input_lines())
