"""What an image looks like, in a few bytes."""

from __future__ import annotations

from typing import Literal

import numpy as np
from PIL import Image

from vqaforge.core.geometry import Box
from vqaforge.core.records import Record

SKETCH = 6  # cells a side
_SURVEY = 640  # pixels a side at which borders are looked for
_PLAIN = 28  # levels of 255 by which the pixels of a plain row may differ, compression and all


class Look(Record):
    """An image's hashes. A release keeps them, so that later builds need not decode it."""

    format: Literal[1] = 1
    phash: str  # imagededup's PHash, as 16 hex digits
    core: Box  # what is left without plain borders and margins
    core_hash: str  # the PHash of that
    sketch: str  # its mean colours in a grid, as hex digits of RGB


def look_of(image: Image.Image) -> Look:
    factors = [max(1, side // _SURVEY) for side in image.size]
    small = image.reduce((factors[0], factors[1]))
    left, top, right, bottom = _core(np.asarray(small))
    inside = small.crop((left, top, right, bottom))
    across, down = factors
    core = (left * across, top * down, min(image.width, right * across), min(image.height, bottom * down))
    sketch = inside.resize((SKETCH, SKETCH), Image.Resampling.BOX).tobytes().hex()
    return Look(phash=phash(image), core=core, core_hash=phash(inside), sketch=sketch)


def phash(image: Image.Image) -> str:
    """imagededup's PHash, step for step: other orders of the same steps change a few bits.

    Importing imagededup would load torch and torchvision, which costs a worker 9 s and 870 MB.
    """
    from scipy.fft import dct

    grey = np.asarray(image.resize((32, 32), Image.Resampling.LANCZOS).convert("L"))
    lowest = dct(dct(grey, axis=0), axis=1)[:8, :8].ravel()
    return np.packbits(lowest >= np.median(lowest[1:])).tobytes().hex()


def _core(pixels: np.typing.NDArray[np.uint8]) -> Box:
    """The box left when plain rows and columns are trimmed again and again, so a border and its margin both go."""
    planes = np.ascontiguousarray(pixels.transpose(2, 0, 1))
    whole = box = (0, 0, pixels.shape[1], pixels.shape[0])
    for _ in range(8):
        left, top, right, bottom = box
        if min(right - left, bottom - top) < 16:
            return whole
        part = planes[:, top:bottom, left:right]
        # The ends of a row are left out: there, the rim of a border that has gone may remain.
        rows = np.flatnonzero(np.ptp(part[:, :, 3:-3], axis=2).max(axis=0) > _PLAIN)
        columns = np.flatnonzero(np.ptp(part[:, 3:-3], axis=1).max(axis=0) > _PLAIN)
        if min(rows.size, columns.size) < 16:
            break
        inner = (left + int(columns[0]), top + int(rows[0]), left + int(columns[-1]) + 1, top + int(rows[-1]) + 1)
        if inner == box:
            break
        box = inner
    return box
