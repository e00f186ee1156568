"""What can be told from a bot's Python source without running it."""

import ast
import builtins
import json
import linecache
import re
import textwrap
import warnings
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from threading import Lock

from unbeatable.engine.errors import InputError
from unbeatable.games.mnk import TicTacToe
from unbeatable.system.files import python_source

CS50_FUNCTIONS = "player", "actions", "result", "winner", "terminal", "utility", "minimax"
LARGEST_FILE = 20_000_000

_parsing = Lock()
"""Neither the parser nor the warning filters are safe for threads."""

ADAPTER = "adapter.py"
"""How the name of an adapter ends."""

_WINDOWS = "tkinter", "customtkinter", "pygame", "turtle"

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


def parse_file(path: Path) -> ast.Module:
    return ast.Module([statement for cell in parse_cells(path) for statement in cell.body], [])


def parse_cells(path: Path) -> list[ast.Module]:
    """A notebook's code cells, with their lines numbered on through them all; or a whole file.

    A cell that is not Python is left out, as a person who runs each in turn would pass it by.
    """
    if path.stat().st_size > LARGEST_FILE:
        raise InputError(f"a bot's file may have {LARGEST_FILE // 10**6} MB")
    with _parsing, warnings.catch_warnings(action="ignore"):
        if path.suffix.lower() != ".ipynb":
            return [ast.parse(python_source(path), str(path))]
        trees, lines, errors = [], list[str](), []
        for cell in _code_cells(path):
            try:
                trees.append(ast.parse("\n" * len(lines) + cell, str(path)))
            except SyntaxError as error:
                error.text = cell.split("\n")[(error.lineno or 1) - 1 - len(lines)]
                errors.append(error)
            lines += [f"{line}\n" for line in cell.split("\n")]
    linecache.cache[str(path)] = 0, None, lines, str(path)
    if errors and not Source(*trees).defined():
        raise errors[0]
    return trees


def _code_cells(path: Path) -> list[str]:
    """Without IPython's own commands."""
    try:
        cells = json.loads(path.read_bytes())["cells"]
        texts = ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]
    except (ValueError, LookupError, TypeError):
        raise InputError(
            f"{path.name} is damaged, or no notebook; save it again in Jupyter"
        ) from None
    plain = (textwrap.dedent(text.replace("\r", "")) for text in texts)
    return [re.sub(r"(?m)^( *)(%%?|!)[A-Za-z].*", r"\1pass", text) for text in plain]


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

    @classmethod
    def joined(cls, paths: Iterable[Path]) -> "Source":
        return cls(*(tree for path in paths for tree in cls.of(path)._trees))

    def holds_a_game(self) -> bool:
        """Whether it asks a person for anything, or opens a window."""
        used = {getattr(node, "id", None) or getattr(node, "attr", None) for node in self.nodes}
        return bool(used & {"input", "stdin"} or self.imports() & {*_WINDOWS})

    def runs_code(self) -> bool:
        """Whether it does more, when it is run, than define things."""
        statements = (each for tree in self._trees for each in tree.body)
        code = (each for each in statements if not isinstance(each, ast.FunctionDef | ast.ClassDef))
        actions = {*self.defined(), *self.unbound_names() - {*dir(builtins)}, "input"}
        return any(
            not isinstance(each, ast.Assign) or getattr(node.func, "id", "") in actions
            for each in code
            for node in ast.walk(each)
            if isinstance(node, ast.Call)
        )

    def starts_a_game(self) -> bool:
        return self.runs_code() and self.holds_a_game()

    def unbound_names(self) -> set[str]:
        """Those that it uses but never sets, and so may get from a star import."""
        names = [node for node in self.nodes if isinstance(node, ast.Name)]
        bound = {node.id for node in names if isinstance(node.ctx, ast.Store)} | self.defined()
        bound |= {node.asname or node.name for node in self.nodes if isinstance(node, ast.alias)}
        return {node.id for node in names} - bound

    def assigned_attributes(self) -> set[str]:
        attributes = (node for node in self.nodes if isinstance(node, ast.Attribute))
        return {node.attr for node in attributes if isinstance(node.ctx, ast.Store)}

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
        uses = {name or "its top level": used for name, used in self._uses.items()}
        chance = {"random", "choice", "randint", "randrange"}
        return [
            n for n, used in uses.items() if n != function and function in used and chance & used
        ]

    @cached_property
    def _uses(self) -> dict[str, set[str]]:
        """The names that each function uses. Those of all other code are under the empty name."""
        uses: dict[str, set[str]] = {"": set()}
        for statement in (each for tree in self._trees for each in tree.body):
            name = statement.name if isinstance(statement, ast.FunctionDef) else ""
            names = (node.id for node in ast.walk(statement) if isinstance(node, ast.Name))
            uses.setdefault(name, set()).update(names)
        return uses

    def _reached_from(self, *names: str) -> set[str]:
        found = list(names)
        for name in found:
            found += self._uses.get(name, set()) - {*found}
        return {*found}

    def rivals_of(self, function: str) -> list[str]:
        """The functions with a bot's name that it neither calls nor is called by."""
        related = self._reached_from(function)
        others = (n for n in self.functions if n not in related and likeliest_functions([n]))
        return [name for name in others if function not in self._reached_from(name)]

    def gets_all_moves_from(self, function: str) -> bool:
        """Whether its game uses this function, and neither chance nor another in its place."""
        used = self._reached_from("")
        is_rivalled = self.random_callers(function) or used & {*self.rivals_of(function)}
        return function in used and not is_rivalled and "input" not in self._reached_from(function)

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
            return used <= {*dir(TicTacToe)} and not all(has_member(self, name) for name in used)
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


def has_member(source: Source, name: str) -> bool:
    """Whether one of its classes has a method or a field of this name."""
    classes = (node for node in source.nodes if isinstance(node, ast.ClassDef))
    return any(name in (*_methods(each), *_fields(each)) for each in classes)


def _methods(kind: ast.ClassDef) -> dict[str, ast.FunctionDef]:
    return {node.name: node for node in kind.body if isinstance(node, ast.FunctionDef)}


def _fields(kind: ast.ClassDef) -> list[str]:
    return [
        node.attr
        for node in ast.walk(kind)
        if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store)
        if getattr(node.value, "id", "") == "self"
    ]
