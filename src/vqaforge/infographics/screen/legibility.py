"""Why OCR could not read some of an image's text: it is too small or blurred, or in a script that OCR lacks."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from vqaforge.core.geometry import Box
from vqaforge.ocr.text import Text, Word

_SURE = 0.85
_CLEAR = 10  # a line's height over the width of its strokes' edges; print that can be read has more
_MOST_BOXES = 300  # that are looked at


@dataclass(frozen=True)
class Legibility:
    """Lengths of text, each in heights of its own line: about half its number of characters."""

    read: float
    indistinct: float  # not read, and too small or blurred
    other_script: float  # not read, though large and sharp


def is_sure(word: Word, text: Text) -> bool:
    """Whether the word is likely to be what the image says. Other engines rate right words lower than rapidocr."""
    return word.confidence >= (_SURE if text.engine == "rapidocr" else 0.6)


def length(box: Box) -> float:
    """A box's length in heights of its line, whichever way that runs."""
    short, long = sorted((box[2] - box[0], box[3] - box[1]))
    return long / max(1, short)


def legibility(image: Image.Image, text: Text) -> Legibility:
    """Measure the text that was read and, from its pixels, the text that was not. Icons are not text."""
    doubtful = [*text.unread, *(word.box for word in text.words if not is_sure(word, text))]
    doubtful = [box for box in doubtful if length(box) >= 1.3]
    gaps = set(_gaps(text))
    doubtful += sorted(gaps)
    step = 1 + len(doubtful) // _MOST_BOXES
    indistinct = other_script = 0.0
    for box in doubtful[::step]:
        inside = (*np.maximum(box[:2], 0).tolist(), *np.minimum(box[2:], image.size).tolist())
        if min(inside[2] - inside[0], inside[3] - inside[1]) < 2:
            continue
        pixels = np.asarray(image.crop(inside).convert("L"), np.float32)
        pixels = pixels.T if len(pixels) > len(pixels.T) else pixels
        if _is_repeating(pixels) or (box in gaps and not _is_written_on(pixels)):
            continue
        if len(pixels) * _steepness(pixels) < _CLEAR:
            indistinct += step * length(box)
        else:
            other_script += step * length(box)
    return Legibility(sum(length(word.box) for word in text.words if is_sure(word, text)), indistinct, other_script)


def is_blurred(image: Image.Image) -> bool:
    """Whether even its sharpest edges are several pixels wide, at the size of a screen."""
    pixels = np.asarray(image.convert("L").reduce(1 + min(image.size) // 1500), np.int16)
    near, far = (np.abs(pixels[:, reach:] - pixels[:, :-reach]) for reach in (1, 8))
    return bool(far.size) and bool(np.quantile(near, 0.9999) < 0.35 * np.quantile(far, 0.9999))


def _steepness(pixels: NDArray[np.float32]) -> float:
    """The share of the contrast between ink and ground that the sharpest edges cross in one pixel."""
    dark, light = np.quantile(pixels, (0.02, 0.98))
    edges = max(np.quantile(np.abs(np.diff(pixels, axis=axis)), 0.98) for axis in (0, 1))
    return float(min(1, edges / max(light - dark, 8)))


def _gaps(text: Text) -> Iterator[Box]:
    """Wide spaces within a line: rapidocr drops the letters that it lacks, and is sure of the digits between them."""
    for line in text.lines() if text.engine == "rapidocr" else ():
        for before, after in pairwise(word.box for word in line):
            top, bottom = max(before[1], after[1]), min(before[3], after[3])
            if after[0] - before[2] >= 2 * (bottom - top) > 0:
                yield before[2], top, after[0], bottom


def _is_written_on(pixels: NDArray[np.float32]) -> bool:
    """Whether upright strokes run along most of it, as they do not along a rule, a bar or a row of dots."""
    strokes = (np.abs(np.diff(pixels, axis=1)) > 24).mean(axis=0) > 0.25
    return bool(strokes.mean() > 0.2)


def _is_repeating(pixels: NDArray[np.float32]) -> bool:
    """Whether it is a row of one icon, as in a pictogram: shifted by some distance, it matches itself."""
    height, width = pixels.shape
    marks = np.diff(pixels, axis=1) if height < 16 else pixels[:, 2:] - pixels[:, :-2]
    marks = np.sign(marks) * (np.abs(marks) > np.abs(marks).max() / 5)  # icons of two colours match too
    power = (np.abs(np.fft.rfft(marks, 2 * width)) ** 2).sum(axis=0)
    match = np.fft.irfft(power)[: width // 2 + 1]
    return width >= 2 * height and bool(match[max(4, height // 4) :].max(initial=0) > 0.55 * match[0])
