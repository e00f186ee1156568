"""What the commands share in which a bot plays, be it our engine or someone's own."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager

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


@contextmanager
def tidy_on_signals() -> Iterator[None]:
    """Treat a kill or a closed terminal as Ctrl-C, so that the bots' processes are ended too."""
    names = ("SIGTERM", "SIGHUP") if threading.current_thread() is threading.main_thread() else ()
    numbers = [getattr(signal, name) for name in names if hasattr(signal, name)]
    heeded = [number for number in numbers if signal.getsignal(number) == signal.SIG_DFL]
    for number in heeded:
        signal.signal(number, signal.default_int_handler)
    try:
        yield
    finally:
        for number in heeded:
            signal.signal(number, signal.SIG_DFL)
