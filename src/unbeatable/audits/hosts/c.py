"""This module builds a C or C++ program, together with the stand-ins in `native`."""

import os
import re
import sys
from collections.abc import Sequence
from pathlib import Path

from unbeatable.audits.findings import NoBotError
from unbeatable.audits.hosts.c_project import Project
from unbeatable.audits.hosts.host import Launcher
from unbeatable.audits.hosts.tools import (
    NATIVE,
    access_to,
    does_not_compile,
    errors_of,
    find_tool,
    first_error,
    needs_another_build,
    require_a_working_tool,
    require_main,
    terminal_host,
)
from unbeatable.audits.workspaces.workspace import Workspace

_FLAGS = (
    "-O0",  # Students do not optimise, and their undefined behaviour often depends on that.
    "-g1",  # Line numbers show where a crash happened.
    *("-w", "-Wfatal-errors"),  # Only the last lines of a long message would be kept.
    *("-fpermissive", "-fcommon", "-Dscanf_s=scanf"),
)
"""Every program is built with these flags."""

_IMPLIED = [f"-include{name}" for name in ("algorithm", "climits", "cmath", "cstring", "limits")]
"""The student's compiler may have included these C++ headers along with others."""

_C_DIALECTS = [[], ["-std=gnu2x", "-includestdbool.h"], ["-std=gnu11"]]
"""A C program is built with each of these sets of flags in turn, until one succeeds."""

_CPP_DIALECTS = [[], ["-std=gnu++2a", *_IMPLIED], ["-std=gnu++2b"], ["-std=gnu++11", *_IMPLIED]]
"""A C++ program is built with each of these sets of flags in turn, until one succeeds."""

_MISSING_HEADER = re.compile(r"error: (?:(\S+): No such file|'(\S+)' file not found)")
_LINKER_ERROR = re.compile(r"ld returned \d+ exit status|linker command failed")
_UNKNOWN_NAME = re.compile(
    r"error: .*(not declared|undeclared|unknown type name|does not name a type|no member named)"
)
_VENDORS_DIALECT = re.compile(
    r"error: .*'(\w+_s|_\w+|itoa|strcmpi|stricmp|clrscr|gotoxy|textcolor|randomize|getche?)'"
    r"|\bfor each *\(|\b__(int64|declspec)\b"
)
"""An error in code for Visual C++ or Turbo C has one of these in its message."""

_NEWER_STANDARD = re.compile(r"only available (with|from)|is a C(\+\+)?2\w (extension|feature)")


def launcher_for_c(path: Path, workspace: Workspace) -> Launcher:
    require_main(path)
    build = _Build(path, workspace)
    build.run()
    build.program.chmod(0o700)  # In the sandbox, the linker may not change a file's mode.
    return Launcher(
        [str(build.program)],
        build.project.main.parent,
        access=access_to(build.compiler),
        through=terminal_host(workspace, is_linked=True),
    )


class _Build:
    def __init__(self, path: Path, workspace: Workspace) -> None:
        self._is_c, self._workspace = path.suffix == ".c", workspace
        names = ("cc", "gcc", "clang") if self._is_c else ("c++", "g++", "clang++")
        self.compiler = find_tool(f"to build {'C' if self._is_c else 'C++'}, the audit", *names)
        self.project, self.program = Project(path, workspace), workspace.path / "game.exe"
        self._dialects = _C_DIALECTS if self._is_c else _CPP_DIALECTS

    def run(self) -> None:
        """Build the program in the first dialect that fits, or raise `NoBotError`."""
        stand_ins = self._workspace.path / "stand_ins.o"
        source = "-x", "c", "-std=gnu11", str(NATIVE / "stand_ins.c")
        self._require([self.compiler, "-w", "-c", *source, "-o", str(stand_ins)])
        watching = ["-include", str(NATIVE / "randomness.h"), str(stand_ins)]
        failures = []
        for dialect in self._dialects:
            self.project.write(lists_choices=True)
            errors = self._errors([*dialect, *watching])
            if _LINKER_ERROR.search(errors) and self.project.add_related_units():
                self.project.write(lists_choices=True)
                errors = self._errors([*dialect, *watching])
            if not errors:
                return
            failures.append(errors)
            if _MISSING_HEADER.search(errors):
                break
        raise self._why_not(failures)

    def _errors(self, flags: Sequence[str]) -> str:
        folder = self.project.main.parent
        # The prefix keeps a file whose name begins with a dash from being taken for a flag.
        units = [f"{os.curdir}{os.sep}{os.path.relpath(u, folder)}" for u in self.project.units]
        # The program's own folders come last, so that its headers never hide the system's.
        folders = (f"-idirafter{each}" for each in dict.fromkeys(self.project.include_folders))
        libraries = ["-lm", "-ldl", "-pthread"] if sys.platform == "linux" else ["-lm"]
        command = [self.compiler, *_FLAGS, f"-I{NATIVE}", *folders, *flags, *units, *libraries]
        return errors_of([*command, "-o", str(self.program)], folder, self._workspace)

    def _require(self, command: Sequence[str]) -> None:
        require_a_working_tool(command, "a current GCC or Clang", self._workspace)

    def _why_not(self, failures: list[str]) -> NoBotError:
        """Return the reason for the failures, which are the compiler's messages in each dialect."""
        sample = self._workspace.path / ("sample.c" if self._is_c else "sample.cpp")
        sample.unlink(missing_ok=True)
        sample.write_text(f"#include <{'stdio.h' if self._is_c else 'cstdio'}>\nint main() {{}}\n")
        self._require([self.compiler, *self._dialects[1], sample.name, "-o", "sample.exe"])
        self.project.write(lists_choices=False)
        errors = self._errors([])  # These messages quote the program's own lines, and not ours.
        if not errors:
            reason = "it builds by itself, but not with the code by which the audit sees randomness"
            return needs_another_build(reason, failures[0])
        for messages in errors, *failures:
            if missing := _MISSING_HEADER.search(messages):
                reason = f"it includes {missing[1] or missing[2]}, which the compiler did not find"
                return needs_another_build(reason, messages)
            if _LINKER_ERROR.search(messages):
                reason = "it compiles but does not link, so it may need a library or another file"
                return needs_another_build(reason, messages)
        is_for_windows = self.project.includes("windows.h", "conio.h")
        # The second dialect has the implied headers, so it may get further than the first.
        for messages in errors, *failures[1:2]:
            first = "\n".join(first_error(messages).splitlines()[:2])
            if _VENDORS_DIALECT.search(first) or (is_for_windows and _UNKNOWN_NAME.search(first)):
                reason = "it seems to use a feature of Windows, Visual C++ or Turbo C"
                return needs_another_build(reason, messages)
        if all(_NEWER_STANDARD.search(first_error(each)) for each in failures[:2]):
            return needs_another_build("it needs a newer compiler than the one here", errors)
        return does_not_compile(errors)
