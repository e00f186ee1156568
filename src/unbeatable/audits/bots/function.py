"""A bot that is a Python file, which runs in a child process."""

import json
import os
import pickle
import re
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from time import perf_counter
from traceback import FrameSummary
from typing import Any

from unbeatable.audits.bots.bot import Reply
from unbeatable.audits.bots.process_bot import ProcessBot
from unbeatable.audits.conventions.convention import Convention, Marks, Options, Own
from unbeatable.audits.conventions.trials import Probe, probes_of
from unbeatable.audits.findings import TOO_SLOW, Fault, NoBotError, RuleError, Suspicion
from unbeatable.audits.hosts.python.cs50 import our_rules
from unbeatable.audits.hosts.python.source import Source, is_cs50
from unbeatable.audits.limits import MOVE_SECONDS, TRACING_PATIENCE
from unbeatable.audits.protocol import Script
from unbeatable.audits.workspaces.access import for_a_game
from unbeatable.audits.workspaces.workspace import Workspace
from unbeatable.engine.blame import write_frames
from unbeatable.engine.errors import InputError
from unbeatable.engine.game import Game
from unbeatable.games.mnk import MNK, TicTacToe
from unbeatable.system.process import Child, ChildLostError
from unbeatable.system.shell import command_line

_HOST = [sys.executable, "-P", "-m", "unbeatable.audits.hosts.python.host"]
_START_SECONDS = 60
"""The time for our own part of starting a process, which no limit on the bot should count."""

_GRACE_SECONDS = 15
"""Extra time for the rule check, in which each function that hangs is interrupted in turn."""

_FRAME = re.compile(r'File "(.*)", line (\d{1,9}) in (.*)')


class _Written(str):
    """A mark that lives in the child process, as Python writes it."""

    def __repr__(self) -> str:
        return str(self)


class FileBot(ProcessBot):
    def __init__(
        self,
        name: str,
        path: Path,
        function: str | None,
        start: Game[Any],
        game_file: str | None,
        options: Options,
        workspace: Workspace,
    ) -> None:
        """`game_file` is the name by which a user's own game was loaded."""
        super().__init__(name, start, workspace)
        self.arguments = (f"{path}:{function}" if function else str(path), *options.as_arguments())
        self._original = self._path = path.absolute()
        self._function = function
        self._game_file = game_file
        self._options = options
        self._convention = Convention("")
        self._is_cs50 = False
        self._question: Fault | None = None
        self._loading_script = Script()
        self._seconds_for_rules = max(self._limits.seconds(), MOVE_SECONDS)
        self._checker: Child | None = None
        """A second process, which checks the rule functions while the first one plays."""

    def _new_host(self) -> Child:
        access = for_a_game(self._game_file, self._start) if self._game_file else None
        return self._workspace.start(_HOST, access=access)

    def load(self) -> None:
        self._path = self._workspace.copy_module(self._original)
        self._workspace.add_placeholders()
        self._child = self._new_host()
        probes = []
        if isinstance(self._start, MNK) and not is_cs50(Source.of(self._path).functions):
            probes = probes_of(self._start)  # While the process starts. A class shares them.
        found = self._load(probes)
        if found["is_cs50"] and self.has_a_spare_core:
            self._checker = self._new_host()
            _send(self._checker, *self._load_request())
            _send(self._checker, "check_rules", None, self._seconds_for_rules)
        self._take_note(found)
        self._question = found["question"] and Fault("unclear", found["question"])
        if self.unplayed_game and not found["moves_for_the_game"]:
            self.function = ""
            raise NoBotError(Fault("unclear", "its game may get its moves elsewhere"))
        if self.unplayed_game:
            self.assumptions.append(
                f"Its game calls {self.function} for every move. That was read in its code, as "
                f"the game could not be played: {self.unplayed_game}."
            )
        if found["tried"]:
            self._options = Options(*found["options"])
            self.start_afresh()

    def _take_note(self, found: dict[str, Any]) -> None:
        marks = [Own(m) if m in ("number", "digit") else _Written(m) for m in found["marks"]]
        options = Options(*found["options"])
        self._convention = Convention(
            options.call or "",
            options.board or "",
            Marks(marks[0], marks[1], marks[2], found["by_side"]),
            options.numbering or "0",
        )
        self._is_cs50 = found["is_cs50"]
        self.shows_chance = found["shows_chance"]
        if not self._is_cs50:
            self.function = (options.call or "").partition("(")[0]
        for caller in found["callers"]:
            self.assumptions.append(
                f"All its moves come from {self.function}, though {caller}, which calls that, "
                "also uses random."
            )
        if found["has_sets"]:
            self.assumptions.append("Its sets of text keep the order that PYTHONHASHSEED=0 gives.")
        if found["tried"]:
            reason = f" ({found['reason']})" if found["reason"] else ""
            called = command_line(options.as_arguments())
            self.assumptions.append(f"It is meant to be called with {called}{reason}.")

    def _started(self) -> Child:
        if not self._child:
            self._load()
        assert self._child
        return self._child

    def start_afresh(self, script: Script | None = None) -> bool:
        self._loading_script = script or self._loading_script
        try:
            self._load()
        except NoBotError:  # Some files can be run only once in a process.
            self._load()
        return True

    def _load_request(self) -> tuple[object, ...]:
        patience = self._limits.seconds() / 3
        return "load", str(self._path), self._start, self._loading_script, patience

    def _load(self, probes: Sequence[Probe] = ()) -> dict[str, Any]:
        seconds = self._limits.seconds(is_opening=True)
        child = self._child = self._child or self._new_host()
        try:
            game_file = self._game_file and os.path.expanduser(self._game_file)  # noqa: PTH111
            _answer(_send(child, "load_game", game_file), _START_SECONDS)
            found = _answer(_send(child, *self._load_request()), seconds)
            if "fault" not in found:
                self.notes = found["skipped"][:5]
                choices = tuple(map(tuple, found["choices"]))
                self.loading = Reply(choices=choices, has_hidden_randomness=found["hidden"])
                _send(child, "prepare", self._function, self._options, probes)
                found = _answer(child, _START_SECONDS)
        except ChildLostError as loss:
            fault = self._fault_of(loss, seconds)
            kind = fault.kind if fault.kind == "timeout" else "load"
            raise NoBotError(
                replace(fault, kind=kind, message=f"while loading, {fault.message}")
            ) from None
        if "fault" in found:
            self.close()
            raise NoBotError(Fault(**found["fault"]))
        return dict(found)

    def _ask(self, position: Game[Any], script: Script | None, seconds: float) -> Reply:
        child = _send(self._started(), "reply", position, script)
        self.meanwhile(position)
        move, fault, spent, choices, *rest = _answer(child, seconds)
        return Reply(move, fault and Fault(**fault), spent, tuple(map(tuple, choices)), *rest)

    def trace(self, game: Sequence[tuple[Game[Any], Script]], played: int) -> Suspicion | None:
        *earlier, (position, script) = game
        if type(position) is not TicTacToe or not self._convention.gives_cells(position):
            return None
        self.start_afresh()
        for step in earlier:
            self.reply(*step)
        seconds = TRACING_PATIENCE * self._limits.seconds()
        try:
            request = "trace", position, script, position.moves()[played]
            return Suspicion.read(_answer(_send(self._started(), *request), seconds))
        except ChildLostError as loss:
            self._fault_of(loss, seconds)
            return TOO_SLOW

    def unsettled(self) -> Fault | None:
        return self._question

    def _last_words(self, child: Child) -> str:
        return traceback_in_dump(child.errors, self._workspace, self._path.parent)

    def passed(self, position: Game[Any]) -> str:
        return self._convention.passed(position)

    def rule_errors(self) -> tuple[RuleError, ...] | None:
        if not self._is_cs50:
            return None
        seconds = self._seconds_for_rules
        try:
            if self._checker:
                self.close()
                self._child, self._checker = self._checker, None
                _answer(self._child, self._limits.seconds(is_opening=True))
            else:
                _send(self._started(), "check_rules", our_rules(), seconds)
            found = _answer(self._started(), seconds + _GRACE_SECONDS)
        except ChildLostError as loss:
            fault = self._fault_of(loss, seconds)
            self.notes.append(f"Its rule functions could not be checked: {fault.message}.")
            return None
        errors = tuple(RuleError(**each) for each in found)
        for error in errors:
            self._workspace.check(Fault("crash", error.message))
        return errors

    def __exit__(self, *exception: object) -> None:
        if self._checker:
            self._checker.close()
        super().__exit__(*exception)


def _send(child: Child, *request: object) -> Child:
    try:
        child.send(pickle.dumps(request))
    except (pickle.PicklingError, AttributeError, TypeError) as error:
        raise InputError(f"this game's positions can't be sent to a bot: {error}") from None
    return child


def _answer(child: Child, seconds: float) -> Any:
    try:
        return json.loads(child.receive(perf_counter() + seconds))
    except ValueError:
        raise ChildLostError("crash") from None
    except ChildLostError as loss:
        if loss.cause != "crash":
            child.ask_for_its_stack()
        raise


def traceback_in_dump(dump: str, workspace: Workspace, folder: Path) -> str:
    """Return the user's frames in what `faulthandler` wrote, with paths from the bot's `folder`.

    The bot may have written the dump itself, so no line is quoted from a file that is not its own.
    """
    found = _FRAME.findall(dump.rpartition("(most recent call first):")[2])
    places = ((_unescaped(file), int(line), name) for file, line, name in reversed(found))
    frames = (
        FrameSummary(file, line, name, line=None if workspace.may_quote(file) else "")
        for file, line, name in places
        if file.isprintable()
    )
    return write_frames(frames).replace(f"{folder}{os.sep}", "")


def _unescaped(name: str) -> str:
    escape = r"\\(?:x[89a-f][0-9a-f]|u[0-9a-f]{4}|U(?:000[0-9a-f]|0010)[0-9a-f]{4})"
    return re.sub(escape, lambda found: chr(int(found[0][2:], 16)), name)
