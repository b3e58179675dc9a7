"""Setting a legend below its picture, so that the two cannot be parted."""

from __future__ import annotations

from collections.abc import Sequence

from PIL import Image, ImageColor, ImageDraw

from vqaforge.images.fonts import SANS, alphabet, visible
from vqaforge.images.text import START, typeset

_SIZE, _GAP = 16, 8  # pixels
_NARROWEST = 360
_LONGEST_TEXT = 300
_PLAIN = str.maketrans("⩾⩽", "≥≤")


def with_legend(image: Image.Image, legend: Sequence[tuple[str, str]]) -> Image.Image:
    """The image above its colours and their words. As it is, if a colour is unknown or our fonts lack a letter."""
    texts = [visible(text).translate(_PLAIN)[:_LONGEST_TEXT] for _, text in legend]
    try:
        colours = [ImageColor.getrgb(colour)[:3] for colour, _ in legend]
    except ValueError:
        return image
    if not legend or not all(texts) or not set("".join(texts)) <= alphabet(SANS):
        return image
    width = max(image.width, _NARROWEST)
    blocks = [typeset(text, SANS.font(_SIZE), width - _SIZE - 3 * _GAP, START) for text in texts]
    column = max(block.width for block in blocks) + _SIZE + 4 * _GAP
    columns = max(1, width // column)
    rows, pitch = -(-len(blocks) // columns), max(_SIZE, *(block.height for block in blocks)) + _GAP
    sheet = Image.new("RGB", (max(width, column), image.height + rows * pitch + 2 * _GAP), "white")
    sheet.paste(image, (0, 0))
    for at, (colour, block) in enumerate(zip(colours, blocks, strict=True)):
        x, y = _GAP + at // rows * column, image.height + _GAP + at % rows * pitch
        ImageDraw.Draw(sheet).rectangle((x, y, x + _SIZE, y + _SIZE), colour, "black")
        sheet.paste("black", (x + _SIZE + _GAP + block.overhang[0], y + 2 + block.overhang[1]), block.mask)
    return sheet
