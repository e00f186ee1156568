"""Someone's bot as the other player in `play --against`."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from unbeatable.audits.bots.bot import Limits, NoBotError
from unbeatable.audits.bots.convention import Options
from unbeatable.audits.reports.as_text import fault_as_text
from unbeatable.audits.roster import Roster
from unbeatable.cli.match import Rival
from unbeatable.cli.signals import tidy_on_signals
from unbeatable.core.drawing.lettering import printable
from unbeatable.core.errors import InputError
from unbeatable.core.game import Game


@contextmanager
def opponent(
    name: str,
    start: Game[Any],
    game: str | None,
    convention: Sequence[str | None],
    limits: dict[str, Any],
) -> Iterator[Rival]:
    bot = Roster(start, game, Options(*convention), Limits(**limits)).one_bot(name)

    def choose(position: Game[Any]) -> Any:
        move, fault, *_ = bot.reply(position)
        if fault:
            raise NoBotError(replace(fault, position=position, passed=bot.passed(position)))
        assert move is not None
        return list(position.moves())[move]

    try:
        with tidy_on_signals(), bot:
            bot.load()
            yield Rival(printable(bot.name), choose)
    except NoBotError as error:
        raise InputError(f"the bot can't play.\n{fault_as_text(error.fault)}") from None
