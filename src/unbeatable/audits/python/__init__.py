"""Bots that are written in Python: how they are loaded, called and kept from chance."""
