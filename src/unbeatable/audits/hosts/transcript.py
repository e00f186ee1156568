"""A transcript keeps the end of what a program prints in one turn, and notices a flood."""

from unbeatable.audits.protocol import FLOOD, KEPT_CHARACTERS

_CHECK_EVERY = 1_000_000
"""A flood is noticed early if half this many characters say the same thing over and over."""


class Transcript:
    def __init__(self) -> None:
        self._parts: list[str] = []
        self._size, self._checked_at = 0, _CHECK_EVERY

    def add(self, text: str) -> bool:
        """Keep some more text, and return whether the program floods its output."""
        self._parts.append(text)
        self._size += len(text)
        if self._size < self._checked_at:
            return False
        self._checked_at = self._size + _CHECK_EVERY
        whole = "".join(self._parts)
        self._parts = [whole[-KEPT_CHARACTERS:]]
        period = whole.find(whole[-_CHECK_EVERY // 2 :], -_CHECK_EVERY // 2 - 2000)
        return self._size > FLOOD or period < len(whole) - _CHECK_EVERY // 2

    def __str__(self) -> str:
        return "".join(self._parts)[-KEPT_CHARACTERS:]
