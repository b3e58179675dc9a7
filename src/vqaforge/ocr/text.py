"""What OCR found in an image. As JSON, this is an OCR file of a release."""

from __future__ import annotations

from itertools import groupby
from typing import Literal, NamedTuple

from vqaforge.core.geometry import Box
from vqaforge.core.records import Record


class Word(Record):
    """The characters between two spaces.

    rapidocr's box runs from the first ink to the last, and is as high as the line with a margin. Textract's is tight.
    """

    text: str
    box: Box
    confidence: float  # from 0 to 1
    line: int  # counted from 0, in reading order


class OcrLine(NamedTuple):
    """A line of text as rapidocr read it. Only its words are stored."""

    words: list[Word]
    confidence: float
    box: Box
    slant: float  # degrees anticlockwise from level: 90 for text that runs upwards, about ±180 if it is upside down
    letters: tuple[float, ...]  # how far along the line each character of the words is, from 0 to 1

    @property
    def text(self) -> str:
        return " ".join(word.text for word in self.words)

    @property
    def is_legible(self) -> bool:
        return self.confidence >= 0.5


class OcrText(Record):
    format: Literal[1] = 1
    engine: str  # rapidocr, textract, or given
    size: tuple[int, int]
    words: tuple[Word, ...]
    unread: tuple[Box, ...] = ()  # lines that the engine found but could not read: another script, or too blurred

    def lines(self) -> list[list[Word]]:
        return [list(words) for _, words in groupby(self.words, lambda word: word.line)]
