"""The Universal Chess Interface, by which a chess GUI drives the engine."""
