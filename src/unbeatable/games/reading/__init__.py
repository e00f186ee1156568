"""Reads boards and files of positions as people really write them."""
