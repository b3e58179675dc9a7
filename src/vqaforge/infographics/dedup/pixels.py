"""Laying one image on another, and finding where they differ by more than scaling and compression explain."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import chain
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from vqaforge.infographics.dedup.transform import Floats, Transform, between, fit

Pixels = NDArray[Any]
_SURVEY = 200_000  # pixels at which images are first laid on each other
_LEAST_CORNERS, _LOCKED = 6, 0.5
_SOFT = 0.7  # pixels of blur, which hide the grain of compression
_EDGE = 30  # levels of 255 within five pixels
# What is allowed: levels of 255, and a share of the contrast around. Strokes are judged in light alone, since JPEG
# and WebP keep colour coarsely; patches are judged in colour too, but blurred.
_STROKE, _HUE, _SHADE = (9, 0.11), (11, 0.25), (7, 0.15)
_MOST_SLACK = 2.2
_MOST_TONING = 40  # levels of 255 by which a colour profile or a filter may move the whole image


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
    """Warp the pixels by the mapping, smoothing them first so that shrinking makes no false detail."""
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
    """Find the transform that still separates two grey images of one size, and how many corners agree on it."""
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


class Difference:
    """Two images of one size, made equally sharp and equally bright, and how far apart they may be in each place."""

    def __init__(self, one: Pixels, other: Pixels) -> None:
        a, b = (blurred(cv2.cvtColor(pixels, cv2.COLOR_RGB2YCrCb).astype(np.float32), _SOFT) for pixels in (one, other))
        colourless = [float(np.abs(image[::4, ::4, 1:] - 128).max()) < 3 for image in (a, b)]
        self.grey = colourless.index(True) if sum(colourless) == 1 else None  # the one that alone has no colour
        if self.grey is not None:
            a[..., 1:] = b[..., 1:] = 128
        a = _toned(a, b)
        self.blur = _extra_blur(light(a), light(b))  # that of the other over the one, as a variance in pixels
        if abs(self.blur) > 0.1:
            radius = min(2.0, abs(self.blur) ** 0.5)
            a, b = (blurred(a, radius), b) if self.blur > 0 else (a, blurred(b, radius))
        self.images = a, b
        self.contrasts = contrast(light(a), 5), contrast(light(b), 5)
        around = np.maximum(*self.contrasts)
        self._stroke = _STROKE[0] + _STROKE[1] * around
        coarse = contrast(_coarse(cv2.addWeighted(a, 0.5, b, 0.5, 0)), 5)
        floors, shares = np.array([_SHADE, _HUE, _HUE], np.float32).T
        self._patch = cv2.transform(coarse, np.c_[np.diag(shares), floors])
        # Compression disturbs every edge a little, whereas other numbers in a template leave most edges alone.
        on_edges = (np.abs(light(a)[::3, ::3] - light(b)[::3, ::3]) / self._stroke[::3, ::3])[around[::3, ::3] > _EDGE]
        self.noise = float(np.median(on_edges)) if on_edges.size else 0.0
        self.slack = min(_MOST_SLACK, 1 + 6 * self.noise)
        self.strokes, self.patches = self.excess(b - a)

    def excess(self, change: Pixels) -> tuple[Pixels, Pixels]:
        """Express a change as a multiple of what is allowed, in strokes and in patches. Above 1, it is real."""
        patches = np.maximum.reduce(cv2.split(np.abs(_coarse(change)) / self._patch)) / self.slack
        strokes = np.abs(light(change)) / (self._stroke * self.slack)
        return strokes, cv2.resize(patches, strokes.shape[::-1], interpolation=cv2.INTER_NEAREST)


def light(image: Pixels) -> Pixels:
    return cv2.extractChannel(image, 0)


def blurred(image: Pixels, radius: float) -> Pixels:
    side = 2 * int(2.5 * radius + 0.5) + 1
    return cv2.GaussianBlur(image, (side, side), radius)


def contrast(image: Pixels, side: int) -> Pixels:
    """The range of levels around each pixel."""
    return cv2.morphologyEx(image, cv2.MORPH_GRADIENT, np.ones((side, side), np.uint8))


def grown(mask: Pixels, across: int, down: int | None = None) -> Pixels:
    """Dilate a mask by so many pixels across and down."""
    shape = (2 * (across if down is None else down) + 1, 2 * across + 1)
    return cv2.dilate(mask.astype(np.uint8), np.ones(shape, np.uint8)) > 0


def _coarse(image: Pixels) -> Pixels:
    return blurred(cv2.pyrDown(image), 1.0)


def _extra_blur(a: Pixels, b: Pixels) -> float:
    """Estimate how much blurrier `b` is than `a`. A little blur adds half its variance times the Laplacian."""
    curvature = cv2.Laplacian((a + b) / 2, cv2.CV_32F)[::2, ::2].ravel()
    change = (b - a)[::2, ::2].ravel()
    return 2 * float(curvature @ change) / max(1.0, float(curvature @ curvature))


def _toned(a: Pixels, b: Pixels) -> Pixels:
    """Adjust the brightness and colour of `a` slightly to match `b`, if nearly every colour follows that change."""
    size = (max(1, a.shape[1] // 8), max(1, a.shape[0] // 8))
    ours, theirs = (cv2.resize(one, size, interpolation=cv2.INTER_AREA).reshape(-1, 3) for one in (a, b))
    if np.quantile(np.abs(theirs - ours).max(axis=1), 0.7) < 2.5:
        return a
    known, weights = np.c_[ours - 128, np.full(len(ours), 128)], np.ones((len(ours), 1))
    for _ in range(4):
        normal = known.T @ (known * weights) + 20 * weights.sum() * np.eye(4)
        change = np.linalg.solve(normal, known.T @ ((theirs - ours) * weights))
        weights = 1 / (1 + np.square((theirs - ours - known @ change) / 3).sum(axis=1, keepdims=True))
    if np.abs(known @ change).max() > _MOST_TONING:
        return a
    matrix = np.c_[np.eye(3) + change[:3].T, 128 * (change[3] - change[:3].sum(axis=0))]
    return cv2.transform(a, matrix)
