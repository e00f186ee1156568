"""Finds and runs tools."""

import os
import re
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path
from time import perf_counter

from unbeatable.audits.findings import Fault, NoBotError
from unbeatable.audits.workspaces.access import Access
from unbeatable.audits.workspaces.parts import text_of
from unbeatable.audits.workspaces.workspace import Workspace
from unbeatable.engine.words import listed, shortened
from unbeatable.system.process import ChildLostError
from unbeatable.system.sandbox.contents import tool_paths

NATIVE = Path(__file__).with_name("native")
_BUILD_SECONDS, _ERROR_LINES = 120, 12

MAIN = re.compile(r"\bmain\s*\([^;{]*\)[^;{}]*\{")
_OTHER_CHANCE = re.compile(
    r"\b(random_device|mt19937(_64)?|default_random_engine|minstd_rand0?|arc4random\w*|drand48"
    r"|rand_s|SecureRandom|SplittableRandom|RandomGenerator|randomUUID|ThreadLocalRandom(?=\.)"
    r"|default_rng|urandom|getRandomValues)\b"
)
"""Sources of chance that run unseen."""


def find_tool(purpose: str, *names: str) -> str:
    if found := next(filter(None, map(shutil.which, names)), None):
        return found
    message = f"{purpose} needs {listed(names, last='or')}; install it, and put it on the PATH"
    raise NoBotError(Fault("unclear", message))


def build(command: Sequence[str], folder: Path, workspace: Workspace) -> None:
    child = workspace.start(command, {"LC_ALL": "C.UTF-8"}, folder, access_to(command[0]), 2048)
    deadline = perf_counter() + _BUILD_SECONDS
    try:
        while child.receive(deadline):
            pass
    except ChildLostError as loss:
        if loss.cause == "crash" and child.is_done():
            return
        cause = loss.cause
    finally:
        child.close()
    lines = child.errors.replace(f"{folder}{os.sep}", "").splitlines()
    first = next((at for at, line in enumerate(lines) if re.search("error|undefined", line)), 0)
    details = "\n".join(shortened(line, 200) for line in lines[first : first + _ERROR_LINES])
    reason = {"crash": "", "timeout": f" in {_BUILD_SECONDS} s", "memory": " in its memory"}[cause]
    if lacking := re.search(r"error: (\S+): No such file|error: package (\S+) does not", details):
        message = (
            f"it needs {lacking[1] or lacking[2]}, which is not here; build it, and give --program"
        )
        raise NoBotError(Fault("unclear", message, details))
    raise NoBotError(Fault("load", f"It does not compile{reason}.", details))


def doubt_about(files: Sequence[Path]) -> str:
    found = next(filter(None, (_OTHER_CHANCE.search(text_of(file)) for file in files)), None)
    return f"Its code has {found[1]}, whose chance can't be followed." if found else ""


def require_main(path: Path) -> None:
    if not MAIN.search(text_of(path)):
        raise NoBotError(Fault("unclear", "it has no main; audit the file that starts its game"))


def terminal_host(workspace: Workspace) -> Sequence[str]:
    return sys.executable, "-P", "-m", "unbeatable.audits.hosts.terminal", str(workspace.path)


def access_to(tool: str, *folders: Path) -> Access:
    return Access([*tool_paths(Path(tool)), *folders])
