"""Typesetting in matplotlib's own fonts. Text is rasterised once, so what is measured is exactly what is painted."""

from __future__ import annotations

import math
import re
import threading
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import Literal

import matplotlib
import numpy as np
from matplotlib.ft2font import FT2Font, LoadFlags
from numpy.typing import NDArray
from PIL import Image

from vqaforge.charts.drawing.chart import Chart
from vqaforge.core.geometry import Point, Rect

# Soft hyphens, zero-width spaces and joiners, direction marks: common in Wikipedia's cells, and never seen.
_INVISIBLE = re.compile(r"[\xad\u200b-\u200e\u2060\ufeff]")
_FIGURES = frozenset("0123456789,.%$+-−–")
# Light hinting sharpens horizontal strokes and leaves the letters' widths alone.
_HINTING = LoadFlags.FORCE_AUTOHINT | LoadFlags.TARGET_LIGHT
# An FT2Font holds its size and its last string, so threads must take turns.
_LOCK = threading.Lock()
TextRole = Literal["title", "axis", "legend", "category", "tick", "value"]

# Alignments, as the share of a block that lies before its anchor.
START, MIDDLE, END = 0.0, 0.5, 1.0

# Lines break after a space, or after a hyphen or slash between letters: "2019-20" stays whole.
_BREAK = re.compile(r"(?<= )|(?<=[^\W\d]{2}[-–/])(?=[^\W\d]{2})")
_CAP_HEIGHT = 0.72
_LEADING = 1.2


@dataclass(frozen=True)
class Font:
    face: str  # the stem of its file's name
    size: int  # the em, in pixels


@dataclass(frozen=True)
class Family:
    regular: str
    bold: str
    scale: float  # evens out how large the families look at the same em

    def font(self, size: float, *, bold: bool = False) -> Font:
        return Font(self.bold if bold else self.regular, round(size * self.scale))


SANS = Family("DejaVuSans", "DejaVuSans-Bold", 1.0)
SERIF = Family("DejaVuSerif", "DejaVuSerif-Bold", 1.0)
TIMES = Family("STIXGeneral", "STIXGeneralBol", 1.2)
MONO = Family("DejaVuSansMono", "DejaVuSansMono-Bold", 1.0)
FAMILIES = (SANS, SERIF, TIMES, MONO)


def visible(text: str) -> str:
    """The text as a reader sees it: composed, with single spaces and nothing invisible."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", _INVISIBLE.sub("", text))
    return " ".join(text.split())


def characters(chart: Chart) -> set[str]:
    """Every character that the chart's own words and values put on the canvas."""
    texts = [chart.title, chart.key_name, *chart.categories]
    for series in chart.series:
        texts += (series.name, *series.labels) if chart.show_values else (series.name,)
    return set(visible(" ".join(texts)))


@cache
def alphabet(family: Family) -> frozenset[str]:
    """Return the printable, left-to-right characters that both weights of a font family have."""
    with _LOCK:
        codes = _open(family.regular).get_charmap().keys() & _open(family.bold).get_charmap().keys()
    return frozenset(
        char
        for char in map(chr, codes)
        if char.isprintable() and unicodedata.bidirectional(char) not in ("R", "AL", "AN")
    )


@lru_cache(maxsize=16384)
def advance(font: Font, char: str) -> float:
    """How far the character moves the pen, before kerning."""
    with _LOCK:
        exact = _sized(font).load_char(ord(char), LoadFlags.NO_HINTING).linearHoriAdvance / 65536
    return round(exact) if char in _FIGURES else exact


@lru_cache(maxsize=2048)
def ink(font: Font, line: str) -> tuple[Image.Image, int]:
    """Return the line as a coverage mask, and how many of its rows lie above the baseline."""
    if not _FIGURES.issuperset(line):
        return _shaped(font, line)
    # Shaping is the dearest step of a chart. Most of its texts are numbers, which need none.
    sheet = np.zeros((2 * font.size, (len(line) + 2) * font.size), np.uint8)
    pen, baseline = font.size, font.size + 2
    for char in line:
        mask, rise, bearing = _figure(font, char)
        area = sheet[baseline - rise :, pen + bearing :][: mask.shape[0], : mask.shape[1]]
        np.maximum(area, mask, out=area)
        pen += int(advance(font, char))
    return Image.fromarray(sheet[:, font.size - 2 : pen + 2]), baseline


@cache
def _figure(font: Font, char: str) -> tuple[NDArray[np.uint8], int, int]:
    """Return one character's mask, its rows above the baseline, and its distance from the pen."""
    mask, rise = _shaped(font, char)
    with _LOCK:
        return np.asarray(mask), rise, _sized(font).load_char(ord(char), _HINTING).horiBearingX // 64


def _shaped(font: Font, line: str) -> tuple[Image.Image, int]:
    with _LOCK:
        face = _sized(font)
        face.set_text(line, 0.0, flags=_HINTING)
        face.draw_glyphs_to_bitmap(antialiased=True)
        mask = Image.fromarray(face.get_image().copy())
        return mask, (face.get_width_height()[1] - face.get_descent()) // 64 + 1


@cache
def _open(face: str) -> FT2Font:
    # Opened by path: the font manager would prefer a system font of the same name, and obeys matplotlibrc.
    return FT2Font(str(Path(matplotlib.get_data_path(), "fonts", "ttf", f"{face}.ttf")))


def _sized(font: Font) -> FT2Font:
    face = _open(font.face)
    face.clear()
    face.set_size(font.size, 72)
    return face


@dataclass(frozen=True)
class PlacedText:
    content: str
    role: TextRole
    colour: str
    mask: Image.Image
    box: Rect  # tight around the ink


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

    def box(self, anchor: Point, across: float, down: float) -> Rect:
        """Where the ink falls when the block is aligned on the anchor."""
        left = round(anchor[0] - across * self.width) + self.overhang[0]
        top = round(anchor[1] - down * self.height) + self.overhang[1]
        return Rect(left, top, left + self.mask.width, top + self.mask.height)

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
