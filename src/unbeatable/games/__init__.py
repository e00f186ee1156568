"""The built-in games, and reading one position of each from text."""
