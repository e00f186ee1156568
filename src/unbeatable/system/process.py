"""This module says how a parent talks to a child, and how a child ends with its parent.

The app imports it in a browser, which has no processes and no psutil.
"""

import os
import signal
from contextlib import suppress
from threading import Thread
from time import sleep
from typing import Literal, Protocol

_LEAST_SHARE = 0.05
"""However busy the machine is, a process that has work to do gets this share of a core."""


class ChildLostError(Exception):
    """A child process gave no line: it ran out of time or memory, or it ended."""

    def __init__(self, cause: Literal["timeout", "memory", "crash"]) -> None:
        self.cause = cause


class CancelledError(Exception):
    """The user has stopped the run that this process was part of."""


class Child(Protocol):
    """A running program that takes requests, and answers in lines.

    It is a `ChildProcess`, except in a browser, where it runs in our own interpreter.
    """

    def send(self, data: bytes) -> None:
        """Give the program some input, without waiting for the program to read it."""

    def receive(self, deadline: float) -> bytes:
        """Return the next line of output. Raise `ChildLostError` if none comes by `deadline`."""

    def waiting_lines(self) -> list[bytes]:
        """Take the lines that have come, and that `receive` has not yet returned."""

    def ask_for_its_stack(self) -> None:
        """Have the program add its traceback to `errors`, if it can."""

    def is_done(self) -> bool:
        """Return whether the program has ended by itself, with no error."""

    def close(self) -> None:
        """End the program, and all that it has started."""

    @property
    def errors(self) -> str:
        """The last lines that the program wrote to standard error."""

    @property
    def ending(self) -> str:
        """Words for how the program ended, such as `exited with code 1`."""


def is_starved(allowed: float, waited: float, worked: float) -> bool:
    """Say whether a process is past its `allowed` seconds only because the machine is busy.

    It has `worked` on a core for some of the seconds that we have `waited`. A process that has
    hardly worked at all is not starved, but blocked.
    """
    return _LEAST_SHARE * waited < worked < allowed


def end_with_parent(pid: int) -> None:
    """Make this process deaf to Ctrl-C, and end it when its parent ends, even by a kill.

    The parent gives its own `pid`, since it may have gone before this runs.
    """
    import psutil

    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def watch() -> None:
        with suppress(psutil.NoSuchProcess):
            parent = psutil.Process(pid)
            while parent.is_running() and parent.status() != psutil.STATUS_ZOMBIE:
                sleep(0.2)
        os._exit(0)

    Thread(target=watch, daemon=True).start()
