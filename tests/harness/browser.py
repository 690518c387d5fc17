"""One tab of headless Chromium, driven over the DevTools protocol on a pair of pipes."""

import base64
import itertools
import json
import os
import signal
import subprocess
from pathlib import Path
from typing import Any

from harness.waiting import wait_until

FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--hide-scrollbars",
    "--remote-debugging-pipe",
    *(["--no-sandbox"] if os.geteuid() == 0 else []),
]


class Browser:
    """Collects what the page throws or the console complains of in .errors."""

    def __init__(self, profile: Path) -> None:
        # Chromium reads commands from descriptor 3, and answers on 4.
        script = 'exec chromium "$@" 3<&0 4>&1 </dev/null >&2'
        self._process = subprocess.Popen(
            ["sh", "-c", script, "sh", *FLAGS, f"--user-data-dir={profile}"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,
            start_new_session=True,
        )
        self._numbers = itertools.count(1)
        self._unread = b""
        self._session: dict[str, str] = {}
        self.errors: list[Any] = []
        self.requested: list[str] = []

    def __enter__(self) -> Browser:
        tab = self._call("Target.createTarget", url="about:blank")
        self._session = self._call("Target.attachToTarget", **tab, flatten=True)
        for domain in ("Runtime", "Log", "Network"):
            self._call(f"{domain}.enable")
        self.resize(1280, 900)
        return self

    def __exit__(self, *exception: object) -> None:
        with self._process:
            os.killpg(self._process.pid, signal.SIGKILL)

    def _receive(self) -> Any:
        assert self._process.stdout is not None
        while b"\0" not in self._unread:
            more = self._process.stdout.read(1 << 20)
            assert more, "Chromium has gone"
            self._unread += more
        message, _, self._unread = self._unread.partition(b"\0")
        return json.loads(message)

    def _call(self, method: str, **parameters: object) -> Any:
        assert self._process.stdin is not None
        command = {"id": next(self._numbers), "method": method, "params": parameters}
        self._process.stdin.write(json.dumps({**command, **self._session}).encode() + b"\0")
        while (message := self._receive()).get("id") != command["id"]:
            if message["method"] in ("Runtime.exceptionThrown", "Log.entryAdded"):
                self.errors.append(message["params"])
            elif message["method"] == "Network.requestWillBeSent":
                self.requested.append(message["params"]["request"]["url"])
        assert "result" in message, message
        return message["result"]

    def open(self, url: str) -> None:
        self._call("Page.navigate", url=url)

    def resize(self, width: int, height: int, scale: float = 1) -> None:
        size = {"width": width, "height": height, "deviceScaleFactor": scale}
        self._call("Emulation.setDeviceMetricsOverride", **size, mobile=False)

    def prefer(self, scheme: str) -> None:
        features = [{"name": "prefers-color-scheme", "value": scheme}]
        self._call("Emulation.setEmulatedMedia", features=features)

    def evaluate(self, expression: str) -> Any:
        reply = self._call("Runtime.evaluate", expression=expression, returnByValue=True)
        assert "exceptionDetails" not in reply, reply
        return reply["result"].get("value")

    def texts(self, selector: str) -> list[str]:
        found = f"document.querySelectorAll({json.dumps(selector)})"
        return list(self.evaluate(f"[...{found}].map((each) => each.textContent)"))

    def wait_for(self, selector: str, text: str = "") -> None:
        wait_until(
            lambda: any(text in each for each in self.texts(selector)), f"{text!r} in {selector}"
        )

    def click(self, selector: str, text: str = "") -> None:
        """With the mouse, on the first match that holds the text."""
        self.wait_for(selector, text)
        x, y = self.evaluate(f"""{{
            const all = [...document.querySelectorAll({json.dumps(selector)})];
            const found = all.find((each) => each.textContent.includes({json.dumps(text)}));
            found.scrollIntoView({{ block: "center" }});
            const box = found.getBoundingClientRect();
            [box.x + box.width / 2, box.y + box.height / 2];
        }}""")
        for step in ("mousePressed", "mouseReleased"):
            self._call("Input.dispatchMouseEvent", type=step, x=x, y=y, button="left", clickCount=1)

    def type(self, text: str) -> None:
        self._call("Input.insertText", text=text)

    def screenshot(self, path: Path) -> None:
        path.write_bytes(base64.b64decode(self._call("Page.captureScreenshot")["data"]))
