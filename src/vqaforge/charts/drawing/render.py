"""Chart to PNG: try layouts from the most compact to the roomiest, and paint the first that can be read."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from vqaforge.charts.drawing.bar_line import bars_and_lines
from vqaforge.charts.drawing.bars import bar_panels, lying_bars, standing_bars
from vqaforge.charts.drawing.chart import Chart
from vqaforge.charts.drawing.heatmap import heatmap
from vqaforge.charts.drawing.layout_check import check_layout
from vqaforge.charts.drawing.limits import UNREADABLE, check_drawable
from vqaforge.charts.drawing.lines import line_chart, line_panels
from vqaforge.charts.drawing.paint import paint
from vqaforge.charts.drawing.pie import pie_chart
from vqaforge.charts.drawing.plan import needs_panels
from vqaforge.charts.drawing.pyramid import pyramid
from vqaforge.charts.drawing.scatter import scatter
from vqaforge.charts.drawing.scene import Crowded, Scene, add_note
from vqaforge.charts.drawing.stacks import lying_stacks, stacked_areas, standing_stacks
from vqaforge.charts.drawing.style import ChartStyle, choose_style
from vqaforge.core.errors import Rejected
from vqaforge.core.geometry import Box, Rect

Layout = Callable[[Chart, ChartStyle], Scene]

_BOX_MARGIN = 2


@dataclass(frozen=True)
class Drawing:
    png: bytes
    boxes: tuple[tuple[Box, ...], ...]  # around each mark and its printed value, by series and category


def draw_chart(chart: Chart) -> Drawing:
    """Draw the chart, with the same bytes every time. Raise `Rejected` if it would be illegible."""
    scene = lay_out(chart)
    boxes = tuple(
        tuple(_whole_pixels(scene.boxes[number, index]) for index in range(len(chart.categories)))
        for number in range(len(chart.series))
    )
    return Drawing(paint(scene), boxes)


def lay_out(chart: Chart) -> Scene:
    """Return the first layout in which nothing is clipped or overlaps."""
    check_drawable(chart)
    fault = ""
    for layout, style in _attempts(chart, choose_style(chart)):
        try:
            scene = layout(chart, style)
            add_note(scene, chart.note, style)
            check_layout(scene)
        except Crowded as crowded:
            fault = str(crowded)
        else:
            return scene
    raise Rejected(UNREADABLE, fault)


def _attempts(chart: Chart, style: ChartStyle) -> list[tuple[Layout, ChartStyle]]:
    roomy, is_timed = style.roomy, bool(chart.times)

    def tried(*layouts: Layout) -> list[tuple[Layout, ChartStyle]]:
        return [(layout, one) for layout in layouts for one in (style, roomy)]

    match chart.kind:
        case "bar" | "grouped-bar" | "stacked-bar":
            stacked = chart.kind == "stacked-bar"
            standing, lying = (standing_stacks, lying_stacks) if stacked else (standing_bars, lying_bars)
            flat, turned = partial(standing, may_turn=False), partial(standing, may_turn=True)
            if is_timed:
                return tried(turned, lying)
            return tried(lying, turned) if style.horizontal else tried(flat, lying, turned)
        case "small-multiples" if not is_timed:
            return tried(bar_panels)
        case "line" | "small-multiples":
            together = [] if needs_panels(chart) else tried(line_chart)
            return together + tried(line_panels, partial(line_panels, upright=True))
        case "stacked-area":
            return tried(stacked_areas)
        case "bar-line":
            return tried(bars_and_lines) + [(partial(bars_and_lines, apart=True), roomy)] * chart.show_values
        case "scatter":  # only in the type that its names were found to fit in
            return [(scatter, roomy)]
        case "heatmap":
            ways = [(True, is_timed), (False, False), (False, True), (True, True)]
            return tried(*(partial(heatmap, across=across, may_turn=may_turn) for across, may_turn in ways))
        case "pyramid":
            return tried(pyramid)
        case "pie" | "donut":
            return [(pie_chart, style), *((partial(pie_chart, turn=turn), roomy) for turn in (0, 90, 45))]


def _whole_pixels(box: Rect) -> Box:
    left, top, right, bottom = box.grown(_BOX_MARGIN)
    return math.floor(left), math.floor(top), math.ceil(right), math.ceil(bottom)
