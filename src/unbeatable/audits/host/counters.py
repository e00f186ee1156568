"""Keeps a bot's flags and counters as they would be in one game, though lines are asked in turn."""

from collections.abc import Collection
from typing import Any

from unbeatable.audits.bots.bot import Script

_SET_UP_SECONDS = 1.0


class Counters:
    def __init__(self, names: dict[str, Any], declared: Collection[str]) -> None:
        """`declared` are the names in the bot's `global` statements."""
        self._names = names
        self._declared = declared
        self._at_first = self._values()
        self._after: dict[int, dict[str, Any]] = {}

    def _values(self) -> dict[str, Any]:
        values = ((name, self._names.get(name)) for name in self._declared)
        return {name: value for name, value in values if isinstance(value, int)}

    def restore(self, script: Script) -> None:
        self._names.update(self._after.get(script.follows, self._at_first))

    def keep(self, script: Script, seconds: float) -> None:
        if not self._after and seconds > _SET_UP_SECONDS:  # A flag says that a table is filled.
            self._at_first = self._values()
        if self._declared:
            self._after[script.number] = self._values()
