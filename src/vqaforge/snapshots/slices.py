"""Cutting a page into slices, a band of them at a time, and writing each as a small PNG."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator

from PIL import Image

from vqaforge.errors import Rejected
from vqaforge.snapshots.layout import MARGIN, OVERLAP, PAGE_WIDTH, SLICE_HEIGHT, STEP, Box, Engine, Layout

_BAND_PIXELS = 2**25


def count_slices(height: int) -> int:
    """How many slices cover a page."""
    return max(1, math.ceil((height - OVERLAP) / STEP))


def slices_with(boxes: Iterable[Box], count: int) -> tuple[int, ...]:
    """The slices that hold a part of any of the boxes."""
    rows = {(round(box.top), round(box.bottom)) for box in boxes}
    return tuple(n for n in range(count) if any(top < n * STEP + SLICE_HEIGHT and end > n * STEP for top, end in rows))


def cut(engine: Engine, layout: Layout, column: int) -> Iterator[Image.Image]:
    """Each slice: the text's column, which starts at `column`, and whatever sticks out of it there."""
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
