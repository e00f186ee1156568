"""Searches in plain Python. They know no particular game.

Read them in this order: `minimax`, `bounds`, `prover`, `transposition`, `ordering`, `null_window`,
`retrograde`, `general`, `deepening`, `selective`. `count` stands alone.
"""
