"""One small way to drive a tab, in Chromium (through Playwright) and in Firefox (Marionette)."""

import itertools
import json
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager

import pytest

KEYS = {
    "Tab": "\ue004",
    "Enter": "\ue007",
    "Space": " ",
    "ArrowLeft": "\ue012",
    "ArrowDown": "\ue015",
}


def until(condition, seconds=90):
    """The first true value of `condition()`."""
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.02)
    return found


def program(*names):
    found = next(filter(None, map(shutil.which, names)), None)
    return found or pytest.skip(f"no {names[0]} on PATH, so the pages were not tested in it")


@contextmanager
def chromium():
    found = program("chromium", "chromium-browser", "google-chrome", "microsoft-edge")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=found)


class ChromiumTab:
    def __init__(self, page):
        self.page = page
        self.goto, self.back, self.reload = page.goto, page.go_back, page.reload
        self.js, self.press = page.evaluate, page.keyboard.press

    def click(self, selector):
        self.page.click(selector, force=True)  # Even what is marked as disabled.

    def tap(self, selector):
        self.page.tap(selector, force=True)

    def choose(self, menu, value):
        self.page.select_option(f"[name={menu}]", value)

    def download(self, selector):
        with self.page.expect_download() as download:
            self.click(selector)
        file = download.value.path()
        return file.replace(file.with_name(download.value.suggested_filename))


@contextmanager
def firefox(profile):
    preferences = {
        "marionette.port": 0,
        "browser.download.folderList": 2,
        "browser.download.dir": str(profile / "downloads"),
        "browser.download.alwaysOpenPanel": False,
        # Marionette would turn this off, and hide that a reader's files do not share storage.
        "security.fileuri.strict_origin_policy": True,
    }
    (profile / "downloads").mkdir()
    lines = (f"user_pref({json.dumps(k)}, {json.dumps(v)});" for k, v in preferences.items())
    (profile / "user.js").write_text("\n".join(lines))
    start = [program("firefox-esr", "firefox"), "--headless", "--marionette", "--no-remote"]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([*start, "--profile", profile], **quiet) as process:
        try:
            file = profile / "MarionetteActivePort"
            port = int(until(lambda: file.exists() and file.read_text()))
            with socket.create_connection(("127.0.0.1", port), timeout=120) as connection:
                yield FirefoxTab(connection.makefile("rwb"), profile / "downloads")
        finally:
            process.terminate()


class FirefoxTab:
    """Marionette takes WebDriver's commands as JSON, each preceded by its length."""

    def __init__(self, stream, downloads):
        self.stream, self.downloads, self.numbers = stream, downloads, itertools.count()
        self._receive()
        self.send("NewSession")

    def send(self, command, **arguments):
        message = json.dumps([0, next(self.numbers), f"WebDriver:{command}", arguments]).encode()
        self.stream.write(b"%d:%s" % (len(message), message))
        self.stream.flush()
        *_, error, result = self._receive()
        assert not error, error
        return result.get("value") if isinstance(result, dict) else result

    def _receive(self):
        length = b"".join(
            itertools.takewhile(bytes.isdigit, iter(lambda: self.stream.read(1), b""))
        )
        return json.loads(self.stream.read(int(length)))

    def goto(self, address):
        self.send("Navigate", url=address)

    def back(self):
        self.send("Back")

    def reload(self):
        self.send("Refresh")

    def js(self, expression):
        return self.send("ExecuteScript", script=f"return window.eval({json.dumps(expression)})")

    def click(self, selector):
        [element] = self._find(selector).values()
        self.send("ElementClick", id=element)

    def tap(self, selector):
        finger = [{"type": "pointerMove", "origin": self._find(selector), "x": 0, "y": 0}]
        finger += [{"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp")]
        self._act("pointer", finger, parameters={"pointerType": "touch"})

    def press(self, key):
        self._act("key", [{"type": kind, "value": KEYS[key]} for kind in ("keyDown", "keyUp")])

    def choose(self, menu, value):
        values = self.js(f"[...document.querySelector('[name={menu}]')].map(one => one.value)")
        self.click(f"[name={menu}] option:nth-child({values.index(value) + 1})")

    def download(self, selector):
        for file in self.downloads.iterdir():
            file.unlink()
        self.click(selector)
        return until(
            lambda: next((f for f in self.downloads.glob("*.csv") if f.stat().st_size), None)
        )

    def _find(self, selector):
        return self.send("FindElement", using="css selector", value=selector)

    def _act(self, kind, actions, **more):
        self.send(
            "PerformActions", actions=[{"type": kind, "id": kind, "actions": actions, **more}]
        )
