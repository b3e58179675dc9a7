"""Stacked bars and stacked areas, with the first series on the baseline."""

from __future__ import annotations

from functools import partial
from itertools import pairwise

from vqaforge.charts.drawing.axes import Frame
from vqaforge.charts.drawing.bars import MAX_THICKNESS, bar_swatch, standing_scale
from vqaforge.charts.drawing.chart import Chart
from vqaforge.charts.drawing.plan import levels, value_scales
from vqaforge.charts.drawing.plots import Panel, lying_plots, standing_plots
from vqaforge.charts.drawing.room import (
    INLAY_MARGIN,
    LYING_STACK,
    STACK_SHARE,
    band,
    inlay_reach,
    point_slot,
    value_width,
)
from vqaforge.charts.drawing.scene import Area, Bar, Scene, Stroke
from vqaforge.charts.drawing.style import ChartStyle
from vqaforge.core.geometry import Rect
from vqaforge.imaging.glyphs import measure
from vqaforge.imaging.typeset import typeset

_BAND_REACH = 6  # to either side of a category, for the box of an area's layer


def standing_stacks(chart: Chart, style: ChartStyle, *, may_turn: bool) -> Scene:
    needed = max(value_width(chart, style) + INLAY_MARGIN, 16)
    scene, frame = _standing_plot(chart, style, needed / STACK_SHARE, may_turn)
    _add_segments(scene, chart, style, frame, max(needed, min(frame.slot * style.bar_share, MAX_THICKNESS)))
    return scene


def lying_stacks(chart: Chart, style: ChartStyle) -> Scene:
    scale = value_scales(chart)[0]
    panel = Panel(scale.fitted(LYING_STACK) if chart.show_values else scale, chart.value_name)
    slot = (style.size + 8) / STACK_SHARE
    scene, (frame,) = lying_plots(chart, style, [panel], slot, partial(bar_swatch, style))
    _add_segments(scene, chart, style, frame, frame.slot * STACK_SHARE)
    return scene


def stacked_areas(chart: Chart, style: ChartStyle) -> Scene:
    scene, frame = _standing_plot(chart, style, point_slot(chart, style), True)
    edges = [[frame.point(index, level) for index, level in enumerate(edge)] for edge in levels(chart)]
    for number, (lower, upper) in enumerate(pairwise(edges)):
        scene.marks.append(Area((*lower, *reversed(upper)), style.colours[number]))
        for index, ((x, bottom), (_, top)) in enumerate(zip(lower, upper, strict=True)):
            scene.locate(number, index, Rect(x - _BAND_REACH, top, x + _BAND_REACH, bottom))
            if chart.show_values:
                _print_on_layer(scene, chart, style, frame, number, index)
    if not chart.show_values:
        _rule_over(scene, frame, style)
    return scene


def _standing_plot(chart: Chart, style: ChartStyle, slot: float, may_turn: bool) -> tuple[Scene, Frame]:
    panel = Panel(standing_scale(chart, style, value_scales(chart)[0]), chart.value_name)
    scene, (frame,) = standing_plots(chart, style, [panel], slot, partial(bar_swatch, style), may_turn=may_turn)
    return scene, frame


def _add_segments(scene: Scene, chart: Chart, style: ChartStyle, frame: Frame, thickness: float) -> None:
    for number, (lower, upper) in enumerate(pairwise(levels(chart))):
        series, colour = chart.series[number], style.colours[number]
        for index, (start, end) in enumerate(zip(lower, upper, strict=True)):
            box = Rect.between(frame.point(index, start, -thickness / 2), frame.point(index, end, thickness / 2))
            scene.marks.append(Bar(box, colour))
            scene.locate(number, index, box)
            if chart.show_values and series.values[index]:
                scene.inlay(typeset(series.labels[index], style.font), box, colour)


def _print_on_layer(scene: Scene, chart: Chart, style: ChartStyle, frame: Frame, number: int, index: int) -> None:
    label = chart.series[number].labels[index]
    before, after = inlay_reach(chart, index, measure(label, style.font) + INLAY_MARGIN)
    floor, ceiling = band(chart, number, index, (before / frame.breadth, after / frame.breadth))
    room = Rect(*frame.point(index, ceiling, -before), *frame.point(index, floor, after))
    scene.inlay(typeset(label, style.font), room, style.colours[number])
    scene.locate(number, index, scene.inlays[-1].box)


def _rule_over(scene: Scene, frame: Frame, style: ChartStyle) -> None:
    """Repeat the gridlines on top of the areas, which hide those beneath."""
    guides = [frame.guide(index) for index in range(len(frame.places))]
    scene.grid += [Stroke(guide, style.theme.grid) for guide in guides]
    strong, faint = f"{scene.background}80", f"{scene.background}38"
    scene.marks += [Stroke(frame.rule(value), faint) for value in frame.scale.ruled_minor]
    scene.marks += [Stroke(line, strong) for line in (*guides, *(frame.rule(tick.value) for tick in frame.scale.ticks))]
