"""The built-in games, and reading their positions from text."""
