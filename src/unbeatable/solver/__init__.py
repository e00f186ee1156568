"""Picks the search for a position, and turns its answers into results and moves."""
