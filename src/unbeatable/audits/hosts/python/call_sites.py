"""This module reads how a game calls its recursive search, to learn arguments such as the depth.

What it reads is only a hint. A call is used once the bot has answered the probes under it.
"""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator

from unbeatable.audits.call_graph import called_under
from unbeatable.audits.conventions.names import whose_mark
from unbeatable.audits.hosts.python.source import Source
from unbeatable.audits.protocol import ANY_DEPTH

Function = ast.FunctionDef

_BY_NAME = {"alpha": "-float('inf')", "beta": "float('inf')", "name": "'bot'"}
_WITH_A_PERSON = {"input", "mainloop", "flip", "blit"}
_BOARD = re.compile(r"(?i)board|state|grid|game|rack|^b$|^brd")
_DEPTH = re.compile(r"(?i)depth|pl(y|ies)$|level|diff|^d$")
_UNKNOWN = "..."

_MOST_FUNCTIONS = 400
_MOST_STEPS = 5
"""A value is followed back through at most this many variables and parameters."""


def calls_of_the_search(source: Source) -> list[list[str]]:
    """Return a list for each place where a game asks for the computer's move.

    The list has the call that the game makes there, and then those that lead on from it to the
    search. The board is written as `board`. Of the values that only the running game knows, a depth
    is written as `ANY_DEPTH`, and any other as `...`.
    """
    if sum(isinstance(node, Function) for node in source.nodes) > _MOST_FUNCTIONS:
        return []
    code = _Code(source)
    found = ([*dict.fromkeys(code.chain(call, function))] for call, function in code.starts())
    chains = {chain[0]: chain for chain in found}
    return [chain for chain in chains.values() if not chains.keys() & chain[1:]]


def classes_for_a_board(source: Source) -> list[str]:
    """Return the names of the classes that may hold a board, and are made with no arguments."""
    classes = (node for node in source.nodes if isinstance(node, ast.ClassDef))
    found = (c for c in classes if (made := _constructor(c)) and not _required(made, is_bound=True))
    return sorted((each.name for each in found), key=lambda name: not _BOARD.search(name))[:3]


class _Code:
    """This indexes a program's functions and calls by name, which is all that links them here."""

    def __init__(self, source: Source) -> None:
        self._globals = source.assigned() | source.imports() | {"float", "np", "inf"}
        self._classes = {n.name: n for n in source.nodes if isinstance(n, ast.ClassDef)}
        self._globals |= {*self._classes}
        self._top_functions = {*source.functions}
        self._owners = {member: each for each in self._classes.values() for member in each.body}
        self._functions = [node for node in source.nodes if isinstance(node, Function)]
        self._homes = {node: each for each in self._functions for node in ast.walk(each)}
        self._calls = [node for node in source.nodes if isinstance(node, ast.Call)]
        self._assignments = [*_assignments_in(source)]
        self._named = defaultdict[str, list[Function]](list)
        for function in self._functions:
            self._named[function.name].append(function)
        callees = {f: {target for _, target in self._calls_in(f)} for f in self._functions}
        reach = {each: called_under(callees, each) for each in self._functions}
        self._recursive = {each for each in reach if self._searches(each, reach)}
        talkers = {self._homes.get(call) for call in self._calls if _name(call) in _WITH_A_PERSON}
        self._recursive -= talkers
        self._leading = self._recursive | {
            each
            for each, under in reach.items()
            if under & self._recursive and not {each, *under} & talkers
        }
        """These functions search, or lead to a search, and never wait for a person."""

    def _targets(self, call: ast.Call) -> list[Function]:
        named = [each for each in self._named.get(_name(call), ()) if each.name[:2] != "__"]
        methods = [each for each in named if each in self._owners]
        if isinstance(call.func, ast.Name):
            return [each for each in named if each not in methods]
        home = self._homes.get(call)
        is_on_self = getattr(getattr(call.func, "value", None), "id", "") == "self"
        own = [
            m for m in methods if is_on_self and home and self._owners[m] is self._owners.get(home)
        ]
        return own or methods or named

    def _calls_in(self, node: ast.AST) -> Iterator[tuple[ast.Call, Function]]:
        calls = (each for each in ast.walk(node) if isinstance(each, ast.Call))
        return ((call, target) for call in calls for target in self._targets(call))

    def _searches(self, function: Function, reach: dict[Function, set[Function]]) -> bool:
        """Say whether a function comes back to itself from inside a loop, as a search does."""
        loops = ast.For | ast.While | ast.ListComp | ast.GeneratorExp
        inside = (self._calls_in(node) for node in ast.walk(function) if isinstance(node, loops))
        return any(function in reach[target] for calls in inside for _, target in calls)

    def starts(self) -> Iterator[tuple[ast.Call, Function]]:
        for call in self._calls:
            if self._homes.get(call) not in self._leading:
                yield from ((call, each) for each in self._targets(call) if each in self._leading)

    def chain(self, call: ast.Call, function: Function, steps: int = _MOST_STEPS) -> Iterator[str]:
        """Yield a call, and those under it for as long as just one of them leads to a search."""
        yield self._written(call, function)
        inner = [] if function in self._recursive else [*self._calls_in(function)]
        below = {self._written(*each): each for each in inner if each[1] in self._leading}
        if len(below) == 1 and steps:
            yield from self.chain(*below.popitem()[1], steps - 1)

    def _written(self, call: ast.Call, function: Function) -> str:
        instance = self._instance(self._owners[function]) if function in self._owners else ""
        return f"{instance}{function.name}({self._arguments(call, function)})"

    def _instance(self, owner: ast.ClassDef) -> str:
        """Return the source that makes an instance as the program does, with a dot after it."""
        constructor = _constructor(owner)
        made = (call for call in self._calls if _name(call) == owner.name)
        ways = {self._arguments(call, constructor) for call in made} if constructor else set()
        if constructor and len(ways) != 1:
            ways = {", ".join(map(_by_name, _required(constructor, is_bound=True)))}
        return f"{owner.name}({''.join(ways)})."

    def _bound(self, call: ast.Call, function: Function) -> list[tuple[str, str, ast.expr]]:
        """Return each argument of a call, after its keyword, if any, and its parameter's name."""
        names = _parameters(function, function in self._owners)
        by_place = [("", name, value) for name, value in zip(names, call.args, strict=False)]
        return by_place + [(f"{k.arg}=", str(k.arg), k.value) for k in call.keywords]

    def _arguments(self, call: ast.Call, function: Function) -> str:
        given = self._bound(call, function)
        boards = (v for _, name, v in given if any(map(_BOARD.search, (ast.unparse(v), name))))
        board = next(boards, None)
        return ", ".join(
            key + ("board" if value is board else self._argument(value, name))
            for key, name, value in given
        )

    def _argument(self, value: ast.expr, parameter: str) -> str:
        """Return an argument's source. A depth in a global counts only if it is always the same."""
        written = self._value(value)
        if _DEPTH.search(parameter) and written.isidentifier():
            values = [new for old, new in self._assignments if ast.unparse(old) == written]
            known = {self._value(each) for each in values}
            written = known.pop() if len(known) == 1 else ""
        return written or _by_name(parameter)

    def _value(self, value: ast.expr, steps: int = _MOST_STEPS) -> str:
        """Return the source of the one value that an expression can have, or "" if it has more."""
        home = self._homes.get(value)
        local = {*_parameters(home, is_bound=False)} if home else set()
        names = {node.id for node in ast.walk(value) if isinstance(node, ast.Name)}
        known = (
            self._globals | self._top_functions if isinstance(value, ast.Name) else self._globals
        )
        if names <= known - local:
            return ast.unparse(value)
        origins = {self._value(each, steps - 1) for each in self._origins(value) if steps}
        return origins.pop() if len(origins) == 1 else ""

    def _origins(self, value: ast.expr) -> Iterator[ast.expr]:
        """Yield all that is ever put in a field, a local variable or a parameter."""
        home = self._homes.get(value)
        for target, new in self._assignments:
            match value, target:
                case ast.Attribute(attr=read), ast.Attribute(attr=written) if read == written:
                    yield new
                case ast.Name(read), ast.Name(written) if read == written:
                    yield from [new] if self._homes.get(new) is home else []
        if not (home and isinstance(value, ast.Name) and value.id in _parameters(home, False)):
            return
        owner = self._owners.get(home) if home.name == "__init__" else None
        names = reversed(_parameters(home, is_bound=False))
        default = dict(zip(names, reversed(home.args.defaults), strict=False)).get(value.id)
        for call in self._calls:
            if _name(call) == owner.name if owner else home in self._targets(call):
                given = {name: each for _, name, each in self._bound(call, home)}
                yield given.get(value.id) or default or value


def _assignments_in(source: Source) -> Iterator[tuple[ast.expr, ast.expr]]:
    """Yield each target with the value that it is given. One that is counted up has two."""
    for node in source.nodes:
        match node:
            case ast.Assign([ast.Tuple(targets)], ast.Tuple(values)):
                yield from zip(targets, values, strict=False)
            case ast.Assign([target, *_], value) | ast.AnnAssign(target, _, ast.expr() as value):
                yield target, value
            case ast.AugAssign(target):
                yield target, ast.Name("unknown")


def _name(call: ast.Call) -> str:
    return str(getattr(call.func, "id", "") or getattr(call.func, "attr", ""))


def _constructor(owner: ast.ClassDef) -> Function | None:
    return next((f for f in owner.body if isinstance(f, Function) and f.name == "__init__"), None)


def _parameters(function: Function, is_bound: bool) -> list[str]:
    """Return the names of a function's parameters. A method that `is_bound` has no `self`."""
    is_static = any(ast.unparse(each) == "staticmethod" for each in function.decorator_list)
    return [each.arg for each in function.args.args][is_bound and not is_static :]


def _required(function: Function, is_bound: bool) -> list[str]:
    names = _parameters(function, is_bound)
    return names[: len(names) - len(function.args.defaults)]


def _by_name(parameter: str) -> str:
    """Return the argument that a parameter's name calls for, where its value is not known."""
    if _DEPTH.search(parameter):
        return ANY_DEPTH
    if whose := whose_mark(parameter):
        return "you" if whose == "you" else "me"
    return "board" if _BOARD.search(parameter) else _BY_NAME.get(parameter, _UNKNOWN)
