"""This module reads a bot's Python source, for the hints that can be had without running it."""

import ast
import builtins
import re
import warnings
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from threading import Lock

from unbeatable.audits.conventions.names import SEARCHES, bare, likeliest_functions, reached_from
from unbeatable.audits.hosts.python.notebooks import cells_of
from unbeatable.audits.workspaces.parts import parts_of
from unbeatable.engine.errors import InputError
from unbeatable.games.mnk import TicTacToe
from unbeatable.system.files import python_source

LARGEST_FILE = 20_000_000

_parsing = Lock()
"""Neither the parser nor the warning filters are safe for threads."""

ADAPTER = "adapter.py"
"""The name of an adapter ends with this."""

_FRONTS = {"tkinter", "Tkinter", "customtkinter", "pygame", "turtle", "curses", "ipywidgets"}
_FRONTS |= {"PyQt5", "PyQt6", "PySide2", "PySide6", "kivy", "wx", "pyglet", "arcade", "ursina"}
_FRONTS |= {"streamlit", "gradio", "flet", "textual", "flask", "django", "fastapi"}
"""A file that imports one of these is taken to have a game, whether or not we can play it."""


def is_python_name(path: Path) -> bool:
    return path.suffix.lower() in (".py", ".pyw", ".ipynb")


def parse_cells(path: Path) -> list[ast.Module]:
    """Return the tree of each code cell of a notebook, or the one tree of a plain file."""
    if path.stat().st_size > LARGEST_FILE:
        raise InputError(f"a bot's file may have at most {LARGEST_FILE // 10**6} MB")
    with _parsing, warnings.catch_warnings(action="ignore"):
        if path.suffix.lower() == ".ipynb":
            return cells_of(path)
        return [ast.parse(python_source(path), str(path))]


def adapter_for(module: str) -> str:
    return re.sub(r"\W", "_", module) + f"_{ADAPTER}"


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
        """Return the source of one file. A file that can't be read counts as empty."""
        with suppress(OSError, SyntaxError, ValueError, RecursionError, MemoryError):
            return cls(*parse_cells(path))
        return cls()

    @classmethod
    def whole(cls, path: Path) -> "Source":
        """Return the source of a file, together with that of the files that it imports."""
        paths = path, *(each for each in parts_of(path) if each.suffix == ".py")
        return cls(*(tree for each in paths for tree in cls.of(each)._trees))

    def holds_a_game(self) -> bool:
        """Say whether it asks a person for anything, opens a window or serves a page."""
        return bool(
            {*map(_name_of, self.nodes)} & {"input", "raw_input", "stdin"} or self.has_a_front()
        )

    def has_a_front(self) -> bool:
        """Say whether it imports a library for windows or for pages."""
        return bool(self.imports() & _FRONTS)

    def runs_code(self) -> bool:
        """Say whether it does more, when it is run, than define things."""
        statements = (each for tree in self._trees for each in tree.body)
        code = (each for each in statements if not _defines(each))
        actions = {*self.defined(), *self.unbound_names - {*dir(builtins)}, "input"}
        return any(
            not isinstance(each, ast.Assign) or getattr(node.func, "id", "") in actions
            for each in code
            for node in ast.walk(each)
            if isinstance(node, ast.Call)
        )

    def starts_a_game(self) -> bool:
        return self.runs_code() and self.holds_a_game()

    @cached_property
    def unbound_names(self) -> set[str]:
        """Return the names that it uses but never sets, and so may get from a star import."""
        names = [node for node in self.nodes if isinstance(node, ast.Name)]
        bound = {node.id for node in names if isinstance(node.ctx, ast.Store)} | self.defined()
        bound |= {node.asname or node.name for node in self.nodes if isinstance(node, ast.alias)}
        return {node.id for node in names} - bound

    @cached_property
    def assigned_attributes(self) -> set[str]:
        attributes = (node for node in self.nodes if isinstance(node, ast.Attribute))
        return {node.attr for node in attributes if isinstance(node.ctx, ast.Store)}

    def defined(self) -> set[str]:
        """Return the names of its functions and classes."""
        return {n.name for n in self.nodes if isinstance(n, ast.FunctionDef | ast.ClassDef)}

    def imports(self) -> set[str]:
        names = [n.module or "" for n in self.nodes if isinstance(n, ast.ImportFrom)]
        names += [each.name for n in self.nodes if isinstance(n, ast.Import) for each in n.names]
        calls = (n for n in self.nodes if isinstance(n, ast.Call) and n.args)
        named = (n.args[0] for n in calls if getattr(n.func, "id", "") == "import_module")
        names += [str(each.value) for each in named if isinstance(each, ast.Constant)]
        return {name.partition(".")[0] for name in names}

    def moves_by(self, other: "Source") -> bool:
        """Say whether its bot asks for no input, and calls the search that is all another
        file has.
        """
        theirs = likeliest_functions(other.functions)
        searches = {name for name in theirs if re.fullmatch(SEARCHES, bare(name))}
        bots = (self.functions[name] for name in likeliest_functions(self.functions))
        nodes = (node for bot in bots for node in ast.walk(bot))
        used = {*map(_name_of, nodes)}
        return bool(searches & used) and "input" not in used

    def uses(self) -> dict[str, list[str]]:
        """Return the bot's own functions that each of its functions or methods names.

        Those that all other code names are under the empty name.
        """
        own = {node.name for node in self.nodes if isinstance(node, ast.FunctionDef)}
        uses: dict[str, set[str]] = {"": set()}
        top = (("", each) for tree in self._trees for each in tree.body if not _defines(each))
        inside = ((node.name, node) for node in self.nodes if isinstance(node, ast.FunctionDef))
        for name, code in (*top, *inside):
            uses.setdefault(name, set()).update(own & {*map(_name_of, ast.walk(code))})
        return {name: sorted(used) for name, used in uses.items()}

    def recursive_functions(self) -> set[str]:
        """Return the names of the functions and methods that may call themselves, at any depth."""
        uses = self.uses()
        return {name for name in uses if name in reached_from(uses, name)}

    def has_code(self) -> bool:
        return any(tree.body for tree in self._trees)

    def members(self) -> set[str]:
        """Return the names of the methods and the fields of its classes."""
        classes = [node for node in self.nodes if isinstance(node, ast.ClassDef)]
        methods = {n.name for each in classes for n in each.body if isinstance(n, ast.FunctionDef)}
        return methods | {
            node.attr
            for each in classes
            for node in ast.walk(each)
            if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store)
        }

    def reads_a_position(self, function: str | None) -> bool:
        """Say whether a function seems to take one of our positions, and not a board of its own."""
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
            return used <= {*dir(TicTacToe)} and not used <= self.members()
        return "unbeatable" in self.imports() and first in ("position", "game", "pos", "p")

    def declared_global(self) -> set[str]:
        return {name for node in self.nodes if isinstance(node, ast.Global) for name in node.names}

    def assigned(self) -> set[str]:
        """Return the globals that it may set: at the top level, or in a function that
        declares them.
        """
        statements = (each for tree in self._trees for each in tree.body)
        code = (each for each in statements if not _defines(each))
        names = (node for each in code for node in ast.walk(each) if isinstance(node, ast.Name))
        return {n.id for n in names if isinstance(n.ctx, ast.Store)} | self.declared_global()

    def has_sets_of_text(self) -> bool:
        sets = (node for node in self.nodes if isinstance(node, ast.Set))
        return any(isinstance(getattr(each.elts[0], "value", None), str) for each in sets)

    def numbers_its_cells(self) -> bool:
        """Say whether it makes a list such as 1 to 9."""
        counting = r"(list\(|\[(\w+|str\(\w+( \+ 1)?\)) for \w+ in )range\((9|1, 10|0, 9)\)[)\]]"
        written = r"\D*(0\D+)?1\D+2\D+3\D+4\D+5\D+6\D+7\D+8\D+9?\D*"
        values = (n.value for n in self.nodes if isinstance(n, ast.Assign | ast.Return) and n.value)
        lists = (v for v in values if isinstance(v, ast.List | ast.ListComp | ast.Call))
        return any(re.fullmatch(f"{counting}|{written}", ast.unparse(each)) for each in lists)

    def constants(self) -> list[object]:
        return [node.value for node in self.nodes if isinstance(node, ast.Constant)]

    def fillers(self) -> Iterator[object]:
        """Yield the constants that fill a list, as in `[" "] * 9`, and so may stand in an
        empty cell.
        """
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
        """Yield the constants that an item of a list is compared with."""
        for node in self.nodes:
            match node:
                case ast.Compare(ast.Subscript(), _, [ast.Constant(value)]):
                    yield value

    def steps(self, name: str) -> set[int]:
        """Return a set with 1 if the code ever adds to a variable, and -1 if it takes from that."""
        signs: dict[type, int] = {ast.Add: 1, ast.Sub: -1}
        return {
            signs[type(node.op)]
            for node in self.nodes
            if isinstance(node, ast.BinOp) and type(node.op) in signs
            if isinstance(node.left, ast.Name) and node.left.id == name
        }

    def prints_7_first(self) -> bool:
        """Say whether the first row that it prints is cells 7 to 9, as on a number pad."""
        corners = [
            (node.lineno, node.col_offset, node.slice.value)
            for call in self.nodes
            if isinstance(call, ast.Call) and getattr(call.func, "id", "") == "print"
            for node in ast.walk(call)
            if isinstance(node, ast.Subscript) and isinstance(node.slice, ast.Constant)
            if node.slice.value in (1, 7)
        ]
        return bool(corners) and min(corners, key=lambda corner: corner[:2])[2] == 7


def _defines(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.FunctionDef | ast.ClassDef)


def _name_of(node: ast.AST) -> str | None:
    """Return the name of a variable, or of an attribute, if a node is one of those."""
    return getattr(node, "id", None) or getattr(node, "attr", None)
