"""Someone at the page, on a phone with touch or on a desktop."""

import re
from contextlib import contextmanager
from urllib.parse import parse_qs, urlsplit

import pytest
from playwright.sync_api import expect

DEVICES = {
    "phone": {"viewport": {"width": 390, "height": 844}, "has_touch": True, "is_mobile": True},
    "desktop": {"viewport": {"width": 1280, "height": 800}},
}

expect.set_options(timeout=30_000)

on_a_phone = pytest.mark.parametrize("user", ["phone"], indirect=True)
on_a_desktop = pytest.mark.parametrize("user", ["desktop"], indirect=True)
with_the_server = pytest.mark.skipif("config.option.site", reason="the site makes no requests")


class User:
    def __init__(self, page, address, device):
        self.page, self.address, self.device = page, address, device
        self.errors = []
        page.on("console", lambda line: line.type == "error" and self.errors.append(line.text))
        page.on("pageerror", lambda error: self.errors.append(str(error)))

    def __getitem__(self, selector):
        return self.page.locator(selector)

    def open(self, link=""):
        self.page.goto(f"{self.address}?{link}")
        expect(self["[aria-current=page]"]).to_be_visible()

    def press(self, target):
        target = self[target] if isinstance(target, str) else target
        (target.tap if self.device == "phone" else target.click)()

    def cell(self, name):
        return self[f'.cell[aria-label^="{name},"]']

    def pick(self, *names):
        for name in names:
            self.press(self.cell(name))

    def drag(self, source, target):
        source.scroll_into_view_if_needed()
        (x, y), (to_x, to_y) = (
            middle(source),
            target if isinstance(target, tuple) else middle(target),
        )
        self.swipe([[(x + (to_x - x) * n / 4, y + (to_y - y) * n / 4)] for n in range(5)])

    def swipe(self, frames):
        """Each frame has a point for each finger."""
        if self.device == "desktop":
            for at, [point] in enumerate(frames):
                self.page.mouse.move(*point)
                if not at:
                    self.page.mouse.down()
            return self.page.mouse.up()
        session = self.page.context.new_cdp_session(self.page)
        for at, points in enumerate([*frames, []]):
            kind = "touchStart" if not at else "touchMove" if points else "touchEnd"
            touches = [{"x": x, "y": y, "id": n} for n, (x, y) in enumerate(points)]
            session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": touches})
        return None

    @property
    def moves(self):
        address = self.page.evaluate("location.href")
        return [m for m in parse_qs(urlsplit(address).query).get("moves", [""])[0].split(",") if m]

    def sees(self, text, where="#status"):
        expect(self[where]).to_contain_text(text)
        self.check_width()

    def waits_for(self, plies):
        """Until the address has so many moves, or more, and the engine is not thinking."""
        expect(self.page).to_have_url(re.compile(f"moves=([^,&]+,){{{plies - 1}}}"))
        expect(self["#status.busy"]).to_have_count(0)
        self.check_width()

    def check_width(self):
        width = self.page.viewport_size["width"]
        assert self.page.evaluate("document.documentElement.scrollWidth") <= width

    def finish(self, move):
        while not self["#ended"].is_visible():
            plies = len(self.moves)
            move()
            self.waits_for(plies + 1)

    def forgive(self, *texts):
        """The browser itself logs a refused or a failed request."""
        self.errors = [error for error in self.errors if not any(t in error for t in texts)]


def middle(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


@contextmanager
def visiting(browser, address, device, **options):
    with browser.new_context(
        **DEVICES[device], **{"reduced_motion": "reduce"} | options
    ) as context:
        context.set_default_timeout(30_000)
        yield (user := User(context.new_page(), address, device))
        user.check_width()
        assert user.errors == []
