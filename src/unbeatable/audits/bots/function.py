"""A function bot is asked about positions one by one, in this process or in a host."""

import re
from base64 import b64encode
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from inspect import isfunction
from pickle import PicklingError, dumps
from typing import Any

from unbeatable.audits import limits
from unbeatable.audits.bot import Bot, Reply
from unbeatable.audits.conventions import names
from unbeatable.audits.conventions.convention import PYTHON, Convention, Marks, Options
from unbeatable.audits.conventions.guess import Guess
from unbeatable.audits.conventions.replies import reply_in
from unbeatable.audits.conventions.settling import (
    chosen_call,
    cs50_convention,
    is_a_cs50_module,
    merits,
    rival_functions,
    settle,
)
from unbeatable.audits.findings import TOO_SLOW, Fault, NoBotError, RuleError, Suspicion
from unbeatable.audits.hosts.host import Host, HostLostError
from unbeatable.audits.hosts.python.functions import Functions
from unbeatable.audits.hosts.python.randomness import shows_randomness
from unbeatable.audits.protocol import ANY_DEPTH, SHAPES, Call, Load, Outline, Return, Script, Shape
from unbeatable.audits.sampling import ChoiceTree
from unbeatable.audits.submission import Assignment, Submission
from unbeatable.engine.errors import InputError
from unbeatable.engine.game import Game, is_built_in
from unbeatable.engine.words import listed
from unbeatable.games.mnk import TicTacToe
from unbeatable.system.shell import command_line

_PLAIN_BOARD_LACKS = re.compile(
    r"'(?:list|dict|str)' object has no attribute '(\w+)'|\.(\w+) is not a f"
)
_UNSET = re.compile(r"NameError: name '(\w+)'|ReferenceError: Cannot access '(\w+)'")


class CallableBot(Bot):
    """This bot is a Python callable, which runs in the caller's own process."""

    def __init__(self, function: Callable[..., Any], name: str, options: Options) -> None:
        super().__init__()
        own = getattr(function, "__globals__", {})
        self.shows_randomness = shows_randomness(own)
        codes = (each.__code__ for each in (function, *own.values()) if isfunction(each))
        constants = [each for code in codes for each in code.co_consts]
        self._functions = Functions({**own, name: function, "bot": function}, constants=constants)
        self._convention = Convention(options.call or "bot(board)")
        if name == "minimax" and names.is_cs50(own) and options == Options():
            self._convention = cs50_convention(self._functions.values)
        elif options.board not in (None, "position") and options.marks:
            marks = Marks.read(options.marks, self._functions.values)
            numbering = options.numbering or ("1" if options.board in ("flat1", "dict") else "0")
            self._convention = Convention(self._convention.call, options.board, marks, numbering)
        elif options.board not in (None, "position") or options.marks or options.numbering:
            raise InputError('for a callable, give both: board="grid", marks="X=X,O=O,None"')

    def reply(self, position: Game[Any], script: Script | None = None) -> Reply:
        request = self._convention.request(position)._replace(script=script)
        return reply_in(self._functions.call(request), self._convention, position)

    def passed(self, position: Game[Any]) -> str:
        return self._convention.passed(position)


class FunctionBot(Bot):
    """This bot is a function in a file, which a host loads and calls."""

    convention: Convention

    def __init__(self, host: Host, submission: Submission, assignment: Assignment) -> None:
        super().__init__()
        self._host, self._submission, self._assignment = host, submission, assignment
        self._start, self._limits = assignment.start, assignment.limits
        self._language, self.may_work_unseen = host.launcher.language, host.launcher.may_work_unseen
        self.can_be_traced = host.launcher.can_trace
        self._loading = Script()
        self._starts_are_listed = True
        self._question: Fault | None = None
        self._is_cs50 = self._is_used = False

    def load(self) -> None:
        """Load the file and settle how to call it, or raise `NoBotError`."""
        self._outline = outline = self._load()
        if self._language is PYTHON and not outline.uses:
            raise NoBotError(Fault("load", "The file has no code."))
        self.notes += outline.skipped[:5]
        self.shows_randomness = outline.shows_randomness
        self.may_search = any(
            name in names.reached_from(outline.uses, name) for name in outline.uses
        )
        self.function = self._submission.function or ""
        self._is_cs50 = self._language is PYTHON and is_a_cs50_module(
            outline, self._submission.function, self._assignment.options, self._start
        )
        rules = tuple(name for name in names.RULE_FUNCTIONS if name in outline.own_functions)
        is_as_given = not self.function and self._assignment.options == Options()
        is_from_the_starter = len(rules) >= 2 and {"initial_state", "minimax"} <= {
            *outline.functions
        }
        if self._is_cs50 or (is_as_given and is_from_the_starter and self._start == TicTacToe()):
            self.rule_functions = rules
        known = cs50_convention(outline.values) if self._is_cs50 else self._submission.convention
        try:
            self.convention = known or self._settle()
        except names.UnclearError as error:
            raise NoBotError(self._fault_for(error)) from None
        if self._is_cs50 and not self.function:
            # Only its names show that this is the course's module, and another function may call
            # its minimax for a score.
            callers = (f for f in outline.own_functions if "minimax" in outline.uses.get(f, ()))
            helpers = {"minimax", *names.reached_from(outline.uses, "minimax")}
            rivals = [f for f in callers if f not in helpers and names.likeliest_functions([f])]
            self._question = self._question_among("minimax", rivals)
        if self._submission.function:
            self.notes.append(
                f"This verdict is on the function {self.function} alone, and not on any game that "
                "calls it."
            )
        if outline.has_sets_of_text:
            self.assumptions.append("Its sets of text keep the order that PYTHONHASHSEED=0 gives.")

    def _settle(self) -> Convention:
        outline, given, named = self._outline, self._assignment.options, self._submission.function
        call, is_its_games = (given.call or "").strip(), False
        if call:
            self.function = (
                found[0] if (found := re.match(r"[\w.]+(?=\([^()]*\)[^.]*$)", call)) else ""
            )
        else:
            merit = merits(given, outline, self._start, self._language, self._try)
            chosen = chosen_call(outline, named, self._start, self._language, merit)
            self.function, call, is_its_games = chosen
        if ANY_DEPTH in call:
            self.given_depth = self._assignment.plies
            call = call.replace(ANY_DEPTH, str(self.given_depth))
            self.assumptions.append(
                f"Its game does not fix the depth, so it was given {self.given_depth}."
            )
        patience = self._limits.seconds() / 3
        guess = settle(call, given, outline, self._start, self._language, self._try, patience)
        convention = guess.convention
        if self._is_used and convention.shape != "position":
            reason = f" ({guess.reason})" if guess.reason else ""
            verb = "was" if guess.always_fails else "is meant to be"
            called = command_line(convention.options.as_arguments())
            self.assumptions.append(f"It {verb} called with {called}{reason}.")
        self._question = self._question_about(guess, bool(named or given.call or is_its_games))
        self.start_afresh()
        return convention

    def _question_about(self, guess: Guess, is_named: bool) -> Fault | None:
        if not guess.is_certain:
            question = (
                "it seems to fail, but it may be called wrongly. The call must return the move, or "
                "make it on the board. If this call does, run it:"
            )
            return self._fault_for(names.UnclearError(question, [guess.convention.options]))
        if is_named or guess.always_fails:
            return None
        rivals = rival_functions(self._outline, self.function, self._start)
        return self._question_among(self.function, rivals)

    def _question_among(self, function: str, rivals: list[str]) -> Fault | None:
        """Return the question of which function gives the move, if there is more than one."""
        if not rivals:
            return None
        question = (
            f"{function} seems to be at fault, but the bot may be {listed(rivals, 5, 'or')}. "
            "Say which gives the move, with one of these:"
        )
        return self._fault_for(names.UnclearError(question, [function, *rivals[:5]]))

    def _fault_for(self, error: names.UnclearError) -> Fault:
        """Return a question as a fault, with a command for each of the steps that would
        settle it.
        """
        submission, assignment, message = self._submission, self._assignment, error.question
        for step in error.steps:
            if isinstance(step, str):
                name, options = submission._replace(function=step).name, assignment.options
            else:
                named = submission._replace(function=None) if step.call else submission
                given = {key: value for key, value in vars(step).items() if value is not None}
                name, options = named.name, replace(assignment.options, **given)
            message += assignment.step_for(name, options)
        return Fault("unclear", message, error.traceback, passed=error.passed)

    def _load(self, trace: str | None = None) -> Outline:
        was_running = self._host.is_running
        game = None if is_built_in(self._start) else self._assignment.game
        patience, function = self._limits.seconds() / 3, self._submission.function
        request = Load(self._loading, patience, function, game, trace)
        try:
            outline = Outline(**self._host.ask("load", request._asdict(), self._host.seconds(True)))
        except HostLostError as lost:
            fault = replace(lost.fault, message=f"while loading, {lost.fault.message}")
            raise NoBotError(
                fault if fault.kind == "timeout" else replace(fault, kind="load")
            ) from None
        if outline.error and was_running:  # Some files can be run only once in a process.
            self._host.close()
            return self._load(trace)
        if outline.obstacle:
            raise NoBotError(Fault("unclear", outline.obstacle, outline.failure))
        if outline.error:
            raise NoBotError(Fault("load", outline.error, outline.traceback))
        self._is_used = False
        return outline

    def start_afresh(self) -> bool:
        if self._is_used:
            self._outline = self._load()
        return True

    def starts(self) -> Iterator[int]:
        """Load the file once for each outcome of the random choices that it makes as it loads."""
        outcomes = ChoiceTree(limits.MOST_STARTS)
        for number, plan in outcomes.starts():
            if (script := Script(plan, number)) != self._loading:
                self._loading = script
                self._outline = self._load()
            outcomes.record(self._outline.choices, self._outline.has_hidden_randomness)
            self._starts_are_listed = outcomes.can_be_listed
            yield 0

    def are_all_starts_listed(self) -> bool:
        return self._starts_are_listed

    def _call(self, request: Call, seconds: float) -> Return:
        """Make a call in the host, or raise `HostLostError`."""
        if not self._host.is_running:
            self._load()
        if request.position is not None:
            try:
                request = request._replace(position=b64encode(dumps(request.position)).decode())
            except (PicklingError, AttributeError, TypeError) as error:
                raise InputError(f"this game's positions can't be sent to a bot: {error}") from None
        self._is_used = True
        return Return(**self._host.ask("call", request._asdict(), seconds))

    def _try(self, request: Call) -> Return:
        """Make a trial call. The host's end is then one more way in which the call can fail."""
        try:
            return self._call(request, (request.seconds or 0) + limits.HOST_START_SECONDS)
        except HostLostError as lost:
            self._host.hangs = 0
            end: Any = lost.fault.kind
            return Return(end=end, error=lost.fault.message, traceback=lost.fault.traceback)

    def reply(self, position: Game[Any], script: Script | None = None) -> Reply:
        request = self.convention.request(position)._replace(script=script)
        try:
            returned = self._call(request, self._host.seconds(position == self._start))
        except HostLostError as lost:
            return lost.reply
        reply = reply_in(returned, self.convention, position)
        if not reply.fault:
            return reply
        self._host.workspace.check(reply.fault)
        return reply._replace(fault=self._excused(reply.fault))

    def _excused(self, fault: Fault) -> Fault:
        """Turn a fault into a question if it comes from our call, or from a part that we
        skipped.
        """
        if not fault.traceback and re.match(
            "(Name|Reference|Syntax)Error|TypeError.*arg", fault.message
        ):
            return Fault("unclear", f"the call {self.convention.call} fails: {fault.message}")
        lacking, unset = _PLAIN_BOARD_LACKS.search(fault.message), _UNSET.match(fault.message)
        if lacking and (member := lacking[1] or lacking[2]) in self._outline.members:
            question = f"it wants {member} of its board, but was given a plain one. {names.ADAPT}"
        elif unset and (name := unset[1] or unset[2]) in self._outline.unset_names:
            question = (
                f"it needs {name}, which is set only by code that the audit does not run, such as "
                "its game. Set that at the top of the file."
            )
        else:
            return fault
        return Fault("unclear", question, fault.traceback)

    def passed(self, position: Game[Any]) -> str:
        return self.convention.passed(position, self._language)

    def question(self) -> Fault | None:
        return self._question

    def trace(self, game: Sequence[tuple[Game[Any], Script]], move: int) -> Suspicion | None:
        *earlier, (position, script) = game
        if type(position) is not TicTacToe or not self.can_be_traced:
            return None
        if self.convention.shape == "position":
            return None
        self.start_afresh()
        for step in earlier:
            self.reply(*step)
        trace = position.cells, position.moves()[move]
        request = self.convention.request(position)._replace(script=script, trace=trace)
        try:
            seconds = limits.TRACING_PATIENCE * self._limits.seconds()
            return Suspicion.read(self._call(request, seconds).traced)
        except HostLostError:
            return TOO_SLOW

    def shapes(self, position: Game[Any], script: Script) -> list[Shape] | None:
        self.start_afresh()  # What the bot has cached would hide its search.
        request = self.convention.request(position)._replace(script=script, trace=SHAPES)
        try:
            traced = self._call(request, limits.TRACING_PATIENCE * self._limits.seconds()).traced
        except HostLostError:
            return None
        return [Shape(*each) for each in traced]

    def earlier_shapes(
        self, position: Game[Any], script: Script
    ) -> list[tuple[Game[Any], Shape]] | None:
        try:
            return [(self._start, Shape(*each)) for each in self._load(SHAPES).traced]
        except NoBotError:
            return None

    def rule_errors(self) -> tuple[RuleError, ...] | None:
        if not self._is_cs50:
            return None
        seconds = limits.RULE_CHECK_SECONDS
        try:
            if not self._host.is_running:
                self._load()
            found = self._host.ask("rules", seconds, seconds * len(names.CS50_FUNCTIONS))
        except HostLostError as lost:
            self.notes.append(f"Its rule functions could not be checked: {lost.fault.message}.")
            return None
        errors = tuple(RuleError(**each) for each in found)
        for error in errors:
            self._host.workspace.check(Fault("crash", error.message))
        return errors

    def close(self) -> None:
        self._host.close()
