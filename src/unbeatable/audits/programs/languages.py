"""Makes a program ready to play, in each language: copies it, builds it and names its host."""

import os
import re
import shutil
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from time import perf_counter

from unbeatable.audits.access import Access, Command
from unbeatable.audits.bot import NoBotError
from unbeatable.audits.findings import Fault
from unbeatable.audits.parts import SOURCES, java_package, page_of, text_of
from unbeatable.audits.programs.javascript.install import libraries
from unbeatable.audits.programs.program import Host
from unbeatable.audits.python.file import traceback_in_dump
from unbeatable.audits.workspace import Workspace
from unbeatable.engine.words import listed, shortened
from unbeatable.system.process import ChildLostError
from unbeatable.system.sandbox.contents import tool_paths

_NATIVE = Path(__file__).with_name("native")
_JAVASCRIPT_HOST = Path(__file__).with_name("javascript") / "host.js"

_BUILD_SECONDS, _ERROR_LINES = 120, 12

_MAIN = re.compile(r"\bmain\s*\([^;{]*\)[^;{}]*\{")
_OTHER_CHANCE = re.compile(
    r"\b(random_device|mt19937(_64)?|default_random_engine|minstd_rand0?|arc4random\w*|drand48"
    r"|rand_s|SecureRandom|SplittableRandom|RandomGenerator|randomUUID|ThreadLocalRandom(?=\.)"
    r"|default_rng|urandom|getRandomValues)\b"
)
"""Sources of chance that run unseen."""

_FOR_A_PAGE = re.compile(r"\b(document\s*\.|createCanvas\(|\$\(document\))")
_NO_PAGE = "No page near it loads it, so it was given the elements that it looks for."

_IMPLIED_HEADERS = "algorithm", "climits", "cmath", "cstring", "limits"
"""The student's compiler may have included these with others."""

_RAND_BELOW = re.compile(
    r"([=(\[,+?]\s*|return )(?:std::)?rand\(\) *(?:% *(\w+)(?!\s*[\w(\[.:]|\s*->)|& *1(?= *[;)]))"
)

_IN_JAVA = {
    r"\bSystem\s*\.\s*console\b": "console",
    r"(?<![\w.])(java\.io\.)?Console(?=\s+\w+\s*=\s*unbeatable)": "Console",
    r"\(int\)\s*(?=\(Math\.random\(\)\s*\*\s*\d+\))\(Math\.random\(\)\s*\*": "choose(",
    r"\bSystem\s*\.\s*exit\b": "exit",
    r"\b(Thread|(java\.util\.concurrent\.)?TimeUnit\.\w+)\s*\.\s*sleep\b": "sleep",
    r"\b(java\.lang\.)?Math\s*\.\s*random\b": "random",
    r"\bnew\s+(java\.util\.)?Random\b(?=\s*\((?!\s*\d))": "generator",
    r"\bThreadLocalRandom\.current(?=\(\)\.next(Boolean\(|Double\(\)|Int\([^,]*\)))": "generator",
    r"\b(java\.util\.)?Collections\s*\.\s*shuffle\b": "shuffle",
}
"""What is sent to `Host.java`, and the name of its method there."""


def _tool(purpose: str, *names: str) -> str:
    if found := next(filter(None, map(shutil.which, names)), None):
        return found
    message = f"{purpose} needs {listed(names, last='or')}; install it, and put it on the PATH"
    raise NoBotError(Fault("unclear", message))


def _build(command: Sequence[str], folder: Path, workspace: Workspace) -> None:
    child = workspace.start(command, {"LC_ALL": "C.UTF-8"}, folder, _needs(command[0]), 2048)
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


def starts_a_program(path: Path) -> bool:
    """Whether a file in a language other than Python may be run by itself."""
    if path.suffix.lower().startswith(".htm"):
        return "<script" in text_of(path).lower()
    return path.suffix.lower().endswith("js") or bool(_MAIN.search(text_of(path)))


def _needs_main(path: Path) -> None:
    if not starts_a_program(path):
        raise NoBotError(Fault("unclear", "it has no main; audit the file that starts its game"))


def at_a_terminal(command: Command, workspace: Workspace) -> Host:
    """Return the host of a console game that the user's own command starts."""
    words, folder, access = workspace.prepare(command)
    return Host(words, folder, shows_chance=False, access=access, through=_terminal(workspace))


def _terminal(workspace: Workspace) -> Sequence[str]:
    return sys.executable, "-P", "-m", "unbeatable.audits.programs.terminal", str(workspace.path)


def _needs(tool: str, *folders: Path) -> Access:
    return Access([*tool_paths(Path(tool)), *folders])


def _python(path: Path, workspace: Workspace) -> Host:
    copy, top = workspace.copy_program(path), workspace.path / "files"
    command = (
        sys.executable,
        "-P",
        "-m",
        "unbeatable.audits.programs.python.host",
        str(copy),
        str(top),
    )

    def traceback(dump: str) -> str:
        return traceback_in_dump(dump, workspace, copy.parent)

    return Host(
        command, copy.parent, traceback=traceback, doubt=doubt_about([copy, *top.rglob("*.py")])
    )


def _javascript(path: Path, workspace: Workspace) -> Host:
    node = _tool("to play JavaScript, the audit", "node")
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
    return Host(
        command, copy.parent, doubt=doubt, assumption=assumption, access=_needs(node, *more)
    )


def _java(path: Path, workspace: Workspace) -> Host:
    _needs_main(path)
    javac, java = (_tool("to play Java, the audit", name) for name in ("javac", "java"))
    copy, classes = workspace.copy_program(path), workspace.path / "classes"
    for source in (workspace.path / "files").rglob("*.java"):
        text = text_of(source).encode("utf-8", "replace").decode()
        for pattern, method in _IN_JAVA.items():
            text = re.sub(pattern, f"unbeatable.Host.{method}", text)
        source.write_text(text, "utf-8")
    text, package = text_of(copy), java_package(path)
    if public := re.search(r"(?m)^public\s+(?:final\s+)?class\s+(\w+)", text):
        copy = copy.replace(copy.with_name(f"{public[1]}.java"))  # It may have been renamed.
    main = _MAIN.search(text)
    assert main
    named = re.findall(r"(?m)^(?:public\s+|final\s+)*class\s+(\w+)", text[: main.start()])
    name = ".".join(filter(None, [package, named[-1] if named else copy.stem]))
    sources = os.pathsep.join(
        str(each) for each in copy.parents[:4] if workspace.path in each.parents
    )
    flags = (
        "-encoding",
        "UTF-8",
        "-nowarn",
        "-proc:none",
        "-XDstringConcat=inline",
        "-J-XX:TieredStopAtLevel=1",
    )
    # The class path is set so that no class file which was handed in is used in place of a source.
    paths = "-d", str(classes), "-cp", str(classes), "-sourcepath", sources
    classes.mkdir()
    _build([javac, *flags, *paths, copy.name, str(_NATIVE / "Host.java")], copy.parent, workspace)
    (own := workspace.path / "host").mkdir()
    (classes / "unbeatable").rename(own / "unbeatable")
    flags_ = (
        "-Djava.awt.headless=true",
        "-XX:+UseSerialGC",
        "-XX:TieredStopAtLevel=1",
        "-XX:-UsePerfData",
        f"-Djava.io.tmpdir={workspace.path}",
        f"-Duser.home={workspace.path}",
    )
    command = java, *flags_, "-cp", str(own), "unbeatable.Host", str(classes), name
    doubt = doubt_about([*(workspace.path / "files").rglob("*.java")])
    return Host(command, copy.parent, doubt=doubt, access=_needs(java))


def _as_a_choice(found: re.Match[str]) -> str:
    return f"{found[1]}unbeatable_choose({found[2] or 2})"


def _c(path: Path, workspace: Workspace) -> Host:
    _needs_main(path)
    is_c = path.suffix == ".c"
    names = ("cc", "gcc", "clang") if is_c else ("c++", "g++", "clang++")
    compiler = _tool(f"to build {'C' if is_c else 'C++'}, the audit", *names)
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
        if not _MAIN.search(text)
    ]
    for each, text in near.items():
        each.write_text(_RAND_BELOW.sub(_as_a_choice, text), "utf-8", "surrogateescape")
    # Students build with no optimisation, and their undefined behaviour often depends on that.
    flags = "-O0", "-w", "-fpermissive", "-Dscanf_s=scanf", f"-I{_NATIVE}", "-include", "chance.h"
    stand_ins = "-x", "c", str(_NATIVE / "stand_ins.c")
    sources = (os.path.join(os.curdir, each.relative_to(copy.parent)) for each in [copy, *parts])  # noqa: PTH118
    command = [compiler, *flags, *sources, *stand_ins, "-o", str(built), "-lm"]
    try:
        _build(command, copy.parent, workspace)
    except NoBotError:
        if is_c:
            raise
        _build(
            [*command, *(f"-include{name}" for name in _IMPLIED_HEADERS)], copy.parent, workspace
        )
    built.chmod(0o700)  # In the sandbox, the linker may not change a file's mode.
    doubt, terminal = doubt_about([copy, *parts]), _terminal(workspace)
    return Host([str(built)], copy.parent, doubt=doubt, access=_needs(compiler), through=terminal)


HOSTS: dict[str, Callable[[Path, Workspace], Host]] = {
    **dict.fromkeys([".py", ".pyw", ".ipynb"], _python),
    **dict.fromkeys([".js", ".mjs", ".cjs", ".html", ".htm"], _javascript),
    ".java": _java,
    **dict.fromkeys([".c", ".cpp", ".cc", ".cxx"], _c),
}
"""By a file's suffix."""
