"""Reading and writing users' files. One is written whole, or not at all."""

import codecs
import errno
import os
import shutil
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from unbeatable.core.errors import InputError
from unbeatable.core.words import listed, quoted

_STREAMS = ("/dev/stdout", "/dev/stderr", "/dev/fd/")
_OTHER_SUFFIXES = {"txt": "text", "gv": "dot", "htm": "html", "jsonl": "json"}


def python_source(path: Path) -> bytes:
    data = path.read_bytes()
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise InputError(f"{path.name} is saved as UTF-16, which Python cannot run; use UTF-8")
    return data


def format_of(path: str | os.PathLike[str], formats: Sequence[str]) -> str:
    """The one of these formats that a file's suffix names."""
    suffix = Path(path).suffix.lower().removeprefix(".")
    if not suffix and _is_stream(Path(path)):
        suffix = "txt"
    if (found := _OTHER_SUFFIXES.get(suffix, suffix)) not in formats:
        suffixes = listed([".txt" if each == "text" else f".{each}" for each in formats], last="or")
        raise InputError(f"the name {quoted(os.fspath(path), 200)} must end in {suffixes}")
    return found


def _is_stream(path: Path) -> bool:
    """Whether it is a pipe or a device, which can't be replaced."""
    is_special = os.path.exists(path) and not (path.is_file() or path.is_dir())
    return is_special or str(path).startswith(_STREAMS)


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
    if _is_stream(named):
        with named.open("ab") as stream:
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
