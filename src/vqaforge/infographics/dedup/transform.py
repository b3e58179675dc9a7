"""Where the places of one image are in another. A turned copy is turned back before it is mapped."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Window = tuple[slice, slice]

_DRAWS = np.random.default_rng(0).random((2, 48))
_SAMPLE = 100  # points on which each draw is tried
_MOST_SCALE, _MOST_STRETCH = 12, 1.5


class Transform(NamedTuple):
    """A scale and then a shift, across and down. A pixel's corner has whole coordinates."""

    scale: Floats
    shift: Floats

    def __call__(self, places: Floats | Sequence[float]) -> Floats:
        """Map points or boxes."""
        given = np.asarray(places, float)
        moved: Floats = given.reshape(-1, 2) * self.scale + self.shift
        return moved.reshape(given.shape)

    def inverse(self) -> Transform:
        return Transform(1 / self.scale, -self.shift / self.scale)

    def then(self, other: Transform) -> Transform:
        return Transform(self.scale * other.scale, other(self.shift))

    @property
    def zoom(self) -> float:
        return float(self.scale.prod() ** 0.5)

    @property
    def plausible(self) -> bool:
        least, most = sorted(self.scale)
        return bool(least > 1 / _MOST_SCALE and most < _MOST_SCALE and most < _MOST_STRETCH * least)


UNMOVED = Transform(np.ones(2), np.zeros(2))


def between(box: Sequence[float], other: Sequence[float]) -> Transform:
    """The mapping that lays one box on another."""
    one, two = np.array(box, float), np.array(other, float)
    scale = (two[2:] - two[:2]) / (one[2:] - one[:2])
    return Transform(scale, two[:2] - one[:2] * scale)


def fit(points: Floats, others: Floats, tolerance: float) -> tuple[Transform, int] | None:
    """The mapping that takes most points to within `tolerance` of their partners, and how many those are."""
    if len(points) < 3:
        return None
    first, second = (_DRAWS * len(points)).astype(int)
    spans, other_spans = points[first] - points[second], others[first] - others[second]
    zooms = (np.hypot(*other_spans.T) / np.hypot(*spans.T).clip(1e-6))[:, None]
    apart = (np.abs(spans) > 20 * tolerance / zooms.clip(1e-6)) & (spans * other_spans > 0)
    scales = np.where(apart, other_spans / np.where(apart, spans, 1), zooms)
    shifts = others[first] - points[first] * scales
    some = slice(None, None, 1 + len(points) // _SAMPLE)
    (x, y), (other_x, other_y) = points[some].T, others[some].T
    across = np.abs(x * scales[:, :1] + shifts[:, :1] - other_x) <= tolerance
    best = (across & (np.abs(y * scales[:, 1:] + shifts[:, 1:] - other_y) <= tolerance)).sum(axis=1).argmax()
    mapping = Transform(scales[best], shifts[best])
    agree = np.maximum(*np.abs(mapping(points) - others).T) <= tolerance
    for _ in range(2):
        if agree.sum() < 3:
            return None
        weights = agree.astype(float)
        middle, other_middle = weights @ points / weights.sum(), weights @ others / weights.sum()
        one, two = points - middle, others - other_middle
        pull = (10 * tolerance) ** 2  # points along one line say nothing of the scale across it
        scale = (weights @ (one * two) + pull * mapping.scale) / (weights @ (one * one) + pull)
        mapping = Transform(scale, other_middle - middle * scale)
        agree = np.maximum(*np.abs(mapping(points) - others).T) <= tolerance
    return (mapping, int(agree.sum())) if mapping.plausible else None


def inside(points: Floats, box: Floats | Sequence[float]) -> NDArray[np.bool_]:
    x, y = points.T
    within: NDArray[np.bool_] = (x >= box[0]) & (y >= box[1]) & (x <= box[2]) & (y <= box[3])
    return within


def window_of(box: Floats, *others: Floats, margin: Sequence[int] = (0, 0, 0, 0)) -> Window:
    """The rows and columns of an image that the boxes span, after `margin` is added to the edges."""
    boxes = np.array([box, *others])
    left, top, right, bottom = (np.r_[boxes.min(axis=0)[:2], boxes.max(axis=0)[2:]] + margin).clip(0).astype(int)
    return np.s_[top:bottom, left:right]


def overlap(box: Floats, other: Floats) -> Floats:
    return np.concatenate([np.maximum(box[:2], other[:2]), np.minimum(box[2:], other[2:])])


def area(box: Floats) -> float:
    return float((box[2:] - box[:2]).clip(0).prod())
