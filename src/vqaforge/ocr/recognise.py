"""Reading one line, and where each of its words is."""

from __future__ import annotations

from math import ceil
from typing import NamedTuple

import cv2
import numpy as np

from vqaforge.ocr.engine import Floats, Pixels, recogniser, run
from vqaforge.ocr.text import Box, Word

_HEIGHT, _STEP = 48, 8
PAD = 16


class Line(NamedTuple):
    words: list[Word]
    confidence: float
    box: Box


def box_of(corners: Floats) -> Box:
    (left, top), (right, bottom) = corners.min(axis=0).tolist(), corners.max(axis=0).tolist()
    return round(left), round(top), round(right), round(bottom)


def read_line(pixels: Pixels, corners: Floats) -> Line:
    width, height = np.hypot(*(corners[[1, 3]] - corners[0]).T)
    if height < 1.5 * width:
        return _read(pixels, corners)
    return max((_read(pixels, np.roll(corners, turn, axis=0)) for turn in (-1, 1, 0)), key=lambda line: line.confidence)


def _read(pixels: Pixels, corners: Floats) -> Line:
    width, height = (int(side) for side in np.hypot(*(corners[[1, 3]] - corners[0]).T))
    flat = np.array([(0, 0), (width, 0), (width, height), (0, height)], np.float32)
    move = cv2.getPerspectiveTransform(corners, flat)
    crop = cv2.warpPerspective(pixels, move, (width, height), borderMode=cv2.BORDER_REPLICATE, flags=cv2.INTER_CUBIC)
    length = ceil(_HEIGHT * width / height)
    odds = run(recogniser(), cv2.resize(crop, (length, _HEIGHT)), max(320, length + PAD + -length % _STEP))
    best = odds.argmax(axis=1)
    steps = np.flatnonzero((best != 0) & (np.diff(best, prepend=0) != 0))
    if not len(steps):
        return Line([], 0.0, box_of(corners))
    words, run_of = [], []
    for step in [*steps.tolist(), None]:
        if step is not None and not recogniser().postprocess_op.character[best[step]].isspace():
            run_of.append(step)
        elif run_of:
            a, b = np.clip([(run_of[0] - 1) * _STEP / length, (run_of[-1] + 2) * _STEP / length], 0, 1)
            ends = [corners[i] + (corners[j] - corners[i]) * share for i, j in ((0, 1), (3, 2)) for share in (a, b)]
            text = "".join(recogniser().postprocess_op.character[letter] for letter in best[run_of])
            sure = round(float(odds[run_of, best[run_of]].mean()), 3)
            words.append(Word(text=text, box=box_of(np.array(ends)), confidence=sure, line=0))
            run_of = []
    return Line(words, float(odds[steps, best[steps]].mean()), box_of(corners))
