"""Laying one image on another, to a fraction of a pixel."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import chain
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from vqaforge.infographics.dedup.mapping import Floats, Transform, between, fit

Pixels = NDArray[Any]

_SURVEY = 200_000  # pixels at which images are first laid on each other
_LEAST_CORNERS, _LOCKED = 6, 0.5


class Raster:
    """An image's pixels, and what is worked out once for all its comparisons."""

    def __init__(self, image: Image.Image) -> None:
        self.pixels: Pixels = np.asarray(image if image.mode == "RGB" else image.convert("RGB"))
        self.frame = np.array([0, 0, *image.size], float)

    @cached_property
    def grey(self) -> Pixels:
        return cv2.cvtColor(self.pixels, cv2.COLOR_RGB2GRAY)

    @cached_property
    def small(self) -> tuple[Pixels, Transform]:
        """The image in grey at about `_SURVEY` pixels, and the mapping to that size."""
        size, mapping = grid(self.frame, min(1, (_SURVEY / self.grey.size) ** 0.5))
        return laid(self.grey, mapping, size), mapping

    @cached_property
    def corners(self) -> Floats:
        """Places that are easy to find again, in the small image."""
        found = cv2.goodFeaturesToTrack(self.small[0], 200, 0.02, 14)
        return np.zeros((0, 2)) if found is None else np.asarray(found.reshape(-1, 2) + 0.5, np.float64)

    @cached_property
    def features(self) -> tuple[Floats, Pixels | None]:
        if min(self.small[0].shape) < 32:
            return np.zeros((0, 2)), None
        points, descriptions = cv2.ORB.create(700, edgeThreshold=15).detectAndCompute(self.small[0], None)
        return np.array([point.pt for point in points]), descriptions


def grid(box: Floats, zoom: float) -> tuple[tuple[int, int], Transform]:
    """The size of a box at that zoom, and the mapping to it."""
    width, height = (max(1, round(side * zoom)) for side in box[2:] - box[:2])
    return (width, height), between(box.tolist(), (0, 0, width, height))


def laid(pixels: Pixels, mapping: Transform, size: tuple[int, int]) -> Pixels:
    """The pixels where the mapping puts them, smoothed first so that shrinking makes no false detail."""
    if (step := int(1 / mapping.scale.max())) > 1 and min(pixels.shape[:2]) >= step:
        height, width = (side // step for side in pixels.shape[:2])
        pixels = cv2.resize(pixels[: height * step, : width * step], (width, height), interpolation=cv2.INTER_AREA)
        mapping = Transform(mapping.scale * step, mapping.shift)
    if mapping.zoom < 0.85:
        pixels = cv2.GaussianBlur(pixels, (0, 0), 0.45 * (mapping.zoom**-2 - 1) ** 0.5)
    (across, down), (x, y) = mapping.scale, mapping.shift + (mapping.scale - 1) / 2  # OpenCV counts from centres
    matrix = np.array([[across, 0, x], [0, down, y]])
    return cv2.warpAffine(pixels, matrix, size, flags=cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


def align(one: Raster, other: Raster, guesses: Iterable[Transform], search: bool) -> tuple[Transform, float] | None:
    """The mapping from one to the other, and the share of the other's corners that it explains.

    Each guess is refined by optical flow. With `search`, ORB features make one more guess if the others fail.
    """
    best = None
    for guess in chain(guesses, _searched(one, other) if search else ()):
        found = _refined(one, other, guess) if guess.plausible else None
        if found and (not best or found[1] > best[1]):
            best = found
        if best and best[1] >= _LOCKED:
            break
    return best


def correction(moved: Pixels, fixed: Pixels, corners: Floats, levels: int) -> tuple[Transform, int] | None:
    """What still lies between two grey images of one size, and how many of the corners agree on it."""
    if len(corners) < _LEAST_CORNERS:
        return None
    start = (corners - 0.5).astype(np.float32)
    end, found, errors = cv2.calcOpticalFlowPyrLK(fixed, moved, start, start.copy(), winSize=(15, 15), maxLevel=levels)
    good = (found.ravel() > 0) & (errors.ravel() < 24)
    agreed = fit(end[good].astype(float) + 0.5, corners[good], 0.6)
    return agreed if agreed and agreed[1] >= _LEAST_CORNERS else None


def _refined(one: Raster, other: Raster, guess: Transform) -> tuple[Transform, float] | None:
    (moving, from_one), (fixed, from_other) = one.small, other.small
    mapping = from_one.inverse().then(guess).then(from_other)
    for levels in (2, 0):
        left, top, right, bottom = mapping([0, 0, *moving.shape[::-1]])
        x, y = other.corners.T
        corners = other.corners[(x > left + 4) & (y > top + 4) & (x < right - 4) & (y < bottom - 4)]
        if not (found := correction(laid(moving, mapping, (fixed.shape[1], fixed.shape[0])), fixed, corners, levels)):
            return None
        mapping, share = mapping.then(found[0]), found[1] / len(corners)
        if np.abs(found[0](corners) - corners).max() < 0.7:
            break
    return from_one.then(mapping).then(from_other.inverse()), share


def _searched(one: Raster, other: Raster) -> Iterator[Transform]:
    (points, ours), (other_points, theirs) = one.features, other.features
    if ours is not None and theirs is not None:
        pairs = sorted(cv2.BFMatcher(cv2.NORM_HAMMING, True).match(ours, theirs), key=lambda pair: pair.distance)[:80]
        first, second = [pair.queryIdx for pair in pairs], [pair.trainIdx for pair in pairs]
        if (found := fit(points[first], other_points[second], 3)) and found[1] >= 8:
            yield one.small[1].then(found[0]).then(other.small[1].inverse())
