"""Packs /work/app, and the part of the standard library that it imports, as bytecode.

Compiling the source would take most of the time that the engine needs to start.
"""

import ast
import marshal
import sys
from contextlib import suppress
from importlib import import_module
from importlib.util import MAGIC_NUMBER
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

APP = Path("/work/app")
UNCHECKED = (1).to_bytes(4, "little") + bytes(8)
CODECS = "aliases ascii cp437 cp1252 latin_1 utf_8 utf_8_sig utf_16 unicode_escape __init__"


def add(archive, name, content):
    archive.writestr(ZipInfo(name), content, ZIP_DEFLATED, 9)


def add_compiled(archive, name, source, home):
    optimize = 0 if home == "/app" else 2  # Only our own docstrings are ever shown.
    code = compile(source, f"{home}/{name}", "exec", dont_inherit=True, optimize=optimize)
    add(archive, f"{name}c", MAGIC_NUMBER + UNCHECKED + marshal.dumps(code))


with ZipFile("/work/app.zip", "w") as engine, ZipFile("/work/audits.zip", "w") as audits:
    for path in sorted(filter(Path.is_file, APP.rglob("*"))):
        name, content = path.relative_to(APP).as_posix(), path.read_bytes()
        app = audits if name.startswith("unbeatable/audits/") else engine
        if path.suffix != ".py" or name.startswith("games/"):
            add(app, name, content)
        else:
            add_compiled(app, name, content, "/app")
        for node in ast.walk(ast.parse(content if path.suffix == ".py" else "")):
            names = [each.name for each in node.names] if isinstance(node, ast.Import) else []
            for module in [node.module or ""] if isinstance(node, ast.ImportFrom) else names:
                if module.partition(".")[0] in sys.stdlib_module_names:
                    with suppress(ImportError):
                        import_module(module)

import_module("sysconfig").get_path("stdlib")
used = {name.partition(".")[0] for name in sys.modules} | {"pyodide", "_pyodide"}
(whole,) = (each for each in sys.path if each.endswith(".zip"))
with ZipFile(whole) as library, ZipFile("/work/library.zip", "w") as kept:
    for name in library.namelist():
        top, _, rest = name.removesuffix(".py").partition("/")
        if name.endswith(".py") and top in used and (top != "encodings" or rest in CODECS.split()):
            add_compiled(
                kept, name, library.read(name), "/lib/python{}.{}".format(*sys.version_info)
            )
