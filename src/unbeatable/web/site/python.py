"""This module packs the Python that runs in a browser: Pyodide, this package and users' games."""

import json
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from importlib.metadata import distribution
from pathlib import Path

from unbeatable.engine.contract import try_out
from unbeatable.engine.errors import InputError
from unbeatable.engine.words import listed, quoted
from unbeatable.games.registry import load_game, names_a_built_in
from unbeatable.games.user.code import GameCode
from unbeatable.web.site.files import PACKAGE, cached, copy, digest_of

Tell = Callable[[str], None]

_PYODIDE_VERSION = "314.0.8"
_FROM_PYODIDE = "pyodide.mjs", "pyodide.asm.mjs", "pyodide.asm.wasm", "python_stdlib.zip"

_LEFT_OUT = (
    *("cli", "server", "page", "site", "compiler", "__pycache__", "*.js"),
    *("linux.py", "seccomp.py", "spawner.py"),
)
"""A browser has no use for the files of this package that have these names."""

_OF_THE_COMPILER = "__init__.py", "backend.py", "classes.py", "layout.py", "switching.py"
_DOT_PARSER = "pydot", "pyparsing"


def gather_python(app: Path, games: Sequence[str], has_chess: bool, tell: Tell) -> None:
    """Copy to a folder all the source that the app runs, apart from Python's own library."""
    names = [_gather_game(game, app, f"games/{number}") for number, game in enumerate(games)]
    if own := sorted({file.name for file in app.rglob("*") if file.is_file()}):
        tell(f"Whoever opens the app can read {listed(own, last='and')}.")
    _copy_tree(PACKAGE, app / "unbeatable", _LEFT_OUT)
    for part in _OF_THE_COMPILER:
        copy(PACKAGE / "compiler" / part, app / "unbeatable/compiler" / part)
    for library in _DOT_PARSER:
        spare = "__pycache__", "ai", "diagram", "tools", "py.typed"
        _copy_tree(_folder_of(library), app / library, spare)
    if has_chess:
        copy(_folder_of("chess") / "__init__.py", app / "chess/__init__.py")
    (app / "games.txt").write_text("\n".join(names), "utf-8")


def _folder_of(library: str) -> Path:
    return Path(str(distribution(library).locate_file(library)))


def _copy_tree(source: Path, target: Path, left_out: Sequence[str]) -> None:
    shutil.copytree(source, target, ignore=shutil.ignore_patterns(*left_out))


def _gather_game(game: str, app: Path, folder: str) -> str:
    """Copy a user's game, with the files that it imports or reads. Return its name in the app."""
    start = load_game(game)
    if names_a_built_in(game):
        return game
    file = re.sub(r":\w+$", "", game)
    if not Path(file).is_file():
        raise InputError(f"the app takes a built-in game or a file, and not {quoted(game, 200)}")
    # The rules may not read a file until they are used. A mistake in them is for the app to report.
    with suppress(Exception):
        try_out(start)
    main, code = Path(file).resolve(), GameCode(start, game)
    for path in dict.fromkeys(Path(each).resolve() for each in (*code.sources, *code.data)):
        if not path.is_file():
            continue
        if not path.is_relative_to(main.parent):
            raise InputError(f"{file} uses {path}, but the app takes only the files in its folder")
        inside = path.relative_to(main.parent)
        if any(part.startswith(".") for part in inside.parts):
            raise InputError(
                f"{file} reads the hidden file {inside}, which the app would make public; "
                "rename it if anyone may read it"
            )
        copy(path, app / folder / inside)
    return f"/app/{folder}/{main.name}{game.removeprefix(file)}"


def pack_python(work: Path, folder: Path, tell: Tell) -> None:
    """Compile what `gather_python` put in `work/app`, and write it to a folder with Pyodide."""
    node, pyodide = _program("node"), _pyodide(tell)
    shutil.copytree(_kernels(tell), work / "app/unbeatable/kernels/wasm/built")
    script = Path(__file__).with_name("bytecode.mjs")
    _run("the app's Python", [node, script, pyodide, work])
    if (refusal := work / "refusal.txt").exists():
        raise InputError(refusal.read_text("utf-8"))
    for file in *work.glob("*.zip"), *(pyodide / name for name in _FROM_PYODIDE):
        copy(file, folder / file.name)
    lock = json.loads((pyodide / "pyodide-lock.json").read_text("utf-8"))
    (folder / "lock.json").write_text(json.dumps(lock | {"packages": {}}), "utf-8")


def _pyodide(tell: Tell) -> Path:
    """Return the folder of Pyodide, which npm downloads the first time."""

    def download(folder: Path) -> None:
        npm, package = _program("npm"), f"pyodide@{_PYODIDE_VERSION}"
        tell("Downloading Pyodide, which runs Python in a browser.")
        options = "--no-audit", "--no-fund", "--ignore-scripts", "--loglevel=error"
        _run("Pyodide", [npm, "install", "--prefix", folder, *options, package])

    return cached(f"pyodide-{_PYODIDE_VERSION}", download) / "node_modules/pyodide"


def _kernels(tell: Tell) -> Path:
    """Return the folder of the kernels as WebAssembly, which is kept until they change."""

    def compile_to(folder: Path) -> None:
        tell("Compiling the kernels to WebAssembly. That takes a minute or two, the first time.")
        _run("the kernels", [sys.executable, "-m", "unbeatable.kernels.wasm.build", folder])

    sources = [PACKAGE / "engine/rank.py", *PACKAGE.glob("kernels/**/*.py")]
    return cached(f"kernels-{digest_of(sources)}", compile_to)


def _program(name: str) -> str:
    if not (path := shutil.which(name)):
        raise InputError(f"building the app needs Node.js, and {name} was not found; install it")
    return path


def _run(what: str, command: Sequence[str | os.PathLike[str]]) -> None:
    """Run one step of the build, and raise `InputError` with its last words if it fails."""
    done = subprocess.run(command, capture_output=True, text=True, errors="replace")
    if done.returncode:
        words = "\n".join(line[:200] for line in done.stderr.strip().splitlines()[-8:])
        raise InputError(f"{what} could not be made ready for the app:\n{words}")
