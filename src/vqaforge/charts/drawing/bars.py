"""Bars, plain or grouped or in panels. On a logarithmic axis, which has no zero to start from, they are lollipops."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import partial

from vqaforge.charts.drawing.axes import Frame, value_name
from vqaforge.charts.drawing.chart import Chart, Series
from vqaforge.charts.drawing.plan import panel_columns, value_scales
from vqaforge.charts.drawing.plots import Panel, lying_plots, standing_plots
from vqaforge.charts.drawing.room import value_width
from vqaforge.charts.drawing.scales import Room, Scale
from vqaforge.charts.drawing.scene import Bar, Marker, Scene, Shape, Stroke
from vqaforge.charts.drawing.style import ChartStyle, blend
from vqaforge.core.geometry import Point, Rect
from vqaforge.imaging.typeset import END, MIDDLE, START, typeset

MAX_THICKNESS = 96
_MIN_THICKNESS = 13
_VALUE_GAP = 7
_MIN_LENGTH = 2  # so that a small value is never mistaken for none
_ZERO_RADIUS = 4
_DOT_RADIUS = 6


def standing_bars(chart: Chart, style: ChartStyle, *, may_turn: bool) -> Scene:
    count = len(chart.series)
    scale = standing_scale(chart, style, value_scales(chart)[0], value_room(chart, chart.series, style.font.size))
    share, width = _share(chart, style, count), value_width(chart, style) + 7
    # A lone bar's value may be as wide as its slot, and one in a group only as wide as its bar.
    slot = max(count * _MIN_THICKNESS / share, width if count == 1 else count * width / share) + 1
    panel, swatch = Panel(scale, value_name(chart)), partial(_swatch, chart, style)
    scene, (frame,) = standing_plots(chart, style, [panel], slot, swatch, may_turn=may_turn)
    add_bars(scene, chart, style, frame, range(count))
    return scene


def lying_bars(chart: Chart, style: ChartStyle) -> Scene:
    count, scale = len(chart.series), value_scales(chart)[0]
    room = value_room(chart, chart.series, value_width(chart, style))
    panel = Panel(scale.fitted(scale.length, room), value_name(chart))
    scene, (frame,) = lying_plots(
        chart, style, [panel], row_height(chart, style, count), partial(_swatch, chart, style)
    )
    add_bars(scene, chart, style, frame, range(count))
    return scene


def bar_panels(chart: Chart, style: ChartStyle) -> Scene:
    panels = [
        Panel(scale.fitted(scale.length, value_room(chart, [one], value_width(chart, style, number))), heading=one.name)
        for number, (one, scale) in enumerate(zip(chart.series, value_scales(chart), strict=True))
    ]
    scene, frames = lying_plots(chart, style, panels, row_height(chart, style, 1), None, columns=panel_columns(chart))
    for number, frame in enumerate(frames):
        add_bars(scene, chart, style, frame, [number])
    return scene


def standing_scale(chart: Chart, style: ChartStyle, scale: Scale, room: Room | None = None) -> Scale:
    """Give a scale the style's height, but never less than it needs to be read."""
    return scale.fitted(max(style.plot_height, 0 if chart.show_values else scale.length), room)


def value_room(chart: Chart, series: Sequence[Series], extent: float) -> Room | None:
    """The pixels that printed values of that extent need beyond the lowest bar and beyond the highest."""
    if not chart.show_values:
        return None
    room = extent + 2 * _VALUE_GAP + _ZERO_RADIUS
    values = [value for one in series for value in one.values]
    return room if min(values) < 0 else 12 * chart.log, room if max(values) >= 0 else 0


def row_height(chart: Chart, style: ChartStyle, count: int) -> float:
    """The least slot for that many lying bars."""
    thickness = max(style.size + 3, style.font.size + 2) if chart.show_values else _MIN_THICKNESS
    return math.ceil(thickness * count / _share(chart, style, count))


def bar_swatch(style: ChartStyle, number: int, centre: Point) -> list[Shape]:
    x, y = centre
    return [Bar(Rect(x - 12, y - 7, x + 12, y + 7), style.colours[number])]


def add_bars(scene: Scene, chart: Chart, style: ChartStyle, frame: Frame, numbers: Sequence[int]) -> None:
    """Draw those series as a group of bars in each category's slot."""
    thickness = min(int(frame.slot * _share(chart, style, len(numbers)) / len(numbers)), MAX_THICKNESS)
    if not chart.log:
        scene.grid.append(Stroke(frame.rule(0), style.theme.axis))
    for position, number in enumerate(numbers):
        series, colour = chart.series[number], style.colours[number]
        shift = (position - (len(numbers) - 1) / 2) * thickness
        for index, value in enumerate(series.values):
            mark: Bar | Marker
            tip = frame.point(index, value, shift)
            if chart.log:
                foot = frame.at(frame.places[index] * frame.breadth + shift, 0)
                scene.grid.append(Stroke((foot, tip), blend(colour, scene.background, 0.4), 2))
                mark = _dot(style, number, tip)
            elif value:
                half = (thickness - 1) / 2  # leaves a hairline between the bars of a group
                end = math.copysign(max(abs(value), _MIN_LENGTH / frame.scale.unit), value)
                mark = Bar(
                    Rect.between(frame.point(index, 0, shift - half), frame.point(index, end, shift + half)), colour
                )
            else:  # a ring on the baseline tells zero from a gap in the data
                mark = Marker(tip, _ZERO_RADIUS, "circle", colour, scene.background)
            scene.marks.append(mark)
            scene.locate(number, index, mark.box)
            if chart.show_values:
                place = _beyond(mark.box, frame, backwards=(value < 0) != frame.mirrored)
                scene.texts.append(typeset(series.labels[index], style.font).at(*place, "value", style.theme.ink))
                scene.locate(number, index, scene.texts[-1].box)


def _beyond(mark: Rect, frame: Frame, *, backwards: bool) -> tuple[Point, float, float]:
    """The anchor and the alignment of a value that is printed at the end of its mark."""
    x, y = (mark.left + mark.right) / 2, (mark.top + mark.bottom) / 2
    left, top, right, bottom = mark.grown(_VALUE_GAP)
    if frame.horizontal:
        return ((left, y), END, MIDDLE) if backwards else ((right, y), START, MIDDLE)
    return ((x, bottom), MIDDLE, START) if backwards else ((x, top), MIDDLE, END)


def _share(chart: Chart, style: ChartStyle, count: int) -> float:
    """How much of a slot that many bars fill. Lollipops are thin, and need wider gaps to be seen as groups."""
    return style.bar_share if count == 1 else 0.66 if chart.log else 0.8


def _dot(style: ChartStyle, number: int, centre: Point) -> Marker:
    return Marker(centre, _DOT_RADIUS, style.markers[number], style.colours[number], style.colours[number])


def _swatch(chart: Chart, style: ChartStyle, number: int, centre: Point) -> list[Shape]:
    return [_dot(style, number, centre)] if chart.log else bar_swatch(style, number, centre)
