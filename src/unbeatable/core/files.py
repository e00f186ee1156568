"""Writes a file whole, or not at all."""

import os
import shutil
from contextlib import suppress
from pathlib import Path


def write_whole(path: str | os.PathLike[str], text: str) -> None:
    """Write beside the file and then rename, so that a failure leaves what was there before."""
    data, named = text.encode("utf-8", "replace"), Path(path)
    if named.exists() and not named.is_file():  # A pipe or a device can't be replaced.
        named.write_bytes(data)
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
