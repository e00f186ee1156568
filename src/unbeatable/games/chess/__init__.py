"""This package plays chess by means of python-chess, which no other package here imports."""
