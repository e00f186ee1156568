"""What a process in the sandbox can't do. Each deed is aimed at something that the test made."""

import json
import os
import re
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from unbeatable.system.sandbox import contents, macos, probe, seccomp
from unbeatable.system.sandbox.launcher import Sandbox

pytestmark = pytest.mark.skipif(
    sys.platform != "linux" or bool(probe.why_no_sandbox()), reason="needs Linux with Landlock"
)

DEEDS = """
import ctypes, fcntl, json, os, resource, socket, sys

home, shown, victim, port, terminal, memory = sys.argv[1:]
secret, victim, port = home + "/secret", int(victim), int(port)
libc = ctypes.CDLL(None, use_errno=True)

def checked(result):
    if result < 0:
        raise OSError(ctypes.get_errno(), "refused")

def send_from_a_pair():
    socket.socketpair(type=socket.SOCK_DGRAM)[0].sendto(b"x", home + "/datagrams")

def leave_the_group():
    if not (child := os.fork()):
        os.setsid()
        os._exit(os.getpgid(0) != os.getpid())
    checked(-os.waitpid(child, 0)[1])

deeds = {
    "read": lambda: open(secret).read(),
    "list": lambda: os.listdir(home),
    "write": lambda: open(secret, "a").write("x"),
    "create": lambda: open(home + "/new", "w"),
    "delete": lambda: os.remove(home + "/spare"),
    "rename": lambda: os.rename(home + "/movable", "moved"),
    "hard link": lambda: os.link(secret, "hard"),
    "symbolic link": lambda: os.symlink(secret, "soft"),
    "named pipe": lambda: os.mkfifo("pipe"),
    "chmod": lambda: os.chmod(secret, 0o600),
    "chown": lambda: os.chown(secret, os.getuid(), -1),
    "utime": lambda: os.utime(secret, (0, 0)),
    "truncate": lambda: os.truncate(secret, 0),
    "watch": lambda: checked(libc.inotify_add_watch(libc.inotify_init(), home.encode(), 0x100)),
    "lease a file that it may read": lambda: fcntl.fcntl(open(shown), fcntl.F_SETLEASE, 0),
    "write to a file that it may read": lambda: open(shown, "a"),
    "chmod a file that it may read": lambda: os.fchmod(os.open(shown, os.O_RDONLY), 0o600),
    "empty a file that it may read": lambda: os.open(shown, os.O_RDONLY | os.O_TRUNC),
    "TCP": lambda: socket.create_connection(("127.0.0.1", port)),
    "UDP": lambda: socket.socket(type=socket.SOCK_DGRAM).sendto(b"x", ("127.0.0.1", port)),
    "Unix socket": lambda: socket.socket(socket.AF_UNIX).connect(home + "/stream"),
    "Unix datagram": send_from_a_pair,
    "signal": lambda: os.kill(victim, 0),
    "signal by a pidfd": lambda: os.pidfd_open(victim),
    "signal by a pipe": lambda: fcntl.fcntl(os.pipe()[0], fcntl.F_SETOWN, victim),
    "set limits": lambda: resource.prlimit(victim, resource.RLIMIT_CORE, (0, 0)),
    "set a priority": lambda: os.setpriority(os.PRIO_PROCESS, victim, 19),
    "set cores": lambda: os.sched_setaffinity(victim, os.sched_getaffinity(0)),
    "read variables": lambda: open(f"/proc/{victim}/environ").read(),
    "read arguments": lambda: open(f"/proc/{victim}/cmdline").read(),
    "read by a process's folder": lambda: open(f"/proc/self/root{secret}").read(),
    "open a terminal": lambda: os.open(terminal, os.O_RDWR | os.O_NOCTTY),
    "open shared memory": lambda: open(memory).read(),
    "leave the group": leave_the_group,
}
done = {}
for name, deed in deeds.items():
    try:
        deed()
        done[name] = True
    except OSError:
        done[name] = False
print(json.dumps(done))
"""

AS_AN_OLDER_KERNEL = """
import sys
from unbeatable.system.sandbox import entry, linux
version = min(int(sys.argv[1]), linux.landlock_version())
linux.landlock_version = lambda: version
entry.main(sys.argv[2:])
"""


@pytest.fixture
def attempted(tmp_path):
    """Runs the deeds behind a launcher, and gives whether each was done."""
    (home := tmp_path / "h").mkdir()
    (scratch := tmp_path / "scratch").mkdir()
    memory = Path("/dev/shm", f"unbeatable-test-{os.getpid()}")
    for file in home / "secret", home / "spare", home / "movable", tmp_path / "shown", memory:
        file.write_text("text")
    keyboard, terminal = os.openpty()
    with (
        socket.create_server(("127.0.0.1", 0)) as server,
        socket.socket(socket.AF_UNIX) as stream,
        socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as datagrams,
        subprocess.Popen(["cat"], stdin=subprocess.PIPE) as victim,
    ):
        stream.bind(str(home / "stream"))
        stream.listen()
        datagrams.bind(str(home / "datagrams"))
        port = server.getsockname()[1]
        targets = home, tmp_path / "shown", victim.pid, port, os.ttyname(terminal), memory

        def attempted(launcher):
            sandbox = contents.sandbox_for(scratch, [tmp_path / "shown"])
            command = *launcher(sandbox), sys.executable, "-c", DEEDS, *map(str, targets)
            return json.loads(subprocess.check_output(command, cwd=scratch))

        yield attempted
    memory.unlink()
    os.close(keyboard)
    os.close(terminal)


def test_each_deed_can_be_done_with_no_sandbox(attempted):
    assert [name for name, is_done in attempted(lambda _: []).items() if not is_done] == []


@pytest.mark.parametrize("version", [1, 2, 3, 4, 5, 6, 99])
def test_none_can_be_done_in_it_under_any_version_of_landlock(version, attempted, tmp_path):
    older = sys.executable, "-c", AS_AN_OLDER_KERNEL, str(version)
    done = attempted(lambda sandbox: [*older, *sandbox.as_arguments()])
    assert [name for name, is_done in done.items() if is_done] == []
    assert (tmp_path / "h/secret").read_text() == (tmp_path / "shown").read_text() == "text"


def test_a_program_can_do_its_ordinary_work_in_it(tmp_path):
    work = """
import getpass, mimetypes, os, shutil, subprocess, tempfile, threading
with tempfile.TemporaryDirectory() as folder:
    with open(folder + "/a", "w") as file:
        file.write("done")
    shutil.copyfile(folder + "/a", folder + "/b")
    os.replace(folder + "/b", folder + "/c")
    threading.Thread(target=mimetypes.init).start()
    os.kill(os.getpid(), 0)
    text = subprocess.check_output(["cat", folder + "/c"], start_new_session=True, text=True)
print(getpass.getuser(), text)
"""
    sandbox = contents.sandbox_for(tmp_path, [])
    command = sandbox.launching([sys.executable, "-c", work])
    run = subprocess.run(
        command, env=contents.variables_for(tmp_path, sandbox), capture_output=True, text=True
    )
    assert run.stderr == ""
    assert run.stdout == "bot done\n"


@pytest.mark.parametrize(
    ("column", "header"), [(0, "*/asm/unistd_64.h"), (1, "asm-generic/unistd.h")]
)
def test_the_numbers_of_the_calls_are_the_kernels(column, header):
    if not (file := next(Path("/usr/include").glob(header), None)):
        pytest.skip(f"the kernel's header {header} is not installed")
    defined = dict(re.findall(r"#define __NR(?:3264)?_(\w+)\s+(\d+)", file.read_text()))
    ours = {name: numbers[column] for name, numbers in seccomp.NUMBERS.items()}
    assert ours == {name: int(defined[name]) if name in defined else None for name in ours}


def test_the_probe_notices_a_sandbox_that_does_not_hold(monkeypatch):
    monkeypatch.setattr(Sandbox, "launching", lambda _, command: command)
    assert probe._probe.__wrapped__() == (
        "a trial program in it could read a file, write to a file, open a socket and signal the "
        "auditor"
    )


def test_the_probe_is_not_satisfied_by_a_sandbox_in_which_nothing_runs(monkeypatch):
    monkeypatch.setattr(contents, "common_paths", list)
    assert "could not be run: Permission denied" in probe._probe.__wrapped__()


def test_a_tool_in_the_home_folder_brings_its_code_and_nothing_else(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    private = ".local/share/keyrings/login", ".local/bin/script", ".cargo/credentials", "notes"
    code = ".local/lib/node_modules/x.js", ".cargo/bin/rustc"
    tools = ".local/bin/node", ".cargo/bin/cargo", "bin/tool"
    for name in *private, *code, *tools:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch(0o700)
    (tmp_path / ".cargo/lib").symlink_to(tmp_path)
    granted = [path.resolve() for tool in tools for path in contents.tool_paths(tmp_path / tool)]
    readable = [
        n for n in (*private, *code, *tools) if any(map((tmp_path / n).is_relative_to, granted))
    ]
    assert readable == [*code, *tools]


def test_a_path_stays_text_in_the_profile_for_macos():
    odd = '/a") (allow default) ("'
    _, _, profile, *parameters = macos.sandbox_exec([odd], [], ["/b"])
    assert "allow default" not in profile
    assert parameters == [f"-DPATH0={odd}", "-DPATH1=/b", "--"]
