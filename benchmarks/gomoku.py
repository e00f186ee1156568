"""Gomoku at a second a move: games against OpenSpiel's MCTS bot, and runs of fours."""

from random import Random
from time import perf_counter

import pyspiel

from benchmarks.measure import print_row
from tests.fours import positions_with_a_run
from unbeatable import Engine, Player, load_game, solve

SECONDS = 1.0
GAMES = 20
RUNS = 200


class Rival:
    """OpenSpiel's C++ bot counts simulations, so the count is adjusted to fill the time."""

    def __init__(self, game: pyspiel.Game) -> None:
        self.game, self.simulations, self.seconds = game, 2_000, []

    def choose(self, state: pyspiel.State, seed: int) -> int:
        rollouts = pyspiel.RandomRolloutEvaluator(1, seed)
        bot = pyspiel.MCTSBot(self.game, rollouts, 2, self.simulations, 2_000, True, seed, False)
        began = perf_counter()
        move = bot.step(state)
        took = perf_counter() - began
        if took > SECONDS / 20:  # It stops early when it has solved the position.
            self.seconds.append(took)
            self.simulations = round(self.simulations * min(4, SECONDS / took))
        return move


def play_a_game(rival: Rival, side: Player, seed: int) -> int:
    position, state = load_game("gomoku"), rival.game.new_initial_state()
    engine = Engine(seed=seed, time=SECONDS)
    while position.outcome() is None:
        move = engine.choose(position) if position.turn == side else rival.choose(state, seed)
        position = position.after(move)
        state.apply_action(move)
    assert state.returns()[0] == position.outcome()
    return position.outcome() * side


def main(limit: float) -> None:
    rival = Rival(pyspiel.load_game("mnk", {"m": 15, "n": 15, "k": 5}))
    for seed in range(4):
        rival.choose(rival.game.new_initial_state(), seed)
    rival.seconds.clear()
    scores = [play_a_game(rival, list(Player)[seed % 2], seed) for seed in range(GAMES)]
    print(
        f"Won {scores.count(1)} of {GAMES} games, half of them as X. The bot took "
        f"{sum(rival.seconds) / len(rival.seconds):.2f} s a move on average.\n"
    )

    print_row(["run of fours", "positions", "proved wins, as soon or sooner"], heading=True)
    runs = positions_with_a_run(Random(0), RUNS // 4)
    for plies, positions in runs.items():
        results = [solve(position, time=SECONDS) for position in positions]
        found = sum(r.outcome == "win" and (r.plies or plies + 1) <= plies for r in results)
        print_row([f"{plies} plies", len(positions), found])
