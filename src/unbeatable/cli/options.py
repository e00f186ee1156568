"""The options that mean the same in every command."""

import re
import sys
from collections.abc import Callable
from contextlib import redirect_stdout, suppress
from typing import Any, TypeVar

import click

from unbeatable.cli.terminal import note
from unbeatable.core.blame import blaming_the_game
from unbeatable.core.budget import DEFAULT_MEMORY
from unbeatable.core.contract import is_ours, some_positions
from unbeatable.core.drawing.lettering import clipped
from unbeatable.core.errors import GameError, InputError
from unbeatable.core.game import Game
from unbeatable.core.rules import WIDEST_MARGIN
from unbeatable.games.registry import DEFAULT_GAME, load_game

Command = TypeVar("Command", bound=Callable[..., Any])

game = click.option(
    "--game",
    "-g",
    metavar="GAME",
    help=f"One of `unbeatable games`, or your FILE.py. [{DEFAULT_GAME}]",
)
moves = click.option(
    "--moves", metavar='"b2 a1"', default="", help="Moves to play from the position first."
)
depth = click.option("--depth", type=int, metavar="PLIES", help="Look no further ahead than this.")
numpad = click.option("--numpad", is_flag=True, help="Number the 3x3 cells with 7 8 9 on top.")
as_json = click.option("--json", "as_json", is_flag=True, help="Write one JSON object a line.")
memory = click.option(
    "--memory",
    type=float,
    metavar="MB",
    default=DEFAULT_MEMORY,
    help=f"The most memory for the search's table. [{DEFAULT_MEMORY}]",
)
threads = click.option(
    "--threads",
    type=int,
    metavar="N",
    help="The threads for a compiled search. [one for each core]",
)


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


def chosen_game(*names: str | None) -> Game[Any]:
    """The start of the game that an argument or --game names."""
    given = [name for name in names if name is not None]
    if len(given) > 1:
        raise InputError("name the game once: as GAME or with --game")
    start = load_game(given[0] if given else DEFAULT_GAME)
    if not is_ours(start) and (doubt := _doubt_about(start)):
        note(f"Note: in {clipped(start.game_name)}, {doubt}")
    return start


def _doubt_about(start: Game[Any]) -> str | None:
    """What is within the contract, but is more often a slip than meant."""
    with suppress(GameError), blaming_the_game(), redirect_stdout(sys.stderr):
        if start.outcome() is not None:
            return "the game is over at its start. Does outcome() give None while play goes on?"
        turns = (each.turn for each in some_positions(start, WIDEST_MARGIN) if each != start)
        if next(turns, None) == start.turn and all(turn == start.turn for turn in turns):
            return "the turn never seems to change. Should play() set turn=self.turn.other?"
    return None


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
