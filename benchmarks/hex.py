"""7×7 Hex with no estimate: games against OpenSpiel's two MCTS bots, at equal time a move"""

from time import perf_counter

import numpy as np
import pyspiel
from open_spiel.python.algorithms import mcts

from benchmarks.measure import TRUTH, print_row
from unbeatable import Engine, Player, load_game

SECONDS, GAMES, SIDE = 0.05, 100, 7


def python_bot(game, simulations, seed):
    random = np.random.RandomState(seed)
    rollouts = mcts.RandomRolloutEvaluator(1, random)
    return mcts.MCTSBot(game, 2, simulations, rollouts, random_state=random)


def cpp_bot(game, simulations, seed):
    rollouts = pyspiel.RandomRolloutEvaluator(1, seed)
    return pyspiel.MCTSBot(game, rollouts, 2, simulations, 2_000, True, seed, False)


def series(start, make_bot):
    """The bots count simulations, so the count is adjusted after each move to fill the time."""
    game, engine = pyspiel.load_game("hex", {"board_size": SIDE}), Engine(time=SECONDS, threads=1)
    wins, simulations, ours, theirs = 0, 100, [], []
    for seed in range(-2, GAMES):  # In the first two games the count settles and the rules compile.
        position, state, side = start, game.new_initial_state(), list(Player)[seed % 2]
        while position.outcome() is None:
            began = perf_counter()
            if position.turn == side:
                move = engine.choose(position)
                ours.append(perf_counter() - began)
            else:
                move = make_bot(game, simulations, seed + 2).step(state)
                if (took := perf_counter() - began) > SECONDS / 4 or seed < 0:
                    theirs.append(took)  # It stops early when it has solved the position.
                    simulations = max(2, round(simulations * min(1.2, SECONDS / took)))
            position = position.after(move)
            state.apply_action(move)
        assert state.returns()[0] == position.outcome()
        wins += seed >= 0 and position.outcome() == side
    return f"{wins} of {GAMES}", *(f"{np.median(times):.3f} s" for times in (ours, theirs))


def main(limit):
    if not TRUTH.exists():
        return print("This is left out: the outside data ../shared/truth is absent.")
    start = type(load_game(f"{TRUTH / 'games/hex.py'}:hex4"))(SIDE, (0,) * SIDE**2)
    print_row(["bot", "our wins", "our time a move", "its time"], heading=True)
    for name, make_bot in ("Python", python_bot), ("C++", cpp_bot):
        print_row([name, *series(start, make_bot)])
    return None
