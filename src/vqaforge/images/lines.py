"""Line charts: all series in one plot, or a panel for each when their values would collide."""

from __future__ import annotations

from vqaforge.images.axes import (
    LABEL_GAP,
    Frame,
    add_categories,
    add_foot,
    add_side_name,
    add_value_axis,
    level_labels,
    tick_width,
)
from vqaforge.images.chart import Chart
from vqaforge.images.geometry import Box, Point
from vqaforge.images.header import MARGIN, add_legend, titled_scene
from vqaforge.images.point_labels import place_values
from vqaforge.images.scale import fit_scale
from vqaforge.images.scene import Crowded, Marker, Scene, Shape, Stroke
from vqaforge.images.style import Style, text_shade
from vqaforge.images.text import END, Block, typeset

_PANEL_GAP = 26


def line_chart(chart: Chart, style: Style, *, panels: bool = False, upright: bool = False) -> Scene:
    """Lay the lines out. With `upright` the printed values read upwards, which takes less width."""
    scene = titled_scene(chart, style)
    several = len(chart.series) > 1
    if several:
        add_legend(scene, chart, style, lambda number, centre: _swatch(chart, style, number, centre))
    values = [[typeset(label, style.font) for label in one.labels if chart.show_values] for one in chart.series]
    if upright:
        values = [[block.turned() for block in blocks] for blocks in values]

    room = 20 + max((block.height for blocks in values for block in blocks), default=-8)
    height = max(3 * room + 10, 640 // len(chart.series) if panels else style.plot_height)
    # Panels share one scale, so that heights can still be compared from one series to the next.
    scale = fit_scale(chart.series, height, 36, (room, room), from_zero=False)
    left = add_side_name(scene, "" if several else chart.series[0].name, height, style)
    left += tick_width(scale, style) + LABEL_GAP
    numbers = range(len(chart.series))
    for panel, group in enumerate([[number] for number in numbers] if panels else [list(numbers)]):
        top = scene.height + panel * (height + _PANEL_GAP)
        frame = Frame(Box(left, top, scene.width - MARGIN, top + height), scale, len(chart.categories), False)
        _add_plot(scene, chart, style, frame, {number: values[number] for number in group})

    labels = _category_labels(chart, frame.slot, style)
    add_categories(scene, frame, labels, style)
    add_foot(scene, chart.key_name, frame, max(label.height for label in labels), style)
    return scene


def _add_plot(scene: Scene, chart: Chart, style: Style, frame: Frame, values: dict[int, list[Block]]) -> None:
    if frame.slot < style.size + 6:
        raise Crowded("the points are too close together")
    add_value_axis(scene, frame, style)
    # A guide from each label up through its point.
    for index in range(frame.count):
        x, _ = frame.point(index, 0)
        scene.grid.append(Stroke(((x, frame.box.bottom), (x, frame.box.top)), style.theme.grid, 1, style.grid_dashes))
    lines = {n: tuple(frame.point(i, value) for i, value in enumerate(chart.series[n].values)) for n in values}
    scene.marks += [Stroke(points, style.colours[n], style.line_width) for n, points in lines.items()]
    scene.marks += [_marker(chart, style, n, point) for n, points in lines.items() for point in points]
    if chart.show_values:
        colours = [
            text_shade(style.colours[n], style.theme) if len(chart.series) > 1 else style.theme.ink for n in lines
        ]
        scene.texts += place_values(list(lines.values()), list(values.values()), colours, frame.box)


def _marker(chart: Chart, style: Style, number: int, centre: Point) -> Marker:
    # Each series' markers are smaller than the last one's, and the first of three is open, so that equal values
    # do not hide each other.
    colour, count = style.colours[number], len(chart.series)
    radius = ((4.5,), (6, 4), (7, 5, 3))[count - 1][number]
    return Marker(centre, radius, style.markers[number], colour, None if count > 1 and number == 0 else colour)


def _swatch(chart: Chart, style: Style, number: int, centre: Point) -> list[Shape]:
    x, y = centre
    line = Stroke(((x - 13, y), (x + 13, y)), style.colours[number], style.line_width)
    return [line, _marker(chart, style, number, centre)]


def _category_labels(chart: Chart, slot: float, style: Style) -> list[Block]:
    try:
        return level_labels(chart, slot, style)
    except Crowded:
        length = 220 if slot > 4 * style.font.size else 480
        return [typeset(category, style.font, length, END).turned() for category in chart.categories]
