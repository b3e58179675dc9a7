"""Drawing with Chromium. The page goes into a blank tab through the pipe, so it has no file or origin of its own."""

from __future__ import annotations

import base64
import io
import math
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from PIL import Image

from vqaforge.errors import Rejected
from vqaforge.snapshots.devtools import WITH_PIPES, DevTools, Refused
from vqaforge.snapshots.layout import BOX, MAX_HEIGHT, MAX_WIDTH, PAGE_WIDTH, SLICE_HEIGHT, Box, Layout
from vqaforge.snapshots.process import Deadline, running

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
            with suppress(Refused):  # it is not shown
                corners = tools.call("DOM.getBoxModel", nodeId=node)["model"]["border"]
                box = Box(min(corners[::2]), min(corners[1::2]), max(corners[::2]), max(corners[1::2]))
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
    """A new browser with an empty profile, in which no host's name or address resolves."""
    flags = [*_QUIET.split(), *_REPEATABLE.split(), "--host-resolver-rules=MAP * ~NOTFOUND"]
    flags += [f"--user-data-dir={folder / 'profile'}", *(["--no-sandbox"] if os.geteuid() == 0 else [])]
    with running([*WITH_PIPES, path, *flags], folder, {"CHROME_CONFIG_HOME": str(folder)}) as process:
        try:
            yield Chromium(DevTools(process, folder, deadline))
        except Refused as error:
            raise Rejected("snapshot-failed", f"Chromium refused {error}") from None
