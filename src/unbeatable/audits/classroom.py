"""Audits many bots at once. Each thread only waits on its bot's process."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from threading import Event
from typing import Self

from unbeatable.audits.auditor import Auditor
from unbeatable.audits.bots.bot import Bot
from unbeatable.audits.findings import Audit

_WATCH_SECONDS = 0.1


class Classroom:
    """The audits go on inside `with`. Leaving it early ends the bots' processes."""

    def __init__(
        self, auditor: Auditor, bots: Sequence[Bot], threads: int, cancelled: Event
    ) -> None:
        self._auditor, self._bots, self._cancelled = auditor, bots, cancelled
        self._pool = ThreadPoolExecutor(threads)
        for bot in bots:
            bot.has_a_spare_core = threads >= 2 * len(bots)
        self._jobs: list[Future[Audit]] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._cancelled.set()
        self._pool.shutdown(cancel_futures=True)

    def in_order(self, watch: Callable[[Bot], None]) -> Iterator[Audit]:
        """`watch` is often told which bot is being waited for."""
        self._jobs = [self._pool.submit(self._auditor.audit, bot) for bot in self._bots]
        for bot, job in zip(self._bots, self._jobs, strict=True):
            while not wait([job], _WATCH_SECONDS).done:
                watch(bot)
            yield job.result()

    def finished(self) -> list[Audit]:
        ended = (job for job in self._jobs if job.done() and not job.cancelled())
        return [job.result() for job in ended if not job.exception()]
