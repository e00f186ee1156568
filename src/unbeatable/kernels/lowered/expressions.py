"""Lowers expressions: each becomes a few calls to `runtime.py`, and leaves its word in a variable.

A lowered value is the text of a variable or of a number. A `Known` one is an object that was found
while lowering, such as a module, a class or a constant.
"""

import ast
import builtins
from abc import ABC, abstractmethod
from collections import ChainMap
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from enum import EnumType, IntEnum
from itertools import count
from types import FunctionType, ModuleType
from typing import Any, NamedTuple, NoReturn, Protocol

from unbeatable.kernels.lowered import prelude
from unbeatable.kernels.lowered.flow import read, stored
from unbeatable.kernels.lowered.layout import (
    DICT,
    HEADER,
    ITERATOR,
    LENGTH,
    LIST,
    NONE,
    RANGE,
    SET,
    TUPLE,
    UNORDERED,
    NotCompiledError,
)

_LOWERED = "%"
_ADVICE = {
    ast.Div: "/ gives a float, which is not compiled; write //",
    ast.JoinedStr: "an f-string is not compiled; use a tuple, or join texts with +",
    ast.Lambda: "a function is not compiled as a value; call it by name",
    ast.Match: "match is not compiled; write if and elif",
    ast.Try: "try is not compiled; test for the case with if",
    ast.Global: "a global that changes is not compiled; keep it in a field",
    ast.Nonlocal: "nonlocal is not compiled; return the value",
    ast.Import: "an import in a function is not compiled; move it to the top of the file",
    ast.ImportFrom: "an import in a function is not compiled; move it to the top of the file",
}


class Known(NamedTuple):
    value: Any


class Context(Protocol):
    """What a function needs from the program that it is a part of."""

    classes: list[type]

    def constant(self, value: object) -> str: ...

    def name_of(self, function: FunctionType, owner: type | None) -> str: ...


def refuse(node: ast.AST) -> NoReturn:
    what = ast.unparse(node).partition("\n")[0]
    raise NotCompiledError(
        _ADVICE.get(type(node), f"{what} is not compiled; write it more plainly")
    )


def lowered(value: str) -> ast.Name:
    """A lowered value, as a node that can stand in an expression."""
    return ast.Name(_LOWERED + value, ast.Load())


class Expressions(ABC):
    """Writes the lines of one function."""

    def __init__(self, program: Context, function: FunctionType) -> None:
        self.program, self.function = program, function
        self.lines: list[str] = []
        self.scope: ChainMap[str, Any] = ChainMap()
        """Each variable's lowered name, or what it is `Known` to be."""
        self.unsure: set[str] = set()
        self.rebound: set[str] = set()
        """The variables that `:=` sets, which may change in the middle of an expression."""
        self.fences: list[str] = []
        """For each open loop, the variable that holds the fence from before it, if it has one."""
        self._depth, self._numbers = 1, count()

    @abstractmethod
    def call(self, node: ast.Call) -> str: ...

    @abstractmethod
    def invoke(self, callee: Any, *arguments: str) -> str: ...

    @abstractmethod
    def attribute(self, node: ast.Attribute) -> str: ...

    @abstractmethod
    def known_call(self, node: ast.Call) -> Known | None: ...

    # Writing lines.

    def emit(self, line: str) -> None:
        self.lines.append("    " * self._depth + line)

    def let(self, text: str) -> str:
        self.emit(f"{(name := f't{next(self._numbers)}')} = {text}")
        return name

    @contextmanager
    def block(self, heading: str) -> Iterator[None]:
        self.emit(f"{heading}:")
        self._depth, before = self._depth + 1, len(self.lines)
        yield
        if len(self.lines) == before:
            self.emit("pass")
        self._depth -= 1

    @contextmanager
    def inner_scope(self, names: dict[str, str]) -> Iterator[None]:
        self.scope = self.scope.new_child(names)
        yield
        self.scope = self.scope.parents

    # Names.

    def known(self, node: ast.expr) -> Known | None:
        """What an expression stands for, if that is the same in every call."""
        match node:
            case ast.Constant(value):
                return Known(value)
            case ast.Name(name) if name in self.scope or name.startswith(_LOWERED):
                return found if isinstance(found := self.scope.get(name), Known) else None
            case ast.Name(name):
                return Known(self._outer(name))
            case ast.Attribute(owner, name) if found := self.known(owner):
                if isinstance(found.value, ModuleType | type | IntEnum):
                    with suppress(AttributeError):
                        return Known(getattr(found.value, name))
            case ast.UnaryOp(ast.USub(), ast.Constant(int(value))):
                return Known(-value)
            case ast.Tuple(items) if all(parts := [self.known(each) for each in items]):
                return Known(tuple(each.value for each in parts if each))
            case ast.Call():
                return self.known_call(node)
        return None

    def _outer(self, name: str) -> object:
        function = self.function
        cells = dict(zip(function.__code__.co_freevars, function.__closure__ or (), strict=True))
        if name in cells:
            return cells[name].cell_contents
        if name not in (homes := ChainMap(function.__globals__, vars(builtins))):
            raise NotCompiledError(f"{name} is not defined")
        return homes[name]

    def constant(self, value: object) -> str:
        text = self.program.constant(tuple(value) if isinstance(value, EnumType) else value)
        return self.let(text) if text.startswith("constant") else text

    # Values.

    def value(self, node: ast.expr | None) -> str:
        if node is None:
            return str(NONE)
        if found := self.known(node):
            return self.constant(found.value)
        match node:
            case ast.Name(name) if name.startswith(_LOWERED):
                return name.removeprefix(_LOWERED)
            case ast.Name(name):
                variable: str = self.scope[name]
                if name in self.unsure | self.rebound and variable.startswith("v_"):
                    return self.let(f"bound({variable})")
                return variable
            case ast.NamedExpr(target, value):
                self.assign(target, result := self.value(value))
                return result
            case ast.BinOp(left, operator, right):
                return self.operate(operator, self.value(left), self.value(right))
            case ast.UnaryOp(ast.Not()) | ast.Compare():
                return self.let(f"4 if {self.test(node)} else 0")
            case ast.UnaryOp(operator, operand):
                forms = {ast.USub: "minus(0, whole({}))", ast.Invert: "whole({}) ^ -4"}
                return self.let(forms.get(type(operator), "whole({})").format(self.value(operand)))
            case ast.BoolOp(operator, [first, *rest]):
                result, sign = self.let(self.value(first)), "not " * isinstance(operator, ast.Or)
                with ExitStack() as blocks:
                    for each in rest:
                        blocks.enter_context(self.block(f"if {sign}truth({result})"))
                        self.emit(f"{result} = {self.value(each)}")
                return result
            case ast.IfExp(test, yes, no):
                result = self.let("0")
                for heading, branch in (f"if {self.test(test)}", yes), ("else", no):
                    with self.block(heading):
                        self.emit(f"{result} = {self.value(branch)}")
                return result
            case ast.Subscript(items, ast.Slice(start, stop, stride)):
                ends = [self.value(each) for each in (items, start, stop)]
                if stride:
                    return self.invoke(prelude.stepped, *ends, self.value(stride))
                return self.let(f"sliced(heap, {', '.join(ends)})")
            case ast.Subscript(items, index):
                return self.let(f"subscript(heap, {self.value(items)}, {self.value(index)})")
            case ast.Attribute():
                return self.attribute(node)
            case ast.Call():
                return self.call(node)
        return self._container(node)

    def operate(self, operator: ast.operator, left: str, right: str) -> str:
        if isinstance(operator, ast.Div | ast.MatMult):
            refuse(operator)
        if isinstance(operator, ast.Pow):
            return self.invoke(prelude.power, left, right)
        return self.let(f"{type(operator).__name__.lower()}(heap, {left}, {right})")

    def test(self, node: ast.expr) -> str:
        """An expression's truth, as a Python boolean."""
        match node:
            case ast.UnaryOp(ast.Not(), operand):
                return f"(not {self.test(operand)})"
            case ast.BoolOp(operator, [first, *rest]):
                result, sign = self.let(self.test(first)), "not " * isinstance(operator, ast.Or)
                with ExitStack() as blocks:
                    for each in rest:
                        blocks.enter_context(self.block(f"if {sign}{result}"))
                        self.emit(f"{result} = {self.test(each)}")
                return result
            case ast.Compare(first, operators, [second, *rest]):
                left, right = self.value(first), self.value(second)
                result = self.let(_comparison(operators[0], left, right))
                if rest:
                    with self.block(f"if {result}"):
                        later = ast.Compare(lowered(right), operators[1:], rest)
                        self.emit(f"{result} = {self.test(later)}")
                return result
        return f"truth({self.value(node)})"

    # Containers.

    def made(self, head: int, items: Sequence[str]) -> str:
        """A new object with these items."""
        room = len(items) or 8 * (head != TUPLE)
        result = self.let(f"new(heap, {head}, {len(items)}, {room})")
        for index, item in enumerate(items):
            self.emit(f"set_part({result}, {HEADER + index}, {item})")
        return result

    def _container(self, node: ast.expr) -> str:
        match node:
            case ast.Tuple(items) | ast.List(items) | ast.Set(items):
                result = self.display(TUPLE if isinstance(node, ast.Tuple) else LIST, items)
                is_set = isinstance(node, ast.Set)
                return self.let(f"convert(heap, {result}, {SET << 2})") if is_set else result
            case ast.Dict(keys, values) if all(keys):
                result = self.made(DICT, [])
                for key, value in zip(keys, values, strict=True):
                    self.emit(f"assign(heap, {result}, {self.value(key)}, {self.value(value)})")
                return result
            case ast.ListComp(element, loops):
                return self.listed(ast.GeneratorExp(element, loops))
            case ast.SetComp(element, loops):
                result = self.made(SET | UNORDERED, [])
                with self.each(ast.GeneratorExp(element, loops)) as item:
                    self.emit(f"gather_in_set(heap, {result}, {self.whole_item(item)})")
                return result
            case ast.DictComp(key, value, loops):
                result = self.made(DICT, [])
                with self._comprehension(loops, False, ""):
                    self.emit(f"assign(heap, {result}, {self.value(key)}, {self.value(value)})")
                return result
        refuse(node)

    def display(self, kind: int, items: Sequence[ast.expr]) -> str:
        if not any(isinstance(each, ast.Starred) for each in items):
            return self.made(kind, [self.value(each) for each in items])
        result = self.made(LIST, [])
        for each in items:
            if isinstance(each, ast.Starred):
                self.extend(result, each.value)
            else:
                self.emit(f"push(heap, {result}, {self.value(each)})")
        return self.let(f"relabel({result}, {kind})")

    def extend(self, result: str, items: ast.expr) -> None:
        with self.each(items) as item:
            self.emit(f"gather(heap, {result}, {self.whole_item(item)})")

    def listed(self, items: ast.expr, kind: int = LIST) -> str:
        """A new list, or another kind of sequence, of all that a loop over `items` would get."""
        if not self.is_lazy(items):
            return self.let(f"convert(heap, {self.value(items)}, {kind << 2})")
        self.extend(result := self.let(f"new(heap, {LIST}, 0, 24)"), items)
        return result if kind == LIST else self.let(f"relabel({result}, {kind})")

    def iterator(self, items: ast.expr) -> str:
        """A generator or the like as a value. Its items are all made now."""
        for name in dict.fromkeys(read(items)):
            if isinstance(self.scope.get(name), str):
                self.emit(f"check_settled(heap, {self.scope[name]})")
        return self.listed(items, RANGE if self._builtin(items) is range else ITERATOR)

    # Loops.

    def _builtin(self, node: ast.expr) -> object:
        found = self.known(node.func) if isinstance(node, ast.Call) else None
        return found and found.value

    def is_lazy(self, node: ast.expr) -> bool:
        """Whether `each` runs through this expression without making its value."""
        kind = self._builtin(node)
        if isinstance(node, ast.Call) and any(isinstance(each, ast.Starred) for each in node.args):
            return False
        if isinstance(node, ast.Call) and (kind is map or kind is filter):
            return len(node.args) == 2
        return isinstance(node, ast.GeneratorExp) or any(kind is k for k in (range, enumerate, zip))

    def whole_item(self, item: Any) -> str:
        """The word for an item of `each`, which may come in parts."""
        return item if isinstance(item, str) else self.made(TUPLE, [*map(self.whole_item, item)])

    @contextmanager
    def each(self, node: ast.expr, any_order: bool = True, going: str = "") -> Iterator[Any]:
        """Write a loop round the block. It ends early if the variable `going` becomes false."""
        kind, also = self._builtin(node), f"{going} and " * bool(going)
        if isinstance(node, ast.GeneratorExp):
            with self._comprehension(node.generators, any_order, going):
                yield self.value(node.elt)
        elif isinstance(node, ast.Call) and self.is_lazy(node) and kind in (map, filter):
            function, items = node.args
            with self.each(items, any_order, going) as item:
                given = lowered(self.whole_item(item))
                is_none = self.known(function) == Known(None)
                result = given if is_none else ast.Call(function, [given], [])
                if kind is map:
                    yield self.value(result)
                else:
                    with self.block(f"if {self.test(result)}"):
                        yield self.value(given)
        else:
            with self.loop(self.cursor(node, any_order), also, any_order) as item:
                yield item

    def cursor(self, node: ast.expr, any_order: bool) -> "Cursor":
        """Write what goes before a loop over one sequence, or over several side by side."""
        kind = self._builtin(node) if self.is_lazy(node) else None
        if isinstance(node, ast.Call) and kind is range:
            ends = [self.let(f"whole({self.value(each)})") for each in node.args]
            start, stop, stride = ("0", *ends, "4") if len(ends) == 1 else (*ends, "4")[:3]
            length = self.let(f"range_length({start}, {stop}, {stride})")
            return Cursor([length], f"{start} + {{0}} * {stride}")
        if isinstance(node, ast.Call) and kind is enumerate:
            first, *rest = [*node.args, *(each.value for each in node.keywords)]
            inner = self.cursor(first, False)
            start = self.let(f"whole({self.value(rest[0])})") if rest else "0"
            return Cursor(inner.lengths, [f"plus({start}, {{0}} << 2)", inner.item])
        if isinstance(node, ast.Call) and kind is zip:
            parts = [self.cursor(each, False) for each in node.args]
            lengths = [length for each in parts for length in each.lengths]
            for strict in node.keywords:
                self.emit(f"require(not {self.test(strict.value)} or {' == '.join(lengths * 2)})")
            return Cursor(lengths or ["0"], [each.item for each in parts])
        value = self.iterator(node) if self.is_lazy(node) else self.value(node)
        items = self.let(f"{'source' if any_order else 'in_order'}(heap, {value})")
        return Cursor([f"part({items}, {LENGTH})"], f"item({items}, {{0}})", items)

    @contextmanager
    def loop(self, cursor: "Cursor", also: str, any_order: bool) -> Iterator[Any]:
        def taken(item: Any) -> Any:
            return self.let(item.format(index)) if isinstance(item, str) else [*map(taken, item)]

        has_fence = any_order and cursor.items
        fence = self.let(f"enter_loop(heap, {cursor.items})") if has_fence else ""
        index = self.let("0")
        with self.block(f"while {also}" + " and ".join(f"{index} < {n}" for n in cursor.lengths)):
            item = taken(cursor.item)
            self.emit(f"{index} += 1")
            self.fences.append(fence)
            yield item
            self.fences.pop()
        if fence:
            self.emit(f"leave_loop(heap, {fence})")

    @contextmanager
    def _comprehension(
        self, loops: Sequence[ast.comprehension], any_order: bool, going: str
    ) -> Iterator[None]:
        any_order &= not any(stored(*loop.ifs) for loop in loops)
        with ExitStack() as blocks:
            for loop in loops:
                item = blocks.enter_context(self.each(loop.iter, any_order, going))
                own = {name: f"c{next(self._numbers)}_{name}" for name in stored(loop.target)}
                blocks.enter_context(self.inner_scope(own))
                self.assign(loop.target, item)
                for condition in loop.ifs:
                    blocks.enter_context(self.block(f"if {self.test(condition)}"))
            yield

    def assign(self, target: ast.expr, value: Any) -> None:
        """`value` is a lowered one, or a list of them for the parts of a tuple."""
        match target:
            case ast.Tuple(parts) | ast.List(parts):
                if isinstance(value, str) or len(value) != len(parts) or _stars(parts):
                    value = self.unpack(self.whole_item(value), len(parts), _stars(parts))
                for part, each in zip(parts, value, strict=True):
                    self.assign(part.value if isinstance(part, ast.Starred) else part, each)
            case ast.Name(name) if isinstance(self.scope[name], str):
                self.emit(f"{self.scope[name]} = {self.whole_item(value)}")
            case ast.Subscript(items, index) if not isinstance(index, ast.Slice):
                place = f"{self.value(items)}, {self.value(index)}"
                self.emit(f"assign(heap, {place}, {self.whole_item(value)})")
            case _:
                refuse(target)

    def unpack(self, value: str, length: int, stars: Sequence[int] = ()) -> list[str]:
        """The items of a value that must have so many. A star takes a list of all the others."""
        if not stars:
            items = self.let(f"unpacked(heap, {value}, {length})")
            return [self.let(f"item({items}, {index})") for index in range(length)]
        items, star = self.let(f"convert(heap, {value}, {LIST << 2})"), stars[0]
        self.emit(f"require(part({items}, {LENGTH}) >= {length - 1})")
        places = [*range(star), *range(star + 1 - length, 0)]
        parts = [self.let(f"subscript(heap, {items}, {at << 2})") for at in places]
        stop = (star + 1 - length) << 2 or NONE
        parts.insert(star, self.let(f"sliced(heap, {items}, {star << 2}, {stop})"))
        return parts


class Cursor(NamedTuple):
    """How a loop gets its items."""

    lengths: list[str]
    """It goes on while its index is under all of these."""
    item: Any
    """The text for an item, with `{0}` for the index; or a list of those for its parts."""
    items: str = ""
    """The object that it runs through, if there is just one."""


def _stars(parts: Sequence[ast.expr]) -> list[int]:
    return [index for index, part in enumerate(parts) if isinstance(part, ast.Starred)]


def _comparison(operator: ast.cmpop, a: str, b: str) -> str:
    forms = {
        ast.Eq: f"equal(heap, {a}, {b})",
        ast.NotEq: f"not equal(heap, {a}, {b})",
        ast.Lt: f"less(heap, {a}, {b}, 0)",
        ast.LtE: f"less(heap, {a}, {b}, 1)",
        ast.Gt: f"less(heap, {b}, {a}, 0)",
        ast.GtE: f"less(heap, {b}, {a}, 1)",
        ast.Is: f"identical({a}, {b})",
        ast.IsNot: f"not identical({a}, {b})",
        ast.In: f"contains(heap, {b}, {a})",
        ast.NotIn: f"not contains(heap, {b}, {a})",
    }
    return forms[type(operator)]
