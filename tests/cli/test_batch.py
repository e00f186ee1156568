import threading
from itertools import starmap

import pytest

from unbeatable import InputError, load_game
from unbeatable.cli import batch
from unbeatable.cli.batch import Batch
from unbeatable.cli.reading.entry import Entry
from unbeatable.engine.budget import watched_by

START = load_game("connect4:5x4")
POSITIONS = [START.after(one, two) for one in range(5) for two in range(5)]


@pytest.fixture(autouse=True)
def _every_search_is_worth_a_thread(monkeypatch):
    monkeypatch.setattr(batch, "_WORTH_A_THREAD", 0)


def solved_by(solver, position):
    return solver.solve(position, all_moves=True)


def solved(entries, threads, may_spread=True):
    def job(solver, position):
        used.add(threading.current_thread())
        return solved_by(solver, position)

    used = set()
    for number, result in Batch(job, 16, threads).results(starmap(Entry, entries), may_spread):
        yield number.line, getattr(result, "moves", result), len(used)


def test_results_keep_their_order_and_their_values():
    entries = list(enumerate([*POSITIONS[:9], InputError("bad"), *POSITIONS[9:]]))
    alone, spread = list(solved(entries, 1)), list(solved(entries, 3))
    assert [each[:2] for each in spread] == [each[:2] for each in alone]
    assert alone[-1][2] == 1 < spread[-1][2]


@pytest.mark.parametrize(("count", "may_spread"), [(25, False), (5, True)])
def test_a_pipe_or_a_few_positions_are_solved_one_at_a_time(count, may_spread):
    results = list(solved(enumerate(POSITIONS[:count]), 3, may_spread))
    assert (len(results), results[-1][2]) == (count, 1)


@pytest.mark.parametrize("good", [3, 20])
def test_a_fault_of_the_file_comes_after_the_positions_before_it(good):
    def entries():
        yield from enumerate(POSITIONS[:good])
        raise InputError("not text")

    results = solved(entries(), 2)
    assert [next(results)[0] for _ in range(good)] == list(range(good))
    with pytest.raises(InputError, match="not text"):
        next(results)


def test_an_interruption_stops_every_search():
    def interrupt(budget):
        if runs.awaited:
            raise KeyboardInterrupt

    before, runs = threading.active_count(), Batch(solved_by, 16, 2)
    with pytest.raises(KeyboardInterrupt), watched_by(interrupt):
        list(
            runs.results(starmap(Entry, enumerate([START, *[load_game("connect4:8x7")] * 9])), True)
        )
    for thread in threading.enumerate()[before:]:
        thread.join(5)
    assert threading.active_count() == before
