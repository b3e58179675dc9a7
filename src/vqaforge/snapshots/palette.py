"""Writing a slice as a PNG of 256 colours, a third of the size of a full one."""

from __future__ import annotations

import io

import numpy as np
from numpy.typing import NDArray
from PIL import Image

_COLOURS = 256
_MOST_EXACT = 96
_LEAST_AREA = 36  # of a colour that is kept exact, in pixels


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
