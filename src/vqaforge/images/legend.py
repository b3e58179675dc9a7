"""Setting a legend below its picture, so that the two cannot be parted."""

from __future__ import annotations

from collections.abc import Sequence

from PIL import Image, ImageDraw
from tinycss2.color4 import Color, parse_color

from vqaforge.images.fonts import SANS, alphabet, visible
from vqaforge.images.text import START, typeset

_SIZE, _GAP = 16, 8  # pixels
_NARROWEST = 360
_LONGEST_TEXT = 300
_PLAIN = str.maketrans("⩾⩽", "≥≤")


def with_legend(image: Image.Image, legend: Sequence[tuple[str, str]]) -> Image.Image:
    """The image above its colours and their words. As it is, if our fonts lack a letter."""
    texts = [visible(text).translate(_PLAIN)[:_LONGEST_TEXT] for _, text in legend]
    if not legend or not all(texts) or not set("".join(texts)) <= alphabet(SANS):
        return image
    width = max(image.width, _NARROWEST)
    blocks = [typeset(text, SANS.font(_SIZE), width - _SIZE - 3 * _GAP, START) for text in texts]
    column = max(block.width for block in blocks) + _SIZE + 4 * _GAP
    columns = max(1, width // column)
    rows, pitch = -(-len(blocks) // columns), max(_SIZE, *(block.height for block in blocks)) + _GAP
    sheet = Image.new("RGB", (max(width, column), image.height + rows * pitch + 2 * _GAP), "white")
    sheet.paste(image, (0, 0))
    pen = ImageDraw.Draw(sheet)
    for at, ((colour, _), block) in enumerate(zip(legend, blocks, strict=True)):
        x, y = _GAP + at // rows * column, image.height + _GAP + at % rows * pitch
        pen.rectangle((x, y, x + _SIZE, y + _SIZE), fill := _rgb(colour), "black")
        if fill is None:  # a pattern, which stripes stand for
            for step in (0, _SIZE // 2):
                pen.line((x + step, y + _SIZE, x + _SIZE, y + step), "black", 2)
                pen.line((x, y + _SIZE - step, x + _SIZE - step, y), "black", 2)
        sheet.paste("black", (x + _SIZE + _GAP + block.overhang[0], y + 2 + block.overhang[1]), block.mask)
    return sheet


def _rgb(colour: str) -> tuple[int, ...] | None:
    """On white."""
    parsed = parse_color(colour)
    if not isinstance(parsed, Color) or parsed.space not in ("srgb", "hsl"):
        return None
    *channels, alpha = parsed.to("srgb")
    return tuple(round(255 * (min(max(value or 0, 0), 1) * alpha + 1 - alpha)) for value in channels)
