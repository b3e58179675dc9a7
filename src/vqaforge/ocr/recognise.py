"""Reading one line of an image, whichever way it runs."""

from __future__ import annotations

from math import ceil
from typing import NamedTuple

import cv2
import numpy as np

from vqaforge.ocr.engine import Floats, Pixels, recogniser, run
from vqaforge.ocr.spelling import STEP, spell
from vqaforge.ocr.text import Box, Word

_HEIGHT, _LEAST_WIDTH = 48, 320  # the shape that rapidocr gives the recogniser
_MARGIN = 16  # of grey after a longer line
_MOST_WIDTH = 8000  # about 500 characters; memory grows with its square
_DOUBTFUL, _SURE = 0.75, 0.9


class Reading(NamedTuple):
    """What was read in a line's box."""

    words: list[Word]
    confidence: float
    box: Box


def read_line(pixels: Pixels, corners: Floats) -> Reading:
    """Each line is read alone, so that its words depend on no other's, and none is padded to the length of another."""

    def turned(quarters: int) -> Reading:
        return _read(pixels, np.roll(corners, quarters, axis=0))

    width, height = _size(corners)
    if height < 1.5 * width:
        upright = turned(0)
        if upright.confidence < _DOUBTFUL and width > 3 * height and (inverted := turned(2)).confidence > _SURE:
            return inverted
        return upright
    if height < 4 * width and (alone := turned(0)).confidence > _SURE and len(alone.words[0].text) == 1:
        return alone
    upwards, downwards = turned(1), turned(-1)
    return downwards if downwards.confidence > upwards.confidence + 0.01 else upwards  # 66 or 99: most run upwards


def _read(pixels: Pixels, corners: Floats) -> Reading:
    line, part = _straightened(pixels, corners), recogniser()
    length = line.shape[1]
    odds = run(part, line, max(_LEAST_WIDTH, ceil(length / STEP) * STEP + _MARGIN))
    spelled, confidence = spell(odds, part.postprocess_op.character, line)
    starts, along = corners[[0, 3]], (corners[[1, 2]] - corners[[0, 3]]) / length
    words = [
        Word(
            text=word.text,
            box=_box(np.r_[starts + along * word.start, starts + along * word.stop]),
            confidence=round(word.confidence, 3),
            line=0,
        )
        for word in spelled
    ]
    return Reading(words, confidence, _box(corners))


def _straightened(pixels: Pixels, corners: Floats) -> Pixels:
    width, height = _size(corners)
    left, top, right, bottom = _box(corners)
    left, top = max(0, left - 4), max(0, top - 4)
    flat = np.array([(0, 0), (width, 0), (width, height), (0, height)], np.float32)
    move = cv2.getPerspectiveTransform(corners - np.array((left, top), np.float32), flat)
    around = pixels[top : bottom + 4, left : right + 4]
    line = cv2.warpPerspective(around, move, (width, height), borderMode=cv2.BORDER_REPLICATE, flags=cv2.INTER_CUBIC)
    size = min(_MOST_WIDTH, ceil(_HEIGHT * width / height)), _HEIGHT
    return np.asarray(cv2.resize(line, size, interpolation=cv2.INTER_AREA if height > 150 else cv2.INTER_LINEAR))


def _size(corners: Floats) -> tuple[int, int]:
    top, right, bottom, left = np.linalg.norm(corners - np.roll(corners, -1, axis=0), axis=1)
    return int(max(top, bottom)), int(max(left, right))


def _box(corners: Floats) -> Box:
    (left, top), (right, bottom) = corners.min(axis=0).tolist(), corners.max(axis=0).tolist()
    return round(left), round(top), round(right), round(bottom)
