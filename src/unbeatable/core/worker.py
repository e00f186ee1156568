"""Keeps the calling thread free for Ctrl-C and the clock while compiled code runs."""

from collections.abc import Callable
from threading import Event, Thread
from typing import TypeVar

Answer = TypeVar("Answer")

_WATCH_SECONDS = 0.005


def run_beside(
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
        thread.start()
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
