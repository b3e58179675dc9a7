"""The text in an image, read by rapidocr with the models that its wheel holds."""

from __future__ import annotations

import os
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from PIL import Image

from vqaforge.errors import VqaforgeError

Box = tuple[float, float, float, float]  # left, top, right, bottom, in the image's pixels

_LONGEST_SIDE = 2000  # rapidocr shrinks what is longer
_MOST_STRETCHED = 3  # it enlarges the short side to 736 pixels, however long that makes the other


class Word(NamedTuple):
    """A word, or several that stand together on a line."""

    text: str
    box: Box
    confidence: float  # from 0.5 to 1
    slant: float = 0.0  # degrees by which it rises to the right; 90 for text that runs up or down


def read_words(image: Image.Image) -> list[Word]:
    """The image's text, from top to bottom. An image of over 2,000 pixels a side is read at that size."""
    scale = min(1.0, _LONGEST_SIDE / max(image.size))
    width, height = (max(1, round(side * scale)) for side in image.size)
    least = max(32, max(width, height) // _MOST_STRETCHED)
    page = Image.new("RGB", (max(width, least), max(height, least)), "white")
    page.paste(image.convert("RGB").resize((width, height), Image.Resampling.LANCZOS))
    found = _engine()(page)
    if getattr(found, "txts", None) is None or getattr(found, "boxes", None) is None:
        return []
    return [
        _word(text.strip(), np.asarray(corners, dtype=float) / scale, float(score))
        for text, corners, score in zip(found.txts, found.boxes, found.scores, strict=True)
    ]


def _word(text: str, corners: np.ndarray[Any, Any], confidence: float) -> Word:
    (left, top), (right, bottom) = corners.min(axis=0).tolist(), corners.max(axis=0).tolist()
    across, down = corners[1] - corners[0], corners[3] - corners[0]
    run = down if len(text) > 1 and np.hypot(*down) > 1.2 * np.hypot(*across) else across
    slant = 90 - (90 + float(np.degrees(np.arctan2(run[1], run[0])))) % 180
    return Word(text, (left, top, right, bottom), confidence, round(slant, 1))


@cache
def _engine() -> Any:
    try:
        from rapidocr import RapidOCR
    except ImportError as error:
        remedy = "If libGL is missing, install it, or replace opencv-python with opencv-python-headless."
        raise VqaforgeError(f"rapidocr cannot be loaded: {error}", remedy) from None
    limit = os.environ.get("OMP_NUM_THREADS", "")
    threads = int(limit) if limit.isdecimal() and int(limit) else -1
    return RapidOCR(
        params={
            "Global.log_level": "critical",
            "EngineConfig.onnxruntime.intra_op_num_threads": threads,
            "EngineConfig.onnxruntime.inter_op_num_threads": threads,
        }
    )
