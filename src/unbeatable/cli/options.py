"""The options that mean the same in every command."""

import re
from collections.abc import Callable
from typing import Any, TypeVar

import click

from unbeatable.cli.terminal import note
from unbeatable.core.drawing.lettering import clipped
from unbeatable.core.errors import InputError
from unbeatable.core.game import Game
from unbeatable.core.limits import DEFAULT_MEMORY
from unbeatable.games.registry import DEFAULT_GAME, load_game
from unbeatable.solver.doubts import first_doubt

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
depth = click.option("--depth", type=int, metavar="PLIES", help="Look no further ahead than this.")
numpad = click.option("--numpad", is_flag=True, help="Number the 3x3 cells with 7 8 9 on top.")
as_json = click.option("--json", "as_json", is_flag=True, help="Write one JSON object a line.")


def memory(
    meaning: str = "The most memory for the search's table.", default: int = DEFAULT_MEMORY
) -> Callable[[Command], Command]:
    return click.option(
        "--memory", type=float, metavar="MB", default=default, help=f"{meaning} [{default}]"
    )


def threads(meaning: str = "The threads for a compiled search.") -> Callable[[Command], Command]:
    return click.option("--threads", type=int, metavar="N", help=f"{meaning} [one for each core]")


def time(meaning: str, default: float | None = None) -> Callable[[Command], Command]:
    shown = "" if default is None else f" [{default:g}]"
    return click.option(
        "--time", type=float, metavar="SECONDS", default=default, help=meaning + shown
    )


_DASHED_BOARD = re.compile(r"-[-xo\d\s/,;|._]{2,}", re.IGNORECASE)


def chosen_format(form: str | None, as_json: bool) -> str | None:
    """What --format or --json asks for."""
    if as_json and form not in (None, "json"):
        raise InputError(f"give --json or --format {form}, not both")
    return "json" if as_json else form


def game_name(*names: str | None) -> str:
    """What an argument or --game says."""
    given = [name for name in names if name is not None]
    if len(given) > 1:
        raise InputError("name the game once: as GAME or with --game")
    return given[0] if given else DEFAULT_GAME


def chosen_game(*names: str | None) -> Game[Any]:
    start = load_game(game_name(*names))
    if doubt := first_doubt(start):
        note(f"Note: in {clipped(start.game_name)}, {doubt}")
    return start


class TakesABoard(click.Command):
    """A command whose argument may look like an option, as `---------` and `-X-/---/--O` do."""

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
