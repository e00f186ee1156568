"""Puts the compiled searches behind the `Prover` and `Estimator` interfaces.

Nothing here loads Numba until a search is made.
"""
