"""This script runs in Pyodide, where it tries the app's games and packs the app as bytecode.

Compiling the source would take most of the time that the engine needs to start. Of Python's own
library, only the modules that the app imports are packed.
"""

import ast
import marshal
import sys
from collections.abc import Iterator
from contextlib import suppress
from importlib import import_module
from importlib.util import MAGIC_NUMBER
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

_APP = Path("/app")
_UNCHECKED = (1).to_bytes(4, "little") + bytes(8)
"""This part of a .pyc file's header says that there is no source to compare it with."""

_CODECS = "aliases ascii cp437 cp1252 latin_1 utf_8 utf_8_sig utf_16 unicode_escape __init__"


def _refusal() -> str:
    """Play each named game at random, and return the cause if one lacks what it needs here.

    Any other mistake in a game is no bar, since the app reports it just as the terminal does.
    """
    from unbeatable.engine.contract import try_out
    from unbeatable.games.registry import load_game

    for name in (_APP / "games.txt").read_text("utf-8").splitlines():
        start = None
        try:
            start = load_game(name)
            try_out(start)
        except Exception as error:
            if start is None or isinstance(error, ImportError | OSError):
                return (
                    f"{Path(name).name} can't run in the app, which has only Python's standard "
                    f"library and the files that a game finds through its __file__: {error}"
                )
    return ""


def _add(archive: ZipFile, name: str, content: bytes) -> None:
    archive.writestr(ZipInfo(name), content, ZIP_DEFLATED, 9)


def _add_compiled(archive: ZipFile, name: str, source: bytes, home: str) -> None:
    optimize = 0 if home == "/app" else 2  # Only our own docstrings are ever shown.
    code = compile(source, f"{home}/{name}", "exec", dont_inherit=True, optimize=optimize)
    _add(archive, f"{name}c", MAGIC_NUMBER + _UNCHECKED + marshal.dumps(code))


def _imports_in(source: bytes) -> Iterator[str]:
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from (each.name for each in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield node.module or ""


def _pack_the_app() -> None:
    """Write the engine's archive and the auditor's, and import what they need of the library."""
    are_audits_apart = "unbeatable.audits" not in sys.modules  # A game may have imported them.
    with ZipFile("/work/app.zip", "w") as engine, ZipFile("/work/audits.zip", "w") as audits:
        for path in sorted(filter(Path.is_file, _APP.rglob("*"))):
            name, content = path.relative_to(_APP).as_posix(), path.read_bytes()
            archive = (
                audits if are_audits_apart and name.startswith("unbeatable/audits/") else engine
            )
            if path.suffix != ".py" or name.startswith("games/"):
                _add(archive, name, content)
            else:
                _add_compiled(archive, name, content, "/app")
            for module in _imports_in(content) if path.suffix == ".py" else ():
                if module.partition(".")[0] in sys.stdlib_module_names:
                    with suppress(ImportError):
                        import_module(module)


def _pack_the_library() -> None:
    """Write an archive of the modules of Python's library that have been imported by now."""
    import_module("sysconfig").get_path("stdlib")
    used = {name.partition(".")[0] for name in sys.modules} | {"pyodide", "_pyodide"}
    home = "/lib/python{}.{}".format(*sys.version_info)
    (whole,) = (each for each in sys.path if each.endswith(".zip"))
    with ZipFile(whole) as library, ZipFile("/work/library.zip", "w") as kept:
        for name in library.namelist():
            top, _, rest = name.removesuffix(".py").partition("/")
            is_wanted = top in used and (top != "encodings" or rest in _CODECS.split())
            if name.endswith(".py") and is_wanted:
                _add_compiled(kept, name, library.read(name), home)


if __name__ == "__main__":
    sys.dont_write_bytecode = True
    sys.path.insert(0, str(_APP))
    if cause := _refusal():
        Path("/work/refusal.txt").write_text(cause, "utf-8")
    else:
        _pack_the_app()
        _pack_the_library()
