"""`ordered_map` runs work side by side, on threads or in processes, and can be cancelled."""

import os
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor, wait
from contextlib import AbstractContextManager, contextmanager
from math import inf
from threading import Event
from typing import TypeVar

Item = TypeVar("Item")
Answer = TypeVar("Answer")

WATCH_SECONDS = 0.05
"""A caller that waits for other threads or processes looks up this often."""

_NO_LEAK_LIMIT = {"LOKY_MAX_MEMORY_LEAK_SIZE": "1e18"}
"""Without this setting, Loky would take a growing table for a leak, and replace its worker."""


def ordered_map(
    work: Callable[[Item], Answer],
    items: Iterable[Item],
    pool: AbstractContextManager[Executor],
    watch: Callable[[Item], None],
    ahead: float = inf,
) -> Generator[Answer, None, None]:
    """Do the work for each item in a pool, and yield the answers in the order of the items.

    `watch` is called again and again with the item whose answer is awaited. At most `ahead` items
    are taken beyond that one. The pool is a `thread_pool` or a `process_pool`. All unfinished work
    is cancelled if the work or `watch` raises an exception, or if this generator is closed.
    """
    pending: deque[tuple[Item, Future[Answer]]] = deque()

    def next_answer() -> Answer:
        item, future = pending.popleft()
        while not wait([future], WATCH_SECONDS).done:
            watch(item)
        return future.result()

    with pool as executor:
        for item in items:
            pending.append((item, executor.submit(work, item)))
            while pending and (len(pending) > ahead or pending[0][1].done()):
                yield next_answer()
        while pending:
            yield next_answer()


@contextmanager
def thread_pool(threads: int, cancelled: Event) -> Iterator[Executor]:
    """Yield a pool of threads. Leaving the block sets `cancelled`, and waits for the threads.

    A thread cannot be killed, so long work must look at `cancelled` and end when it is set.
    """
    pool = ThreadPoolExecutor(threads)
    try:
        yield pool
    finally:
        cancelled.set()
        pool.shutdown(cancel_futures=True)


@contextmanager
def process_pool(processes: int) -> Iterator[Executor]:
    """Yield a pool of processes. They are killed when the block is left, or this process ends.

    Python's own pool would run the user's main script again in each process. Loky's does not.
    """
    # Work on threads has no need of these imports.
    from loky import ProcessPoolExecutor

    from unbeatable.system.process import end_with_parent

    pool = ProcessPoolExecutor(
        processes, initializer=end_with_parent, initargs=(os.getpid(),), env=_NO_LEAK_LIMIT
    )
    try:
        yield pool
    finally:
        pool.shutdown(kill_workers=True)
