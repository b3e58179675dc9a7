"""Reading one line of an image, whichever way it runs."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import groupby, pairwise
from math import atan2, ceil, degrees
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from vqaforge.core.geometry import Box
from vqaforge.ocr.engine import Floats, Pixels, alphabet, network, run
from vqaforge.ocr.text import OcrLine, Word

STEP = 8  # the recogniser gives the odds of each character, and of none, once in so many pixels
_RIVAL = 0.3  # of the odds of the likeliest character
_SPACE_ODDS = 0.01
_LEAST_SPACE = 5  # in pixels of a line that is 48 high
_HEIGHT, _LEAST_WIDTH, _BATCH = 48, 320, 6  # the shape that rapidocr gives the reader
_MARGIN = 16  # reading lines a fifth narrower would save a tenth of the time, but lose 0.5% more words
_MOST_WIDTH = 8000  # about 500 characters; memory grows with its square
_SMALL_PRINT = 15  # the height of a line's box
_QUICK_COST, _CREDIT = 0.7, 2500.0  # its share of the exact reader's time; the pixels' worth that it may waste
_INVERSIONS = 3  # vain tries at reading a line upside down
_SIDEWAYS = 1.5
DOUBTFUL, _SURE = 0.75, 0.9


class SpelledWord(NamedTuple):
    """A word, placed in the pixels of its straightened line."""

    text: str
    confidence: float
    start: int
    stop: int
    letters: list[int]  # the middle of each character


def spell(odds: Floats, alphabet: Sequence[str], line: Pixels) -> tuple[list[SpelledWord], float]:
    """Return a line's words and their characters' mean confidence. `alphabet` runs from the blank to a space."""
    best = odds.argmax(axis=1)
    steps = _starts(best)
    letters, sure = [alphabet[letter] for letter in best[steps]], odds[steps, best[steps]]
    if not "".join(letters).strip():
        return [], 0.0
    inked = _inked(line)
    places = np.minimum(steps * STEP + STEP // 2, len(inked) - 1)
    gaps = _gaps(inked, places)
    missed = [at for at in _wide(letters, gaps) if odds[steps[at - 1] : steps[at] + 1, -1].max() >= _SPACE_ODDS]
    parts = np.split(np.arange(len(letters)), missed)
    runs = [list(word) for part in parts for gap, word in groupby(part, lambda at: letters[at].isspace()) if not gap]
    cuts = [_cut(inked, places[before[-1]], places[after[0]]) for before, after in pairwise(runs)]
    words = []
    for word, (start, stop) in zip(runs, pairwise([0, *cuts, len(inked)]), strict=True):
        ends = np.append(start + np.flatnonzero(inked[start:stop]), places[[word[0], word[-1]]] + (-STEP, STEP))
        left, right = max(start, int(ends.min())), min(stop, int(ends.max()) + 1)
        text = "".join(letters[at] for at in word)
        words.append(SpelledWord(text, float(sure[word].mean()), left, right, places[word].tolist()))
    return words, float(sure.mean())


def is_settled(odds: Floats) -> bool:
    """Whether the line is spelled the same even if a close runner-up replaces the best character at any one step."""
    best = odds.argmax(axis=1)
    sure, spelling = odds[np.arange(len(best)), best], best[_starts(best)]
    for step in np.flatnonzero(sure < 1 / (1 + _RIVAL)):
        for rival in np.flatnonzero(odds[step] > _RIVAL * sure[step]):
            other = best.copy()
            other[step] = rival
            if not np.array_equal(other[_starts(other)], spelling):
                return False
    return True


def _starts(best: NDArray[np.intp]) -> NDArray[np.intp]:
    """The steps at which characters begin. One that lasts for several steps counts once."""
    return np.flatnonzero((best != 0) & (np.diff(best, prepend=0) != 0))


def _inked(line: Pixels) -> NDArray[np.bool_]:
    """Which columns have ink. The top and bottom are left out, as the lines above and below reach into them."""
    light = cv2.threshold(cv2.cvtColor(line, cv2.COLOR_BGR2GRAY), 0, 1, cv2.THRESH_OTSU)[1] > 0
    ink = light != (np.append(light[[0, -1]], light[:, [0, -1]]).mean() > 0.5)
    return np.asarray(ink[10:-10].any(axis=0))


def _clear(inked: NDArray[np.bool_]) -> NDArray[np.intp]:
    """The start and stop of each run of columns with no ink."""
    return np.flatnonzero(np.diff(inked, prepend=True, append=True)).reshape(-1, 2)


def _gaps(inked: NDArray[np.bool_], places: NDArray[np.intp]) -> NDArray[np.intp]:
    """The width of the clear space before each character."""
    clear, gaps = _clear(inked), np.zeros(len(places) + 1, np.intp)
    np.maximum.at(gaps, np.searchsorted(places, clear.mean(axis=1)), clear[:, 1] - clear[:, 0])
    return gaps


def _wide(letters: list[str], gaps: NDArray[np.intp]) -> list[int]:
    """The letters that stand much further from the letter before than is usual in the line. Numbers are never cut."""
    inner = [at for at in range(1, len(letters)) if letters[at - 1].isalpha() and letters[at].isalpha()]
    if len(inner) < 3:
        return []
    least = max(_LEAST_SPACE, 1.5 * float(np.percentile(gaps[inner], 70)) + 2)
    return [at for at in inner if gaps[at] >= least]


def _cut(inked: NDArray[np.bool_], last: int, first: int) -> int:
    """The middle of the widest clear space between one word's last character and the next word's first."""
    clear = _clear(inked[last:first])
    return int(last + clear[np.diff(clear).argmax()].mean() if len(clear) else (last + first) / 2)


def widths(lines: list[Floats]) -> list[int]:
    """Return the width to which rapidocr pads each line, the longest in its batch. Padding can sway a close reading."""
    shapes = [_size(corners) for corners in lines]
    lengths = np.array([_HEIGHT * (h / w if h >= _SIDEWAYS * w else w / h) for w, h in shapes]).astype(int)
    order, padded = lengths.argsort(kind="stable"), lengths.copy()
    for start in range(0, len(lines), _BATCH):
        padded[order[start : start + _BATCH]] = lengths[order[start : start + _BATCH]].max()
    return [int(width) for width in padded.clip(_LEAST_WIDTH, _MOST_WIDTH)]


class LineReader:
    """Reads the lines of one image, and stops trying shortcuts and turns that keep failing, as in an unknown script.

    rapidocr's classifier of upside-down lines is not used: it turns 66 into 99, and good lines into nonsense.
    """

    def __init__(self, pixels: Pixels, zoom: Floats) -> None:
        self._pixels, self._zoom = pixels, zoom  # the zoom takes x and y to the original's
        self._credit, self._inversions = _CREDIT, _INVERSIONS

    def read(self, corners: Floats, padded: int) -> OcrLine:
        def turned(quarters: int) -> OcrLine:
            return self._read(np.roll(corners, quarters, axis=0), padded)

        width, height = _size(corners)
        if height < _SIDEWAYS * width:
            upright = turned(0)
            if upright.confidence < DOUBTFUL and width > 3 * height and self._inversions:
                if (inverted := turned(2)).confidence > _SURE:
                    return inverted
                self._inversions -= 1
            return upright
        if height < 4 * width and (alone := turned(0)).confidence > _SURE and len(alone.words[0].text) == 1:
            return alone
        upwards, downwards = turned(1), turned(-1)
        return downwards if downwards.confidence > upwards.confidence + 0.01 else upwards  # 66 or 99: most run upwards

    def _read(self, corners: Floats, padded: int) -> OcrLine:
        line = _straightened(self._pixels, corners, padded)
        spelled, confidence = spell(self._odds(line, padded, _size(corners)[1]), alphabet(), line)
        corners = corners * self._zoom
        starts, along = corners[[0, 3]], (corners[[1, 2]] - corners[[0, 3]]) / line.shape[1]
        boxes = [_box(np.concatenate([starts + along * word.start, starts + along * word.stop])) for word in spelled]
        words = [
            Word(text=word.text, box=box, confidence=round(word.confidence, 3), line=0)
            for word, box in zip(spelled, boxes, strict=True)
        ]
        right, down = (corners[1] - corners[0]).tolist()
        letters = tuple(place / line.shape[1] for word in spelled for place in word.letters)
        return OcrLine(words, confidence, _box(corners), degrees(atan2(-down, right)), letters)

    def _odds(self, line: Pixels, padded: int, height: int) -> Floats:
        """Return a line's character odds by the quick reader, or by the exact one for small print and close calls."""
        if height >= _SMALL_PRINT and self._credit > 0:
            width = ceil(line.shape[1] / STEP) * STEP + _MARGIN
            self._credit -= _QUICK_COST * width
            if is_settled(odds := run(network("quick reader"), line, width)):
                self._credit += padded
                return odds
        return run(network("reader"), line, padded)


def _straightened(pixels: Pixels, corners: Floats, most: int) -> Pixels:
    width, height = _size(corners)
    left, top, right, bottom = _box(corners)
    left, top = max(0, left - 4), max(0, top - 4)
    flat = np.array([(0, 0), (width, 0), (width, height), (0, height)], np.float32)
    move = cv2.getPerspectiveTransform(corners - np.array((left, top), np.float32), flat)
    around = pixels[top : bottom + 4, left : right + 4]
    line = cv2.warpPerspective(around, move, (width, height), borderMode=cv2.BORDER_REPLICATE, flags=cv2.INTER_CUBIC)
    size = min(most, ceil(_HEIGHT * width / height)), _HEIGHT
    return np.asarray(cv2.resize(line, size, interpolation=cv2.INTER_AREA if height > 150 else cv2.INTER_LINEAR))


def _size(corners: Floats) -> tuple[int, int]:
    top, right, bottom, left = np.linalg.norm(corners - np.roll(corners, -1, axis=0), axis=1)
    return int(max(top, bottom)), int(max(left, right))


def _box(corners: Floats) -> Box:
    (left, top), (right, bottom) = corners.min(axis=0).tolist(), corners.max(axis=0).tolist()
    return round(left), round(top), round(right), round(bottom)
