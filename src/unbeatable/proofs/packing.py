"""A `Packer` pickles a position together with its game's code, which a worker may not have."""

import sys
from collections.abc import Callable
from functools import cached_property, lru_cache
from io import BytesIO
from types import ModuleType
from typing import Any

import cloudpickle

from unbeatable.engine.errors import InputError
from unbeatable.engine.game import Game
from unbeatable.games.user.code import GameCode
from unbeatable.games.user.source import CACHED


class Packer:
    """A packer sends the user's modules by value, so a worker never runs the user's files.

    The worker therefore has the settings that the game has here, even those that a script changed.
    """

    def __init__(self) -> None:
        self._modules: dict[type, set[ModuleType]] = {}

    def pack(self, position: Game[Any], message: object) -> bytes:
        """Return a message that holds this position as bytes, which `pickle.loads` can read."""
        if type(position) not in self._modules:
            self._modules[type(position)] = _modules_of(GameCode(position))
        modules, stream = self._modules[type(position)], BytesIO()
        for module in modules:
            cloudpickle.register_pickle_by_value(module)
        try:
            _Pickler(stream).dump(message)
        except Exception as error:  # A user's `__reduce__` or `__getstate__` may raise anything.
            raise InputError(f"the game can't be sent to a worker: {error}") from None
        finally:
            for module in modules:
                cloudpickle.unregister_pickle_by_value(module)
        return stream.getvalue()


def _modules_of(code: GameCode) -> set[ModuleType]:
    """Return the modules that have been loaded from a game's source files."""
    names = (home.get("__name__") for home in code.sources.values())
    return {sys.modules[name] for name in names if name in sys.modules}


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    """This pickler can also send cached functions and properties, which cloudpickle cannot."""

    def reducer_override(self, thing: Any) -> Any:
        if isinstance(thing, CACHED):
            return _cached, (thing.__wrapped__, thing.cache_parameters())
        if isinstance(thing, cached_property):  # It holds a lock in Python 3.11.
            return cached_property, (thing.func,), {"attrname": thing.attrname}
        return super().reducer_override(thing)


def _cached(function: Callable[..., Any], parameters: dict[str, Any]) -> object:
    """Give a function a new, empty cache."""
    return lru_cache(**parameters)(function)
