"""Painting a laid-out chart."""

from __future__ import annotations

import io
from collections.abc import Sequence

import numpy as np
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.colors import to_rgba
from matplotlib.path import Path
from matplotlib.transforms import Affine2D
from PIL import Image

from vqaforge.charts.drawing.scene import Area, Bar, Marker, Scene, Shape, Slice, Stroke
from vqaforge.charts.drawing.style import MarkerShape
from vqaforge.core.geometry import Point, Rect, on_circle

# Each marker is a regular polygon: its corners, the angle of the first, and a size that evens out the areas.
_POLYGONS: dict[MarkerShape, tuple[int, float, float]] = {
    "circle": (24, 0, 1.0),
    "square": (4, 45, 1.2),
    "diamond": (4, 0, 1.15),
    "triangle": (3, 0, 1.15),
    "nabla": (3, 180, 1.15),
}


def paint(scene: Scene) -> bytes:
    """Paint a scene as a PNG, straight through matplotlib's Agg renderer: no figure, no artists, no rcParams."""
    canvas = _Canvas(scene)
    canvas.fill(0, 0, scene.width, scene.height, scene.background)
    for line in scene.grid:
        canvas.draw(line)
    for text in scene.texts:
        if text.role in ("value", "category"):  # a gridline behind them could pass for a minus sign or a digit
            canvas.fill(*text.box.grown(5 if text.role == "value" else 2), scene.background)
    # Markers go last, so that one on an axis is not cut in two by it.
    for shape in sorted((*scene.marks, *scene.axes, *scene.swatches), key=lambda shape: isinstance(shape, Marker)):
        canvas.draw(shape)

    image = Image.fromarray(canvas.pixels).convert("RGB")
    for text in (*scene.texts, *scene.inlays):
        image.paste(text.colour, (int(text.box.left), int(text.box.top)), text.mask)
    if not scene.shaded:  # with a palette the file is under half the size, and quicker to compress
        image = image.quantize(256, Image.Quantize.FASTOCTREE)
    out = io.BytesIO()
    image.save(out, "PNG", compress_level=4)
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
                box = Rect(*map(round, shape.box))
                self.fill(*box, shape.colour)
                if shape.fill:
                    self.fill(*box.grown(-1), shape.fill)
            case Stroke():
                self._path(shape.points, shape.colour, shape.width, dashes=shape.dashes)
            case Marker():
                corners, first, size = _POLYGONS[shape.shape]
                angles = [first + 360 * n / corners for n in range(corners + 1)]
                outline = [on_circle(shape.centre, (shape.radius - 0.5) * size, angle) for angle in angles]
                self._path(outline, shape.colour, 2, fill=shape.fill)
            case Slice():
                self._path(shape.outline, self._background, 2, fill=shape.colour)
            case Area():
                self._path(shape.outline, shape.colour, 0, fill=shape.colour)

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
