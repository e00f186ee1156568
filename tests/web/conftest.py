import pytest

from tests.support import PROJECT
from tests.web.browsing import DEVICES, visiting
from tests.web.serving import BUILT, GAMES, hosting, serving

OWN = [PROJECT / "examples/sticks.py", PROJECT / "examples/drop_three.py"]
OWN += [f"{GAMES}:{name}" for name in ("Markup", "Pictured", "Broken")]


@pytest.fixture(scope="module")
def host(request):
    """What the page comes from: the server, or with --site a static host."""
    is_static = request.config.option.site
    with hosting(BUILT) if is_static else serving("tictactoe", *OWN, "--time", 1.5) as running:
        yield running


@pytest.fixture(params=DEVICES)
def user(request, browser, host):
    with visiting(browser, host.address, request.param) as visitor:
        yield visitor
