import threading

import pytest

from unbeatable import InputError, TicTacToe, solve
from unbeatable.engine.budget import Budget
from unbeatable.engine.threads import run_in_background


@pytest.mark.parametrize("limit", ["time", "memory"])
@pytest.mark.parametrize("value", [0, -1, float("nan")])
def test_a_senseless_limit_is_refused(limit, value):
    with pytest.raises(InputError, match=f"the {limit} limit"):
        solve(TicTacToe(), **{limit: value})


def test_an_inner_ration_cannot_outspend_an_outer_one():
    budget = Budget()
    with budget.limit_nodes(10):
        while True:
            with budget.limit_nodes(4):
                while True:
                    budget.check()
                    budget.nodes += 1
    assert budget.nodes == 10


def test_an_interrupted_wait_stops_the_work_and_waits_for_it():
    stopped, finished = threading.Event(), []

    def interrupt():
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run_in_background(lambda: finished.append(stopped.wait(60)), interrupt, stopped.set)
    assert finished == [True]


def test_an_error_in_the_work_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        run_in_background(lambda: 1 / 0, lambda: None)
