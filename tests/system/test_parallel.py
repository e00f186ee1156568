"""The one map that runs work side by side keeps its order, and can be cancelled."""

import time
from itertools import count
from threading import Event

import psutil
import pytest

from tests.web.serving import eventually
from unbeatable.system.parallel import ordered_map, process_pool, thread_pool


def test_answers_come_in_order_though_the_work_ends_in_another():
    second_is_done, awaited = Event(), set()

    def work(item):
        if item == 0:
            assert second_is_done.wait(30)
        return item * 10

    def watch(item):
        awaited.add(item)
        second_is_done.set()

    assert list(ordered_map(work, range(5), thread_pool(2, Event()), watch)) == [0, 10, 20, 30, 40]
    assert 0 in awaited


def test_only_a_few_items_are_taken_ahead_of_the_one_that_is_awaited():
    items, go = count(), Event()
    answers = ordered_map(
        lambda _: go.wait(30), items, thread_pool(2, Event()), lambda _: go.set(), 3
    )
    assert next(answers)
    answers.close()
    assert next(items) == 4


@pytest.mark.parametrize("culprit", ["work", "watch"])
def test_an_exception_cancels_the_rest(culprit):
    cancelled, begun = Event(), []

    def work(item):
        begun.append(item)
        if culprit == "work" and item == 0:
            raise KeyError
        assert cancelled.wait(30)

    def watch(_):
        if culprit == "watch":
            raise KeyError

    with pytest.raises(KeyError):
        list(ordered_map(work, range(50), thread_pool(2, cancelled), watch))
    assert cancelled.is_set()
    assert len(begun) < 10


def test_closing_the_map_kills_its_processes():
    def work(seconds):
        import os

        time.sleep(seconds)
        return os.getpid()

    answers = ordered_map(work, [0, 600, 600], process_pool(1), lambda _: None)
    worker = psutil.Process(next(answers))
    answers.close()
    eventually(lambda: not worker.is_running())
    assert not worker.is_running()
