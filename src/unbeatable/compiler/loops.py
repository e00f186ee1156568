"""This module lowers loops, comprehensions, displays and unpacking.

Python's iterators are lazy, and compiled code has no way to suspend one. So each is compiled in one
of two ways, both of which give the items that Python would.

- It is *fused* into the loop that uses it up. `each` does that behind a fence, so that the loop has
  no side effects. `cursor` does it for `range`, `enumerate` and `zip`, and reads a list as it is at
  each step, so such a loop may have side effects.
- Its items are all made at once, and the containers that it read are pinned or frozen. Python's
  iterator might have seen a later change to them, so such a change hands the search back to Python.

A compiled set does not keep its items in Python's order. A loop over a set records that in a
*disorder* variable, and the loop's result gets the flag UNORDERED. A loop that has no such variable
refuses the set.
"""

import ast
from abc import abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from enum import EnumType
from typing import Any, NamedTuple

from unbeatable.compiler.classes import fault_of
from unbeatable.compiler.expressions import Expressions, lowered, refuse
from unbeatable.compiler.flow import read, stored
from unbeatable.compiler.layout import (
    DICT,
    ITERATOR,
    LENGTH,
    LIST,
    NONE,
    SET,
    TUPLE,
    NotCompiledError,
)


class Cursor(NamedTuple):
    """A `Cursor` holds the generated source with which a loop gets its items by index."""

    lengths: list[str]
    """The loop goes on while its index is under all of these."""
    item: Any
    """This is the source for an item, with `{0}` for the index.

    For an item that is a tuple, it may be a list with the source for each part.
    """


class Loops(Expressions):
    """This layer of the lowering handles loops, comprehensions, displays and unpacking."""

    @abstractmethod
    def eager_iterator(self, node: ast.Call) -> str | None:
        """Lower a call that gives an iterator, such as `reversed(x)`, by making all items at once.

        Return None if the call is not one of those.
        """

    # These methods classify and lower the expressions that a loop can run over.

    def calls(self, node: ast.expr, *functions: object) -> bool:
        """Say whether an expression calls one of these functions, with no starred argument."""
        if not isinstance(node, ast.Call) or _stars(node.args):
            return False
        return self.names(node.func, *functions)

    def is_generator(self, node: ast.expr) -> bool:
        """Say whether an expression gives an iterator that runs the user's code for each item."""
        return isinstance(node, ast.GeneratorExp) or self.calls(node, map, filter)

    def iterable(self, node: ast.expr) -> str:
        """Lower an expression that is only looped over.

        The expression may give an iterator, but may not be a generator.
        """
        return self.attempt(node, lambda: self._iterable(node))

    def _iterable(self, node: ast.expr) -> str:
        if (found := self.known(node)) and isinstance(found.value, EnumType):
            if fault := fault_of(found.value):
                raise NotCompiledError(fault)
            return self.constant(tuple(found.value))
        if self.calls(node, enumerate, zip):
            result = self.made(LIST, [])
            with self.loop(self.cursor(node, pins=True)) as item:
                self.emit(f"push(heap, {result}, {self.whole_item(item)})")
            return self.let(f"relabel({result}, {ITERATOR})")
        return (isinstance(node, ast.Call) and self.eager_iterator(node)) or self.value(node)

    def consumed(self, node: ast.expr) -> str:
        """Lower an iterable that is used up at once, before anything else is evaluated."""
        is_lazy = self.is_generator(node) or self.calls(node, range, enumerate, zip)
        return self.listed(node) if is_lazy else self.iterable(node)

    def listed(self, node: ast.expr, kind: int = LIST) -> str:
        """Lower an iterable into a new list of its items, or into a sequence of another `kind`."""
        if not (self.is_generator(node) or self.calls(node, range, enumerate, zip)):
            return self.let(f"convert(heap, {self.iterable(node)}, {kind << 2})")
        self.extend(result := self.let(f"new(heap, {LIST}, 0, 24)"), node)
        return result if kind == LIST else self.let(f"relabel({result}, {kind})")

    def extend(self, result: str, node: ast.expr) -> None:
        """Write code that adds an iterable's items to a list that the user's code can't see yet."""
        with self.each(node, disorder := self.let("0")) as item:
            self.emit(f"push(heap, {result}, {self.whole_item(item)})")
        self.emit(f"relabel({result}, {LIST} | {disorder})")

    # These methods lower displays, which are containers that are written out, such as `[a, b]`.

    def container(self, node: ast.expr) -> str:
        match node:
            case ast.Tuple(items):
                return self.display(TUPLE, items)
            case ast.List(items):
                return self.display(LIST, items)
            case ast.Set(items):
                return self.let(f"convert(heap, {self.display(LIST, items)}, {SET << 2})")
            case ast.Dict(keys, values) if all(keys):
                result = self.made(DICT, [])
                for key, value in zip(keys, values, strict=True):
                    self.emit(f"assign(heap, {result}, {self.value(key)}, {self.value(value)})")
                return result
            case ast.ListComp(element, loops):
                return self.listed(ast.GeneratorExp(element, loops))
            case ast.SetComp(element, loops):
                found = self.listed(ast.GeneratorExp(element, loops))
                return self.let(f"convert(heap, {found}, {SET << 2})")
            case ast.DictComp(key, value, loops):
                result = self.made(DICT, [])
                with self._comprehension(loops, "", ""):
                    self.emit(f"enter(heap, {result}, {self.value(key)}, {self.value(value)})")
                return result
        return refuse(node)

    def display(
        self, kind: int, items: Sequence[ast.expr], lower: Callable[[ast.expr], str] | None = None
    ) -> str:
        """Lower a tuple or list that is written out item by item. Some items may be starred."""
        lower = lower or self.value
        if not _stars(items):
            return self.made(kind, [lower(each) for each in items])
        result = self.made(LIST, [])
        for each in items:
            if isinstance(each, ast.Starred):
                self.extend(result, each.value)
            else:
                self.emit(f"push(heap, {result}, {lower(each)})")
        return self.let(f"relabel({result}, {kind})")

    # These methods write loops.

    def whole_item(self, item: Any) -> str:
        """Return a loop's item as one lowered value, making a tuple if it comes in parts."""
        return item if isinstance(item, str) else self.made(TUPLE, [*map(self.whole_item, item)])

    @contextmanager
    def each(self, node: ast.expr, disorder: str = "", going: str = "") -> Iterator[Any]:
        """Write a loop over `node` round the code of the `with` block, and yield the lowered item.

        The loop may have no side effects. It ends early if the condition `going` becomes false.
        `disorder` names a variable that records whether the items came from a set.
        """
        if isinstance(node, ast.GeneratorExp):
            outer = self.scope
            with self._comprehension(node.generators, disorder, going):
                item = self.value(node.elt)
                with self.scoped(outer):
                    yield item
        elif self.is_generator(node) and isinstance(node, ast.Call):
            if len(node.args) != 2 or node.keywords:
                refuse(node)
            function, items = node.args
            with self.each(items, disorder, going) as item:
                item = self.whole_item(item)
                if self.calls(node, map):
                    yield self.apply(function, item)
                else:
                    kept = item if self.names(function, None) else self.apply(function, item)
                    with self.block(f"if truth({kept})"):
                        yield item
        else:
            cursor = self.cursor(node, disorder)
            with self.fenced(), self.loop(cursor, going) as item:
                yield item

    def apply(self, function: ast.expr, item: str) -> str:
        """Lower a call of a function on one item, for `map`, `filter` or a `key` argument."""
        match function:
            case ast.Lambda(ast.arguments([], [name], None, [], _, None, []), body):
                with self.scoped(self.scope.new_child({name.arg: item})):
                    return self.value(body)
            case ast.Attribute(owner) if self.is_self(owner):
                pass
            case _ if not self.known(function):
                raise NotCompiledError(f"{ast.unparse(function)} is not compiled; write a lambda")
        return self.call(ast.Call(function, [lowered(item)], []))

    def cursor(self, node: ast.expr, disorder: str = "", pins: bool = False) -> Cursor:
        """Write the setup of a loop over one sequence or several in step, and return its `Cursor`.

        With `pins`, none of the sequences may be changed afterwards.
        """
        match node:
            case ast.Call(_, [_] | [_, _] | [_, _, _], []) if self.calls(node, range):
                ends = [self.let(f"whole({self.value(each)})") for each in node.args]
                start, stop, stride = ("0", *ends, "4") if len(ends) == 1 else (*ends, "4")[:3]
                length = self.let(f"range_length({start}, {stop}, {stride})")
                return Cursor([length], f"{start} + {{0}} * {stride}")
            case ast.Call(_, [items, *rest], named) if self.calls(node, enumerate):
                firsts = [*rest, *(each.value for each in named)]
                if len(firsts) > 1 or any(each.arg != "start" for each in named):
                    refuse(node)
                inner = self.cursor(items, pins=pins)
                start = self.let(f"whole({self.value(firsts[0])})") if firsts else "0"
                return Cursor(inner.lengths, [f"plus({start}, {{0}} << 2)", inner.item])
            case ast.Call(_, [_, *_], [] | [ast.keyword("strict")]) if self.calls(node, zip):
                parts = [self.cursor(each, pins=pins or bool(node.keywords)) for each in node.args]
                lengths = [length for each in parts for length in each.lengths]
                for strict in node.keywords:
                    are_equal = " == ".join(lengths * 2)
                    self.emit(f"require(not {self.test(strict.value)} or {are_equal})")
                return Cursor(lengths, [each.item for each in parts])
            case ast.Call() if self.calls(node, range, enumerate, zip):
                refuse(node)
        value = f"pin(heap, {self.iterable(node)})" if pins else self.iterable(node)
        held = self.let(f"{'source' if disorder else 'looped'}(heap, {value})")
        if disorder:
            self.emit(f"{disorder} |= disorder_of({held})")
        return Cursor([f"part({held}, {LENGTH})"], f"item({held}, {{0}})")

    @contextmanager
    def loop(self, cursor: Cursor, going: str = "") -> Iterator[Any]:
        """Write a cursor's `while` loop round the code of the `with` block, and yield the item."""

        def taken(item: Any) -> Any:
            return self.let(item.format(index)) if isinstance(item, str) else [*map(taken, item)]

        index = self.let("0")
        tests = filter(None, [going, *(f"{index} < {length}" for length in cursor.lengths)])
        with self.block(f"while {' and '.join(tests)}"):
            item = taken(cursor.item)
            self.emit(f"{index} += 1")
            yield item

    @contextmanager
    def _comprehension(
        self, loops: Sequence[ast.comprehension], disorder: str, going: str
    ) -> Iterator[None]:
        """Write a comprehension's loops and conditions round the code of the `with` block."""
        _check_variables(loops)
        with ExitStack() as blocks:
            for loop in loops:
                item = blocks.enter_context(self.each(loop.iter, disorder, going))
                own = {name: self.new_name("c") for name in stored(loop.target)}
                blocks.enter_context(self.scoped(self.scope.new_child(own)))
                self.assign(loop.target, item)
                for condition in loop.ifs:
                    blocks.enter_context(self.block(f"if {self.test(condition)}"))
            yield

    # These methods lower assignment and unpacking.

    def assign(self, target: ast.expr, value: Any) -> None:
        """Lower an assignment to `target` of a lowered value, or of a list of a tuple's parts."""
        match target:
            case ast.Tuple(parts) | ast.List(parts):
                if isinstance(value, str) or len(value) != len(parts) or _stars(parts):
                    value = self.unpack(self.whole_item(value), len(parts), _stars(parts))
                for part, each in zip(parts, value, strict=True):
                    self.assign(part.value if isinstance(part, ast.Starred) else part, each)
            case ast.Name(name) if isinstance(self.scope[name], str):
                self.emit(f"{self.scope[name]} = {self.whole_item(value)}")
            case ast.Subscript(items, index) if not isinstance(index, ast.Slice):
                operands = f"{self.value(items)}, {self.value(index)}"
                self.emit(f"assign(heap, {operands}, {self.whole_item(value)})")
            case _:
                refuse(target)

    def unpack(self, value: str, length: int, stars: Sequence[int] = ()) -> list[str]:
        """Lower the unpacking of a value into `length` targets, and return a value for each.

        `stars` holds the index of a starred target, which gets a list of the remaining items.
        """
        if not stars:
            items = self.let(f"unpacked(heap, {value}, {length})")
            return [self.let(f"item({items}, {index})") for index in range(length)]
        items, star = self.let(f"convert(heap, {value}, {LIST << 2})"), stars[0]
        self.emit(f"require(part({items}, {LENGTH}) >= {length - 1})")
        indices = [*range(star), *range(star + 1 - length, 0)]
        parts = [self.let(f"subscript(heap, {items}, {at << 2})") for at in indices]
        stop = (star + 1 - length) << 2 or NONE
        parts.insert(star, self.let(f"sliced(heap, {items}, {star << 2}, {stop})"))
        return parts


def _stars(parts: Sequence[ast.expr]) -> list[int]:
    """Return the indices of the starred expressions among `parts`."""
    return [index for index, part in enumerate(parts) if isinstance(part, ast.Starred)]


def _check_variables(loops: Sequence[ast.comprehension]) -> None:
    """Raise unless each variable of a comprehension belongs to one loop and is read only in it."""
    for at, loop in enumerate(loops):
        own, later = stored(loop.target), stored(*(each.target for each in loops[at + 1 :]))
        early = {name for test in loop.ifs for name in read(test) if name in later}
        if at:
            early |= read(loop.iter) & {*own, *later}
        if names := early | (own.keys() & later.keys() - {"_"}) | read(loop.target):
            raise NotCompiledError(f"{min(names)} has two meanings here; give one another name")
        if "_" in own and "_" in later and any("_" in read(each) for each in loops):
            raise NotCompiledError("_ has two meanings here; give one another name")
