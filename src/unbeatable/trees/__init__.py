"""`explain`: the game tree behind an answer. Begin with `explain.py`; each format has a file."""
