"""`audit` and `assert_unbeatable` are the auditor's interface for Python programs."""

import os
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from types import ModuleType
from typing import Any

from unbeatable.audits.auditor import Auditor
from unbeatable.audits.bots.strategy import is_a_strategy, start_of
from unbeatable.audits.classes.roster import Roster
from unbeatable.audits.conventions.convention import Marks, Options
from unbeatable.audits.hosts.python.randomness import randomness_taken_over
from unbeatable.audits.limits import MEGABYTES, TOTAL_SECONDS, Limits
from unbeatable.audits.reports.as_text import fault_as_text
from unbeatable.audits.reports.content import loading_fault
from unbeatable.audits.reports.report import Audit
from unbeatable.audits.submission import Assignment, Submission
from unbeatable.engine.contract import require_a_position
from unbeatable.engine.errors import InputError
from unbeatable.engine.game import Game, Player, is_built_in, player_named
from unbeatable.games.registry import load_game
from unbeatable.proofs.strategy import read_strategy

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
    total_time: float | None = TOTAL_SECONDS,
    memory: float = MEGABYTES,
    trust: bool = False,
    isolate: bool = False,
) -> Audit:
    """Play every line against a bot, and say whether it can be beaten.

    A callable gets a position, or the `board` with the `marks` that you name, and runs in this
    process. A file, as `bot.py[:function]`, or a module runs in a child process, where `time` (for
    a move, in seconds) and `memory` (in megabytes) limit it. That process is in a sandbox, unless
    you `trust` it. Where there is no sandbox, it runs without one, unless you set `isolate`.
    """
    start = load_game(game) if isinstance(game, str) else game
    require_a_position(start)
    if isinstance(bot, str | os.PathLike) and is_a_strategy(os.fspath(bot)):
        start, own = start_of(read_strategy(Path(bot)), None if game == "tictactoe" else start)
        game, side = start.game_name if game == "tictactoe" else game, side or own
    name = game if isinstance(game, str) else start.game_name if is_built_in(start) else None
    if marks is not None and not isinstance(marks, str):
        marks = str(Marks(*marks, by_side=False)) if len(marks) == 3 else str(marks)
    options = Options(call, board, marks, None if numbering is None else str(numbering))
    assignment = Assignment(start, name, options, Limits(time, memory, trust, isolate))
    player = None if side is None else player_named("side", side, start)
    auditor = Auditor(assignment, player, repeats, total_time)
    if callable(bot):
        if time is not None or memory != MEGABYTES:
            raise InputError("time and memory can't limit a callable; name its file instead")
        if isolate:
            raise InputError("a callable runs in your own process; name its file to isolate it")
        options.check_the_call()
        called = getattr(bot, "__name__", type(bot).__name__)
        with randomness_taken_over():
            return auditor.audit(Submission(Path(), shown_as=called, in_process=bot))
    file = getattr(bot, "__file__", None) if isinstance(bot, ModuleType) else bot
    if not isinstance(file, str | os.PathLike):
        raise TypeError(f"a bot is a callable, a file's name or a module, not {bot!r}")
    with Roster(assignment) as roster:
        submission, *_ = roster.submissions([os.fspath(file)])
    if roster.has_folder:
        raise InputError(f"{file} is a folder or an archive; audit each of its files")
    found = auditor.audit(submission)
    if (fault := loading_fault(found)) and fault.kind == "unclear":
        raise InputError(f"{found.bot}:\n{fault_as_text(fault)}")
    return replace(found, notes=(*found.notes, roster.warning)) if roster.warning else found


def assert_unbeatable(bot: AnyBot, game: Game[Any] | str = "tictactoe", **options: Any) -> None:
    """Raise `AssertionError`, with the report, unless `audit` finds the bot unbeatable."""
    __tracebackhide__ = True  # pytest then shows the test's line, not this one.
    found = audit(bot, game, **options)
    if found.verdict != "unbeatable":
        raise AssertionError(str(found))
