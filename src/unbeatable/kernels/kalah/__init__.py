"""Kalah and mancala, compiled."""
