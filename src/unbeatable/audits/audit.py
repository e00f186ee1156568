"""`audit` and `assert_unbeatable`, and the steps that take one bot or a class through an audit."""

import os
from collections.abc import Callable, Generator, Sequence
from dataclasses import replace
from pathlib import Path
from threading import Event
from time import perf_counter
from types import ModuleType
from typing import Any

from unbeatable.audits import hunt, judge
from unbeatable.audits.bots.bot import Bot
from unbeatable.audits.bots.games import play_every_game
from unbeatable.audits.bots.program import NO_PROMPT, NoGameError, ProgramBot
from unbeatable.audits.bots.strategy import is_a_strategy, start_of
from unbeatable.audits.causes.diagnosis import causes
from unbeatable.audits.classes.roster import Roster
from unbeatable.audits.classes.rubric import Rubric
from unbeatable.audits.conventions.convention import Convention, Marks, Options
from unbeatable.audits.findings import Audit, Fault, NoBotError, Side
from unbeatable.audits.hosts.python.cs50 import convention_of
from unbeatable.audits.hosts.python.functions import FunctionBot
from unbeatable.audits.hosts.python.randomness import random_taken_over, shows_chance
from unbeatable.audits.hosts.python.source import is_cs50
from unbeatable.audits.limits import MEGABYTES, Limits
from unbeatable.audits.protocol import Script
from unbeatable.audits.reports.as_data import as_json
from unbeatable.audits.reports.as_text import as_text, fault_as_text
from unbeatable.audits.reports.content import loading_fault
from unbeatable.audits.sampling import ChoiceTree, Sampler
from unbeatable.audits.values import TooBigError, Values
from unbeatable.audits.walk import PositionWalk, Walk
from unbeatable.engine.blame import blaming_the_game, message_of
from unbeatable.engine.budget import checked_time
from unbeatable.engine.chance import refuse_chance
from unbeatable.engine.contract import require_a_position
from unbeatable.engine.errors import GameError, InputError
from unbeatable.engine.game import Game, Player, check_unfinished, is_built_in, player_named
from unbeatable.engine.result import SIGNS
from unbeatable.engine.words import counted, listed
from unbeatable.games.registry import load_game
from unbeatable.proofs.strategy import read_strategy
from unbeatable.system.parallel import ordered_map, thread_pool
from unbeatable.system.process import CancelledError
from unbeatable.system.shell import command_line

AnyBot = Callable[..., Any] | str | os.PathLike[str] | ModuleType

DEFAULT_TOTAL_TIME = 600.0

_MOST_LOADS, _SAMPLED_LOADS = 24, 3
"""How often a bot that makes random choices as it loads is loaded: to list them, or to sample."""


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
    options.check(start)
    player = None if side is None else player_named("side", side, start)
    auditor = Auditor(start, name, player, repeats, total_time)
    limits = Limits(time, memory, trust, isolate)
    if callable(bot):
        if time is not None or memory != MEGABYTES:
            raise InputError("time and memory can't limit a callable; name its file instead")
        if isolate:
            raise InputError("a callable runs in your own process; name its file to isolate it")
        with random_taken_over():
            return auditor.audit(_in_this_process(bot, options))
    player_in_a_file, warning = _in_a_file(bot, start, name, options, limits)
    found = auditor.audit(player_in_a_file)
    if (fault := loading_fault(found)) and fault.kind == "unclear":
        raise InputError(f"{found.bot}:\n{fault_as_text(fault)}")
    if warning:
        return replace(found, notes=(*found.notes, warning))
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
) -> tuple[Bot, str]:
    """Return the bot, and a warning if it will run with no sandbox."""
    file = getattr(bot, "__file__", None) if isinstance(bot, ModuleType) else bot
    if not isinstance(file, str | os.PathLike):
        raise TypeError(f"a bot is a callable, a file's name or a module, not {bot!r}")
    with Roster(start, game, options, limits) as roster:
        bots = roster.bots([os.fspath(file)])
    if roster.has_folder:
        raise InputError(f"{file} is a folder or an archive; audit each of its files")
    return bots[0], roster.warning


class Auditor:
    """Audits any number of bots in one game. Many threads may share one."""

    def __init__(
        self,
        start: Game[Any],
        game: str | None,
        side: Player | None = None,
        repeats: int | None = None,
        total_time: float | None = DEFAULT_TOTAL_TIME,
    ) -> None:
        """`game` is the name that `start` was loaded by, if there is one."""
        if repeats is not None and not (isinstance(repeats, int) and 1 <= repeats <= 100_000):
            raise InputError(f"repeats must be from 1 to 100,000, not {repeats}")
        refuse_chance(start, "an audit")
        self._start, self._game, self._repeats = start, game, repeats
        self._total_time = checked_time(total_time)
        self._values = Values()
        try:
            sign, self._is_too_big = (
                SIGNS[self._values.solve(start, is_the_start=True).outcome] * start.turn,
                False,
            )
        except TooBigError:
            sign, self._is_too_big = 0, True
        check_unfinished(start)
        # The side that moves second goes first: its positions are smaller, so a hang shows sooner.
        both = [Player(-start.turn), Player(start.turn)]
        self._sides = [side] if side else [each for each in both if sign * each >= 0]
        self._notes = [
            f"{start.player_name(each)} was not audited, since it loses to best play whatever it "
            "does."
            for each in both
            if not side and each not in self._sides
        ]
        self._samplers: dict[Bot, Sampler] = {}

    def count_positions(self) -> int:
        """How many positions have been asked about so far, in the audits that are going on."""
        return sum(len(sampler.answers) for sampler in list(self._samplers.values()))

    def audit(self, bot: Bot) -> Audit:
        began = perf_counter()
        if not self._is_too_big:
            bot.meanwhile = self._values.prepare
        bot.deadline = began + self._total_time
        try:
            with bot, blaming_the_game():
                bot.load()
                audit = self._played(bot) if isinstance(bot, ProgramBot) else self._called(bot)
                if audit.verdict in ("beatable", "faulty"):
                    bot.check_that_it_had_its_data()
        except NoBotError as error:
            if isinstance(bot, ProgramBot) and isinstance(error, NoGameError):
                audit = self._without_its_game(bot, error.fault)
            else:
                audit = self.not_audited(bot, error.fault)
        finally:
            self._samplers.pop(bot, None)
        return replace(audit, seconds=perf_counter() - began)

    def not_audited(self, bot: Bot, fault: Fault) -> Audit:
        """Return the report on a bot that could not be played at all."""
        side = Side(verdict="unproven" if fault.kind == "unclear" else "faulty", fault=fault)
        return self._audit_of(bot, dict.fromkeys(self._sides, side))

    def _played(self, bot: ProgramBot) -> Audit:
        """Audit a whole program, by its own game."""
        sampler = self._samplers[bot] = Sampler(bot, self._repeats, bot.deadline)
        return self._judged(bot, sampler, play_every_game(bot, self._sides, sampler, self._values))

    def _without_its_game(self, bot: ProgramBot, why: Fault) -> Audit:
        """Audit the function of a program whose game could not be played, if it has one."""
        advice = 'make it answer positions, and give --command "..."'
        if function := bot.by_function:
            function.submission, function.other_files = bot.submission, bot.other_files
            function.student, function.is_unpacked = bot.student, bot.is_unpacked
            function.unplayed_game = why.message
            if (found := self.audit(function)).verdict == "unbeatable":
                return found
            example = command_line([f"{bot.name}:{function.function or 'FUNCTION'}"])
            advice = f"name the function that moves, as in {example}"
        if why.message == NO_PROMPT:
            advice = f'If it needs arguments, give --program "...". Or else {advice}'
        else:
            advice = f"To audit it all the same, {advice}"
        return self.not_audited(bot, replace(why, message=f"{why.message}. {advice}."))

    def _called(self, bot: Bot) -> Audit:
        """Audit a bot that is asked about positions."""
        audit = self._hunted(bot) if self._is_too_big else self._over_all_loads(bot, bot.deadline)
        if audit.verdict in ("beatable", "faulty") and (question := bot.unsettled()):
            raise NoBotError(question)
        return audit

    def _hunted(self, bot: Bot) -> Audit:
        seconds = min(hunt.SECONDS, (bot.deadline - perf_counter()) / len(self._sides))
        hunts = {
            side: hunt.Hunt(self._start, side, bot, self._values, seconds) for side in self._sides
        }
        loses_both = len(hunts) == 2 and all(each.loss for each in hunts.values())
        sides = {side: each.side(loses_both) for side, each in hunts.items()}
        return replace(
            self._audit_of(bot, sides),
            assumptions=tuple(bot.assumptions),
            thinking_seconds=sum(each.thinking_seconds for each in hunts.values()),
            _is_diagnosed=False,
            _loses_by_chance=[self._start.player_name(s) for s in hunts if hunts[s].uses_chance],
        )

    def _over_all_loads(self, bot: Bot, deadline: float) -> Audit:
        """Audit a bot once for each outcome of the random choices that it makes as it loads."""
        outcomes, loads, plays = ChoiceTree(_MOST_LOADS), 0, []
        while not outcomes.are_all_tried and (outcomes.can_be_listed or loads < _SAMPLED_LOADS):
            script = Script(outcomes.plan(), loads)
            if loads:
                bot.start_afresh(script)
            outcomes.record(bot.loading.choices, bot.loading.has_hidden_randomness)
            loads += 1
            sampler = self._samplers[bot] = Sampler(bot, self._repeats, deadline)
            audit = self._as_loaded(bot, sampler)
            plays.append({position: {*each.moves} for position, each in sampler.answers.items()})
            if audit.verdict != "unbeatable":
                break
        if not (bot.loading.choices or bot.loading.has_hidden_randomness):
            return audit
        tried = "Every outcome was" if outcomes.are_all_tried else f"{loads} of the outcomes were"
        if audit.verdict != "unbeatable":
            tried = "This is one outcome that was"
        assumption = f"It makes random choices as it loads. {tried} audited."
        audit = replace(audit, assumptions=(*audit.assumptions, assumption))
        if (
            outcomes.are_all_tried
            or audit.verdict != "unbeatable"
            or plays.count(plays[0]) == loads
        ):
            return audit
        doubt = "It plays differently each time that it is loaded, in too many ways to list."
        sides = {n: replace(s, verdict="unproven", doubt=doubt) for n, s in audit.sides.items()}
        return replace(audit, sides=sides)

    def _as_loaded(self, bot: Bot, sampler: Sampler) -> Audit:
        def walk_the_sides() -> list[PositionWalk]:
            return [PositionWalk(self._start, side, sampler, self._values) for side in self._sides]

        walks = walk_the_sides()
        if sampler.finds_new_answers():
            walks = walk_the_sides()
        audit = self._judged(bot, sampler, walks)
        return replace(audit, assumptions=(*audit.assumptions, *judge.assumptions(sampler)))

    def _judged(self, bot: Bot, sampler: Sampler, walks: Sequence[Walk]) -> Audit:
        sides, unvalued = {}, 0
        for walk in walks:
            judged = judge.positions_to_judge(walk, self._values)
            unvalued += len(walk.answers) - len(judged)
            side = judge.judge_side(walk, judged, bot, sampler, self._values)
            if isinstance(walk, PositionWalk):
                side = judge.confirm_by_replay(side, walk, bot, sampler)
            sides[walk.side] = side
        mistakes = ((walk, sides[walk.side].mistake) for walk in walks)
        suspicion = next((walk.trace(found.position) for walk, found in mistakes if found), None)
        answers = {position: each for walk in walks for position, each in walk.answers.items()}
        rule_errors = bot.rule_errors()
        audit = self._audit_of(bot, sides)
        gap = (
            f"This game is slow to solve, so its moves in {counted(unvalued, 'position')} were not "
            "searched for missed or slow wins, and no cause was sought."
        )
        return replace(
            audit,
            notes=(*audit.notes, gap) if unvalued else audit.notes,
            assumptions=tuple(bot.assumptions),
            _suspicion=suspicion,
            causes=() if unvalued else tuple(causes(self._start, answers, sides, self._values)),
            _is_diagnosed=not unvalued,
            rule_errors=rule_errors,
            thinking_seconds=sampler.thinking_seconds,
            _loses_by_chance=[
                self._start.player_name(walk.side)
                for walk in walks
                if bot.loading.choices or walk.loses_by_chance
            ],
        )

    def _audit_of(self, bot: Bot, sides: dict[Player, Side]) -> Audit:
        start = self._start
        in_order = sorted(sides, key=lambda side: side != start.turn)
        others = [f"Its folder also has {listed(bot.other_files, 8, 'and')}, which went unaudited."]
        return Audit(
            bot=bot.name,
            submission=bot.submission or bot.name,
            start=start,
            method=bot.method,
            sides={start.player_name(side): sides[side] for side in in_order},
            notes=(*self._notes, *(others if bot.other_files else ()), *bot.notes),
            _other_files=bot.other_files,
            _arguments=() if bot.is_unpacked else bot.arguments,
            _student=bot.student,
            _function=bot.function,
            _game=self._game,
        )


class Classroom:
    """A classroom audits many bots at once. Each of its threads only waits on a bot's process."""

    def __init__(
        self,
        auditor: Auditor,
        bots: Sequence[Bot],
        threads: int,
        cancelled: Event,
        rubric: Rubric | None = None,
    ) -> None:
        self._auditor, self._bots, self._rubric = auditor, bots, rubric
        self._pool = thread_pool(threads, cancelled)
        for bot in bots:
            bot.has_a_spare_core = threads >= 2 * len(bots)
        self._audits: list[Audit | None] = [None] * len(bots)

    def in_order(self, watch: Callable[[Bot], None]) -> Generator[Audit, None, None]:
        """Yield the audits in the order of the bots, and often tell `watch` which bot is awaited.

        Closing this generator ends the processes of the bots that are still being audited.
        """

        def work(index: int) -> Audit:
            self._audits[index] = found = self._audit(self._bots[index])
            return found

        indexes = range(len(self._bots))
        return ordered_map(work, indexes, self._pool, lambda index: watch(self._bots[index]))

    def _audit(self, bot: Bot) -> Audit:
        try:
            found = self._auditor.audit(bot)
            as_text(found), as_json(found)  # A bot's own words are in these, so they may fail too.
        except (InputError, GameError, CancelledError):
            raise
        except Exception as error:  # Whatever one submission does, the others get their marks.
            message = f"an unexpected error ended its audit: {message_of(error)}"
            found = self._auditor.not_audited(bot, Fault("unclear", message))
        return self._rubric.marked(found) if self._rubric else found

    def finished(self) -> list[Audit]:
        """Return the audits that have ended so far, in the order of the bots."""
        return [found for found in self._audits if found is not None]
