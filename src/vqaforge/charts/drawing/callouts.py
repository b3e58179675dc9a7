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
_LEADERS = (30, 52, 80, 120)
_CLEARANCE = 24  # from a name to the points of others

_SIDES = (90, 270, 0, 180, 45, 315, 135, 225)  # in degrees, the best first
_SPOTS = [(_BESIDE, angle) for angle in _SIDES] + [
    (length, angle + turn) for length in _LEADERS for turn in (0, 20) for angle in _SIDES
]
_ROUNDS = 4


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
    """Place each category's name, or raise Crowded. Hemmed-in points choose first, as does one that lost out."""
    across, up = value_scales(chart)
    pairs = zip(chart.series[0].values, chart.series[1].values, strict=True)
    points = [(across.offset(x), up.length - up.offset(y)) for x, y in pairs]
    if any(math.dist(a, b) < _POINT_GAP for a, b in combinations(points, 2)):
        raise Crowded("two points overlap")
    plot = Rect(0, 0, across.length, up.length).grown(-4)
    sizes = [_size(chart, index, style) for index in range(len(points))]
    order = sorted(range(len(points)), key=lambda i: -sum(math.dist(points[i], point) < 70 for point in points))
    for _ in range(_ROUNDS):
        placed: dict[int, Callout] = {}
        for index in order:
            others, taken = points[:index] + points[index + 1 :], list(placed.values())
            candidates = (one for one in _candidates(points[index], *sizes[index]) if plot.contains(one.box))
            if not (callout := next((one for one in candidates if _is_clear(one, others, taken)), None)):
                break
            placed[index] = callout
        else:
            return [placed[index] for index in range(len(points))]
        order = [index, *(other for other in order if other != index)]
    raise Crowded(f"{chart.categories[order[0]]!r} has no free spot by its point")


def _size(chart: Chart, index: int, style: ChartStyle) -> tuple[float, float]:
    lines = [*wrap(chart.categories[index], style.font, NAME_WIDTH), *filter(None, [coordinates(chart, index)])]
    return max(measure(line, style.font) for line in lines) + 2, len(lines) * line_height(style)


def line_height(style: ChartStyle) -> int:
    return round(1.2 * style.font.size) + 1


def _candidates(point: Point, width: float, height: float) -> Iterator[Callout]:
    for distance, angle in _SPOTS:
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
