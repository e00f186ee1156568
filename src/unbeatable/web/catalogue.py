"""The games that a server offers. A request chooses among them, and can make it load no other."""

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from unbeatable.core.drawing.lettering import clipped
from unbeatable.core.errors import InputError
from unbeatable.core.game import Game
from unbeatable.core.rules import is_ours
from unbeatable.core.words import quoted
from unbeatable.games.registry import (
    DEFAULT_GAME,
    FAMILIES,
    family_and_sizes,
    is_built_in,
    load_built_in,
    load_game,
)
from unbeatable.web.limits import RefusalError


class Entry(NamedTuple):
    name: str
    """What a request calls it."""
    title: str
    start: Game[Any]


class Catalogue:
    """The games that the command line names, and then every built-in one."""

    def __init__(self, sources: Sequence[str]) -> None:
        self._named: dict[str, Entry] = {}
        for source in dict.fromkeys(sources):
            entry = _built_in(source) if is_built_in(source) else self._users(load_game(source))
            self._named[entry.name] = entry

    def _users(self, start: Game[Any]) -> Entry:
        stem = name = re.sub(r"\W+", "-", start.game_name.lower())[:40].strip("-") or "game"
        copies = 1
        while name in self._named or is_built_in(name):
            copies += 1
            name = f"{stem}-{copies}"
        is_plain = copies == 1 and not is_ours(start)
        return Entry(name, clipped(start.game_name) if is_plain else name, start)

    def entries(self) -> list[Entry]:
        entries = dict(self._named)
        for family in FAMILIES.values():
            with suppress(InputError):  # Chess may not be installed.
                entry = _built_in(family.example if family.needs_sizes else family.name)
                entries.setdefault(entry.name, entry)
        return list(entries.values())

    def entry(self, name: str | None) -> Entry:
        name = next(iter(self._named), DEFAULT_GAME) if name is None else name
        if name.lower() in self._named:
            return self._named[name.lower()]
        if is_built_in(name):
            return _built_in(name)
        known = ", ".join(entry.name for entry in self.entries())
        raise RefusalError(404, f"this server has no game {quoted(name)}; it has {known}")


def _built_in(name: str) -> Entry:
    start = load_built_in(name)
    family, sizes = family_and_sizes(name)
    title = FAMILIES[family].title
    if not sizes:
        return Entry(family, title, start)
    between = "," if "," in FAMILIES[family].sizes else "x"
    sizes = between.join(str(int(number)) for number in re.findall(r"\d+", sizes))
    return Entry(f"{family}:{sizes}", f"{title} {sizes.replace('x', '×')}", start)
