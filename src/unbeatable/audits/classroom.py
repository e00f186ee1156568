"""Audits many bots at once. Each thread only waits on its bot's process."""

from collections.abc import Callable, Generator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from threading import Event

from unbeatable.audits.auditor import Auditor
from unbeatable.audits.bots.bot import Bot
from unbeatable.audits.findings import Audit

_WATCH_SECONDS = 0.1


def audit_all(
    auditor: Auditor,
    bots: Sequence[Bot],
    threads: int,
    cancelled: Event,
    watch: Callable[[int], None],
) -> Generator[Audit, None, None]:
    """The audits, in order. `watch` is often told how many are done.

    When it is closed early, it sets `cancelled`, and waits for the bots' processes to end.
    """
    pool = ThreadPoolExecutor(threads)
    try:
        jobs = [pool.submit(auditor.audit, bot) for bot in bots]
        for job in jobs:
            while not wait([job], _WATCH_SECONDS).done:
                watch(sum(each.done() for each in jobs))
            yield job.result()
    finally:
        cancelled.set()
        pool.shutdown(cancel_futures=True)
