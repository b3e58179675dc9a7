"""The fonts that ship with matplotlib: which characters they have, and the ink of one line of text."""

from __future__ import annotations

import re
import threading
import unicodedata
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path

import matplotlib
import numpy as np
from matplotlib.ft2font import FT2Font, LoadFlags
from numpy.typing import NDArray
from PIL import Image

from vqaforge.charts.drawing.chart import Chart

# Soft hyphens, zero-width spaces and joiners, direction marks: common in Wikipedia's cells, and never seen.
_INVISIBLE = re.compile(r"[\xad\u200b-\u200e\u2060\ufeff]")
_FIGURES = frozenset("0123456789,.%$+-−–")
# Light hinting sharpens horizontal strokes and leaves the letters' widths alone.
_HINTING = LoadFlags.FORCE_AUTOHINT | LoadFlags.TARGET_LIGHT
# An FT2Font holds its size and its last string, so threads must take turns.
_LOCK = threading.Lock()


@dataclass(frozen=True)
class Font:
    """One face at one size."""

    face: str  # the stem of its file's name
    size: int  # the em, in pixels


@dataclass(frozen=True)
class Family:
    """A typeface in two weights."""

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
    """The printing, left-to-right characters that both weights have."""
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
