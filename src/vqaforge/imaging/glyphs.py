"""Shaping and rasterising one line of text. What is measured is exactly what is painted.

HarfBuzz costs tens of microseconds a glyph, so it sees only the words that need it, and each glyph is drawn once.
"""

from __future__ import annotations

import re
import threading
from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

import numpy as np
from matplotlib.ft2font import FT2Font, Kerning, LoadFlags, RenderMode
from numpy.typing import NDArray

from vqaforge.core.errors import Rejected
from vqaforge.imaging.bidi import has_right_to_left, visual_runs
from vqaforge.imaging.fonts import JOINERS, Font, file_for, has_glyphs, missing_glyphs

# Latin, Greek, Cyrillic, Armenian, Georgian, punctuation and symbols have one glyph for each character.
_PLAIN = "!-\u02ff\u0370-\u0482\u048a-\u058f\u10a0-\u10ff\u1d00-\u1dbf\u1e00-\u1fff\u2010-\u20cf\u2100-\u2bff"
_ACCENTS = "\u0300-\u036f\u0483-\u0489\u1ab0-\u1aff\u1dc0-\u1dff\u20d0-\u20ff\ufe20-\ufe2f"
_WORD = re.compile(f"( |[{_PLAIN}]+(?![{_ACCENTS}]))|(.[^ {_PLAIN}]*)", re.DOTALL)
_FIGURES = frozenset("0123456789,.%$+-−– ")  # these advance by whole pixels, so that a number is sharp
_PHASES = 3  # places within a pixel at which a glyph can start
# Light hinting sharpens horizontal strokes and leaves the letters' widths alone.
_HINTING = LoadFlags.FORCE_AUTOHINT | LoadFlags.TARGET_LIGHT
_UNIT = ((0x10000, 0), (0, 0x10000))
# An FT2Font holds its last glyph and its transform, so threads must take turns.
_LOCK = threading.Lock()
_NAMED = 8  # missing characters

_Glyph = tuple[str, int, float, float]  # its font file, its index there, and how far right and up it starts
_Shaped = tuple[list[_Glyph], float]  # with the distance that the pen moves


class Ink(NamedTuple):
    mask: NDArray[np.uint8]  # coverage
    left: int  # where the mask starts, from the pen
    rise: int  # how many of its rows lie above the baseline


def check_glyphs(text: str) -> None:
    """Raise `Rejected` if no font at hand has some character of the text."""
    if missing := missing_glyphs(text):
        named = ", ".join(f"{char * char.isprintable()} U+{ord(char):04X}".strip() for char in missing[:_NAMED])
        more = f" and {len(missing) - _NAMED} more" * (len(missing) > _NAMED)
        remedy = "install a font that does, such as fonts-noto-core or fonts-noto-cjk"
        raise Rejected("missing-glyph", f"no font has {named}{more}: {remedy}")


@lru_cache(maxsize=1 << 15)
def measure(text: str, font: Font) -> float:
    """How far one line moves the pen. It is much cheaper than setting the line."""
    words = _WORD.findall(text)
    return sum(_word(font, plain or other, bool(plain), has_right_to_left(other))[1] for plain, other in words)


@lru_cache(maxsize=1 << 13)
def ink(font: Font, line: str, rtl: bool, *, ordered: bool = False) -> Ink:
    """Rasterise a line of a paragraph that runs this way. If it is `ordered`, it is one of `visual_runs` already."""
    runs = [(line, None, rtl)] if ordered else visual_runs([(line, None)], rtl=rtl)
    pen, parts = 0.0, []
    for text, _, leftwards in runs:
        for plain, other in _WORD.findall(text)[:: -1 if leftwards else 1]:
            glyphs, advance = _word(font, plain or other, bool(plain), leftwards)
            for file, index, x, y in glyphs:
                column, phase = divmod(round((pen + x) * _PHASES), _PHASES)
                mask, left, rise = _glyph(file, font.size, index, phase)
                if mask.size:
                    top = -rise - round(y)
                    parts.append((column + left, top, column + left + mask.shape[1], top + mask.shape[0], mask))
            pen += advance
    if not parts:
        return Ink(np.zeros((0, 0), np.uint8), 0, 0)
    lefts, tops, rights, bottoms, _ = zip(*parts, strict=True)
    x, y = min(lefts), min(tops)
    sheet = np.zeros((max(bottoms) - y, max(rights) - x), np.uint8)
    for left, top, right, bottom, mask in parts:
        area = sheet[top - y : bottom - y, left - x : right - x]
        np.maximum(area, mask, out=area)
    return Ink(sheet, x, -y)


@lru_cache(maxsize=1 << 15)
def _word(font: Font, word: str, plain: bool, rtl: bool) -> _Shaped:
    glyphs: list[_Glyph] = []
    pen = 0.0
    if plain and not rtl:
        for at, char in enumerate(word):
            file, index, advance = _step(font, char, word[at + 1 : at + 2])
            glyphs.append((file, index, pen, 0.0))
            pen += advance
        return glyphs, pen
    for file, text in list(_by_file(font, word))[:: -1 if rtl else 1]:
        shaped, advance = _shape(file, font, text, rtl)
        glyphs += [(file, index, pen + x, y) for _, index, x, y in shaped]
        pen += advance
    # Runs are measured before their direction is known, so a plain one is as wide either way.
    return glyphs, _word(font, word, True, False)[1] if plain else pen


@lru_cache(maxsize=1 << 16)
def _step(font: Font, char: str, following: str) -> tuple[str, int, float]:
    """Return a character's font file and glyph, and how far it moves the pen when kerned with the one that follows."""
    if not following:
        file = _file(font, char)
        with _LOCK:
            face = _open(file, font.size)
            exact = face.load_char(ord(char), LoadFlags.NO_HINTING).linearHoriAdvance / 65536
            return file, face.get_char_index(ord(char)), round(exact) if char in _FIGURES else exact
    (file, index, advance), (next_file, next_index, _) = _step(font, char, ""), _step(font, following, "")
    if file == next_file and char not in _FIGURES:
        with _LOCK:
            advance += _open(file, font.size).get_kerning(index, next_index, Kerning.UNFITTED) / 64  # type: ignore[arg-type]
    return file, index, advance


def _file(font: Font, char: str) -> str:
    if (file := file_for(font.face, char)) is None:
        check_glyphs(char)
        raise ValueError(f"{char!r} is never seen, and should have been taken out")
    return file


def _by_file(font: Font, word: str) -> Iterator[tuple[str, str]]:
    """Keep a word in one font if any can set it all, since letters join and marks attach only within a font."""
    files = [_file(font, char) for char in word if char not in JOINERS]
    if whole := next((file for file in dict.fromkeys(files) if has_glyphs(file, word)), None):
        yield whole, word
    else:
        letters = (char for char in word if char not in JOINERS)
        yield from ((file, "".join(some)) for file, some in groupby(letters, key=lambda char: _file(font, char)))


def _shape(file: str, font: Font, text: str, rtl: bool) -> _Shaped:
    # An override fixes the direction. The space after it lands where the pen ends.
    override = "\u202e" if rtl else "\u202d"
    with _LOCK:
        face = _open(file, font.size)
        face._set_transform(_UNIT, (0, 0))  # type: ignore[attr-defined]
        *items, end = face._layout(
            f"\u200e{override}{text}\u202c ", LoadFlags.NO_HINTING, language=font.language or None
        )
        return [(file, item.glyph_index, item.x, item.y) for item in items if item.glyph_index], end.x


@lru_cache(maxsize=1 << 15)
def _glyph(file: str, size: int, index: int, phase: int) -> Ink:
    with _LOCK:
        face = _open(file, size)
        face._set_transform(_UNIT, (64 * phase // _PHASES, 0))  # type: ignore[attr-defined]
        bitmap = face._render_glyph(index, _HINTING, RenderMode.NORMAL)  # type: ignore[attr-defined]
        return Ink(np.array(bitmap.buffer), bitmap.left, bitmap.top)


@lru_cache(maxsize=96)  # each holds its file open
def _open(file: str, size: int) -> FT2Font:
    face = FT2Font(file)
    face.set_size(size, 72)
    return face
