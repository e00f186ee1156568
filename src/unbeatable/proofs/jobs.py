"""A job is a search that runs in another process, on this machine or on a Dask cluster."""

from collections.abc import Hashable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Executor, Future, wait
from contextlib import ExitStack, suppress
from functools import cache
from hashlib import file_digest
from importlib import metadata
from math import inf
from pathlib import Path
from threading import local
from time import perf_counter
from typing import Any, NamedTuple, Self
from uuid import uuid4

from unbeatable.engine.backend import backend_for
from unbeatable.engine.blame import blaming_the_game
from unbeatable.engine.budget import AbandonedError, Budget, abandoned_when
from unbeatable.engine.errors import InputError
from unbeatable.engine.game import Game
from unbeatable.engine.search.bounds import Bounds, Goal
from unbeatable.engine.threads import no_full_collections
from unbeatable.engine.words import quoted
from unbeatable.games.user.reads import Read, Stamp, reads, stamp_of, watch_reads
from unbeatable.proofs.packing import Packer, check_sample, unpack
from unbeatable.system.parallel import WATCH_SECONDS, process_pool

_CONNECT_SECONDS = 10
"""A Dask scheduler must answer within this many seconds."""

_COUNT_SECONDS = 1
_SECONDS_WITHOUT_WORKERS = 60
"""A proof waits this long for a cluster's workers to come back, and then stops."""

_MOST_RESTARTS = 3
"""The workers are restarted at most this many times in a row, with no job done in between."""


class Job(NamedTuple):
    """A job asks a worker one question about one position."""

    position: Game[Any]
    question: int | Goal
    """This is either a rank, which the mover may or may not reach, or a `Goal` to prove."""
    max_score: int
    seconds: float = inf
    """After this many seconds, the worker stops and reports what it has proved so far."""


class Report(NamedTuple):
    """A worker sends back a report of the bounds that a job has proved, and of what it cost."""

    low: int
    high: int
    move: str | None
    """This is the notation of a move that gets `low`, or None if the search has named no move."""
    nodes: int
    seconds: float
    files: list[Read]
    """The worker has read these files. If the rules read one, the book must record its digest."""
    digests: tuple[tuple[str, str], ...] = ()
    """Each file that the game's own code has read is here with the digest of the worker's copy."""


_worker = local()
"""Each worker keeps its backend and budget here from job to job, so that it reuses its table."""


_cancelled: set[str] = set()
"""On a cluster, each worker is told the tickets of the jobs that are no longer wanted."""


def _cancel(tickets: list[str]) -> None:
    _cancelled.update(tickets)


def _work(
    job: bytes, sample: bytes, sources: set[str], memory: int, threads: int, ticket: str
) -> Report:
    """Run one packed `Job` in a worker, and return its report. `sample` is its `Packer`'s."""
    watch_reads()
    if getattr(_worker, "sample", None) != sample:
        with blaming_the_game():
            check_sample(sample)
        _worker.sample, _worker.game = sample, None
    position, question, max_score, seconds = unpack(job)
    game = type(position), position.game_name, max_score, memory, threads
    if _worker.game != game:
        _worker.backend = None  # Free the old table before the new one is made.
        _worker.backend = backend_for(position, memory, threads, max_score)
        with abandoned_when(lambda: _worker.ticket in _cancelled):
            _worker.game, _worker.budget = game, Budget()
    budget = _worker.budget
    with blaming_the_game(), no_full_collections():
        # The job can't be cancelled while its kernel loads, since the next job needs that too.
        _worker.ticket = ""
        prover, bounds = _worker.backend.prover(position, budget), Bounds(position, max_score)
        nodes, began, _worker.ticket = budget.nodes, budget.seconds, ticket
        with suppress(AbandonedError), budget.time_slice(seconds):
            if isinstance(question, Goal):
                prover.settle([bounds], question, budget)
            else:
                prover.reaches(bounds, question, budget)
        move = position.notation(bounds.move) if bounds.line else None
    effort = budget.nodes - nodes, budget.seconds - began
    paths = {read.path for read in list(reads) if read.reader in sources}
    digests = tuple((path, _digest_of(path, stamp_of(path))) for path in paths)
    return Report(bounds.low, bounds.high, move, *effort, list(reads), digests)


@cache
def _digest_of(path: str, _: Stamp) -> str:
    """Return the digest of a file as it is with this stamp, or "" if it can't be read."""
    with suppress(OSError), Path(path).open("rb") as stream:
        return file_digest(stream, "sha256").hexdigest()
    return ""


def _version() -> str:
    return metadata.version("unbeatable")


class Workers:
    """This context manager runs jobs on workers. Leaving it kills the local workers at once."""

    def __init__(
        self, processes: int, memory: int, cluster: str | None = None, threads: int = 1
    ) -> None:
        """Prepare to run jobs in `processes` local workers, or on the Dask scheduler at `cluster`.

        Local workers share `memory` bytes among them. On a cluster, each worker has that much. Each
        job's search uses `threads` threads.
        """
        self._processes, self._cluster, self._threads = processes, cluster, threads
        self._memory = memory if cluster else max(1_000_000, memory // processes)
        self._futures: dict[Future[Report], tuple[Hashable, Job]] = {}
        self._tickets: dict[Hashable, str] = {}
        self._executor: Executor | None = None
        self._client: Any = None
        self._packer: Packer | None = None
        self._closing, self._restarts = ExitStack(), 0
        self._counted_at, self._staffed_at = -inf, perf_counter()
        self.size = processes
        """This many jobs can run at once."""

    def __enter__(self) -> Self:
        if self._cluster:
            self._join(self._cluster)
        return self

    def __exit__(self, *_: object) -> None:
        self.cancel(self.running)
        self._closing.close()

    @property
    def running(self) -> set[Hashable]:
        """Return the names of the jobs that have been started, and have not yet been reported."""
        return {name for name, _ in self._futures.values()}

    def start(self, name: Hashable, job: Job) -> None:
        """Hand a job to the workers under this name, and return without waiting for it."""
        if not self._executor:
            self._executor = self._closing.enter_context(process_pool(self._processes))
        self._packer = self._packer or Packer(job.position)
        packed = self._packer.pack(tuple(job)), self._packer.sample, self._packer.sources
        ticket = self._tickets[name] = uuid4().hex
        try:
            future = self._executor.submit(_work, *packed, self._memory, self._threads, ticket)
        except BrokenExecutor as error:
            (future := Future()).set_exception(error)
        self._futures[future] = name, job

    def cancel(self, names: Iterable[Hashable]) -> None:
        """Have a cluster end these jobs early. Each is still reported, with what it has proved.

        A local worker has no way to be told, and its job ends within seconds.
        """
        tickets = [self._tickets.pop(name) for name in names if name in self._tickets]
        if tickets and self._client:
            with suppress(OSError):  # A worker that has gone has no job to end.
                self._client.run(_cancel, tickets, on_error="ignore")

    def reports(self, budget: Budget) -> Iterator[tuple[Job, Report]]:
        """Wait until at least one job has ended, and yield each ended job with its report.

        If a local worker has died, all the unfinished jobs are started again on new workers.
        """
        while not (ended := wait(self._futures, WATCH_SECONDS, FIRST_COMPLETED).done):
            budget.check_time()
            self._count_the_cluster()
        self._count_the_cluster()
        lost = []
        for future in ended:
            name, job = self._futures.pop(future)
            self._tickets.pop(name, None)
            if future.cancelled() or type(future.exception()).__module__.startswith("distributed"):
                raise InputError(f"the cluster at {self._cluster} has dropped a job, or is gone")
            if isinstance(future.exception(), BrokenExecutor):
                lost.append((name, job))
            else:
                budget.nodes, self._restarts = budget.nodes + future.result().nodes, 0
                self._check_the_files(future.result())
                yield job, future.result()
        if lost:
            self._restart([*lost, *self._futures.values()])

    def _count_the_cluster(self) -> None:
        """Now and then, see how many workers a cluster has. Raise if it has long had none."""
        if not self._client or perf_counter() < self._counted_at + _COUNT_SECONDS:
            return
        with suppress(OSError):  # The jobs themselves report a scheduler that has gone.
            threads, self._counted_at = sum(self._client.nthreads().values()), perf_counter()
            if threads:
                self.size, self._staffed_at = threads, self._counted_at
            elif self._counted_at > self._staffed_at + _SECONDS_WITHOUT_WORKERS:
                raise InputError(f"the cluster at {self._cluster} has lost all its workers")

    def _check_the_files(self, report: Report) -> None:
        for path, digest in report.digests:
            if digest != _digest_of(path, stamp_of(path)):
                raise InputError(
                    f"a worker's copy of {quoted(path, 200)} differs from this machine's, so its "
                    "proofs would be wrong; give every worker the same file"
                )

    def _restart(self, jobs: list[tuple[Hashable, Job]]) -> None:
        """Replace the local workers with new ones, and start these jobs again."""
        self._restarts += 1
        if self._restarts > _MOST_RESTARTS:
            raise InputError("the workers keep being killed; set a lower --memory")
        self._closing.close()
        self._executor, self._futures = None, {}
        for name, job in jobs:
            self.start(name, job)

    def _join(self, address: str) -> None:
        """Connect to a Dask scheduler, and check that its workers have our version."""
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
        self._count_the_cluster()
