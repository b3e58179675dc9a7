"""Typesetting. Text is rasterised once, so what is measured is exactly what is painted."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from PIL import Image

from vqaforge.charts.drawing.fonts import Font, advance, ink, visible
from vqaforge.charts.drawing.geometry import Box, Point

TextRole = Literal["title", "axis", "legend", "category", "tick", "value"]

# Alignments, as the share of a block that lies before its anchor.
START, MIDDLE, END = 0.0, 0.5, 1.0

# Lines break after a space, or after a hyphen or slash between letters: "2019-20" stays whole.
_BREAK = re.compile(r"(?<= )|(?<=[^\W\d]{2}[-–/])(?=[^\W\d]{2})")
_CAP_HEIGHT = 0.72
_LEADING = 1.2


@dataclass(frozen=True)
class PlacedText:
    """Words at their place on the canvas."""

    content: str
    role: TextRole
    colour: str
    mask: Image.Image
    box: Box  # tight around the ink


@dataclass(frozen=True)
class Block:
    """Typeset lines that have no place on the canvas yet.

    Its size runs from the top of the capitals to the last baseline, so that labels line up whatever their
    accents and descenders.
    """

    content: str
    width: int
    height: int
    mask: Image.Image
    overhang: tuple[int, int]  # where the mask starts, from the block's top left corner

    def turned(self) -> Block:
        """Rotate the block so that it reads upwards."""
        x, y = self.overhang
        mask = self.mask.transpose(Image.Transpose.ROTATE_90)
        return Block(self.content, self.height, self.width, mask, (y, self.width - x - self.mask.width))

    def box(self, anchor: Point, across: float, down: float) -> Box:
        """Where the ink falls when the block is aligned on the anchor."""
        left = round(anchor[0] - across * self.width) + self.overhang[0]
        top = round(anchor[1] - down * self.height) + self.overhang[1]
        return Box(left, top, left + self.mask.width, top + self.mask.height)

    def at(self, anchor: Point, across: float, down: float, role: TextRole, colour: str) -> PlacedText:
        return PlacedText(self.content, role, colour, self.mask, self.box(anchor, across, down))


def measure(text: str, font: Font) -> float:
    """The width of one line, near enough to plan by and much cheaper than setting it."""
    return sum(advance(font, char) for char in text)


def wrap(text: str, font: Font, width: float) -> list[str]:
    """Break a text into as few lines as fit the width, of even length. A wider word stays whole and sticks out."""
    words = [(word, measure(word, font)) for word in _BREAK.split(visible(text)) if word]
    space = advance(font, " ")

    def fill(limit: float) -> list[str]:
        lines: list[str] = []
        used = 0.0
        for word, length in words:
            if not lines or used + length - space * word.endswith(" ") > limit:
                lines.append("")
                used = 0.0
            lines[-1] += word
            used += length
        return [line.rstrip() for line in lines]

    lines = fill(width)
    if len(lines) > 1:
        for share in (0.6, 0.7, 0.8, 0.9):
            if len(narrower := fill(width * share)) == len(lines):
                return narrower
    return lines


@lru_cache(maxsize=512)  # a fallback layout sets the same words again
def typeset(text: str, font: Font, width: float = math.inf, align: float = MIDDLE) -> Block:
    """Rasterise a text, wrapped to the width."""
    lines = [visible(text)] if math.isinf(width) else wrap(text, font, width)
    return _set(visible(text), [line for line in lines if line], font, align)


def _set(content: str, lines: Sequence[str], font: Font, align: float) -> Block:
    inks = [ink(font, line) for line in lines]
    cap, leading, pad = round(font.size * _CAP_HEIGHT), round(font.size * _LEADING), 2 * font.size
    width = max((mask.width for mask, _ in inks), default=0)
    height = cap + leading * (len(inks) - 1) if inks else 0
    sheet = Image.new("L", (width, height + 2 * pad))
    for row, (mask, rise) in enumerate(inks):
        sheet.paste(255, (round((width - mask.width) * align), pad + cap + row * leading - rise), mask)
    left, top, right, bottom = sheet.getbbox() or (0, pad, 0, pad)
    return Block(content, right - left, height, sheet.crop((left, top, right, bottom)), (0, top - pad))
