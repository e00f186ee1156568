"""These modules trace a Python bot's losing move, and find the deepest call that is wrong."""
