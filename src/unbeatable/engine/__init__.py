"""The engine: games, limits, searches and results. It imports no other part of the package."""
