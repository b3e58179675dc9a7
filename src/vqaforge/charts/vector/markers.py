"""The small symbols that mark the points of a line."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from vqaforge.charts.vector.scene import NEAR, Floats, Shape, centre

Symbol = frozenset[tuple[bool, frozenset[tuple[float, ...]]]]  # for each stroke: whether it is filled, and its corners
LARGEST_MARKER = 45  # pixels


def nearest_point(marker: Shape, points: Floats) -> int | None:
    """Which of the points the marker stands on. The middle of a triangle's box is a little off its point."""
    misses = np.abs(points - centre(marker.box)).max(axis=1)
    leeway = NEAR + marker.size * (0.2 if len(marker.points) in (3, 5, 10) else 0.03)
    return int(misses.argmin()) if marker.size <= LARGEST_MARKER and misses.min() <= leeway else None


def symbol_of(strokes: Sequence[Shape]) -> Symbol:
    """What a marker looks like, whatever its place, size and colour."""

    def corners(shape: Shape) -> frozenset[tuple[float, ...]]:
        if shape.curved:
            return frozenset()
        return frozenset(map(tuple, np.round(2 * (shape.points - centre(shape.box)) / shape.size).tolist()))

    return frozenset((shape.fill is not None, corners(shape)) for shape in strokes)
