"""Milliseconds and bytes of a table's picture, beside a screenshot of the same page by a Chromium that is running.

python benchmarks/table_pictures.py RELEASE_FOLDER [--tables N]
"""

from __future__ import annotations

import argparse
import base64
import math
import statistics
import tempfile
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from vqaforge.core.digest import seed_from
from vqaforge.tables.picture.draw import draw_table
from vqaforge.wiki.snapshots.chromium import Chromium, open_chromium
from vqaforge.wiki.snapshots.engine import Deadline
from vqaforge.wiki.snapshots.renderers import find_renderer

_WINDOW = {"width": 1024, "height": 768, "deviceScaleFactor": 1, "mobile": False}


def screenshot(tab: Chromium, html: str) -> bytes:
    """The least that a browser must do: load the page into an open tab, and capture as far as its body reaches."""
    tools = tab._tools
    tools.events.clear()
    tools.call("Page.setDocumentContent", frameId=tab._tab, html=html)
    tools.wait_for("Page.loadEventFired")
    root = tools.call("DOM.getDocument", depth=0)["root"]["nodeId"]
    body = tools.call("DOM.querySelector", nodeId=root, selector="body")["nodeId"]
    height = math.ceil(tools.call("DOM.getBoxModel", nodeId=body)["model"]["margin"][-1])
    clip = {"x": 0, "y": 0, "width": _WINDOW["width"], "height": height, "scale": 1}
    beyond = height > _WINDOW["height"]
    shot = tools.call("Page.captureScreenshot", clip=clip, captureBeyondViewport=beyond, optimizeForSpeed=True)
    return base64.b64decode(shot["data"])


def report(name: str, draw: Callable[[str], bytes], warm_up: Sequence[str], pages: Sequence[str]) -> float:
    for html in warm_up:
        draw(html)
    times, sizes = [], []
    for html in pages:
        started = time.perf_counter()
        sizes.append(len(draw(html)) / 1000)
        times.append(1000 * (time.perf_counter() - started))
    median, mean = statistics.median(times), statistics.mean(times)
    print(f"{name:10} median {median:.1f} ms, mean {mean:.1f} ms, median {statistics.median(sizes):.0f} kB")
    return mean


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("release", type=Path)
    parser.add_argument("--tables", type=int, default=40, help="to time; as many others warm each side up")
    options = parser.parse_args()
    files = sorted((options.release / "evidence").glob("*.html"))[: 2 * options.tables]
    if len(files) < 2:
        parser.error(f"{options.release}/evidence holds fewer than two tables")
    texts = [file.read_text("utf-8") for file in files]
    warm_up, pages = texts[::2], texts[1::2]
    print(f"{len(pages)} tables, with a median of {statistics.median(html.count('<tr') for html in pages):.0f} rows")
    ours = report("draw_table", lambda html: draw_table(html, seed_from(html)).png, warm_up, pages)
    program = find_renderer("chromium").path
    with tempfile.TemporaryDirectory() as folder, open_chromium(program, Path(folder), Deadline(600)) as tab:
        tab._tools.call("Emulation.setDeviceMetricsOverride", **_WINDOW)
        theirs = report("Chromium", partial(screenshot, tab), warm_up, pages)
    print(f"Chromium takes {theirs / ours:.1f} times as long")


if __name__ == "__main__":
    main()
