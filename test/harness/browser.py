"""A real browser, driven through WebDriver. It is Chromium, or Firefox with TEST_BROWSER=firefox."""

import base64
import json
import os
import re
import shutil
import subprocess
import tempfile
import time
import unittest
import urllib.error
import urllib.request
from pathlib import Path
from typing import Any

SHIFT, CONTROL, ENTER, ESCAPE, TAB, BACKSPACE = "\ue008", "\ue009", "\ue007", "\ue00c", "\ue004", "\ue003"
LEFT, UP, RIGHT, DOWN = "\ue012", "\ue013", "\ue014", "\ue015"
PATIENCE = 120
IS_FIREFOX = os.environ.get("TEST_BROWSER") == "firefox"

# Neither browser can reach another machine: Chromium resolves no name, and Firefox has no DNS.
CHROMIUM_FLAGS = [
    "--headless", "--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update",
    "--disable-dev-shm-usage", "--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--disable-smooth-scrolling", *(["--no-sandbox"] if os.geteuid() == 0 else [])]
FIREFOX_PREFERENCES = {
    "network.dns.disabled": True, "network.trr.mode": 5, "network.proxy.type": 0, "general.smoothScroll": False,
    "network.captive-portal-service.enabled": False, "network.connectivity-service.enabled": False,
    "dom.push.connection.enabled": False, "browser.download.folderList": 2,
    "browser.download.alwaysOpenPanel": False, "app.normandy.enabled": False, "dom.ipc.processPrelaunch.enabled": False,
    "services.settings.server": "data:,#remote-settings-dummy/v1"}


class Browser:
    def __init__(self, scale: float = 1) -> None:
        driver = shutil.which("geckodriver" if IS_FIREFOX else "chromedriver")
        if not driver:
            raise unittest.SkipTest("the browser's WebDriver is not installed")
        self.home = tempfile.TemporaryDirectory(prefix="tracecc-", ignore_cleanup_errors=True)
        self.downloads, log = Path(self.home.name, "Downloads"), Path(self.home.name, "driver.log")
        self.downloads.mkdir()
        with log.open("w") as output:
            # Firefox heeds "services.settings.server" only with the last of these.
            own = {"HOME": self.home.name, "TMPDIR": self.home.name, "MOZ_REMOTE_SETTINGS_DEVTOOLS": "1"}
            self.driver = subprocess.Popen([driver, "--port=0"], stdout=output, stderr=output, env=os.environ | own)
        try:
            port = wait_for(lambda: re.search(r"(?:fully on port |Listening on [\d.]+:)(\d+)\D", log.read_text()))
            self.address = f"http://127.0.0.1:{port[1]}/session"
            preferences = {"layout.css.devPixelsPerPx": str(scale), "browser.download.dir": str(self.downloads)}
            firefox = {"args": ["-headless"], "prefs": {**FIREFOX_PREFERENCES, **preferences}}
            chromium = {"args": [*CHROMIUM_FLAGS, f"--force-device-scale-factor={scale}"]}
            options = {"moz:firefoxOptions": firefox} if IS_FIREFOX else {"goog:chromeOptions": chromium}
            session = self.ask("", capabilities={"alwaysMatch": {**options, "timeouts": {"script": 1000 * PATIENCE}}})
            self.address += "/" + session["sessionId"]
        except BaseException:
            self.driver.terminate()
            raise

    def close(self) -> None:
        self.ask("", "DELETE")
        self.driver.terminate()
        self.driver.wait()
        self.home.cleanup()

    def ask(self, path: str, method: str = "POST", **body: Any) -> Any:
        data = json.dumps(body).encode() if method == "POST" else None
        request = urllib.request.Request(self.address + path, data, {"Content-Type": "application/json"}, method=method)
        try:
            with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as answer:
                return json.load(answer)["value"]
        except urllib.error.HTTPError as error:
            raise AssertionError(json.load(error)["value"]["message"]) from None

    def run(self, script: str, *arguments: Any) -> Any:
        """Runs the body of an asynchronous function in the page."""
        return self.ask("/execute/sync", script=f"return (async (...args) => {{ {script} }})(...arguments)",
                        args=arguments)

    def open(self, address: str) -> None:
        self.ask("/url", url="about:blank")
        self.ask("/url", url=address)

    def resize(self, width: int, height: int) -> None:
        self.ask("/window/rect", width=width, height=height)

    def screenshot(self) -> bytes:
        return base64.b64decode(self.ask("/screenshot", "GET"))

    def act(self, kind: str, actions: list[dict[str, Any]], held: str = "") -> None:
        """Uses the "pointer", the "wheel" or a "key", while the keys in `held` are down."""
        presses = [{"type": "keyDown", "value": key} for key in held]
        releases = [{"type": "keyUp", "value": key} for key in held]
        for source, steps in ("key", presses), (kind, actions), ("key", releases):
            if steps:
                self.ask("/actions", actions=[{"type": source, "id": source, "actions": steps}])

    def point(self, *points: tuple[float, float], presses: bool = False, held: str = "") -> None:
        """Moves the mouse through points of the window; with `presses`, its button is down from the first on."""
        first, *rest = [{"type": "pointerMove", "x": round(x), "y": round(y), "duration": 0} for x, y in points]
        down, up = [[{"type": kind, "button": 0}] * presses for kind in ("pointerDown", "pointerUp")]
        self.act("pointer", [first, *down, *rest, *up], held)

    def scroll(self, point: tuple[float, float], across: int, down: int, held: str = "") -> None:
        self.act("wheel", [{"type": "scroll", "x": round(point[0]), "y": round(point[1]), "deltaX": across,
                            "deltaY": down}], held)

    def type(self, keys: str, held: str = "") -> None:
        self.act("key", [{"type": kind, "value": key} for key in keys for kind in ("keyDown", "keyUp")], held)


def wait_for(probe: Any) -> Any:
    """Returns the first true result."""
    deadline = time.monotonic() + PATIENCE
    while not (result := probe()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return result
