"""Seconds and bytes of a page's snapshot under each renderer, beside one plain call of imgkit.

python benchmarks/snapshots.py SOURCE... [--every N]
"""

from __future__ import annotations

import argparse
import io
import statistics
import time
from collections.abc import Callable
from functools import partial
from itertools import islice

import imgkit
from PIL import Image
from selectolax.lexbor import LexborHTMLParser

from vqaforge.core.document import Page
from vqaforge.wiki.pages.locate import content_of
from vqaforge.wiki.snapshots.renderers import Renderer, find_renderer
from vqaforge.wiki.snapshots.take import take_snapshot
from vqaforge.wiki.sources.files import list_files
from vqaforge.wiki.sources.read import read_pages

_LAST_ROW = 32_767  # wkhtmltoimage leaves all below it blank


def sliced(renderer: Renderer, page: Page) -> tuple[int, bool]:
    """Its bytes, and whether it is cut short."""
    return sum(map(len, take_snapshot(page, [], {}, lambda _: None, renderer, 300).slices)), False


def plain(page: Page) -> tuple[int, bool]:
    """The paper's way, less all that would reach for the network."""
    content = content_of(LexborHTMLParser(page.html))
    assert content
    content.strip_tags(["script", "style", "link", "meta", "img", "iframe", "object", "video", "audio", "svg"])
    html = '<meta charset="utf-8">' + (content.html or "").replace("url(", "none(")
    png = imgkit.from_string(html, False, options={"quiet": "", "format": "png", "quality": "50", "no-images": ""})
    Image.MAX_IMAGE_PIXELS = None
    return len(png), Image.open(io.BytesIO(png)).height > _LAST_ROW


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", nargs="+")
    parser.add_argument("--every", type=int, default=1, help="take every Nth page")
    arguments = parser.parse_args()
    found = (page for file in list_files(arguments.sources) for _, page in read_pages(file) if isinstance(page, Page))
    pages = list(islice(found, 0, None, arguments.every))
    ways: dict[str, Callable[[Page], tuple[int, bool]]] = {
        "imgkit": partial(sliced, find_renderer("imgkit")),
        "chromium": partial(sliced, find_renderer("chromium")),
        "one plain imgkit call": plain,
    }
    print(f"{len(pages)} pages; medians, with the largest in brackets")
    for name, draw in ways.items():
        seconds, sizes, cut = [], [], 0
        for page in pages:
            started = time.perf_counter()
            size, short = draw(page)
            seconds.append(time.perf_counter() - started)
            sizes.append(size / 1e6)
            cut += short
        spread = (f"{statistics.median(values):.1f} ({max(values):.1f})" for values in (seconds, sizes))
        print("{:22} {} s, {} MB, {} cut short".format(name, *spread, cut))


if __name__ == "__main__":
    main()
