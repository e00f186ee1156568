"""This module tells a bot's own failure from one that its sandbox may have caused.

Only a run outside the sandbox could settle that, and we make none unasked. So a failure that shows
a refusal is never held against the bot: it needs a look.
"""

import os
import re
from dataclasses import dataclass, field
from importlib.util import find_spec
from pathlib import Path

from unbeatable.audits.findings import Fault, NoBotError
from unbeatable.audits.workspaces.fence import Files, is_personal
from unbeatable.audits.workspaces.mirror import Mirror
from unbeatable.audits.workspaces.parts import absolute
from unbeatable.engine.words import quoted
from unbeatable.system.sandbox.entry import CANNOT_ENTER, MOST_BYTES

_SIGNS = {
    "it wanted the network, which the sandbox does not give": (
        r"name resolution|gaierror|EAI_AGAIN|ENOTFOUND|UnknownHost|SocketException|urlopen error"
    ),
    f"it wrote a file of over {MOST_BYTES // 1_000_000} MB, which the sandbox does not allow": (
        r"File too large|EFBIG|SIGXFSZ"
    ),
    "its sandbox refused something that it tried to do": (
        r"PermissionError|Permission denied|Operation not permitted|\bEACCES\b|\bEPERM\b"
        r"|AccessDenied|Invalid cross-device link|Function not implemented|\bENOSYS\b"
        r"|uid not found|unable to open database|readonly database"
        r"|multiprocessing\.Manager\(|\bManager\(\)"
    ),
    "the machine ran out of disk space or processes while it ran": (
        r"No space left|Resource temporarily unavailable|can't start new thread"
    ),
    "it wanted one of your environment variables, and a bot gets none of them": (
        r"\benviron\b[\[.]|\bgetenv\(|process\.env\b"
    ),
    "Java did not find its classes, which the command must name with -cp": (
        r"Could not find or load main class"
    ),
    CANNOT_ENTER: CANNOT_ENTER,
}
"""This maps each cause to a pattern for how Python, Node, Java and the C library report it."""

_MISSING_FILE = re.compile(
    r"""(?:[Nn]o such file or directory|Cannot find module)[^'"\n]*['"](.+?)['"]"""
    r"|(?:FileNotFound|NoSuchFile)Exception: (.+?)(?: \(No such|$)"
    r"|: (\S+) not found",
    re.MULTILINE,
)
_MISSING_MODULE = re.compile(r"No module named '(\w+)")
_ANYTHING_MISSING = re.compile(
    r"(?i)no module named|no such file|not ?found|cannot find|does not exist|undefined|denied"
)
_ADVICE = "Read its code, and if you trust it, run it again with --trust"


class SandboxError(NoBotError):
    """A bot's play can't be judged, because its sandbox got in its way."""

    def __init__(self, cause: str, fault: Fault | None = None) -> None:
        """Report the cause, with the bot's own failure as the details if `fault` is given."""
        details = fault._in_full if fault else ""
        super().__init__(Fault("unclear", f"{cause}. {_ADVICE}.", details))


@dataclass
class Hindrances:
    """This records what a bot was given, and what was kept from it."""

    mirror: Mirror | None = None
    folder: Path = field(default_factory=Path)
    """The bot runs in a copy of this folder of the user's."""
    files: Files = field(default_factory=Files)

    def cause_of(self, fault: Fault) -> str:
        """Say how the sandbox may have caused a fault, or return "" if nothing suggests it."""
        text = f"{fault.message}\n{fault.traceback}"
        for file in self.files.withheld if _ANYTHING_MISSING.search(text) else ():
            if re.search(rf"\b{re.escape(file.stem)}\b", text):
                return _withholding(file)
        if cause := self.missed_file():
            return cause
        for cause, signs in _SIGNS.items():
            if re.search(signs, text):
                return cause
        for name in (each for found in _MISSING_FILE.findall(text) for each in found if each):
            if self._exists_outside(name):
                return self._not_copying(Path(name))
        for module in _MISSING_MODULE.findall(text):
            if any(map(self._exists_outside, (module, f"{module}.py"))) or _can_import(module):
                return f"it imports {module}, which lies outside its sandbox"
        return ""

    def missed_file(self) -> str:
        """Name a file that the bot wanted and did not get, or return "" if none is known."""
        if self.mirror and (file := self.mirror.wanted()):
            return self._not_copying(file)
        return next(map(_withholding, self.files.missed), "")

    def _not_copying(self, file: Path) -> str:
        cause = f"it wanted {quoted(file.name)}, which was not copied to its sandbox"
        if is_personal(self.folder):
            return (
                f"{cause}. Data is never copied out of a folder of personal documents, "
                "so move the bot and its files to a folder of their own"
            )
        return cause

    def _exists_outside(self, name: str) -> bool:
        """Say whether a file that the sandbox lacks exists in the user's real folder or home."""
        if not self.mirror:
            return False
        missed, home = absolute(self.mirror.place_of(self.folder) / name), self.mirror.root.parent
        if missed.is_relative_to(self.mirror.root):
            original = self.mirror.origin_of(missed)
        elif missed.is_relative_to(home):
            original = Path.home() / missed.relative_to(home)
        else:
            return False
        return os.path.exists(original) and not os.path.exists(missed)


def _withholding(file: Path) -> str:
    return f"it names {quoted(file.name)}, which lies outside its own files and was kept from it"


def _can_import(module: str) -> bool:
    """Say whether we could import a top-level module. None of its code is run."""
    try:
        return find_spec(module) is not None
    except (ImportError, ValueError):
        return False
