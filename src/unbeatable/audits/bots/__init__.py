"""Puts a position to a bot, wherever the bot runs."""
