"""Drawing a reading again, and comparing that with the chart's own picture."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import groupby, product

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageChops, ImageDraw

from vqaforge.charts.vector.scene import Label, Paint, Scene, Shape, X, Y, box_of, corners_of, extent, frame_at
from vqaforge.core.errors import Rejected
from vqaforge.core.geometry import Point, Rect
from vqaforge.imaging.decode import decode_image

_SHADE = 28  # the least difference in a channel that counts
_SEAM = 130  # the same for a hairline, since the background shows faintly where two shapes meet
_SHIFT = 2  # pixels by which an edge may be off
_MOST_PIXELS = 20  # that may differ; a small marker has more


def check_picture(picture: Image.Image, scene: Scene, shapes: Sequence[Shape], needed: Sequence[Label]) -> None:
    """Raises `Rejected` unless the shapes give the picture, apart from its labels, and each needed label shows.

    This catches whatever the geometry does not tell, such as a mask, a filter or a bitmap.
    """
    drawing = decode_image(_svg(shapes, scene.page, picture.width), svg_width=picture.width)
    drawing = drawing.resize(picture.size)
    changed = np.maximum.reduce([np.asarray(band) for band in ImageChops.difference(picture, drawing).split()]) > _SHADE
    for label in needed:
        left, top, right, bottom = (max(0, round(edge)) for edge in label.box)
        if not changed[top : bottom + 1, left : right + 1].any():
            raise Rejected("marks-hidden", f"the label {label.text!r} does not show in the picture")
    rows, columns = np.nonzero(changed & ~_not_drawn(picture.size, shapes, scene.labels))
    excess = np.zeros(changed.shape, np.int16)
    excess[rows, columns] = np.maximum(
        _excess(picture, drawing, rows, columns), _excess(drawing, picture, rows, columns)
    )
    broad = np.minimum.reduce([excess[1:, 1:], excess[:-1, 1:], excess[1:, :-1], excess[:-1, :-1]])
    odd = np.argwhere((broad > _SHADE) | (excess[1:, 1:] > _SEAM))
    if len(odd) > _MOST_PIXELS:
        y, x = odd[len(odd) // 2]
        raise Rejected("picture-differs", f"drawn again, the reading differs in {len(odd):,} pixels, as at {x}, {y}")


def _excess(
    one: Image.Image, other: Image.Image, rows: NDArray[np.intp], columns: NDArray[np.intp]
) -> NDArray[np.int16]:
    """How much darker or lighter these pixels of one picture are than all that the other has nearby."""
    own, pixels = np.asarray(one)[rows, columns].astype(np.int16), np.asarray(other)
    least = most = pixels[rows, columns]
    for down, across in product(range(-_SHIFT, _SHIFT + 1), repeat=2):
        nearby = pixels[rows + down, columns + across]
        least, most = np.minimum(least, nearby), np.maximum(most, nearby)
    return np.asarray(np.maximum(least - own, own - most).max(axis=1))


def _not_drawn(size: tuple[int, int], shapes: Sequence[Shape], labels: Sequence[Label]) -> NDArray[np.bool_]:
    """The pixels of hatchings and of text, with room for the renderer's font being wider than the chart's."""
    mask = Image.new("1", size)
    draw = ImageDraw.Draw(mask)
    draw.rectangle((0, 0, *size), outline=1, width=2 * _SHIFT)  # the page may end within the last pixel
    for label in labels:
        frame = frame_at(label.angle)
        box, wider = box_of(label.corners @ frame.T).grown(0.45 * label.size), 2.5 * label.doubt
        box = box._replace(left=box.left - wider * label.anchor, right=box.right + wider * (1 - label.anchor))
        draw.polygon((corners_of(box) @ frame).ravel().tolist(), fill=1)
    for shape in shapes:
        if shape.paint.pattern:
            outline = np.clip([*shape.points, shape.points[0]], -1e4, 1e4).ravel().tolist()
            draw.polygon(outline, fill=1)
            draw.line(outline, fill=1, width=2 * _SHIFT + 1)
    return np.asarray(mask)


def _svg(shapes: Sequence[Shape], page: Point, pixels: int) -> bytes:
    """An SVG of the shapes. It states the chart's own size, so that the renderer rounds both alike."""
    parts, in_order = [], sorted(shapes, key=lambda shape: shape.order)
    for at, (clip, clipped) in enumerate(groupby(in_order, lambda shape: shape.clip)):
        paths = "".join(map(_path, clipped))
        if not clip.contains(Rect(1, 1, pixels - 1, pixels * page[1] / page[0] - 1)):
            paths = f'<clipPath id="c{at}"><rect {_rectangle(clip)}/></clipPath><g clip-path="url(#c{at})">{paths}</g>'
        parts.append(paths)
    size = f'width="{page[0]}" height="{page[1]}" viewBox="0 0 {pixels} {pixels * page[1] / page[0]}"'
    return f'<svg xmlns="http://www.w3.org/2000/svg" {size}>{"".join(parts)}</svg>'.encode()


def _path(shape: Shape) -> str:
    path = "M" + " ".join(f"{x:.2f},{y:.2f}" for x, y in shape.points) + "Z" * shape.closed
    style = f'opacity="{shape.opacity}" {_painted("fill", shape.fill, shape.opacity)}'
    if pen := shape.pen:
        style += (
            f' {_painted("stroke", pen.paint, shape.opacity)} stroke-width="{pen.width}" stroke-linecap="{pen.cap}"'
            f' stroke-linejoin="{pen.join}" stroke-miterlimit="{pen.miter_limit}"'
            f' stroke-dasharray="{" ".join(map(str, pen.dashes)) or "none"}"'
        )
    return f'<path d="{path}" {style}/>'


def _rectangle(box: Rect) -> str:
    return f'x="{box.left}" y="{box.top}" width="{extent(box, X)}" height="{extent(box, Y)}"'


def _painted(part: str, paint: Paint | None, shared: float) -> str:
    if paint is None or paint.pattern:
        return f'{part}="none"'
    return f'{part}="rgb{paint.colour}" {part}-opacity="{paint.opacity / shared}"'
