"""This module lowers calls of the built-in functions and methods that `subset.py` lists."""

import ast
import inspect
from collections.abc import Callable, Sequence
from typing import Any

from unbeatable.compiler import prelude
from unbeatable.compiler.expressions import ONLY_LOOPED_OVER, ONLY_USED_UP, lowered, refuse
from unbeatable.compiler.layout import (
    ATOM,
    DICT,
    FENCE,
    FROZENSET,
    LIST,
    NONE,
    RANGE,
    SET,
    TEXT,
    TUPLE,
    UNBOUND,
    NotCompiledError,
)
from unbeatable.compiler.loops import Loops
from unbeatable.compiler.subset import FUNCTIONS, INLINE, ITERATORS, METHODS
from unbeatable.engine.game import Player

_CONTAINERS: dict[Any, int] = {tuple: TUPLE, list: LIST, set: SET, frozenset: FROZENSET}
_KINDS = _CONTAINERS | {str: TEXT, dict: DICT}
_READERS = {"join", "union", "difference", "intersection", "isdisjoint", "issubset", "issuperset"}
"""These methods consume their argument and change nothing, so the argument may be a generator."""


class Builtins(Loops):
    """This layer of the lowering handles calls of Python's built-in functions and methods."""

    def call_built_in(self, callee: Any, node: ast.Call) -> str:
        """Lower a call of anything that is neither the user's function nor the user's class."""
        name, count = getattr(callee, "__name__", type(callee).__name__), len(node.args)
        if callee in (map, filter):
            raise NotCompiledError(ONLY_USED_UP.format(f"{name}()"))
        if callee in ITERATORS or callee is enumerate:
            raise NotCompiledError(ONLY_LOOPED_OVER.format(f"{name}()"))
        if callee not in INLINE and not any(callee is each for each, _ in FUNCTIONS):
            raise NotCompiledError(f"{name}() is not compiled; write it out with loops and numbers")
        if any(isinstance(each, ast.Starred) for each in node.args):
            refuse(node)
        if callee is range:
            return self.listed(node, RANGE)
        if callee in INLINE:
            keywords = {str(each.arg): each.value for each in node.keywords}
            try:
                given = inspect.signature(_INLINE[callee]).bind(
                    self, callee, *node.args, **keywords
                )
            except TypeError:
                refuse(node)
            return _INLINE[callee](*given.args, **given.kwargs)
        if node.keywords or (callee, count) not in FUNCTIONS:
            refuse(node)
        stand_in = FUNCTIONS[callee, count]
        lower = self.consumed if stand_in in (prelude.dict_of, prelude.queue_of) else self.value
        return self.invoke(stand_in, *map(lower, node.args))

    def call_built_in_method(self, receiver: str, name: str, node: ast.Call) -> str:
        """Lower a call of a built-in type's method on `receiver`, which is already lowered."""
        method = METHODS.get((name, len(node.args)))
        if not method or (node.keywords and name != "sort"):
            raise NotCompiledError(f"this .{name}() is not compiled; write it out in plain code")
        kinds = sum(1 << kind for kind in method.kinds)
        self.emit(f"check_kind(heap, {receiver}, {kinds << 2})")
        if name == "extend":
            self._extend(receiver, node.args[0])
        elif name == "sort":
            self._sort(receiver, node)
        else:
            lower = self.iterable if name == "update" else self.value
            lower = self.consumed if name in _READERS else lower
            return self.invoke(method.stand_in, receiver, *map(lower, node.args))
        return str(NONE)

    def _extend(self, receiver: str, items: ast.expr) -> None:
        """Lower a call of `extend` that adds the items one at a time.

        Python adds each item before it makes the next, and a generator may notice the difference.
        """
        fence = self.let(f"load(heap, {FENCE})")
        with self.each(items) as item:
            self.emit(f"push(heap, changeable(heap, {receiver}, {fence}), {self.whole_item(item)})")

    def _sort(self, receiver: str, node: ast.Call) -> None:
        """Lower a call of `list.sort`, with its `key` and `reverse` arguments."""
        keywords = {each.arg: each.value for each in node.keywords}
        key, reverse = keywords.pop("key", None), keywords.pop("reverse", None)
        if keywords:
            refuse(node)
        reverse = reverse and lowered(self.value(reverse))
        held = lowered(self.let(f"emptied(heap, {receiver})"))
        ordered = self._sorted(sorted, held, key=key, reverse=reverse)
        self.emit(f"update_in_place(heap, {receiver}, {ordered})")

    # The methods that `_INLINE` lists take the called function, and then its arguments' nodes.

    def _later(self, node: ast.expr) -> str:
        """Lower an argument that Python would evaluate before it loops over the first argument.

        The compiled code evaluates it after that loop. The result is the same, because neither the
        argument nor the loop may have side effects.
        """
        with self.fenced():
            return self.value(node)

    def _convert(self, kind: Any, items: ast.expr | None = None, /) -> str:
        """Lower a call of `tuple`, `list`, `set` or `frozenset`."""
        items = items or ast.Tuple([])
        if kind in (tuple, list):
            return self.listed(items, _CONTAINERS[kind])
        return self.let(f"convert(heap, {self.consumed(items)}, {_CONTAINERS[kind] << 2})")

    def _bool(self, _: Any, value: ast.expr, /) -> str:
        return self.let(f"4 if {self.test(value)} else 0")

    def _any(self, function: Any, items: ast.expr, /) -> str:
        """Lower a call of `any` or `all`.

        Every item of a set is tested, because in Python's order an item that raises an error might
        come before the item that ends the loop.
        """
        is_open, disorder = self.let("True"), self.let("0")
        with self.each(items, disorder, f"({is_open} or {disorder} != 0)") as item:
            truth = f"truth({self.whole_item(item)})"
            self.emit(f"{is_open} &= {f'not {truth}' if function is any else truth}")
        return self.let(f"0 if {is_open} else 4" if function is any else f"4 if {is_open} else 0")

    def _sum(self, _: Any, items: ast.expr, /, start: ast.expr | None = None) -> str:
        total, disorder = self.let("0"), self.let("0")
        if start:
            items, disorder = lowered(self.consumed(items)), ""
            self.emit(f"{total} = {self._later(start)}")
            self.emit(f"require(kind_of({total}) != {TEXT})")
        with self.each(items, disorder) as item:
            self.emit(f"{total} = add(heap, {total}, {self.whole_item(item)})")
        return total

    def _next(self, _: Any, items: ast.expr, default: ast.expr | None = None, /) -> str:
        match items:
            case ast.Call(function, [inner], []) if self.names(function, iter):
                items = inner
            case _ if not self.is_generator(items):
                raise NotCompiledError("next() is compiled only on a generator written inside it")
        going, found = self.let("True"), self.let(str(UNBOUND))
        with self.each(items, going=going) as item:
            self.emit(f"{found}, {going} = {self.whole_item(item)}, False")
        return self._or_default(found, default)

    def _or_default(self, found: str, default: ast.expr | None) -> str:
        """Lower code that gives `found` if it was set, or else the default, or else raises."""
        if default:
            return self.let(f"{self._later(default)} if {found} == {UNBOUND} else {found}")
        return self.let(f"bound({found})")

    def _extreme(
        self, function: Any, *given: ast.expr, key: Any = None, default: ast.expr | None = None
    ) -> str:
        """Lower a call of `min` or `max`."""
        best, most = self.let(str(UNBOUND)), self.let(str(UNBOUND))

        def consider(value: str) -> None:
            size = self.apply(key, value) if key else value
            pair = f"{most}, {size}" if function is max else f"{size}, {most}"
            with self.block(f"if {most} == {UNBOUND} or less(heap, {pair}, 0)"):
                self.emit(f"{best}, {most} = {value}, {size}")

        if len(given) == 1:
            items = given[0]
            if not key:
                items = lowered(self.let(f"ranked(heap, {self.consumed(items)})"))
            with self.each(items) as item:
                consider(self.whole_item(item))
        elif default:
            raise NotCompiledError(f"{function.__name__}() of several values takes no default")
        else:
            values = [self.value(each) for each in given]
            with self.fenced():
                for value in values:
                    consider(value)
        return self._or_default(best, default)

    def _sorted(self, _: Any, items: ast.expr, /, *, key: Any = None, reverse: Any = None) -> str:
        values = self.listed(items)
        if not (key or reverse):
            return self.let(f"ascending(heap, {values})")
        is_reversed = self._later(reverse) if reverse else "0"
        if not key:
            keys = values = self.let(f"ranked(heap, {values})")
        else:
            keys = self.made(LIST, [])
            with self.each(lowered(values)) as item:
                self.emit(f"push(heap, {keys}, {self.apply(key, item)})")
        return self.invoke(prelude.sorted_by, values, keys, is_reversed)

    def _isinstance(self, _: Any, node: ast.expr, kinds: ast.expr, /) -> str:
        value, tests = self.value(node), ["False"]
        for kind in self._classes_in(kinds):
            if kind in _KINDS:
                tests.append(f"kind_of({value}) & 15 == {_KINDS[kind]}")
            elif kind is int:
                tests.append(f"not {value} & {ATOM}")
            elif kind in self.program.classes:
                numbers = [n for n, k in enumerate(self.program.classes, 1) if issubclass(k, kind)]
                tests += [f"class_of({value}) == {number}" for number in numbers]
            else:
                raise NotCompiledError(f"isinstance() of {kind.__name__} is not compiled")
        return self.let(f"4 if {' or '.join(tests)} else 0")

    def _classes_in(self, node: ast.expr) -> Sequence[type]:
        """List the classes in `A`, `(A, B)` or `A | B`."""
        if isinstance(node, ast.BinOp) and isinstance(node.op, ast.BitOr):
            parts = [self.known(node.left), self.known(node.right)]
            if not any(part and isinstance(part.value, tuple) for part in parts):
                return [*self._classes_in(node.left), *self._classes_in(node.right)]
        found = (self.known(node) or refuse(node)).value
        kinds = found if type(found) is tuple else (found,)
        return kinds if all(isinstance(kind, type) for kind in kinds) else refuse(node)

    def _player(self, _: Any, number: ast.expr, /) -> str:
        return self.let(f"player(heap, {self.value(number)})")


_INLINE: dict[Any, Callable[..., str]] = {
    **dict.fromkeys(_CONTAINERS, Builtins._convert),
    **dict.fromkeys((any, all), Builtins._any),
    **dict.fromkeys((min, max), Builtins._extreme),
    bool: Builtins._bool,
    sum: Builtins._sum,
    next: Builtins._next,
    sorted: Builtins._sorted,
    isinstance: Builtins._isinstance,
    Player: Builtins._player,
}
