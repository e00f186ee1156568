"""This module tells an error of a Python bot's own from a fact about the machine that runs it."""

import platform
import re
import sys
from pathlib import Path
from traceback import walk_tb
from types import ModuleType

from unbeatable.audits.hosts.python.notebooks import DamagedError
from unbeatable.audits.own_files import is_own_file
from unbeatable.engine.blame import message_of

_IN_PYTHON_2 = re.compile(
    r"""^\s*(.*:\s*)?(print|exec)\b\s*[^\s(=]|^\s*except\s+[\w.]+\s*,|^\s*raise\s+\w+\s*,|<>|`.+`"""
    r"""|\bur["']|\b0\d+L?\b|\b\d+L\b|\bdef \w+\(.*\(\w+,|\blambda\s*\("""
)
_NAMES_OF_PYTHON_2 = {"raw_input", "xrange", "unicode", "reduce", "cmp", "long", "basestring"}
_NAMES_OF_PYTHON_2 |= {"has_key", "iteritems", "itervalues", "iterkeys"}
_MODULES_OF_PYTHON_2 = {"Tkinter", "tkMessageBox", "tkFont", "cPickle", "Queue", "StringIO"}

_NEWER_SYNTAX = re.compile(r"""\b[rR]?[fFt][rR]?["']|^\s*type \w+.*=|^\s*(def|class) \w+\[""")
"""Python 3.12 and later take f-strings, aliases and type parameters that this one may refuse."""

_ON_ANOTHER_MACHINE = re.compile(r"\\|^[A-Za-z]:|^/(home|Users|content)/")
_ALLOWED_BEFORE = re.compile(
    r"only 0-dimensional arrays|inhomogeneous shape|removed in (the )?NumPy"
    r"|Population must be a seq"
)
"""Python and NumPy give these messages for code that their earlier versions ran."""

_MAGIC = re.compile(r"\s*(\w+ *= *)?[!%]")

_PYTHON_2 = (
    "it is written in Python 2, and the audit runs Python 3. With Python 2 installed, run:\n"
    'unbeatable audit --program "python2 {}" {file}'
)


def obstacle_in(error: BaseException, path: Path) -> str:
    """Say how this machine may have caused a bot's error, or return "" if the error is its own."""
    version, name = platform.python_version(), getattr(error, "name", None)
    if isinstance(error, DamagedError):
        return f"its {error}"
    if isinstance(error, TabError) or name in _NAMES_OF_PYTHON_2 | _MODULES_OF_PYTHON_2:
        return _PYTHON_2
    if isinstance(error, SyntaxError):
        return _in_the_syntax(error.text or "", error.msg, version)
    if sys.platform == "emscripten" and (need := _missing_in_the_app(error)):
        return (
            f"it needs {need}, and the app has only Python's standard library, with no windows, "
            "threads or processes. Audit it in a terminal, with `unbeatable audit`."
        )
    if isinstance(error, ModuleNotFoundError):
        return (
            f"it needs {name or error!r}, which is not installed here. Install that, or put its "
            "file beside the bot, and audit it again."
        )
    if isinstance(error, ImportError) and not is_own_file(error.path):
        return f"one of its imports fails here, in Python {version}. Audit it where it runs."
    owner = getattr(error, "obj", None)
    if isinstance(owner, ModuleType) and not is_own_file(getattr(owner, "__file__", None)):
        return (
            f"it uses {owner.__name__}.{name}, which Python {version} lacks here. If that is not a "
            "slip, audit it with the Python and the packages that it was written for."
        )
    if isinstance(error, FileNotFoundError) and _ON_ANOTHER_MACHINE.search(str(error.filename)):
        return "it names a file by its path on another machine. Mend that path, and audit it again."
    if type(error) is NameError and path.suffix.lower() == ".ipynb":
        return (
            f"its notebook uses {name} before any cell that could be run here has set it. Make it "
            "run from top to bottom, and audit it again."
        )
    if _ALLOWED_BEFORE.search(message_of(error)):
        return (
            "it does something that only earlier versions of Python or NumPy allow. Audit it with "
            "the Python and the packages that it was written for."
        )
    files = [frame.f_code.co_filename for frame, _ in walk_tb(error.__traceback__)]
    if files and "-packages" in files[-1] and type(error) in (RuntimeError, OSError):
        return "a library that it uses fails here, outside the setting that the library expects."
    if isinstance(error, TypeError) and _has_a_line_for_python_2(path):
        return _PYTHON_2
    return ""


def _missing_in_the_app(error: BaseException) -> str:
    """Return what an error shows that a bot needs and a browser lacks, or else empty text."""
    if isinstance(error, ImportError) and not is_own_file(error.path):
        return (error.name or "a module").partition(".")[0]
    found = re.search("can't start new (thread)|does not support (process)es", message_of(error))
    return f"a {found[1] or found[2]}" if found else ""


def _in_the_syntax(line: str, message: str, version: str) -> str:
    if _MAGIC.match(line):
        return "it has a notebook's command, which Python can't run. Audit the notebook itself."
    code = re.sub(r"""(["']).*?\1|#.*""", '""', line)
    if "Missing parentheses in call" in message or _IN_PYTHON_2.search(code):
        return _PYTHON_2
    if sys.version_info < (3, 14) and _NEWER_SYNTAX.search(line):
        return (
            f"Python {version} can't read one of its lines, though a newer Python may. Install "
            "Unbeatable in the newest Python, and audit it there."
        )
    return ""


def _has_a_line_for_python_2(path: Path) -> bool:
    with path.open("rb") as file:
        return bool(re.match(rb"#!.*python2", file.readline(200)))
