"""`unbeatable bot` reads one position on each line, and answers with the engine's move."""

from functools import lru_cache
from random import Random
from typing import Any

import click

from unbeatable.cli import options
from unbeatable.cli.terminal import BAD_INPUT, DONE, complain, input_lines, say
from unbeatable.engine.errors import InputError
from unbeatable.engine.game import Game
from unbeatable.engine.opponent import Engine

_CACHE_SIZE = 100_000
"""The bot remembers this many answers, so that the same position gets the same move.

A search that is stopped by the clock might otherwise choose differently the second time.
"""


@click.command()
@options.game
@options.level
@click.option("--seed", type=int, default=0, metavar="N", help="Settles ties between moves. [0]")
@options.engine_time("The most time for one move.")
@options.book
@options.depth
@options.memory()
@options.threads()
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

    @lru_cache(_CACHE_SIZE)
    def answer(position: Game[Any]) -> str:
        moves = sorted(map(position.notation, engine.choices(position)))
        return Random(f"{seed} {position}").choice(moves)

    code = DONE
    for line in filter(None, map(str.strip, input_lines())):
        try:
            say(answer(start.read_position(line)))
        except InputError as error:
            complain(str(error))
            say("?")
            code = BAD_INPUT
    return code
