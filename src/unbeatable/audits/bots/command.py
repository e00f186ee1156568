"""A bot that is a program in any language: one position a line in, one move a line out."""

import re
import shutil
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from time import perf_counter, sleep
from typing import Any

from unbeatable.audits.bots.bot import Reply
from unbeatable.audits.bots.process_bot import ProcessBot
from unbeatable.audits.conventions.convention import (
    Options,
    counts_from_0,
    place_of_numbers,
)
from unbeatable.audits.findings import Fault, NoBotError
from unbeatable.audits.protocol import Script
from unbeatable.audits.workspaces.access import FILE, Access, Command
from unbeatable.audits.workspaces.workspace import Workspace
from unbeatable.engine.errors import InputError
from unbeatable.engine.game import Game, write_position
from unbeatable.engine.words import quoted, shortened
from unbeatable.system.process import Child, ChildLostError
from unbeatable.system.shell import command_line, words_in

_LIKE_A_MOVE = re.compile(r"[(\[]?[a-z]?-?\d+[a-z]?([ ,-]+[a-z]?\d+)?[)\]]?", re.IGNORECASE)
_ERROR_LINES = 12
_LATE_LINE_SECONDS = 0.03


def words_of(command: str) -> list[str]:
    """Split as a shell would, though none is run, so a file's name stays one word."""
    try:
        words = words_in(command)
    except ValueError as error:
        raise InputError(f"the command {quoted(command)} can't be read: {error}") from None
    if not words:
        raise InputError('the command is empty; give one such as "node bot.js"')
    if FILE not in words[0] and not shutil.which(words[0]):
        raise InputError(f"there is no program {quoted(words[0], 200)} to run")
    return words


class CommandBot(ProcessBot):
    method = "protocol"
    shows_chance = False

    def __init__(
        self, name: str, command: Command, start: Game[Any], options: Options, workspace: Workspace
    ) -> None:
        if options != Options(numbering=options.numbering):
            raise InputError("--call, --board and --marks are for Python files, not for a command")
        super().__init__(name, start, workspace)
        self.arguments = command_line(command.words), *options.as_arguments()
        self._command = command
        self._numbering = options.numbering
        self._answers = 0
        self._chatter = ""

    @cached_property
    def _prepared(self) -> tuple[list[str], Path | None, Access]:
        prepared = self._workspace.prepare(self._command)
        self._workspace.add_placeholders()
        return prepared

    def load(self) -> None:
        self._started()

    def passed(self, position: Game[Any]) -> str:
        return "/".join(write_position(position).splitlines())

    def _started(self) -> Child:
        if not self._child:
            words, folder, access = self._prepared
            try:
                self._child = self._workspace.start(
                    words, {"PYTHONUNBUFFERED": "1"}, folder, access
                )
            except OSError as error:
                message = f"{quoted(words[0], 200)} could not be run: {error.strerror}"
                raise NoBotError(Fault("load", message)) from None
            self._answers = 0
        return self._child

    def _ask(self, position: Game[Any], script: Script | None, seconds: float) -> Reply:
        child, self._chatter = self._started(), ""
        if self._answers:
            self._refuse_second_answers(child)
        began = perf_counter()
        child.send(f"{self.passed(position)}\n".encode(errors="replace"))
        try:
            while not (reply := self._read(child.receive(began + seconds), position)):
                if perf_counter() > began + seconds:
                    raise ChildLostError("timeout")
        except ChildLostError as loss:
            # It may end after each answer, or after a win.
            if loss.cause == "crash" and (
                self._answers == 1 or (self._answers and child.is_done())
            ):
                self.close()
                return self._ask(position, script, seconds)
            raise
        self._answers += 1
        reply = reply._replace(seconds=perf_counter() - began)
        if not self._slowest:
            sleep(_LATE_LINE_SECONDS)
            self._refuse_second_answers(child)
        return reply

    def _refuse_second_answers(self, child: Child) -> None:
        """One that came late would be taken for the answer to the next position."""
        for text in map(_text_of, child.waiting_lines()):
            if _LIKE_A_MOVE.fullmatch(text):
                raise NoBotError(
                    Fault(
                        "unclear",
                        f"it gave a second answer, {quoted(text)}, for one position. Write only "
                        "the move to standard output, and other numbers to standard error.",
                    )
                )

    def _read(self, line: bytes, position: Game[Any]) -> Reply | None:
        """None for a line that is just something that the bot prints."""
        text = _text_of(line)
        looks_right = _LIKE_A_MOVE.fullmatch(text)
        try:
            if looks_right:
                return Reply(place_of_numbers(text, position, self._numbering or "1"))
            return Reply(list(position.moves()).index(position.read_move(text)))
        except InputError as error:
            if not looks_right:
                self._chatter = text or self._chatter
                return None
            message = f"it answered {quoted(text)}, but {error}"
            if not self._numbering and counts_from_0(text, position):
                advice = "If it counts from 0, give --numbering 0; if from 1, give --numbering 1."
                return Reply(fault=Fault("unclear", f"it answered {quoted(text)}. {advice}"))
            return Reply(fault=Fault("illegal", message))

    def _fault_of(self, loss: ChildLostError, seconds: float) -> Fault:
        fault = super()._fault_of(loss, seconds)
        if self._chatter:
            said = f"its last line, {quoted(self._chatter)}, is not a move"
            return replace(fault, message=f"{fault.message}; {said}")
        if loss.cause == "timeout" and not self._slowest:
            advice = "does it answer each line at once, and flush its output?"
            return replace(fault, message=f"{fault.message}; {advice}")
        return fault

    def _last_words(self, child: Child) -> str:
        errors = self._workspace.with_the_users_paths(child.errors)
        lines = [shortened(line) for line in errors.splitlines() if line.strip()]
        return "\n".join(lines[-_ERROR_LINES:])


def _text_of(line: bytes) -> str:
    return line.decode("utf-8-sig", errors="replace").strip()
