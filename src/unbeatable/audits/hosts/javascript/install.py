"""This module fetches the npm packages in which a page runs, when a page is first audited."""

import hashlib
import shutil
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path
from threading import Lock

from unbeatable.audits.findings import Fault, NoBotError

_MANIFEST = Path(__file__).with_name("package.json")
_SECONDS = 180
_installing = Lock()


def libraries() -> Path:
    """Return the folder whose `node_modules` has the packages, and install them if need be."""
    from platformdirs import user_cache_path  # The app imports this module, and lacks the library.

    version = hashlib.sha256(_MANIFEST.read_bytes()).hexdigest()[:12]
    folder = user_cache_path("unbeatable") / f"node-{version}"
    with _installing:
        if not folder.is_dir():
            _install(folder)
    return folder


def _install(folder: Path) -> None:
    need = "to play a page, the audit fetches jsdom with npm, once"
    if not (npm := shutil.which("npm")):
        raise NoBotError(Fault("unclear", f"{need}; install npm, and put it on the PATH"))
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as name:
            (draft := Path(name, "draft")).mkdir()
            shutil.copy(_MANIFEST, draft)
            command = npm, "install", "--ignore-scripts", "--no-audit", "--no-fund"
            subprocess.run(command, cwd=draft, capture_output=True, check=True, timeout=_SECONDS)
            with suppress(OSError):  # Another audit may have been quicker.
                draft.rename(folder)
    except (OSError, subprocess.SubprocessError) as error:
        details = (getattr(error, "stderr", None) or str(error).encode()).decode(errors="replace")
        message = f"{need}, and that failed; try again with a network"
        raise NoBotError(Fault("unclear", message, "\n".join(details.splitlines()[:4]))) from None
