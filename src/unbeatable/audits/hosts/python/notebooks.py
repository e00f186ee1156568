"""This module reads a notebook's code cells as Python, without IPython's own commands."""

import ast
import json
import linecache
import re
import textwrap
from pathlib import Path

from unbeatable.engine.errors import InputError

_FOR_ANOTHER_LANGUAGE = re.compile(r"\s*%%(?!time|capture|prun)")

_AS_PYTHON = {
    r"(\s*(?:[\w, ]+= *)?)%time +(.*)": r"\1\2",
    r"(\s*[\w, ]+= *)[!%].*": r"\1[]",
    r"(\s*)(?:[!%?]|(?:pip3?|conda|cd|ls) |[\w.]+\?).*": r"\1pass",
}
"""Each pattern is a line that only IPython understands, with what Python is to run in its place."""


class DamagedError(InputError):
    """This is raised for a file that is named as a notebook, but can't be read as one."""


def cells_of(path: Path) -> list[ast.Module]:
    """Return a notebook's code cells, with their lines numbered on through them all.

    A cell that is not Python is left out, as a person who runs each in turn would pass it by.
    """
    trees, lines, errors = [], list[str](), []
    for cell in _texts_of(path):
        try:
            trees += (
                [] if _FOR_ANOTHER_LANGUAGE.match(cell[0]) else [_parsed(cell, len(lines), path)]
            )
        except SyntaxError as error:
            errors.append(error)
        lines += [f"{line}\n" for line in cell]
    linecache.cache[str(path)] = 0, None, lines, str(path)
    definitions = ast.FunctionDef | ast.ClassDef
    if errors and not any(isinstance(each, definitions) for tree in trees for each in tree.body):
        raise errors[0]
    return trees


def _texts_of(path: Path) -> list[list[str]]:
    try:
        cells = json.loads(path.read_bytes())["cells"]
        texts = ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]
    except (ValueError, LookupError, TypeError):
        message = f"{path.name} is damaged, or is not a notebook; save it again in Jupyter"
        raise DamagedError(message) from None
    return [textwrap.dedent(text.replace("\r", "")).strip("\n").split("\n") for text in texts]


def _parsed(lines: list[str], first: int, path: Path) -> ast.Module:
    """Parse a cell. Only a line that Python refuses is taken for one of IPython's commands."""
    lines = [*lines]
    while True:
        try:
            return ast.parse("\n" * first + "\n".join(lines), str(path))
        except SyntaxError as error:
            at = min(max(0, (error.lineno or 0) - first - 1), len(lines) - 1)
            error.text = lines[at]
            found = ((re.fullmatch(each, lines[at]), plain) for each, plain in _AS_PYTHON.items())
            if not (line := next((each.expand(plain) for each, plain in found if each), "")):
                raise
            lines[at] = line
