"""This module tells the code that a bot's author wrote from that of libraries, and from ours."""

from unbeatable.engine.blame import is_users_file


def is_own_file(file: str | None) -> bool:
    """Say whether a file is the bot's, and is no part of Python, of a library or of the auditor."""
    # In the app, Python's own modules lie in archives.
    is_zipped = bool(file and file.startswith("/lib/") and ".zip/" in file)
    return bool(file and is_users_file(file) and "-packages" not in file) and not is_zipped
