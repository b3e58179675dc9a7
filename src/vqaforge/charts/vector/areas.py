"""The two edges of a filled area, and how several areas lie on each other."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from vqaforge.charts.vector.scene import NEAR, OPAQUE, SAME, Floats, Shape, X, Y
from vqaforge.core.errors import Rejected

_PADDING = 0.0011  # of the x range: ggplot2 adds a point this close on each side of every point of an area


@dataclass(frozen=True, eq=False)
class Area:
    """Both edges run from left to right."""

    shape: Shape
    edge: Floats  # the one that shows the values
    foot: Floats
    rests_on_another: bool = False

    def turned(self) -> Area:
        return replace(self, edge=self.foot, foot=self.edge)


def area_of(shape: Shape) -> Area:
    """Split an outline into its way out and its way back. Which of them is the foot is not yet known."""
    points = shape.points
    steps = np.roll(points[:, X], -1) - points[:, X]
    edges = []
    for way in (1, -1):
        moving = way * steps > SAME
        starts = np.flatnonzero(moving & ~np.roll(moving, 1))
        if len(starts) != 1:
            raise Rejected("marks-unexplained", "a filled shape is neither a bar, an area under a line, nor a slice")
        edges.append(_unpadded(np.roll(points, -starts[0], axis=0)[: moving.sum() + 1][::way]))
    return Area(shape, edges[0], edges[1])


def _unpadded(edge: Floats) -> Floats:
    """Keep one point of each close cluster, if that is what the edge is made of."""
    clusters = np.split(
        np.arange(len(edge)), np.flatnonzero(np.diff(edge[:, X]) > _PADDING * np.ptp(edge[:, X]) + SAME) + 1
    )
    if sum(len(cluster) == 3 for cluster in clusters) <= len(clusters) / 2:
        return edge
    headings = np.arctan2(*np.diff(edge, axis=0).T[::-1])
    turns = np.abs(np.diff(headings, prepend=headings[0], append=headings[-1]))
    return edge[[cluster[1] if len(cluster) == 3 else cluster[turns[cluster].argmax()] for cluster in clusters]]


def stacked(areas: Sequence[Area], zero: float) -> list[Area]:
    """Turn each area so that its foot is the baseline or the edge of another area. Lower ones come first."""
    ways = [way for area in areas for way in (area, area.turned())]
    levels = [way.foot[0, Y] for way in ways if np.ptp(way.foot[:, Y]) <= NEAR]
    base = min(levels, key=lambda level: abs(level - zero), default=np.inf)
    placed = list({way.shape: way for way in ways if np.abs(way.foot[:, Y] - base).max() <= NEAR}.values())
    _check_overlaps([area for area in placed if np.abs(area.edge[:, Y] - base).max() > NEAR], base)
    for below in placed:  # it grows as areas are found to rest on it
        for way in ways:
            if all(way.shape is not area.shape for area in placed) and _coincide(way.foot, below.edge):
                placed.append(replace(way, rests_on_another=True))
    if len(placed) < len(areas):
        raise Rejected("marks-unexplained", "a filled band rests neither on the axis nor on another area")
    return placed


def _heights(one: Floats, other: Floats) -> Floats:
    """The heights of two edges at the points of both."""
    xs = np.union1d(one[:, X], other[:, X])
    return np.array([np.interp(xs, *edge.T) for edge in (one, other)])


def _coincide(one: Floats, other: Floats) -> bool:
    same_ends = np.abs(one[[0, -1], X] - other[[0, -1], X]).max() <= 3
    return bool(same_ends and np.ptp(_heights(one, other), axis=0).max() <= NEAR)


def _check_overlaps(grounded: Sequence[Area], base: float) -> None:
    """Refuse areas behind each other, unless they are seen to cross. Otherwise the picture is that of a stack too."""
    for one, other in combinations(grounded, 2):
        front = max(one.shape, other.shape, key=lambda shape: shape.order)
        heights = _heights(one.edge, other.edge) - base
        lead = heights[0] - heights[1]
        seen_to_cross = lead.min() < -NEAR and lead.max() > NEAR and front.paint.opacity <= OPAQUE
        if (heights.prod(axis=0) > NEAR).any() and not seen_to_cross:
            raise Rejected("marks-hidden", "its areas cover each other, and may be stacked or may each start at zero")
