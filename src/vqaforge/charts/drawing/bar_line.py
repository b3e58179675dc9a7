"""Bars on the left axis and lines on the right one, as in a climate chart."""

from __future__ import annotations

from dataclasses import replace

from vqaforge.charts.drawing.bars import add_bars, bar_swatch, standing_scale, value_room
from vqaforge.charts.drawing.chart import Chart
from vqaforge.charts.drawing.lines import add_lines, label_room, line_swatch
from vqaforge.charts.drawing.plan import value_scales
from vqaforge.charts.drawing.plots import Panel, standing_plots
from vqaforge.charts.drawing.room import point_slot
from vqaforge.charts.drawing.scene import Bar, Scene, Shape
from vqaforge.charts.drawing.style import ChartStyle, blend, text_shade
from vqaforge.core.geometry import Point


def bars_and_lines(chart: Chart, style: ChartStyle, *, apart: bool = False) -> Scene:
    """Draw the lines over the bars, or above them if values are printed. With `apart`, each line has its own band."""
    theme, numbers = style.theme, range(1, len(chart.series))
    bar_scale, line_scale, *_ = value_scales(chart)
    bars = Panel(bar_scale, chart.series[0].name, colour=text_shade(style.colours[0], theme), samples=[0])
    lines = Panel(line_scale, chart.value_name, right=True, samples=numbers)
    if len(numbers) == 1:
        lines = replace(lines, name=chart.series[1].name, colour=text_shade(style.colours[1], theme))
    style = replace(style, spines=2, grid_dashes=())

    def paled(shapes: list[Shape]) -> list[Shape]:
        """Fill the bars faintly, so that the lines are seen in front of them."""
        fill = blend(style.colours[0], theme.background, 0.76)
        return [replace(shape, fill=fill) if isinstance(shape, Bar) else shape for shape in shapes]

    def swatch(number: int, centre: Point) -> list[Shape]:
        return paled((line_swatch if number else bar_swatch)(style, number, centre))

    groups = [[number] for number in numbers] if apart else [list(numbers)]
    if chart.show_values:
        height = 170 if apart else style.plot_height * 2 // 3
        lines = replace(lines, scale=line_scale.fitted(height, label_room(chart, style.size)))
        bars = replace(bars, scale=bar_scale.fitted(240, value_room(chart, chart.series[:1], style.font.size)))
        scene, (*line_frames, bar_frame) = standing_plots(
            chart, style, [*[lines] * len(groups), bars], point_slot(chart, style), swatch
        )
    else:
        bars = replace(bars, scale=standing_scale(chart, style, bar_scale))
        lines = replace(lines, scale=standing_scale(chart, style, line_scale), overlaid=True)
        scene, (bar_frame, *line_frames) = standing_plots(chart, style, [bars, lines], point_slot(chart, style), swatch)
    add_bars(scene, chart, style, bar_frame, [0])
    scene.marks = paled(scene.marks)
    for frame, group in zip(line_frames, groups, strict=True):
        add_lines(scene, chart, style, frame, group)
    return scene
