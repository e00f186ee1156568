"""This package proves a bot unbeatable, or finds the game that beats it. Begin with `audit.py`."""
