"""The seccomp filter refuses the system calls by which a process could get round Landlock.

The filter is a program in classic BPF, which the kernel runs at each call. Each piece that is built
here is a list of instructions that always ends in a decision.
"""

import errno
import os
import struct
from collections.abc import Iterable

Piece = list[bytes]

_MACHINES = {"x86_64": 0xC000_003E, "aarch64": 0xC000_00B7}
"""The kernel names each architecture by this code. `NUMBERS` keeps to the same order."""

_REFUSED: dict[str, tuple[int, int | None]] = {
    # These reach the network, or a socket in the file system.
    "socket": (41, 198),
    "connect": (42, 203),
    "bind": (49, 200),
    "sendmsg": (46, 211),
    "sendmmsg": (307, 269),
    # These change a file, or learn about it, without opening it.
    "truncate": (76, 45),
    "chmod": (90, None),
    "fchmod": (91, 52),
    "fchmodat": (268, 53),
    "chown": (92, None),
    "fchown": (93, 55),
    "lchown": (94, None),
    "fchownat": (260, 54),
    "utime": (132, None),
    "utimes": (235, None),
    "futimesat": (261, None),
    "utimensat": (280, 88),
    "inotify_add_watch": (254, 27),
    "fanotify_init": (300, 262),
    # These look into another process, or slow it down.
    "ptrace": (101, 117),
    "process_vm_readv": (310, 270),
    "process_vm_writev": (311, 271),
    "perf_event_open": (298, 241),
    "migrate_pages": (256, 238),
    "move_pages": (279, 239),
    "setpriority": (141, 140),
    "ioprio_set": (251, 30),
    "sched_setparam": (142, 118),
    "sched_setscheduler": (144, 119),
    "sched_setaffinity": (203, 122),
    "sched_setattr": (314, 274),
    # These reach what all of a user's processes share: keys, memory, queues and the kernel's log.
    "add_key": (248, 217),
    "request_key": (249, 218),
    "keyctl": (250, 219),
    "shmget": (29, 194),
    "shmat": (30, 196),
    "shmctl": (31, 195),
    "semget": (64, 190),
    "semop": (65, 193),
    "semctl": (66, 191),
    "semtimedop": (220, 192),
    "msgget": (68, 186),
    "msgsnd": (69, 189),
    "msgrcv": (70, 188),
    "msgctl": (71, 187),
    "mq_open": (240, 180),
    "mq_unlink": (241, 181),
    "syslog": (103, 116),
    # These open up parts of the kernel that no game needs.
    "unshare": (272, 97),
    "setns": (308, 268),
    "bpf": (321, 280),
    "userfaultfd": (323, 282),
}

_UNSUPPORTED = {
    "setxattr": (188, 5),
    "lsetxattr": (189, 6),
    "fsetxattr": (190, 7),
    "getxattr": (191, 8),
    "lgetxattr": (192, 9),
    "listxattr": (194, 11),
    "llistxattr": (195, 12),
    "removexattr": (197, 14),
    "lremovexattr": (198, 15),
    "fremovexattr": (199, 16),
    "fallocate": (285, 47),  # This could fill a disk between two looks of the watchdog.
}
"""These calls fail as unsupported. Many file systems lack them, so programs carry on."""

_IGNORED = {"setsid": (112, 157), "setpgid": (109, 154)}
"""These calls seem to succeed but do nothing, so every process stays in the watched group."""

_SIGNALS = {
    "kill": (62, 129),
    "tkill": (200, 130),
    "tgkill": (234, 131),
    "rt_sigqueueinfo": (129, 138),
    "rt_tgsigqueueinfo": (297, 240),
}

NUMBERS: dict[str, tuple[int, int | None]] = {
    **_REFUSED,
    **_UNSUPPORTED,
    **_IGNORED,
    **_SIGNALS,
    "open": (2, None),
    "openat": (257, 56),
    "socketpair": (53, 199),
    "ioctl": (16, 29),
    "fcntl": (72, 25),
    "clone": (56, 220),
    "prctl": (157, 167),
    "prlimit64": (302, 261),
    "seccomp": (317, 277),
    "close_range": (436, 436),
    "faccessat2": (439, 439),
    "epoll_pwait2": (441, 441),
}
"""This gives each call's number on x86-64, and then on 64-bit ARM, or None if ARM lacks it."""

_FIRST_NEW_CALL = 424
"""Calls from this number on are reported as missing, and programs then use the older ones.

That covers io_uring, openat2, clone3 and the pidfd calls, and any that Linux has yet to gain.
"""
_HARMLESS_NEW_CALLS = "faccessat2", "epoll_pwait2"

_AF_UNIX, _SOCK_STREAM, _SOCK_SEQPACKET = 1, 1, 5
_F_SETOWN, _F_SETOWN_EX, _F_SETLEASE, _F_NOTIFY = 8, 15, 1024, 1026
_TERMINAL_IOCTLS, _TIOCSTI, _TIOCLINUX, _TIOCSETD = 0x5400, 0x5412, 0x541C, 0x5423
_CLONE_FILES, _CLONE_PARENT, _CLONE_THREAD, _CLONE_NEWUSER = 0x400, 0x8000, 0x1_0000, 0x1000_0000
_CLOSE_RANGE_UNSHARE = 2
_PR_SET_DUMPABLE = 4

_LOAD, _AND, _IF_EQUAL, _IF_AT_LEAST, _RETURN = 0x20, 0x54, 0x15, 0x35, 0x06
_NUMBER_OFFSET, _MACHINE_OFFSET, _ARGUMENTS_OFFSET = 0, 4, 16


def _instruction(code: int, value: int, skip_if_so: int = 0, skip_if_not: int = 0) -> bytes:
    return struct.pack("HBBI", code, skip_if_so, skip_if_not, value)


def _fail_with(error: int) -> Piece:
    return [_instruction(_RETURN, 0x0005_0000 | error)]


_ALLOW, _KILL = [_instruction(_RETURN, 0x7FFF_0000)], [_instruction(_RETURN, 0x8000_0000)]
_REFUSE = _fail_with(errno.EPERM)


def number_of(call: str) -> int | None:
    """Return a system call's number on this machine, or None if the machine has no such call."""
    return NUMBERS[call][list(_MACHINES).index(_machine())]


def program(pid: int, scopes_signals: bool) -> Piece:
    """Return the filter for the process `pid`, and for all that it will start.

    Where Landlock is too old to keep signals inside the sandbox, only `pid` may be signalled.
    """
    own = {"prlimit64": _by_argument(0, [0, pid], _ALLOW, _REFUSE)}
    if not scopes_signals:
        own |= dict.fromkeys(_SIGNALS, _by_argument(0, [pid], _ALLOW, _REFUSE))
    return [
        _instruction(_LOAD, _MACHINE_OFFSET),
        _instruction(_IF_EQUAL, _MACHINES[_machine()], len(_KILL)),
        *_KILL,
        _instruction(_LOAD, _NUMBER_OFFSET),
        *_by_call(own),
        *_common_rules(),
    ]


def _common_rules() -> Piece:
    """Return the part of the filter that is the same for every process."""
    # A pair of datagram sockets could send to any socket that has a name.
    streams = _by_argument(1, [_SOCK_STREAM, _SOCK_SEQPACKET], _ALLOW, _REFUSE, mask=0xF)
    on_a_terminal = _by_argument(1, [_TIOCSTI, _TIOCLINUX, _TIOCSETD], _REFUSE, _ALLOW)
    # These make the kernel signal another process, stall one, or report on a folder.
    reaching_out = _F_SETOWN, _F_SETOWN_EX, _F_SETLEASE, _F_NOTIFY
    # A thread with open files of its own could hide them from the watchdog.
    threads = _by_argument(0, [_CLONE_THREAD], _REFUSE, _ALLOW, mask=_CLONE_THREAD | _CLONE_FILES)
    rules = {
        **dict.fromkeys(_REFUSED, _REFUSE),
        **dict.fromkeys(_UNSUPPORTED, _fail_with(errno.EOPNOTSUPP)),
        **dict.fromkeys(_IGNORED, _fail_with(0)),
        **dict.fromkeys(_HARMLESS_NEW_CALLS, _ALLOW),
        "open": _truncating_only_to_write(1),
        "openat": _truncating_only_to_write(2),
        "socketpair": _by_argument(0, [_AF_UNIX], streams, _REFUSE),
        "ioctl": _by_argument(
            1, [_TERMINAL_IOCTLS], on_a_terminal, _fail_with(errno.ENOTTY), mask=0xFF00
        ),
        "fcntl": _by_argument(1, reaching_out, _REFUSE, _ALLOW),
        "clone": _by_argument(0, [0], threads, _REFUSE, mask=_CLONE_PARENT | _CLONE_NEWUSER),
        "close_range": _by_argument(2, [0], _ALLOW, _REFUSE, mask=_CLOSE_RANGE_UNSHARE),
        # This would hide the process's open files from the watchdog.
        "prctl": _by_argument(0, [_PR_SET_DUMPABLE], _REFUSE, _ALLOW),
    }
    return [
        *_by_call(rules),
        _instruction(_IF_AT_LEAST, _FIRST_NEW_CALL, 0, 1),
        *_fail_with(errno.ENOSYS),
        *_ALLOW,
    ]


def _truncating_only_to_write(flags: int) -> Piece:
    """Return a piece that refuses `O_TRUNC` unless the file is opened for writing.

    Before Linux 6.2, Landlock lets such a call empty the file. `flags` is the index of the argument
    that holds the call's flags.
    """
    cases = os.O_TRUNC | os.O_RDONLY, os.O_TRUNC | os.O_ACCMODE
    return _by_argument(flags, cases, _REFUSE, _ALLOW, mask=os.O_TRUNC | os.O_ACCMODE)


def _by_call(rules: dict[str, Piece]) -> Piece:
    """Return instructions that decide each named call by its piece, and let others fall through."""
    numbered = ((number_of(call), piece) for call, piece in rules.items())
    return [
        instruction
        for number, piece in numbered
        if number is not None
        for instruction in (_instruction(_IF_EQUAL, number, 0, len(piece)), *piece)
    ]


def _by_argument(
    index: int, values: Iterable[int], if_so: Piece, if_not: Piece, mask: int = 0xFFFF_FFFF
) -> Piece:
    """Return a piece that runs `if_so` if an argument is one of `values`, and `if_not` otherwise.

    Only the argument's low 32 bits are compared, after `mask` is applied to them.
    """
    tests = [_instruction(_IF_EQUAL, value, len(if_not) + n) for n, value in enumerate(values)]
    load = _instruction(_LOAD, _ARGUMENTS_OFFSET + 8 * index), _instruction(_AND, mask)
    return [*load, *reversed(tests), *if_not, *if_so]


def _machine() -> str:
    if (machine := os.uname().machine) not in _MACHINES:
        raise OSError(errno.ENOSYS, f"it needs x86-64 or 64-bit ARM, and this is {machine}")
    return machine
