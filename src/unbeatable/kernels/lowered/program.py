"""Lowers a game's rules to the source of a module that Numba can compile.

The module has one kernel, `rules`, and a helper for each function that the rules reach. Nothing
here imports Numba, so a search in Python can go on while another process compiles the module.
"""

import ast
import inspect
import re
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager
from types import FunctionType
from typing import Any

from unbeatable.core.blame import is_users_file
from unbeatable.core.game import Game, overrides
from unbeatable.kernels.lowered import flow
from unbeatable.kernels.lowered.calls import Calls, Inner
from unbeatable.kernels.lowered.expressions import Known, lowered, refuse
from unbeatable.kernels.lowered.layout import (
    ITERATOR,
    LIST,
    METHODS,
    UNBOUND,
    NotCompiledError,
    Words,
    immediate,
)
from unbeatable.kernels.lowered.source import classes_of, source_of

_IMPORTS = """\
from unbeatable.kernels.jit import called_helper, kernel, word_helper
from unbeatable.kernels.lowered.memory import minus, plus, words
from unbeatable.kernels.lowered.runtime import *
"""

_INLINED_LINES = 40

Place = tuple[str, int, str]
"""A file, a line and a function."""


class LoweredGame:
    """The lowered rules of a game. Making one raises `NotCompiledError` if it can't be done."""

    def __init__(self, start: Game[Any], is_traced: bool = False) -> None:
        """Traced rules note each statement as they run, so that a failure can name its line."""
        self.is_traced = is_traced
        self.classes = classes_of(start)
        self.constants: list[object] = []
        self.places: list[Place] = []
        self._names: dict[Hashable, str] = {}
        self._open: list[str] = []
        self._texts = [_IMPORTS]
        Words(self.classes).of(start)

        entry = ["@kernel(words(5))", "def rules(heap, which, position, move, _):"]
        for number, name in enumerate(METHODS):
            if overrides(start, name) or name == "candidates":
                method = inspect.getattr_static(type(start), name)
                method = method.__wrapped__ if hasattr(method, "cache_info") else method
                given = "heap, position, move" if name == "play" else "heap, position"
                call = f"{self.name_of(method, type(start))}({given})"
                entry += [f"    if which == {number}:", f"        return {call}"]
        self.source = "\n\n".join([*self._texts, "\n".join([*entry, "    return position\n"])])

    def constant(self, value: object) -> str:
        """The text for a constant's word. An object's is looked up, so no cache ever holds it."""
        if (word := immediate(value, self.classes)) is not None:
            return str(word)
        if not any(value is each for each in self.constants):
            Words(self.classes).of(value)
            self.constants.append(value)
        return f"constant(heap, {[each is value for each in self.constants].index(True)})"

    def name_of(self, function: FunctionType, owner: type | None) -> str:
        """A function's lowered name. It is lowered now, if it has not been."""
        if not isinstance(function, FunctionType):
            raise NotCompiledError(f"{function!r} is not a plain function")
        return self.define((function, owner), Lowering(self, function, source_of(function), owner))

    def define(self, key: Hashable, lowering: "Lowering") -> str:
        if key not in self._names:
            plain = re.sub(r"\W", "", lowering.function.__name__)
            lowering.name = self._names[key] = f"f{len(self._names)}_{plain}"
            self._open.append(lowering.name)
            self._texts.append(lowering.text())
            self._open.pop()
        elif self._names[key] in self._open[:-1]:
            raise NotCompiledError(
                "two functions that call each other are not compiled; merge them"
            )
        return self._names[key]

    @contextmanager
    def at(self, place: Place) -> Iterator[None]:
        """Have a refusal inside the block name this place, unless it names one further in."""
        try:
            yield
        except NotCompiledError as error:
            if not error.place and is_users_file(place[0]):
                raise NotCompiledError(str(error), place) from None
            raise


class Lowering(Calls):
    """Lowers the statements of one function."""

    program: LoweredGame
    name: str
    _captured: list[str]

    def __init__(
        self,
        program: LoweredGame,
        function: FunctionType,
        node: ast.FunctionDef | ast.Lambda,
        owner: type | None,
        outer: "Lowering | None" = None,
    ) -> None:
        super().__init__(program, function)
        self._node, self._outer_function, self.owner = node, outer, owner
        self._is_recursive = self._is_returning = False
        self._here: Place = "", 0, ""
        self._watched: frozenset[str] = frozenset()
        self._unbroken: list[str] = []
        """For each open loop with an `else`, the variable that a `break` makes false."""

    def text(self) -> str:
        node, outer = self._node, self._outer_function
        end = ast.copy_location(
            ast.Return(None if isinstance(node.body, list) else node.body), node
        )
        body = [*(node.body if isinstance(node.body, list) else ()), end]
        given = node.args
        names = [
            a.arg for a in (*given.posonlyargs, *given.args, given.vararg, *given.kwonlyargs) if a
        ]
        inner = _inner_functions(body)
        self._stores = flow.stored(*body) - Counter(inner.keys())
        own = [*names, *(name for name in self._stores if name not in names)]
        if given.kwarg or (outer and (given.defaults or given.vararg or inner)):
            refuse(node)

        # An inner function is lifted out, and is passed the outer variables that any of them reads.
        used = {name for each in inner.values() for name in flow.read(each)}
        self._captured = outer._captured if outer else [name for name in own if name in used]
        parameters = [f"v_{name}" for name in names]
        if outer:
            parameters += [f"o_{name}" for name in self._captured]
            self.scope.update({k: v for k, v in outer.scope.items() if isinstance(v, Known)})
            self.scope.update({name: f"o_{name}" for name in self._captured})
        self.scope.update({name: f"v_{name}" for name in own})
        self.scope.update({name: Known(Inner(each)) for name, each in inner.items()})
        if self.owner and names and names[0] not in self._stores:
            if isinstance(inspect.getattr_static(self.owner, node_name(node), None), classmethod):
                self.scope[names[0]] = Known(self.owner)
            else:
                self.myself = parameters[0]

        self.unsure = flow.unsure(body, set(names), False)
        self._carried = flow.unsure(body, set(names), True) | used
        nodes = list(flow.own_nodes(*body))
        self.rebound = {each.target.id for each in nodes if isinstance(each, ast.NamedExpr)}
        for name in own[len(names) :]:
            if name in self.unsure | self.rebound | used:
                self.emit(f"v_{name} = {UNBOUND}")
        self._yielded = ""
        if any(isinstance(each, ast.Yield | ast.YieldFrom) for each in nodes):
            for parameter in parameters:
                self.emit(f"check_settled(heap, {parameter})")
            self._yielded = self.let(f"new(heap, {LIST}, 0, 24)")
        self._statements(body)

        is_short = len(self.lines) < _INLINED_LINES
        decorator = "@word_helper" if is_short else "@called_helper"
        decorator = f"@kernel(words({len(parameters) + 1}))" if self._is_recursive else decorator
        return "\n".join(
            [decorator, f"def {self.name}({', '.join(['heap', *parameters])}):", *self.lines, ""]
        )

    def call_inner(self, inner: Inner, arguments: list[str]) -> str:
        outer = self._outer_function or self
        if len(arguments) != len(inner.node.args.args):
            refuse(inner.node)
        lowering = Lowering(self.program, self.function, inner.node, None, outer)
        captured = [f"{'v' if outer is self else 'o'}_{name}" for name in self._captured]
        name = self.program.define((inner.node, outer.name), lowering)
        return self.call_lowered(name, arguments + captured)

    def call_lowered(self, name: str, arguments: Sequence[str]) -> str:
        call = f"{name}({', '.join(['heap', *arguments])})"
        if name != self.name:
            result = self.let(call)
        else:
            self._is_recursive = True
            self.emit("step(heap, 1)")
            result = self.let(call)
            self.emit("step(heap, -1)")
        self._trace()
        return result

    def value(self, node: ast.expr | None) -> str:
        if not isinstance(node, ast.GeneratorExp):
            return super().value(node)
        if any(self._stores[name] > 1 for name in flow.read(node)) and not self._is_returning:
            raise NotCompiledError("this generator reads a variable that changes; make it a list")
        return self.iterator(node)

    def _trace(self) -> None:
        if self.program.is_traced and is_users_file(self._here[0]):
            self.program.places.append(self._here)
            self.emit(f"trace(heap, {len(self.program.places)})")

    def _statements(self, body: Sequence[ast.stmt]) -> None:
        for statement in body:
            self._here = self.function.__code__.co_filename, statement.lineno, node_name(self._node)
            self._is_returning = isinstance(statement, ast.Return)
            with self.program.at(self._here):
                self._trace()
                self._statement(statement)

    def _statement(self, node: ast.stmt) -> None:
        match node:
            case ast.Expr(ast.Yield(value)):
                self.emit(f"gather(heap, {self._yielded}, {self.value(value)})")
            case ast.Expr(ast.YieldFrom(items)):
                self.extend(self._yielded, items)
            case (
                ast.Expr(ast.Constant())
                | ast.Pass()
                | ast.FunctionDef()
                | ast.AnnAssign(value=None)
            ):
                pass
            case ast.Assign([ast.Name(name)], ast.Lambda()) if isinstance(self.scope[name], Known):
                pass
            case ast.Expr(value):
                self.value(value)
            case ast.Assign([ast.Tuple() as target], ast.Tuple(parts)) if not any(
                isinstance(each, ast.Starred) for each in parts
            ):
                self.assign(target, [self.let(self.value(each)) for each in parts])
            case ast.Assign(targets, value):
                result = self.value(value)
                for each in targets:
                    self.assign(each, result)
            case ast.AnnAssign(each, _, value):
                self.assign(each, self.value(value))
            case ast.AugAssign(target, operator, value):
                self._update(target, operator, value)
            case ast.Delete([ast.Subscript(items, index)]) if not isinstance(index, ast.Slice):
                self.emit(f"delete(heap, {self.value(items)}, {self.value(index)})")
            case ast.Return(value):
                result = self.value(value)
                for fence in [each for each in self.fences if each][:1]:
                    self.emit(f"leave_loop(heap, {fence})")
                self.emit(
                    f"return relabel({self._yielded}, {ITERATOR})"
                    if self._yielded
                    else f"return {result}"
                )
            case ast.Raise():
                self.emit("return require(False)")
            case ast.Assert(test):
                self.emit(f"require({self.test(test)})")
            case ast.Break() | ast.Continue():
                if isinstance(node, ast.Break) and self._unbroken[-1]:
                    self.emit(f"{self._unbroken[-1]} = False")
                self.emit(ast.unparse(node))
            case ast.If(test, yes, no):
                with self.block(f"if {self.test(test)}"):
                    self._statements(yes)
                if no:
                    with self.block("else"):
                        self._statements(no)
            case ast.While() | ast.For():
                self._loop(node)
            case _:
                refuse(node)

    def _update(self, target: ast.expr, operator: ast.operator, value: ast.expr) -> None:
        if isinstance(target, ast.Subscript) and not isinstance(target.slice, ast.Slice):
            items, index = self.value(target.value), self.value(target.slice)
            target = ast.Subscript(lowered(items), lowered(index), ast.Store())
        old, change = self.let(self.value(target)), self.consumed(value)
        if isinstance(operator, ast.Add):
            change = self.let(f"addend(heap, {old}, {change})")
        new = self.operate(operator, old, change)
        self.assign(target, self.let(f"update_in_place(heap, {old}, {new})"))

    def _loop(self, node: ast.For | ast.While) -> None:
        unbroken, gathered = self.let("True") if node.orelse else "", self.gathered
        watched = self._watched
        self._unbroken.append(unbroken)
        if isinstance(node, ast.While):
            with self.block("while True"):
                self.emit("step(heap, 0)")
                with self.block(f"if not {self.test(node.test)}"):
                    self.emit("break")
                self._statements(node.body)
        else:
            free = flow.gathering(node, self._carried)
            cursor = self.cursor(node.iter, bool(free))
            if free and cursor.items:
                for name in free.totals:
                    self.emit(f"check_total({cursor.items}, {self.scope[name]})")
                # A container may be gathered into unless an outer loop, maybe over a set, reads it.
                self.gathered = [name for name in free.containers if name not in self._watched]
                own = flow.stored(node)
                self._watched |= {n for n in flow.read(node) if n not in (*free.containers, *own)}
            with self.loop(cursor, "", bool(free)) as item:
                self.assign(node.target, item)
                self._statements(node.body)
        self._unbroken.pop()
        self.gathered, self._watched = gathered, watched
        if node.orelse:
            with self.block(f"if {unbroken}"):
                self._statements(node.orelse)


def node_name(node: ast.FunctionDef | ast.Lambda) -> str:
    return getattr(node, "name", "<lambda>")


def _inner_functions(body: Sequence[ast.stmt]) -> dict[str, ast.FunctionDef | ast.Lambda]:
    """The functions that a body defines by name, each just once."""
    found: dict[str, ast.FunctionDef | ast.Lambda] = {}
    for node in flow.own_nodes(*body):
        match node:
            case ast.FunctionDef(name) as function if name in found or function.decorator_list:
                refuse(node)
            case ast.FunctionDef(name):
                found[name] = node
            case ast.Assign([ast.Name(name)], ast.Lambda() as own) if flow.stored(*body)[name] == 1:
                found[name] = own
    return found
