"""For a child process that runs users' code, and speaks to its parent over its standard streams."""

import os
from typing import BinaryIO


def private_pipes(keep_prints: bool) -> tuple[BinaryIO, BinaryIO]:
    """Move the pipes out of that code's way. What it prints is dropped, or kept as errors."""
    pipes = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    nowhere = os.open(os.devnull, os.O_RDWR)
    os.dup2(nowhere, 0)
    os.dup2(2 if keep_prints else nowhere, 1)
    return pipes
