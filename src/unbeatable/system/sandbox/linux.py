"""This module confines a thread on Linux, in ways that need no privilege and nothing installed.

Landlock decides which files the thread may open. A seccomp filter refuses the system calls that
Landlock does not cover. Both are inherited by all that the thread starts, and can't be lifted.
"""

import ctypes
import errno
import os
import stat
import struct
from collections.abc import Iterable, Sequence

from unbeatable.system.sandbox import seccomp

_libc = ctypes.CDLL(None, use_errno=True)

_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_ASK_FOR_THE_VERSION, _PATH_BENEATH, _SCOPE_SIGNALS = 1, 1, 2

_EXECUTE, _WRITE_FILE, _READ_FILE, _READ_DIR = 1 << 0, 1 << 1, 1 << 2, 1 << 3
_REMOVE_DIR, _REMOVE_FILE, _MAKE_DIR, _MAKE_FILE = 1 << 4, 1 << 5, 1 << 7, 1 << 8
_REFER, _TRUNCATE, _DEVICE_IOCTL = 1 << 13, 1 << 14, 1 << 15

_FOR_A_FILE = _EXECUTE | _WRITE_FILE | _READ_FILE | _TRUNCATE | _DEVICE_IOCTL
_READ = _EXECUTE | _READ_FILE | _READ_DIR
_WRITE = _READ | _FOR_A_FILE | _REMOVE_DIR | _REMOVE_FILE | _MAKE_DIR | _MAKE_FILE | _REFER
"""No symbolic link or named pipe may be made, since it could mislead whoever reads the folder."""

_NUMBER_OF_RIGHTS = {1: 13, 2: 14, 3: 15, 4: 15, 5: 16}
"""Each version of Landlock knows this many rights over files. We use none that came later."""

_FIRST_TO_SCOPE_SIGNALS = 6

_NO_NEW_PRIVILEGES = 38
_CAPABILITIES_VERSION, _OVERRIDE_FILE_MODES = 0x20080522, 1 << 1
_SET_FILTER, _KEEP_SPECULATION = 1, 4
_SPARE_TASKS = 4096


def confine(readable: Iterable[str], listable: Iterable[str], writable: Iterable[str]) -> None:
    """Restrict the calling thread to these files. Raise `OSError` unless every step succeeds."""
    version = landlock_version()
    scopes_signals = version >= _FIRST_TO_SCOPE_SIGNALS
    program = seccomp.program(os.getpid(), scopes_signals)
    _call("prctl", _NO_NEW_PRIVILEGES, 1, 0, 0, 0)
    _restrict_files(version, [(readable, _READ), (listable, _READ_DIR), (writable, _WRITE)])
    _drop_capabilities()
    instructions = ctypes.create_string_buffer(b"".join(program))
    header = struct.pack("HP", len(program), ctypes.addressof(instructions))
    _call("syscall", seccomp.number_of("seccomp"), _SET_FILTER, _KEEP_SPECULATION, header)


def landlock_version() -> int:
    """Return the version of the kernel's Landlock. Raise `OSError` if it is missing or off."""
    try:
        return _call("syscall", _CREATE_RULESET, 0, 0, _ASK_FOR_THE_VERSION)
    except OSError as error:
        cause = "it is switched off" if error.errno == errno.EOPNOTSUPP else "it is missing"
        raise OSError(error.errno, f"Linux's Landlock is needed, and {cause}") from None


def ceiling_on_tasks() -> int:
    """Return a limit on processes and threads that stops a fork bomb from filling the machine.

    Linux counts all of a user's tasks against the limit, so it has to lie far above what is
    running. The watchdog enforces the tight limit, on each sandbox alone.
    """
    with open("/proc/loadavg", "rb") as file:  # noqa: PTH123 (pathlib is slow to import)
        return int(file.read().split()[3].partition(b"/")[2]) + _SPARE_TASKS


def _restrict_files(version: int, grants: Sequence[tuple[Iterable[str], int]]) -> None:
    known = (1 << _NUMBER_OF_RIGHTS[min(version, max(_NUMBER_OF_RIGHTS))]) - 1
    scopes = _SCOPE_SIGNALS if version >= _FIRST_TO_SCOPE_SIGNALS else 0
    attributes = struct.pack("QQQ", known, 0, scopes)
    ruleset = _call("syscall", _CREATE_RULESET, attributes, len(attributes), 0)
    for paths, rights in grants:
        for path in paths:
            _grant(ruleset, path, rights & known)
    _call("syscall", _RESTRICT_SELF, ruleset, 0)
    os.close(ruleset)


def _grant(ruleset: int, path: str, rights: int) -> None:
    try:
        handle = os.open(path, os.O_PATH)
    except OSError:  # What can't be reached is not granted.
        return
    if not stat.S_ISDIR(os.fstat(handle).st_mode):
        rights &= _FOR_A_FILE
    _call("syscall", _ADD_RULE, ruleset, _PATH_BENEATH, struct.pack("=Qi", rights, handle), 0)
    os.close(handle)


def _drop_capabilities() -> None:
    """Take away root's powers, except to read a granted file that belongs to another user."""
    header, sets = struct.pack("Ii", _CAPABILITIES_VERSION, 0), ctypes.create_string_buffer(24)
    _call("capget", header, sets)
    kept = struct.unpack_from("I", sets)[0] & _OVERRIDE_FILE_MODES
    _call("capset", header, struct.pack("6I", kept, kept, 0, 0, 0, 0))


def _call(function: str, *arguments: object) -> int:
    words = (ctypes.c_long(each) if isinstance(each, int) else each for each in arguments)
    if (result := getattr(_libc, function)(*words)) < 0:
        raise OSError(code := ctypes.get_errno(), f"{function} failed: {os.strerror(code)}")
    return int(result)
