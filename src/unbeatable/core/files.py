"""Writes a file whole, or not at all."""

import errno
import os
import shutil
from contextlib import suppress
from pathlib import Path

_STREAMS = ("/dev/stdout", "/dev/stderr", "/dev/fd/")


def check_folder(path: str | os.PathLike[str]) -> None:
    """Refuse a name that can't be a file's, before any work is done for it."""
    name = os.fspath(path)
    if name.endswith(("/", os.sep)) or Path(name).is_dir():
        raise OSError(errno.EISDIR, "this names a folder, not a file", name)
    if not Path(name).parent.is_dir():
        raise OSError(errno.ENOENT, "there is no such folder", name)


def write_whole(path: str | os.PathLike[str], text: str) -> None:
    """Write beside the file and then rename, so that a failure leaves what was there before."""
    check_folder(path)
    data, named = text.encode("utf-8", "replace"), Path(path)
    if str(named).startswith(_STREAMS) or (named.exists() and not named.is_file()):
        with named.open("ab") as stream:  # A pipe or a device can't be replaced.
            stream.write(data)
        return
    target = Path(os.path.realpath(named))
    draft = target.with_name(f".unbeatable-{os.urandom(6).hex()}.tmp")
    try:
        with draft.open("xb") as stream:
            stream.write(data)
            stream.flush()
            os.fsync(stream.fileno())
        with suppress(FileNotFoundError):
            target.open("r+b").close()  # A rename alone would replace a read-only file.
            shutil.copymode(target, draft)
        draft.replace(target)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        with suppress(OSError):
            draft.unlink()
