"""This is the host of a page. It starts the browser, and answers every request that is made there.

The browser can resolve no address but that of the user's app, if there is one. `page.js` plays the
games. We hand it each request of the auditor's, and pass on the screens that it returns.
"""

import json
import mimetypes
import os
import re
import sys
from base64 import b64decode, b64encode
from contextlib import suppress
from importlib.resources import files
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from bs4 import UnicodeDammit
from playwright.sync_api import Error, Page, sync_playwright

from unbeatable.audits.hosts.pages.sites import LOOPBACK_NAMES, Site
from unbeatable.engine.words import listed, shortened

_OURS = "/.unbeatable/"
_HOSTS = Path(__file__).parents[1]

_LIBRARIES = {
    "jquery": ("jQuery 3", files("xstatic.pkg.jquery") / "data/jquery.min.js"),
    "p5": ("the common part of p5.js", _HOSTS / "pages/p5.js"),
}
"""A page that wants one of these libraries, and has no copy of it, is given ours."""

_LIBRARY = re.compile(r"(?i)/(jquery|p5)([-.]([\d.]+|min|slim|latest))*\.js$|/(p5|jquery)@[\d.]+$")
_TYPES = mimetypes.MimeTypes()  # This leaves out the registry of Windows, which is often wrong.

_Command = tuple[str, dict[str, Any]]
"""This is the name of the command that answers a request, with its parameters."""


class _Gate:
    """A gate gives the page its own files or its own app's replies, and refuses all else."""

    def __init__(self, page: Page, site: Site) -> None:
        self._page, self._site, self._session = page, site, page.context.new_cdp_session(page)
        self._refused: dict[str, None] = {}
        self._supplied: dict[str, None] = {}
        # Playwright's own routes turn off the browser's cache, which makes each game far slower.
        self._session.on("Fetch.requestPaused", self._answer)
        self._session.send("Fetch.enable")

    def play(self, request: str) -> None:
        asked = {"expression": f"ask({request})", "awaitPromise": True, "returnByValue": True}
        for screen in self._session.send("Runtime.evaluate", asked)["result"]["value"]:
            self._pass_on(json.loads(screen))

    def _answer(self, event: dict[str, Any]) -> None:
        with suppress(Error):  # The game that made the request may be over.
            command, details = self._decide(event)
            self._session.send(f"Fetch.{command}", {"requestId": event["requestId"], **details})

    def _decide(self, event: dict[str, Any]) -> _Command:
        url, kind = urlsplit(event["request"]["url"]), event["resourceType"]
        is_own, path = self._site.has(url), unquote(url.path)
        if is_own and path.startswith(_OURS):
            return _reply(*self._of_ours(path.removeprefix(_OURS)))
        if is_own and self._site.server:
            if "responseStatusCode" not in event and "responseErrorReason" not in event:
                return "continueRequest", {"interceptResponse": kind in ("Script", "Document")}
            if event.get("responseStatusCode") != 200:
                return "continueRequest", {}
            got = self._session.send("Fetch.getResponseBody", {"requestId": event["requestId"]})
            body = b64decode(got["body"]) if got["base64Encoded"] else got["body"].encode()
            return self._code(body, path, kind)
        if is_own and (file := self._site.files.get(path.casefold())):
            body = Path(file).read_bytes()
            if kind in ("Script", "Document") or path.lower().endswith((".html", ".htm")):
                return self._code(body, path, kind, is_prepared=kind in ("XHR", "Fetch"))
            return _reply(body, _TYPES.guess_type(path)[0] or "")
        if kind == "Script" and (found := _LIBRARY.search(path)):
            name, library = _LIBRARIES[(found[1] or found[4]).lower()]
            self._supplied[name] = None
            plug_ins = (_HOSTS / "pages/jquery.js").read_bytes() if "jQuery" in name else b""
            return _reply(library.read_bytes() + plug_ins, "text/javascript")
        if kind in ("Script", "Document", "XHR", "Fetch"):
            self._refused[shortened(path[1:] if is_own else url.geturl(), 120)] = None
        return _reply(b"", "", 404) if is_own else ("failRequest", {"errorReason": "AccessDenied"})

    def _code(self, body: bytes, path: str, kind: str, is_prepared: bool = False) -> _Command:
        """Reply with a script or a page, in which `page.js` has made the random draws readable."""
        text = UnicodeDammit(body, user_encodings=["utf-8"]).unicode_markup or ""
        if not is_prepared:
            text = self._page.evaluate("([text, path]) => prepared(text, path)", [text, path])
        form = "javascript" if kind == "Script" else "html"
        is_kept = kind == "Script" or not self._site.server
        return _reply(text.encode(), f"text/{form}; charset=utf-8", is_kept=is_kept)

    def _of_ours(self, name: str) -> tuple[bytes, str]:
        if re.fullmatch(r"(pages|javascript)/\w+\.js", name):
            return (_HOSTS / name).read_bytes(), "text/javascript"
        if name == "afresh":
            origin = self._site.url.removesuffix(urlsplit(self._site.url).path)
            storage = {"origin": origin, "storageTypes": "cookies,indexeddb,cache_storage"}
            self._session.send("Storage.clearDataForOrigin", storage)
        if name == "picture":
            return b64encode(self._page.screenshot(type="jpeg", animations="disabled")), ""
        return b"", "text/html"

    def _pass_on(self, screen: dict[str, Any]) -> None:
        """Write a screen, with what it was refused, since that may be why it fails."""
        refused, supplied = (listed([*each], 4, "and") for each in (self._refused, self._supplied))
        notes = [f"It was given {supplied}, for want of its own copy."] if supplied else []
        notes += [f"It was played without {refused}, which it asked for."] if refused else []
        is_lacking = supplied and re.search("is not (a|defined)", screen.get("error", ""))
        if (refused or is_lacking) and not screen.get("cannot_be_parsed"):
            screen["obstacle"] = screen.get("obstacle") or (
                f"it may need {refused or f'more than {supplied}'}. A page is given nothing from "
                "outside its own folder or address, so put a copy there, and make the page use it."
            )
        _write({**screen, "notes": notes})


def _reply(body: bytes, form: str, code: int = 200, is_kept: bool = True) -> _Command:
    cache = "max-age=86400" if is_kept else "no-store"
    headers = {"Content-Type": form, "Cache-Control": cache, "Access-Control-Allow-Origin": "*"}
    return "fulfillRequest", {
        "responseCode": code,
        "responseHeaders": [{"name": name, "value": value} for name, value in headers.items()],
        "body": b64encode(body).decode(),
    }


def _write(screen: dict[str, Any]) -> None:
    sys.stdout.write(json.dumps(screen) + "\n")
    sys.stdout.flush()


def _end_with_the_tab(_: Page) -> None:
    _write({"end": "memory", "error": "its tab crashed, as one does for want of memory"})
    os._exit(1)


def main() -> None:
    browser, site = sys.argv[1], Site(*json.loads(Path(sys.argv[2]).read_bytes()))
    url = urlsplit(site.url)
    rules = [f"MAP {name}:{url.port} {site.server}" for name in LOOPBACK_NAMES if site.server]
    flags = [
        f"--host-resolver-rules={', '.join([*rules, 'MAP * ~NOTFOUND'])}",
        "--no-proxy-server",
        "--webrtc-ip-handling-policy=disable_non_proxied_udp",
        "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
        *("--disable-quic", "--disable-gpu", "--disable-software-rasterizer"),
    ]
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    # Chromium keeps a socket in its temporary folder, and the path of a socket must be short.
    os.chdir(os.environ["TMPDIR"])
    variables: dict[str, str | float | bool] = {**os.environ, "TMPDIR": os.curdir}
    with sync_playwright() as playwright:
        try:
            page = playwright.chromium.launch(
                executable_path=browser, args=flags, env=variables, chromium_sandbox=not is_root
            ).new_page(
                viewport={"width": 1280, "height": 900},
                service_workers="block",
                accept_downloads=False,
                bypass_csp=True,
                ignore_https_errors=True,
            )
        except Error as error:
            obstacle = f"the audit could not start {browser}. Install Chrome, Edge or Chromium."
            _write({"end": "exit", "obstacle": obstacle, "error": error.message[:1000]})
            return
        gate = _Gate(page, site)
        page.add_init_script("if (parent !== window && location.host) parent.adopt?.(window)")
        page.goto(f"{url.scheme}://{url.netloc}{_OURS}")
        start = f"(site) => import('{_OURS}pages/page.js').then((it) => void it.playGames(...site))"
        page.evaluate(start, [site.url, bool(site.server)])
        page.on("crash", _end_with_the_tab)
        for request in sys.stdin:
            gate.play(request)


if __name__ == "__main__":
    main()
