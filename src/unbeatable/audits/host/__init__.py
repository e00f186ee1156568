"""The child process in which a bot from a Python file runs."""
