"""Painting flat rectangles and text straight into a palette, which makes a PNG small and quick to compress."""

from __future__ import annotations

import io
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from vqaforge.core.geometry import Box
from vqaforge.imaging.colours import RGB, mixed

Fill = tuple[Box, RGB]
_PALETTE = 256
_FEWEST_SHADES, _MOST_SHADES = 4, 15  # at the edges of letters


class Stamp(NamedTuple):
    """A mask of coverage, to be painted in one colour on a known background."""

    mask: NDArray[np.uint8]
    left: int
    top: int
    colour: RGB
    background: RGB

    @classmethod
    def stroke(cls, left: int, top: int, length: int, colour: RGB, background: RGB) -> Stamp:
        return cls(np.full((1, length), 255, np.uint8), left, top, colour, background)

    @property
    def box(self) -> Box:
        return self.left, self.top, self.left + self.mask.shape[1], self.top + self.mask.shape[0]


def paint(size: tuple[int, int], paper: RGB, fills: Sequence[Fill], stamps: Sequence[Stamp]) -> bytes:
    """Paint the fills in order, and then the stamps. With too many colours for a palette, the PNG is in RGB."""
    palette = list(dict.fromkeys([paper, *(colour for _, colour in fills)]))
    index = {colour: at for at, colour in enumerate(palette)}
    pairs = dict.fromkeys((stamp.background, stamp.colour) for stamp in stamps)
    shades = min((_PALETTE - len(palette)) // max(len(pairs), 1), _MOST_SHADES)
    indexed = shades >= _FEWEST_SHADES
    shades = shades if indexed else _MOST_SHADES
    canvas: NDArray[np.unsignedinteger[Any]] = np.zeros(size[::-1], np.uint8 if indexed else np.uint32)
    levels = (np.arange(256) * shades + 127) // 255
    ramps = {}  # from coverage to a place in the palette, or to 0 where nothing is painted
    for pair in pairs:
        ramps[pair] = np.where(levels, levels + len(palette) - 1, 0).astype(canvas.dtype)
        palette += _ramp(*pair, shades)

    for (left, top, right, bottom), colour in fills:
        canvas[top:bottom, left:right] = index[colour]
    for mask, left, top, colour, background in stamps:
        if left < 0 or top < 0:  # a tower of accents may reach beyond the paper
            mask, left, top = mask[max(-top, 0) :, max(-left, 0) :], max(left, 0), max(top, 0)
        area = canvas[top : top + mask.shape[0], left : left + mask.shape[1]]
        # Shades come after the fills in the palette, each darker than the last, so the greater index is the ink.
        np.maximum(area, ramps[background, colour].take(mask[: area.shape[0], : area.shape[1]]), out=area)

    colours = np.array(palette, np.uint8)
    image = Image.fromarray(canvas if indexed else colours.take(canvas, axis=0))
    if indexed:
        image.putpalette(colours.tobytes())
    out = io.BytesIO()
    image.save(out, "PNG", compress_level=2, bits=8)
    return out.getvalue()


@lru_cache(maxsize=1024)
def _ramp(background: RGB, colour: RGB, shades: int) -> tuple[RGB, ...]:
    return tuple(mixed(background, colour, (level + 1) / shades) for level in range(shades))
