"""The one way in to the searches, `Solver`, and what is built on it: the engine and the review."""
