"""This module builds the app in a temporary folder, and then puts it in place of an earlier one."""

import json
import re
import shutil
from collections.abc import Sequence
from importlib.metadata import distribution
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

from unbeatable.engine.errors import InputError
from unbeatable.engine.words import quoted
from unbeatable.games.registry import family_and_sizes, names_a_built_in
from unbeatable.web.api.catalogue import Catalogue
from unbeatable.web.site.files import PACKAGE, copy, digest_of
from unbeatable.web.site.prepared import prepare_replies
from unbeatable.web.site.python import Tell, gather_python, pack_python

_AT_THE_TOP = "app.webmanifest", "icon-192.png", "icon-512.png"
_OWN_FILES = *_AT_THE_TOP, "index.html", "sw.js", "LICENCES.txt"
_VERSION_FOLDER = re.compile("v[0-9a-f]{12}")
_SHARED_WITH_NODE = "clock", "errors", "functions", "randomness", "run", "terminal"

_IF_OPENED_AS_A_FILE = """<script>
      if (location.protocol === "file:") addEventListener("DOMContentLoaded", () => {
        document.getElementById("cause").textContent = "This app needs a web server. Put its " +
          "folder on any web host. To try it here, run python3 -m http.server -b 127.0.0.1 in " +
          "that folder, and open 127.0.0.1:8000.";
      });
    </script>"""

_NOTICE = """Unbeatable is under the MIT licence. This site also holds Pyodide, which is under the
Mozilla Public License 2.0, and with it Python, under the PSF licence. It holds pydot and pyparsing
too, which are under the MIT licence.
"""
_CHESS_NOTICE = """
It holds python-chess, which is under the GNU General Public License, version 3 or later. So this
site as a whole, with any game of yours in it, is passed on under that licence, and its source is
in source.zip.
"""


def includes_chess(games: Sequence[str]) -> bool:
    """Say whether an app of these games has chess: if that is named, or if no game is."""
    if not games:
        return bool(find_spec("chess"))
    return any(names_a_built_in(game) and family_and_sizes(game)[0] == "chess" for game in games)


def build_site(site: Path, games: Sequence[str], tell: Tell) -> None:
    """Build the app in a folder, with the named games first. `tell` is given news of the work.

    If the folder holds an earlier app, that app's files are replaced and any others are left.
    """
    earlier, has_chess = _earlier_app(site), includes_chess(games)
    if has_chess and (source := site / "source.zip").exists() and source not in earlier:
        raise InputError(f"the app would replace {quoted(str(source), 200)}, so move that first")
    with TemporaryDirectory() as folder:
        work, static, built = (Path(folder, name) for name in ("work", "static", "site"))
        gather_python(work / "app", games, has_chess, tell)
        if has_chess:
            shutil.make_archive(str(built / "source"), "zip", work / "app")
        pack_python(work, static / "python", tell)
        _gather_page(static)
        prepare_replies(Catalogue(games), has_chess, static)
        _publish(static, built)
        licences = [_NOTICE + _CHESS_NOTICE * has_chess, _licence_of("unbeatable")]
        licences += [_licence_of("chess")] if has_chess else []
        (built / "LICENCES.txt").write_text("\n\n".join(licences), "utf-8")
        shutil.copytree(built, site, dirs_exist_ok=True, copy_function=shutil.copyfile)
        for path in (each for each in earlier if not (built / each.name).exists()):
            (shutil.rmtree if path.is_dir() else Path.unlink)(path)


def _earlier_app(site: Path) -> list[Path]:
    """Return what an earlier build left in a folder. Refuse a folder with files but no app."""
    if site.exists() and not site.is_dir():
        raise InputError(f"{quoted(str(site), 200)} is a file; name a folder with -o")
    paths = list(site.glob("*"))
    own = [p for p in paths if p.name in _OWN_FILES or _VERSION_FOLDER.fullmatch(p.name)]
    is_an_app = {"sw.js", "LICENCES.txt"} <= {path.name for path in own}
    if is_an_app and b"source.zip" in (site / "LICENCES.txt").read_bytes():
        own += [path for path in paths if path.name == "source.zip"]
    if not (is_an_app or all(path.name.startswith(".") for path in paths)):
        raise InputError(
            f"{quoted(str(site), 200)} holds files that are not an app; name an empty folder or a "
            "new one with -o"
        )
    return own


def _licence_of(package: str) -> str:
    file = next(each for each in distribution(package).files or () if "LICENSE" in each.name)
    return file.read_text("utf-8")


def _gather_page(static: Path) -> None:
    """Copy the page, and give it the transport that carries requests to Python in a worker."""
    shutil.copytree(PACKAGE / "web/page", static, dirs_exist_ok=True, copy_function=shutil.copyfile)
    for file in *PACKAGE.glob("web/browser/*.js"), *PACKAGE.glob("web/browser/*.css"):
        copy(file, static / "browser" / file.name)
    for name in _SHARED_WITH_NODE:
        copy(PACKAGE / f"audits/hosts/javascript/{name}.js", static / f"audits/{name}.js")
    (static / "transport.js").write_text('export * from "./browser/transport.js";\n')
    sizes = {file.name: file.stat().st_size for file in sorted(static.glob("python/*"))}
    (static / "browser/built.js").write_text(f"export const SIZES = {json.dumps(sizes)};\n")


def _head(static: Path) -> str:
    """Return the tags that only the app's page has.

    They ask for all that the first board needs at once. A browser would otherwise learn of each
    module only when the one that imports it had arrived.
    """
    entries = [static / "main.js", static / "browser/bot.js"]
    modules = [*entries]
    for module in modules:
        names = re.findall(
            r'^(?:import|export) [^;=]*?"(\.[^"]+)";', module.read_text("utf-8"), re.M
        )
        found = dict.fromkeys((module.parent / name).resolve() for name in names)
        modules += [each for each in found if each not in modules]
    tags = ['<link rel="stylesheet" href="/static/browser/site.css" />']
    tags += (
        f'<link rel="modulepreload" href="/static/{module.relative_to(static).as_posix()}" />'
        for module in modules[len(entries) :]
    )
    tags += (
        f'<link rel="preload" href="/static/{name}" as="fetch" crossorigin />'
        for name in ("starts.json", "graphs.bin")
    )
    return "\n    ".join(
        [
            *tags,
            _IF_OPENED_AS_A_FILE,
            '<script type="module" src="/static/browser/bot.js"></script>',
            "",
        ]
    )


def _publish(static: Path, site: Path) -> None:
    """Put the files in a folder that is named by their content, with the page above it."""
    version = "v" + digest_of(filter(Path.is_file, static.rglob("*")))
    page, worker = ((static / name).read_text("utf-8") for name in ("index.html", "browser/sw.js"))
    site.mkdir(exist_ok=True)
    for name in _AT_THE_TOP:
        shutil.move(static / name, site / name)
        page = page.replace(f'"/static/{name}"', f'"{name}"')
    manifest = json.loads((site / "app.webmanifest").read_text("utf-8"))
    del manifest["id"]
    manifest |= {"start_url": "./?resume", "scope": "./"}
    (site / "app.webmanifest").write_text(json.dumps(manifest), "utf-8")
    page = page.replace("<script", f"{_head(static.resolve())}<script", 1)
    (site / "index.html").write_text(page.replace('"/static/', f'"{version}/'), "utf-8")
    for name in "index.html", "browser/sw.js":
        (static / name).unlink()
    shutil.move(static, site / version)
    files = [*_AT_THE_TOP, *sorted(p.relative_to(site).as_posix() for p in site.glob("v*/**/*.*"))]
    head = f'const VERSION = "{version}";\nconst FILES = {json.dumps(files)};\n'
    (site / "sw.js").write_text(head + worker, "utf-8")
