"""This module lowers calls of a user's own functions, and uses of a user's own classes."""

import ast
import dataclasses
import inspect
from abc import abstractmethod
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from enum import Enum, EnumType
from functools import cached_property
from types import FunctionType, MethodType
from typing import Any

from unbeatable.compiler import prelude
from unbeatable.compiler.builtins import Builtins
from unbeatable.compiler.classes import fault_of, field_names
from unbeatable.compiler.expressions import ONLY_LOOPED_OVER, Inner, lowered, refuse
from unbeatable.compiler.layout import HEADER, ITERATOR, TUPLE, NotCompiledError, head_of
from unbeatable.compiler.subset import ITERATORS, METHODS, VIEWS
from unbeatable.engine.blame import is_users_file, is_users_module
from unbeatable.engine.game import Game
from unbeatable.games.user.source import CACHED, super_member

_NO_ARGUMENTS = ast.Call(lowered(""), [], [])
_OF_A_PLAYER = {"other": "other", "value": "score_of"}
"""This maps each attribute of a `Player` to the function in `runtime.py` that reads it."""


class Calls(Builtins):
    """This layer of the lowering handles calls, attributes and the construction of records."""

    @abstractmethod
    def call_inner(self, inner: Inner, arguments: list[str]) -> str:
        """Lower a call of a function that is defined inside another function."""

    @abstractmethod
    def call_lowered(self, name: str, arguments: Sequence[str]) -> str:
        """Write a call of the lowered function `name`, and return its result's variable."""

    def call(self, node: ast.Call) -> str:
        _check_stars(node)
        if found := self.known(node.func):
            return self._call_known(found.value, node)
        if isinstance(node.func, ast.Attribute):
            return self._call_method(node.func, node, is_looped_over=False)
        return refuse(node)

    def eager_iterator(self, node: ast.Call) -> str | None:
        _check_stars(node)
        found = self.known(node.func)
        if found and callable(found.value) and found.value in ITERATORS:
            items = self._invoke_with(ITERATORS[found.value], [], node, lower=self.iterable)
            return self.let(f"relabel({items}, {ITERATOR})")
        if not found and isinstance(node.func, ast.Attribute) and node.func.attr in VIEWS:
            return self._call_method(node.func, node, is_looped_over=True)
        return None

    def _call_known(self, callee: Any, node: ast.Call) -> str:
        """Lower a call of a function or class that is known at compile time."""
        if isinstance(callee, Inner) and not node.keywords:
            names = callee.node.args.args
            return self.call_inner(callee, self._spread(node.args, len(names), self.value))
        if callee is dataclasses.replace and len(node.args) == 1:
            kinds = [kind for kind in self.program.classes if dataclasses.is_dataclass(kind)]
            return self._replace(self.value(node.args[0]), kinds, node)
        if callee in self.program.classes and not issubclass(callee, Enum):
            return self._construct(callee, self._bind(inspect.signature(callee), [], node))
        if isinstance(callee, EnumType) and is_users_module(callee.__module__):
            if len(node.args) != 1 or node.keywords:
                refuse(node)
            members: Any = callee
            by_value = self.constant({each._value_: each for each in members})
            return self.let(f"subscript(heap, {by_value}, {self.value(node.args[0])})")
        if isinstance(callee, type) and is_users_module(callee.__module__):
            raise NotCompiledError(fault_of(callee) or f"{callee.__name__} is another game's class")
        if isinstance(callee, prelude.Primitive | FunctionType | MethodType | CACHED):
            return self._invoke_with(callee, [], node)
        return self.call_built_in(callee, node) if callable(callee) else refuse(node)

    # These methods lower calls of functions.

    def invoke(self, callee: Any, *arguments: str) -> str:
        return self._invoke_with(callee, arguments, _NO_ARGUMENTS)

    def _invoke_with(
        self,
        callee: Any,
        first: Sequence[str],
        node: ast.Call,
        owner: type | None = None,
        lower: Callable[[ast.expr], str] | None = None,
    ) -> str:
        """Lower a call of `callee` with the lowered arguments `first`, and then those of `node`."""
        if isinstance(callee, prelude.Primitive):
            return self.let(f"{callee}(heap, {', '.join([*first, *map(self.value, node.args)])})")
        takes_class = isinstance(callee, MethodType) and isinstance(callee.__self__, type)
        if takes_class:
            callee, owner, first = callee.__func__, callee.__self__, ["0", *first]
        if is_cached := isinstance(callee, CACHED):
            callee = callee.__wrapped__
        if not _is_lowered(callee):
            name = getattr(callee, "__name__", type(callee).__name__)
            raise NotCompiledError(f"{name}() is not compiled; write it out with loops and numbers")
        signature = inspect.signature(callee, follow_wrapped=False)
        arguments = list(self._bind(signature, first, node, lower).values())
        for each in arguments if is_cached else ():
            self.emit(f"check_hashable(heap, {each})")
        result = self.call_lowered(self.program.name_of(callee, owner, takes_class), arguments)
        # A cache would give the same object again, with any change that had been made to it.
        return self.let(f"freeze(heap, {result})") if is_cached else result

    def _spread(
        self, arguments: Sequence[ast.expr], length: int, lower: Callable[[ast.expr], str]
    ) -> list[str]:
        """Lower positional arguments. A starred one is unpacked to make `length` in all."""
        values = []
        for each in arguments:
            if isinstance(each, ast.Starred):
                values += self.unpack(self.consumed(each.value), length - len(arguments) + 1)
            else:
                values.append(lower(each))
        return values

    def _bind(
        self,
        signature: inspect.Signature,
        first: Sequence[str],
        node: ast.Call,
        lower: Callable[[ast.expr], str] | None = None,
    ) -> dict[str, str]:
        """Return a lowered value for each parameter, in order."""
        lower = lower or self.value
        parameters, named = signature.parameters.values(), {each.arg for each in node.keywords}
        rest = next((each.name for each in parameters if each.kind is each.VAR_POSITIONAL), None)
        wanted = [p for p in parameters if p.kind <= p.POSITIONAL_OR_KEYWORD]
        given: list[ast.expr] = [*map(lowered, first), *node.args]
        if rest:
            values = [lower(each) for each in given[: len(wanted)]]
            others = self.display(TUPLE, given[len(wanted) :], lower)
        else:
            needed = [p for p in wanted if p.default is p.empty and p.name not in named]
            values = self._spread(given, len(needed), lower)
        keywords = {str(each.arg): self.value(each.value) for each in node.keywords}
        try:
            bound = signature.bind(*values, **keywords).arguments
        except TypeError as error:
            raise NotCompiledError(f"this call is not compiled: {error}") from None
        if rest:
            bound[rest] = others
        for each in parameters:
            if each.name not in bound and type(each.default).__module__ == dataclasses.__name__:
                raise NotCompiledError(f"a default_factory is not compiled; give {each.name}")
        return {p.name: bound.get(p.name) or self.constant(p.default) for p in parameters}

    # These methods handle records, which are dataclasses and named tuples.

    def _construct(self, kind: Any, values: Mapping[str, str]) -> str:
        """Lower the construction of a dataclass or named tuple from the values of its fields."""
        parts = [values[name] for name in field_names(kind)]
        record = self.made(head_of(kind, self.program.classes), parts)
        if dataclasses.is_dataclass(kind) and "__post_init__" in _names_in_init(kind):
            self._call_member(kind, "__post_init__", record, _NO_ARGUMENTS)
        return record

    def _replace(self, record: str, kinds: Sequence[type], node: ast.Call) -> str:
        """Lower a copy of a record with the changes that a call's keywords give."""
        changes = {str(each.arg): self.value(each.value) for each in node.keywords}

        def lower(kind: type) -> str:
            names = enumerate(field_names(kind), HEADER)
            kept = {name: f"part({record}, {at})" for at, name in names}
            return self._construct(kind, kept | changes)

        kinds = [kind for kind in kinds if set(changes) <= set(field_names(kind))]
        return self._by_class(record, kinds, lower) if kinds else refuse(node)

    def _by_class(
        self,
        value: str,
        kinds: Sequence[type],
        lower: Callable[[type], str],
        rest: Callable[[], str] | None = None,
    ) -> str:
        """Write a branch on which of `kinds` is a value's class, and return the result's variable.

        `lower` lowers the branch for one class. `rest` lowers the branch for any other value.
        """
        if value == self.self_name and self.owner and self.owner in kinds:
            return lower(self.owner)
        if not kinds and rest:
            return rest()
        result = self.let("0")
        with ExitStack() as blocks:
            for kind in kinds:
                with self.block(f"if class_of({value}) == {self.program.classes.index(kind) + 1}"):
                    self.emit(f"{result} = {lower(kind)}")
                blocks.enter_context(self.block("else"))
            self.emit(f"{result} = {rest() if rest else 'require(False)'}")
        return result

    def _owners(self, name: str) -> list[type]:
        """List the user's classes whose values have a field or a member of this name."""

        def has(kind: Any) -> bool:
            if issubclass(kind, Enum):
                if name in ("name", "value") or any(name in vars(each) for each in kind):
                    return True
            elif name in field_names(kind):
                return True
            return any(name in vars(base) for base in kind.__mro__ if base is not tuple)

        return list(filter(has, self.program.classes))

    def attribute(self, node: ast.Attribute) -> str:
        value, name = self.value(node.value), node.attr

        def lower(kind: Any) -> str:
            if not issubclass(kind, Enum) and name in field_names(kind):
                return self.let(f"part({value}, {HEADER + field_names(kind).index(name)})")
            member = inspect.getattr_static(kind, name, None)
            if type(member) is property:
                return self._invoke_with(member.fget, [value], _NO_ARGUMENTS, kind)
            if issubclass(kind, Enum):
                if member is None or member is vars(Enum).get(name):
                    table = {each: getattr(each, name) for each in kind if hasattr(each, name)}
                    return self.let(f"subscript(heap, {self.constant(table)}, {value})")
                refuse(node)
            if type(member) is cached_property and kind.__dictoffset__:
                kept = self._invoke_with(member.func, [value], _NO_ARGUMENTS, kind)
                return self.let(f"freeze(heap, {kept})")
            return self.constant(member)

        def of_a_player() -> str:
            return self.let(f"{_OF_A_PLAYER[name]}(heap, {value})")

        if not (kinds := self._owners(name)) and name not in _OF_A_PLAYER:
            refuse(node)
        return self._by_class(value, kinds, lower, of_a_player if name in _OF_A_PLAYER else None)

    # These methods lower calls of methods.

    def _call_method(self, method: ast.Attribute, node: ast.Call, is_looped_over: bool) -> str:
        name = method.attr
        match method.value, node.args:
            case _ if name.startswith("__") and not name.endswith("__"):
                refuse(method)
            case ast.Call(function, [], []), _ if self.names(function, super):
                return self._call_super(name, node)
            case ast.Call(function, [number], []), [ast.Constant("1")] if name == "count":
                if self.names(function, bin) and not node.keywords:
                    return self.let(f"bit_count(heap, {self.value(number)})")
        value, kinds = self.value(method.value), self._owners(name)

        def lower(kind: Any) -> str:
            if issubclass(kind, tuple) and name == "_replace" and not node.args:
                return self._replace(value, [kind], node)
            return self._call_member(kind, name, value, node)

        def built_in() -> str:
            if name in VIEWS and not is_looped_over:
                raise NotCompiledError(ONLY_LOOPED_OVER.format(f".{name}()"))
            result = self.call_built_in_method(value, name, node)
            return self.let(f"relabel({result}, {ITERATOR})") if name in VIEWS else result

        if name == "_replace":
            changed = {each.arg for each in node.keywords}
            kinds = [k for k in kinds if not issubclass(k, tuple) or changed <= {*field_names(k)}]
        may_be_built_in = (name, len(node.args)) in METHODS and not node.keywords
        may_be_built_in &= is_looped_over or name not in VIEWS
        return self._by_class(
            value, kinds, lower, built_in if may_be_built_in or not kinds else None
        )

    def _call_member(self, kind: Any, name: str, value: str, node: ast.Call) -> str:
        """Call a method of a value whose class is known."""
        if issubclass(kind, Enum):
            is_hidden = any(name in vars(each) for each in kind)
        else:
            is_hidden = name in field_names(kind)
        if is_hidden:  # No compiled value can be called.
            return self.let("require(False)")
        member = inspect.getattr_static(kind, name, None)
        if type(member) in (staticmethod, classmethod):
            return self._invoke_with(getattr(kind, name), [], node)
        if not isinstance(member, FunctionType | CACHED):
            raise NotCompiledError(f"{kind.__name__}.{name} is not a plain method")
        return self._invoke_with(member, [value], node, kind)

    def _call_super(self, name: str, node: ast.Call) -> str:
        # Inside a comprehension or a lambda, Python's super() may fail to find the instance.
        if not (self.owner and self.self_name) or len(self.scope.maps) > 1:
            raise NotCompiledError("super() is compiled only in the plain body of a method")
        member = super_member(self.owner, self.outer("__class__"), name)
        if not isinstance(member, FunctionType | CACHED):
            raise NotCompiledError(f"super().{name} is not a plain method")
        return self._invoke_with(member, [self.self_name], node, self.owner)


def _is_lowered(callee: object) -> bool:
    """Say whether the compiler translates this function's source.

    It translates the user's functions, the default methods of `Game`, and our versions of Python's
    built-in functions in `prelude.py`.
    """
    if not isinstance(callee, FunctionType) or hasattr(callee, "__signature__"):
        return False
    is_ours = callee.__globals__.get("__name__") in (prelude.__name__, Game.__module__)
    return is_ours or is_users_file(callee.__code__.co_filename)


def _names_in_init(kind: Any) -> Sequence[str]:
    """Return the attributes and globals to which a class's `__init__` refers."""
    names: Sequence[str] = kind.__init__.__code__.co_names
    return names


def _check_stars(node: ast.Call) -> None:
    """Raise `NotCompiledError` if a call uses `*` or `**` in a way that is not compiled.

    Python may unpack a `*` after it evaluates the keyword arguments, so in a call with a `*` each
    keyword's value must be a constant or a plain name.
    """
    if any(each.arg is None for each in node.keywords):
        raise NotCompiledError("** in a call is not compiled; name each argument")
    if (stars := sum(isinstance(each, ast.Starred) for each in node.args)) > 1:
        raise NotCompiledError("a call with two stars is not compiled; join them in one tuple")
    if stars and not all(isinstance(k.value, ast.Constant | ast.Name) for k in node.keywords):
        raise NotCompiledError("after a * in a call, each keyword must be given a plain name")
