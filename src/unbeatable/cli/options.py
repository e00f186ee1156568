"""The commands share these options, so that each option means the same everywhere."""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar

import click

from unbeatable.cli.terminal import note
from unbeatable.engine.budget import DEFAULT_MEMORY
from unbeatable.engine.check import likely_slip
from unbeatable.engine.errors import InputError
from unbeatable.engine.game import Game
from unbeatable.engine.opponent import DEFAULT_TIME, LOOKAHEAD
from unbeatable.engine.words import clipped
from unbeatable.games.registry import DEFAULT_GAME, load_game
from unbeatable.system.files import check_folder, format_of
from unbeatable.system.outputs import Kind, check_output

Command = TypeVar("Command", bound=Callable[..., Any])

game = click.option(
    "--game",
    "-g",
    metavar="GAME",
    help=f"One of `unbeatable games`, or your FILE.py. [{DEFAULT_GAME}]",
)
position = click.argument(
    "position", nargs=-1, callback=lambda _, __, words: " ".join(words) if words else None
)
moves = click.option(
    "--moves", metavar='"b2 a1"', default="", help="Moves to play from the position first."
)
side = click.option(
    "--side", metavar="SIDE", help="The side to move, where a position doesn't say."
)
depth = click.option("--depth", type=int, metavar="PLIES", help="Look no further ahead than this.")
numpad = click.option("--numpad", is_flag=True, help="Number the 3x3 cells with 7 8 9 on top.")
book = click.option(
    "--no-book", "book", is_flag=True, flag_value=False, default=True, help="Use no opening book."
)
cluster = click.option("--cluster", metavar="ADDRESS", help="Run the jobs on a Dask scheduler.")
as_json = click.option("--json", "as_json", is_flag=True, help="Write one JSON object a line.")

_trust = click.option("--trust", is_flag=True, help="Run bots with your own rights, in no sandbox.")
_isolate = click.option(
    "--isolate", is_flag=True, help="Refuse even one bot if there is no sandbox."
)

_DASHED_BOARD = re.compile(r"-[-xo\d\s/,;|._]{2,}", re.IGNORECASE)
"""This matches a board whose first cell is a dash, which Click would take for an option."""

_CONVENTION = [
    click.option(
        "--call", metavar='"f(board, me)"', help="The bot's call, in board, me, you and empties."
    ),
    click.option(
        "--board",
        "shape",
        metavar="SHAPE",
        help="What it takes: grid, flat, flat1, dict, text or position; with gravity, also "
        "grid-up, array, array-up, columns or columns-up.",
    ),
    click.option(
        "--marks", metavar="ME,YOU,EMPTY", help="As in x,o,_ or 1,-1,0; or by side: X=x,O=o,space."
    ),
    click.option(
        "--numbering", metavar="0|1|numpad", help="How it counts cells, rows and columns."
    ),
]


def sandbox(command: Command) -> Command:
    """Add `--trust` and `--isolate` to a command that runs bots."""
    return _trust(_isolate(command))


def memory(
    meaning: str = "The most memory for the search's table.", default: int = DEFAULT_MEMORY
) -> Callable[[Command], Command]:
    """Return a decorator that adds `--memory` to a command, with `meaning` as its help."""
    return click.option(
        "--memory", type=float, metavar="MB", default=default, help=f"{meaning} [{default}]"
    )


def threads(meaning: str = "The threads for a compiled search.") -> Callable[[Command], Command]:
    """Return a decorator that adds `--threads` to a command, with `meaning` as its help."""
    return click.option("--threads", type=int, metavar="N", help=f"{meaning} [one for each core]")


def time(meaning: str, default: float | None = None) -> Callable[[Command], Command]:
    """Return a decorator that adds `--time` to a command, with `meaning` as its help."""
    shown = "" if default is None else f" [{default:g}]"
    return click.option(
        "--time", type=float, metavar="SECONDS", default=default, help=meaning + shown
    )


def engine_time(meaning: str) -> Callable[[Command], Command]:
    """Return a decorator that adds `--time` to a command in which the engine plays.

    The default is "auto", which lets the engine finish a proof that is within reach.
    """
    return click.option(
        "--time",
        type=float,
        metavar="SECONDS",
        callback=lambda _, __, seconds: "auto" if seconds is None else seconds,
        help=f"{meaning} [until a proof, where one is in reach; else {DEFAULT_TIME:g}]",
    )


def output(thing: str, formats: Sequence[str]) -> Callable[[Command], Command]:
    """Return a decorator that adds `--format`, `--output` and `--json` to a command.

    `thing` is the help's word for what the command writes, such as "tree".
    """
    choice, default = click.Choice(formats, case_sensitive=False), "the suffix of --output, or text"
    form = click.option("--format", "form", type=choice, help=f"[{default}]")
    file = click.option("--output", "-o", metavar="FILE", help=f"Write the {thing} to a file.")
    json = click.option("--json", "as_json", is_flag=True, help="The same as --format json.")
    return lambda command: form(file(json(command)))


def chosen_output(
    file: str | None,
    form: str | None,
    as_json: bool,
    formats: Sequence[str],
    kind: Kind,
    inputs: Iterable[str | None],
) -> tuple[str | None, str]:
    """Return the file and the format that `--output`, `--format` and `--json` ask for.

    The file is None for standard output. A file that may not be written raises an error here,
    before any work is done.
    """
    form = chosen_format(form, as_json)
    if file == "":
        raise InputError("--output needs the name of a file")
    if file is None or file == "-":
        return None, form or "text"
    check_folder(file)
    form = form or format_of(file, formats)
    check_output(file, kind, inputs)
    return file, form


def chosen_format(form: str | None, as_json: bool) -> str | None:
    """Return the format that `--format` or `--json` asks for, or None if neither was given."""
    if as_json and form not in (None, "json"):
        raise InputError(f"give --json or --format {form}, not both")
    return "json" if as_json else form


def game_name(*names: str | None) -> str:
    """Return the game's name from an argument or from `--game`, or else the default game's."""
    given = [name for name in names if name is not None]
    if len(given) > 1:
        raise InputError("name the game once: as GAME or with --game")
    return given[0] if given else DEFAULT_GAME


def chosen_game(*names: str | None) -> Game[Any]:
    """Load the named game and return its start. Print a note if its rules seem to be wrong."""
    start = load_game(game_name(*names))
    if doubt := likely_slip(start):
        note(f"Note: in {clipped(start.game_name)}, {doubt}")
    return start


class TakesABoard(click.Command):
    """This command's argument may be a board that looks like an option, such as `-X-/---/--O`."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        valued = {
            name
            for option in self.params
            if isinstance(option, click.Option) and not option.is_flag
            for name in option.opts
        }
        options: list[str] = []
        words: list[str] = []
        remaining = iter(args)
        for arg in remaining:
            if arg == "--":
                words += remaining
            elif arg == "-" or not arg.startswith("-") or _DASHED_BOARD.fullmatch(arg):
                words.append(arg)
            elif arg not in valued:
                options.append(arg)
            elif (value := next(remaining, None)) is not None:
                options += [arg, value]
            else:
                raise click.BadOptionUsage(arg, f"Option '{arg}' requires an argument.", ctx)
        return super().parse_args(ctx, [*options, "--", *words])


level = click.option(
    "--level",
    type=click.Choice(list(LOOKAHEAD), case_sensitive=False),
    default="unbeatable",
    help="How well the engine plays. [unbeatable]",
)


def convention(command: Command) -> Command:
    """Give a command the options that say how to call a bot."""
    for option in reversed(_CONVENTION):
        command = option(command)
    return command
