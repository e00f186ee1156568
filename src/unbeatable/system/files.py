"""These functions read lines from a user's file or pipe, and write a file whole or not at all."""

import errno
import io
import os
import re
import shutil
import stat
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from unbeatable.engine.budget import MAX_CHARACTERS
from unbeatable.engine.errors import InputError
from unbeatable.engine.words import listed, quoted

MAX_FILE_BYTES = 100_000_000

_ENCODINGS = "utf-8", "windows-1252", "latin-1"
"""Text with no byte-order mark is decoded by the first of these that fits. Latin-1 always does."""

_LINE = re.compile(r"(?!\Z)([^\r\n]*)\r?\n?")
_STREAMS = ("/dev/stdout", "/dev/stderr", "/dev/fd/")
_OTHER_SUFFIXES = {"txt": "text", "gv": "dot", "tex": "tikz", "htm": "html", "jsonl": "json"}


def python_source(path: Path) -> bytes:
    """Return the bytes of a Python file, which Python decodes by its own rules."""
    data = path.read_bytes()
    if b"\0" in data:
        raise InputError(
            f"{path.name} contains NUL characters, so Python cannot run it. It is probably saved "
            "as UTF-16; save it as UTF-8"
        )
    return data


def format_of(path: str | os.PathLike[str], formats: Sequence[str]) -> str:
    """Return the format that a file's suffix names.

    Raise `InputError` if that is not one of `formats`.
    """
    suffix = Path(path).suffix.lower().removeprefix(".")
    if not suffix and is_stream(Path(path)):
        suffix = "txt"
    if (found := _OTHER_SUFFIXES.get(suffix, suffix)) not in formats:
        usual = {"text": "txt", "tikz": "tex"}
        suffixes = listed([f".{usual.get(each, each)}" for each in formats], last="or")
        raise InputError(f"the name {quoted(os.fspath(path), 200)} must end in {suffixes}")
    return found


def is_stream(path: Path) -> bool:
    """Say whether a path is a pipe, a device or a standard stream, which cannot be replaced."""
    is_special = os.path.exists(path) and not (path.is_file() or path.is_dir())
    return is_special or str(path).startswith(_STREAMS)


def check_folder(path: str | os.PathLike[str]) -> None:
    """Raise `OSError` if a path names a folder, or lies in a folder that does not exist."""
    name = os.fspath(path)
    if name.endswith(("/", os.sep)) or Path(name).is_dir():
        raise OSError(errno.EISDIR, "this names a folder, not a file", name)
    if not Path(name).parent.is_dir():
        raise OSError(errno.ENOENT, "there is no such folder", name)


def check_writable(path: str | os.PathLike[str]) -> None:
    """Raise the `OSError` that `write_whole` would raise, as far as that can be foreseen."""
    check_folder(path)
    import tempfile  # Few commands need this import.

    if not is_stream(Path(path)):
        target = Path(os.path.realpath(path))
        try:
            tempfile.TemporaryFile(dir=target.parent).close()
            with suppress(FileNotFoundError):
                target.open("r+b").close()
        except OSError as error:
            raise OSError(error.errno, error.strerror, str(path)) from None


def write_whole(path: str | os.PathLike[str], text: str | bytes) -> None:
    """Write bytes, or text in UTF-8, so that a failure leaves the old contents in place.

    The text goes to a temporary file in the same folder, which is then renamed. A pipe or a device
    is written to directly.
    """
    check_folder(path)
    data, named = text.encode("utf-8", "replace") if isinstance(text, str) else text, Path(path)
    if is_stream(named):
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


def read_lines(
    stream: io.BufferedReader, name: str, longest: int = MAX_CHARACTERS
) -> Iterator[str]:
    """Yield the decoded lines of a file or a pipe, without their line endings.

    Raise `InputError`, which calls the stream `name`, if the data is not text or a line has more
    than `longest` characters.
    """
    from bs4 import UnicodeDammit  # Only a run that reads a file waits for this import.

    pieces = _pieces(stream, name)
    texts = (UnicodeDammit(piece, user_encodings=_ENCODINGS).unicode_markup for piece in pieces)
    lines = (found[1] for text in texts for found in _LINE.finditer(text or ""))
    for number, line in enumerate(lines, 1):
        if number == 1 and line.startswith("PK\x03\x04"):
            raise InputError(f"{name} is a workbook or an archive; save it as CSV or plain text")
        if "\0" in line:
            raise InputError(
                f"{name} is not a text file: line {number} has a zero byte; save it as UTF-8"
            )
        if len(line) > longest:
            raise InputError(f"line {number} of {name} is past the limit of {longest:,} characters")
        yield line.rstrip("\x1a")  # DOS ends a file with Ctrl-Z.


def _pieces(stream: io.BufferedReader, name: str) -> Iterator[bytes]:
    """Yield the whole of a file at once, but each line of a pipe as soon as it arrives.

    A program may be waiting for the answer to its line, and a pipe may go on for ever.
    """
    size = _size_of(stream)
    if size > MAX_FILE_BYTES:
        raise InputError(
            f"{name} has {size:,} bytes, and the limit is {MAX_FILE_BYTES:,}; "
            "split it, or pipe it in"
        )
    piece = stream.readline(MAX_FILE_BYTES + 1)
    if piece and (size or b"\0" in piece):  # Data with zero bytes can't be cut into lines of bytes.
        piece += stream.read(MAX_FILE_BYTES + 1)
    while piece:
        if len(piece) > MAX_FILE_BYTES:
            raise InputError(
                f"{name} is past the limit of {MAX_FILE_BYTES:,} bytes; "
                "send it as UTF-8, with a newline after each line"
            )
        yield piece
        piece = stream.readline(MAX_FILE_BYTES + 1)


def _size_of(stream: io.BufferedReader) -> int:
    """Return the size of a file in bytes, or 0 for a pipe or a terminal."""
    try:
        status = os.fstat(stream.fileno())
    except OSError:
        return 0
    return status.st_size if stat.S_ISREG(status.st_mode) else 0


def private_pipes(keep_prints: bool) -> tuple[BinaryIO, BinaryIO]:
    """Return a child process's pipes from and to its parent, and hide them from a user's code.

    That code then finds standard input empty. What it prints goes to standard error if
    `keep_prints` is true, and is dropped otherwise.
    """
    pipes = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    nowhere = os.open(os.devnull, os.O_RDWR)
    os.dup2(nowhere, 0)
    os.dup2(2 if keep_prints else nowhere, 1)
    return pipes
