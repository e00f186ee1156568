"""What the bots that run in a child process have in common."""

from abc import abstractmethod
from time import perf_counter
from typing import Any

from unbeatable.audits.bots.bot import Bot, Reply
from unbeatable.audits.findings import Fault, NoBotError
from unbeatable.audits.hosts.host import why_lost
from unbeatable.audits.protocol import Script
from unbeatable.audits.workspaces.workspace import Workspace
from unbeatable.engine.game import Game
from unbeatable.system.process import Child, ChildLostError


class WorkspaceBot(Bot):
    """A bot whose code runs in a workspace, which is cleared when the bot's `with` block ends."""

    def __init__(self, name: str, workspace: Workspace) -> None:
        super().__init__(name)
        self._workspace = workspace

    def check_that_it_had_its_data(self) -> None:
        self._workspace.check_that_it_had_its_data()

    def __exit__(self, *exception: object) -> None:
        self.close()
        self._workspace.leave(exception[1])


class ProcessBot(WorkspaceBot):
    def __init__(self, name: str, start: Game[Any], workspace: Workspace) -> None:
        super().__init__(name, workspace)
        self._start, self._limits = start, workspace.limits
        self._child: Child | None = None
        self._has_hung = False
        self._slowest = 0.0

    @abstractmethod
    def _started(self) -> Child:
        """The running process, or a new one that is ready to be asked."""

    @abstractmethod
    def _ask(self, position: Game[Any], script: Script | None, seconds: float) -> Reply: ...

    @abstractmethod
    def _last_words(self, child: Child) -> str:
        """The traceback of a process that has been closed."""

    def reply(self, position: Game[Any], script: Script | None = None) -> Reply:
        """After one hang, the verdict is no pass, so later ones are not waited for as long.

        A reply that is given up on early has neither a move nor a fault.
        """
        allowed = self._limits.seconds(is_opening=position == self._start)
        seconds = min(allowed, 1 + 10 * self._slowest) if self._has_hung else allowed
        self._started()
        began = perf_counter()
        try:
            reply = self._ask(position, script, seconds)
        except ChildLostError as loss:
            fault = self._fault_of(loss, seconds)
            self._workspace.check(fault)
            self._has_hung |= loss.cause == "timeout" and script is not None
            too_early = loss.cause == "timeout" and seconds < allowed
            spent = perf_counter() - began
            return Reply(fault=None if too_early else fault, seconds=spent, lost_process=True)
        if reply.fault:
            self._workspace.check(reply.fault)
            if reply.fault.kind == "unclear":
                raise NoBotError(reply.fault)
        self._slowest = max(self._slowest, reply.seconds)
        return reply

    def _fault_of(self, loss: ChildLostError, seconds: float) -> Fault:
        child, self._child = self._child, None
        assert child
        if loss.cause == "crash":
            child.is_done()
        child.close()
        message = why_lost(self._limits, loss.cause, seconds, child.ending)
        return Fault(loss.cause, message, self._last_words(child))

    def start_afresh(self, script: Script | None = None) -> bool:
        self.close()
        return True

    def close(self) -> None:
        child, self._child = self._child, None
        if child:
            child.close()
