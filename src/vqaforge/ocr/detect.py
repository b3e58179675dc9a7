"""Where an image's lines of text are."""

from __future__ import annotations

import cv2
import numpy as np

from vqaforge.ocr.engine import Floats, Pixels, run
from vqaforge.ocr.tiles import spans

SHORT = 736
AREA = 8e6
_TILE, _OVERLAP = 2048, 256


def find_lines(pixels: Pixels) -> list[Floats]:
    """Each line's corners, clockwise from the top left."""
    height, width, _ = pixels.shape
    scale = min(max(1.0, min(SHORT / min(height, width), 3)), (AREA / height / width) ** 0.5)
    size = [max(32, round(side * scale / 32) * 32) for side in (width, height)]
    small = cv2.resize(pixels, size, interpolation=cv2.INTER_AREA if scale < 0.7 else cv2.INTER_LINEAR)
    likely = np.empty(small.shape[:2], np.float32)
    for down in spans(size[1], _TILE, _OVERLAP, 32):
        for across in spans(size[0], _TILE, _OVERLAP, 32):
            tile = run("det", small[down.whole, across.whole])[0]
            likely[down.own, across.own] = tile[down.within, across.within]
    mask = cv2.dilate((likely > 0.3).astype(np.uint8), np.ones((2, 2), np.uint8))
    lines = []
    for outline in cv2.findContours(mask, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]:
        middle, (a, b), angle = core = cv2.minAreaRect(outline)
        if min(a, b) < 3 or _mean(likely, cv2.boxPoints(core)) < 0.5:
            continue
        grown = 1.6 * a * b / (a + b)
        corners = cv2.boxPoints((middle, (a + grown, b + grown), angle)) * (width / size[0], height / size[1])
        corners = _clockwise(corners.round().clip(0, (width - 1, height - 1)).astype(np.float32))
        if min(np.hypot(*(corners[[1, 3]] - corners[0]).T)) >= 4:
            lines.append(corners)
    return lines


def _mean(likely: Floats, corners: Floats) -> float:
    left, top = np.floor(corners.min(axis=0)).astype(int).clip(0)
    right, bottom = np.ceil(corners.max(axis=0)).astype(int) + 1
    part = likely[top:bottom, left:right]
    inside = cv2.fillPoly(np.zeros(part.shape, np.uint8), [(corners - (left, top)).astype(np.int32)], 1)
    return float(cv2.mean(part, inside)[0])


def _clockwise(corners: Floats) -> Floats:
    left, right = (pair[pair[:, 1].argsort()] for pair in np.split(corners[corners[:, 0].argsort()], 2))
    return np.array([left[0], right[0], right[1], left[1]])
