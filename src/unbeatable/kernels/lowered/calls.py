"""Lowers calls and attributes: of a user's functions and classes, and of Python's own."""

import ast
import dataclasses
import inspect
from abc import abstractmethod
from collections.abc import Callable, Hashable, Mapping, Sequence
from contextlib import ExitStack
from enum import Enum, EnumType
from functools import cached_property
from types import FunctionType, MethodType
from typing import Any, NamedTuple

from unbeatable.core.blame import is_users_file
from unbeatable.core.game import Game, Player
from unbeatable.kernels.lowered import prelude
from unbeatable.kernels.lowered.expressions import Expressions, Known, lowered, refuse
from unbeatable.kernels.lowered.layout import (
    ATOM,
    DICT,
    FROZENSET,
    HEADER,
    ITERATOR,
    LIST,
    NONE,
    SET,
    TEXT,
    TUPLE,
    UNBOUND,
    NotCompiledError,
    field_names,
    head_of,
)
from unbeatable.kernels.lowered.source import fault_of

_CONTAINERS: dict[Any, int] = {tuple: TUPLE, list: LIST, set: SET, frozenset: FROZENSET}
_KINDS = _CONTAINERS | {str: TEXT, dict: DICT}
_CACHED = "_lru_cache_wrapper"


class Inner(NamedTuple):
    """A function that is defined inside the one that is being lowered."""

    node: ast.FunctionDef | ast.Lambda


class Calls(Expressions):
    owner: type | None = None
    """The class of `self`, in a method."""
    myself = ""
    """The lowered name of `self`, if that is never given another value."""
    gathered: Sequence[str] = ()
    """The containers that the open loops only add to."""

    @abstractmethod
    def call_inner(self, inner: Inner, arguments: list[str]) -> str: ...

    @abstractmethod
    def call_lowered(self, name: str, arguments: Sequence[str]) -> str: ...

    def known_call(self, node: ast.Call) -> Known | None:
        match node:
            case ast.Call(function, [ast.Name(name)], []) if self.scope.get(name) == self.myself:
                return Known(self.owner) if self.known(function) == Known(type) else None
        return None

    def call(self, node: ast.Call) -> str:
        function, arguments = node.func, node.args
        if any(each.arg is None for each in node.keywords):
            raise NotCompiledError("** in a call is not compiled; name each argument")
        if self.is_lazy(node):
            return self.iterator(node)
        match function:
            case ast.Lambda(ast.arguments([], names, None, [], _, None, []), body):
                values = [self.value(each) for each in arguments]
                with self.inner_scope({n.arg: v for n, v in zip(names, values, strict=True)}):
                    return self.value(body)
            case ast.Attribute(ast.Name(name), "__class__") if self.scope.get(name) == self.myself:
                return self._call_known(self.owner, node)
            case _ if found := self.known(function):
                return self._call_known(found.value, node)
            case ast.Attribute(receiver, name):
                return self._call_method(receiver, name, node)
        return refuse(node)

    def _call_known(self, callee: Any, node: ast.Call) -> str:
        keywords = {str(each.arg): each.value for each in node.keywords}
        if isinstance(callee, Inner) and not keywords:
            names = callee.node.args.args
            return self.call_inner(callee, self._spread(node.args, len(names)))
        if not isinstance(callee, Hashable):
            refuse(node)
        if callee in _SPECIAL and not any(isinstance(each, ast.Starred) for each in node.args):
            try:
                given = inspect.signature(_SPECIAL[callee]).bind(
                    self, callee, *node.args, **keywords
                )
            except TypeError:
                refuse(node)
            return _SPECIAL[callee](*given.args, **given.kwargs)
        if callee in prelude.ITERATORS:
            items = self._invoke_with(prelude.ITERATORS[callee], [], node)
            return self.let(f"relabel({items}, {ITERATOR})")
        if isinstance(callee, EnumType) and len(node.args) == 1:
            members: Any = callee
            by_value = self.constant({each.value: each for each in members})
            return self.let(f"subscript(heap, {by_value}, {self.value(node.args[0])})")
        if callee in self.program.classes:
            signature = inspect.signature(callee)
            return self._construct(callee, self._bind(signature, [], node))
        if isinstance(callee, type) and callee not in prelude.FUNCTIONS:
            raise NotCompiledError(fault_of(callee) or f"{callee.__name__} is another game's class")
        return self._invoke_with(prelude.FUNCTIONS.get(callee, callee), [], node)

    # Functions.

    def invoke(self, callee: Any, *arguments: str) -> str:
        return self._invoke_with(callee, arguments, ast.Call(lowered(""), [], []))

    def _invoke_with(
        self, callee: Any, first: Sequence[str], node: ast.Call, owner: type | None = None
    ) -> str:
        """Call a function with some lowered arguments, and then those of a call."""
        if isinstance(callee, prelude.Primitive):
            arguments = [*first, *map(self.consumed, node.args)]
            return self.let(f"{callee}(heap, {', '.join(arguments)})")
        if isinstance(callee, MethodType) and isinstance(callee.__self__, type):
            callee, owner, first = callee.__func__, callee.__self__, ["0", *first]
        callee = callee.__wrapped__ if type(callee).__name__ == _CACHED else callee
        is_ours = getattr(callee, "__module__", "") in (prelude.__name__, Game.__module__)
        if not isinstance(callee, FunctionType) or not (
            is_ours or is_users_file(callee.__code__.co_filename)
        ):
            name = getattr(callee, "__name__", type(callee).__name__)
            raise NotCompiledError(f"{name}() is not compiled; write it out with loops and numbers")
        signature = inspect.signature(callee, follow_wrapped=False)
        arguments = list(self._bind(signature, first, node, is_ours).values())
        return self.call_lowered(self.program.name_of(callee, owner), arguments)

    def consumed(self, node: ast.expr) -> str:
        """The value of an argument that is sure to be run through at once, if it is lazy."""
        return self.listed(node) if isinstance(node, ast.GeneratorExp) else self.value(node)

    def _spread(self, arguments: Sequence[ast.expr], length: int) -> list[str]:
        """The values of arguments, of which a starred one makes up this many."""
        values = []
        for each in arguments:
            if isinstance(each, ast.Starred):
                values += self.unpack(self.value(each.value), length - len(arguments) + 1)
            else:
                values.append(self.value(each))
        return values

    def _bind(
        self,
        signature: inspect.Signature,
        first: Sequence[str],
        node: ast.Call,
        eager: bool = False,
    ) -> dict[str, str]:
        """A lowered value for each parameter, in order."""
        parameters, named = signature.parameters.values(), {each.arg for each in node.keywords}
        rest = next((each.name for each in parameters if each.kind is each.VAR_POSITIONAL), None)
        wanted = [p for p in parameters if p.kind <= p.POSITIONAL_OR_KEYWORD]
        given: list[ast.expr] = [*map(lowered, first), *node.args]
        if eager:
            given = [e if isinstance(e, ast.Starred) else lowered(self.consumed(e)) for e in given]
        if rest:
            values = [self.value(each) for each in given[: len(wanted)]]
            others = self.display(TUPLE, given[len(wanted) :])
        else:
            needed = [p for p in wanted if p.default is p.empty and p.name not in named]
            values = self._spread(given, len(needed))
        keywords = {str(each.arg): self.value(each.value) for each in node.keywords}
        try:
            bound = signature.bind(*values, **keywords).arguments
        except TypeError as error:
            raise NotCompiledError(f"this call is not compiled: {error}") from None
        bound |= {rest: others} if rest else {}
        return {p.name: bound.get(p.name) or self.constant(p.default) for p in parameters}

    # Records.

    def _construct(self, kind: type, values: Mapping[str, str]) -> str:
        parts = [values[name] for name in field_names(kind)]
        record = self.made(head_of(kind, self.program.classes), parts)
        if check := getattr(kind, "__post_init__", None):
            self._invoke_with(check, [record], ast.Call(lowered(""), [], []), kind)
        return record

    def _replaced(self, kind: type, record: str, changes: Mapping[str, str]) -> str:
        kept = {name: f"part({record}, {HEADER + at})" for at, name in enumerate(field_names(kind))}
        return self._construct(kind, kept | dict(changes))

    def _by_class(
        self, value: str, kinds: Sequence[type], lower: Callable[[type], str], rest: Any = None
    ) -> str:
        """Branch on a value's class. `rest` lowers the case of a value of none of them."""
        if value == self.myself and self.owner and self.owner in kinds:
            return lower(self.owner)
        if not kinds and rest:
            return str(rest())
        result = self.let("0")
        with ExitStack() as blocks:
            for kind in kinds:
                with self.block(f"if class_of({value}) == {self.program.classes.index(kind) + 1}"):
                    self.emit(f"{result} = {lower(kind)}")
                blocks.enter_context(self.block("else"))
            self.emit(f"{result} = {rest() if rest else 'require(False)'}")
        return result

    def _owners(self, name: str) -> list[type]:
        """The user's classes whose values have a field or a member of this name."""

        def has(kind: type) -> bool:
            if issubclass(kind, Enum):
                return name in ("name", "value") or all(hasattr(each, name) for each in kind)
            return name in field_names(kind) or (hasattr(kind, name) and not hasattr(tuple, name))

        return [kind for kind in self.program.classes if has(kind) or name in vars(kind)]

    def attribute(self, node: ast.Attribute) -> str:
        value, name = self.value(node.value), node.attr

        def lower(kind: type) -> str:
            if issubclass(kind, Enum):
                table = self.constant({each: getattr(each, name) for each in kind})
                return self.let(f"subscript(heap, {table}, {value})")
            if name in field_names(kind):
                return self.let(f"part({value}, {HEADER + field_names(kind).index(name)})")
            member = inspect.getattr_static(kind, name)
            if isinstance(member, property | cached_property):
                getter = member.fget if isinstance(member, property) else member.func
                return self._invoke_with(getter, [value], ast.Call(node, [], []), kind)
            return self.constant(member)

        of_a_player = {"other": f"other(heap, {value})", "value": f"whole({value})"}.get(name)
        if not (kinds := self._owners(name)) and not of_a_player:
            refuse(node)
        return self._by_class(value, kinds, lower, of_a_player and (lambda: self.let(of_a_player)))

    def _call_method(self, receiver: ast.expr, name: str, node: ast.Call) -> str:
        match receiver, name, node.args:
            case ast.Call(ast.Name("super"), []), _, _ if self.owner and self.myself:
                home = self.function.__closure__[0].cell_contents  # type: ignore[index]
                bases = self.owner.__mro__[self.owner.__mro__.index(home) + 1 :]
                member = next((vars(base)[name] for base in bases if name in vars(base)), None)
                return self._invoke_with(member, [self.myself], node, self.owner)
            case ast.Call(function, [number]), "count", [ast.Constant("1")]:
                if self.known(function) == Known(bin):
                    return self.let(f"bit_count(heap, {self.value(number)})")
        value, kinds = self.value(receiver), self._owners(name)
        is_gathered = isinstance(receiver, ast.Name) and receiver.id in self.gathered

        def lower(kind: type) -> str:
            if name == "_replace":
                changes = {str(each.arg): self.value(each.value) for each in node.keywords}
                return self._replaced(kind, value, changes)
            member = inspect.getattr_static(kind, name, None)
            if isinstance(member, staticmethod | classmethod):
                return self._invoke_with(getattr(kind, name), [], node)
            return self._invoke_with(member, [value], node, kind)

        def built_in() -> str:
            if name == "extend" and len(node.args) == 1:
                with self.each(node.args[0]) as item:
                    adding = "gather" if is_gathered else "append"
                    self.emit(f"{adding}(heap, {value}, {self.whole_item(item)})")
            elif name == "sort":
                ordered = self._call_known(sorted, ast.Call(node, [lowered(value)], node.keywords))
                self.emit(f"update_in_place(heap, {value}, {ordered})")
            elif is_gathered:
                adding = prelude.Primitive("gather" if name == "append" else "gather_in_set")
                self._invoke_with(adding, [value], node)
            else:
                return self._invoke_with(prelude.METHODS[name], [value], node)
            return str(NONE)

        is_built_in = name in prelude.METHODS or name in ("extend", "sort")
        if not kinds and not is_built_in:
            raise NotCompiledError(f".{name}() is not compiled; write it out with a loop")
        return self._by_class(value, kinds, lower, is_built_in and built_in)

    # Python's own functions. Each takes the function itself, and then its arguments' nodes.

    def _replace(self, _: Any, record: ast.expr, /, **changes: ast.expr) -> str:
        value = self.value(record)
        values = {name: self.value(each) for name, each in changes.items()}
        kinds = [k for k in self.program.classes if dataclasses.is_dataclass(k)]
        kinds = [kind for kind in kinds if set(changes) <= set(field_names(kind))]
        return self._by_class(value, kinds, lambda kind: self._replaced(kind, value, values))

    def _convert(self, kind: Any, items: ast.expr = ast.Tuple([]), /) -> str:  # noqa: B008
        if kind in (tuple, list):
            return self.listed(items, _CONTAINERS[kind])
        return self.let(f"convert(heap, {self.consumed(items)}, {_CONTAINERS[kind] << 2})")

    def _bool(self, _: Any, value: ast.expr, /) -> str:
        return self.let(f"4 if {self.test(value)} else 0")

    def _any(self, function: Any, items: ast.expr, /) -> str:
        going = self.let("True")
        with self.each(items, going=going) as item:
            self.emit(f"{going} = {'not ' * (function is any)}truth({self.whole_item(item)})")
        return self.let(f"4 if {'not ' * (function is any)}{going} else 0")

    def _sum(self, _: Any, items: ast.expr, /, start: ast.expr = ast.Constant(0)) -> str:  # noqa: B008
        total = self.let(self.value(start))
        with self.each(items, any_order=isinstance(start, ast.Constant)) as item:
            self.emit(f"{total} = add(heap, {total}, {self.whole_item(item)})")
        return total

    def _next(self, _: Any, items: ast.expr, default: ast.expr | None = None, /) -> str:
        match items:
            case ast.Call(function, [inner]) if self.known(function) == Known(iter):
                items = inner
            case ast.Name() | ast.Attribute():
                raise NotCompiledError("next() is compiled only on a generator written inside it")
        going, found = self.let("True"), self.let(self.value(default) if default else str(UNBOUND))
        with self.each(items, False, going) as item:
            self.emit(f"{found}, {going} = {self.whole_item(item)}, False")
        return self.let(f"bound({found})")

    def _extreme(
        self, function: Any, *given: ast.expr, key: Any = None, default: ast.expr | None = None
    ) -> str:
        best, most = self.let(str(UNBOUND)), self.let(str(UNBOUND))

        def consider(value: str) -> None:
            size = self.value(ast.Call(key, [lowered(value)], [])) if key else value
            pair = f"{most}, {size}" if function is max else f"{size}, {most}"
            with self.block(f"if {most} == {UNBOUND} or less(heap, {pair}, 0)"):
                self.emit(f"{best}, {most} = {value}, {size}")

        if len(given) == 1:
            with self.each(given[0], any_order=not key) as item:
                consider(self.whole_item(item))
        else:
            for value in [self.value(each) for each in given]:
                consider(value)
        if default:
            self.emit(f"{best} = {self.value(default)} if {best} == {UNBOUND} else {best}")
        return self.let(f"bound({best})")

    def _sorted(self, _: Any, items: ast.expr, /, *, key: Any = None, reverse: Any = None) -> str:
        values, keys = self.listed(items), str(NONE)
        if key:
            keys = self.made(LIST, [])
            with self.each(lowered(values), any_order=False) as item:
                self.emit(f"push(heap, {keys}, {self.value(ast.Call(key, [lowered(item)], []))})")
        elif not reverse:
            return self.let(f"ascending(heap, {values})")
        return self.invoke(prelude.sorted_by, values, keys, self.value(reverse))

    def _isinstance(self, _: Any, node: ast.expr, kinds: ast.expr, /) -> str:
        value, tests = self.value(node), []
        parts = [each for each in ast.walk(kinds) if isinstance(each, ast.Name | ast.Attribute)]
        for kind in (found and found.value for found in map(self.known, parts)):
            if kind in _KINDS:
                tests.append(f"kind_of({value}) & 15 == {_KINDS[kind]}")
            elif kind is int:
                tests.append(f"not {value} & {ATOM}")
            elif kind in self.program.classes:
                numbers = [n for n, k in enumerate(self.program.classes, 1) if issubclass(k, kind)]
                tests += [f"class_of({value}) == {number}" for number in numbers]
            else:
                refuse(kinds)
        return self.let(f"4 if {' or '.join(tests)} else 0")

    def _player(self, _: Any, number: ast.expr, /) -> str:
        return self.let(f"player(heap, {self.value(number)})")


_SPECIAL: dict[Any, Callable[..., str]] = {
    **dict.fromkeys(_CONTAINERS, Calls._convert),
    **dict.fromkeys((any, all), Calls._any),
    **dict.fromkeys((min, max), Calls._extreme),
    dataclasses.replace: Calls._replace,
    bool: Calls._bool,
    sum: Calls._sum,
    next: Calls._next,
    sorted: Calls._sorted,
    isinstance: Calls._isinstance,
    Player: Calls._player,
}
