"""Reading one line of an image, whichever way it runs."""

from __future__ import annotations

from math import ceil
from typing import NamedTuple

import cv2
import numpy as np

from vqaforge.ocr.engine import Floats, Pixels, alphabet, network, run
from vqaforge.ocr.spelling import STEP, is_settled, spell
from vqaforge.ocr.text import Box, Word

_HEIGHT, _LEAST_WIDTH, _BATCH = 48, 320, 6  # the shape that rapidocr gives the reader
_MARGIN = 16
_MOST_WIDTH = 8000  # about 500 characters; memory grows with its square
_SMALL_PRINT = 15  # the height of a line's box
_QUICK_COST, _CREDIT = 0.7, 2500.0  # its share of the exact reader's time; the pixels' worth that it may waste
_INVERSIONS = 3  # vain tries at reading a line upside down
_SIDEWAYS = 1.5
DOUBTFUL, _SURE = 0.75, 0.9


class Reading(NamedTuple):
    """What was read in a line's box."""

    words: list[Word]
    confidence: float
    box: Box


def widths(lines: list[Floats]) -> list[int]:
    """The width to which rapidocr pads each line: that of the longest in its batch. A close call can turn on it."""
    shapes = [_size(corners) for corners in lines]
    lengths = np.array([_HEIGHT * (h / w if h >= _SIDEWAYS * w else w / h) for w, h in shapes]).astype(int)
    order, padded = lengths.argsort(kind="stable"), lengths.copy()
    for start in range(0, len(lines), _BATCH):
        padded[order[start : start + _BATCH]] = lengths[order[start : start + _BATCH]].max()
    return [int(width) for width in padded.clip(_LEAST_WIDTH, _MOST_WIDTH)]


class LineReader:
    """Reads the lines of one image. It stops trying what keeps failing there, as all does in a script that it lacks."""

    def __init__(self, pixels: Pixels, zoom: Floats) -> None:
        self._pixels, self._zoom = pixels, zoom  # the zoom takes x and y to the original's
        self._credit, self._inversions = _CREDIT, _INVERSIONS

    def read(self, corners: Floats, padded: int) -> Reading:
        """The best reading of a line's box."""

        def turned(quarters: int) -> Reading:
            return self._read(np.roll(corners, quarters, axis=0), padded)

        width, height = _size(corners)
        if height < _SIDEWAYS * width:
            upright = turned(0)
            if upright.confidence < DOUBTFUL and width > 3 * height and self._inversions:
                if (inverted := turned(2)).confidence > _SURE:
                    return inverted
                self._inversions -= 1
            return upright
        if height < 4 * width and (alone := turned(0)).confidence > _SURE and len(alone.words[0].text) == 1:
            return alone
        upwards, downwards = turned(1), turned(-1)
        return downwards if downwards.confidence > upwards.confidence + 0.01 else upwards  # 66 or 99: most run upwards

    def _read(self, corners: Floats, padded: int) -> Reading:
        line = _straightened(self._pixels, corners, padded)
        spelled, confidence = spell(self._odds(line, padded, _size(corners)[1]), alphabet(), line)
        corners = corners * self._zoom
        starts, along = corners[[0, 3]], (corners[[1, 2]] - corners[[0, 3]]) / line.shape[1]
        boxes = [_box(np.concatenate([starts + along * word.start, starts + along * word.stop])) for word in spelled]
        words = [
            Word(text=word.text, box=box, confidence=round(word.confidence, 3), line=0)
            for word, box in zip(spelled, boxes, strict=True)
        ]
        return Reading(words, confidence, _box(corners))

    def _odds(self, line: Pixels, padded: int, height: int) -> Floats:
        """The quick reader goes first, with almost no padding. Small print and close calls go to the exact one."""
        if height >= _SMALL_PRINT and self._credit > 0:
            width = ceil(line.shape[1] / STEP) * STEP + _MARGIN
            self._credit -= _QUICK_COST * width
            if is_settled(odds := run(network("quick reader"), line, width)):
                self._credit += padded
                return odds
        return run(network("reader"), line, padded)


def _straightened(pixels: Pixels, corners: Floats, most: int) -> Pixels:
    width, height = _size(corners)
    left, top, right, bottom = _box(corners)
    left, top = max(0, left - 4), max(0, top - 4)
    flat = np.array([(0, 0), (width, 0), (width, height), (0, height)], np.float32)
    move = cv2.getPerspectiveTransform(corners - np.array((left, top), np.float32), flat)
    around = pixels[top : bottom + 4, left : right + 4]
    line = cv2.warpPerspective(around, move, (width, height), borderMode=cv2.BORDER_REPLICATE, flags=cv2.INTER_CUBIC)
    size = min(most, ceil(_HEIGHT * width / height)), _HEIGHT
    return np.asarray(cv2.resize(line, size, interpolation=cv2.INTER_AREA if height > 150 else cv2.INTER_LINEAR))


def _size(corners: Floats) -> tuple[int, int]:
    top, right, bottom, left = np.linalg.norm(corners - np.roll(corners, -1, axis=0), axis=1)
    return int(max(top, bottom)), int(max(left, right))


def _box(corners: Floats) -> Box:
    (left, top), (right, bottom) = corners.min(axis=0).tolist(), corners.max(axis=0).tolist()
    return round(left), round(top), round(right), round(bottom)
