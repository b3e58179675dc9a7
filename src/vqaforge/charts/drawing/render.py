"""Chart to PNG: try layouts from the most compact to the roomiest, and paint the first that can be read."""

from __future__ import annotations

import io
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise

import numpy as np
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.colors import to_rgba
from matplotlib.path import Path
from matplotlib.transforms import Affine2D
from PIL import Image

from vqaforge.charts.drawing.bars import horizontal_bars, vertical_bars
from vqaforge.charts.drawing.chart import Chart
from vqaforge.charts.drawing.limits import UNREADABLE, check_drawable
from vqaforge.charts.drawing.lines import line_chart
from vqaforge.charts.drawing.pie import pie_chart
from vqaforge.charts.drawing.scene import Bar, Crowded, Marker, Scene, Shape, Slice, Stroke
from vqaforge.charts.drawing.style import ChartStyle, MarkerShape, choose_style
from vqaforge.core.errors import Rejected
from vqaforge.core.geometry import Point, Rect, on_circle

# Each marker is a regular polygon: its corners, the angle of the first, and a size that evens out the areas.
_POLYGONS: dict[MarkerShape, tuple[int, float, float]] = {
    "circle": (24, 0, 1.0),
    "square": (4, 45, 1.2),
    "diamond": (4, 0, 1.15),
    "triangle": (3, 0, 1.15),
}
MAX_HEIGHT = 1400
_EDGE = 4
_TEXT_GAP = 2


def paint(scene: Scene) -> bytes:
    """Paint a scene as a PNG, straight through matplotlib's Agg renderer: no figure, no artists, no rcParams."""
    canvas = _Canvas(scene)
    canvas.fill(0, 0, scene.width, scene.height, scene.background)
    for line in scene.grid:
        canvas.draw(line)
    for text in scene.texts:
        if text.role == "value":  # a gridline behind a number could pass for a minus sign or a digit
            canvas.fill(*text.box.grown(5), scene.background)
    # Markers go last, so that one on an axis is not cut in two by it.
    for shape in sorted((*scene.marks, *scene.axes, *scene.swatches), key=lambda shape: isinstance(shape, Marker)):
        canvas.draw(shape)

    image = Image.fromarray(canvas.pixels).convert("RGB")
    for text in scene.texts:
        image.paste(text.colour, (int(text.box.left), int(text.box.top)), text.mask)
    # A chart has few colours: with a palette the file is under half the size, and quicker to compress.
    out = io.BytesIO()
    image.quantize(256, Image.Quantize.FASTOCTREE).save(out, "PNG", compress_level=4)
    return out.getvalue()


class _Canvas:
    def __init__(self, scene: Scene) -> None:
        self._background = scene.background
        # At 72 dpi a point is a pixel.
        self._renderer = RendererAgg(scene.width, scene.height, 72)  # type: ignore[no-untyped-call]
        self._flip = Affine2D().scale(1, -1).translate(0, scene.height)
        self.pixels = np.asarray(self._renderer.buffer_rgba())  # type: ignore[no-untyped-call]

    def fill(self, left: float, top: float, right: float, bottom: float, colour: str) -> None:
        """Fill a rectangle on whole pixels, so that its edges are sharp."""
        pixel = np.frombuffer(bytes.fromhex(f"{colour[1:]}ff"), np.uint32)
        self.pixels.view(np.uint32)[round(top) : round(bottom), round(left) : round(right)] = pixel

    def draw(self, shape: Shape) -> None:
        match shape:
            case Bar():
                self.fill(*shape.box, shape.colour)
            case Stroke():
                self._path(shape.points, shape.colour, shape.width, dashes=shape.dashes)
            case Marker():
                corners, first, size = _POLYGONS[shape.shape]
                angles = [first + 360 * n / corners for n in range(corners + 1)]
                outline = [on_circle(shape.centre, (shape.radius - 0.5) * size, angle) for angle in angles]
                self._path(outline, shape.colour, 2, fill=shape.fill)
            case Slice():
                steps = math.ceil(shape.end - shape.start)
                angles = [shape.start + (shape.end - shape.start) * n / steps for n in range(steps + 1)]
                rim = [on_circle(shape.centre, shape.radius, angle) for angle in angles]
                self._path([shape.centre, *rim, shape.centre], self._background, 2, fill=shape.colour)

    def _path(
        self, points: Sequence[Point], colour: str, width: float, dashes: Sequence[float] = (), fill: str | None = None
    ) -> None:
        path = Path(points)
        path.should_simplify = False  # its default comes from matplotlibrc
        context = self._renderer.new_gc()
        context.set_foreground(to_rgba(colour), isRGBA=True)
        context.set_linewidth(width)
        context.set_snap(width == 1)  # hairlines land on whole pixels; data stay where they are
        if dashes:
            context.set_dashes(0, dashes)
        face = to_rgba(fill) if fill else None
        self._renderer.draw_path(context, path, self._flip, face)  # type: ignore[no-untyped-call]


def check_layout(scene: Scene) -> None:
    """Raise Crowded if a text is clipped or touches anything, or if the legend covers a mark."""
    if scene.height > MAX_HEIGHT:
        raise Crowded(f"the chart would be {scene.height} pixels high")
    canvas = Rect(0, 0, scene.width, scene.height).grown(-_EDGE)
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


def _bounds(shape: Shape) -> Rect:
    if isinstance(shape, Stroke):
        xs, ys = zip(*shape.points, strict=True)
        return Rect(min(xs), min(ys), max(xs), max(ys)).grown(shape.width / 2)
    if isinstance(shape, Slice):
        return Rect(*shape.centre, *shape.centre).grown(shape.radius)
    return shape.box


def _touches(shape: Shape, box: Rect) -> bool:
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
