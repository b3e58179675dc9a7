"""Typesetting a text in one font: where its lines break, and the block that they make."""

from __future__ import annotations

import math
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from PIL import Image

from vqaforge.core.geometry import Point, Rect
from vqaforge.imaging.bidi import starts_right_to_left
from vqaforge.imaging.fonts import JOINERS, Font, without_invisibles
from vqaforge.imaging.glyphs import ink, measure

TextRole = Literal["title", "axis", "legend", "category", "tick", "value"]

# Alignments, as the share of a block that lies before its anchor.
START, MIDDLE, END = 0.0, 0.5, 1.0

_UNSPACED = "\u3001-\u30ff\u3400-\u9fff\uf900-\ufaff\uff01-\uff60\U00020000-\U0003ffff"  # Chinese and Japanese
_NEVER_FIRST = r" ,.:;!?%)\]”’、。，．：；！？％）］」』】》〉・ー々ぁぃぅぇぉっゃゅょァィゥェォッャュョ"
_NEVER_LAST = r"(\[“‘（［「『【《〈"
_BREAK = re.compile(
    r"(?<= )(?!(?<=\d )(?:\d{3}\b|%))"  # after a space, but not within "12 500" or "4 %"
    r"|(?<=[^\W\d]{2}[-–/])(?=[^\W\d]{2})"  # after a hyphen or slash between letters: "2019-20" stays whole
    rf"|(?:(?<=[{_UNSPACED}])|(?<!\d)(?=[{_UNSPACED}]))(?<![{_NEVER_LAST}])(?![{_NEVER_FIRST}])"
)
_BINDS_NEXT = "เแโใไເແໂໃໄ" + JOINERS  # Thai and Lao write these vowels before their consonant
_BINDS_LAST = "ะาำະາຳ" + JOINERS
_VIRAMA = 9  # the combining class of the sign that makes two consonants one letter
_CAP_HEIGHT = 0.72
_LEADING = 1.2


def visible(text: str) -> str:
    """The text as a reader sees it: composed, with single spaces and nothing invisible."""
    return " ".join(without_invisibles(text).split())


def words(text: str) -> list[str]:
    """Cut a text wherever a line may break. Each piece keeps the space that follows it."""
    return [word for word in _BREAK.split(text) if word]


def clusters(word: str) -> list[str]:
    """Cut a word that is too long for any line into letters, each with its marks."""
    found: list[str] = []
    for char in word:
        last = found[-1][-1] if found else ""
        is_mark = unicodedata.category(char)[0] == "M" or char in _BINDS_LAST or char == " "
        if last and (is_mark or last in _BINDS_NEXT or unicodedata.combining(last) == _VIRAMA):
            found[-1] += char
        else:
            found.append(char)
    return found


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


def wrap(text: str, font: Font, width: float) -> list[str]:
    """Break a text into as few lines as fit the width, of even length. A wider word stays whole and sticks out."""
    measured = [(word, measure(word, font)) for word in words(visible(text))]
    space = measure(" ", font)

    def fill(limit: float) -> list[str]:
        lines: list[str] = []
        used = 0.0
        for word, length in measured:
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
    rtl = starts_right_to_left(content)
    inks = [(Image.fromarray(one.mask), one.rise) for one in (ink(font, line, rtl) for line in lines)]
    cap, leading, pad = round(font.size * _CAP_HEIGHT), round(font.size * _LEADING), 2 * font.size
    width = max((mask.width for mask, _ in inks), default=0)
    height = cap + leading * (len(inks) - 1) if inks else 0
    sheet = Image.new("L", (width, height + 2 * pad))
    for row, (mask, rise) in enumerate(inks):
        sheet.paste(255, (round((width - mask.width) * align), pad + cap + row * leading - rise), mask)
    left, top, right, bottom = sheet.getbbox() or (0, pad, 0, pad)
    return Block(content, right - left, height, sheet.crop((left, top, right, bottom)), (0, top - pad))
