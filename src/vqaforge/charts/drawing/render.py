"""Chart to PNG: try layouts from the most compact to the roomiest, and paint the first that can be read."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import pairwise

from vqaforge.charts.drawing.bars import horizontal_bars, vertical_bars
from vqaforge.charts.drawing.chart import Chart
from vqaforge.charts.drawing.geometry import Box
from vqaforge.charts.drawing.limits import UNREADABLE, check_drawable
from vqaforge.charts.drawing.lines import line_chart
from vqaforge.charts.drawing.paint import paint
from vqaforge.charts.drawing.pie import pie_chart
from vqaforge.charts.drawing.scene import Crowded, Scene, Shape, Slice, Stroke
from vqaforge.charts.drawing.style import ChartStyle, choose_style
from vqaforge.core.errors import Rejected

MAX_HEIGHT = 1400
_EDGE = 4
_TEXT_GAP = 2


def check_layout(scene: Scene) -> None:
    """Raise Crowded if a text is clipped or touches anything, or if the legend covers a mark."""
    if scene.height > MAX_HEIGHT:
        raise Crowded(f"the chart would be {scene.height} pixels high")
    canvas = Box(0, 0, scene.width, scene.height).grown(-_EDGE)
    shapes: list[Shape] = [*scene.marks, *scene.axes, *scene.swatches]
    bounds = [(_bounds(shape), shape) for shape in shapes]
    texts = [text for text in scene.texts if text.content]
    for index, text in enumerate(texts):
        if not canvas.contains(text.box):
            raise Crowded(f"{text.content!r} runs off the canvas")
        halo = text.box.grown(_TEXT_GAP)
        for other in texts[:index]:
            if halo.overlaps(other.box):
                raise Crowded(f"{text.content!r} overlaps {other.content!r}")
        if any(_touches(shape, text.box) for box, shape in bounds if text.box.overlaps(box)):
            raise Crowded(f"{text.content!r} collides with a mark or an axis")
    for swatch in map(_bounds, scene.swatches):
        if any(swatch.overlaps(box) for box, _ in bounds[: len(scene.marks)]):
            raise Crowded("the legend covers a mark")


def _bounds(shape: Shape) -> Box:
    if isinstance(shape, Stroke):
        xs, ys = zip(*shape.points, strict=True)
        return Box(min(xs), min(ys), max(xs), max(ys)).grown(shape.width / 2)
    if isinstance(shape, Slice):
        return Box(*shape.centre, *shape.centre).grown(shape.radius)
    return shape.box


def _touches(shape: Shape, box: Box) -> bool:
    """Whether a box that reaches into the shape's bounds reaches the shape."""
    if isinstance(shape, Stroke):
        halo = box.grown(shape.width / 2)
        return any(halo.crossed_by(a, b) for a, b in pairwise(shape.points))
    if isinstance(shape, Slice):
        return box.distance(shape.centre) < shape.radius
    return True


def render_chart(chart: Chart) -> bytes:
    """Draw the chart as a PNG, with the same bytes every time. Raise `Rejected` if it would be illegible."""
    return paint(lay_out(chart))


def lay_out(chart: Chart) -> Scene:
    """Return the first layout in which nothing is clipped or overlaps."""
    check_drawable(chart)
    fault = ""
    for layout in _layouts(chart, choose_style(chart)):
        try:
            scene = layout()
            check_layout(scene)
        except Crowded as crowded:
            fault = str(crowded)
        else:
            return scene
    raise Rejected(UNREADABLE, fault)


def _layouts(chart: Chart, style: ChartStyle) -> Iterator[Callable[[], Scene]]:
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
            yield partial(vertical_bars, chart, style)
            yield partial(vertical_bars, chart, replace(style, width=1040, size=14))
        yield partial(horizontal_bars, chart, style)
        yield partial(horizontal_bars, chart, roomy)
