import io
import sys
from typing import NamedTuple

import pytest
from hypothesis import HealthCheck, settings

from unbeatable.cli.main import run

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


class Run(NamedTuple):
    code: int
    out: str
    err: str


@pytest.fixture
def cli(capsys, monkeypatch):
    """Runs a command line in this process, with text or bytes as its standard input."""

    def invoke(*arguments, stdin=""):
        data = stdin.encode() if isinstance(stdin, str) else stdin
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(data))))
        return Run(run([str(argument) for argument in arguments]), *capsys.readouterr())

    return invoke
