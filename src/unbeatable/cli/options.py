"""The options that mean the same in every command."""

import re

import click

from unbeatable.core.budget import DEFAULT_MEMORY

DEFAULT_GAME = "tictactoe"

game = click.option(
    "--game", "-g", metavar="GAME", help=f"The game; see `unbeatable games`. [{DEFAULT_GAME}]"
)
moves = click.option(
    "--moves", metavar='"b2 a1"', default="", help="Moves to play from the position first."
)
numpad = click.option("--numpad", is_flag=True, help="Number the 3x3 cells with 7 8 9 on top.")
as_json = click.option("--json", "as_json", is_flag=True, help="Write one JSON object a line.")
memory = click.option(
    "--memory",
    type=float,
    metavar="MB",
    default=DEFAULT_MEMORY,
    help=f"The most memory for the search's table. [{DEFAULT_MEMORY}]",
)

_DASHED_BOARD = re.compile(r"-[-xo\d\s/,;|._]{2,}", re.IGNORECASE)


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
