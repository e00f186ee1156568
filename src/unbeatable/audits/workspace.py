"""Where one bot's processes run: their limits, their scratch folder, and any sandbox."""

import os
import shutil
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path

from unbeatable.audits.bot import Limits, NoBotError
from unbeatable.audits.findings import Fault
from unbeatable.audits.parts import absolute, parts_of, top_of
from unbeatable.system.process import Child, Scratch
from unbeatable.system.sandbox import sandboxed

_MOST_BYTES = 100_000_000
_ENVIRONMENT = {"PYTHONDONTWRITEBYTECODE": "1", "PYTHONHASHSEED": "0", "MPLBACKEND": "agg"}


class Workspace:
    def __init__(self, limits: Limits, is_own: Callable[[Path], bool] = lambda _: True) -> None:
        """`is_own` says whether a file, with its links resolved, is the bot's to see."""
        self.limits, self._is_own = limits, is_own
        self._scratch: Scratch | None = None

    @property
    def path(self) -> Path:
        """The scratch folder, which is made when it is first needed."""
        self._scratch = self._scratch or Scratch()
        return self._scratch.path

    def own_files(self, path: Path) -> list[Path]:
        """A file and its parts."""
        return [each for each in (absolute(path), *parts_of(path)) if self._is_own(each.resolve())]

    def copy(self, path: Path) -> Path:
        """Copy a program to the scratch folder, with its parts as far as there is room for them."""
        path, room, files = absolute(path), _MOST_BYTES, self.own_files(path)
        if path not in files:
            raise NoBotError(Fault("unclear", "it is a link to a file outside its submission"))
        for each in files:
            copy = self.path / "files" / each.relative_to(top_of(path))
            try:
                if not each.is_file() or each.stat().st_size > room:
                    raise OSError(0, "it is too large, or no plain file")
                room -= each.stat().st_size
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(each, copy)
            except OSError as error:
                if each == path:
                    raise NoBotError(Fault("load", f"It can't be read: {error.strerror}")) from None
        return self.path / "files" / path.relative_to(top_of(path))

    def start(
        self,
        command: Sequence[str],
        environment: Mapping[str, str] | None = None,
        folder: Path | None = None,
        readable: Iterable[Path] = (),
        least_memory: float = 0,
    ) -> Child:
        """Start a process. In a sandbox, it sees the scratch folder and what is `readable`."""
        environment, limits = _ENVIRONMENT | {**(environment or {})}, self.limits
        if limits.isolate:
            command = sandboxed(command, environment, self.path, folder or Path.cwd(), readable)
            # bwrap stays in the sandbox, where any variable of its own could be read from /proc.
            environment = {"PATH": os.environ.get("PATH", os.defpath)}
        memory = max(limits.memory, least_memory)
        return Child(command, environment, memory, limits.cancelled, folder, not limits.isolate)

    def files_in(self, words: Iterable[str]) -> list[Path]:
        """The bot's files among a command's words, with their parts."""
        named = (Path(word) for word in words if self.limits.isolate and os.path.isfile(word))
        return [each for path in named for each in self.own_files(path)]

    def clear(self) -> None:
        scratch, self._scratch = self._scratch, None
        if scratch:
            scratch.remove()
