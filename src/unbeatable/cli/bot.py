"""`unbeatable bot`"""

import sys
from contextlib import redirect_stdout
from random import Random
from typing import Any

import click

from unbeatable.cli import bots, options
from unbeatable.cli.terminal import complain, input_lines
from unbeatable.core.errors import InputError
from unbeatable.solver.engine import DEFAULT_TIME, Engine


@click.command()
@options.game
@bots.level
@click.option("--seed", type=int, default=0, metavar="N", help="Settles ties between moves. [0]")
@options.time("The most time for one move.", DEFAULT_TIME)
@options.depth
@options.memory
@options.threads
def bot(game: str | None, seed: int, **settings: Any) -> int:
    """Be a bot: one position a line in, one move a line out.

    This is how `audit --command` speaks to a program. The same position gets the same move.

    \b
    Examples:
      echo XOX/O../XO. | unbeatable bot
      unbeatable audit --command "unbeatable bot"
      unbeatable audit --command "unbeatable bot --level easy"
    """
    start, engine = options.chosen_game(game), Engine(**settings)
    out, code, answers = sys.stdout, 0, {}
    with redirect_stdout(sys.stderr):
        for line in filter(None, map(str.strip, input_lines())):
            try:
                position = start.read_position(line)
                if position not in answers:
                    moves = sorted(map(position.notation, engine.choices(position)))
                    answers[position] = Random(f"{seed} {position}").choice(moves)
                click.echo(answers[position], out)
            except InputError as error:
                complain(str(error))
                click.echo("?", out)
                code = 2
    return code
