"""An undecided number lets the outcomes of `random.random()` be listed."""

import math
import operator
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol


class Chooser(Protocol):
    def choose(self, count: int) -> int: ...

    def guess(self) -> float: ...


@dataclass
class _Range:
    """The number that was drawn lies somewhere in this range."""

    chooser: Chooser
    low: float = 0.0
    high: float = 1.0


class Undecided:
    """This stands for a result of `random.random()`, and is decided only as far as a bot looks.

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
