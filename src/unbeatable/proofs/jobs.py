"""Jobs: searches that run in other processes, on this machine or on a Dask cluster."""

import pickle
from collections.abc import Hashable, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Executor, Future, wait
from contextlib import ExitStack
from importlib import metadata
from math import inf
from threading import local
from typing import Any, NamedTuple, Self

from unbeatable.engine.backend import backend_for
from unbeatable.engine.blame import blaming_the_game
from unbeatable.engine.budget import Budget
from unbeatable.engine.errors import InputError
from unbeatable.engine.game import Game
from unbeatable.engine.search.bounds import Bounds, Goal
from unbeatable.engine.threads import no_full_collections
from unbeatable.engine.words import quoted
from unbeatable.games.user.reads import Read, reads, watch_reads
from unbeatable.proofs.packing import Packer
from unbeatable.system.parallel import WATCH_SECONDS, process_pool

_CONNECT_SECONDS = 10
_MOST_LOSSES = 3
"""How often in a row the workers may all be lost, with no job done in between."""


class Job(NamedTuple):
    """One question about one position."""

    position: Game[Any]
    question: int | Goal
    """A target to reach, or a goal to meet."""
    max_score: int
    seconds: float = inf


class Report(NamedTuple):
    """What a job has proved."""

    low: int
    high: int
    move: str | None
    nodes: int
    seconds: float
    files: list[Read]
    """What the worker has read. The rules may have, and then the book must know of it."""


_worker = local()
"""A worker's backend and budget. It keeps them from job to job, so that its table serves again."""


def _work(job: bytes, memory: int, threads: int) -> Report:
    watch_reads()
    position, question, max_score, seconds = pickle.loads(job)
    game = type(position), position.game_name, max_score, memory, threads
    if getattr(_worker, "game", None) != game:
        _worker.backend = None  # Free the old table before the new one is made.
        _worker.backend = backend_for(position, memory, threads, max_score)
        _worker.game, _worker.budget = game, Budget()
    budget = _worker.budget
    with blaming_the_game(), no_full_collections():
        prover, bounds = _worker.backend.prover(position, budget), Bounds(position, max_score)
        nodes, began = budget.nodes, budget.seconds
        with budget.time_slice(seconds):
            if isinstance(question, Goal):
                prover.settle([bounds], question, budget)
            else:
                prover.reaches(bounds, question, budget)
        move = position.notation(bounds.move) if bounds.line else None
    effort = budget.nodes - nodes, budget.seconds - began
    return Report(bounds.low, bounds.high, move, *effort, list(reads))


def _version() -> str:
    return metadata.version("unbeatable")


class Workers:
    """Runs jobs inside `with`. Leaving it ends this machine's workers at once."""

    def __init__(
        self, processes: int, memory: int, cluster: str | None = None, threads: int = 1
    ) -> None:
        """`memory` is shared among this machine's workers. On a cluster, each has that much.

        Each job's search has so many `threads`.
        """
        self._processes, self._cluster, self._threads = processes, cluster, threads
        self._memory = memory if cluster else max(1_000_000, memory // processes)
        self._running: dict[Future[Report], tuple[Hashable, Job]] = {}
        self._executor: Executor | None = None
        self._client: Any = None
        self._packer = Packer()
        self._closing, self._losses = ExitStack(), 0

    def __enter__(self) -> Self:
        if self._cluster:
            self._join(self._cluster)
        return self

    def __exit__(self, *_: object) -> None:
        self._closing.close()

    @property
    def size(self) -> int:
        """How many jobs can run at once."""
        return max(1, sum(self._client.nthreads().values())) if self._client else self._processes

    @property
    def in_hand(self) -> set[Hashable]:
        """The names of the jobs that are running."""
        return {name for name, _ in self._running.values()}

    def start(self, name: Hashable, job: Job) -> None:
        if not self._executor:
            self._executor = self._closing.enter_context(process_pool(self._processes))
        try:
            future = self._executor.submit(
                _work, self._packer.pack(job.position, tuple(job)), self._memory, self._threads
            )
        except BrokenExecutor as error:
            (future := Future()).set_exception(error)
        self._running[future] = name, job

    def reports(self, budget: Budget) -> Iterator[tuple[Job, Report]]:
        """Wait until some jobs have ended. Those that a lost worker took with it begin again."""
        while not (ended := wait(self._running, WATCH_SECONDS, FIRST_COMPLETED).done):
            budget.check_time()
        lost = []
        for future in ended:
            name, job = self._running.pop(future)
            if future.cancelled() or type(future.exception()).__module__.startswith("distributed"):
                raise InputError(f"the cluster at {self._cluster} has dropped a job, or is gone")
            if isinstance(future.exception(), BrokenExecutor):
                lost.append((name, job))
            else:
                budget.nodes, self._losses = budget.nodes + future.result().nodes, 0
                yield job, future.result()
        if lost:
            self._begin_again([*lost, *self._running.values()])

    def _begin_again(self, jobs: list[tuple[Hashable, Job]]) -> None:
        self._losses += 1
        if self._losses > _MOST_LOSSES:
            raise InputError("the workers keep being killed; set a lower --memory")
        self._closing.close()
        self._executor, self._running = None, {}
        for name, job in jobs:
            self.start(name, job)

    def _join(self, address: str) -> None:
        try:
            from distributed import Client
        except ImportError:
            raise InputError("--cluster needs Dask: pip install 'dask[distributed]'") from None
        try:
            client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise InputError(f"no Dask scheduler answers at {quoted(address, 100)}") from error
        self._closing.callback(client.close)
        try:
            versions = client.run(_version, on_error="return")
        except Exception as error:  # A worker without the package can't even read the request.
            versions = {"a worker": error}
        for worker, version in versions.items():
            if version != _version():
                has = f"Unbeatable {version}" if isinstance(version, str) else "no Unbeatable"
                raise InputError(f"{worker} has {has}; install {_version()} there")
        if not versions:
            raise InputError(f"the scheduler has no workers; start one: dask worker {address}")
        self._client, self._executor = client, client.get_executor(pure=False)
