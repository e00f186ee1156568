"""OpenSpiel's alpha-beta on its own C++ m,n,k game."""

import json
import sys
from time import perf_counter

import pyspiel
from open_spiel.python.algorithms.minimax import alpha_beta_search

if __name__ == "__main__":
    cols, rows, k = map(int, sys.argv[1].split("x"))
    game = pyspiel.load_game("mnk", {"m": cols, "n": rows, "k": k})
    began = perf_counter()
    value, _ = alpha_beta_search(game, maximum_depth=cols * rows)
    outcome = "win" if value > 0 else "loss" if value < 0 else "draw"
    print(json.dumps({"outcome": outcome, "seconds": perf_counter() - began}))
