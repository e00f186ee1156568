"""What can be told from a bot's Python source without running it, and the draft of an adapter."""

import ast
import re
import warnings
from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import cached_property
from keyword import iskeyword
from pathlib import Path
from threading import Lock

from unbeatable.core.errors import InputError
from unbeatable.games.mnk import TicTacToe
from unbeatable.system.files import python_source

CS50_FUNCTIONS = "player", "actions", "result", "winner", "terminal", "utility", "minimax"
LARGEST_FILE = 20_000_000

_parsing = Lock()
"""Neither the parser nor the warning filters are safe for threads."""

ADAPTER = "adapter.py"
"""How the name of an adapter ends."""

_SEARCHES = "minimax|minmax|negamax|alphabeta"
_WHO = "comp|computer|cpu|ai|bot|agent|engine|machine"
_USUAL_NAMES = (
    rf"(get|make|choose|find)?({_WHO})s?(move|turn|play)|(move|play)({_WHO})",
    r"(get|make|find|choose|pick|select)?(the)?(best|optimal|next)(move|action)",
    r"(choose|pick|select|get|find|decide)(move|action)|bot|ai|agent|choose|decide",
    r"move",
    _SEARCHES,
    r"play",
)
"""For the function that gives a bot's move, the likeliest first; without case or underscores."""

_CLEVER = re.compile(r"(?i)smart|genius|minimax|negamax|perfect|unbeatable|hard|(?-i:AI|Ai)")
_BOARD = re.compile(r"(?i)board|cells|grid|squares")
_NOT_CLEVER = re.compile(r"(?i)human|user|random|easy")

_DRAFT = """\
# {file}
{imports}


def move(board{me}):  # The audit finds out which shape and marks the board needs.
    game = {game}()
    game.{field} = board
    return {player}.{method}({given})"""


def parse_file(path: Path) -> ast.Module:
    if path.stat().st_size > LARGEST_FILE:
        raise InputError(f"a bot's file may have {LARGEST_FILE // 10**6} MB")
    data = python_source(path)
    with _parsing, warnings.catch_warnings(action="ignore"):
        return ast.parse(data, str(path))


def is_cs50(functions: Collection[str]) -> bool:
    """A learner may have renamed one or two of the course's functions."""
    return "minimax" in functions and sum(name in functions for name in CS50_FUNCTIONS) >= 5


def adapter_for(module: str) -> str:
    return re.sub(r"\W", "_", module) + f"_{ADAPTER}"


def _bare(name: str) -> str:
    return name.lower().replace("_", "")


def likeliest_functions(names: Collection[str]) -> list[str]:
    """Those of the names that most suggest a bot's move."""
    for pattern in _USUAL_NAMES:
        if found := [name for name in names if re.fullmatch(pattern, _bare(name))]:
            return found
    return []


class Source:
    def __init__(self, *trees: ast.Module) -> None:
        self.functions = {
            node.name: node
            for tree in reversed(trees)
            for node in tree.body
            if isinstance(node, ast.FunctionDef)
        }
        self._trees = trees
        self.is_readable = bool(trees)

    @cached_property
    def nodes(self) -> list[ast.AST]:
        return [node for tree in self._trees for node in ast.walk(tree)]

    @classmethod
    def of(cls, path: Path) -> "Source":
        """A file that can't be read counts as empty."""
        with suppress(OSError, SyntaxError, ValueError, RecursionError, MemoryError):
            return cls(parse_file(path))
        return cls()

    def defined(self) -> set[str]:
        """The names of its functions and classes."""
        return {n.name for n in self.nodes if isinstance(n, ast.FunctionDef | ast.ClassDef)}

    def imports(self) -> set[str]:
        names = [n.module or "" for n in self.nodes if isinstance(n, ast.ImportFrom)]
        names += [each.name for n in self.nodes if isinstance(n, ast.Import) for each in n.names]
        calls = (n for n in self.nodes if isinstance(n, ast.Call) and n.args)
        named = (n.args[0] for n in calls if getattr(n.func, "id", "") == "import_module")
        names += [str(each.value) for each in named if isinstance(each, ast.Constant)]
        return {name.partition(".")[0] for name in names}

    def moves_by(self, other: "Source") -> bool:
        """Whether its bot calls the search that is all the other has, and asks for no input."""
        theirs = likeliest_functions(other.functions)
        searches = {name for name in theirs if re.fullmatch(_SEARCHES, _bare(name))}
        bots = (self.functions[name] for name in likeliest_functions(self.functions))
        nodes = (node for bot in bots for node in ast.walk(bot))
        used = {getattr(node, "id", None) or getattr(node, "attr", None) for node in nodes}
        return bool(searches & used) and "input" not in used

    def needs(self, function: str) -> int:
        """How many arguments the function must be given."""
        arguments = self.functions[function].args
        return len(arguments.posonlyargs + arguments.args) - len(arguments.defaults)

    def random_callers(self, function: str) -> list[str]:
        """The functions that call this one, but may choose a move at random instead."""
        uses = {
            name: {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
            for name, tree in self.functions.items()
        }
        chance = {"random", "choice", "randint", "randrange"}
        return [
            n for n, used in uses.items() if n != function and function in used and chance & used
        ]

    def reads_a_position(self, function: str | None) -> bool:
        """Whether it seems to take one of our positions, not a board of its own kind."""
        node = self.functions.get(function or "")
        if node is None or not node.args.args:
            return "unbeatable" in self.imports()
        first = node.args.args[0].arg
        used = {
            each.attr
            for each in ast.walk(node)
            if isinstance(each, ast.Attribute) and getattr(each.value, "id", "") == first
        }
        if used:
            return used <= {*dir(TicTacToe)}
        return "unbeatable" in self.imports() and first in ("position", "game", "pos", "p")

    def declared_global(self) -> set[str]:
        return {name for node in self.nodes if isinstance(node, ast.Global) for name in node.names}

    def assigned(self) -> set[str]:
        """The globals that it may set: at the top level, or in a function that declares them."""
        statements = (each for tree in self._trees for each in tree.body)
        code = (each for each in statements if not isinstance(each, ast.FunctionDef | ast.ClassDef))
        names = (node for each in code for node in ast.walk(each) if isinstance(node, ast.Name))
        return {n.id for n in names if isinstance(n.ctx, ast.Store)} | self.declared_global()

    def has_sets_of_text(self) -> bool:
        sets = (node for node in self.nodes if isinstance(node, ast.Set))
        return any(isinstance(getattr(each.elts[0], "value", None), str) for each in sets)

    def numbers_its_cells(self) -> bool:
        """Whether it makes a list such as 1 to 9."""
        counting = r"(list\(|\[(\w+|str\(\w+( \+ 1)?\)) for \w+ in )range\((9|1, 10|0, 9)\)[)\]]"
        written = r"\D*(0\D+)?1\D+2\D+3\D+4\D+5\D+6\D+7\D+8\D+9?\D*"
        values = (n.value for n in self.nodes if isinstance(n, ast.Assign | ast.Return) and n.value)
        lists = (v for v in values if isinstance(v, ast.List | ast.ListComp | ast.Call))
        return any(re.fullmatch(f"{counting}|{written}", ast.unparse(each)) for each in lists)

    def constants(self) -> list[object]:
        return [node.value for node in self.nodes if isinstance(node, ast.Constant)]

    def fillers(self) -> Iterator[object]:
        """The constants that fill a list, as in `[" "] * 9`: what an empty board may be made of."""
        for node in self.nodes:
            match node:
                case ast.BinOp(ast.List([ast.Constant(value)]), ast.Mult()):
                    yield value
                case ast.ListComp(ast.Constant(value)) | ast.DictComp(value=ast.Constant(value)):
                    yield value
                case ast.List(items) | ast.Dict(values=items) if len(items) >= 3:
                    if isinstance(items[0], ast.Constant) and len({*map(ast.dump, items)}) == 1:
                        yield items[0].value

    def compared(self) -> Iterator[object]:
        """The constants that an item of a list is compared with."""
        for node in self.nodes:
            match node:
                case ast.Compare(ast.Subscript(), _, [ast.Constant(value)]):
                    yield value

    def steps(self, name: str) -> set[int]:
        """1 if the code ever adds to this variable, and -1 if it takes from it."""
        signs: dict[type, int] = {ast.Add: 1, ast.Sub: -1}
        return {
            signs[type(node.op)]
            for node in self.nodes
            if isinstance(node, ast.BinOp) and type(node.op) in signs
            if isinstance(node.left, ast.Name) and node.left.id == name
        }

    def prints_7_first(self) -> bool:
        """Whether the first row that it prints is cells 7 to 9, as on a number pad."""
        corners = [
            (node.lineno, node.col_offset, node.slice.value)
            for call in self.nodes
            if isinstance(call, ast.Call) and getattr(call.func, "id", "") == "print"
            for node in ast.walk(call)
            if isinstance(node, ast.Subscript) and isinstance(node.slice, ast.Constant)
            if node.slice.value in (1, 7)
        ]
        return bool(corners) and min(corners, key=lambda corner: corner[:2])[2] == 7


def draft_adapter(module: str, source: Source) -> str:
    classes = [node for node in source.nodes if isinstance(node, ast.ClassDef)]
    boards = [
        (each.name, field) for each in classes for field in _fields(each) if _BOARD.search(field)
    ]
    game, field = next(iter(boards), ("Game", "board"))
    movers = [
        (each, _methods(each)[name])
        for each in classes
        for name in likeliest_functions(_methods(each))[:1]
    ]
    player, method, given = "Player(me)", "get_move", "game"
    if movers:
        kind, found = max(movers[::-1], key=lambda mover: _promise(mover[0].name, game))
        player, method = f"{kind.name}(me)", found.name
        if kind.name == game:
            player, given = "game", "me" if len(found.args.args) > 1 else ""
    names = list(dict.fromkeys([game, game if player == "game" else player[:-4]]))
    return _DRAFT.format(
        file=adapter_for(module),
        imports=_imports(module, names),
        me=", me" if player != "game" or given else "",
        game=game,
        field=field,
        player=player,
        method=method,
        given=given,
    )


def _imports(module: str, names: list[str]) -> str:
    if module.isidentifier() and not iskeyword(module):
        return f"from {module} import {', '.join(names)}"
    lines = (f"{name} = import_module({module!r}).{name}" for name in names)
    return "\n".join(["from importlib import import_module\n", *lines])


def has_member(source: Source, name: str) -> bool:
    """Whether one of its classes has a method or a field of this name."""
    classes = (node for node in source.nodes if isinstance(node, ast.ClassDef))
    return any(name in (*_methods(each), *_fields(each)) for each in classes)


def _promise(name: str, game: str) -> tuple[bool, bool, bool]:
    return not _NOT_CLEVER.search(name), bool(_CLEVER.search(name)), name != game


def _methods(kind: ast.ClassDef) -> dict[str, ast.FunctionDef]:
    return {node.name: node for node in kind.body if isinstance(node, ast.FunctionDef)}


def _fields(kind: ast.ClassDef) -> list[str]:
    return [
        node.attr
        for node in ast.walk(kind)
        if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store)
        if getattr(node.value, "id", "") == "self"
    ]
