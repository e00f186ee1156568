"""Books, long proofs and strategies, and the engine's promise to finish a proof."""

import json
import lzma
import shutil
import signal
import sqlite3
import subprocess
import sys
from contextlib import ExitStack, closing, contextmanager, suppress
from random import Random
from time import perf_counter

import psutil
import pytest

from tests.support import PROJECT, json_lines, judge, reachable
from tests.web.serving import eventually
from unbeatable import Engine, InputError, Solver, load_game, solve, solve_all
from unbeatable.engine.budget import Budget
from unbeatable.engine.match import Match
from unbeatable.engine.opponent import engine_limits
from unbeatable.engine.rank import rank
from unbeatable.engine.review import review_match
from unbeatable.engine.search.bounds import Goal
from unbeatable.engine.search.general import GeneralProver
from unbeatable.engine.solver import solver_for_play
from unbeatable.proofs import long_proof
from unbeatable.proofs.book import Book, shipped_book
from unbeatable.proofs.jobs import Job, Workers
from unbeatable.proofs.prover import BookProver


def change(path, statement):
    with closing(sqlite3.connect(path)) as db, db:
        db.execute(statement)


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    path = tmp_path_factory.mktemp("books") / "nim.db"
    command = ["book", path, "-g", "nim:2,3,4", "--plies", "2", "--threads", "1"]
    subprocess.run([sys.executable, "-m", "unbeatable", *command], check=True)
    return path


@pytest.fixture
def book(built, tmp_path):
    return shutil.copy(built, tmp_path)


def test_a_book_has_the_true_value_of_each_position_of_its_opening(book, cli):
    start = load_game("nim:2,3,4")
    with Book(book, start) as opened:
        for child in map(start.play, start.moves()):
            for position in [start, child, *map(child.play, child.moves())]:
                row = opened.get(position)
                assert row.low == row.high == rank(*judge(position))
    assert cli("book", book, "-g", "nim:2,3,4", "--check").out.startswith("No fault")


@pytest.mark.parametrize(
    ("statement", "cause"),
    [
        ("UPDATE positions SET low = -low, high = -high", "has been changed"),
        ("UPDATE positions SET move = 'a1'", "has been changed"),
        ("PRAGMA user_version = 2", "format 2; upgrade"),
        ("PRAGMA application_id = 7", "is not a book"),
        ("DROP TABLE positions", "can't be used as a book"),
        ("UPDATE game SET name = 'achi'", "is a book of achi, not nim"),
    ],
)
def test_a_damaged_or_foreign_book_gives_no_value(book, cli, statement, cause):
    change(book, statement)
    for command in ["solve", "--book", book], ["book", book, "--check"]:
        code, out, err = cli(*command, "-g", "nim:2,3,4")
        assert code == 2, err
        assert out == "", err
        assert cause in err, err


def test_a_file_that_is_no_book_is_left_as_it_was(tmp_path, cli):
    (path := tmp_path / "notes.db").write_text("my notes " * 100)
    assert cli("solve", "--book", path).code == 2
    assert path.read_text() == "my notes " * 100


@pytest.mark.parametrize("moves", [0, 2])
def test_a_wrong_entry_is_found_even_with_a_right_checksum(book, cli, moves):
    position = start = load_game("nim:2,3,4")
    for _ in range(moves):
        position = position.play(next(iter(position.moves())))
    with Book(book, start, writes=True) as opened:
        row = opened.get(position)
        opened._ask("DELETE FROM positions WHERE key = ?", row.key)
        opened.put(position, -row.low, -row.low, row.move)
        opened.save()
    assert "has a wrong value" in cli("book", book, "-g", "nim:2,3,4", "--check").err


# The book that comes with the package.


@pytest.mark.slow
def test_a_sample_of_the_shipped_book_is_proved_afresh():
    start, solver, random = load_game("connect4"), Solver(), Random(0)
    with shipped_book(start) as book:
        rows, prover = list(book), BookProver(book, GeneralProver(start, 1, 1_000_000))
        assert len(rows) > 11_000
        for row in random.sample(rows, 300):
            implied = prover.backed_up(start.read_position(row.position))
            assert implied.low <= row.low == row.high <= implied.high
    for row in random.sample([row for row in rows if row.position.count(".") == 36], 6):
        result = solver.solve(start.read_position(row.position))
        assert row.low == rank({"win": 1, "draw": 0, "loss": -1}[result.outcome], result.plies or 0)
    (packed,) = (PROJECT / "src/unbeatable/proofs").glob("*.xz")
    assert packed.stat().st_size < 1_000_000 < len(lzma.decompress(packed.read_bytes()))


@pytest.mark.slow
@pytest.mark.parametrize("opening", ["42", "43", "2", "17"])
def test_the_engine_keeps_a_won_opening(opening):
    position = load_game("connect4").read_position(opening)
    solver = solver_for_play()
    assert solver.solve(position, weak=True).outcome == "win"
    for move in Engine().choices(position):
        reply = solver.solve(position.play(move), weak=True)
        assert (reply.outcome, reply.nodes) == ("loss", 0)


@pytest.mark.slow
def test_the_review_names_the_move_that_lost():
    match = Match(load_game("connect4"))
    for column in "2344343414":
        match.play(match.position.read_move(column))
    first = review_match(match, solver_for_play(), engine_limits()).moves[0]
    assert (first.fault, first.better.move) == ("loses", 3)


@pytest.mark.slow
@pytest.mark.parametrize("game", ["tictactoe", "misere", "achi", "tapatan", "vanishing"])
def test_a_fast_clock_costs_no_outcome(game, monkeypatch):
    values = solve_all(load_game(game))
    going = [position for position in values if position.outcome() is None]
    monkeypatch.setattr("unbeatable.engine.budget.perf_counter", lambda: 100 * perf_counter())
    for position in [going[0], *Random(0).sample(going, 1)]:
        wanted = {"win": "loss", "draw": "draw", "loss": "win"}[values[position].outcome]
        assert {values[position.play(m)].outcome for m in Engine().choices(position)} == {wanted}


# Strategies.


@pytest.mark.parametrize(("game", "side"), [("tictactoe", "O"), ("achi", "X")])
def test_a_strategy_passes_its_audit_until_a_move_is_spoiled(game, side, cli, tmp_path):
    path = tmp_path / "strategy.json"
    assert cli("solve", "-g", game, "--strategy", path, "--for", side).code == 0
    assert json_lines(cli("audit", path, "--json").out)[0]["verdict"] == "unbeatable"

    strategy, values = json.loads(path.read_text()), solve_all(load_game(game))
    position, move = next(
        (position, move)
        for position in reachable(load_game(game))
        if str(position) in strategy["moves"]
        for move in position.moves()
        if values[position.play(move)].outcome == "win"
    )
    strategy["moves"][str(position)] = position.notation(move)
    path.write_text(json.dumps(strategy))
    assert cli("audit", path).code == 1


# Long proofs.

SLOW_GAME = """
from dataclasses import dataclass, replace
from time import sleep
from unbeatable import Game

@dataclass(frozen=True)
class Slow(Game):
    heaps: tuple = (1, 3, 4, 6)

    def moves(self):
        sleep(0.002)
        return [(at, left) for at, size in enumerate(self.heaps) for left in range(size)]

    def play(self, move):
        at, left = move
        heaps = (*self.heaps[:at], left, *self.heaps[at + 1 :])
        return replace(self, heaps=heaps, turn=self.turn.other)

    def outcome(self):
        return None if any(self.heaps) else self.turn.other
"""
SHORT_JOBS = """
import sys
from unbeatable.cli.main import main
from unbeatable.proofs import long_proof
long_proof.LEAST_SHARE = 0.05
main(sys.argv[1:])
"""


def proving(folder, *more):
    (folder / "slow.py").write_text(SLOW_GAME)
    options = ["-g", folder / "slow.py", "--book", folder / "slow.db", "--weak", "--json", *more]
    command = [sys.executable, "-c", SHORT_JOBS, "solve", "--threads", "2", *options]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def jobs_done(folder):
    try:
        with closing(sqlite3.connect(f"file:{folder}/slow.db?mode=ro", uri=True)) as db:
            return db.execute("SELECT count(*) FROM jobs").fetchone()[0]
    except sqlite3.Error:
        return 0


def after_more_jobs(folder):
    before = jobs_done(folder)
    eventually(lambda: jobs_done(folder) > before + 1)


@pytest.mark.slow
@pytest.mark.parametrize("game", ["connect4:6x6", "mnk:7x4x4", "achi"])
def test_a_proof_in_tiny_jobs_has_the_plain_outcome(game, tmp_path, monkeypatch):
    """The first two share a table among threads. In Achi, positions come round again."""
    monkeypatch.setattr(long_proof, "LEAST_SHARE", 0.001)
    start, path = load_game(game), tmp_path / "tiny.db"
    assert solve(start, weak=True, book=path, threads=2).outcome == solve(start, weak=True).outcome
    with Book(path, start) as book:
        assert not all(finished for *_, finished in book.jobs())


@pytest.mark.slow
def test_a_job_that_an_earlier_request_left_running_does_no_harm(tmp_path):
    start = load_game("nim:2,3,4")
    with long_proof.long_solver(tmp_path / "nim.db", start, 50, 2) as solver:
        workers = solver._backend_type.args[1]
        workers.start("earlier", Job(start.play(next(iter(start.moves()))), 0, 1))
        assert solver.solve(start, weak=True).outcome == "win"


@pytest.mark.slow
def test_a_proof_goes_on_after_a_kill_an_interrupt_and_a_lost_worker(tmp_path):
    with proving(tmp_path) as process:
        after_more_jobs(tmp_path)
        workers = psutil.Process(process.pid).children()
        process.kill()
    eventually(lambda: not any(w.is_running() and w.status() != "zombie" for w in workers))
    with proving(tmp_path) as process:
        after_more_jobs(tmp_path)
        process.send_signal(signal.SIGINT)
        assert "The same command goes on from there" in process.communicate()[1]
    with proving(tmp_path) as process:
        after_more_jobs(tmp_path)
        psutil.Process(process.pid).children()[-1].kill()
        out, err = process.communicate()
    assert out, err
    assert json.loads(out)["outcome"] == "loss"


@contextmanager
def cluster(folder, size):
    """Run a Dask cluster on this machine. Yield its address and the processes of its workers."""

    def dask(*arguments):
        command = [sys.executable, "-m", "dask", *arguments, "--no-dashboard"]
        command += ["--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0"]
        command += ["--scheduler-file", folder / "scheduler.json"]
        process = stack.enter_context(subprocess.Popen(command, stderr=subprocess.PIPE, text=True))
        stack.callback(process.kill)
        return process

    with ExitStack() as stack:
        dask("scheduler", "--port", "0")
        workers = [dask("worker", "--nthreads", "1", "--no-nanny") for _ in range(size)]
        for worker in workers:
            next(line for line in worker.stderr if "Registered to" in line)
        yield json.loads((folder / "scheduler.json").read_text())["address"], workers


@pytest.mark.slow
def test_a_users_game_is_proved_on_a_cluster_that_loses_a_worker(tmp_path):
    with (
        cluster(tmp_path, 2) as (address, workers),
        proving(tmp_path, "--cluster", address) as process,
    ):
        after_more_jobs(tmp_path)
        workers[0].kill()
        out, err = process.communicate()
    assert (json.loads(out)["outcome"], err) == ("loss", "")


@pytest.mark.slow
def test_an_interrupt_frees_a_cluster_and_a_cluster_with_no_workers_stops_a_proof(
    tmp_path, monkeypatch
):
    easy, endless = (Job(load_game(game), Goal.OUTCOME, 1) for game in ("nim:1,2", "connect4:9x9"))

    def report_on(job, workers):
        workers.start("job", job)
        budget = Budget()
        with budget.time_slice(60):
            return next(workers.reports(budget))[1]

    with cluster(tmp_path, 1) as (address, [worker]):
        with suppress(KeyboardInterrupt), Workers(1, 10**7, address) as workers:
            workers.start("endless", endless)
            eventually(lambda: any(workers._client.call_stack().values()))
            raise KeyboardInterrupt
        monkeypatch.setattr("unbeatable.proofs.jobs._SECONDS_WITHOUT_WORKERS", 0)
        with Workers(1, 10**7, address) as workers:
            assert report_on(easy, workers).low > 0
            worker.kill()
            with pytest.raises(InputError, match="has lost all its workers"):
                report_on(easy, workers)
