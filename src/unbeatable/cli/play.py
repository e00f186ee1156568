"""`unbeatable play` lets people play in the terminal, against the engine, a bot or each other."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import click
from click.core import ParameterSource

from unbeatable.cli import options
from unbeatable.cli.dialogue import Dialogue, Rival
from unbeatable.cli.reading.entry import Reading
from unbeatable.cli.reading.moves import after_moves
from unbeatable.cli.sources import one_position
from unbeatable.cli.terminal import interrupt_on_signals, note
from unbeatable.engine.contract import checked_turn
from unbeatable.engine.errors import InputError
from unbeatable.engine.game import Game, Player, check_unfinished, player_named
from unbeatable.engine.words import printable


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
@options.level
@click.option("--against", metavar="BOT", help="Play a bot's file, or its command, as in `audit`.")
@options.convention
@options.sandbox
@click.option("--position", metavar="POSITION", help="Start from this position.")
@options.moves
@click.option("--seed", type=int, metavar="N", help="Make the engine's choices repeatable.")
@options.engine_time("The most time for one engine move.")
@options.book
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

    Type a move, or hint, why, undo, new, help or quit.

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
    start = one_position(position, Reading(start))
    you = Player(start.turn) if side is None else player_named("--side", side, start)

    if first is not None and position is not None:
        raise InputError("a position says who moves, so drop --first")
    if first is not None:
        start = replace(start, turn=player_named("--first", first, start, me=you, engine=you.other))
    start = after_moves(start, moves, numpad)
    check_unfinished(start)

    people = [you, you.other][:players]
    convention = [engine.pop(option) for option in ("call", "shape", "marks", "numbering")]
    rights = {option: engine.pop(option) for option in ("trust", "isolate")}
    if against is None:
        if any(rights.values()):
            raise InputError("--trust and --isolate need --against BOT")
        if any(option is not None for option in convention):
            raise InputError("--call, --board, --marks and --numbering need --against BOT")
        return Dialogue(start, people, numpad=numpad, **engine).run()
    if players != 1:
        raise InputError("--against is for one player, so drop --players")

    source = click.get_current_context().get_parameter_source
    given = {option for option in engine if source(option) != ParameterSource.DEFAULT}
    if "level" in given:
        raise InputError("--against takes the place of the engine, so drop --level")
    limits = {option: engine[option] for option in given & {"time", "memory"}} | rights

    with _opponent(against, start, name or game, convention, limits) as rival:
        return Dialogue(start, people, numpad=numpad, rival=rival, **engine).run()


@contextmanager
def _opponent(
    name: str,
    start: Game[Any],
    game: str | None,
    convention: Sequence[str | None],
    limits: dict[str, Any],
) -> Iterator[Rival]:
    """Load a user's bot and yield it as the opponent. The bot is stopped when the block ends."""
    # These are imported here because most games are against the engine, and do not need them.
    from unbeatable.audits.bots.loading import loaded_bot
    from unbeatable.audits.classes.roster import Roster
    from unbeatable.audits.conventions.convention import Options
    from unbeatable.audits.findings import NoBotError
    from unbeatable.audits.limits import Limits
    from unbeatable.audits.reports.as_text import fault_as_text
    from unbeatable.audits.submission import Assignment

    roster = Roster(assignment := Assignment(start, game, Options(*convention), Limits(**limits)))
    submission = roster.one_submission(name)
    if roster.warning:
        note(roster.warning)

    def choose(position: Game[Any]) -> Any:
        move, fault, *_ = bot.reply(position)
        if fault:
            raise NoBotError(replace(fault, position=position, passed=bot.passed(position)))
        workspace.check_that_it_had_its_data()
        assert move is not None
        return list(position.moves())[move]

    try:
        with interrupt_on_signals(), loaded_bot(submission, assignment, may_play=False) as loaded:
            bot, workspace = loaded
            yield Rival(printable(submission.name), choose)
    except NoBotError as error:
        raise InputError(f"the bot can't play.\n{fault_as_text(error.fault)}") from None
