"""The searches for k in a row."""
