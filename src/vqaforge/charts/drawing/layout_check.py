"""Checking that nothing in a laid-out chart is clipped or covered."""

from __future__ import annotations

from itertools import pairwise

from vqaforge.charts.drawing.scene import Crowded, Scene, Shape, Slice, Stroke
from vqaforge.core.geometry import Rect

MAX_HEIGHT = 1700
_EDGE = 4
_TEXT_GAP = 2


def check_layout(scene: Scene) -> None:
    """Raise Crowded if a text is clipped or touches anything, or if the legend covers a mark."""
    if scene.height > MAX_HEIGHT:
        raise Crowded(f"the chart would be {scene.height} pixels high")
    canvas = Rect(0, 0, scene.width, scene.height).grown(-_EDGE)
    shapes: list[Shape] = [*scene.marks, *scene.axes, *scene.swatches]
    bounds = [(shape.box, shape) for shape in shapes]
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
    for swatch in scene.swatches:
        if any(swatch.box.overlaps(box) for box, _ in bounds[: len(scene.marks)]):
            raise Crowded("the legend covers a mark")


def _touches(shape: Shape, box: Rect) -> bool:
    """Whether a box that reaches into the shape's bounds reaches the shape."""
    if isinstance(shape, Stroke):
        halo = box.grown(shape.width / 2)
        return any(halo.crossed_by(a, b) for a, b in pairwise(shape.points))
    if isinstance(shape, Slice):
        return box.distance(shape.centre) < shape.radius
    return True
