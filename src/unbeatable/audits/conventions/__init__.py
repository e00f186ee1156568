"""A convention says how a function takes a board and gives a move."""
