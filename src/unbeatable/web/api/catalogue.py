"""A catalogue holds the games that a server offers. A request cannot make it load any other."""

import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any, NamedTuple

from unbeatable.engine.errors import InputError
from unbeatable.engine.game import Game
from unbeatable.engine.words import clipped, quoted
from unbeatable.games.registry import (
    DEFAULT_GAME,
    FAMILIES,
    family_and_sizes,
    load_built_in,
    load_game,
    names_a_built_in,
)
from unbeatable.web.api.reply import RefusalError

_YIELDING = {"ultimate"}
"""A user's game may take one of these built-in names, since stored links may already mean it."""


class ServedGame(NamedTuple):
    """This describes one game that a server offers."""

    name: str
    """A request asks for the game by this name."""
    title: str
    start: Game[Any]


class Catalogue:
    """A catalogue lists the games that the command line names, and then every built-in game."""

    def __init__(self, sources: Sequence[str]) -> None:
        self._sources = sources

    @cached_property
    def _named(self) -> dict[str, ServedGame]:
        """Return the games that the command line names, each under its name in requests.

        They are loaded during the first query, so that its reply can report a fault in one.
        """
        named: dict[str, ServedGame] = {}
        for source in dict.fromkeys(self._sources):
            game = (
                _built_in(source)
                if names_a_built_in(source)
                else _user_game(load_game(source), named)
            )
            named[game.name] = game
        return named

    def games(self) -> list[ServedGame]:
        games = dict(self._named)
        for family in FAMILIES.values():
            with suppress(InputError):  # Chess may not be installed.
                game = _built_in(family.example if family.needs_sizes else family.name)
                games.setdefault(game.name, game)
        return list(games.values())

    def game(self, name: str | None) -> ServedGame:
        """Return the game that a request names, or the first game if `name` is None.

        Raise `RefusalError` if the server has no such game.
        """
        name = next(iter(self._named), DEFAULT_GAME) if name is None else name
        if name.lower() in self._named:
            return self._named[name.lower()]
        if names_a_built_in(name):
            return _built_in(name)
        known = ", ".join(game.name for game in self.games())
        raise RefusalError(404, f"this server has no game {quoted(name)}; it has {known}")


def _built_in(name: str) -> ServedGame:
    """Load a built-in game, and give it the standard spelling of its name and sizes."""
    start = load_built_in(name)
    family, sizes = family_and_sizes(name)
    title = FAMILIES[family].title
    if not sizes:
        return ServedGame(family, title, start)
    between = "," if "," in FAMILIES[family].sizes else "x"
    sizes = between.join(str(int(number)) for number in re.findall(r"\d+", sizes))
    return ServedGame(f"{family}:{sizes}", f"{title} {sizes.replace('x', '×')}", start)


def _user_game(start: Game[Any], taken: Collection[str]) -> ServedGame:
    """Return a user's game, under a name that is neither in `taken` nor a built-in game's."""
    stem = name = re.sub(r"\W+", "-", start.game_name.lower())[:40].strip("-") or "game"
    copies = 1
    while name in taken or (names_a_built_in(name) and name not in _YIELDING):
        copies += 1
        name = f"{stem}-{copies}"
    is_plain = copies == 1
    return ServedGame(name, clipped(start.game_name) if is_plain else name, start)
