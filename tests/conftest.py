import io
import shutil
import sys
from typing import NamedTuple

import pytest
from hypothesis import HealthCheck, settings

from unbeatable.cli.main import run

# Pytest shows the values in a helper module's failed assertion only if the module is named here.
pytest.register_assert_rewrite(
    "tests.compiler.programs", "tests.support", "tests.web.browsing", "tests.web.serving"
)

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--site", action="store_true", help="test the page that needs no server")
    parser.addoption("--programs", type=int, default=25, help="how many to generate and compile")


def pytest_ignore_collect(collection_path, config):
    return True if collection_path.name == "test_site.py" and not config.option.site else None


class Run(NamedTuple):
    code: int
    out: str
    err: str


@pytest.fixture(scope="module")
def browser():
    program = next(
        filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
    )
    if not program:
        pytest.skip("Chromium is not on the PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=program,
            args=["--disable-quic", "--disable-gpu", "--disable-software-rasterizer"],
        )


@pytest.fixture
def cli(capsys, monkeypatch):
    """Runs a command line in this process, with text or bytes as its standard input."""

    def invoke(*arguments, stdin=""):
        data = stdin.encode() if isinstance(stdin, str) else stdin
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(data))))
        return Run(run([str(argument) for argument in arguments]), *capsys.readouterr())

    return invoke
