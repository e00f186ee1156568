"""The child process of a Python file's bot. It answers `FileBot`: pickles in, lines of JSON out."""

import ast
import faulthandler
import json
import os
import pickle
import re
import signal
import sys
from collections.abc import Collection
from contextlib import suppress
from dataclasses import asdict, astuple, is_dataclass, replace
from functools import partial
from operator import attrgetter
from pathlib import Path
from types import ModuleType
from typing import Any

from unbeatable.audits.bots.bot import Reply
from unbeatable.audits.conventions import names
from unbeatable.audits.conventions.convention import Convention, Marks, Options, Own
from unbeatable.audits.conventions.trials import Probe, Trials, probes_of
from unbeatable.audits.findings import Fault, RuleError
from unbeatable.audits.hosts.python import cs50
from unbeatable.audits.hosts.python.call_sites import calls_of_the_search
from unbeatable.audits.hosts.python.functions import FunctionBot
from unbeatable.audits.hosts.python.loader import (
    Alarm,
    BotLoader,
    message_for_a_learner,
    renew_streams,
    take_over,
)
from unbeatable.audits.hosts.python.locks import allow_private_locks
from unbeatable.audits.hosts.python.randomness import Roll, random_taken_over, shows_chance
from unbeatable.audits.hosts.python.source import Source, has_member, is_cs50
from unbeatable.audits.protocol import Script
from unbeatable.engine.blame import message_of, traceback_of
from unbeatable.engine.errors import InputError
from unbeatable.engine.game import Game
from unbeatable.engine.threads import no_full_collections
from unbeatable.engine.words import listed
from unbeatable.games.connect4 import ConnectFour
from unbeatable.games.mnk import MNK, TicTacToe
from unbeatable.system.files import private_pipes
from unbeatable.system.shell import command_line

_SET_UP_SECONDS = 1.0

_PLAIN_BOARD_LACKS = re.compile(
    r"AttributeError: '(?:list|dict|str)' object has no attribute '(\w+)'"
)


class Counters:
    """Keeps a bot's flags and counters as they would be in one game, though lines are mixed."""

    def __init__(self, names: dict[str, Any], declared: Collection[str]) -> None:
        """`declared` are the names in the bot's `global` statements."""
        self._names = names
        self._declared = declared
        self._at_first = self._values()
        self._after: dict[int, dict[str, Any]] = {}

    def _values(self) -> dict[str, Any]:
        values = ((name, self._names.get(name)) for name in self._declared)
        return {name: value for name, value in values if isinstance(value, int)}

    def restore(self, script: Script) -> None:
        self._names.update(self._after.get(script.follows, self._at_first))

    def keep(self, script: Script, seconds: float) -> None:
        if not self._after and seconds > _SET_UP_SECONDS:  # A flag says that a table is filled.
            self._at_first = self._values()
        if self._declared:
            self._after[script.number] = self._values()


class Session:
    """One bot's life in the child process."""

    _start: Game[Any]
    _patience: float
    _module: ModuleType
    _source: Source
    _counters: Counters
    _bot: FunctionBot

    def __init__(self, alarm: Alarm) -> None:
        self._alarm = alarm
        self._loader: BotLoader | None = None

    def load_game(self, name: str | None) -> None:
        """Positions of a user's game can't be read until its class is here."""
        if name and not self._loader:
            from unbeatable.games.registry import load_game

            load_game(name)

    def load(self, file: str, start: Game[Any], script: Script, patience: float) -> dict[str, Any]:
        """Afresh, if it is loaded. `patience` is the seconds to wait for what may never end."""
        self._start, self._patience = start, patience
        if not self._loader:
            self._loader = BotLoader(Path(file), self._alarm, patience)
            take_over()
        renew_streams()
        try:
            with Roll(script) as roll:
                roll.settles_numbers = True
                self._module, self._source = self._loader.load(roll)
        except BaseException as error:
            if isinstance(error, InputError) and "is damaged" in str(error):
                return {"fault": Fault("unclear", f"its {error}")}
            return {"fault": Fault("load", message_for_a_learner(error), traceback_of(error))}
        self._counters = Counters(vars(self._module), self._source.declared_global())
        return {"skipped": self._loader.skipped, "choices": roll.choices, "hidden": roll.hidden}

    def prepare(self, function: str | None, given: Options, probes: list[Probe]) -> dict[str, Any]:
        """Settle how to call the bot. After trial calls, it should be loaded afresh."""
        module, reason, tried, self._question = vars(self._module), "", False, ""
        is_named = bool(function or given.call)
        if not any(isinstance(node, ast.stmt) for node in self._source.nodes):
            return {"fault": Fault("load", "The file has no code.")}
        is_course = (
            type(self._start) is TicTacToe
            and is_cs50(names.own_functions(module, self._source))
            and (function or "minimax", given) == ("minimax", Options())
            and self._source.needs("minimax") == 1
        )
        try:
            if is_course:
                convention = cs50.convention_of(module)
            else:
                given = replace(given, call=given.call or self._call_in_its_game(function))
                is_named |= bool(given.call)
                function = self._function(function, given.call)
                module = self._home(given.call or function)
                convention, reason, tried = self._worked_out(module, function, given, probes)
        except names.UnclearError as error:
            return {"fault": error.fault}
        except Exception as error:  # Its answers and its globals may be objects of any kind.
            advice = "give --call, --board, --marks and --numbering. Working them out met"
            return {"fault": Fault("unclear", f"{advice} {message_of(error)}")}
        is_bound = not is_course and convention.shape != "position"
        board = names.global_board(module, convention.call) if is_bound else None
        self._bot = FunctionBot("", convention, module, board)
        return {
            "options": astuple(convention.options),
            "marks": [m.value if isinstance(m, Own) else repr(m) for m in convention.marks[:3]],
            "by_side": convention.marks.by_side,
            "is_cs50": is_course,
            "reason": reason,
            "tried": tried,
            "question": self._question or ("" if is_named or is_course else self._rivals(function)),
            "moves_for_the_game": self._source.gets_all_moves_from(function or ""),
            "callers": [] if is_course else self._source.random_callers(function or ""),
            "shows_chance": shows_chance(module) and shows_chance(sys.modules),
            "has_sets": self._source.has_sets_of_text(),
        }

    def _call_in_its_game(self, function: str | None) -> str | None:
        if not isinstance(self._start, ConnectFour):
            return None
        calls = calls_of_the_search(self._source)
        calls = [call for call in calls if not function or call.startswith(f"{function}(")]
        if len(calls) == 1 and "..." not in calls[0]:
            return calls[0]
        if calls and not (
            function and function in self._source.functions and self._source.needs(function) == 1
        ):
            options = listed([f'--call "{call}"' for call in calls], 4, "or")
            raise names.UnclearError(
                f"say how its game calls the search, with any ... filled in: {options}"
            )
        return None

    def _function(self, wanted: str | None, call: str | None) -> str:
        if call:
            return call.partition("(")[0].strip()
        file = Path(self._module.__file__ or "").name
        return names.chosen_function(self._module, self._source, wanted, file)

    def _home(self, call: str) -> dict[str, Any]:
        """The file's globals, or those of a file beside it from which the whole call comes."""
        own = vars(self._module)
        used = [word for word in re.findall(r"\w+", call) if word in own and word != "board"]
        home: dict[str, Any] = getattr(own[used[0]], "__globals__", own) if used else own
        return home if all(home.get(word) is own[word] for word in used) else own

    def _worked_out(
        self, module: dict[str, Any], function: str | None, given: Options, probes: list[Probe]
    ) -> tuple[Convention, str, bool]:
        start, call = self._start, (given.call or "").strip()
        if function and not call:
            call = names.call_of(function, attrgetter(function)(self._module), self._source)
        for_cells = given.board or given.marks or given.numbering
        if for_cells and given.board != "position" and isinstance(start, ConnectFour):
            return given.for_columns(call, module), "", False
        if not for_cells and isinstance(start, ConnectFour):
            from unbeatable.audits.conventions.columns import convention_for_columns

            found = convention_for_columns(start, call, module, self._source, self._alarm)
            return found, "", found.shape != "position"
        if given.board == "position" or not isinstance(start, MNK):
            return Convention(call), "", False
        if not for_cells and self._source.reads_a_position(None if given.call else function):
            return Convention(call), "", False
        if given.board and given.marks and given.numbering:
            marks = Marks.read(given.marks, module)
            return Convention(call, given.board, marks, given.numbering), "", False

        from unbeatable.audits.conventions import guess  # Few bots need this.

        ways = partial(guess.ways, call, given, dict(module), self._source, start._grid)
        tries = Trials(start, call, module, self._alarm)
        guessing = guess.Guess(tries, probes or probes_of(start), module)
        convention = guessing.convention(given, ways, self._patience)
        if not guessing.is_certain:
            options = command_line(convention.options.as_arguments())
            self._question = (
                "it seems to fail, but it may be called wrongly. The call must return the move, "
                f"or make it on the board. If this one does, give these options: {options}"
            )
        return convention, guessing.reason, True

    def _rivals(self, function: str | None) -> str:
        """The question to ask, if another function may as well be the one that moves."""
        if not (others := self._source.rivals_of(function or "")):
            return ""
        file = Path(self._module.__file__ or "").name
        return (
            f"{function} seems to be at fault, but the bot may be {listed(others, 5, 'or')}. Say "
            f"which gives the move, as in {command_line([f'{file}:{function}'])}"
        )

    def trace(self, position: MNK, script: Script, played: int) -> list[Any]:
        from unbeatable.audits.suspects.suspect import suspicion_of  # Only a loss needs these.
        from unbeatable.audits.suspects.tracing import CallTrace

        trace = CallTrace(position.cells)
        trace.start()
        self.reply(position, script)
        trace.stop()
        return suspicion_of(trace, played).as_list()

    def reply(self, position: Game[Any], script: Script | None) -> Reply:
        if script:
            self._counters.restore(script)
        reply = self._bot.reply(position, script)
        if script:
            self._counters.keep(script, reply.seconds)
        return reply._replace(fault=self._excused(reply.fault)) if reply.fault else reply

    def _excused(self, fault: Fault) -> Fault:
        """A wrong call is not the bot's fault, nor is a name that its game would have set."""
        assert self._loader
        if not fault.traceback and re.match("NameError|TypeError.*argument", fault.message):
            return Fault("unclear", f"the call {self._bot.convention.call} fails: {fault.message}")
        lacking = _PLAIN_BOARD_LACKS.match(fault.message)
        if lacking and has_member(self._source, lacking[1]):
            question = (
                f"it wants {lacking[1]} of its board, but was given a plain one. {names.ADAPT}"
            )
            return Fault("unclear", question, fault.traceback)
        missing = re.match(r"NameError: name '(\w+)'", fault.message)
        if not (missing and self._loader.skipped and missing[1] in self._source.assigned()):
            return fault
        advice = (
            f"it needs {missing[1]}, which only its game sets. Set that at the top of the file."
        )
        return Fault("unclear", advice, fault.traceback)

    def check_rules(self, rules: list[cs50.Rule] | None, seconds: float) -> list[RuleError]:
        with self._alarm.after(seconds), no_full_collections():
            return cs50.RuleCheck(vars(self._module), rules or cs50.our_rules()).errors()


def _plain(value: Any) -> object:
    assert is_dataclass(value)
    assert not isinstance(value, type)
    return asdict(value)


encode = json.JSONEncoder(default=_plain).encode


def main() -> None:
    requests, answers = private_pipes(keep_prints=False)
    dump = os.dup(2)
    faulthandler.enable(dump, all_threads=False)
    if hasattr(signal, "SIGUSR1"):
        faulthandler.register(signal.SIGUSR1, dump, all_threads=True)
    sys.dont_write_bytecode = True
    allow_private_locks()
    session = Session(Alarm())
    with random_taken_over(), suppress(EOFError):
        while True:
            method, *arguments = pickle.load(requests)
            answers.write(encode(getattr(session, method)(*arguments)).encode() + b"\n")
            answers.flush()


if __name__ == "__main__":
    main()
