"""These searches run in plain Python, and know no particular game.

Read `unbeatable/minimax_search.py` first, and then these modules in order.

1. `bounds` and `prover` define what every search is asked, and what it answers.
2. `transposition` and `ordering` hold the table and the move ordering that the searches share.
3. `null_window`, `retrograde`, `general` and `margins` prove exact values.
4. `deepening`, `selective` and `mcts` estimate a value where there is no proof.
5. `value_iteration` solves a game with chance, and `expectiminimax` estimates one.

`count` stands alone. It counts a game's positions, and solves nothing.
"""
