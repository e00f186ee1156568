"""This module finds the tools that build or run a program, and reports on a build that fails."""

import os
import re
import shutil
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from time import perf_counter

from unbeatable.audits.findings import Fault, NoBotError
from unbeatable.audits.limits import BUILD_SECONDS
from unbeatable.audits.workspaces.access import Access
from unbeatable.audits.workspaces.parts import text_of
from unbeatable.audits.workspaces.workspace import Workspace
from unbeatable.engine.words import listed, shortened
from unbeatable.system.process import ChildLostError
from unbeatable.system.sandbox.contents import tool_paths
from unbeatable.system.shell import command_line

NATIVE = Path(__file__).with_name("native")
"""This folder has the sources that are built together with a program."""

_BUILD_MEGABYTES = 2048
"""A compiler may use this much memory, even if the bot may use less."""

_ERROR_LINES = 12
"""A report shows this many lines of a compiler's message."""

_ERROR = r"\berror\b|[Uu]ndefined|multiple definition"
"""A compiler or a linker reports an error in a line with these words."""

MAIN = re.compile(r"\bmain\s*\([^;{]*\)[^;{}]*\{")

_NOT_CODE = "|".join(
    [r"//.*", r"/\*[\s\S]*?\*/", r'"""[\s\S]*?"""', r'"(?:\\.|[^"\\\n])*"', r"'(?:\\.|[^'\\\n])'"]
)
"""This pattern matches a comment, a string or a character in C, C++ or Java."""


def find_tool(purpose: str, *names: str) -> str:
    """Return the path of the first of these tools that is installed, or raise `NoBotError`."""
    if found := next(filter(None, map(shutil.which, names)), None):
        return found
    message = f"{purpose} needs {listed(names, last='or')}; install it, and put it on the PATH"
    raise NoBotError(Fault("unclear", message))


def replace_in_code(pattern: str, replace: Callable[[re.Match[str]], str], source: str) -> str:
    """Replace each match of a pattern in a source, except in its comments and its strings."""
    either = f"{pattern}|(?P<not_code>{_NOT_CODE})"
    return re.sub(either, lambda found: found["not_code"] or replace(found), source)


def without_comments(source: str) -> str:
    return re.sub(_NOT_CODE, lambda found: " " if found[0][0] == "/" else found[0], source)


def errors_of(command: Sequence[str], folder: Path, workspace: Workspace) -> str:
    """Run a compiler in a folder. Return its messages if it fails, or "" if it succeeds."""
    access = access_to(command[0])
    child = workspace.start(command, {"LC_ALL": "C"}, folder, access, _BUILD_MEGABYTES)
    deadline = perf_counter() + BUILD_SECONDS
    try:
        while child.receive(deadline):
            pass
    except ChildLostError as loss:
        if loss.cause == "crash" and child.is_done():
            return ""
        if loss.cause != "crash":
            limit = f"{BUILD_SECONDS:g} s" if loss.cause == "timeout" else "its memory"
            reason = f"{Path(command[0]).name} did not finish within {limit}"
            raise needs_another_build(reason, "") from None
    finally:
        child.close()
    messages = child.errors.replace(f"{folder}{os.sep}", "").strip()
    return messages or f"{Path(command[0]).name} {child.ending}"


def first_error(messages: str) -> str:
    """Return the part of a compiler's messages that begins with the first error."""
    lines = [line for line in messages.splitlines() if "-Wfatal-errors" not in line]
    errors = (at for at, line in enumerate(lines) if re.search(_ERROR, line))
    return "\n".join(shortened(line, 200) for line in lines[next(errors, 0) :][:_ERROR_LINES])


def needs_another_build(reason: str, messages: str, command: str = "") -> NoBotError:
    """Return the error for a program that may be sound, but that can't be built here.

    The user is asked to build the program so that `command` runs it.
    """
    command = command or f"{os.curdir}{os.sep}game"
    audit = command_line(["unbeatable", "audit", "--program", command])
    step = f"Build it with its own tools, so that `{command}` starts it, and then run:\n{audit}"
    return NoBotError(Fault("unclear", f"{reason}. {step}", first_error(messages)))


def require_a_working_tool(command: Sequence[str], wanted: str, workspace: Workspace) -> None:
    """Raise `NoBotError` unless a command builds a sound program. `wanted` names a good tool."""
    if messages := errors_of(command, workspace.path, workspace):
        message = (
            f"{command[0]} can't build a small program that is known to be right, so that compiler "
            f"is too old or is not fully installed. Install {wanted}, and run the audit again"
        )
        raise NoBotError(Fault("unclear", message, first_error(messages)))


def does_not_compile(messages: str) -> NoBotError:
    return NoBotError(Fault("load", "It does not compile.", first_error(messages)))


def require_main(path: Path) -> None:
    if not MAIN.search(text_of(path)):
        raise NoBotError(Fault("unclear", "it has no main; audit the file that starts its game"))


def terminal_host(workspace: Workspace, is_linked: bool = False) -> Sequence[str]:
    """Return the command of the terminal host. A linked program has `native/stand_ins.c` in it."""
    command = sys.executable, "-P", "-m", "unbeatable.audits.hosts.terminal", str(workspace.path)
    return (*command, "linked") if is_linked else command


def access_to(tool: str, *folders: Path) -> Access:
    return Access([*tool_paths(Path(tool)), *folders])
