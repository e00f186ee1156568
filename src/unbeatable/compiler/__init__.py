"""This package runs a user's game at compiled speed.

It lowers the game's rules to code that Numba can compile, and runs one generic search on them.
"""
