"""These functions send a job to a worker together with its game's code, which the worker may lack.

The user's modules go by value, so a worker has the settings that the game has here, even those that
a script has changed. An installed library goes by name, and may be in another state on the worker.
So the worker first checks that its copy of the game behaves as ours does in some random positions.
"""

import os
import pickle
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from io import BytesIO
from itertools import islice, takewhile
from random import Random
from time import perf_counter
from types import ModuleType
from typing import Any

import cloudpickle

from unbeatable.engine.contract import random_game, widest_score
from unbeatable.engine.errors import InputError
from unbeatable.engine.game import Game, is_built_in
from unbeatable.games.user.code import GameCode, Globals
from unbeatable.games.user.source import CACHED

_SAMPLE_SIZE = 100
_SAMPLE_SECONDS = 0.1
"""The random games that give the sample are played for at most this long."""

_IMPORT_MACHINERY = {"__builtins__", "__loader__", "__spec__"}
"""These variables of a module belong to the process that imported it, so they are not sent."""


class Packer:
    """A packer pickles the messages that hold positions of one game."""

    def __init__(self, start: Game[Any]) -> None:
        self._by_value: set[ModuleType] = set()
        self._imported_late: dict[ModuleType, set[str]] = {}
        self._variables: dict[str, str | None] = {}
        self._names: set[str] | None = None
        self.sources: set[str] = set()
        """The game's source files have these names, by which a worker knows them too."""
        positions: list[Game[Any]] = []
        if not is_built_in(start):
            code = GameCode(start)
            self._by_value, self._imported_late = code.users_modules, code.imported_late()
            self._variables = {name: os.environ.get(name) for name in code.reached.variables}
            self._names = code.attributes_named()
            self.sources = {home.get("__file__") or path for path, home in code.sources.items()}
            positions = list(islice(_sample(start), _SAMPLE_SIZE))
        self.sample = self.pack([(position, _behaviour(position)) for position in positions])
        """A worker passes this to `check_sample` before it trusts its copy of the game."""

    def pack(self, message: object) -> bytes:
        """Return a message as bytes, which `unpack` can read in another process."""
        stream = BytesIO()
        pickler = _Pickler(stream, self._by_value, self._names)
        late = [pickler.part_of(module, names) for module, names in self._imported_late.items()]
        for module in self._by_value:
            cloudpickle.register_pickle_by_value(module)
        try:
            pickler.dump((late, self._variables, message))
        except Exception as error:  # A user's `__reduce__` or `__getstate__` may raise anything.
            raise InputError(f"the game can't be sent to a worker: {error}") from None
        finally:
            for module in self._by_value:
                cloudpickle.unregister_pickle_by_value(module)
        return stream.getvalue()


def unpack(data: bytes) -> Any:
    """Return a packed message, and give this process what its game needs from the sender's.

    That is the modules that the rules import inside functions, and the environment variables that
    they name.
    """
    modules, variables, message = pickle.loads(data)
    for name, value in variables.items():
        if value is not None:
            os.environ[name] = value
        elif name in os.environ:
            del os.environ[name]
    sys.modules.update({module.__name__: module for module in modules})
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


def _sample(start: Game[Any]) -> Iterator[Game[Any]]:
    """Yield positions from all through some random games, with the last few of each game."""
    random, deadline = Random(0), perf_counter() + _SAMPLE_SECONDS
    while perf_counter() < deadline:
        positions = random_game(start, widest_score(start), random)
        game = list(takewhile(lambda _: perf_counter() < deadline, positions))
        yield from game[:-5][:: 1 + len(game) // 10] + game[-5:]


def _behaviour(position: Game[Any]) -> object:
    """Return a finished game's outcome, or else its moves and a summary of where one of them leads.

    The new position itself is left out, since a set's order may make it differ between processes.
    """
    if (outcome := position.outcome()) is not None:
        return outcome
    moves = {position.notation(move): move for move in position.moves()}
    child = position.play(moves[max(moves)])
    replies = len(list(child.moves())) if child.outcome() is None else 0
    return sorted(moves), child.turn, child.outcome(), replies


@dataclass(eq=False)
class _Recipe:
    """A recipe is unpickled as the result of a call, which is then given these variables."""

    function: Callable[..., Any]
    argument: object
    variables: Globals | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return self.function, (self.argument,), self.variables


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    """This pickler adds to cloudpickle what it needs to copy a user's modules faithfully.

    Cloudpickle gives a copied function globals of its own, so the function could change a variable
    without its module seeing it. Here each module is first made empty, its functions are given its
    own variables as their globals, and those variables are filled in as they are needed.
    """

    def __init__(self, stream: BytesIO, by_value: set[ModuleType], names: set[str] | None) -> None:
        """Of a module's variables, only the `names` are sent, or all if that is None."""
        super().__init__(stream)
        self._names = names
        self._empty = {module: _Recipe(_empty_module, _header_of(module)) for module in by_value}
        for module, empty in self._empty.items():
            self.globals_ref[id(vars(module))] = _Recipe(vars, empty)

    def part_of(self, module: ModuleType, names: set[str]) -> _Recipe:
        """Return an object that is unpickled as a module, with at least these of its variables."""
        wanted = names - _IMPORT_MACHINERY - {"__path__"}
        variables = {name: value for name, value in vars(module).items() if name in wanted}
        return _Recipe(_same, self._empty[module], variables)

    def reducer_override(self, thing: Any) -> Any:
        if isinstance(thing, CACHED):
            return _cached, (thing.__wrapped__, thing.cache_parameters())
        if isinstance(thing, cached_property):  # It holds a lock in Python 3.11.
            return cached_property, (thing.func,), {"attrname": thing.attrname}
        if isinstance(thing, ModuleType) and thing in self._empty:
            names = set(vars(thing)) if self._names is None else self._names
            return self.part_of(thing, names).__reduce__()
        if thing is os.environ:  # It may hold secrets, so the worker uses its own.
            return getattr, (os, "environ")
        return super().reducer_override(thing)


def _header_of(module: ModuleType) -> Globals:
    """Return the variables that say where a module is, which its relative imports need."""
    known = vars(module)
    header: Globals = {
        name: known[name] for name in ("__name__", "__package__", "__file__") if name in known
    }
    if "__path__" in known:
        header["__path__"] = list(known["__path__"])
    return header


def _empty_module(header: Globals) -> ModuleType:
    module = ModuleType(header["__name__"])
    vars(module).update(header)
    return module


def _same(module: ModuleType) -> ModuleType:
    return module


def _cached(function: Callable[..., Any], parameters: dict[str, Any]) -> object:
    """Give a function a new, empty cache."""
    return lru_cache(**parameters)(function)
