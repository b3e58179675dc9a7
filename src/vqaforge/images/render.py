"""Chart to PNG: try layouts from the most compact to the roomiest, and paint the first that can be read."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from vqaforge.errors import Rejected
from vqaforge.images.audit import audit
from vqaforge.images.bars import lying_bars, standing_bars
from vqaforge.images.chart import Chart
from vqaforge.images.limits import UNREADABLE, check_drawable
from vqaforge.images.lines import line_chart
from vqaforge.images.paint import paint
from vqaforge.images.pie import pie_chart
from vqaforge.images.scene import Crowded, Scene
from vqaforge.images.style import Style, choose_style


def render_chart(chart: Chart) -> bytes:
    """The chart as a PNG, the same bytes every time. Raises Rejected if it cannot be drawn legibly."""
    return paint(lay_out(chart))


def lay_out(chart: Chart) -> Scene:
    """The first layout that passes the audit."""
    check_drawable(chart)
    fault = ""
    for layout in _layouts(chart, choose_style(chart)):
        try:
            scene = layout()
            audit(scene)
        except Crowded as crowded:
            fault = str(crowded)
        else:
            return scene
    raise Rejected(UNREADABLE, fault)


def _layouts(chart: Chart, style: Style) -> Iterator[Callable[[], Scene]]:
    roomy = replace(style, width=1100, plot_height=480, size=14)
    if chart.kind == "pie":
        yield partial(pie_chart, chart, style)
        for turn in (0, 90, 45):
            yield partial(pie_chart, chart, roomy, turn=turn)
    elif chart.kind == "line":
        yield partial(line_chart, chart, style)
        yield partial(line_chart, chart, roomy)
        panels = len(chart.series) > 1
        if panels:
            yield partial(line_chart, chart, roomy, panels=True)
        yield partial(line_chart, chart, roomy, panels=panels, upright=True)
    else:
        if not style.horizontal:
            yield partial(standing_bars, chart, style)
            yield partial(standing_bars, chart, replace(style, width=1040, size=14))
        yield partial(lying_bars, chart, style)
        yield partial(lying_bars, chart, roomy)
