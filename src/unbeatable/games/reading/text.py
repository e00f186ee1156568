"""Turns the bytes of a file or a pipe into lines, however they were saved."""

import codecs
import io
import os
import stat
from collections.abc import Iterator
from contextlib import suppress

from unbeatable.core.errors import InputError
from unbeatable.core.limits import MAX_CHARACTERS

MAX_FILE_BYTES = 100_000_000

_MARKED_ENCODINGS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def _as_windows_text(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error("unbeatable.windows", _as_windows_text)


def read_lines(
    stream: io.BufferedReader, name: str, longest: int = MAX_CHARACTERS
) -> Iterator[str]:
    """The lines without their ends, one at a time, so that a long file takes no more memory."""
    with suppress(OSError):
        status = os.fstat(stream.fileno())
        if stat.S_ISREG(status.st_mode) and status.st_size > MAX_FILE_BYTES:
            raise InputError(
                f"{name} has {status.st_size:,} bytes, and the limit is {MAX_FILE_BYTES:,}; "
                "split it, or pipe it in"
            )
    start = stream.peek(64)[:64]
    if not start:
        return
    if start.startswith(b"PK\x03\x04"):
        raise InputError(f"{name} is a workbook or an archive; save it as CSV or plain text")

    text = io.TextIOWrapper(stream, _encoding(start), errors="unbeatable.windows")
    try:
        for number, line in enumerate(iter(lambda: text.readline(longest + 1), ""), 1):
            if "\0" in line:
                raise InputError(f"{name} is not a text file: line {number} has a zero byte")
            line = line.removesuffix("\n")
            if len(line) > longest:
                raise InputError(
                    f"line {number} of {name} is past the limit of {longest:,} characters"
                )
            yield line.rstrip("\x1a")  # DOS ends a file with Ctrl-Z.
    finally:
        if not stream.closed:
            text.detach()


def _encoding(start: bytes) -> str:
    for mark, encoding in _MARKED_ENCODINGS:
        if start.startswith(mark):
            return encoding
    even, odd = start[::2].count(0), start[1::2].count(0)
    if max(even, odd) > len(start) // 4 and not min(even, odd):
        return "utf-16-be" if even else "utf-16-le"
    return "utf-8-sig"
