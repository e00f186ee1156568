"""On macOS, the sandbox is a Seatbelt profile, which `sandbox-exec` applies."""

import os
from collections.abc import Iterable

_BASE = """(version 1)
(deny default)
(deny process-info*)
(allow process-fork process-exec file-read-metadata ipc-posix-sem)
(allow signal (target same-sandbox))
(allow process-info* (target same-sandbox))
(allow file-read* (literal "/") (subpath "/dev/fd"))
(allow file-ioctl (regex #"^/dev/ttys[0-9]+"))
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo"))
(allow sysctl-read
    (sysctl-name-prefix "hw.") (sysctl-name-prefix "machdep.cpu.") (sysctl-name-prefix "vm.")
    (sysctl-name-prefix "kern.os") (sysctl-name-prefix "kern.max")
    (sysctl-name "kern.argmax" "kern.hostname" "kern.usrstack64" "kern.version"))
"""
"""Other processes' variables must stay hidden. So only some of the kernel's settings may be read,
and `process-info*` is denied by name, since `(deny default)` does not cover it."""

_NO_LINKS = "(deny file-write-create (vnode-type SYMLINK))\n(deny file-link)\n"


def sandbox_exec(
    readable: Iterable[str], listable: Iterable[str], writable: Iterable[str]
) -> list[str]:
    """Return the words to put before a command so that it runs with only these paths.

    Each path is passed as a parameter of the profile, so it needs no quoting.
    """
    grants = (
        (readable, "file-read* file-map-executable", "subpath"),
        (listable, "file-read*", "literal"),
        (writable, "file-read* file-write* file-ioctl file-map-executable", "subpath"),
    )
    profile, parameters = _BASE, list[str]()
    for paths, operations, extent in grants:
        for path in paths:
            name = f"PATH{len(parameters)}"
            profile += f'(allow {operations} ({extent} (param "{name}")))\n'
            parameters.append(f"-D{name}={os.path.realpath(path)}")
    return ["/usr/bin/sandbox-exec", "-p", profile + _NO_LINKS, *parameters, "--"]
