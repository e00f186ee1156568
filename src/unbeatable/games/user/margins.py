"""`may_have_margins` reads a game's source, to see whether `outcome` can give only -1, 0 or 1.

A game that sets no `max_score` may have margins, and a search must then prove that none can be
forced. Reading the source spares most games that proof. A value is called *small* here if it is
None, -1, 0 or 1. Only the few forms of expression in `_Function.is_small` count as small, so code
that can't be followed is assumed to have margins.
"""

import ast
import dis
import gc
import inspect
import sys
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import fields
from functools import partial
from types import CodeType, FunctionType, MethodType, SimpleNamespace
from typing import Any

from unbeatable.engine.blame import is_users_module
from unbeatable.engine.game import Game, Player, is_built_in, overrides
from unbeatable.games.user.source import (
    CACHED,
    Definition,
    body_of,
    file_of,
    outer_names,
    own_nodes,
    source_of,
    super_member,
)

_LOOK_UPS = {"getattr", "globals", "vars", "eval", "exec", "modules", "import_module", "__import__"}
_LOOK_UPS |= {"__subclasses__", "make_dataclass"}
"""With one of these, code may find or make a class whose name is not written in its source."""

_MAX_CALL_DEPTH = 12
"""A chain of calls is followed this deep. A deeper one, such as a recursion, is not small."""


def may_have_margins(position: Game[Any]) -> bool:
    """Say whether a game that sets no `max_score` might still be won by more than 1."""
    if is_built_in(position) or overrides(position, "max_score"):
        return False
    kinds = _classes_in_play(position)
    return kinds is None or not all(
        _gives_small(inspect.getattr_static(kind, "outcome"), kind, [False], 0) for kind in kinds
    )


def _classes_in_play(position: Game[Any]) -> list[type] | None:
    """Return a game's class and every other game class that it refers to.

    `play` might return a position of any of them. Return None if they can't all be known, because
    the rules import, define or look up something as they run.
    """
    start, reached = type(position), dict[int, Any]()
    pending: list[Any] = [start, *(getattr(position, each.name) for each in fields(position))]
    for thing in pending:
        if id(thing) not in reached:
            reached[id(thing)] = thing
            if _is_users_code(thing) and _may_find_a_class(getattr(thing, "__code__", None)):
                return None
            pending += _named_by(thing)
    games = (each for each in reached.values() if isinstance(each, type) and Game in each.__mro__)
    # The contract forbids `play` to return a base class.
    return [start, *(kind for kind in games if kind not in start.__mro__)]


def _named_by(thing: Any) -> Iterable[Any]:
    """Return the objects that a container, or a user's class or function, refers to directly."""
    if isinstance(thing, dict):
        return thing.values()
    if isinstance(thing, tuple | list | set | frozenset):
        return thing
    if isinstance(thing, property):
        return [thing.fget]
    if isinstance(thing, CACHED | staticmethod | classmethod):
        return [thing.__wrapped__]
    if isinstance(thing, partial | MethodType | SimpleNamespace | deque) or _is_users_code(
        type(thing)
    ):
        return gc.get_referents(thing)
    if not _is_users_code(thing):
        return ()
    if isinstance(thing, type):
        return [each for base in thing.__mro__ for each in vars(base).values()]
    names, outer = set(_names_in(thing.__code__)), outer_names(thing)
    named = [outer[name] for name in (*names, *thing.__code__.co_freevars) if name in outer]
    modules = [vars(each) for each in named if inspect.ismodule(each)]
    named += [*(thing.__defaults__ or ()), thing.__kwdefaults__]
    return named + [home[name] for home in modules for name in names if name in home]


def _is_users_code(thing: Any) -> bool:
    return isinstance(thing, type | FunctionType) and is_users_module(str(thing.__module__))


def _may_find_a_class(code: CodeType | None) -> bool:
    """Say whether a function may come by a class that none of its names stands for yet."""
    return code is not None and (
        not _LOOK_UPS.isdisjoint(code.co_names)
        or any(
            step.opname == "LOAD_BUILD_CLASS"
            or (step.opname == "IMPORT_NAME" and step.argval not in sys.stdlib_module_names)
            for step in dis.get_instructions(code)
        )
        or any(_may_find_a_class(each) for each in code.co_consts if isinstance(each, CodeType))
    )


def _names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _names_in(inner)


def _gives_small(function: object, owner: type | None, given: list[bool], depth: int) -> bool:
    """Say whether a function is sure to return only None, -1, 0 or 1.

    `given` says which of its positional arguments are known to be such values. For a method of a
    game, `owner` is the position's class.
    """
    function = function.__wrapped__ if isinstance(function, CACHED) else function
    if depth > _MAX_CALL_DEPTH or not isinstance(function, FunctionType):
        return False
    node = source_of(function)
    return bool(node and _Function(function, node, owner, given, depth).returns_small())


def _is_small(value: object) -> bool:
    return value is None or (type(value) in (int, bool, Player) and value in (-1, 0, 1))


class _Function:
    """This class works out whether one call of a function returns a small value.

    A value is *small* if it is None, -1, 0 or 1.
    """

    def __init__(
        self,
        function: FunctionType,
        node: Definition,
        owner: type | None,
        given: list[bool],
        depth: int,
    ) -> None:
        """Prepare to analyse a call, in which `given` says which positional arguments are small.

        `owner` is the class of the position, if a position is the function's first argument.
        """
        self._function, self._node, self._owner, self._depth = function, node, owner, depth
        self._nodes = list(own_nodes(*body_of(node)))
        names = [each.arg for each in (*node.args.posonlyargs, *node.args.args)]
        self._given = dict(zip(names, given, strict=False))
        self._self_name = names[0] if owner and names and not self._stores(names[0]) else None
        """This names the parameter that holds the position, such as `self`. It may be None."""
        self._assumed: set[str] = set()
        """These variables are being checked. Each counts as small inside its own definition."""

    def returns_small(self) -> bool:
        """Say whether every `return` of the function is sure to give a small value."""
        unfollowed = ast.Yield, ast.YieldFrom, ast.Nonlocal, ast.Global, ast.Match, ast.ClassDef
        if any(isinstance(each, unfollowed) for each in ast.walk(self._node)):
            return False
        returns = (each.value for each in self._nodes if isinstance(each, ast.Return))
        return all(map(self.is_small, returns))

    def is_small(self, node: ast.expr | None) -> bool:
        """Say whether an expression in the function is sure to be None, -1, 0 or 1."""
        match node:
            case None | ast.Compare() | ast.UnaryOp(ast.Not()):
                return True
            case ast.BinOp(ast.Compare(), ast.Sub(), ast.Compare()):
                return True
            case ast.Constant(value):
                return _is_small(value)
            case ast.UnaryOp(ast.USub() | ast.UAdd(), one) | ast.NamedExpr(_, one):
                return self.is_small(one)
            case ast.IfExp(_, one, other) | ast.BinOp(one, ast.Mult(), other):
                return self.is_small(one) and self.is_small(other)
            case ast.BoolOp(_, values):
                return all(map(self.is_small, values))
            case ast.Subscript(table):
                return self._holds_small(table, is_looked_up=True)
            case ast.Name(name) if self._is_local(name):
                return self._is_small_variable(name)
            case ast.Attribute(ast.Name(self._self_name), name) if self._owner:
                member = self._member(name)
                if isinstance(member, property):
                    return _gives_small(member.fget, self._owner, [False], self._depth + 1)
                return name == "turn"
            case ast.Attribute(player, "other" | "value"):
                return self.is_small(player)
            case ast.Call():
                return self._is_small_call(node)
        return _is_small(self._constant(node))

    def _is_small_call(self, node: ast.Call) -> bool:
        if any(isinstance(each, ast.Starred) for each in node.args):
            return False
        callee, given = self._constant(node.func), list(map(self.is_small, node.args))
        if callee is Player:
            return True
        if callee is int or callee is abs:
            return given == [True] and not node.keywords
        match node.func:
            case ast.Attribute(ast.Name(self._self_name), name) if self._owner:
                callee = self._member(name)
            case ast.Attribute(ast.Call(function, []), name) if self._constant(function) is super:
                if not (self._owner and self._self_name):
                    return False
                callee = super_member(self._owner, self._constant(ast.Name("__class__")), name)
            case ast.Attribute(table, "get") if self._holds_small(table, is_looked_up=True):
                return all(given[1:])
            case _:
                return _gives_small(callee, None, given, self._depth + 1)
        return _gives_small(callee, self._owner, [False, *given], self._depth + 1)

    def _holds_small(self, node: ast.expr, is_looked_up: bool) -> bool:
        """Say whether a container gives only small values.

        With `is_looked_up` the values come from indexing it, and otherwise from a loop over it.
        """
        if isinstance(node, ast.Tuple | ast.List):
            return all(not isinstance(e, ast.Starred) and self.is_small(e) for e in node.elts)
        if isinstance(node, ast.Dict):
            return is_looked_up and all(node.keys) and all(map(self.is_small, node.values))
        table: Any = self._constant(node)
        if type(table) is dict and is_looked_up:
            table = tuple(table.values())
        return table is Player or (type(table) in (tuple, list) and all(map(_is_small, table)))

    def _is_small_variable(self, name: str) -> bool:
        """Say whether a local variable gets a small value in every place that sets it."""
        if name in self._assumed:
            return True
        self._assumed.add(name)
        small = 0
        for node in self._nodes:
            match node:
                case ast.Assign([ast.Name(set_)], value) | ast.NamedExpr(ast.Name(set_), value):
                    small += set_ == name and self.is_small(value)
                case ast.AnnAssign(ast.Name(set_), _, given):
                    small += set_ == name and self.is_small(given)
                case ast.For(ast.Name(set_), items):
                    small += set_ == name and self._holds_small(items, is_looked_up=False)
        self._assumed.remove(name)
        parameters = {each.arg for each in ast.walk(self._node.args) if isinstance(each, ast.arg)}
        return small == self._stores(name) and self._given.get(name, name not in parameters)

    def _stores(self, name: str) -> int:
        """Count the places that set a variable, in any way."""

        def sets(node: ast.AST) -> bool:
            if isinstance(node, ast.Name):
                return node.id == name and not isinstance(node.ctx, ast.Load)
            return name in (getattr(node, "name", None), getattr(node, "asname", None))

        return sum(map(sets, self._nodes))

    def _is_local(self, name: str) -> bool:
        code = self._function.__code__
        return name in (*code.co_varnames, *code.co_cellvars)

    def _member(self, name: str) -> object:
        """Return the named member of the position's class, or None for a field or no member."""
        owner: Any = self._owner
        is_a_field = any(each.name == name for each in fields(owner))
        return None if is_a_field else inspect.getattr_static(owner, name, None)

    def _constant(self, node: ast.expr) -> object:
        """Return the value of a `Player` member or an unchanging global, or else `...`."""
        match node:
            case ast.Name(name) if not self._is_local(name):
                value = outer_names(self._function).get(name, ...)
                is_fixed = callable(value) or _is_fixed(name, file_of(self._function), value)
                return value if is_fixed else ...
            case ast.Attribute(owner, name) if self._constant(owner) is Player:
                return Player.__members__.get(name, ...)
        return ...


def _is_fixed(name: str, file: ast.Module, value: object) -> bool:
    """Say whether a global is sure to keep its value.

    No function of the file may assign to it. A dict or a list must also be set only once, and be
    used only in ways that can't change it.
    """
    uses = looks = sets = 0
    for node in ast.walk(file):
        match node:
            case ast.Global(names) | ast.Nonlocal(names) if name in names:
                return False
            case ast.Name(used, context):
                uses += used == name and isinstance(context, ast.Load)
                sets += used == name and isinstance(context, ast.Store)
            case ast.Subscript(ast.Name(used), _, ast.Load()) | ast.comprehension(
                _, ast.Name(used)
            ):
                looks += used == name
            case ast.Attribute(ast.Name(used), "get" | "items" | "keys" | "values"):
                looks += used == name
            case ast.Compare(_, [ast.In() | ast.NotIn()], [ast.Name(used)]):
                looks += used == name
    return not isinstance(value, dict | list) or (sets == 1 and uses == looks)
