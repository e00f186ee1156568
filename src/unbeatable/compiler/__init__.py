"""A user's game at compiled speed: its rules, lowered to Numba, under one generic search."""
