"""Where an image's lines of text are."""

from __future__ import annotations

from copy import copy

import cv2
import numpy as np

from vqaforge.ocr.engine import Floats, Pixels, detector, run
from vqaforge.ocr.tiles import spans

_SHORT_SIDE = 736  # rapidocr enlarges what is narrower
_MOST_ENLARGED = 3
_LONG_SIDE, _KEPT_SHORT_SIDE = 2000, 1400  # what is longer shrinks, but not to less than this width, nor by over half
_MOST_PIXELS = 24e6
_SMALL_PRINT = 12  # lines of this height in a shrunk image hint at smaller ones that were missed
_TILE, _OVERLAP, _STEP = 2048, 256, 32  # the network takes sides that are multiples of the step
_MOST_LINES = 20_000


def find_lines(pixels: Pixels) -> list[Floats]:
    """Each line's corners, clockwise from the top left."""
    height, width, _ = pixels.shape
    short, most = min(height, width), (_MOST_PIXELS / height / width) ** 0.5
    shrunk = min(1.0, max(_LONG_SIDE / max(height, width), _KEPT_SHORT_SIDE / short, 0.5))
    scale, closer = min(max(shrunk, _SHORT_SIDE / short), _MOST_ENLARGED, most), min(1.0, most)
    lines = _lines_at(pixels, scale)
    small = sum(np.hypot(*(line[3] - line[0])) * scale < _SMALL_PRINT for line in lines)
    return _lines_at(pixels, closer) if closer > 1.2 * scale and small >= 3 else lines


def _lines_at(pixels: Pixels, scale: float) -> list[Floats]:
    """The tiles' maps of where text is are joined before any line is traced, so no seam cuts or doubles one."""
    width, height = (max(1, round(int(side * scale) / _STEP)) * _STEP for side in pixels.shape[1::-1])
    seen = cv2.resize(pixels, (width, height), interpolation=cv2.INTER_AREA if scale < 0.7 else cv2.INTER_LINEAR)
    likely = np.empty((height, width), np.float32)
    for down in spans(height, _TILE, _OVERLAP, _STEP):
        for across in spans(width, _TILE, _OVERLAP, _STEP):
            [tile] = run(detector(), np.asarray(seen[down.whole, across.whole]))
            likely[down.own, across.own] = tile[down.within, across.within]
    trace = copy(detector().postprocess_op)
    trace.max_candidates = _MOST_LINES
    return list(trace(likely[None, None], pixels.shape[:2])[0])
