"""Finding room for the name of each point of a scatter plot, from the widths of its characters alone."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

from vqaforge.charts.drawing.chart import Chart
from vqaforge.charts.drawing.plan import value_scales
from vqaforge.charts.drawing.scene import Crowded
from vqaforge.charts.drawing.style import ChartStyle
from vqaforge.core.geometry import Point, Rect, distance_to_segment, on_circle
from vqaforge.imaging.glyphs import measure
from vqaforge.imaging.typeset import wrap

# In pixels.
POINT_RADIUS = 5
NAME_WIDTH = 170
_POINT_GAP = 2 * POINT_RADIUS + 3
_BESIDE = 10
_LEADERS = (30, 52, 80)
_CLEARANCE = 20  # from a name to the points of others

_ANGLES = (90, 270, 0, 180, 45, 315, 135, 225)


@dataclass(frozen=True)
class Callout:
    """A point and the room for its name and values, in pixels from the plot's top left corner."""

    point: Point
    box: Rect
    align: float  # of its lines, towards the point
    leader: Point | None  # where the line from the point ends, if the name does not stand right beside it


def coordinates(chart: Chart, index: int) -> str:
    """A point's printed values, or nothing."""
    if not chart.show_values:
        return ""
    has_commas = any("," in label for series in chart.series for label in series.labels)
    return f"({('; ' if has_commas else ', ').join(series.labels[index] for series in chart.series)})"


def place_callouts(chart: Chart, style: ChartStyle) -> list[Callout]:
    """Place each category's name, or raise Crowded. The most hemmed-in points choose first."""
    across, up = value_scales(chart)
    pairs = zip(chart.series[0].values, chart.series[1].values, strict=True)
    points = [(across.offset(x), up.length - up.offset(y)) for x, y in pairs]
    if any(math.dist(a, b) < _POINT_GAP for a, b in combinations(points, 2)):
        raise Crowded("two points overlap")
    plot = Rect(0, 0, across.length, up.length).grown(-4)
    placed: dict[int, Callout] = {}
    for index in sorted(range(len(points)), key=lambda i: -sum(math.dist(points[i], p) < 70 for p in points)):
        others = points[:index] + points[index + 1 :]
        for callout in _candidates(points[index], *_size(chart, index, style)):
            if plot.contains(callout.box) and _is_clear(callout, others, list(placed.values())):
                placed[index] = callout
                break
        else:
            raise Crowded(f"{chart.categories[index]!r} has no free spot by its point")
    return [placed[index] for index in range(len(points))]


def _size(chart: Chart, index: int, style: ChartStyle) -> tuple[float, float]:
    lines = [*wrap(chart.categories[index], style.font, NAME_WIDTH), *filter(None, [coordinates(chart, index)])]
    return max(measure(line, style.font) for line in lines) + 2, len(lines) * line_height(style)


def line_height(style: ChartStyle) -> int:
    return round(1.2 * style.font.size) + 1


def _candidates(point: Point, width: float, height: float) -> Iterator[Callout]:
    for distance in (_BESIDE, *_LEADERS):
        for angle in _ANGLES:
            x, y = on_circle(point, distance, angle)
            dx, dy = map(round, on_circle((0, 0), 1, angle))
            left, top = x + (dx - 1) * width / 2, y + (dy - 1) * height / 2
            leader = None if distance == _BESIDE else on_circle(point, distance - 3, angle)
            yield Callout(point, Rect(left, top, left + width, top + height), (1 - dx) / 2, leader)


def _is_clear(callout: Callout, points: Sequence[Point], placed: Sequence[Callout]) -> bool:
    halo, leader = callout.box.grown(4), callout.leader
    if any(callout.box.distance(point) < _CLEARANCE for point in points):
        return False
    if any(halo.overlaps(one.box) or (one.leader and halo.crossed_by(one.point, one.leader)) for one in placed):
        return False
    return leader is None or not (
        any(distance_to_segment(point, callout.point, leader) < 2 * POINT_RADIUS for point in points)
        or any(one.box.grown(4).crossed_by(callout.point, leader) for one in placed)
    )
