"""What the commands share in which a bot plays, be it our engine or someone's own."""

import click

from unbeatable.cli.options import Command
from unbeatable.solver.engine import SIGHT

level = click.option(
    "--level",
    type=click.Choice(list(SIGHT), case_sensitive=False),
    default="unbeatable",
    help="How well the engine plays. [unbeatable]",
)

_OPTIONS = [
    click.option(
        "--call", metavar='"f(board, me)"', help="The bot's call, in board, me, you and empties."
    ),
    click.option(
        "--board",
        "shape",
        metavar="SHAPE",
        help="What it takes: grid, flat, flat1, dict, text or position.",
    ),
    click.option(
        "--marks", metavar="ME,YOU,EMPTY", help="As in x,o,_ or 1,-1,0; or by side: X=x,O=o,space."
    ),
    click.option(
        "--numbering", metavar="0|1|numpad", help="How it counts cells, rows and columns."
    ),
]


def convention(command: Command) -> Command:
    for option in reversed(_OPTIONS):
        command = option(command)
    return command
