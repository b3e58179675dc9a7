"""The outlines of SVG's paths and basic shapes, as lists of points."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import pairwise
from math import ceil, degrees
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element

import numpy as np
import svgelements

from vqaforge.charts.vector.scene import NEAR, SAME, Floats, Shape, corners_of
from vqaforge.charts.vector.styles import tag_of
from vqaforge.core.geometry import Point, Rect

SHAPES = {
    "path": svgelements.Path,
    "rect": svgelements.Rect,
    "circle": svgelements.Circle,
    "ellipse": svgelements.Ellipse,
    "line": svgelements.SimpleLine,
    "polyline": svgelements.Polyline,
    "polygon": svgelements.Polygon,
}
_GEOMETRY = frozenset({"d", "points", "x", "y", "width", "height", "r", "rx", "ry", "cx", "cy", "x1", "y1", "x2", "y2"})
_PIECES = 16  # of a Bézier curve
_ARC_STEP = 3  # degrees


class Outline(NamedTuple):
    points: Floats
    closed: bool
    curved: bool


def outlines_of(element: Element, viewport: Point) -> list[Outline]:
    """An element's outlines in its own coordinates, one for each stroke of the pen."""
    shape = SHAPES[tag_of(element)]({name: value for name, value in element.items() if name in _GEOMETRY})
    shape.render(ppi=96, width=viewport[0], height=viewport[1])
    if isinstance(shape, svgelements.Rect) and shape.is_degenerate():  # it may be a bar of no height
        return [Outline(corners_of(Rect(shape.x, shape.y, shape.x + shape.width, shape.y + shape.height)), True, False)]
    return list(_flattened(shape.segments(transformed=False)))


def _flattened(segments: Iterable[Any]) -> Iterator[Outline]:
    points: list[Point] = []
    curved = False
    for segment in segments:
        if isinstance(segment, svgelements.Move | svgelements.Close):
            if len(points) > 1:
                yield Outline(np.array(points, float), isinstance(segment, svgelements.Close), curved)
            points, curved = [], False
        elif not isinstance(segment, svgelements.Line):
            pieces = ceil(abs(degrees(segment.sweep)) / _ARC_STEP) if isinstance(segment, svgelements.Arc) else _PIECES
            points += map(tuple, segment.npoint(np.linspace(0, 1, max(pieces, 2) + 1)[1:-1]))
            curved = True
        if segment.end is not None:
            points.append((segment.end.x, segment.end.y))
    if len(points) > 1:
        yield Outline(np.array(points, float), False, curved)


def moved(points: Floats, matrix: svgelements.Matrix) -> Floats:
    return np.asarray(points @ np.array([(matrix.a, matrix.b), (matrix.c, matrix.d)]) + (matrix.e, matrix.f))


def placed(outline: Outline, matrix: svgelements.Matrix) -> Outline:
    """The outline in the picture, without repeated points. One that ends where it began is closed."""
    with np.errstate(all="ignore"):
        points = moved(outline.points, matrix)
    if not (np.abs(points) < 1e9).all():
        raise ValueError("a coordinate is out of range")
    points = points[np.append(True, np.abs(np.diff(points, axis=0)).max(axis=1) > SAME)]
    returns = len(points) > 2 and np.abs(points[0] - points[-1]).max() <= SAME
    return Outline(points[:-1] if returns else points, bool(outline.closed or returns), outline.curved)


def tidied(shapes: Iterable[Shape]) -> list[Shape]:
    """Undo the ways in which programs differ in drawing the same thing.

    A fill and the border that is drawn after it become one shape, and axes that are drawn in one stroke become several.
    """
    tidy: list[Shape] = []
    for shape in shapes:
        if tidy and _is_border(shape, tidy[-1]):
            tidy[-1] = replace(tidy[-1], pen=shape.pen)
        elif _is_bent_axis(shape):
            tidy += [replace(shape, points=np.array(ends)) for ends in pairwise(shape.points)]
        else:
            tidy.append(shape)
    return tidy


def _is_border(shape: Shape, filled: Shape) -> bool:
    alike = shape.closed and not shape.fill and not filled.pen and abs(shape.area - filled.area) <= NEAR * shape.size
    return alike and np.allclose(shape.box, filled.box, rtol=0, atol=NEAR)


def _is_bent_axis(shape: Shape) -> bool:
    if shape.closed or not shape.paint.is_neutral or not 3 <= len(shape.points) <= 4:
        return False
    steps = np.abs(np.diff(shape.points, axis=0))
    return bool((steps.min(axis=1) < SAME).all() and np.diff(steps.argmax(axis=1)).all())
