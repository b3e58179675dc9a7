"""Lines: all series in one plot, or a panel for each."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import partial

from vqaforge.charts.drawing.axes import Frame, value_name
from vqaforge.charts.drawing.bars import standing_scale
from vqaforge.charts.drawing.chart import Chart
from vqaforge.charts.drawing.plan import MARKER_GAP, value_scales
from vqaforge.charts.drawing.plots import Panel, standing_plots
from vqaforge.charts.drawing.point_labels import place_values
from vqaforge.charts.drawing.room import panel_for_values, point_slot, value_width
from vqaforge.charts.drawing.scales import Room
from vqaforge.charts.drawing.scene import Marker, Scene, Shape, Stroke
from vqaforge.charts.drawing.style import ChartStyle, text_shade
from vqaforge.core.geometry import Point
from vqaforge.imaging.typeset import typeset

_RADIUS = 4.5
_RING_RADIUS = 8.5


def line_chart(chart: Chart, style: ChartStyle) -> Scene:
    scale = standing_scale(chart, style, value_scales(chart)[0], label_room(chart, style.size))
    panel = Panel(scale, value_name(chart))
    scene, (frame,) = standing_plots(chart, style, [panel], point_slot(chart, style), partial(line_swatch, style))
    add_lines(scene, chart, style, frame, range(len(chart.series)))
    return scene


def line_panels(chart: Chart, style: ChartStyle, *, upright: bool = False) -> Scene:
    """Give each series a panel. With `upright` the printed values read upwards, which takes less width."""
    count = len(chart.series)
    height = value_width(chart, style) if upright else style.size
    # Panels of one line chart share a scale and its name, so that heights can still be compared.
    name = value_name(chart) if chart.kind == "line" else ""
    panels = []
    for series, scale in zip(chart.series, value_scales(chart), strict=True):
        length = math.ceil(max(panel_for_values(height), 560 / count)) if chart.show_values else scale.length
        panels.append(Panel(scale.fitted(length, label_room(chart, height)), name, series.name if count > 1 else ""))
    scene, frames = standing_plots(chart, style, panels, point_slot(chart, style), None)
    for number, frame in enumerate(frames):
        add_lines(scene, chart, style, frame, [number], upright=upright)
    return scene


def label_room(chart: Chart, height: float) -> Room | None:
    return (height + 20, height + 20) if chart.show_values else None


def line_swatch(style: ChartStyle, number: int, centre: Point) -> list[Shape]:
    x, y = centre
    line = Stroke(((x - 13, y), (x + 13, y)), style.colours[number], style.line_width)
    return [line, _marker(style, number, centre)]


def add_lines(
    scene: Scene, chart: Chart, style: ChartStyle, frame: Frame, numbers: Sequence[int], *, upright: bool = False
) -> None:
    indices = range(len(chart.categories))
    scene.grid[:0] = [Stroke(frame.guide(index), style.theme.grid, 1, style.grid_dashes) for index in indices]
    lines = {n: tuple(frame.point(index, chart.series[n].values[index]) for index in indices) for n in numbers}
    scene.marks += [Stroke(points, style.colours[n], style.line_width) for n, points in lines.items()]
    for index in indices:
        for number, marker in _markers(style, {n: points[index] for n, points in lines.items()}):
            scene.marks.append(marker)
            scene.locate(number, index, marker.box)
    if chart.show_values:
        blocks = [[typeset(label, style.font) for label in chart.series[n].labels] for n in numbers]
        if upright:
            blocks = [[block.turned() for block in row] for row in blocks]
        colours = [
            text_shade(style.colours[n], style.theme) if len(chart.series) > 1 else style.theme.ink for n in lines
        ]
        for at, text in enumerate(place_values(list(lines.values()), blocks, colours, frame.box)):
            scene.texts.append(text)
            scene.locate(numbers[at // len(indices)], at % len(indices), text.box)


def _marker(style: ChartStyle, number: int, centre: Point) -> Marker:
    return Marker(centre, _RADIUS, style.markers[number], style.colours[number], style.colours[number])


def _markers(style: ChartStyle, points: dict[int, Point]) -> list[tuple[int, Marker]]:
    """Mark the series' points in one category. One that would cover its neighbour becomes a ring around it."""
    solid: list[tuple[int, Marker]] = []
    rings: list[tuple[int, Marker]] = []
    for number, centre in sorted(points.items(), key=lambda item: item[1]):
        if solid and centre[1] - solid[-1][1].centre[1] < MARKER_GAP:
            rings.append((number, Marker(centre, _RING_RADIUS, "circle", style.colours[number], None)))
        else:
            solid.append((number, _marker(style, number, centre)))
    return rings + solid
