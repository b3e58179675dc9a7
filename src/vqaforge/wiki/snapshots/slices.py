"""Cutting a page into slices, a band of them at a time, and writing each as a small PNG."""

from __future__ import annotations

import io
import math
from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from vqaforge.charts.drawing.geometry import Box
from vqaforge.core.errors import Rejected
from vqaforge.wiki.snapshots.layout import MARGIN, OVERLAP, PAGE_WIDTH, SLICE_HEIGHT, STEP, Engine, Layout

_COLOURS = 256
_MOST_EXACT = 96
_LEAST_AREA = 36  # of a colour that is kept exact, in pixels
_BAND_PIXELS = 2**25


def small_png(image: Image.Image) -> bytes:
    """Flat colours stay exact, so that a cell or a bar still matches its key. Edges and photographs share the rest."""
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
