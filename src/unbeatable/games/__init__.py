"""This package has the built-in games, and reads their positions from text."""
