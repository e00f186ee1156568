"""`unbeatable serve` starts the web server, for play and study in a browser."""

import io
import math
import os
import socket
import sys
import webbrowser
from functools import partial
from threading import Thread

import click

from unbeatable.cli import options
from unbeatable.cli.terminal import has_unicode, note, output, say
from unbeatable.engine.budget import checked_memory, checked_threads
from unbeatable.engine.errors import InputError
from unbeatable.engine.opponent import EngineTime, engine_limits
from unbeatable.web.api.query import DEFAULT_SEARCHES, Settings

_LOOPBACK, _EVERY_ADDRESS = "127.0.0.1", "0.0.0.0"
_PORT = 8000


@click.command()
@click.argument("names", metavar="[GAME]...", nargs=-1)
@click.option("--game", "-g", "more", metavar="GAME", multiple=True, help="The same as GAME.")
@click.option(
    "--host",
    metavar="[ADDRESS]",
    is_flag=False,
    flag_value=_EVERY_ADDRESS,
    help="Let a phone on your network in, and print a QR code for it. [this machine only]",
)
@click.option(
    "--port",
    type=click.IntRange(0, 65_535),
    metavar="PORT",
    default=_PORT,
    help=f"With 0, any that is free. [{_PORT}]",
)
@click.option("--no-browser", is_flag=True, help="Don't open the page.")
@options.engine_time("The most time for a move, a hint, the values or a tree.")
@options.book
@click.option(
    "--searches",
    type=click.IntRange(1, 64),
    metavar="N",
    default=DEFAULT_SEARCHES,
    help=f"How many long searches may run at once. [{DEFAULT_SEARCHES}]",
)
@options.memory()
@options.threads()
def serve(
    names: tuple[str, ...],
    more: tuple[str, ...],
    host: str | None,
    port: int,
    no_browser: bool,
    time: EngineTime,
    book: bool,
    searches: int,
    memory: float,
    threads: int | None,
) -> None:
    """Play, see why and explore in a browser.

    The page has every built-in game, and any that you name. It opens on the first of those.

    \b
    Examples:
      unbeatable serve
      unbeatable serve --host
      unbeatable serve my_game.py
      unbeatable serve chess --time 3 --port 9000
    """
    from unbeatable.web.server.addresses import listen, names_of
    from unbeatable.web.server.app import run

    limits = engine_limits(time)
    if limits.seconds == math.inf:
        raise InputError("a server's searches need a time limit, so --time can't be inf")
    checked_memory(memory)
    checked_threads(threads)
    for name in (*names, *more):
        options.chosen_game(name)
    with listen(host or _LOOPBACK, port) as listener:
        announce = partial(_announce, listener, shared=bool(host), browser=not no_browser)
        settings = Settings((*names, *more), limits, searches, memory, threads, book)
        run(listener, settings, announce, names_of(host))


def _announce(listener: socket.socket, shared: bool, browser: bool) -> None:
    """Print the addresses at which the server can be reached, and open a browser if asked to."""
    from unbeatable.web.server.addresses import network_addresses, own_address

    address = own_address(listener)
    say(f"Unbeatable is at {click.style(address, bold=True)}")
    if others := network_addresses(listener):
        say(f"On a phone on the same network, scan this or open {' or '.join(others)}")
        say(qr_code(others[0], has_unicode(output())))
    elif shared:
        note("No other machine can reach it: this one has no network at that address.")
    else:
        note("For a phone, start it with --host.")
    note("Press Ctrl-C to stop.")
    if browser and _has_a_screen():
        Thread(target=webbrowser.open, args=[address], daemon=True).start()


def _has_a_screen() -> bool:
    """Say whether there is a display. Without one, Python would open a browser in the terminal."""
    signs = ("BROWSER", "DISPLAY", "WAYLAND_DISPLAY")
    return sys.platform in ("darwin", "win32") or any(map(os.environ.get, signs))


def qr_code(text: str, unicode: bool) -> str:
    """Return a QR code for the terminal, drawn in white on black.

    The code is made of half blocks if `unicode` is true, and of `#` signs otherwise.
    """
    import segno  # Only a server that phones can reach needs this import.

    code, out = segno.make(text, error="l", micro=False), io.StringIO()
    if unicode:
        code.terminal(out, border=2, compact=True)
    else:
        code.save(out, kind="txt", border=2, dark="  ", light="##")
    lines = out.getvalue().splitlines()
    return "\n".join(click.style(line, fg="bright_white", bg="black") for line in lines)
