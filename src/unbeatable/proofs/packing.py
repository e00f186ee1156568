"""These functions send a job to a worker together with its game's code, which the worker may lack.

The user's modules go by value, so a worker has the settings that the game has here, even those that
a script has changed. An installed library goes by name, and may be in another state on the worker.
So the worker first checks that its copy of the game plays some random games as ours does.
"""

import pickle
import sys
from collections.abc import Callable
from functools import cached_property, lru_cache
from io import BytesIO
from types import ModuleType
from typing import Any

import cloudpickle

from unbeatable.engine.contract import sample_positions, widest_score
from unbeatable.engine.errors import InputError
from unbeatable.engine.game import Game, is_built_in
from unbeatable.games.user.code import GameCode
from unbeatable.games.user.source import CACHED

_IMPORT_MACHINERY = "__builtins__", "__loader__", "__spec__"
"""These variables of a module belong to the process that imported it, so they are not sent."""


class Packer:
    """A packer pickles the messages that hold positions of one game."""

    def __init__(self, start: Game[Any]) -> None:
        code = GameCode(start)
        self._by_value, self._imported_late = code.users_modules(), code.modules_imported_late()
        positions = [] if is_built_in(start) else sample_positions(start, widest_score(start))
        self.sample = self.pack([(position, _behaviour(position)) for position in positions])
        """A worker passes this to `check_sample` before it trusts its copy of the game."""

    def pack(self, message: object) -> bytes:
        """Return a message as bytes, which `unpack` can read in another process."""
        stream = BytesIO()
        for module in self._by_value:
            cloudpickle.register_pickle_by_value(module)
        try:
            _Pickler(stream, self._by_value).dump((self._imported_late, message))
        except Exception as error:  # A user's `__reduce__` or `__getstate__` may raise anything.
            raise InputError(f"the game can't be sent to a worker: {error}") from None
        finally:
            for module in self._by_value:
                cloudpickle.unregister_pickle_by_value(module)
        return stream.getvalue()


def unpack(data: bytes) -> Any:
    """Return a packed message, and install the modules that its game imports inside functions."""
    modules, message = pickle.loads(data)
    sys.modules.update(modules)
    return message


def check_sample(sample: bytes) -> None:
    """Raise `InputError` unless this process plays a `Packer`'s sample as the sender did."""
    for position, behaviour in unpack(sample):
        if _behaviour(position) != behaviour:
            raise InputError(
                f"a worker's copy of {position.game_name} plays differently in {position}, so its "
                "proofs would be wrong. The rules depend on something that can't be sent, such as "
                "a changed setting of an installed library; keep that in the game's own files"
            )


def _behaviour(position: Game[Any]) -> object:
    """Return a finished game's outcome, or else its moves and the position after one of them."""
    if (outcome := position.outcome()) is not None:
        return outcome
    moves = {position.notation(move): move for move in position.moves()}
    return sorted(moves), position.play(moves[max(moves)])


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    """This pickler adds what cloudpickle can't send: caches, and modules that name each other."""

    def __init__(self, stream: BytesIO, by_value: set[ModuleType]) -> None:
        super().__init__(stream)
        self._by_value = by_value

    def reducer_override(self, thing: Any) -> Any:
        if isinstance(thing, CACHED):
            return _cached, (thing.__wrapped__, thing.cache_parameters())
        if isinstance(thing, cached_property):  # It holds a lock in Python 3.11.
            return cached_property, (thing.func,), {"attrname": thing.attrname}
        if isinstance(thing, ModuleType) and thing in self._by_value:
            # The module is made first and filled afterwards, since its variables may lead to it.
            variables = {k: v for k, v in vars(thing).items() if k not in _IMPORT_MACHINERY}
            if "__path__" in variables:
                variables["__path__"] = list(variables["__path__"])
            return ModuleType, (thing.__name__,), variables
        return super().reducer_override(thing)


def _cached(function: Callable[..., Any], parameters: dict[str, Any]) -> object:
    """Give a function a new, empty cache."""
    return lru_cache(**parameters)(function)
