from contextlib import suppress
from dataclasses import astuple, dataclass
from random import Random

import pytest

from benchmarks.endless import Walk
from tests.graphs import judge_all, move_value, random_graph
from tests.support import outcome_name, reachable
from unbeatable import Engine, Game, InputError, Solver, load_game, solve, solve_all
from unbeatable.engine.budget import Budget, OutOfNodesError
from unbeatable.engine.rank import rank
from unbeatable.engine.search.retrograde import Retrograde


def expected(position, value):
    score, plies = value
    return outcome_name(score), plies, score if position.max_score > 1 else None


@pytest.mark.parametrize(("first", "shared"), [(0, False), (100, True), (200, True)])
def test_random_graphs_agree_with_brute_force(first, shared):
    solver = Solver()
    for seed in range(first, first + 50):
        values = judge_all(random_graph(seed))
        for position, value in values.items():
            result = (solver.solve if shared else solve)(position, all_moves=True)
            assert (result.outcome, result.plies, result.score) == expected(position, value)
            for each in result.moves:
                right = expected(position, move_value(position, each.move, values))
                assert (each.outcome, each.plies, each.score) == right
            for move in result.line:
                assert move_value(position, move, values) == values[position]
                position = position.play(move)


def test_solve_all_agrees_with_brute_force():
    for seed in range(200):
        positions = random_graph(seed)
        values, found = judge_all(positions), solve_all(positions[0])
        found = {each: astuple(value) for each, value in found.items()}
        assert found == {each: expected(each, values[each]) for each in reachable(positions[0])}


def test_a_depth_limit_never_gives_a_wrong_proof():
    proved = 0
    for seed in range(120):
        for position, (score, plies) in judge_all(random_graph(seed)).items():
            result = solve(position, depth=1 + seed % 5)
            if result.exact:
                proved += 1
                assert result.outcome == outcome_name(score)
                assert result.plies in (None, plies)
                assert result.score in (None, score)
            else:
                assert abs(score) < position.max_score or plies > 1 + seed % 5
    assert proved > 500


def test_a_listing_may_be_stopped_anywhere_and_taken_up_again():
    for seed in range(100):
        values, random = judge_all(random_graph(seed)), Random(seed)
        unfinished = [position for position in values if position.outcome() is None]
        listing = Retrograde(4, 10**7)
        for position in unfinished:
            budget = Budget()
            budget.node_limit = random.randint(1, 12)
            with suppress(OutOfNodesError):
                listing.best(position, budget)
            other = random.choice(unfinished)
            if random.random() < 0.3:
                score, plies = values[other]
                assert listing.best(other, Budget()).value == rank(score, plies or 0)


@pytest.mark.parametrize("name", ["achi", "tapatan", "vanishing"])
def test_a_won_game_is_finished_in_time(name):
    start, engine = load_game(name), Engine(seed=1, time=None)
    plies = solve(start).plies
    for seed in range(10):
        position, random = start, Random(seed)
        for _ in range(plies):
            if position.outcome() is None:
                at_random = position.turn < 0 and seed
                move = random.choice(position.moves()) if at_random else engine.choose(position)
                position = position.play(move)
        assert position.outcome() == 1


def test_too_many_positions_give_an_honest_unknown():
    result = solve(Walk(), memory=1)
    assert (result.outcome, result.exact, result.stopped_by) == ("unknown", False, "memory")
    assert "memory limit" in str(result)
    with pytest.raises(InputError, match="too many positions to list within the memory limit"):
        solve_all(Walk(), memory=1)


@dataclass(frozen=True)
class Diary(Game[int]):
    """It never ends and never repeats, and each position is bigger than the last."""

    past: tuple = ()

    def moves(self):
        return [0]

    def play(self, move):
        return Diary((*self.past, move), turn=self.turn.other)

    def outcome(self):
        return None

    def estimate(self):
        return 0


def test_one_endless_line_is_held_to_the_memory_limit():
    result = solve(Diary(), memory=1)
    assert result.stopped_by == "memory"
    assert result.nodes < 12_000
