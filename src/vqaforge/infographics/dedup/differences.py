"""The places in which two aligned images differ by more than scaling and compression explain."""

from __future__ import annotations

import cv2
import numpy as np

from vqaforge.infographics.dedup.align import Pixels

_SOFT = 0.7  # pixels of blur, which hide the grain of compression
_EDGE = 30  # levels of 255 within five pixels
# What is allowed: levels of 255, and a share of the contrast around. Strokes are judged in light alone, since JPEG
# and WebP keep colour coarsely; patches are judged in colour too, but blurred.
_STROKE, _HUE, _SHADE = (9, 0.11), (11, 0.25), (7, 0.15)
_MOST_SLACK = 2.2
_MOST_TONING = 40  # levels of 255 by which a colour profile or a filter may move the whole image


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
        """A change as a multiple of what is allowed, in strokes and in patches. Above 1, it is a real one."""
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
    """The mask, and what is within so many pixels of it."""
    shape = (2 * (across if down is None else down) + 1, 2 * across + 1)
    return cv2.dilate(mask.astype(np.uint8), np.ones(shape, np.uint8)) > 0


def _coarse(image: Pixels) -> Pixels:
    return blurred(cv2.pyrDown(image), 1.0)


def _extra_blur(a: Pixels, b: Pixels) -> float:
    """A little blur adds half its variance times the Laplacian."""
    curvature = cv2.Laplacian((a + b) / 2, cv2.CV_32F)[::2, ::2].ravel()
    change = (b - a)[::2, ::2].ravel()
    return 2 * float(curvature @ change) / max(1.0, float(curvature @ curvature))


def _toned(a: Pixels, b: Pixels) -> Pixels:
    """`a` under the slight change of brightness and colour that best gives `b`, if nearly every colour follows it."""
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
