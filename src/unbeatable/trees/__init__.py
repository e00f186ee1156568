"""This package implements `explain`, which shows the game tree behind an answer.

Begin with `explain.py`. Each output format has a file of its own.
"""
