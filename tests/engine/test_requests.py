"""What a request promises in every game: its limits, its decisions and its data."""

import json
import pickle
from dataclasses import dataclass, replace

import pytest

from tests.support import PROJECT, SAMPLES, judge, judge_move, reachable
from unbeatable import Engine, Game, GameError, InputError, Solver, TicTacToe, load_game, solve
from unbeatable.engine.budget import SearchLimits
from unbeatable.engine.opponent import engine_limits
from unbeatable.engine.reach import may_guess

NO_TIME = 1e-6


@pytest.mark.parametrize("game", ["tictactoe", "achi", "nim", "pig:10"])
def test_a_move_in_a_small_game_is_proved(game):
    start = load_game(game)
    decision = Engine(seed=3).decide(start)
    assert decision.exact
    assert decision.move == Engine(seed=3).choose(start)
    assert decision.result.outcome == solve(start).outcome


@pytest.mark.parametrize("limit", [{"time": NO_TIME}, {"depth": 1}])
@pytest.mark.parametrize("game", ["tictactoe", "kalah:3x3", "pig"])
def test_a_move_that_a_limit_cuts_short_is_a_guess(game, limit):
    start = load_game(game)
    decision = Engine(**limit).decide(start)
    assert not decision.exact
    assert decision.move in start.moves()


@pytest.mark.parametrize("settings", [{"depth": 2}, {"depth": 4}, {"level": "easy"}])
def test_no_move_that_is_called_proved_gives_away_the_outcome(settings):
    engine, mistakes = Engine(seed=1, **settings), 0
    for position in reachable(TicTacToe())[::7]:
        if position.outcome() is None:
            decision = engine.decide(position)
            is_a_mistake = judge_move(position, decision.move)[0] < judge(position)[0]
            assert not (decision.exact and is_a_mistake), position
            mistakes += is_a_mistake
    assert mistakes > 0, "this engine must be able to go wrong, or the test shows nothing"


@pytest.mark.parametrize("level", ["easy", "unbeatable"])
@pytest.mark.parametrize("game", ["tictactoe", "nim", "kalah:3x2"])
def test_an_engine_that_has_searched_can_be_pickled(game, level):
    start, engine = load_game(game), Engine(level, seed=1)
    engine.choose(start)
    assert pickle.loads(pickle.dumps(engine)).choose(start) == engine.choose(start)


def test_only_a_time_that_nobody_asked_for_gives_way_to_a_proof():
    start = TicTacToe()
    assert not may_guess(start, engine_limits())
    assert may_guess(start, engine_limits(1.0))
    assert may_guess(start, engine_limits(depth=3))
    assert not may_guess(load_game("gomoku"), engine_limits(None))
    assert may_guess(load_game("gomoku"), engine_limits())


@pytest.mark.parametrize("game", ["tictactoe", "pig:10"])
@pytest.mark.parametrize("is_default_time", [False, True])
def test_both_kinds_of_request_lift_the_same_limit(game, is_default_time):
    limits = SearchLimits(NO_TIME, is_default_time=is_default_time)
    result = Solver()._run(load_game(game), limits, lambda asked: asked.solve(False, False, None))
    assert result.exact == is_default_time


@pytest.mark.parametrize("time", ["soon", "1", 0, -1, float("nan")])
def test_a_time_that_is_no_time_is_refused(time):
    with pytest.raises(InputError, match="time limit"):
        Engine(time=time)


@pytest.mark.parametrize(
    "game", ["tictactoe", "kalah:3x2", "pig:10", str(PROJECT / "examples/sticks.py")]
)
def test_a_results_json_is_what_the_command_prints(cli, game):
    result = solve(load_game(game), all_moves=True, threads=1)
    printed = json.loads(cli("solve", "-g", game, "--all", "--json", "--threads", 1).out)
    assert json.loads(result.to_json()) == result.to_dict()
    assert result.to_dict() | {"seconds": 0} == printed | {"seconds": 0}


def test_work_is_run_again_when_a_game_turns_out_to_have_margins(monkeypatch):
    monkeypatch.setattr("unbeatable.engine.solver.spot_check", lambda *_: None)
    start, requests = load_game(str(SAMPLES / "games/bank.py")), []

    def work(request):
        requests.append(request)
        return request.solve(False, False, None)

    assert Solver()._run(start, SearchLimits(), work).score == 5
    assert len(requests) == 2
    assert requests[0].budget is requests[1].budget


@dataclass(frozen=True)
class Stuck(Game):
    left: int = 3

    def moves(self):
        return [1] if self.left else []

    def play(self, move):
        return replace(self, left=self.left - move, turn=self.turn.other)

    def outcome(self):
        return None


def test_a_solver_that_has_met_a_faulty_game_refuses_it_again_and_solves_the_next():
    solver = Solver()
    for _ in range(2):
        with pytest.raises(GameError, match="no moves and no outcome"):
            solver.solve(Stuck())
    assert solver.solve(TicTacToe()).outcome == "draw"
