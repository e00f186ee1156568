import json

import psutil
import pytest

from tests.support import json_lines


@pytest.fixture(autouse=True)
def _in_an_empty_folder_with_no_process_left(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    before = set(psutil.Process().children())
    yield
    assert set(psutil.Process().children()) <= before


@pytest.fixture
def write(tmp_path):
    def write(files):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())

    return write


@pytest.fixture
def audited(cli, write):
    """The JSON for one bot's source."""

    def audited(source, *options, name="bot.py"):
        write({"bot.py": source})
        (record,) = json_lines(cli("audit", name, "--json", *options).out)
        return record

    return audited


@pytest.fixture
def played(cli, write):
    """The JSON for the first of some files."""

    def played(files, *options):
        write(files)
        return json.loads(cli("audit", next(iter(files)), "--json", *options).out)

    return played
