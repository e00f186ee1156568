"""The depth-limited search against minimax to the same depth."""

from dataclasses import dataclass, replace
from random import Random

import pytest

from unbeatable import Game, InputError, Player, load_game, solve
from unbeatable.engine.budget import Budget
from unbeatable.engine.rank import WIN
from unbeatable.engine.search.deepening import Deepening


@dataclass(frozen=True)
class Hills(Game[int]):
    """A random game whose positions meet only at equal depth, with guesses and forcing moves."""

    seed: int
    ply: int = 0
    place: int = 0

    def _dice(self, purpose):
        return Random(f"{self.seed} {self.ply} {self.place} {purpose}")

    def moves(self):
        return self._dice("moves").sample(range(6), self._dice("count").randint(1, 4))

    def play(self, place):
        turn = self.turn if self._dice(place).random() < 0.2 else self.turn.other
        return replace(self, ply=self.ply + 1, place=place, turn=turn)

    def outcome(self):
        dice = self._dice("end")
        return dice.randint(-1, 1) if self.ply > 9 or (self.ply and dice.random() < 0.1) else None

    def estimate(self):
        return self._dice("guess").randint(-8, 8) / 4

    def forcing_moves(self):
        return [move for move in self.moves() if move == 0]


def plain_value(position, depth, ply=0):
    if position.outcome() is not None:
        return position.outcome() * (WIN - ply)
    moves = position.moves() if depth > 0 else position.forcing_moves()
    values = [plain_value(position.play(move), depth - 1, ply + 1) for move in moves]
    values += [position.estimate()] if depth <= 0 else []
    return max(values) if position.turn == Player.MAX else min(values)


def test_each_look_gives_the_minimax_value_at_its_depth():
    for start in map(Hills, range(80)):
        search = Deepening(start, 1, 10**7)
        for depth in range(1, 6):
            *_, estimate = search.search(start, depth, Budget())
            assert estimate.score == plain_value(start, depth)
            assert plain_value(start.play(estimate.line[0]), depth - 1, 1) == estimate.score
            start.after(*estimate.line)


def test_the_best_moves_are_all_that_reach_the_value():
    for start in map(Hills, range(80)):
        values = {move: plain_value(start.play(move), 2, 1) for move in start.moves()}
        best = [move for move, value in values.items() if value == max(values.values())]
        assert Deepening(start, 1, 10**7).best_moves(start, 3, Budget()) == best


@pytest.mark.parametrize(
    "name", ["kalah", "chess", "gomoku", "misere:9x9x4", "nim:9,10,11,12", "connect4:9x14"]
)
def test_each_depth_is_reported_and_none_is_called_exact(name):
    start, seen = load_game(name), []
    result = solve(start, depth=3, on_depth=seen.append)
    assert [each.depth for each in seen] == [1, 2, 3]
    assert (result.outcome, result.depth, result.stopped_by) == ("unknown", 3, "depth")
    assert not any(each.exact or each.plies or each.winner for each in [*seen, result])
    start.after(*result.line)


def test_running_out_of_depth_is_not_a_draw():
    start = load_game("tictactoe")
    assert [solve(start, depth=depth).outcome for depth in (4, 9)] == ["unknown", "draw"]


def test_a_win_within_the_depth_is_proved():
    start = load_game("achi")
    assert (solve(start, depth=10).exact, solve(start, depth=11).plies) == (False, 11)


@pytest.mark.parametrize("depth", [0, -1, 2.5, 10**7])
def test_a_bad_depth_is_refused(depth):
    with pytest.raises(InputError, match="depth limit"):
        solve(Hills(0), depth=depth)


@dataclass(frozen=True)
class Nest(Game[str]):
    """MAX is two ahead, and may end the game or go round in a circle."""

    hour: int | None = 0
    max_score = 5

    def moves(self):
        return ["wait", "cash"]

    def play(self, move):
        return Nest((self.hour + 1) % 50 if move == "wait" else None)

    def outcome(self):
        return 2 if self.hour is None else None

    def estimate(self):
        return 2


@pytest.mark.parametrize("depth", [1, 3, 20])
def test_a_margin_in_hand_beats_an_equal_estimate(depth):
    assert solve(Nest(), depth=depth).move == "cash"
