"""Searches in plain Python. They know no game."""
