"""Compiled searches on integers and arrays. Only this folder imports Numba or NumPy."""
