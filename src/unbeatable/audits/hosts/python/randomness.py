"""This module takes over Python's `random` while a bot thinks, so that each outcome can be tried.

`choice`, `randrange`, `randint`, `shuffle` and `sample` all draw through `Random._randbelow`,
however they were imported. `uniform` and `choices` draw through `Random.random`. The outcomes of
NumPy, of `os.urandom` and of the clock can't be listed, so their use is only noticed.
"""

import os
import random
import sys
import time
from collections import deque
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import islice, takewhile
from threading import RLock, get_ident
from traceback import walk_stack
from types import BuiltinMethodType, MethodType, ModuleType
from typing import Any, ClassVar

from unbeatable.audits.hosts.python import clock
from unbeatable.audits.hosts.python.undecided import Undecided
from unbeatable.audits.own_files import is_own_file
from unbeatable.audits.protocol import LONGEST_RECORD, Choice, Script

_OTHER_SOURCES = "numpy", "scipy", "torch", "tensorflow", "jax"

_true_random = random.Random.random
_true_seed = random.Random.seed
_patching = RLock()

_numpy_generators: deque[Any] = deque(maxlen=20)
"""The bot has made these generators with NumPy's `default_rng`."""


def shows_randomness(names: Mapping[str, object]) -> bool:
    """Say whether some globals, or modules, are free of libraries whose draws we may not see."""
    for value in list(names.values()):
        owner = value.__self__ if isinstance(value, MethodType | BuiltinMethodType) else value
        home = owner.__name__ if isinstance(owner, ModuleType) else type(owner).__module__
        if home.partition(".")[0] in _OTHER_SOURCES:
            return False
    return True


class Roll:
    """A roll records the random choices that are made inside its `with` block."""

    current: ClassVar["Roll | None"] = None

    def __init__(
        self, script: Script, constants: Collection[object], came_late: bool = False
    ) -> None:
        """If the takeover `came_late`, the bot may hold functions that draw for real."""
        self._state = random.getstate() if came_late else None
        self.constants = constants
        """These stand in the bot's source. No other seed is sure to be the same in every run."""
        self._thread = get_ident()
        self._seeded: list[random.Random] = []
        self.follow(script)

    def follow(self, script: Script) -> None:
        """Begin a new record, with a new plan."""
        self.choices: list[Choice] = []
        self.hidden = False
        self._script = script
        self._spare: random.Random | None = None
        if (shared := sys.modules.get("numpy.random")) and not self._state:
            shared.seed(self.seed)
        self.numpy_states = _numpy_states()

    @property
    def is_hidden(self) -> bool:
        """Say whether the bot has used randomness that `choices` does not show.

        A bot that makes fewer choices than were planned has remembered an earlier one.
        """
        if self.hidden or len(self.choices) < len(self._script.choices):
            return True
        if self._state and _shared_generator() not in self._seeded:
            return random.getstate() != self._state or self._has_drawn_from_numpy()
        return self._has_drawn_from_numpy()

    @property
    def seed(self) -> int:
        return self._script.number % 2**32

    def _has_drawn_from_numpy(self) -> bool:
        return any(state != self.numpy_states.get(key) for key, state in _numpy_states().items())

    def __enter__(self) -> "Roll":
        self._outer, Roll.current = Roll.current, self
        return self

    def __exit__(self, *_: object) -> None:
        Roll.current = self._outer

    def controls(self, generator: random.Random) -> bool:
        """Say whether a generator's next draw is one of the bot's choices."""
        if generator is not _shared_generator() and _is_naming_a_file():
            return False
        self.hidden |= get_ident() != self._thread
        return get_ident() == self._thread and generator not in self._seeded

    def leave_alone(self, generator: random.Random) -> None:
        """Stop controlling a generator that has been given a fixed seed."""
        self._seeded.append(generator)

    def choose(self, count: int) -> int:
        """Return one of `count` outcomes, as the script plans it if it does."""
        if Roll.current is not self:  # The bot has kept an undecided number from an earlier call.
            _hide()
        if count == 1:
            return 0
        index, planned = len(self.choices), self._script.choices
        if index < len(planned) and planned[index][1] == count:
            choice = planned[index][0]
        else:
            self.hidden |= index < len(planned) or index == LONGEST_RECORD
            choice = min(int(self._fraction() * count), count - 1)
        if index < LONGEST_RECORD:
            self.choices.append((choice, count))
        return choice

    def guess(self) -> float:
        """Return a number from 0 to 1, whose outcomes can't be listed."""
        _hide()
        return self._fraction()

    def _fraction(self) -> float:
        if not self._spare:
            self._spare = random.Random.__new__(random.Random)
            _true_seed(self._spare, self._script.number)
        return _true_random(self._spare)


def _hide() -> None:
    """Take note of randomness that can't be listed, unless a library uses it as it is imported."""
    if roll := Roll.current:
        files = (frame.f_code.co_filename for frame, _ in walk_stack(sys._getframe(1)))
        since_the_bot = takewhile(lambda file: not is_own_file(file), files)
        roll.hidden = roll.hidden or "<frozen importlib._bootstrap>" not in since_the_bot


def _is_naming_a_file() -> bool:
    """Say whether `tempfile` is drawing, which no move depends on."""
    frames = islice(walk_stack(sys._getframe(2)), 5)
    return any(frame.f_globals.get("__name__") == "tempfile" for frame, _ in frames)


def _numpy_states() -> dict[int, object]:
    """Return the state of each of NumPy's generators that the bot may have drawn from."""
    states: dict[int, object] = {id(g): g.bit_generator.state for g in _numpy_generators}
    if getattr(shared := sys.modules.get("numpy.random"), "get_state", None) and shared:
        _, words, position, *spare_normal = shared.get_state()
        if not _is_freshly_seeded(words, position):
            states[0] = words[0], position, spare_normal
    return states


def _is_freshly_seeded(words: Sequence[int], position: int) -> bool:
    """Say whether a Mersenne Twister has drawn nothing since it was seeded with a number.

    Seeding leaves it at the end of its words, and so does every 624th draw. Only seeding works
    out the second word from the first in this way.
    """
    seed = int(words[0])
    return position == len(words) and words[1] == (1812433253 * (seed ^ seed >> 30) + 1) % 2**32


def watch_numpy(module: ModuleType) -> None:
    """Keep each generator that `numpy.random.default_rng` makes, to see when it is drawn from."""
    make = module.default_rng

    def default_rng(seed: Any = None) -> Any:
        if not (roll := Roll.current):
            return make(seed)
        _numpy_generators.append(made := make(roll.seed if seed is None else seed))
        roll.numpy_states[id(made)] = made.bit_generator.state
        return made

    vars(module)["default_rng"] = default_rng


def _urandom(true: Callable[[int], bytes]) -> Callable[[int], bytes]:
    def draw(size: int) -> bytes:
        caller = sys._getframe(1)
        if is_own_file(caller.f_code.co_filename) or caller.f_globals.get("__name__") == "uuid":
            _hide()
        return true(size)

    return draw


def _randbelow(true: Callable[..., int]) -> Callable[..., int]:
    def draw(generator: random.Random, count: int) -> int:
        roll = Roll.current
        if roll and 0 < count < 2**53 and roll.controls(generator):
            return roll.choose(count)
        return true(generator, count)

    return draw


def _random(true: Callable[..., float]) -> Callable[..., Any]:
    def draw(generator: random.Random) -> float | Undecided:
        roll = Roll.current
        if roll and roll.controls(generator):
            return roll.guess() if roll.hidden else Undecided.between_0_and_1(roll)
        return true(generator)

    return draw


def _getrandbits(true: Callable[..., int]) -> Callable[..., int]:
    def draw(generator: random.Random, bits: int) -> int:
        if (roll := Roll.current) and roll.controls(generator):
            if 0 <= bits <= 8:
                return roll.choose(1 << bits)
            _hide()
        return true(generator, bits)

    return draw


def _shuffle(true: Callable[..., None]) -> Callable[..., None]:
    def shuffle(generator: random.Random, items: Any) -> None:
        if (roll := Roll.current) and roll.controls(generator) and type(items) is list:
            items.sort(key=repr)  # A script must give one order, whatever the last call left.
        true(generator, items)

    return shuffle


def _seed(true: Callable[..., None]) -> Callable[..., None]:
    def seed(generator: random.Random, a: object = None, version: int = 2) -> None:
        a = None if isinstance(a, clock.Reading) else a
        if (roll := Roll.current) and isinstance(a, int | str) and a in roll.constants:
            roll.leave_alone(generator)
        if a is not None or not roll or generator is not _shared_generator():
            true(generator, a, version)

    return seed


def _shared_generator() -> object:
    return vars(random)["_inst"]


@contextmanager
def randomness_taken_over() -> Iterator[None]:
    """Put our own functions in `random`, `os` and `time`. Outside a `Roll`, they work as before."""
    wrappers: dict[str, Callable[..., Any]] = {
        "_randbelow": _randbelow,
        "random": _random,
        "getrandbits": _getrandbits,
        "shuffle": _shuffle,
        "seed": _seed,
    }
    saved: list[tuple[object, str, object]] = []

    def put(owner: object, name: str, value: object) -> None:
        saved.append((owner, name, vars(owner).get(name)))
        setattr(owner, name, value)

    with _patching:
        try:
            for name, wrap in wrappers.items():
                if name in vars(random.SystemRandom):
                    put(random.SystemRandom, name, wrap(getattr(random.SystemRandom, name)))
                put(random.Random, name, wrap(getattr(random.Random, name)))
                if hasattr(random, name):
                    put(random, name, getattr(_shared_generator(), name))
            put(os, "urandom", _urandom(os.urandom))
            put(clock.Reading, "on_misuse", staticmethod(_hide))
            for name in clock.CLOCKS:
                put(time, name, clock.watched(getattr(time, name)))
            yield
        finally:
            for owner, name, value in reversed(saved):
                delattr(owner, name) if value is None else setattr(owner, name, value)
