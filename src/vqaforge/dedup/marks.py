"""Telling a watermark from a change of content. A watermark only adds, and lies over the content or beside it."""

from __future__ import annotations

from itertools import product

import cv2
import numpy as np

from vqaforge.dedup.align import Pixels
from vqaforge.dedup.entry import Words
from vqaforge.dedup.mapping import Floats, inside
from vqaforge.dedup.spots import Difference, contrast, grown, light

_RGB = np.array([list(product((0, 64, 128, 192, 255), repeat=3))], np.uint8)
_INKS = cv2.cvtColor(_RGB, cv2.COLOR_RGB2YCrCb)[0].astype(np.float32)
_VEIL = 0.62  # the greatest opacity of a mark that lies over the content
_MARGIN = 0.13  # of the image, in which a stamp lies
_MOST_STAMPS = 3


def marked(difference: Difference, spots: Pixels, words: tuple[Words, Words], frame: Floats) -> set[int] | None:
    """Which of the two images bear marks, if marks explain every spot. `words` are those that each alone has."""
    stamped, rest = _stamps(difference, spots, words, frame)
    if not rest.any():
        return stamped
    # One veil at most: text that is laid over each in turn is just other text.
    for side in (1, 0):
        if _is_veil(difference, rest, spots & ~rest, side, words[side]):
            return {side} | stamped
    return None


def _stamps(
    difference: Difference, spots: Pixels, words: tuple[Words, Words], frame: Floats
) -> tuple[set[int], Pixels]:
    """The images with a credit or a logo in the margin, and the spots that remain."""
    reach = max(3, round(0.02 * min(spots.shape)))
    count, labels, boxes, _ = cv2.connectedComponentsWithStats(grown(spots, reach, reach // 2).astype(np.uint8))
    sides, rest, found = set(), spots.copy(), 0
    for at in range(1, count):
        left, top, width, height = boxes[at, :4].tolist()
        box = np.array([left, top, left + width, top + height], float)
        window = np.s_[top : top + height, left : left + width]
        spot = spots[window] & (labels[window] == at)
        there = [Words(*(column[inside(one.centres, box)] for column in one)) for one in words]
        for side in (1, 0):
            if found < _MOST_STAMPS and _is_stamp(difference, window, spot, side, there, _place(box, frame)):
                sides.add(side)
                rest[window] &= ~spot
                found += 1
                break
    return sides, rest


def _place(box: Floats, frame: Floats) -> str:
    left, top, right, bottom = (box - np.tile(frame[:2], 2)) / np.tile(frame[2:] - frame[:2], 2)
    x, y = (left + right) / 2, (top + bottom) / 2
    if bottom - top > 1.6 * _MARGIN or (bottom - top) * (right - left) > _MARGIN:
        return "wide"
    if y > 1 - _MARGIN or (y < _MARGIN and not 0.25 < x < 0.75 and min(left, 1 - right) < 0.05):
        return "margin"
    return "within"


def _is_stamp(
    difference: Difference, window: tuple[slice, slice], spot: Pixels, side: int, words: list[Words], place: str
) -> bool:
    new, lost = words[side], words[1 - side]
    credit = bool(new.credits.any()) and not lost.credits.any()
    if place == "wide" or not (credit or place == "margin"):
        return False
    rows, columns = np.nonzero(spot)
    height, width = np.ptp(rows) + 1, np.ptp(columns) + 1
    if width < 0.04 * min(difference.strokes.shape) or ((new.numbers & new.sure).any() and not credit):
        return False
    clean, stamped = difference.images[1 - side][window], difference.images[side][window]
    solid = grown(spot, 1).sum() > 0.85 * width * height and height > 8
    if place == "margin" and solid and (~new.numbers).any() and _novel(clean, stamped, spot):
        return True  # a label, which hides what is under it
    if difference.contrasts[1 - side][window][spot].mean() < 6:
        return bool(credit or len(new.keys) or _coloured(stamped - clean, spot))  # on blank ground
    if not (credit or width > 3 * height):
        return False
    left = np.zeros_like(difference.images[0])
    left[window] = _unexplained(clean, stamped, spot, 1.0)
    return not (np.maximum(*difference.excess(left))[window][spot] > 1).any() and _novel(clean, stamped, spot)


def _is_veil(difference: Difference, spots: Pixels, stamps: Pixels, side: int, new: Words) -> bool:
    """Whether the spots are one see-through ink, in strokes that run across the content."""
    clean, veiled = difference.images[1 - side], difference.images[side]
    rows, columns = np.nonzero(spots)
    credit = new.credits.any()
    if max(np.ptp(columns), np.ptp(rows)) < (0.08 if credit else 0.25) * min(spots.shape):
        return False
    crossing = float((difference.contrasts[1 - side][spots] > 30).mean())
    if not credit and (crossing < 0.08 or cv2.connectedComponents(spots.astype(np.uint8))[0] < 5):
        return False
    if not _novel(clean, veiled, spots):
        return False
    left = np.maximum(*difference.excess(_unexplained(clean, veiled, spots, _VEIL)))
    return bool(((left > 1) & spots & ~stamps).sum() < 3)


def _unexplained(clean: Pixels, marked: Pixels, spots: Pixels, opacity: float) -> Pixels:
    """What is left of the change once the best single ink, of that opacity at most, is taken off."""
    at = np.flatnonzero(spots)
    at = at[:: 1 + len(at) // 600]
    under, change = clean.reshape(-1, 3)[at], (marked - clean).reshape(-1, 3)[at]
    misses = np.square(_beyond(_INKS[:, None] - under, np.broadcast_to(change, (len(_INKS), *change.shape)), opacity))
    return _beyond(_INKS[(misses @ np.float32([1, 0.3, 0.3])).sum(axis=1).argmin()] - clean, marked - clean, opacity)


def _beyond(towards: Pixels, change: Pixels, opacity: float) -> Pixels:
    weights = np.array([1, 0.2, 0.2], np.float32)  # colour is kept too coarsely to tell how much ink there is
    amount = (((towards * change) @ weights) / ((towards * towards) @ weights + 1)).clip(0, opacity)
    rest: Pixels = change - amount[..., None] * towards
    return rest


def _novel(clean: Pixels, marked: Pixels, spots: Pixels) -> bool:
    """Whether the change has outlines of its own. A bar or a region in another colour keeps those that it had."""
    outline = (_steepest(marked - clean) > 12) & grown(spots, 2)
    return bool(outline.any() and (_steepest(clean)[outline] > 12).mean() < 0.8)


def _steepest(image: Pixels) -> Pixels:
    steepest: Pixels = np.maximum.reduce(cv2.split(contrast(image, 3)))
    return steepest


def _coloured(change: Pixels, spot: Pixels) -> bool:
    """Whether it has detail within, as a logo has and a bar has not."""
    return bool((contrast(light(change), 3)[spot] > 12).mean() > 0.5)
