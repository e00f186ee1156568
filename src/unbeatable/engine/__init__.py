"""The engine finds the value of a position and its best move. Four concepts explain it.

- A `Game` (`game.py`) is an immutable position that knows its own rules.
- A `Budget` (`budget.py`) holds the clock and the node count that stop a search.
- A search (`search/`) is a `Prover`, which finds exact values, or an `Estimator`, which guesses.
- A `Result` (`result.py`) is the answer, and says whether it is exact.

Begin with `unbeatable/minimax_search.py`, which has the textbook algorithms. Then read `game.py`,
`rank.py` for how values are encoded, and `search/`. Last, `solver.py` and `proof.py` show how a
call of `solve` reaches those searches.

The engine imports no other part of the package. It reaches the kernels, the compiler, the books and
the pictures only through the table in `plugins.py`, which loads each when it is first needed.
"""
