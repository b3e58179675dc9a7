"""Taking a page's snapshot: cutting it into slices, and finding those in which each table and chart lies."""

from __future__ import annotations

import io
import math
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from vqaforge.core.document import Page
from vqaforge.core.errors import Rejected
from vqaforge.core.geometry import Rect
from vqaforge.core.table import Locator
from vqaforge.wiki.snapshots.chromium import open_chromium
from vqaforge.wiki.snapshots.document import Composed, Replacements, compose
from vqaforge.wiki.snapshots.engine import (
    MARGIN,
    MAX_HEIGHT,
    MAX_PIXELS,
    MAX_WIDTH,
    OVERLAP,
    PAGE_WIDTH,
    SLICE_HEIGHT,
    STEP,
    Deadline,
    Engine,
    Layout,
)
from vqaforge.wiki.snapshots.renderers import Renderer
from vqaforge.wiki.snapshots.webkit import open_webkit

_COLOURS = 256
_MOST_EXACT = 96
_LEAST_AREA = 36  # of a colour that is kept exact, in pixels
_BAND_PIXELS = 2**25


def small_png(image: Image.Image) -> bytes:
    """Encode a palette PNG. Flat colours stay exact, so that a bar still matches its key; the rest are approximated."""
    pixels = np.frombuffer(image.convert("RGBX").tobytes(), "<u4").reshape(image.height, image.width) & 0xFFFFFF
    starts = pixels[:, 1:][pixels[:, 1:] != pixels[:, :-1]]
    colours = np.unique(np.concatenate([pixels[:, 0], starts]))
    exact = colours if len(colours) <= _COLOURS else _flat(pixels)
    index = np.zeros(2**24, np.uint8)
    index[exact] = np.arange(len(exact))
    palette = _strip(exact).tobytes()
    if len(others := np.setdiff1d(colours, exact, assume_unique=True)):
        others = others[::-1]  # so that the lightest of those nearly alike stands for them all
        _, first, alike = np.unique(others & 0xF8F8F8, return_index=True, return_inverse=True)
        # This method bounds the largest error, where the others would let a rare colour, a thin line's, go.
        shared = _strip(others[first]).quantize(_COLOURS - len(exact), Image.Quantize.MAXCOVERAGE)
        index[others] = np.asarray(shared)[0][alike] + len(exact)
        palette += bytes(shared.getpalette() or [])
    small, out = Image.fromarray(index[pixels]), io.BytesIO()
    small.putpalette(palette[: 3 * _COLOURS])
    small.save(out, "PNG", compress_level=5)
    return out.getvalue()


def _flat(pixels: NDArray[np.uint32]) -> NDArray[np.uint32]:
    """The colours of the largest even areas, judged from every other row and column."""
    sample = pixels[::2, ::2]
    corner = sample[:-1, :-1]
    even = (corner == sample[1:, :-1]) & (corner == sample[:-1, 1:]) & (corner == sample[1:, 1:])
    colours, areas = np.unique(corner[even], return_counts=True)
    largest = np.argsort(-areas, kind="stable")[:_MOST_EXACT]
    return colours[largest[4 * areas[largest] >= _LEAST_AREA]]


def _strip(colours: NDArray[np.uint32]) -> Image.Image:
    return Image.frombytes("RGB", (len(colours), 1), colours.astype("<u4").tobytes(), "raw", "RGBX")


def count_slices(height: int) -> int:
    return max(1, math.ceil((height - OVERLAP) / STEP))


def slices_with(boxes: Iterable[Rect], count: int) -> tuple[int, ...]:
    rows = {(round(box.top), round(box.bottom)) for box in boxes}
    return tuple(n for n in range(count) if any(top < n * STEP + SLICE_HEIGHT and end > n * STEP for top, end in rows))


def cut(engine: Engine, layout: Layout, column: int) -> Iterator[Image.Image]:
    """Yield each slice: the column of text that starts at x = `column`, and whatever sticks out of it there."""
    count = count_slices(layout.height)
    at_once = max(1, (min(engine.band_height, _BAND_PIXELS // layout.width) - OVERLAP) // STEP)
    for first in range(0, count, at_once):
        # Bands overlap as slices do, so no slice is put together from two.
        height = min(at_once * STEP + OVERLAP, layout.height - first * STEP)
        band = engine.draw(first * STEP, height)
        if band.size != (layout.width, height):
            raise Rejected("snapshot-failed", f"the renderer drew {band.size} pixels, not {(layout.width, height)}")
        if first == 0 and band.crop((column, 0, column + PAGE_WIDTH, 100)).convert("L").getextrema() == (255, 255):
            raise Rejected("snapshot-failed", "the renderer drew nothing where the title is")
        for top in range(0, min(at_once, count - first) * STEP, STEP):
            yield _framed(band.crop((0, top, band.width, min(top + SLICE_HEIGHT, height))), column)


def _framed(rows: Image.Image, column: int) -> Image.Image:
    left, right = column, column + PAGE_WIDTH
    if rows.width > PAGE_WIDTH and (ink := rows.point(lambda value: 255 - value).getbbox()):
        left, right = ink[0] - MARGIN if ink[0] < left else left, ink[2] + MARGIN if ink[2] > right else right
    frame = Image.new("RGB", (right - left, SLICE_HEIGHT), "white")
    frame.paste(rows, (-left, 0))
    return frame


@dataclass(frozen=True)
class Snapshot:
    slices: tuple[bytes, ...]  # PNG, from the top
    spans: dict[Locator, tuple[int, ...]]  # the slices, from 0, that hold any of the element; none if it takes no room


def take_snapshot(
    page: Page,
    places: Sequence[Locator],
    replacements: Replacements,
    images: Callable[[str], bytes | None],
    renderer: Renderer,
    seconds: float,
) -> Snapshot:
    """Draw the page, with the `replacements` in their places. `images` reads by `ArticleImage.key`."""
    deadline = Deadline(seconds)
    document = compose(page, places, replacements, images, deadline)
    open_engine = open_webkit if renderer.name == "imgkit" else open_chromium
    slices = []
    try:
        with (
            tempfile.TemporaryDirectory(prefix="vqaforge-snapshot-") as folder,
            open_engine(renderer.path, Path(folder), deadline) as engine,
        ):
            layout, column = _lay_out(engine, document)
            for picture in cut(engine, layout, column):
                deadline.left()
                slices.append(small_png(picture))
    except OSError as error:
        raise Rejected("snapshot-failed", " ".join(str(error).split())) from None
    boxes = {place: [layout.boxes[n] for n in document.numbers[place] if n in layout.boxes] for place in places}
    return Snapshot(tuple(slices), {place: slices_with(found, len(slices)) for place, found in boxes.items()})


def _lay_out(engine: Engine, document: Composed) -> tuple[Layout, int]:
    """The page's layout, and where its column of text starts."""
    layout = _within_limits(engine.load(document.html(), document.boxes))
    # A page grows only towards the end of its lines. A wide float sticks out at their start, and needs an indent.
    beyond = [box.right - layout.width if document.rtl else -box.left for box in layout.boxes.values()]
    indent = math.ceil(max(beyond)) + MARGIN if beyond and max(beyond) >= 1 else 0
    if indent:
        layout = _within_limits(engine.load(document.html(indent), document.boxes))
    return layout, layout.width - indent - PAGE_WIDTH if document.rtl else indent


def _within_limits(layout: Layout) -> Layout:
    if layout.width > MAX_WIDTH or layout.height > MAX_HEIGHT or layout.width * layout.height > MAX_PIXELS:
        raise Rejected(
            "snapshot-too-large",
            f"the page is {layout.width:,} × {layout.height:,} px; "
            f"the limits are {MAX_WIDTH:,} × {MAX_HEIGHT:,}, and {MAX_PIXELS:,} in all",
        )
    return layout
