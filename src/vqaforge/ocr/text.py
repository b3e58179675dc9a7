"""What OCR found in an image. As JSON, this is an OCR file of a release."""

from __future__ import annotations

from itertools import groupby
from typing import Literal

from vqaforge.core.geometry import Box
from vqaforge.core.records import Record


class Word(Record):
    """Characters between two spaces."""

    text: str
    box: Box
    confidence: float  # from 0 to 1
    line: int  # counted from 0, in reading order


class Text(Record):
    """An image's words, in reading order."""

    format: Literal[1] = 1
    engine: str  # rapidocr, textract, or given
    size: tuple[int, int]
    words: tuple[Word, ...]
    unread: tuple[Box, ...] = ()  # lines that the engine found but could not read: another script, or too blurred

    def lines(self) -> list[list[Word]]:
        """The words of each line."""
        return [list(words) for _, words in groupby(self.words, lambda word: word.line)]
