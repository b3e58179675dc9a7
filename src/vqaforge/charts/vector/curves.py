"""Gathering the strokes, markers and filled areas of a line or area chart into one curve for each series."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import shapely

from vqaforge.charts.vector.areas import Area, area_of, stacked
from vqaforge.charts.vector.markers import LARGEST_MARKER, Symbol, nearest_point, symbol_of
from vqaforge.charts.vector.scene import NEAR, SAME, Floats, Shape, X, Y, centre, span
from vqaforge.core.errors import Rejected


@dataclass(eq=False)
class Curve:
    """An unbroken line from left to right, or the edge of an area."""

    shape: Shape
    points: Floats
    area: Area | None = None
    trim: list[Shape] = field(default_factory=list)  # markers, stems and edge lines, which show the same points again
    marked: dict[float, list[Shape]] = field(default_factory=lambda: defaultdict(list))  # markers and stems, by x

    @property
    def symbol(self) -> Symbol:
        symbols = Counter(symbol_of(strokes) for strokes in self.marked.values())
        return symbols.most_common(1)[0][0] if symbols else frozenset()

    def height_at(self, x: float) -> float:
        return float(np.interp(x, *self.points.T))


def find_curves(marks: Sequence[Shape], zero: float) -> list[Curve]:
    """Explain every mark as a curve or as the trim of one. `zero` is the height of the value 0."""
    large = [mark for mark in marks if mark.size > LARGEST_MARKER and mark.runs_along != Y]
    if any(mark.curved for mark in large):
        raise Rejected("chart-not-tabulable", "it has curved lines or round shapes, whose points cannot be told")
    areas = stacked([area_of(mark) for mark in large if mark.fill], zero)
    curves = [Curve(area.shape, area.edge, area) for area in areas]
    for line in (mark for mark in large if not mark.fill):
        if edged := next((curve for curve in reversed(curves) if curve.area and _traces(line, curve)), None):
            edged.trim.append(line)
        elif not _continues(line, curves):
            curves.append(Curve(line, _left_to_right(line)))
    for mark in marks:
        if mark not in large and not (_attach(mark, curves) or _continues(mark, curves)):
            x, y = centre(mark.box)
            where = f"at x = {x:.0f}, y = {y:.0f} in the picture"
            raise Rejected("marks-unexplained", f"the mark {where} is on no line, as in a scatter plot")
    return curves


def _left_to_right(line: Shape) -> Floats:
    points = line.points if line.points[0, X] < line.points[-1, X] else line.points[::-1]
    if line.closed or np.diff(points[:, X]).min() < SAME:
        raise Rejected("chart-not-tabulable", "a line has steps or turns back, and so has two values at one x")
    return points


def _traces(line: Shape, curve: Curve) -> bool:
    """Whether a line runs along the outline of a curve's area, and not only along the area below it."""
    points = shapely.points(line.points)
    outline = shapely.LineString([*curve.shape.points, curve.shape.points[0]])
    return bool(shapely.distance(points, outline).max() <= NEAR)


def _continues(line: Shape, curves: Sequence[Curve]) -> bool:
    """Add a stroke to the line that ends where it starts. Some programs write a long line in parts."""
    for curve in curves:
        alike = not line.closed and not curve.area and curve.shape.pen == line.pen
        if alike and np.abs(curve.points[-1] - line.points[0]).max() <= SAME:
            curve.points = np.concatenate([curve.points, _left_to_right(line)[1:]])
            return True
    return False


def _attach(mark: Shape, curves: Sequence[Curve]) -> bool:
    """Give a marker or a stem to the curve on whose point it stands, preferring a curve of its own colour."""
    x, y = centre(mark.box)
    for curve in sorted(
        curves, key=lambda curve: (curve.shape.paint.colour != mark.paint.colour, abs(curve.height_at(x) - y))
    ):
        at = nearest_point(mark, curve.points)
        if at is None and mark.runs_along == Y:
            misses = np.abs(curve.points[:, None] - mark.points).max(axis=2).min(axis=1)
            at = int(misses.argmin()) if misses.min() <= NEAR else None
        if at is None and _is_on_straight(mark, curve):  # cairo leaves out a point that is in line with its neighbours
            at = int(np.searchsorted(curve.points[:, X], x))
            curve.points = np.insert(curve.points, at, (x, curve.height_at(x)), axis=0)
        if at is not None:
            curve.trim.append(mark)
            curve.marked[float(curve.points[at, X])].append(mark)
            return True
    return False


def _is_on_straight(mark: Shape, curve: Curve) -> bool:
    (x, y), (first, last) = centre(mark.box), span(curve.shape.box, X)
    return mark.size <= LARGEST_MARKER and first < x < last and abs(curve.height_at(x) - y) <= SAME
