"""The searches for Connect Four."""
