"""Drawing with Chromium. The page goes into a blank tab through the pipe, so it has no file or origin of its own."""

from __future__ import annotations

import base64
import io
import json
import math
import os
import selectors
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from PIL import Image

from vqaforge.core.errors import Rejected
from vqaforge.core.geometry import Rect
from vqaforge.wiki.snapshots.engine import (
    BOX,
    MAX_HEIGHT,
    MAX_WIDTH,
    PAGE_WIDTH,
    SLICE_HEIGHT,
    Deadline,
    Layout,
    failure,
    running,
)

# Chromium reads descriptor 3 and writes 4. A shell puts our pipes there, which Python cannot safely do among threads.
WITH_PIPES = ("/bin/sh", "-c", 'exec "$@" --remote-debugging-pipe 3<&0 4>&1 </dev/null >&2', "sh")
_TILE = 8192  # a larger capture may repeat itself, or be blank
_QUIET = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync --disable-extensions --disable-default-apps --no-proxy-server "
    "--disable-crashpad-for-testing --disable-dev-shm-usage --password-store=basic --use-mock-keychain"
)
_REPEATABLE = (
    "--hide-scrollbars --force-color-profile=srgb --disable-lcd-text --disable-partial-raster "
    "--disable-checker-imaging --disable-skia-runtime-opts --lang=en-US"
)


class DevToolsError(Exception):
    """Chromium answered a call with an error."""


class DevTools:
    """A client of Chromium's DevTools protocol. It makes one call at a time, each within the deadline."""

    def __init__(self, process: subprocess.Popen[bytes], folder: Path, deadline: Deadline) -> None:
        assert process.stdin and process.stdout
        self._out, self._in = process.stdin.fileno(), process.stdout.fileno()
        os.set_blocking(self._out, False)
        self._folder, self._deadline = folder, deadline
        self._unread = bytearray()
        self._calls = 0
        self.events: set[str] = set()  # the names of those that have come
        self.session: str | None = None  # the tab to which calls go

    def call(self, method: str, **parameters: Any) -> Any:
        self._calls += 1
        message = {"id": self._calls, "method": method, "params": parameters}
        self._send(json.dumps(message | ({"sessionId": self.session} if self.session else {})).encode() + b"\0")
        while (reply := self._receive()).get("id") != self._calls:
            pass
        if "error" in reply:
            raise DevToolsError(f"{method}: {reply['error'].get('message')}")
        return reply["result"]

    def wait_for(self, event: str) -> None:
        while event not in self.events:
            self._receive()

    def _send(self, data: bytes) -> None:
        rest = memoryview(data)
        while rest:
            self._wait(self._out, selectors.EVENT_WRITE)
            try:
                rest = rest[os.write(self._out, rest) :]
            except BrokenPipeError:
                raise failure("Chromium ended early", self._folder) from None

    def _receive(self) -> dict[str, Any]:
        searched = 0
        while (end := self._unread.find(0, searched)) < 0:
            searched = len(self._unread)
            self._wait(self._in, selectors.EVENT_READ)
            if not (data := os.read(self._in, 2**20)):
                raise failure("Chromium ended early", self._folder)
            self._unread += data
        message: dict[str, Any] = json.loads(self._unread[:end])
        del self._unread[: end + 1]
        self.events.add(message.get("method", ""))
        if "Inspector.targetCrashed" in self.events:
            raise failure("Chromium's tab crashed", self._folder)
        return message

    def _wait(self, descriptor: int, event: int) -> None:
        with selectors.DefaultSelector() as selector:
            selector.register(descriptor, event)
            if not selector.select(self._deadline.left()):
                raise self._deadline.passed()


class Chromium:
    """A tab, in which a page is laid out once and captured in tiles."""

    band_height = _TILE

    def __init__(self, tools: DevTools) -> None:
        self._tools, self._width = tools, PAGE_WIDTH
        self._tab = tools.call("Target.createTarget", url="about:blank")["targetId"]
        tools.session = tools.call("Target.attachToTarget", targetId=self._tab, flatten=True)["sessionId"]
        tools.call("Inspector.enable")
        tools.call("Page.enable")
        tools.call("Emulation.setScriptExecutionDisabled", value=True)

    def load(self, html: str, boxes: int) -> Layout:
        tools = self._tools
        self._resize(PAGE_WIDTH, SLICE_HEIGHT)
        tools.events.clear()
        tools.call("Page.setDocumentContent", frameId=self._tab, html=html)
        tools.wait_for("Page.loadEventFired")
        size = tools.call("Page.getLayoutMetrics")["cssContentSize"]
        width, height = math.ceil(size["width"]), math.ceil(size["height"])
        # The window becomes the whole page: a capture beyond it is blank or shifted if the page runs right to left.
        self._resize(min(width, MAX_WIDTH), min(height, MAX_HEIGHT))
        root = tools.call("DOM.getDocument", depth=0)["root"]["nodeId"]
        found = {}
        for node in tools.call("DOM.querySelectorAll", nodeId=root, selector=f"[{BOX}]")["nodeIds"]:
            attributes = tools.call("DOM.getAttributes", nodeId=node)["attributes"]
            number = int(attributes[2 * attributes[::2].index(BOX) + 1])
            with suppress(DevToolsError):  # it is not shown
                corners = tools.call("DOM.getBoxModel", nodeId=node)["model"]["border"]
                box = Rect(min(corners[::2]), min(corners[1::2]), max(corners[::2]), max(corners[1::2]))
                if box.right > box.left and box.bottom > box.top:
                    found[number] = box
        return Layout(width, height, found)

    def draw(self, top: int, height: int) -> Image.Image:
        band = Image.new("RGB", (self._width, height), "white")
        for left in range(0, self._width, _TILE):
            clip = {"x": left, "y": top, "width": min(_TILE, self._width - left), "height": height, "scale": 1}
            tile = self._tools.call("Page.captureScreenshot", format="png", clip=clip, optimizeForSpeed=True)
            band.paste(Image.open(io.BytesIO(base64.b64decode(tile["data"])), formats=["PNG"]), (left, 0))
        return band

    def _resize(self, width: int, height: int) -> None:
        self._width = width
        window = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self._tools.call("Emulation.setDeviceMetricsOverride", **window, dontSetVisibleSize=True)


@contextmanager
def open_chromium(path: str, folder: Path, deadline: Deadline) -> Iterator[Chromium]:
    """Start a browser with an empty profile, in which no host's name or address resolves.

    Its sandbox is turned off only for root, for whom it cannot start otherwise.
    """
    flags = [*_QUIET.split(), *_REPEATABLE.split(), "--host-resolver-rules=MAP * ~NOTFOUND"]
    flags += [f"--user-data-dir={folder / 'profile'}", *(["--no-sandbox"] if os.geteuid() == 0 else [])]
    with running([*WITH_PIPES, path, *flags], folder, {"CHROME_CONFIG_HOME": str(folder)}) as process:
        try:
            yield Chromium(DevTools(process, folder, deadline))
        except DevToolsError as error:
            raise Rejected("snapshot-failed", f"Chromium refused {error}") from None
