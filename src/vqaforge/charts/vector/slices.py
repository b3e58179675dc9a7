"""The geometry of a pie or a ring: each slice's angle, tip and heading."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import atan2, cos, dist, pi, sin, tau

import numpy as np

from vqaforge.charts.vector.scene import NEAR, Floats, Shape
from vqaforge.core.errors import Rejected

_CORNER = 0.7  # radians; an outline that turns by more has a corner
_LEAST_RADIUS = 40


@dataclass(frozen=True, eq=False)
class Slice:
    shape: Shape
    tip: Floats  # the centre of its arcs, which is not the pie's if the slice is pulled out
    heading: float  # from the tip through its middle, in radians
    angle: float


@dataclass(frozen=True)
class Pie:
    slices: list[Slice]  # in the order of painting
    radius: float
    hole: float

    @property
    def closure(self) -> float:
        """The share of a full turn that the slices make together."""
        return sum(one.angle for one in self.slices) / tau

    def point(self, one: Slice, heading: float, radius: float) -> Floats:
        return np.asarray(one.tip + radius * np.array([cos(heading), sin(heading)]))

    def drawn(self, one: Slice, share: float) -> Shape:
        """The slice as it would be if it had this share of the whole."""
        headings = one.heading + pi * share * np.linspace(-1, 1, 2 + int(200 * share))
        outer = [self.point(one, heading, self.radius) for heading in headings]
        inner = [self.point(one, heading, self.hole) for heading in headings[::-1]] if self.hole else [one.tip]
        return replace(one.shape, points=np.array(outer + inner))


def find_pie(marks: Sequence[Shape]) -> Pie | None:
    """The pie that the marks make, or None if the largest has no circular arc."""
    filled = [mark for mark in marks if mark.fill and len(mark.points) > 2]
    largest = max(filled, key=lambda one: one.area, default=None)
    if largest is None or not (circle := _circle(max(_sides(largest), key=_bow))):
        return None
    middle, radius = circle
    if not 1 < len(filled) == len(marks):
        raise Rejected("marks-unexplained", "its round shapes are not the slices of a pie, or it has other marks too")
    hole = float(np.linalg.norm(largest.points - middle, axis=1).min())
    pie = Pie([_slice(mark, middle, radius) for mark in filled], radius, hole if hole > 2 else 0)
    if abs(pie.closure - 1) > 0.003:
        raise Rejected("marks-unexplained", f"its round shapes make {pie.closure:.1%} of one circle")
    return pie


def _sides(shape: Shape) -> list[Floats]:
    """Cut an outline at its corners."""
    points = _thinned(shape.points)
    steps = np.roll(points, -1, axis=0) - points
    headings = np.arctan2(steps[:, 1], steps[:, 0])
    corners = np.flatnonzero(np.abs((headings - np.roll(headings, 1) + pi) % tau - pi) > _CORNER)
    if not len(corners):
        return [shape.points]
    twice = np.concatenate([points, points])
    return [
        twice[start : end + 1] for start, end in zip(corners, [*corners[1:], corners[0] + len(points)], strict=True)
    ]


def _thinned(points: Floats) -> Floats:
    """Leave out the steps that are too short to have a sure heading."""
    kept = [points[0]]
    for point in points[1:]:
        if min(dist(point, kept[-1]), dist(point, kept[0])) > NEAR / 2:
            kept.append(point)
    return np.array(kept)


def _length(side: Floats) -> float:
    return float(np.linalg.norm(np.diff(side, axis=0), axis=1).sum())


def _bow(side: Floats) -> float:
    """The length of a side if it is an arc, and else nothing."""
    return _length(side) if _circle(side) else 0


def _circle(side: Floats) -> tuple[Floats, float] | None:
    """The centre and the radius of the circle that a side follows, if it follows one."""
    steps = np.linalg.norm(np.diff(side, axis=0), axis=1)
    if (steps > steps.max(initial=0) / 4).sum() < 6:
        return None
    offsets = side - side.mean(axis=0)
    fit = np.linalg.lstsq(np.column_stack([2 * offsets, np.ones(len(side))]), (offsets**2).sum(axis=1))[0]
    radii = np.linalg.norm(offsets - fit[:2], axis=1)
    radius = float(radii.mean())
    follows = _LEAST_RADIUS < radius < 4 * _length(side) and np.ptp(radii) < NEAR + 0.002 * radius
    return (side.mean(axis=0) + fit[:2], radius) if follows else None


def _slice(shape: Shape, middle: Floats, radius: float) -> Slice:
    arc = max(_sides(shape), key=lambda side: np.linalg.norm(side - middle, axis=1).min())
    chords = np.linalg.norm(np.diff(arc, axis=0), axis=1)
    angle = float(2 * np.arcsin(np.minimum(chords / (2 * radius), 1)).sum())
    chord, between = arc[-1] - arc[0], (arc[0] + arc[-1]) / 2
    outward = np.array([chord[1], -chord[0]]) / max(float(np.linalg.norm(chord)), 1e-9)
    outward *= 1 if outward @ (arc[len(arc) // 2] - (middle if angle < 1 else between)) > 0 else -1
    return Slice(shape, between - radius * cos(angle / 2) * outward, atan2(outward[1], outward[0]), angle)
