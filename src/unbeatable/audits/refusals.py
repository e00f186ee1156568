"""Tells a bot's own failure from one that its sandbox may have caused.

Only a run outside the sandbox could settle that, and we make none unasked. So a failure that shows
a refusal is never held against the bot: it needs a look.
"""

import os
import re
from collections.abc import Callable, Iterable
from importlib.util import find_spec
from pathlib import Path

from unbeatable.audits.bot import NoBotError
from unbeatable.audits.findings import Fault
from unbeatable.system.sandbox.entry import CANNOT_ENTER, MOST_BYTES
from unbeatable.words import quoted

_SIGNS = {
    "it wanted the network, which the sandbox does not give": (
        r"name resolution|gaierror|EAI_AGAIN|ENOTFOUND|UnknownHost|SocketException|urlopen error"
    ),
    f"it wrote a file of over {MOST_BYTES // 1_000_000} MB, which the sandbox does not allow": (
        r"File too large|EFBIG|SIGXFSZ"
    ),
    "it was refused something that lies outside its sandbox": (
        r"PermissionError|Permission denied|Operation not permitted|\bEACCES\b|\bEPERM\b"
        r"|AccessDenied|Invalid cross-device link|Function not implemented|\bENOSYS\b"
    ),
    "the machine had no room for it": (
        r"No space left|Resource temporarily unavailable|can't start new thread"
    ),
    "it wanted one of your environment variables, and a bot gets none of them": (
        r"\benviron\b|\bgetenv\b|process\.env\b"
    ),
    CANNOT_ENTER: CANNOT_ENTER,
}
"""Each cause, with the words by which Python, Node, Java and the C library report it."""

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
        """`fault` is how the bot then failed, if it did."""
        details = "\n".join(filter(None, [fault.traceback, fault.message])) if fault else ""
        super().__init__(Fault("unclear", f"{cause}. {_ADVICE}.", details))


def cause_of(fault: Fault, withheld: Iterable[Path], exists_outside: Callable[[str], bool]) -> str:
    """Say how the sandbox may have caused a fault, or return "" if nothing suggests that it did.

    `exists_outside` says whether the bot would have found a file of some name, if it were trusted.
    """
    text = f"{fault.message}\n{fault.traceback}"
    for file in withheld if _ANYTHING_MISSING.search(text) else ():
        if re.search(rf"\b{re.escape(file.stem)}\b", text):
            return withholding(file)
    for cause, signs in _SIGNS.items():
        if re.search(signs, text):
            return cause
    for name in filter(None, (each for found in _MISSING_FILE.findall(text) for each in found)):
        if exists_outside(name):
            return f"it wanted {quoted(os.path.basename(name))}, which was not copied with it"  # noqa: PTH119
    for module in _MISSING_MODULE.findall(text):
        if exists_outside(module) or exists_outside(f"{module}.py") or _is_installed(module):
            return f"it imports {module}, which lies outside its sandbox"
    return ""


def withholding(file: Path) -> str:
    return f"it names {quoted(file.name)}, which is not its own file and was kept from it"


def _is_installed(module: str) -> bool:
    """Say whether we could import a top-level module. None of its code is run."""
    try:
        return find_spec(module) is not None
    except (ImportError, ValueError):
        return False
