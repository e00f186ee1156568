"""Keeps a long search responsive: to Ctrl-C and the clock, and free of the collector's pauses."""

import gc
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Event, RLock, Thread
from typing import TypeVar

Answer = TypeVar("Answer")

_WATCH_SECONDS = 0.005
_YOUNG_ONLY = (10_000, 1 << 30, 1 << 30)
"""The garbage collector's thresholds while a search runs."""


class NoThreadsError(OSError):
    """The system starts no thread: it has none, as in a browser, or it is at its limit."""


class Turns:
    """A lock that lets one thread at a time use an object. A copy of that object gets a new one."""

    def __init__(self) -> None:
        self._lock = RLock()

    def __enter__(self) -> None:
        self._lock.acquire()

    def __exit__(self, *_: object) -> None:
        self._lock.release()

    def __reduce__(self) -> tuple[type, tuple[()]]:
        return Turns, ()


def run_in_background(
    work: Callable[[], Answer], watch: Callable[[], None], stop: Callable[[], None] | None = None
) -> Answer:
    """Run `work` in another thread, and call `watch` again and again until it is done.

    If the wait ends in an exception, `stop` makes the work return, and it is waited for. Work
    with no `stop` is left to finish by itself.
    """
    answers: list[Answer] = []
    errors: list[BaseException] = []
    done = Event()

    def run() -> None:
        try:
            answers.append(work())
        except BaseException as error:
            errors.append(error)
        finally:
            done.set()

    thread = Thread(target=run, daemon=True)
    try:
        _start(thread)
        while not done.wait(_WATCH_SECONDS):
            watch()
    except BaseException:
        if stop:
            stop()
            if thread.is_alive():
                done.wait()
        raise
    if errors:
        raise errors[0]
    return answers[0]


def _start(thread: Thread) -> None:
    try:
        thread.start()
    except RuntimeError as error:
        raise NoThreadsError(error) from None


@contextmanager
def no_full_collections() -> Iterator[None]:
    """Keep the garbage collector from walking through a search's tables again and again.

    A full collection takes about a second for each 500 MB, which would break a time limit.
    """
    usual = gc.get_threshold()
    if usual == _YOUNG_ONLY or not usual[0]:
        yield
        return
    gc.set_threshold(*_YOUNG_ONLY)
    try:
        yield
    finally:
        gc.set_threshold(*usual)
