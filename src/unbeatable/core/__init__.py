"""The model: a game, its contract, the value of a position, and the limits on a search."""
