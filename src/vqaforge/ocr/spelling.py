"""From the recogniser's output for a line to its words, and where along the line each is."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from vqaforge.ocr.engine import Floats, Pixels

STEP = 8  # the recogniser gives the odds of each character, and of none, once in so many pixels
_RIVAL = 0.3  # of the odds of the likeliest character
_SPACE_ODDS = 0.01
_LEAST_SPACE = 5  # in pixels of a line that is 48 high


class Spelled(NamedTuple):
    """A word of a line."""

    text: str
    confidence: float
    start: int  # in the line's pixels
    stop: int


def spell(odds: Floats, alphabet: Sequence[str], line: Pixels) -> tuple[list[Spelled], float]:
    """A line's words, and the mean confidence of its characters. `alphabet` starts with none and ends with a space."""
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
    runs = [list(run) for part in parts for gap, run in groupby(part, lambda at: letters[at].isspace()) if not gap]
    cuts = [_cut(inked, places[before[-1]], places[after[0]]) for before, after in pairwise(runs)]
    words = []
    for run, (start, stop) in zip(runs, pairwise([0, *cuts, len(inked)]), strict=True):
        ends = np.append(start + np.flatnonzero(inked[start:stop]), places[[run[0], run[-1]]] + (-STEP, STEP))
        left, right = max(start, int(ends.min())), min(stop, int(ends.max()) + 1)
        words.append(Spelled("".join(letters[at] for at in run), float(sure[run].mean()), left, right))
    return words, float(sure.mean())


def is_settled(odds: Floats) -> bool:
    """Whether no close rival to any step's character would spell the line otherwise."""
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
