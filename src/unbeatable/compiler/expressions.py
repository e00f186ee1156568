"""This module lowers expressions to calls of `runtime.py` that leave a word in a variable.

A *lowered value* is a piece of generated source: the name of a variable, or a number. A `Known`
value is an object that was found at compile time, such as a module, a class or a constant.
"""

import ast
import inspect
from abc import ABC, abstractmethod
from collections import ChainMap
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from enum import Enum, EnumType, IntEnum
from itertools import count
from types import ClassMethodDescriptorType, FunctionType, ModuleType
from typing import Any, NamedTuple, NoReturn, Protocol

from unbeatable.compiler import prelude
from unbeatable.compiler.classes import METACLASSES
from unbeatable.compiler.layout import HEADER, NONE, TUPLE, NotCompiledError
from unbeatable.compiler.subset import SYNTAX
from unbeatable.games.user.source import Definition, outer_names

ONLY_USED_UP = (
    "{} is compiled only where it is returned, or is used up at once as sum() does; write a loop"
)
ONLY_LOOPED_OVER = "{} is compiled only as something to loop over; make a list or a set of it"

_LOWERED = "%"
"""This prefix marks an `ast.Name` that holds a lowered value. No Python name begins with it."""
_ADVICE = {
    ast.Div: "/ gives a float, which is not compiled; use whole numbers, with // if that is meant",
    ast.JoinedStr: "an f-string is not compiled; use a tuple, or join texts with +",
    ast.Lambda: "a function is not compiled as a value; call it by name",
    ast.GeneratorExp: ONLY_USED_UP.format("a generator"),
    ast.Match: "match is not compiled; write if and elif",
    ast.Try: "try is not compiled; test for the case with if",
    ast.Global: "a global that changes is not compiled; keep it in a field",
    ast.Nonlocal: "nonlocal is not compiled; return the value",
    ast.Import: "an import in a function is not compiled; move it to the top of the file",
    ast.ImportFrom: "an import in a function is not compiled; move it to the top of the file",
}
_PLAIN_DESCRIPTORS = FunctionType, staticmethod, classmethod, ClassMethodDescriptorType


class Known(NamedTuple):
    """A `Known` object holds the object that an expression stands for, as found at compile time."""

    value: Any


class Inner(NamedTuple):
    """An `Inner` object is a function that is defined inside the function that is being lowered."""

    node: Definition


class Context(Protocol):
    """A `Context` gives one function's lowering the classes, constants and other functions."""

    classes: list[type]

    def constant(self, value: object) -> str:
        """Return the generated source that gives a constant's word."""

    def name_of(self, function: FunctionType, owner: type | None, takes_class: bool = False) -> str:
        """Return a function's name in the generated module, and lower it first if necessary."""


def refuse(node: ast.AST) -> NoReturn:
    """Raise `NotCompiledError` for a node, with advice on what to write in its place."""
    what = ast.unparse(node).partition("\n")[0].replace(_LOWERED + "v_", "")
    raise NotCompiledError(
        _ADVICE.get(type(node), f"{what} is not compiled; write it more plainly")
    )


def check_listed(node: ast.AST) -> None:
    """Refuse a node whose kind is not in `subset.SYNTAX`, or a name that Python may mangle."""
    name = getattr(node, "id", "") or getattr(node, "attr", "")
    if type(node) not in SYNTAX or name.startswith("__"):
        refuse(node)


def lowered(value: str) -> ast.Name:
    """Wrap a lowered value in a node, so that it can be used as part of an expression."""
    return ast.Name(_LOWERED + value, ast.Load())


class Expressions(ABC):
    """This base layer of the lowering writes one function's lines and lowers its expressions."""

    def __init__(self, program: Context, function: FunctionType) -> None:
        self.program, self.function = program, function
        self.lines: list[str] = []
        self.scope: ChainMap[str, Any] = ChainMap()
        """This maps each variable to its lowered name, or to the object it is `Known` to be."""
        self.checked_on_read: set[str] = set()
        """These lowered variables may have no value yet, or `:=` may change them after a read."""
        self.owner: type | None = None
        """In a method, this is the class of `self`."""
        self.self_name = ""
        """This is the lowered name of `self`, or is empty if there is none or it is reassigned."""
        self.is_fenced = False
        self._depth, self._numbers = 1, count()

    @abstractmethod
    def call(self, node: ast.Call) -> str:
        """Lower a call, and return its lowered value."""

    @abstractmethod
    def invoke(self, callee: Any, *arguments: str) -> str:
        """Lower a call of `callee` with arguments that are already lowered."""

    @abstractmethod
    def attribute(self, node: ast.Attribute) -> str:
        """Lower the reading of an attribute, and return its lowered value."""

    @abstractmethod
    def container(self, node: ast.expr) -> str:
        """Lower a display or a comprehension that makes a tuple, a list, a set or a dict."""

    @abstractmethod
    def iterable(self, node: ast.expr) -> str:
        """Lower an expression that is only looped over, and so may give an iterator."""

    @abstractmethod
    def assign(self, target: ast.expr, value: Any) -> None:
        """Lower an assignment to `target` of a value that is already lowered."""

    @abstractmethod
    def attempt(self, node: ast.expr | ast.stmt, lower: Callable[[], str | None]) -> str:
        """Return the result of `lower`, which lowers `node`.

        If the node is refused, record its line and go on, so that every refusal is found.
        """

    # These methods write lines of generated source.

    def emit(self, line: str) -> None:
        """Add a line to the generated function, at the current indentation."""
        self.lines.append("    " * self._depth + line)

    def let(self, text: str) -> str:
        """Write a line that assigns `text` to a new variable, and return the variable's name."""
        self.emit(f"{(name := self.new_name('t'))} = {text}")
        return name

    def new_name(self, prefix: str) -> str:
        return f"{prefix}{next(self._numbers)}"

    @contextmanager
    def block(self, heading: str) -> Iterator[None]:
        """Write a heading such as `if x`, and indent the lines that the `with` block writes."""
        self.emit(f"{heading}:")
        self._depth, before = self._depth + 1, len(self.lines)
        try:
            yield
            if len(self.lines) == before:
                self.emit("pass")
        finally:
            self._depth -= 1

    @contextmanager
    def scoped(self, scope: ChainMap[str, Any]) -> Iterator[None]:
        """Look variables up in `scope` for the length of the `with` block."""
        outer, self.scope = self.scope, scope
        try:
            yield
        finally:
            self.scope = outer

    @contextmanager
    def fenced(self) -> Iterator[None]:
        """Forbid side effects in the code that the `with` block lowers.

        That code may not assign to a variable, or change an object that was made before it began.
        """
        fence, was_fenced = self.let("raise_fence(heap)"), self.is_fenced
        self.is_fenced = True
        try:
            yield
        finally:
            self.is_fenced = was_fenced
        self.emit(f"lower_fence(heap, {fence})")

    def made(self, head: int, items: Sequence[str]) -> str:
        """Write code that makes an object with these items, and return the object's variable."""
        room = len(items) or (0 if head == TUPLE else 8)
        result = self.let(f"new(heap, {head}, {len(items)}, {room})")
        for index, item in enumerate(items):
            self.emit(f"set_part({result}, {HEADER + index}, {item})")
        return result

    # These methods resolve names.

    def known(self, node: ast.expr) -> Known | None:
        """Return what an expression stands for, if that is the same in every call."""
        match node:
            case ast.Constant(value):
                return Known(value)
            case ast.Name(name) if name in self.scope or name.startswith((_LOWERED, "__")):
                return found if isinstance(found := self.scope.get(name), Known) else None
            case ast.Name(name):
                return Known(self.outer(name))
            case ast.Attribute(owner, "__class__") if self.is_self(owner):
                return Known(self.owner)
            case ast.Call(kind, [owner], []) if self.is_self(owner) and self.names(kind, type):
                return Known(self.owner)
            case ast.Attribute(owner, name) if (found := self.known(owner)) and name[:2] != "__":
                return _member_of(found.value, name)
            case ast.UnaryOp(ast.USub(), ast.Constant(int(value))):
                return Known(-value)
            case ast.Tuple(items) if all(parts := [self.known(each) for each in items]):
                return Known(tuple(each.value for each in parts if each))
        return None

    def names(self, node: ast.expr, *things: object) -> bool:
        """Say whether an expression is known at compile time to be one of `things`, by identity."""
        found = self.known(node)
        return found is not None and any(found.value is thing for thing in things)

    def is_self(self, node: ast.expr) -> bool:
        """Say whether an expression is the `self` of the method that is being lowered."""
        return isinstance(node, ast.Name) and self.scope.get(node.id) == self.self_name

    def outer(self, name: str) -> object:
        """Return the value of a variable of an enclosing function, a global, or a built-in."""
        if name not in (names := outer_names(self.function)):
            raise NotCompiledError(f"{name} is not defined")
        return names[name]

    def constant(self, value: object) -> str:
        """Return a constant as a lowered value."""
        text = self.program.constant(value)
        return self.let(text) if text.startswith("constant") else text

    # These methods lower values and conditions.

    def value(self, node: ast.expr | None) -> str:
        """Lower an expression, and return its lowered value.

        If `node` is None, the result is the word for None.
        """
        return str(NONE) if node is None else self.attempt(node, lambda: self._value(node))

    def _value(self, node: ast.expr) -> str:
        if found := self.known(node):
            if callable(found.value) or isinstance(found.value, ModuleType | Inner):
                raise NotCompiledError(f"{ast.unparse(node)} is not compiled as a value")
            return self.constant(found.value)
        check_listed(node)
        match node:
            case ast.Name(name) if name.startswith(_LOWERED):
                return name.removeprefix(_LOWERED)
            case ast.Name(name):
                variable: str = self.scope[name]
                return (
                    self.let(f"bound({variable})") if variable in self.checked_on_read else variable
                )
            case ast.NamedExpr(target, value):
                if self.is_fenced:
                    raise NotCompiledError(":= in a comprehension is not compiled; write a loop")
                self.assign(target, result := self.value(value))
                return result
            case ast.BinOp(left, operator, right):
                return self.operate(operator, self.value(left), self.value(right))
            case ast.UnaryOp(ast.Not()) | ast.Compare():
                return self.let(f"4 if {self.test(node)} else 0")
            case ast.UnaryOp(operator, operand):
                forms = {ast.USub: "minus(0, whole({}))", ast.Invert: "whole({}) ^ -4"}
                return self.let(forms.get(type(operator), "whole({})").format(self.value(operand)))
            case ast.BoolOp(operator, operands):
                return self._short_circuit(operator, operands, self.value, "truth({})")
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
        return self.container(node)

    def operate(self, operator: ast.operator, left: str, right: str) -> str:
        """Lower a binary operation on two lowered values."""
        check_listed(operator)
        if isinstance(operator, ast.Pow):
            return self.invoke(prelude.power, left, right)
        return self.let(f"{type(operator).__name__.lower()}(heap, {left}, {right})")

    def test(self, node: ast.expr) -> str:
        """Lower an expression as a condition, and return source that gives a native boolean."""
        match node:
            case ast.UnaryOp(ast.Not(), operand):
                return f"(not {self.test(operand)})"
            case ast.BoolOp(operator, operands):
                return self._short_circuit(operator, operands, self.test, "{}")
            case ast.Compare(first, [operator, *operators], [second, *rest]):
                # `x in SomeEnum` is not a plain search of the members, so a known operand is never
                # lowered as an iterable.
                is_search = isinstance(operator, ast.In | ast.NotIn) and not rest
                is_search &= not self.known(second)
                left, right = (
                    self.value(first),
                    (self.iterable if is_search else self.value)(second),
                )
                result = self.let(_COMPARISONS[type(operator)].format(a=left, b=right))
                if rest:
                    with self.block(f"if {result}"):
                        later = ast.Compare(lowered(right), operators, rest)
                        self.emit(f"{result} = {self.test(later)}")
                return result
        return f"truth({self.value(node)})"

    def _short_circuit(
        self,
        operator: ast.boolop,
        operands: Sequence[ast.expr],
        lower: Callable[[ast.expr], str],
        truth: str,
    ) -> str:
        """Lower `and` or `or`, with `lower` for each operand.

        `truth` is a format string that turns a lowered operand into a condition.
        """
        result = self.let(lower(operands[0]))
        heading = "if not" if isinstance(operator, ast.Or) else "if"
        with ExitStack() as blocks:
            for each in operands[1:]:
                blocks.enter_context(self.block(f"{heading} {truth.format(result)}"))
                self.emit(f"{result} = {lower(each)}")
        return result


def _member_of(owner: Any, name: str) -> Known | None:
    """Return a member of a module or a class, if getting it runs none of the user's code."""
    if type(owner) is ModuleType and name in vars(owner):
        return Known(vars(owner)[name])
    if type(owner) is EnumType and name in (members := dict[str, Any](owner.__members__)):
        return Known(members[name])
    if isinstance(owner, IntEnum) and name == "value":
        if inspect.getattr_static(owner, name) is vars(Enum)[name]:
            return Known(owner.value)
    elif type(owner) in METACLASSES and any(name in vars(base) for base in owner.__mro__):
        member = type(inspect.getattr_static(owner, name))
        if member in _PLAIN_DESCRIPTORS or not hasattr(member, "__get__"):
            return Known(getattr(owner, name))
    return None


_COMPARISONS = {
    ast.Eq: "equal(heap, {a}, {b})",
    ast.NotEq: "not equal(heap, {a}, {b})",
    ast.Lt: "less(heap, {a}, {b}, 0)",
    ast.LtE: "less(heap, {a}, {b}, 1)",
    ast.Gt: "less(heap, {b}, {a}, 0)",
    ast.GtE: "less(heap, {b}, {a}, 1)",
    ast.Is: "identical({a}, {b})",
    ast.IsNot: "not identical({a}, {b})",
    ast.In: "contains(heap, {b}, {a})",
    ast.NotIn: "not contains(heap, {b}, {a})",
}
