"""This module reads two facts from each submission's code, which a teacher should see first.

They are that another submission has the same code, and that the code imports this package.
"""

import ast
import hashlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from unbeatable.audits.hosts.python.source import Source, is_python_name
from unbeatable.audits.submission import Submission
from unbeatable.audits.workspaces.parts import SOURCES, parts_of, text_of

_PACKAGE = "unbeatable"

_FOR_WRITING_RULES = {"Cell", "ChanceGame", "Game", "InputError", "Player", "View"}
"""A teacher's own game imports these names, and none of them can give a move."""


def same_code(submissions: Sequence[Submission]) -> list[tuple[str, ...]]:
    """Return, for each submission, the names of the others whose code is the same as its own."""
    digests, holders = list(map(_digest, submissions)), defaultdict(list)
    for index, digest in enumerate(digests):
        holders[digest].append(index)
    names = [each.label or each.name for each in submissions]
    return [
        tuple(names[other] for other in holders[digest] if digest and other != index)
        for index, digest in enumerate(digests)
    ]


def _digest(submission: Submission) -> bytes | None:
    """Return a digest of a bot's code, without its file names, layout or Python comments."""
    if not (texts := sorted(filter(None, map(_code_in, _files_of(submission))))):
        return None
    return hashlib.sha256(ascii((submission.function, texts)).encode()).digest()


def _files_of(submission: Submission) -> list[Path]:
    if submission.problem or submission.path == Path():
        return []
    parts = (each for each in parts_of(submission.path) if SOURCES.fullmatch(each.suffix))
    return [submission.path, *parts]


def _code_in(path: Path) -> str:
    if not (is_python_name(path) and (source := Source.of(path)).is_readable):
        return " ".join(text_of(path).split())
    for node in source.nodes:
        if isinstance(body := getattr(node, "body", None), list):
            body[:] = [each for each in body if not _is_a_docstring(each)]
    cells = (node for node in source.nodes if isinstance(node, ast.Module))
    try:
        return "".join(ast.dump(statement) for cell in cells for statement in cell.body)
    except (RecursionError, ValueError):  # The code nests too deeply, or has a vast number.
        return text_of(path)


def _is_a_docstring(node: ast.stmt) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def imports_the_engine(submission: Submission) -> bool:
    """Say whether a bot imports more of this package than it takes to write a game's rules."""
    if not is_python_name(submission.path) or submission.problem:
        return False
    names = _imported_names(Source.whole(submission.path))
    ours = (name.split(".") for name in names if name.partition(".")[0] == _PACKAGE)
    return any(len(parts) != 2 or parts[1] not in _FOR_WRITING_RULES for parts in ours)


def _imported_names(source: Source) -> Iterator[str]:
    for node in source.nodes:
        match node:
            case ast.Import(names):
                yield from (each.name for each in names)
            case ast.ImportFrom(str(module), names, 0):
                yield from (f"{module}.{each.name}" for each in names)
            case ast.Call(ast.Name(name) | ast.Attribute(_, name), [ast.Constant(str(module)), *_]):
                if name in ("import_module", "__import__"):
                    yield module
