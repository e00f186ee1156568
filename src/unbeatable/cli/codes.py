"""The program's exit codes."""

DONE = 0
NOT_CLEARED = 1
BAD_INPUT = 2
INTERRUPTED = 130
PIPE_CLOSED = 141
