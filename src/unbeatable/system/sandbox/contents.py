"""Every sandbox holds the system's programs and libraries, this Python and a few variables."""

import os
import re
import shutil
import site
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

from unbeatable.system.sandbox.launcher import IMPORT_ROOT, Sandbox

_SYSTEM = {
    "/": "bin sbin lib lib32 lib64 nix/store gnu/store",
    "/usr": "bin sbin lib lib32 lib64 libexec include share",
    "/usr/local": "bin lib lib64 libexec include share Cellar",
    "/etc": "ld.so.* ld-musl* java* python3* perl php mono R crypto-policies terminfo inputrc "
    "localtime timezone locale.alias mime.types os-release matplotlibrc",
    "/dev": "random urandom",
    "/proc": "cpuinfo meminfo stat",
    "/sys": "devices/system/cpu",
    "/opt/homebrew": "bin lib Cellar",
    "/home/linuxbrew/.linuxbrew": "bin lib Cellar",
    "/System": "Library Volumes/Preboot/Cryptexes",
    "/Library": "Apple Developer/CommandLineTools Java/JavaVirtualMachines",
    "/Applications": "Xcode*.app",
    "/private/var": "db/dyld db/timezone select",
}
"""These patterns say what may be read in each folder. They omit settings that may hold secrets."""

_OWN_PROCESS = [f"/proc/self/{name}" for name in ("maps", "stat", "statm", "status", "cmdline")]
_DEVICES = "/dev/null", "/dev/zero"

_COMMAND_FOLDERS = "bin", "shims"
_INSTALLATION = re.compile(
    r"lib(32|64|exec)?|include|conf|jre|jmods|pyvenv\.cfg|.*-linux-(gnu|musl)"
    r"|Python|Frameworks|Resources"  # A framework on macOS has these.
    r"|shims|versions?|installs|plugins|toolchains|\w+env\.d"  # Version managers have these.
)
"""This matches the entries beside a tool's `bin` folder that hold the tool's code.

The other entries may hold private data.
"""

_SEARCH_PATHS = "PATH", "LD_LIBRARY_PATH", "PYTHONPATH"
_NEEDED_BY_WINDOWS = "SYSTEMROOT", "SYSTEMDRIVE", "WINDIR", "COMSPEC", "PATHEXT"
_MOST_LINKS = 20


def sandbox_for(scratch: Path, readable: Iterable[Path], listable: Iterable[Path] = ()) -> Sandbox:
    """Return a sandbox that may write in `scratch`, and read these paths and the common ones."""
    paths = dict.fromkeys([*common_paths(), *(p for p in readable if not is_common(p))])
    return Sandbox(
        [*map(str, paths), *_OWN_PROCESS],
        [IMPORT_ROOT, *map(str, listable)],
        [str(scratch), *_DEVICES],
    )


@cache
def common_paths() -> list[Path]:
    """Return the paths that every sandbox may read, with symbolic links resolved."""
    system = (
        path
        for folder, patterns in _SYSTEM.items()
        for pattern in patterns.split()
        for path in Path(folder).glob(pattern)
    )
    prefixes = (path for top in (sys.prefix, sys.base_prefix) for path in _installed_in(Path(top)))
    python = (
        *tool_paths(Path(sys.executable)),
        *prefixes,
        *map(Path, package_folders()),
        Path(IMPORT_ROOT, "unbeatable"),
    )
    found = {path.resolve() for path in (*system, *python)}
    found = {path for path in found if not Path.home().resolve().is_relative_to(path)}
    return sorted(path for path in found if found.isdisjoint(path.parents))


def package_folders() -> list[str]:
    """Return the folders in which this Python's packages are installed."""
    return [each for each in sys.path if each.endswith(("site-packages", "dist-packages"))]


def is_common(path: Path) -> bool:
    """Say whether every sandbox can read a path."""
    real = os.path.realpath(path) + os.sep
    return any(real.startswith(f"{folder}{os.sep}") for folder in common_paths())


def tool_paths(program: Path) -> list[Path]:
    """Return the paths that an installed program needs: its file, libraries and interpreter."""
    found: list[Path] = []
    waiting = [program.absolute()]
    for each in waiting:
        if os.path.isfile(each) and os.access(each, os.X_OK) and len(waiting) < _MOST_LINKS:
            found.append(each)
            if is_in_a_command_folder(each):
                found += _installed_in(each.parent.resolve().parent, each.name)
            waiting += (new for new in _run_through(each) if new not in waiting)
    return found


def is_in_a_command_folder(program: Path) -> bool:
    return program.parent.name in _COMMAND_FOLDERS


def _run_through(program: Path) -> Iterator[Path]:
    """Yield the program that a link points to, or the interpreter that a script names."""
    if program.is_symlink():
        yield program.parent / program.readlink()
        return
    with suppress(OSError), program.open("rb") as file:
        if (line := file.readline(256)).startswith(b"#!"):
            named = (shutil.which(word) for word in os.fsdecode(line[2:]).split())
            yield from filter(is_in_a_command_folder, map(Path, filter(None, named)))


def _installed_in(prefix: Path, tool: str = "") -> list[Path]:
    """Return the paths of the code under an installation's folder, except links that lead out."""
    home, prefix = Path.home().resolve(), prefix.resolve()
    if home.is_relative_to(prefix):
        return []
    found = [prefix / "share" / tool] if tool else []
    with suppress(OSError):
        found += (each for each in prefix.iterdir() if _INSTALLATION.fullmatch(each.name))
    if prefix != home / ".local":  # In ~/.local/bin, the user's own scripts lie beside the tool.
        found.append(prefix / "bin")
    return [each for each in found if Path(os.path.realpath(each)).is_relative_to(prefix)]


def variables_for(scratch: Path, sandbox: Sandbox | None) -> dict[str, str]:
    """Return the environment of a stranger's program, which has none of the user's variables.

    The search paths are the exception, and a sandbox gets only the parts of them that it can use.
    """
    variables = {
        **{name: os.environ[name] for name in _NEEDED_BY_WINDOWS if sys.platform == "win32"},
        **dict.fromkeys(["HOME", "USERPROFILE", "TMPDIR", "TEMP", "TMP"], str(scratch)),
        **dict.fromkeys(["USER", "LOGNAME", "USERNAME"], "bot"),
        "LANG": "en_US.UTF-8" if sys.platform == "darwin" else "C.UTF-8",
        "OPENSSL_CONF": os.devnull,  # Node stops if it can't read this file.
    }
    if site.getusersitepackages() in sys.path:
        variables["PYTHONUSERBASE"] = site.getuserbase()
    for name in _SEARCH_PATHS:
        folders = [
            Path(each).absolute() for each in os.environ.get(name, "").split(os.pathsep) if each
        ]
        if usable := [str(each) for each in folders if not sandbox or _is_usable(each, sandbox)]:
            variables[name] = os.pathsep.join(usable)
    return variables


def _is_usable(folder: Path, sandbox: Sandbox) -> bool:
    """Say whether a sandbox can read a folder, or some program or module that is in it."""
    name = str(folder)
    inside = any(each == name or each.rpartition(os.sep)[0] == name for each in sandbox.readable)
    return inside or name in sandbox.listable or is_common(folder)
