"""`unbeatable play`"""

from dataclasses import replace
from typing import Any

import click
from click.core import ParameterSource

from unbeatable.cli import bots, options
from unbeatable.cli.match import Match
from unbeatable.cli.sources import one_position
from unbeatable.core.errors import InputError
from unbeatable.core.game import Player
from unbeatable.core.rules import check_unfinished, checked_turn
from unbeatable.games.reading.moves import after_moves
from unbeatable.games.sides import player_named
from unbeatable.solver.engine import DEFAULT_TIME


@click.command()
@click.argument("name", metavar="[GAME]", required=False)
@options.game
@click.option(
    "--side", metavar="SIDE", help="The side that you play, such as O. [the first to move]"
)
@click.option("--first", metavar="SIDE|me|engine", help="Who starts. [as the rules say]")
@click.option(
    "--players",
    type=click.IntRange(0, 2),
    metavar="0|1|2",
    default=1,
    help="How many people play; with 0 the engine plays itself. [1]",
)
@bots.level
@click.option("--against", metavar="BOT", help="Play a bot's file, or its command, as in `audit`.")
@bots.convention
@click.option("--position", metavar="POSITION", help="Start from this position.")
@options.moves
@click.option("--seed", type=int, metavar="N", help="Make the engine's choices repeatable.")
@options.time("The most time for one engine move.", DEFAULT_TIME)
@options.depth
@options.memory()
@options.threads()
@options.numpad
def play(
    name: str | None,
    game: str | None,
    side: str | None,
    first: str | None,
    players: int,
    position: str | None,
    moves: str,
    numpad: bool,
    against: str | None,
    **engine: Any,
) -> None:
    """Play in the terminal.

    Type a move, or hint, undo, new, help or quit.

    \b
    Examples:
      unbeatable play
      unbeatable play --side O --level medium
      unbeatable play mnk:5x5x4 --first engine
      unbeatable play chess --side Black --time 3
      unbeatable play my_game.py --players 2
      unbeatable play misere --players 0 --seed 1
      unbeatable play --against tictactoe.py
    """
    start = options.chosen_game(name, game)
    checked_turn(start)
    start = one_position(position, start)
    you = Player(start.turn) if side is None else player_named("--side", side, start)

    if first is not None and position is not None:
        raise InputError("a position says who moves, so drop --first")
    if first is not None:
        start = replace(start, turn=player_named("--first", first, start, me=you, engine=you.other))
    start = after_moves(start, moves, numpad)
    check_unfinished(start)

    people = [you, you.other][:players]
    convention = [engine.pop(option) for option in ("call", "shape", "marks", "numbering")]
    if against is None:
        if any(option is not None for option in convention):
            raise InputError("--call, --board, --marks and --numbering need --against BOT")
        return Match(start, people, numpad=numpad, **engine).run()
    if players != 1:
        raise InputError("--against is for one player, so drop --players")

    source = click.get_current_context().get_parameter_source
    given = {option for option in engine if source(option) != ParameterSource.DEFAULT}
    if "level" in given:
        raise InputError("--against takes the place of the engine, so drop --level")
    limits = {option: engine[option] for option in given & {"time", "memory"}}

    from unbeatable.cli.opponent import opponent  # Most games are spared this import.

    with opponent(against, start, name or game, convention, limits) as rival:
        return Match(start, people, numpad=numpad, rival=rival, **engine).run()
