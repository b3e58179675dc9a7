"""Measuring paragraphs of mixed looks, and breaking them into lines."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from vqaforge.imaging.fonts import Family, Font
from vqaforge.imaging.glyphs import measure
from vqaforge.imaging.typeset import clusters, words
from vqaforge.tables.picture.runs import Look, Paragraph, Run, trimmed

SMALLEST = 13  # pixels to the em, of any text on the baseline
_SMALLEST_SHIFTED = 11
_LEADING = 1.3
_LONGEST_WORD = 18  # ems; a longer one may be broken anywhere


class Line(NamedTuple):
    runs: Paragraph
    width: int


@dataclass
class Setter:
    """Sets text in one family and size."""

    family: Family
    size: int
    language: str
    _fonts: dict[Look, Font] = field(default_factory=dict)
    _lines: dict[Paragraph, Line] = field(default_factory=dict)

    @property
    def leading(self) -> int:
        return round(self.size * _LEADING)

    def font(self, look: Look) -> Font:
        if (font := self._fonts.get(look)) is None:
            size = max(self.size - 2, SMALLEST) if look.small else self.size
            size = max(self.size - 4, _SMALLEST_SHIFTED) if look.shift else size
            font = self.family.font(size, bold=look.bold, italic=look.italic, language=self.language)
            self._fonts[look] = font
        return font

    def lines(self, paragraphs: Sequence[Paragraph], width: float) -> list[Line]:
        """Break paragraphs to the width. A wider word stays whole and sticks out, unless it is very long."""
        lines = []
        for paragraph in paragraphs:
            if (whole := self._line(paragraph)).width <= width:
                lines.append(whole)
            else:
                lines += self._broken(paragraph, width)
        return lines

    def _line(self, runs: Paragraph) -> Line:
        if (line := self._lines.get(runs)) is None:
            line = self._lines[runs] = Line(runs, math.ceil(self._width(runs)))
        return line

    def _width(self, runs: Sequence[Run]) -> float:
        return sum([measure(text, self.font(look)) for text, look in runs])

    def _broken(self, paragraph: Paragraph, width: float) -> Iterator[Line]:
        start = end = 0
        used = 0.0
        for word in self._pieces(paragraph, max(width, _LONGEST_WORD * self.size)):
            runs = _between(paragraph, end, end + len(word))
            if end > start and used + self._width(trimmed(runs)) > width:
                yield self._line(trimmed(_between(paragraph, start, end)))
                start, used = end, 0.0
            used += self._width(runs)
            end += len(word)
        yield self._line(trimmed(_between(paragraph, start, end)))

    def _pieces(self, paragraph: Paragraph, longest: float) -> Iterator[str]:
        at = 0
        for word in words("".join(text for text, _ in paragraph)):
            # No letter is wider than two ems, so most words need no measuring.
            fits = 2 * len(word) * self.size <= longest
            if fits or self._width(trimmed(_between(paragraph, at, at + len(word)))) <= longest:
                yield word
            else:
                yield from clusters(word)
            at += len(word)


def _between(paragraph: Paragraph, start: int, end: int) -> list[Run]:
    """The runs that hold these characters of a paragraph."""
    runs = []
    for text, look in paragraph:
        if start < len(text) and end > 0:
            runs.append((text[max(start, 0) : end], look))
        start, end = start - len(text), end - len(text)
    return runs
