"""Interrupts a bot's code after a while, and ends this process if its parent is gone."""

import os
import signal
from _thread import interrupt_main
from collections.abc import Iterator
from contextlib import contextmanager
from math import inf
from threading import Thread
from time import perf_counter, sleep

from unbeatable.audits.bots.function import Leave


class TooLong(Leave):
    pass


class Alarm:
    def __init__(self, auditor: int) -> None:
        """`auditor` is the number of the process that asks."""
        self._due = self._seconds = inf
        signal.signal(signal.SIGINT, self._ring)
        parent = auditor if os.name == "nt" else os.getppid()
        Thread(target=self._watch, args=[parent], daemon=True).start()

    @contextmanager
    def after(self, seconds: float) -> Iterator[None]:
        outer, self._due = self._due, min(self._due, perf_counter() + seconds)
        self._seconds = min(seconds, 2)
        try:
            yield
        finally:
            self._due = outer

    def _ring(self, *_: object) -> None:
        if perf_counter() > self._due:
            self._due = perf_counter() + self._seconds  # It may be caught, and then rings again.
            raise TooLong("plays on and on")

    def _watch(self, parent: int) -> None:
        if os.name == "nt":  # There, an orphan keeps its parent, which may be only a launcher.
            import psutil

            is_alive = psutil.Process(parent).is_running
        else:

            def is_alive() -> bool:
                return os.getppid() == parent

        while is_alive():
            sleep(0.05)
            if perf_counter() > self._due:
                interrupt_main()
        if hasattr(os, "killpg"):
            os.killpg(0, signal.SIGKILL)
        os.abort()
