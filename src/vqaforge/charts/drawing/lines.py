"""Line charts: all series in one plot, or a panel for each when their values would collide."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise

from vqaforge.charts.drawing.axes import (
    LABEL_GAP,
    Frame,
    add_bottom_name,
    add_categories,
    add_side_name,
    add_value_axis,
    fit_scale,
    horizontal_labels,
    tick_width,
)
from vqaforge.charts.drawing.chart import Chart
from vqaforge.charts.drawing.scene import MARGIN, Crowded, Marker, Scene, Shape, Stroke, add_legend, titled_scene
from vqaforge.charts.drawing.style import ChartStyle, text_shade
from vqaforge.core.geometry import Point, Rect
from vqaforge.imaging.typeset import END, MIDDLE, START, Block, PlacedText, typeset

# Each spot is an offset from the point and the label's alignment on it: centred first, then to one side.
_Spot = tuple[float, float, float, float]
_ABOVE: list[_Spot] = [(0, -12, MIDDLE, END), (0, -16, MIDDLE, END)]
_BELOW: list[_Spot] = [(0, 12, MIDDLE, START), (0, 16, MIDDLE, START)]
_ASIDE: list[_Spot] = [
    spot
    for dx in (-6, 0, 4)
    for spot in ((-dx, -12, END, END), (dx, -12, START, END), (dx, 12, START, START), (-dx, 12, END, START))
]
_MARKER_CLEARANCE = 8
_NEARER_BY = 4  # how much nearer a label must be to its own point than to any other
_PANEL_GAP = 26


def place_values(
    lines: Sequence[Sequence[Point]], values: Sequence[Sequence[Block]], colours: Sequence[str], plot: Rect
) -> list[PlacedText]:
    """Give each value the first spot that is free of lines, markers and other values."""
    segments = [segment for line in lines for segment in pairwise(line)]
    points = [point for line in lines for point in line]
    inside = plot.grown(-2)
    placed: list[PlacedText] = []
    for number, (line, blocks, colour) in enumerate(zip(lines, values, colours, strict=True)):
        for index, ((x, y), block) in enumerate(zip(line, blocks, strict=True)):
            own = number * len(line) + index
            others = points[:own] + points[own + 1 :]
            for dx, dy, across, down in _spots(lines, number, index):
                box = block.box((x + dx, y + dy), across, down)
                reach, halo, gap = box.distance((x, y)), box.grown(4), box.grown(5)
                if (
                    inside.contains(box)
                    and reach >= _MARKER_CLEARANCE
                    and not any(halo.crossed_by(a, b) for a, b in segments)
                    and not any(gap.overlaps(text.box) for text in placed)
                    and all(box.distance(point) >= reach + _NEARER_BY for point in others)
                ):
                    placed.append(block.at((x + dx, y + dy), across, down, "value", colour))
                    break
            else:
                raise Crowded(f"the value {block.content!r} has no free spot by its point")
    return placed


def _spots(lines: Sequence[Sequence[Point]], number: int, index: int) -> list[_Spot]:
    """List the spots for a value's label: first those away from the other lines, or outside a lone line's dip."""
    y = lines[number][index][1]
    if len(lines) > 1:
        below = y > sum(line[index][1] for line in lines) / len(lines)
    else:
        around = lines[0][max(index - 1, 0) : index + 2]
        below = all(y >= other for _, other in around) and any(y > other + 12 for _, other in around)
    return (_BELOW + _ABOVE if below else _ABOVE + _BELOW) + _ASIDE


def line_chart(chart: Chart, style: ChartStyle, *, panels: bool = False, upright: bool = False) -> Scene:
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
        frame = Frame(Rect(left, top, scene.width - MARGIN, top + height), scale, len(chart.categories), False)
        _add_plot(scene, chart, style, frame, {number: values[number] for number in group})

    labels = _category_labels(chart, frame.slot, style)
    add_categories(scene, frame, labels, style)
    add_bottom_name(scene, chart.key_name, frame, max(label.height for label in labels), style)
    return scene


def _add_plot(scene: Scene, chart: Chart, style: ChartStyle, frame: Frame, values: dict[int, list[Block]]) -> None:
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


def _marker(chart: Chart, style: ChartStyle, number: int, centre: Point) -> Marker:
    # Each series' markers are smaller than the last one's, and the first of three is open, so that equal values
    # do not hide each other.
    colour, count = style.colours[number], len(chart.series)
    radius = ((4.5,), (6, 4), (7, 5, 3))[count - 1][number]
    return Marker(centre, radius, style.markers[number], colour, None if count > 1 and number == 0 else colour)


def _swatch(chart: Chart, style: ChartStyle, number: int, centre: Point) -> list[Shape]:
    x, y = centre
    line = Stroke(((x - 13, y), (x + 13, y)), style.colours[number], style.line_width)
    return [line, _marker(chart, style, number, centre)]


def _category_labels(chart: Chart, slot: float, style: ChartStyle) -> list[Block]:
    try:
        return horizontal_labels(chart, slot, style)
    except Crowded:
        length = 220 if slot > 4 * style.font.size else 480
        return [typeset(category, style.font, length, END).turned() for category in chart.categories]
