"""Draws the page's icons, and its screenshot for the README. It needs Chromium."""

import shutil
from base64 import b64encode

from playwright.sync_api import sync_playwright

from tests.support import PROJECT
from tests.web.serving import serving

STATIC = PROJECT / "src/unbeatable/web/page"
SCENES = [
    ("position=.../XOO/.X.&values=on", "light", ".cell .tag"),
    ("game=achi&moves=b2,a1,b1,b3,a2,c2,c3,c1&values=on", "dark", ".cell .tag"),
    ("position=XOX/O../XO.&view=tree", "light", ".node"),
    ("game=chess&moves=e4,e5,Nf3,Nc6,Bb5,a6", "dark", ".source"),
]
PHONE = {"width": 390, "height": 780}


def draw_icons(browser):
    """A phone rounds an icon's corners itself."""
    square = (STATIC / "icon.svg").read_text().replace(' rx="22"', "")
    for size in (192, 512):
        page = browser.new_page(viewport={"width": size, "height": size})
        page.set_content(f'<body style="margin: 0; line-height: 0">{square}')
        page.screenshot(path=STATIC / f"icon-{size}.png")


def draw_screens(browser, address):
    screens = ""
    for link, theme, sign in SCENES:
        page = browser.new_page(viewport=PHONE, color_scheme=theme, device_scale_factor=2)
        page.goto(f"{address}?{link}")
        page.locator(sign).first.wait_for()
        data = b64encode(page.screenshot()).decode()
        style = "width: 390px; border: 2px solid #8893a8; border-radius: 24px"
        screens += f'<img style="{style}" src="data:image/png;base64,{data}">'
    page = browser.new_page()
    page.set_content(f'<div style="display: flex; gap: 20px; width: max-content">{screens}</div>')
    page.locator("div").screenshot(path=PROJECT / "docs/pictures/page.png", omit_background=True)


if __name__ == "__main__":
    with sync_playwright() as playwright, serving() as server:
        chromium = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        draw_icons(chromium)
        draw_screens(chromium, server.address)
