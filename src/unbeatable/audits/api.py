"""`audit` and `assert_unbeatable`."""

import os
from collections.abc import Callable
from types import ModuleType
from typing import Any

from unbeatable.audits.auditor import DEFAULT_TOTAL_TIME, Auditor
from unbeatable.audits.bots.bot import BOT_MEMORY, Bot, Limits
from unbeatable.audits.bots.chance import random_taken_over, shows_chance
from unbeatable.audits.bots.convention import Convention, Marks, Options
from unbeatable.audits.bots.cs50 import convention_of
from unbeatable.audits.bots.function import FunctionBot
from unbeatable.audits.bots.source import is_cs50
from unbeatable.audits.findings import Audit
from unbeatable.audits.reports.as_text import fault_as_text
from unbeatable.audits.reports.feedback import loading_fault
from unbeatable.core.errors import InputError
from unbeatable.core.game import Game, Player
from unbeatable.core.rules import is_ours
from unbeatable.games.registry import load_game
from unbeatable.games.sides import player_named
from unbeatable.solver.vetting import require_a_position

AnyBot = Callable[..., Any] | str | os.PathLike[str] | ModuleType


def audit(
    bot: AnyBot,
    game: Game[Any] | str = "tictactoe",
    *,
    side: Player | str | None = None,
    call: str | None = None,
    board: str | None = None,
    marks: str | tuple[object, object, object] | None = None,
    numbering: int | str | None = None,
    repeats: int | None = None,
    time: float | None = None,
    total_time: float | None = DEFAULT_TOTAL_TIME,
    memory: float = BOT_MEMORY,
) -> Audit:
    """Play every line against a bot, and say whether it can be beaten.

    A callable gets a position, or the `board` with the `marks` that you name, and runs in this
    process. A file, as `bot.py[:function]`, or a module runs in a child process, where `time` (for
    a move, in seconds) and `memory` (in megabytes) limit it.
    """
    start = load_game(game) if isinstance(game, str) else game
    require_a_position(start)
    name = game if isinstance(game, str) else start.game_name if is_ours(start) else None
    if marks is not None and not isinstance(marks, str):
        marks = str(Marks(*marks, by_side=False)) if len(marks) == 3 else str(marks)
    options = Options(call, board, marks, None if numbering is None else str(numbering))
    options.check(start)
    player = None if side is None else player_named("side", side, start)
    auditor = Auditor(start, name, player, repeats, total_time)
    limits = Limits(time, memory)
    if callable(bot):
        if time is not None or memory != BOT_MEMORY:
            raise InputError("time and memory can't limit a callable; name its file instead")
        with random_taken_over():
            return auditor.audit(_in_this_process(bot, options))
    found = auditor.audit(_in_a_file(bot, start, name, options, limits))
    if (fault := loading_fault(found)) and fault.kind == "unclear":
        raise InputError(f"{found.bot}:\n{fault_as_text(fault)}")
    return found


def assert_unbeatable(bot: AnyBot, game: Game[Any] | str = "tictactoe", **options: Any) -> None:
    """Raise `AssertionError`, with the report, unless `audit` finds the bot unbeatable."""
    __tracebackhide__ = True  # pytest then shows the test's line, not this one.
    found = audit(bot, game, **options)
    if found.verdict != "unbeatable":
        raise AssertionError(str(found))


def _in_this_process(function: Callable[..., Any], options: Options) -> Bot:
    convention, names = (
        Convention(options.call or "bot(board)"),
        getattr(function, "__globals__", {}),
    )
    name = getattr(function, "__name__", type(function).__name__)
    if name == "minimax" and is_cs50(names) and options == Options():
        convention = convention_of(names)
    elif options.board not in (None, "position") and options.marks:
        marks = Marks.read(options.marks, names)
        numbering = options.numbering or ("1" if options.board in ("flat1", "dict") else "0")
        convention = Convention(convention.call, options.board, marks, numbering)
    elif options.board not in (None, "position") or options.marks or options.numbering:
        raise InputError('for a callable, give both: board="grid", marks="X=X,O=O,None"')
    bot = FunctionBot(name, convention, {**names, name: function, "bot": function})
    bot.shows_chance, bot.is_callers = shows_chance(names), True
    return bot


def _in_a_file(
    bot: object, start: Game[Any], game: str | None, options: Options, limits: Limits
) -> Bot:
    from unbeatable.audits.roster import Roster  # A callable needs no child processes.

    file = getattr(bot, "__file__", None) if isinstance(bot, ModuleType) else bot
    if not isinstance(file, str | os.PathLike):
        raise TypeError(f"a bot is a callable, a file's name or a module, not {bot!r}")
    roster = Roster(start, game, options, limits)
    bots = roster.bots([os.fspath(file)])
    if roster.has_folder:
        raise InputError(f"{file} is a folder; audit each of its files")
    return bots[0]
