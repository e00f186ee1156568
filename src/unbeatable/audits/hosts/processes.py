"""This module watches, forks and ends the processes of a program that runs at a terminal.

The host that uses this module is outside the program's sandbox. It therefore takes a process's id
only from the system, and never from the program's output.
"""

import ctypes
import os
import select
import signal
import sys
from contextlib import suppress
from subprocess import Popen
from time import perf_counter, sleep

import psutil

_READ_CALLS = b"0 0x0 ", b"63 0x0 "
"""Linux shows a thread that is reading its standard input in these ways, on x86-64 and on Arm."""

_FORK_SIGNAL = 63
"""This signal makes a program fork, if it was linked with `native/stand_ins.c`."""

_FORK_SECONDS = 3.0
"""A fork has failed if its child is not waiting for input after this long."""

_SET_CHILD_SUBREAPER = 36
"""This option of `prctl` makes a process the parent of its orphaned descendants."""


class ForkError(Exception):
    """A process did not fork when it was asked to."""


def prepare_to_fork() -> bool:
    """Return whether this system can fork a program. If it can, adopt the orphans of each fork."""
    if sys.platform != "linux":
        return False
    pid = os.getpid()
    try:
        os.close(os.pidfd_open(pid))
    except (AttributeError, OSError):
        return False
    lists_children = os.path.exists(f"/proc/{pid}/task/{pid}/children")
    return lists_children and not ctypes.CDLL(None).prctl(_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def pause(since: float) -> None:
    """Sleep between two looks at a process, for longer as the wait that began at `since` grows."""
    sleep(min(0.005, 0.0001 + (perf_counter() - since) / 8))


def _read(path: str) -> bytes:
    """Return the contents of a small file in /proc, or nothing if the file can't be read."""
    with suppress(OSError):
        file = os.open(path, os.O_RDONLY)
        try:
            return os.read(file, 1 << 14)
        finally:
            os.close(file)
    return b""


def _field(status: bytes, name: bytes) -> bytes:
    return status.partition(b"\n" + name + b":\t")[2].partition(b"\n")[0]


class Process:
    """A process runs the program. The host either started it, or had it forked from another."""

    def __init__(self, pid: int, started: Popen[bytes] | None = None) -> None:
        self._pid, self._started = pid, started
        self._task = f"/proc/{pid}/task/{pid}"
        self._last_wait = b""
        # Unlike a process's id, this descriptor can never come to mean another process.
        self._handle = -1
        if sys.platform == "linux" and not started:
            self._handle = os.pidfd_open(pid)

    def exit_code(self) -> int | None:
        """Return the exit code as `Popen` gives it, or None if the process is still running."""
        if self._started:
            return self._started.poll()
        if not select.select([self._handle], [], [], 0)[0]:
            return None
        # The parent leaves its child unreaped until the next fork, so the status is still there.
        status = _read(f"/proc/{self._pid}/stat").split()[-1:]
        return os.waitstatus_to_exitcode(int(status[0])) if status else 0

    def waits_anew(self) -> bool:
        """Say whether the program has begun another wait for input. Only Linux can show this."""
        if _read(f"{self._task}/syscall").startswith(b"running"):
            return False
        wait = self._wait()
        if not wait or wait == self._last_wait:
            return False
        self._last_wait = wait
        return True

    def _wait(self) -> bytes:
        """Return a name for the present wait, if a thread is reading and no thread is running."""
        wait, pids = b"", [self._pid]
        with suppress(OSError):
            for pid in pids:
                for thread in os.listdir(f"/proc/{pid}/task"):  # noqa: PTH208 (pathlib is slow)
                    task = f"/proc/{pid}/task/{thread}"
                    switches = _field(_read(f"{task}/status"), b"voluntary_ctxt_switches")
                    call = _read(f"{task}/syscall")
                    if call.startswith(b"running"):
                        return b""
                    if call.startswith(_READ_CALLS):
                        if switches != _field(_read(f"{task}/status"), b"voluntary_ctxt_switches"):
                            return b""
                        wait = thread.encode() + b" " + switches
                    pids += map(int, _read(f"{task}/children").split())
        return wait

    def processor_seconds(self) -> float:
        """Return the processor time that the process and its descendants have used."""
        with suppress(psutil.Error):
            own = psutil.Process(self._pid)
            return sum(sum(each.cpu_times()[:2]) for each in [own, *own.children(recursive=True)])
        return 0

    def can_fork(self) -> bool:
        """Say whether the process waits for input, and a fork would copy all of its state.

        A fork copies no other thread and no child, and it shares the position in each open file.
        """
        status = _read(f"{self._task}/status")
        caught, blocked = (int(_field(status, name) or b"0", 16) for name in (b"SigCgt", b"SigBlk"))
        with suppress(OSError):
            return (
                bool(self._last_wait and (caught & ~blocked) >> (_FORK_SIGNAL - 1) & 1)
                and _field(status, b"Threads") == b"1"
                and not self._children()
                and len(os.listdir(f"{self._task}/fd")) <= 3  # noqa: PTH208
            )
        return False

    def fork(self) -> "Process":
        """Return a new copy of the process, which waits for the same input, or raise `ForkError`.

        The process itself never runs on. Any earlier copy must have been ended.
        """
        earlier, began, child = self._children(), perf_counter(), None
        with suppress(OSError):
            self._signal(_FORK_SIGNAL)
            while perf_counter() < began + _FORK_SECONDS:
                pause(began)
                if not child and (born := self._children() - earlier):
                    child = Process(born.pop())
                if child and child.waits_anew():
                    return child
        if child:
            child.end()
        raise ForkError

    def _children(self) -> set[int]:
        return set(map(int, _read(f"{self._task}/children").split()))

    def _signal(self, number: int) -> None:
        if self._started:
            self._started.send_signal(number)
        elif sys.platform == "linux":
            signal.pidfd_send_signal(self._handle, number)

    def end(self, has_forked: bool = False) -> None:
        """Kill the process and its descendants, and wait until the process is dead.

        If it `has_forked`, its only child is a copy, which must have been ended already.
        """
        is_listed = os.path.exists(f"{self._task}/children")  # This list is quicker than psutil.
        if not has_forked and (self._children() if is_listed else self.exit_code() is None):
            with suppress(psutil.Error):
                for descendant in psutil.Process(self._pid).children(recursive=True):
                    with suppress(psutil.Error):
                        descendant.kill()
        if self._started:
            self._started.kill()
            self._started.wait()
        elif sys.platform == "linux":
            with suppress(ProcessLookupError):
                self._signal(signal.SIGKILL)
            select.select([self._handle], [], [])
            os.close(self._handle)
        if sys.platform == "linux":
            with suppress(ChildProcessError):  # The host has adopted any orphans.
                while os.waitpid(-1, os.WNOHANG)[0]:
                    pass
