"""Telling a drawing from a photograph."""

from __future__ import annotations

import numpy as np
from PIL import Image

_SAMPLE = 200  # pixels a side
_COLOURS = 4  # that cover most of a drawing
_COVER = 0.6


def is_drawing(image: Image.Image) -> bool:
    """Whether a few flat colours cover most of it, as in a diagram, a logo or a plain map."""
    pixels = np.asarray(image.convert("RGB").resize((_SAMPLE, _SAMPLE), Image.Resampling.NEAREST), dtype=np.int32) >> 2
    _, counts = np.unique(pixels @ np.array([1 << 12, 1 << 6, 1]), return_counts=True)
    return bool(np.sort(counts)[-_COLOURS:].sum() >= _COVER * _SAMPLE**2)
