"""Bar charts, plain or grouped, and vertical or horizontal."""

from __future__ import annotations

import math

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
from vqaforge.charts.drawing.scene import MARGIN, Bar, Crowded, Marker, Scene, Shape, Stroke, add_legend, titled_scene
from vqaforge.charts.drawing.style import ChartStyle
from vqaforge.core.geometry import Point, Rect
from vqaforge.imaging.glyphs import measure
from vqaforge.imaging.typeset import END, MIDDLE, START, typeset

_VALUE_GAP = 7
_MAX_THICKNESS = 96
_MIN_LENGTH = 2  # so that a small value is never mistaken for none
_ZERO_RADIUS = 4


def vertical_bars(chart: Chart, style: ChartStyle) -> Scene:
    scene = _scene(chart, style)
    height = style.plot_height
    scale = fit_scale(chart.series, height, 42, _room(chart, style.font.size), from_zero=True)
    left = add_side_name(scene, _value_name(chart), height, style) + tick_width(scale, style) + LABEL_GAP
    box = Rect(left, scene.height, scene.width - MARGIN, scene.height + height)
    frame = Frame(box, scale, len(chart.categories), horizontal=False)
    thickness = _thickness(chart, frame, style)
    if thickness < 12 or _value_width(chart, style) + 6 > (frame.slot if len(chart.series) == 1 else thickness):
        raise Crowded("the bars are too thin for their values")
    labels = horizontal_labels(chart, frame.slot, style)
    add_value_axis(scene, frame, style)
    add_categories(scene, frame, labels, style)
    _add_bars(scene, chart, frame, style)
    add_bottom_name(scene, chart.key_name, frame, max(label.height for label in labels), style)
    return scene


def horizontal_bars(chart: Chart, style: ChartStyle) -> Scene:
    scene = _scene(chart, style)
    count = len(chart.categories)
    # Wrapping makes every row taller, which only a short chart can afford.
    labels = [typeset(name, style.font, 250 if count <= 16 else 420, END) for name in chart.categories]
    values = [typeset(label, style.font) for one in chart.series for label in one.labels if chart.show_values]
    thickness = max([13, *(value.mask.height + 3 for value in values)])
    slot = max(
        max(label.height for label in labels) + 14, math.ceil(thickness * len(chart.series) / _share(chart, style))
    )
    height = max(slot * count, min(style.plot_height, 80 * count))
    left = add_side_name(scene, chart.key_name, height, style) + max(label.width for label in labels) + LABEL_GAP

    # The tick numbers decide their own spacing and the right margin, so a first fit finds out how wide they are.
    room = _room(chart, _value_width(chart, style))
    number = tick_width(fit_scale(chart.series, scene.width - MARGIN - left, 60, room, from_zero=True), style)
    left = max(left, MARGIN + number // 2)
    length = scene.width - MARGIN - number // 2 - left
    if length < 320:
        raise Crowded("the categories leave no room for the bars")
    scale = fit_scale(chart.series, length, max(60, number + 24), room, from_zero=True)

    frame = Frame(Rect(left, scene.height, left + length, scene.height + height), scale, count, horizontal=True)
    add_value_axis(scene, frame, style)
    add_categories(scene, frame, labels, style)
    _add_bars(scene, chart, frame, style)
    add_bottom_name(scene, _value_name(chart), frame, style.size - 3, style)
    return scene


def _scene(chart: Chart, style: ChartStyle) -> Scene:
    def swatch(index: int, centre: Point) -> list[Shape]:
        x, y = centre
        return [Bar(Rect(x - 12, y - 7, x + 12, y + 7), style.colours[index])]

    scene = titled_scene(chart, style)
    if len(chart.series) > 1:
        add_legend(scene, chart, style, swatch)
    return scene


def _value_name(chart: Chart) -> str:
    return chart.series[0].name if len(chart.series) == 1 else ""


def _value_width(chart: Chart, style: ChartStyle) -> float:
    if not chart.show_values:
        return 0
    return max(measure(label, style.font) for series in chart.series for label in series.labels)


def _room(chart: Chart, value_extent: float) -> tuple[float, float]:
    """The pixels to keep free beyond the lowest bar and beyond the highest."""
    room = value_extent + 2 * _VALUE_GAP + _ZERO_RADIUS if chart.show_values else 8
    values = [value for series in chart.series for value in series.values]
    return room if min(values) < 0 else 0, room if max(values) >= 0 else 0


def _share(chart: Chart, style: ChartStyle) -> float:
    return style.bar_share if len(chart.series) == 1 else 0.8


def _thickness(chart: Chart, frame: Frame, style: ChartStyle) -> int:
    return min(int(frame.slot * _share(chart, style) / len(chart.series)), _MAX_THICKNESS)


def _add_bars(scene: Scene, chart: Chart, frame: Frame, style: ChartStyle) -> None:
    thickness = _thickness(chart, frame, style)
    half = (thickness - 1) / 2  # leaves a hairline between the bars of a group
    shortest = _MIN_LENGTH * (frame.scale.high - frame.scale.low) / frame.scale.length
    scene.grid.append(Stroke((frame.point(-0.5, 0), frame.point(frame.count - 0.5, 0)), style.theme.axis))
    for number, series in enumerate(chart.series):
        colour = style.colours[number]
        shift = (number - (len(chart.series) - 1) / 2) * thickness
        for index, (value, label) in enumerate(zip(series.values, series.labels, strict=True)):
            if value:
                end = math.copysign(max(abs(value), shortest), value)
                box = Rect.between(frame.point(index, 0, shift - half), frame.point(index, end, shift + half))
                scene.marks.append(Bar(box, colour))
                (x, y), gap = frame.point(index, end, shift), _VALUE_GAP
            else:
                # A ring on the baseline tells zero from a gap in the data.
                (x, y), gap = frame.point(index, 0, shift), _VALUE_GAP + _ZERO_RADIUS
                scene.marks.append(Marker((x, y), _ZERO_RADIUS, "circle", colour, scene.background))
            if not chart.show_values:
                continue
            if frame.horizontal:
                place = ((x - gap, y), END, MIDDLE) if value < 0 else ((x + gap, y), START, MIDDLE)
            else:
                place = ((x, y + gap), MIDDLE, START) if value < 0 else ((x, y - gap), MIDDLE, END)
            scene.texts.append(typeset(label, style.font).at(*place, "value", style.theme.ink))
