"""Quarter turns of what is known about an image, and which way up its words stand. Turns are anticlockwise."""

from __future__ import annotations

import unicodedata
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vqaforge.ocr.text import Text, Word

_SURELY_READ = 0.9


def turned_boxes(boxes: NDArray[Any], size: tuple[int, int], turns: int) -> NDArray[Any]:
    """Where boxes lie once their image, of this width and height, has been turned."""
    width, height = size
    for _ in range(turns):
        left, top, right, bottom = boxes.T
        boxes = np.stack([top, width - right, bottom, width - left], axis=-1)
        width, height = height, width
    return boxes


def turned_codes(codes: NDArray[np.uint8], turns: int) -> NDArray[np.uint8]:
    """The PHashes that the images would have if they were turned, to within a few bits.

    A turn transposes the cosine transform and negates its odd rows. A bit says whether a coefficient is above the
    median, which is near zero. So no image has to be decoded again, and the hashes in a release serve as they are.
    """
    bits: NDArray[Any] = np.unpackbits(codes, axis=1).reshape(-1, 8, 8)
    for _ in range(turns):
        bits = bits.transpose(0, 2, 1) ^ (np.arange(8, dtype=np.uint8)[:, None] & 1)
    return np.packbits(bits.reshape(-1, 64), axis=1)


def uprightness(text: Text) -> int:
    """The surely read characters in lines that stand upright, less those in lines that are sideways or upside down."""
    return sum(
        (1 if _is_upright(line) else -1) * sum(len(word.text) for word in line if word.confidence >= _SURELY_READ)
        for line in text.lines()
    )


def _is_upright(line: list[Word]) -> bool:
    boxes, letters = np.array([word.box for word in line]), "".join(word.text for word in line)
    width, height = (boxes[:, 2:] - boxes[:, :2]).sum(axis=0)
    if len(letters) > 2 * len(line) and height > width:
        return False
    leftwards = sum(np.sign(one.box[0] - following.box[0]) for one, following in pairwise(line)) > 0
    return not leftwards or any(unicodedata.bidirectional(letter) in ("R", "AL") for letter in letters)
