"""These tools keep a long search responsive to Ctrl-C and the clock."""

import gc
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Event, RLock, Thread
from typing import TypeVar

Answer = TypeVar("Answer")

_WATCH_SECONDS = 0.005
"""A caller that waits for background work calls its `watch` function this often."""

_YOUNG_ONLY = (10_000, 1 << 30, 1 << 30)
"""With these thresholds, the garbage collector looks only at the youngest objects."""


class NoThreadsError(OSError):
    """The system refused to start a thread, for example because it is at its limit."""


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

    If the wait ends in an exception, `stop` is called to make the work return, and the work is
    waited for. With no `stop`, the work is left to finish by itself.

    A browser has no threads, so there the work runs in the caller's thread and is not watched.
    """
    if sys.platform == "emscripten":
        return work()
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
