"""Takes over Python's `random` while a bot thinks, so that each outcome can be tried in turn.

`choice`, `randrange`, `randint`, `shuffle` and `sample` all draw through `Random._randbelow`,
however they were imported. `uniform` and `choices` draw through `Random.random`.
"""

import math
import operator
import os
import random
from collections.abc import Callable, Hashable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from threading import RLock, get_ident
from types import BuiltinMethodType, MethodType, ModuleType
from typing import Any, ClassVar, Protocol

from unbeatable.audits.protocol import Choice, Script

_LONGEST_RECORD = 64
_OTHER_SOURCES = "numpy", "scipy", "torch", "tensorflow", "jax", "uuid"

_true_random = random.Random.random
_true_seed = random.Random.seed
_patching = RLock()


def shows_chance(names: Mapping[str, object]) -> bool:
    """Whether these globals, or modules, are free of libraries whose chance we can't follow."""
    for value in list(names.values()):
        owner = value.__self__ if isinstance(value, MethodType | BuiltinMethodType) else value
        home = owner.__name__ if isinstance(owner, ModuleType) else type(owner).__module__
        if home.partition(".")[0] in _OTHER_SOURCES or value is os.urandom:
            return False
    return True


class Roll:
    """The random choices of one call, made inside `with`."""

    current: ClassVar["Roll | None"] = None

    def __init__(self, script: Script, came_late: bool = False) -> None:
        """If the takeover `came_late`, the bot may hold functions that draw for real."""
        self._state = random.getstate() if came_late else None
        self.follow(script)
        self.is_fixed: Callable[[object], bool] = lambda seed: True
        """Whether a seed is the same in every run."""
        self.settles_numbers = False
        """Whether `random()` must give a plain number, since the bot may keep it."""
        self._thread = get_ident()
        self._seeded: list[random.Random] = []

    def follow(self, script: Script) -> None:
        """Begin a new record, with a new plan."""
        self.choices: list[Choice] = []
        self.hidden = False
        self._script = script
        self._spare: random.Random | None = None

    @property
    def is_hidden(self) -> bool:
        """A bot that makes fewer choices than before remembers its last one."""
        return self.hidden or len(self.choices) < len(self._script.choices)

    def __enter__(self) -> "Roll":
        self._outer, Roll.current = Roll.current, self
        return self

    def __exit__(self, *_: object) -> None:
        Roll.current = self._outer
        self.hidden = self.is_hidden
        if self._state and _shared_generator() not in self._seeded:
            self.hidden |= random.getstate() != self._state

    def controls(self, generator: random.Random) -> bool:
        self.hidden |= get_ident() != self._thread
        return get_ident() == self._thread and generator not in self._seeded

    def leave_alone(self, generator: random.Random) -> None:
        """A generator that is given a seed can't fall just any way."""
        self._seeded.append(generator)

    def choose(self, count: int) -> int:
        """One of `count` outcomes."""
        if count == 1:
            return 0
        place, planned = len(self.choices), self._script.choices
        if place < len(planned) and planned[place][1] == count:
            choice = planned[place][0]
        else:
            self.hidden |= place < len(planned) or place == _LONGEST_RECORD
            choice = min(int(self._fraction() * count), count - 1)
        if place < _LONGEST_RECORD:
            self.choices.append((choice, count))
        return choice

    def guess(self) -> float:
        """A number from 0 to 1, whose outcomes can't be listed."""
        self.hidden = True
        return self._fraction()

    def _fraction(self) -> float:
        if not self._spare:
            self._spare = random.Random.__new__(random.Random)
            _true_seed(self._spare, self._script.number)
        return _true_random(self._spare)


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
            return (
                roll.guess()
                if roll.hidden or roll.settles_numbers
                else Undecided.between_0_and_1(roll)
            )
        return true(generator)

    return draw


def _getrandbits(true: Callable[..., int]) -> Callable[..., int]:
    def draw(generator: random.Random, bits: int) -> int:
        if (roll := Roll.current) and roll.controls(generator):
            if 0 <= bits <= 8:
                return roll.choose(1 << bits)
            roll.hidden = True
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
        if (
            (roll := Roll.current)
            and isinstance(a, Hashable)
            and a is not None
            and roll.is_fixed(a)
        ):
            roll.leave_alone(generator)
        if a is not None or not roll or generator is not _shared_generator():
            true(generator, a, version)

    return seed


def _shared_generator() -> object:
    return vars(random)["_inst"]


@contextmanager
def random_taken_over() -> Iterator[None]:
    """Outside a `Roll`, everything in `random` still works as it did."""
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
            yield
        finally:
            for owner, name, value in reversed(saved):
                delattr(owner, name) if value is None else setattr(owner, name, value)


class Chooser(Protocol):
    def choose(self, count: int) -> int: ...

    def guess(self) -> float: ...


@dataclass
class _Range:
    """Where the number that was drawn may still be."""

    chooser: Chooser
    low: float = 0.0
    high: float = 1.0


class Undecided:
    """A stand-in for the result of `random.random()`, decided only as far as a bot looks at it.

    `random() < 0.1` then has two outcomes and `int(random() * 9)` has nine, and both can be listed.
    Any other use settles the number at random. It stands for `offset + scale * drawn`, where
    `scale` is above 0.
    """

    def __init__(self, drawn: _Range, scale: float = 1.0, offset: float = 0.0) -> None:
        self._drawn, self._scale, self._offset = drawn, scale, offset

    @classmethod
    def between_0_and_1(cls, chooser: Chooser) -> "Undecided":
        return cls(_Range(chooser))

    def __float__(self) -> float:
        drawn = self._drawn
        if drawn.low < drawn.high:
            drawn.low = drawn.high = drawn.low + (drawn.high - drawn.low) * drawn.chooser.guess()
        return self._offset + self._scale * drawn.low

    def _is_open(self, other: object = 0) -> bool:
        return self._drawn.low < self._drawn.high and isinstance(other, int | float)

    def _is_below(self, limit: float) -> bool:
        drawn, cut = self._drawn, (limit - self._offset) / self._scale
        if not drawn.low < cut < drawn.high:
            return cut >= drawn.high
        below = drawn.chooser.choose(2) == 0
        drawn.low, drawn.high = (drawn.low, cut) if below else (cut, drawn.high)
        return below

    def __lt__(self, other: Any) -> Any:
        return self._is_below(other) if self._is_open(other) else float(self) < other

    def __le__(self, other: Any) -> Any:
        return self._is_below(other) if self._is_open(other) else float(self) <= other

    def __gt__(self, other: Any) -> Any:
        return not self._is_below(other) if self._is_open(other) else float(self) > other

    def __ge__(self, other: Any) -> Any:
        return not self._is_below(other) if self._is_open(other) else float(self) >= other

    def __add__(self, other: Any) -> Any:
        if self._is_open(other) and math.isfinite(other):
            return Undecided(self._drawn, self._scale, self._offset + other)
        return float(self) + other

    def __mul__(self, other: Any) -> Any:
        if self._is_open(other) and 0 < other * self._scale < math.inf:
            return Undecided(self._drawn, self._scale * other, self._offset * other)
        return float(self) * other

    __radd__, __rmul__ = __add__, __mul__

    def __floor__(self) -> int:
        if not self._is_open():
            return math.floor(float(self))
        drawn, scale, offset = self._drawn, self._scale, self._offset
        first = math.floor(offset + scale * drawn.low + 1e-9)
        end = math.ceil(offset + scale * drawn.high - 1e-9)
        whole = first + drawn.chooser.choose(max(1, end - first))
        drawn.low = max(drawn.low, (whole - offset) / scale)
        drawn.high = min(drawn.high, (whole + 1 - offset) / scale)
        return whole

    def __int__(self) -> int:
        return math.floor(self) if self._offset >= 0 else int(float(self))

    __trunc__ = __int__


def _settled(function: Callable[..., Any], reflected: bool = False) -> Callable[..., Any]:
    if reflected:
        return lambda number, other: function(other, float(number))
    return lambda number, *others: function(float(number), *others)


_OTHER_USES: list[Callable[..., Any]] = [operator.eq, operator.neg, operator.pos, abs, round]
_OTHER_USES += [bool, hash, repr, format]

for _name in "sub", "truediv", "floordiv", "mod", "pow":
    setattr(Undecided, f"__{_name}__", _settled(getattr(operator, _name)))
    setattr(Undecided, f"__r{_name}__", _settled(getattr(operator, _name), reflected=True))
for _function in _OTHER_USES:
    setattr(Undecided, f"__{_function.__name__}__", _settled(_function))
