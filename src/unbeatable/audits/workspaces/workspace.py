"""A workspace is where one bot's processes run, with their limits, folder and sandbox."""

import json
import os
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from unbeatable.audits.findings import Fault, NoBotError
from unbeatable.audits.limits import BROWSER_MEGABYTES, Limits
from unbeatable.audits.workspaces.access import Access, Command, for_a_command
from unbeatable.audits.workspaces.fence import Fence, Files
from unbeatable.audits.workspaces.mirror import Mirror
from unbeatable.audits.workspaces.parts import SOURCES, absolute, parts_of, real, top_of
from unbeatable.audits.workspaces.refusals import Hindrances, SandboxError
from unbeatable.engine.errors import InputError
from unbeatable.engine.words import quoted
from unbeatable.system.process import Child
from unbeatable.system.sandbox.contents import is_common, sandbox_for, variables_for
from unbeatable.system.sandbox.launcher import Launch
from unbeatable.system.sandbox.probe import why_no_sandbox

if TYPE_CHECKING:
    from unbeatable.system.watchdog import Scratch

_ENVIRONMENT = {"PYTHONDONTWRITEBYTECODE": "1", "PYTHONHASHSEED": "0", "MPLBACKEND": "agg"}


class Workspace:
    """Every process that runs or builds a bot is started here.

    Only `path` and `start` need processes, so they import the modules that use psutil. The app
    overrides those two in a browser.
    """

    def __init__(self, limits: Limits, fence: Fence | None = None) -> None:
        self.limits, self.fence = limits, fence or Fence()
        self._scratch: Scratch | None = None
        self._not_copied: list[Path] = []
        self._hindrances = Hindrances()

    @property
    def path(self) -> Path:
        """Return the scratch folder, which is made when it is first needed."""
        from unbeatable.system.watchdog import Scratch

        self._scratch = self._scratch or Scratch()
        return self._scratch.path

    @property
    def _is_sandboxed(self) -> bool:
        return not self.limits.trust and not why_no_sandbox()

    def copy_program(self, path: Path) -> Path:
        """Copy a whole program to the scratch folder, and return where it is.

        A build reads every source file in the copy, so only those that the program names are
        copied.
        """
        files = self.fence.files_of(path := absolute(path))
        files.rest, files.nearby = _without_code(files.rest), _without_code(files.nearby)
        if self.limits.trust:
            files = Files([path, *parts_of(path)], files.rest, files.nearby)
        return self._copy(path, files)

    def copy_module(self, path: Path) -> Path:
        """Return the Python file to load, which is a copy unless the bot is trusted."""
        if self.limits.trust:
            return path
        return self._copy(path := absolute(path), self.fence.files_of(path))

    def _copy(self, path: Path, files: Files) -> Path:
        if path not in files.own:
            raise NoBotError(Fault("unclear", "it is a link to a file outside its submission"))
        mirror = Mirror(self.path / "files", top_of(path))
        try:
            mirror.copy(path)
        except OSError as error:
            raise NoBotError(Fault("load", f"It can't be read: {error.strerror}")) from None
        self._fill(mirror, files, path.parent)
        return mirror.place_of(path)

    def _fill(self, mirror: Mirror, files: Files, folder: Path) -> None:
        """Copy a bot's files. `folder` is the user's folder in whose copy the bot will run."""
        too_large = mirror.copy_all([*files.own, *files.rest])
        if self._is_sandboxed:
            self._not_copied = [*too_large, *files.nearby]
        else:  # The bot could read these anyway.
            mirror.copy_all(files.nearby)
        self._hindrances = Hindrances(mirror, folder, files)

    def link(self, originals: list[Path]) -> list[Path]:
        """Put links to some of the user's files or folders among the copies, and return those."""
        mirror = self._hindrances.mirror
        assert mirror
        for original in originals:
            mirror.link(original)
        return originals

    def add_placeholders(self) -> None:
        """Stand in for the nearby files that were not copied, once the bot is ready to run.

        They are links to the user's own files, so they must not be there while we rewrite or build.
        """
        if mirror := self._hindrances.mirror:
            mirror.add_placeholders(self._not_copied)

    def prepare(self, command: Command) -> tuple[list[str], Path | None, Access]:
        """Return the words of a command, the folder to run it in, and what it may read elsewhere.

        In a sandbox, that folder is a copy of the current one, with only what the command names.
        """
        program, *arguments = command.words
        if not (found := shutil.which(program)):  # It also finds npx.cmd for npx on Windows.
            raise NoBotError(
                Fault("load", f"{quoted(program, 200)} is missing, or is not executable")
            )
        if not self._is_sandboxed:
            return [found, *arguments], None, Access()
        needs = for_a_command(command, self.fence)
        mirror = Mirror(self.path / "files", Path(os.sep))
        (folder := mirror.place_of(Path.cwd())).mkdir(parents=True)
        self._fill(mirror, needs.files, Path.cwd())
        readable = [*needs.files.own, *needs.tools]  # A file that is too large to copy is linked.
        for each in sorted(readable):  # A folder comes before what is in it.
            if not is_common(each) or each.is_relative_to(Path.cwd()):
                mirror.link(each)
        words = [mirror.redirected(word, needs.absolute_names) for word in (found, *arguments)]
        return words, folder, Access(readable)

    def with_the_users_paths(self, text: str) -> str:
        """Return a command's output with the paths of the user's files, in place of the copies'."""
        mirror = self._hindrances.mirror
        return text.replace(str(mirror.root), "") if mirror else text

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
        from unbeatable.system.child_process import ChildProcess

        self.check()
        access, limits = access or Access(), self.limits
        sandbox = scratch = None
        if self._is_sandboxed:
            sandbox, scratch = sandbox_for(self.path, access.readable, access.listable), self.path
        inherited = os.environ if limits.trust else variables_for(self.path, sandbox)
        variables = {**inherited, **_ENVIRONMENT, **(environment or {})}
        memory = max(limits.memory, least_memory)
        if not through:
            command = sandbox.launching(command) if sandbox else command
            return ChildProcess(command, variables, memory, limits.cancelled, folder, scratch)
        host = ChildProcess(through, os.environ, memory, limits.cancelled, None, scratch)
        launch = Launch(command, str(folder) if folder else None, variables, sandbox)
        host.send(json.dumps(launch).encode() + b"\n")
        return host

    def start_a_browser(self, command: Sequence[str]) -> Child:
        """Start the host of a page, with the browser's profile in the scratch folder."""
        from unbeatable.system.child_process import ChildProcess

        if self.limits.isolate and hasattr(os, "geteuid") and os.geteuid() == 0:
            raise InputError("a browser has no sandbox as root, so --isolate needs another user")
        # With one of Selenium's variables, Playwright would ask another machine for a browser.
        variables = {name: each for name, each in os.environ.items() if "SELENIUM" not in name}
        for name in "TMPDIR", "TEMP", "TMP", "XDG_CONFIG_HOME", "XDG_CACHE_HOME":
            variables[name] = str(self.path)
        memory = self.limits.memory + BROWSER_MEGABYTES
        return ChildProcess(command, variables, memory, self.limits.cancelled)

    def may_quote(self, file: str) -> bool:
        """Say whether a report may quote a file that the bot has named in its output."""
        return self.limits.trust or real(file).is_relative_to(self.path)

    def check(self, fault: Fault | None = None) -> None:
        """Raise `SandboxError` if the sandbox stopped the bot, or may have caused a fault."""
        if self.limits.trust or not self._scratch:
            return
        if excess := self._scratch.excess():
            raise SandboxError(f"{excess}, so its sandbox stopped it")
        if fault and (cause := self._hindrances.cause_of(fault)):
            raise SandboxError(cause, fault)

    def check_that_it_had_its_data(self) -> None:
        """Raise `SandboxError` if the bot named or tried a file that it was not given."""
        if cause := self._hindrances.missed_file():
            raise SandboxError(cause)

    def leave(self, error: object) -> None:
        """Clear up after the bot, once its processes have ended. `error` is what ended its run."""
        try:
            if error is None:
                self.check()
            elif isinstance(error, NoBotError) and not isinstance(error, SandboxError):
                self.check(error.fault)
        finally:
            self.clear()

    def clear(self) -> None:
        scratch, self._scratch, self._hindrances = self._scratch, None, Hindrances()
        self._not_copied = []
        if scratch:
            scratch.remove()


def _without_code(files: list[Path]) -> list[Path]:
    return [each for each in files if not SOURCES.fullmatch(each.suffix)]
