"""Solvers with the usual faults, whose moves a bot's can be compared with."""
