"""OpenSpiel lists the positions of its own C++ m,n,k game."""

import json
import sys

import pyspiel
from open_spiel.python.algorithms.get_all_states import get_all_states

if __name__ == "__main__":
    cols, rows, k = map(int, sys.argv[1].split("x"))
    game = pyspiel.load_game("mnk", {"m": cols, "n": rows, "k": k})
    states = get_all_states(game, to_string=str, stop_if_encountered=True)
    print(json.dumps({"positions": len(states)}))
