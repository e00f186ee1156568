"""A command bot is a program that reads one position a line, and writes one move a line."""

import re
import shutil
from dataclasses import replace
from time import perf_counter, sleep
from typing import Any

from unbeatable.audits.bot import Bot, Reply
from unbeatable.audits.conventions.moves import counts_from_0, index_of_numbers
from unbeatable.audits.findings import Fault, NoBotError
from unbeatable.audits.hosts.host import Host, HostLostError, Launcher
from unbeatable.audits.protocol import Script
from unbeatable.audits.workspaces.access import FILE, Command
from unbeatable.audits.workspaces.workspace import Workspace
from unbeatable.engine.errors import InputError
from unbeatable.engine.game import Game, write_position
from unbeatable.engine.words import quoted, shortened
from unbeatable.system.process import Child, ChildLostError
from unbeatable.system.shell import words_in

_LIKE_A_MOVE = re.compile(r"[(\[]?[a-z]?-?\d+[a-z]?([ ,-]+[a-z]?\d+)?[)\]]?", re.IGNORECASE)
_ERROR_LINES = 12
_LATE_LINE_SECONDS = 0.03


def words_of(command: str) -> list[str]:
    """Split a command into words as a shell would. No shell is run."""
    try:
        words = words_in(command)
    except ValueError as error:
        raise InputError(f"the command {quoted(command)} can't be read: {error}") from None
    if not words:
        raise InputError('the command is empty; give one such as "node bot.js"')
    if FILE not in words[0] and not shutil.which(words[0]):
        raise InputError(f"there is no program {quoted(words[0], 200)} to run")
    return words


class CommandBot(Bot):
    method = "protocol"
    shows_randomness = False

    def __init__(
        self, command: Command, start: Game[Any], numbering: str | None, workspace: Workspace
    ) -> None:
        super().__init__()
        words, folder, access = workspace.prepare(command)
        workspace.add_placeholders()
        self._host = Host(Launcher(words, folder, access, last_words=self._last_words), workspace)
        self._start, self._numbering = start, numbering
        self._answers = 0
        self._chatter = ""

    def load(self) -> None:
        self._started()

    def start_afresh(self) -> bool:
        self.close()
        return True

    def close(self) -> None:
        self._host.close()

    def passed(self, position: Game[Any]) -> str:
        return "/".join(write_position(position).splitlines())

    def _started(self) -> Child:
        if not self._host.is_running:
            self._answers = 0
        try:
            return self._host.child
        except OSError as error:
            program = quoted(self._host.launcher.command[0], 200)
            raise NoBotError(
                Fault("load", f"{program} could not be run: {error.strerror}")
            ) from None

    def reply(self, position: Game[Any], script: Script | None = None) -> Reply:
        host, child, self._chatter = self._host, self._started(), ""
        if self._answers:
            self._refuse_second_answers(child)
        seconds, began = host.seconds(position == self._start), perf_counter()
        child.send(f"{self.passed(position)}\n".encode(errors="replace"))
        try:
            while not (reply := self._read(host.line(began + seconds, seconds), position)):
                if perf_counter() > began + seconds:
                    raise host.lost(ChildLostError("timeout"), seconds)
        except HostLostError as lost:
            # A program may end after each answer, or after a win.
            may_end = self._answers == 1 or (self._answers and lost.is_done)
            if lost.fault.kind == "crash" and may_end:
                return self.reply(position, script)
            lost.fault = self._explained(lost.fault)
            return lost.reply
        self._answers += 1
        reply, is_the_first = reply._replace(seconds=perf_counter() - began), not host.slowest
        host.slowest = max(host.slowest, reply.seconds)
        if is_the_first:
            sleep(_LATE_LINE_SECONDS)
            self._refuse_second_answers(child)
        if reply.fault and reply.fault.kind == "unclear":
            raise NoBotError(reply.fault)
        return reply

    def _refuse_second_answers(self, child: Child) -> None:
        """Refuse a second answer, since it would be taken for the answer to the next position."""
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
        """Return the reply in a line, or None if the line is just something that the bot prints."""
        text = _text_of(line)
        looks_right = _LIKE_A_MOVE.fullmatch(text)
        try:
            if looks_right:
                return Reply(index_of_numbers(text, position, self._numbering or "1"))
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

    def _explained(self, fault: Fault) -> Fault:
        """Return the fault of a lost process, with its likely cause if the protocol may be that."""
        if self._chatter:
            said = f"its last line, {quoted(self._chatter)}, is not a move"
            return replace(fault, message=f"{fault.message}; {said}")
        if fault.kind == "timeout" and not self._host.slowest:
            advice = "does it answer each line at once, and flush its output?"
            return replace(fault, message=f"{fault.message}; {advice}")
        return fault

    def _last_words(self, errors: str) -> str:
        errors = self._host.workspace.with_the_users_paths(errors)
        lines = [shortened(line) for line in errors.splitlines() if line.strip()]
        return "\n".join(lines[-_ERROR_LINES:])


def _text_of(line: bytes) -> str:
    return line.decode("utf-8-sig", errors="replace").strip()
