"""The `unbeatable` program finds its command here, and turns any error into an exit code."""

import gc
import io
import logging
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module

import click

from unbeatable import __version__
from unbeatable.cli.terminal import (
    BAD_INPUT,
    DONE,
    INTERRUPTED,
    PIPE_CLOSED,
    complain,
    note,
    prints_to_stderr,
)
from unbeatable.engine.blame import blaming_the_game
from unbeatable.engine.errors import GameError, InputError

_HELP_SECTIONS = {
    "Play it": ("play", "serve", "games"),
    "See why": ("solve", "explain", "count"),
    "Prove it": ("audit", "match", "verify"),
    "Make a game, an app or a book": ("check", "site", "book"),
    "Speak to other programs": ("bot", "uci"),
}
"""The help lists the commands under these headings."""

_COMMANDS = tuple(name for names in _HELP_SECTIONS.values() for name in names)
_HELP, _VERSION = ("-h", "--help"), "--version"


@contextmanager
def _running() -> Iterator[None]:
    """Run a command with stray prints sent to standard error, and exit quietly on a closed pipe."""
    try:
        with prints_to_stderr():
            yield
    except BrokenPipeError:
        # Click would exit with 1, which here means that a bot did not pass its audit.
        raise click.exceptions.Exit(PIPE_CLOSED) from None


class _Commands(click.Group):
    """This group imports each command only when it is needed, from the module of the same name."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for heading, names in _HELP_SECTIONS.items():
            commands = filter(None, (self.get_command(ctx, name) for name in names))
            rows = [(f"{c.name:<7}", c.get_short_help_str(formatter.width)) for c in commands]
            with formatter.section(heading):
                formatter.write_dl(rows)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        # An unknown name loads every command, so that Click can suggest the nearest one.
        for name in [cmd_name] if cmd_name in _COMMANDS else _COMMANDS:
            if name not in self.commands:
                command = getattr(import_module(f"unbeatable.cli.{name}"), name)
                command.callback = _running()(command.callback)
                self.add_command(command)
        return super().get_command(ctx, cmd_name)


@click.group(cls=_Commands, context_settings={"help_option_names": _HELP})
@click.version_option(__version__, _VERSION, message="unbeatable %(version)s")
def program() -> None:
    """Play two-player games against minimax, and solve them exactly.

    \b
    Examples:
      unbeatable                       play tic-tac-toe; you cannot win
      unbeatable play mnk:5x5x4        four in a row on a 5x5 board
      unbeatable serve                 play in a browser, or on a phone
      unbeatable solve XOX/O../XO.     who wins from here, and how
      unbeatable explain XOX/O../XO.   the game tree that shows why
      unbeatable audit tictactoe.py    prove your bot, or see it beaten
      unbeatable solve -g my_game.py   solve a game of your own
      unbeatable solve --help          more about one command
    """


def run(arguments: Sequence[str]) -> int:
    """Run one command line, and return its exit code."""
    if not arguments or (arguments[0].startswith("-") and arguments[0] not in (*_HELP, _VERSION)):
        arguments = ["play", *arguments]
    try:
        with blaming_the_game():
            return int(program.main(arguments, "unbeatable", standalone_mode=False) or DONE)
    except (click.Abort, KeyboardInterrupt):
        note("Interrupted.")
        return INTERRUPTED
    except click.ClickException as error:
        error.show()
    except (InputError, GameError) as error:
        complain(str(error))
    except MemoryError:
        complain("the machine ran out of memory; set a lower --memory")
    except OSError as error:
        complain(f"{error.filename or 'input or output'}: {error.strerror or error}")
    return BAD_INPUT


def main(arguments: Sequence[str] | None = None) -> None:
    """Set up the standard streams, run one command line, and end the process with its exit code."""
    # NumPy's linear algebra is never used, and its threads cost start-up time and memory.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Beautiful Soup logs a false warning when it decodes a file that has no text.
    logging.getLogger("bs4").setLevel(logging.ERROR)
    if isinstance(getattr(sys.stdout, "buffer", None), io.FileIO):
        # With PYTHONUNBUFFERED, Python drops the rest of a short write and says nothing.
        sys.stdout = io.TextIOWrapper(
            io.BufferedWriter(io.FileIO(sys.stdout.fileno(), "w", closefd=False)),
            sys.stdout.encoding,
        )
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    code = run(sys.argv[1:] if arguments is None else arguments)
    try:
        for stream in filter(None, (sys.stdout, sys.stderr)):
            stream.flush()
    except OSError:  # A normal exit would flush the streams again, and print the error.
        os._exit(code or BAD_INPUT)
    if code in (INTERRUPTED, PIPE_CLOSED):
        # A compiler may still be at work in another thread, and a full table is slow to free.
        os._exit(code)
    gc.freeze()  # This saves a last garbage collection over all of Numba's objects.
    sys.exit(code)
