import random
import tracemalloc
from dataclasses import dataclass, replace

import pytest
from hypothesis import given, settings

from examples.sticks import Sticks
from tests.support import assert_judged_right, judge, judge_move, outcome_name, unfinished_positions
from unbeatable import MNK, Engine, Game, GameError, Solver, minimax, solve
from unbeatable.engine.search.transposition import TranspositionTable
from unbeatable.games.mnk import Misere


@dataclass(frozen=True)
class Maze(Game[int]):
    """A random game with shared positions, extra turns, margins, and a plain 1 or -1 to move."""

    seed: int
    room: int = 0

    @property
    def max_score(self):
        return 1 + self.seed % 3 * 3

    def _dice(self, purpose):
        return random.Random(f"{self.seed} {self.room} {purpose}")

    def moves(self):
        return self._dice("moves").sample(range(1, 6), self._dice("count").randint(1, 4))

    def play(self, step):
        return replace(self, room=self.room + step, turn=self._dice(step).choice([1, -1]))

    def outcome(self):
        dice = self._dice("end")
        over = self.room > 20 or dice.random() < 0.15
        return dice.randint(-self.max_score, self.max_score) if over else None


@pytest.mark.parametrize("first", range(0, 200, 50))
def test_random_games_agree_with_brute_force(first):
    solver = Solver()
    for game in map(Maze, range(first, first + 50)):
        result = solver.solve(game, all_moves=True)
        assert_judged_right(result)
        assert result.score == (judge(game)[0] if game.max_score > 1 else None)

        weak = solve(game, weak=True)
        assert (weak.outcome, weak.plies) == (result.outcome, None)
        if weak.line:
            assert outcome_name(judge_move(game, weak.move)[0]) == result.outcome


@given(unfinished_positions(sides=(1, 5), empty=(1, 6)))
def test_the_judge_agrees_with_the_plain_minimax(position):
    assert judge(position)[0] * position.turn == minimax(position)


@settings(max_examples=150)
@given(unfinished_positions(MNK, empty=(1, 8)) | unfinished_positions(Misere, empty=(1, 8)))
def test_random_boards_agree_with_brute_force(position):
    assert_judged_right(solve(position, all_moves=True))


@dataclass(frozen=True)
class Plain(MNK):
    """As a subclass it gets no kernel, no symmetry and no move order."""


def test_a_table_that_overflows_gives_the_same_answer():
    position = Plain(4, 4, 4).after("b2", "a1", "c3", "d4", "b3")
    tight, roomy = solve(position, memory=1), solve(position)
    assert tight.outcome == roomy.outcome == "draw"
    assert tight.nodes > roomy.nodes


def test_the_table_keeps_to_its_memory():
    table = TranspositionTable(1_000_000)
    tracemalloc.start()
    for number in range(30_000):
        table.put(
            (
                Plain(cells="X".ljust(9, ".")),
                "wide" * (number % 50),
                number,
            ),
            (-(number << 32), number),
        )
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert 300_000 < peak < 1_000_000


def test_data_that_all_keys_share_is_charged_once():
    table, words = (
        TranspositionTable(4_000_000),
        frozenset(f"word {number}" for number in range(10_000)),
    )
    for number in range(2_000):
        table.put((number, words), (1, 1))
    assert all(table.get((number, words)) == (1, 1) for number in range(2_000))


@pytest.mark.parametrize("level", ["easy", "medium"])
def test_the_weaker_levels_take_a_win_by_any_margin(level):
    def wins_at_once(game, move):
        return (game.play(move).outcome() or 0) * game.turn > 0

    games = [game for game in map(Maze, range(200)) if game.outcome() is None]
    games = [game for game in games if any(wins_at_once(game, move) for move in game.moves())]
    assert len(games) > 10
    for game in games:
        assert all(judge_move(game, move)[0] > 0 for move in Engine(level, time=None).choices(game))


@dataclass(frozen=True)
class Faulty(Game[int]):
    end: object = None
    choices: tuple = (1,)
    plies: int = 0

    def moves(self):
        return self.choices

    def play(self, move):
        return replace(self, plies=1)

    def outcome(self):
        return self.end if self.plies else None


@pytest.mark.parametrize(
    ("game", "cause"),
    [
        (Faulty(choices=()), "no moves and no outcome"),
        (Faulty(end=10**7), "max_score"),
        (Faulty(end=True), "whole number"),
        (Faulty(end=0.5), "whole number"),
        (Faulty(end="X"), "whole number"),
        (Faulty(end=1, turn=0), "turn must be"),
    ],
)
def test_faulty_rules_are_named(game, cause):
    with pytest.raises(GameError, match=cause):
        solve(game)


def test_margins_that_are_not_declared_are_found():
    assert solve(Faulty(end=5)).score == 5


class Corridor(Sticks):
    def moves(self):
        return [1]


def test_a_game_of_ten_thousand_plies():
    result = solve(Corridor(10_000))
    assert (result.outcome, result.plies, len(result.line)) == ("loss", 10_000, 10_000)
    assert solve(Sticks(10_001), weak=True).outcome == "win"


@pytest.mark.parametrize("wrong_key", [lambda p: p.left % 4, lambda p: p.turn, lambda p: None])
def test_a_wrong_key_that_contradicts_itself_is_an_error(wrong_key):
    with pytest.raises(GameError, match="two different values"):
        solve(type("Keyed", (Sticks,), {"key": wrong_key})())
