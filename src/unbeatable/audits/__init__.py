"""Proves a bot unbeatable, or finds the game that beats it."""
