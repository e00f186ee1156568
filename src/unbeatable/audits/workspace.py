"""Where one bot's processes run: their limits, their scratch folder and their sandbox."""

import json
import os
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path

from unbeatable.audits.access import Access
from unbeatable.audits.bot import Limits, NoBotError
from unbeatable.audits.fence import Fence
from unbeatable.audits.findings import Fault
from unbeatable.audits.parts import SOURCES, absolute, parts_of, text_of, top_of
from unbeatable.audits.refusals import SandboxError, cause_of, withholding
from unbeatable.system.process import Child
from unbeatable.system.sandbox.contents import sandbox_for, variables_for
from unbeatable.system.sandbox.launcher import Launch
from unbeatable.system.sandbox.probe import why_no_sandbox
from unbeatable.system.watchdog import Scratch

_MOST_BYTES = 100_000_000
_ENVIRONMENT = {
    "PYTHONDONTWRITEBYTECODE": "1",
    "PYTHONHASHSEED": "0",
    "MPLBACKEND": "agg",
}


class Workspace:
    """Every process that runs or builds a bot is started here."""

    def __init__(self, limits: Limits, fence: Fence | None = None) -> None:
        self.limits, self.fence = limits, fence or Fence()
        self._scratch: Scratch | None = None
        self._original: Path | None = None
        self._withheld: list[Path] = []

    @property
    def path(self) -> Path:
        """The scratch folder, which is made when it is first needed."""
        self._scratch = self._scratch or Scratch()
        return self._scratch.path

    @property
    def is_sandboxed(self) -> bool:
        return not self.limits.trust and not why_no_sandbox()

    def copy(self, path: Path) -> Path:
        """Copy a program to the scratch folder, with its own files as far as there is room."""
        self._original = path = absolute(path)
        files, withheld = (
            ([path, *parts_of(path)], []) if self.limits.trust else self.fence.files_of(path)
        )
        if path not in files:
            raise NoBotError(Fault("unclear", "it is a link to a file outside its submission"))
        room, top = _MOST_BYTES, top_of(path)
        for each in (each for each in files if top in each.parents):
            copy = self.path / "files" / each.relative_to(top)
            try:
                if not each.is_file() or each.stat().st_size > room:
                    raise OSError(0, "it is too large, or no plain file")
                room -= each.stat().st_size
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(each, copy)
                if os.access(each, os.X_OK):
                    copy.chmod(0o700)
            except OSError as error:
                if each == path:
                    raise NoBotError(Fault("load", f"It can't be read: {error.strerror}")) from None
        self._withheld = withheld
        return self._copy_of(path)

    def _copy_of(self, path: Path) -> Path:
        return self.path / "files" / path.relative_to(top_of(path))

    def start(
        self,
        command: Sequence[str],
        environment: Mapping[str, str] | None = None,
        folder: Path | None = None,
        access: Access | None = None,
        least_memory: float = 0,
        through: Sequence[str] = (),
    ) -> Child:
        """Start a process, in the sandbox unless the bot is trusted or there is none.

        `through` is the command of a host of ours that runs none of the bot's code. That host stays
        outside the sandbox, and reads the `Launch` of the bot from its first line of input.
        """
        self.check()
        launch, limits = (
            self._launch(command, environment or {}, folder, access or Access()),
            self.limits,
        )
        bounds = max(limits.memory, least_memory), limits.cancelled
        watched = self.path if launch.sandbox else None
        if through:
            child = Child(through, os.environ, *bounds, None, watched)
            child.send(json.dumps(launch).encode() + b"\n")
            return child
        command = launch.sandbox.launching(command) if launch.sandbox else command
        return Child(command, launch.environment, *bounds, folder, watched)

    def _launch(
        self,
        command: Sequence[str],
        environment: Mapping[str, str],
        folder: Path | None,
        access: Access,
    ) -> Launch:
        sandbox, inherited = None, dict(os.environ)
        if self.is_sandboxed:
            sandbox = sandbox_for(self.path, access.readable, access.listable)
            self._withheld += (each for each in access.withheld if each not in self._withheld)
        if not self.limits.trust:
            inherited = variables_for(self.path, sandbox)
        variables = inherited | _ENVIRONMENT | dict(environment)
        return Launch(command, str(folder) if folder else None, variables, sandbox)

    def may_quote(self, file: str) -> bool:
        """Say whether a report may quote a file that the bot has named in its output."""
        return self.limits.trust or Path(os.path.realpath(file)).is_relative_to(self.path)

    def check(self, fault: Fault | None = None) -> None:
        """Raise `SandboxError` if the sandbox stopped the bot, or may have caused a fault."""
        if self.limits.trust or not self._scratch:
            return
        if excess := self._scratch.excess():
            raise SandboxError(f"{excess}, so its sandbox stopped it")
        if fault and (cause := cause_of(fault, self._withheld, self._exists_outside)):
            raise SandboxError(cause, fault)

    def check_that_it_had_its_data(self) -> None:
        """Raise `SandboxError` if a file that the bot's code names was kept from it.

        A bot may carry on without such a file, and play the worse for it with no error.
        """
        code = text_of(self._original) if self._original else None
        for file in self._withheld:
            if not SOURCES.fullmatch(file.suffix) if code is None else file.name in code:
                raise SandboxError(withholding(file))

    def _exists_outside(self, name: str) -> bool:
        """Say whether a file that the bot missed is there, where its copy or its home came from."""
        if not self._original:
            return False
        missed = absolute(self._copy_of(self._original).parent / name)
        origins = {self.path / "files": top_of(self._original), self.path: Path.home()}
        copy = next(filter(missed.is_relative_to, origins), None)
        is_outside = copy and os.path.exists(origins[copy] / missed.relative_to(copy))
        return bool(is_outside) and not os.path.exists(missed)

    def leave(self, error: object) -> None:
        """Clear up after the bot, once its processes have ended. `error` is what ended its run."""
        try:
            if error is None:
                self.check()
            elif isinstance(error, NoBotError) and not isinstance(error, SandboxError):
                self.check(error.fault)
                self.check_that_it_had_its_data()
        finally:
            self.clear()

    def clear(self) -> None:
        scratch, self._scratch = self._scratch, None
        if scratch:
            scratch.remove()
