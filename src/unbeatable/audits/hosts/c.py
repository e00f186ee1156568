"""Builds C."""

import os
import re
from pathlib import Path

from unbeatable.audits.findings import NoBotError
from unbeatable.audits.hosts.host import Launcher
from unbeatable.audits.hosts.tools import (
    MAIN,
    NATIVE,
    access_to,
    build,
    doubt_about,
    find_tool,
    require_main,
    terminal_host,
)
from unbeatable.audits.workspaces.parts import SOURCES, text_of
from unbeatable.audits.workspaces.workspace import Workspace

_IMPLIED_HEADERS = "algorithm", "climits", "cmath", "cstring", "limits"
"""The student's compiler may have included these with others."""

_RAND_BELOW = re.compile(
    r"([=(\[,+?]\s*|return )(?:std::)?rand\(\) *(?:% *(\w+)(?!\s*[\w(\[.:]|\s*->)|& *1(?= *[;)]))"
)


def _as_a_choice(found: re.Match[str]) -> str:
    return f"{found[1]}unbeatable_choose({found[2] or 2})"


def launcher_for_c(path: Path, workspace: Workspace) -> Launcher:
    require_main(path)
    is_c = path.suffix == ".c"
    names = ("cc", "gcc", "clang") if is_c else ("c++", "g++", "clang++")
    compiler = find_tool(f"to build {'C' if is_c else 'C++'}, the audit", *names)
    copy, built = workspace.copy_program(path), workspace.path / "game.exe"
    near = {
        each: text_of(each) for each in copy.parent.rglob("*") if SOURCES.fullmatch(each.suffix)
    }
    included = {
        Path(name) for t in near.values() for name in re.findall(r'#\s*include\s*"(.+?)"', t)
    }
    headers, whole = {name.stem for name in included}, {name.name for name in included}
    parts = [
        each
        for each, text in near.items()
        if each.suffix == copy.suffix and each.stem in headers and each.name not in whole
        if not MAIN.search(text)
    ]
    for each, text in near.items():
        each.write_text(_RAND_BELOW.sub(_as_a_choice, text), "utf-8", "surrogateescape")
    # Students build with no optimisation, and their undefined behaviour often depends on that.
    flags = "-O0", "-w", "-fpermissive", "-Dscanf_s=scanf", f"-I{NATIVE}", "-include", "chance.h"
    stand_ins = "-x", "c", str(NATIVE / "stand_ins.c")
    sources = (os.path.join(os.curdir, each.relative_to(copy.parent)) for each in [copy, *parts])  # noqa: PTH118
    command = [compiler, *flags, *sources, *stand_ins, "-o", str(built), "-lm"]
    try:
        build(command, copy.parent, workspace)
    except NoBotError:
        if is_c:
            raise
        build([*command, *(f"-include{name}" for name in _IMPLIED_HEADERS)], copy.parent, workspace)
    built.chmod(0o700)  # In the sandbox, the linker may not change a file's mode.
    doubt, terminal = doubt_about([copy, *parts]), terminal_host(workspace)
    return Launcher(
        [str(built)], copy.parent, doubt=doubt, access=access_to(compiler), through=terminal
    )
