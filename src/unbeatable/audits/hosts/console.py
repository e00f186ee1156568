"""A console is the terminal at which a host types to a program, and reads what it prints."""

import codecs
import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

if sys.platform != "win32":
    import termios


class Console:
    """All runs of a program share one console. On Windows, a pipe and a file stand in for it."""

    def __init__(self, folder: Path) -> None:
        self._output = folder / "output"
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")
        self._keyboard = self._screen = -1
        self.device = ""
        if sys.platform != "win32":
            self._keyboard, self._theirs = os.openpty()
            self._screen, self.device = self._keyboard, os.ttyname(self._theirs)
            self._first_settings = self.settings()
            self._first_settings[3] &= ~termios.ECHO
            os.set_blocking(self._screen, False)

    def connect(self) -> tuple[int, int]:
        """Reset the console, and return new descriptors for a program's input and its output."""
        if sys.platform == "win32":
            for descriptor in {self._keyboard, self._screen} - {-1}:
                os.close(descriptor)
            self._decoder.reset()
            keys, self._keyboard = os.pipe()
            screen = os.open(self._output, os.O_WRONLY | os.O_CREAT | os.O_TRUNC)
            self._screen = os.open(self._output, os.O_RDONLY)
            return keys, screen
        self.restore(self._first_settings)
        screen = os.open(self.device, os.O_RDWR | os.O_NOCTTY)
        return os.dup(screen), screen

    def settings(self) -> list[Any]:
        """Return the terminal's settings, which a program may have changed."""
        if sys.platform == "win32":
            return []
        return termios.tcgetattr(self._theirs)

    def restore(self, settings: list[Any]) -> None:
        """Discard all keys and output that have not been read, and put some settings back."""
        self._decoder.reset()
        if sys.platform != "win32":
            termios.tcflush(self._theirs, termios.TCIOFLUSH)
            termios.tcflush(self._screen, termios.TCIOFLUSH)
            termios.tcsetattr(self._theirs, termios.TCSANOW, settings)

    def type(self, line: str) -> None:
        with suppress(OSError):
            os.write(self._keyboard, f"{line}\n".encode())

    def read(self) -> str:
        """Return the next output, or nothing if there is none yet."""
        with suppress(OSError):
            return self._decoder.decode(os.read(self._screen, 1 << 16))
        return ""
