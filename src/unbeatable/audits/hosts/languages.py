"""Makes a program ready to play, in each language: copies it, builds it and names its host."""

import re
import sys
from collections.abc import Callable
from pathlib import Path

from unbeatable.audits.bots.function import traceback_in_dump
from unbeatable.audits.hosts.c import launcher_for_c
from unbeatable.audits.hosts.host import Launcher
from unbeatable.audits.hosts.java import launcher_for_java
from unbeatable.audits.hosts.javascript.install import libraries
from unbeatable.audits.hosts.tools import MAIN, access_to, doubt_about, find_tool, terminal_host
from unbeatable.audits.workspaces.access import Command
from unbeatable.audits.workspaces.parts import page_of, text_of
from unbeatable.audits.workspaces.workspace import Workspace

_JAVASCRIPT_HOST = Path(__file__).with_name("javascript") / "host.js"

_FOR_A_PAGE = re.compile(r"\b(document\s*\.|createCanvas\(|\$\(document\))")
_NO_PAGE = "No page near it loads it, so it was given the elements that it looks for."


def starts_a_program(path: Path) -> bool:
    """Whether a file in a language other than Python may be run by itself."""
    if path.suffix.lower().startswith(".htm"):
        return "<script" in text_of(path).lower()
    return path.suffix.lower().endswith("js") or bool(MAIN.search(text_of(path)))


def at_a_terminal(command: Command, workspace: Workspace) -> Launcher:
    """Return the host of a console game that the user's own command starts."""
    words, folder, access = workspace.prepare(command)
    return Launcher(
        words, folder, shows_chance=False, access=access, through=terminal_host(workspace)
    )


def _python(path: Path, workspace: Workspace) -> Launcher:
    copy, top = workspace.copy_program(path), workspace.path / "files"
    command = (
        sys.executable,
        "-P",
        "-m",
        "unbeatable.audits.hosts.python.game",
        str(copy),
        str(top),
    )

    def traceback(dump: str) -> str:
        return traceback_in_dump(dump, workspace, copy.parent)

    return Launcher(
        command, copy.parent, traceback=traceback, doubt=doubt_about([copy, *top.rglob("*.py")])
    )


def _javascript(path: Path, workspace: Workspace) -> Launcher:
    node = find_tool("to play JavaScript, the audit", "node")
    page = path if path.suffix.lower().startswith(".htm") else page_of(path)
    if page and page != path and not workspace.fence.may_read(path, page):
        page = None
    copy = workspace.copy_program(page or path)
    flags = "--experimental-vm-modules", "--no-warnings"
    is_lone = not page and bool(_FOR_A_PAGE.search(text_of(path)))
    more = [libraries()] if page or is_lone else []
    scripts = [each for each in (workspace.path / "files").rglob("*js") if ".min." not in each.name]
    command = node, *flags, str(_JAVASCRIPT_HOST), str(copy), *map(str, more)
    doubt = doubt_about([copy, *scripts])
    assumption = _NO_PAGE if is_lone else ""
    return Launcher(
        command, copy.parent, doubt=doubt, assumption=assumption, access=access_to(node, *more)
    )


HOSTS: dict[str, Callable[[Path, Workspace], Launcher]] = {
    **dict.fromkeys([".py", ".pyw", ".ipynb"], _python),
    **dict.fromkeys([".js", ".mjs", ".cjs", ".html", ".htm"], _javascript),
    ".java": launcher_for_java,
    **dict.fromkeys([".c", ".cpp", ".cc", ".cxx"], launcher_for_c),
}
"""By a file's suffix."""
