"""This module lowers the statements of one function."""

import ast
from collections.abc import Callable, Hashable, Sequence
from functools import partial
from types import FunctionType
from typing import Protocol

from unbeatable.compiler import flow
from unbeatable.compiler.calls import Calls
from unbeatable.compiler.expressions import (
    Context,
    Inner,
    Known,
    check_listed,
    lowered,
    refuse,
)
from unbeatable.compiler.layout import (
    DICT,
    ITERATOR,
    LIST,
    UNBOUND,
    NotCompiledError,
    Place,
)
from unbeatable.engine.blame import is_users_file
from unbeatable.games.user.source import Definition, body_of, name_of, own_nodes

_INLINED_LINES = 40
"""A lowered function is inlined if it has fewer lines than this."""


class ProgramContext(Context, Protocol):
    """A `ProgramContext` is a `Context` that also takes new functions and records refusals."""

    refusals: dict[Place | None, str]
    places: list[Place] | None

    def define(self, key: Hashable, lowering: "Lowering") -> str:
        """Add a function to the generated module unless `key` has one, and return its name."""


class Lowering(Calls):
    """A `Lowering` writes the generated source of one function.

    If it has an `owner`, the function is a method that is specialised for exactly that class.
    """

    program: ProgramContext
    name: str
    _captured: list[str]
    """The inner functions read these variables of the outermost function."""

    def __init__(
        self,
        program: ProgramContext,
        function: FunctionType,
        node: Definition,
        owner: type | None = None,
        takes_class: bool = False,
        outer: "Lowering | None" = None,
    ) -> None:
        super().__init__(program, function)
        self._node, self._outer_function = node, outer
        self.owner, self._takes_class = owner, takes_class
        self._is_users = is_users_file(function.__code__.co_filename)
        self._is_recursive = False
        self._line = node.lineno
        self._yielded = ""
        self._unbroken: list[str] = []
        """This stack has, for each open loop, the variable that a `break` makes false.

        The entry is empty for a loop that has no `else`.
        """

    def text(self) -> str:
        """Lower the function, and return its generated source with its decorator."""
        body = body_of(self._node)
        parameters = self._declare(body)
        if any(isinstance(each, ast.Yield | ast.YieldFrom) for each in own_nodes(*body)):
            if self._outer_function:
                raise NotCompiledError("a generator inside a function is not compiled; move it out")
            for parameter in parameters:
                self.emit(f"freeze(heap, {parameter})")
            self._yielded = self.let(f"new(heap, {LIST}, 0, 24)")
        self._statements(body)

        decorator = "@word_helper" if len(self.lines) < _INLINED_LINES else "@called_helper"
        decorator = f"@kernel(words({len(parameters) + 1}))" if self._is_recursive else decorator
        return "\n".join(
            [decorator, f"def {self.name}({', '.join(['heap', *parameters])}):", *self.lines, ""]
        )

    def _declare(self, body: Sequence[ast.stmt]) -> list[str]:
        """Fill the function's scope, and return the lowered names of its parameters."""
        given, outer, stores = self._node.args, self._outer_function, flow.stored(*body)
        named = (*given.posonlyargs, *given.args, given.vararg, *given.kwonlyargs)
        names = [each.arg for each in named if each]
        if given.kwarg:
            raise NotCompiledError(f"the ** of {name_of(self._node)} is not compiled")
        inner = {} if outer else _inner_functions(body, names)
        own = [*names, *(name for name in stores if name not in (*names, *inner))]

        # An inner function is lifted out, and is passed the outer variables that any of them reads.
        used = {name for each in inner.values() for name in flow.read(each)}
        used -= set(names[:1] if self._takes_class else ())  # Inner functions know the class too.
        self._captured = outer._captured if outer else [name for name in own if name in used]
        parameters = [f"v_{name}" for name in names]
        if outer:
            parameters += [f"o_{name}" for name in self._captured]
            self.checked_on_read |= {f"o_{name}" for name in self._captured}
            self.scope |= {k: v for k, v in outer.scope.maps[-1].items() if isinstance(v, Known)}
            self.scope |= {name: f"o_{name}" for name in self._captured}
        self.scope |= {name: f"v_{name}" for name in own}
        self.scope |= {name: Known(Inner(each)) for name, each in inner.items()}
        has_receiver = bool(given.posonlyargs or given.args) and names[0] not in stores
        if self._takes_class:
            if not has_receiver:
                raise NotCompiledError("a class method must leave its first parameter as it is")
            self.scope[names[0]] = Known(self.owner)
        elif self.owner and has_receiver:
            self.self_name = parameters[0]

        rebound = {each.target.id for each in own_nodes(*body) if isinstance(each, ast.NamedExpr)}
        checked_on_read = flow.possibly_unbound(body, set(names)) | rebound
        self.checked_on_read |= {f"v_{name}" for name in checked_on_read}
        for name in own[len(names) :]:
            if name in checked_on_read | used:
                self.emit(f"v_{name} = {UNBOUND}")
        return parameters

    # These methods write calls of lowered functions.

    def call_inner(self, inner: Inner, arguments: list[str]) -> str:
        outer = self._outer_function or self
        if len(arguments) != len(inner.node.args.args):
            raise NotCompiledError(f"{name_of(inner.node)} must be given each of its arguments")
        lowering = Lowering(self.program, self.function, inner.node, outer=outer)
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

    # These methods find the lines that keep a game from being compiled.

    def _place(self, line: int) -> Place:
        return Place(self.function.__code__.co_filename, line, name_of(self._node))

    def _trace(self) -> None:
        """If the rules are traced, write code that records which of the user's lines is running."""
        if self.program.places is not None and self._is_users:
            self.program.places.append(self._place(self._line))
            self.emit(f"trace(heap, {len(self.program.places)})")

    def attempt(self, node: ast.expr | ast.stmt, lower: Callable[[], str | None]) -> str:
        written = len(self.lines)
        try:
            return lower() or ""
        except NotCompiledError as error:
            if not self._is_users:
                raise
            place = self._place(getattr(node, "lineno", self._line))
            self.program.refusals.setdefault(place, str(error))
        self._look_inside(node)
        del self.lines[written:]
        return self.let("require(False)")

    def _look_inside(self, node: ast.AST) -> None:
        """Lower the parts of a node that is refused, only to find the refusals among them."""
        for part in ast.iter_child_nodes(node):
            if isinstance(node, Definition | ast.comprehension) or hasattr(node, "generators"):
                return
            if isinstance(part, ast.stmt):
                self._statements([part])
            elif isinstance(part, ast.Call | ast.BinOp) and part is not getattr(node, "func", None):
                self.attempt(part, partial(self.consumed, part))
            else:
                self._look_inside(part)

    # These methods lower statements.

    def _statements(self, body: Sequence[ast.stmt]) -> None:
        for statement in body:
            self._line = statement.lineno
            self._trace()
            self.attempt(statement, partial(self._statement, statement))

    def _statement(self, node: ast.stmt) -> None:
        check_listed(node)
        match node:
            case ast.Expr(ast.Yield(value)):
                self.emit(f"push(heap, {self._yielded}, freeze(heap, {self.value(value)}))")
            case ast.Expr(ast.YieldFrom(items)):
                self.extend(self._yielded, lowered(self.let(f"freeze(heap, {self.listed(items)})")))
            case ast.Expr(ast.Constant()) | ast.Pass() | ast.AnnAssign(ast.Name(), value=None):
                pass
            case ast.FunctionDef(name) | ast.Assign([ast.Name(name)], ast.Lambda()):
                if not isinstance(self.scope[name], Known):
                    raise NotCompiledError(
                        f"{name} must be defined once, before it is used, with plain parameters "
                        "and no decorator, and not inside a loop, an if or an inner function"
                    )
            case ast.Expr(value):
                self.value(value)
            case ast.Assign([ast.Tuple() as target], ast.Tuple(parts)) if not any(
                isinstance(each, ast.Starred) for each in parts
            ):
                self.assign(target, [self.let(self.value(each)) for each in parts])
            case ast.Assign([ast.Tuple() as target], value):
                self.assign(target, self.consumed(value))
            case ast.Assign(targets, value):
                result = self.let(self.value(value)) if targets[1:] else self.value(value)
                for each in targets:
                    self.assign(each, result)
            case ast.AnnAssign(ast.Name() as each, _, value):
                self.assign(each, self.value(value))
            case ast.AugAssign(target, operator, value):
                self._update(target, operator, value)
            case ast.Delete([ast.Subscript(items, index)]) if not isinstance(index, ast.Slice):
                held = f"check_kind(heap, {self.value(items)}, {(1 << LIST | 1 << DICT) << 2})"
                self.emit(f"delete(heap, {held}, {self.value(index)})")
            case ast.Return(value) if self._yielded:
                self.value(value)
                self.emit(f"return relabel({self._yielded}, {ITERATOR})")
            case ast.Return(value):
                self.emit(f"return {self._returned(value)}")
            case ast.Raise():
                self.emit("return require(False)")
            case ast.Assert(test):
                if __debug__ or not self._is_users:
                    self.emit(f"require({self.test(test)})")
            case ast.Break() | ast.Continue():
                if isinstance(node, ast.Break) and self._unbroken and self._unbroken[-1]:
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

    def _returned(self, node: ast.expr | None) -> str:
        """Lower the value of a `return`, which may be an iterator or a generator.

        A generator is run at once, and everything that it reads or yields is frozen. The return
        ends the function, so the generator's variables can't be reassigned afterwards. In an inner
        function they could be, so a generator is refused there.
        """
        if node is None or self.known(node):
            return self.value(node)
        if not self.is_generator(node) or self._outer_function:
            return self.iterable(node)
        for name in sorted(flow.read(node) | set(self._captured)):
            if isinstance(variable := self.scope.get(name), str):
                self.emit(f"freeze(heap, {variable})")
        return self.let(f"relabel(freeze(heap, {self.listed(node)}), {ITERATOR})")

    def _update(self, target: ast.expr, operator: ast.operator, value: ast.expr) -> None:
        """Lower an augmented assignment, such as `target += value`."""
        if isinstance(target, ast.Subscript) and not isinstance(target.slice, ast.Slice):
            items, index = self.value(target.value), self.value(target.slice)
            target = ast.Subscript(lowered(items), lowered(index), ast.Store())
        old, change = self.let(self.value(target)), self.value(value)
        if isinstance(operator, ast.Add):
            change = self.let(f"addend(heap, {old}, {change})")
        new = self.operate(operator, old, change)
        self.assign(target, self.let(f"update_in_place(heap, {old}, {new})"))

    def _loop(self, node: ast.For | ast.While) -> None:
        unbroken = self.let("True") if node.orelse else ""
        self._unbroken.append(unbroken)
        try:
            if isinstance(node, ast.While):
                with self.block("while True"):
                    self._trace()
                    self.emit("step(heap, 0)")
                    with self.block(f"if not {self.test(node.test)}"):
                        self.emit("break")
                    self._statements(node.body)
            else:
                with self.loop(self.cursor(node.iter)) as item:
                    self.assign(node.target, item)
                    self._statements(node.body)
        finally:
            self._unbroken.pop()
        if node.orelse:
            with self.block(f"if {unbroken}"):
                self._statements(node.orelse)


def _inner_functions(body: Sequence[ast.stmt], parameters: Sequence[str]) -> dict[str, Definition]:
    """Return the functions that a body is sure to define, just once, before it uses them."""
    found: dict[str, Definition] = {}
    stores, used = flow.stored(*body), set(parameters)
    for statement in body:
        match statement:
            case ast.FunctionDef(name, decorator_list=[]) if stores[name] == 1 and name not in used:
                found[name] = statement
            case ast.Assign([ast.Name(name)], ast.Lambda() as own):
                if stores[name] == 1 and name not in used:
                    found[name] = own
        used |= flow.read(statement)
    return {name: each for name, each in found.items() if _is_plain(each.args)}


def _is_plain(given: ast.arguments) -> bool:
    """Say whether a function has only ordinary parameters, with no defaults, stars or slash."""
    return not any([given.posonlyargs, given.vararg, given.kwonlyargs, given.defaults, given.kwarg])
