"""Telling a watermark from a change of content. A watermark only adds, and lies over the content or beside it."""

from __future__ import annotations

from itertools import product

import cv2
import numpy as np

from vqaforge.dedup.align import Pixels
from vqaforge.dedup.entry import Words
from vqaforge.dedup.mapping import Floats, inside
from vqaforge.dedup.spots import Difference, grown, light

Window = tuple[slice, slice]

_STEPS = np.array(list(product(range(-2, 3), repeat=3)), np.float32)
_SPECKS = 30  # pixels
_VEIL = 0.62  # the greatest opacity of a mark that lies over the content
_MARGIN = 0.13  # of the image, in which a stamp lies
_MOST_STAMPS = 3
_NOVEL = 0.55  # of a mark's outline, that may follow the content's


def marked(difference: Difference, spots: Pixels, words: tuple[Words, Words]) -> set[int] | None:
    """Which of the two images bear marks, if marks explain every spot. `words` are those that each alone has."""
    stamped, rest = _stamps(difference, spots, words)
    if not rest.any():
        return stamped
    # One veil at most: text that is laid over each in turn is just other text.
    veiled = [side for side in (0, 1) if _is_veil(difference, rest, side, words)]
    if len(veiled) == 2:
        veiled = [_order(difference, _around(rest), rest)[0]]
    return stamped | set(veiled if rest.sum() > _SPECKS else ()) if veiled else None


def _stamps(difference: Difference, spots: Pixels, words: tuple[Words, Words]) -> tuple[set[int], Pixels]:
    """The images with a credit or a logo in the margin, and the spots that remain."""
    reach = max(3, round(0.02 * min(spots.shape)))
    count, labels, boxes, _ = cv2.connectedComponentsWithStats(grown(spots, reach, reach // 2).astype(np.uint8))
    sides: list[int] = []
    rest = spots.copy()
    for at in range(1, min(count, 30)):
        left, top, width, height = boxes[at, :4].tolist()
        box = np.array([left, top, left + width, top + height], float)
        window = np.s_[top : top + height, left : left + width]
        spot = spots[window] & (labels[window] == at)
        there = [one.only(_touching(one.boxes, box)) for one in words]
        place = _place(box / (spots.shape[::-1] * 2))
        if place == "wide" or (place == "within" and not any(one.credits.any() for one in there)):
            continue
        for side in _order(difference, window, spots):
            if len(sides) < _MOST_STAMPS and _is_stamp(difference, window, spot, side, there, place):
                sides.append(side)
                rest[window] &= ~spot
                break
    return set(sides), rest


def _touching(boxes: Floats, box: Floats) -> Pixels:
    return np.asarray((boxes[:, :2] < box[2:]).all(axis=1) & (boxes[:, 2:] > box[:2]).all(axis=1))


def _around(spots: Pixels) -> Window:
    left, top, width, height = cv2.boundingRect(spots.astype(np.uint8))
    return np.s_[max(0, top - 8) : top + height + 8, max(0, left - 8) : left + width + 8]


def _order(difference: Difference, window: Window, spots: Pixels) -> tuple[int, int]:
    """The likelier to be marked first: pale ink on a dark ground might also be dark ink on a pale one."""
    a, b = (image[window] for image in difference.images)
    return (1, 0) if _followed(a, b, spots[window]) <= _followed(b, a, spots[window]) else (0, 1)


def _place(box: Floats) -> str:
    left, top, right, bottom = box
    x, y = (left + right) / 2, (top + bottom) / 2
    if bottom - top > 1.6 * _MARGIN or (bottom - top) * (right - left) > _MARGIN:
        return "wide"
    corner = not 0.25 < x < 0.75 and min(left, 1 - right) < 0.05
    return "margin" if y > 1 - _MARGIN or (y < _MARGIN and corner) else "within"


def _is_stamp(difference: Difference, window: Window, spot: Pixels, side: int, words: list[Words], place: str) -> bool:
    new, lost = words[side], words[1 - side]
    credit = bool((new.credits & ~np.isin(new.keys, lost.keys)).any())
    if place != "margin" and not (credit and not lost.credits.any()):
        return False
    clean, stamped = difference.images[1 - side][window], difference.images[side][window]
    rows, columns = np.nonzero(spot)
    height, width = np.ptp(rows) + 1, np.ptp(columns) + 1
    if width < 0.04 * min(difference.strokes.shape):  # a page's number, say
        return False
    figures = (new.numbers & new.sure).any() and not credit
    span = np.s_[:, columns.min() : columns.max() + 1]
    label = place == "margin" and not figures and (len(new.keys) or not len(lost.keys)) and _is_lettered(stamped, spot)
    if label and _is_new_ground((stamped - clean)[span], spot[span]):
        return True  # it may hide what is under it
    if difference.contrasts[1 - side][window][spot].mean() < 6:  # on blank ground
        return not figures and _is_lettered(stamped - clean, spot)
    if place == "margin" and not (new.numbers & new.sure).any():
        logo = not len(lost.keys) and _is_lettered(stamped, spot) and not _is_lettered(clean, spot)
        if logo or (credit and not lost.credits.any()):
            return True
    wordlike = bool(credit or width > (5 if figures else 2) * height)
    return wordlike and _followed(clean, stamped, spot) < _NOVEL and _is_ink(difference, window, spot, side, 1)


def _is_new_ground(change: Pixels, spot: Pixels) -> bool:
    """Whether whole rows are evenly of another colour, as under a label, and not only the words in them."""
    if len(rows := change[spot.mean(axis=1) > 0.95]) < 3:
        return False
    usual = np.median(rows, axis=1, keepdims=True)
    amount = np.abs(usual).max(axis=2)[:, 0]
    return bool(((amount > 8) & (np.median(np.abs(rows - usual).max(axis=2), axis=1) < 0.2 * amount)).sum() >= 3)


def _is_lettered(image: Pixels, spot: Pixels) -> bool:
    """Whether it has many strokes, as words and logos have, and not only the two ends of a bar."""
    rises = np.diff(light(image), axis=1) > 5
    return bool((rises[:, 1:] & ~rises[:, :-1] & grown(spot, 2)[:, 2:]).sum(axis=1).max() >= 3)


def _is_veil(difference: Difference, spots: Pixels, side: int, words: tuple[Words, Words]) -> bool:
    """Whether the spots are one see-through ink, in strokes that run across the content."""
    rows, columns = np.nonzero(spots)
    window = _around(spots)
    if len(rows) <= _SPECKS:
        boxes = np.concatenate([one.boxes for one in words]).T[..., None]
        in_words = inside(np.c_[columns, rows].astype(float), boxes).any()
        in_words |= _is_lettered(difference.images[1 - side], grown(spots, 24, 0))
        return not in_words and _is_ink(difference, window, spots[window], side, _VEIL)
    repeated = np.unique(words[side].keys[~words[side].numbers], return_counts=True)[1].max(initial=0) >= 6
    credit = words[side].credits.any() or repeated
    if max(np.ptp(columns), np.ptp(rows)) < (0.08 if credit else 0.25) * min(spots.shape):
        return False
    changed = np.maximum(difference.strokes[window], difference.patches[window]) > 1  # in words read alike, too
    crossing = (difference.contrasts[1 - side][window][changed] > 30).mean()
    if not credit and (crossing < 0.03 or cv2.connectedComponents(spots.astype(np.uint8))[0] < 4):
        return False
    clean, veiled = difference.images[1 - side][window], difference.images[side][window]
    return _followed(clean, veiled, spots[window]) < _NOVEL and _is_ink(difference, window, spots[window], side, _VEIL)


def _is_ink(difference: Difference, window: Window, spots: Pixels, side: int, opacity: float) -> bool:
    """Whether one ink, of that opacity at most, explains the spots."""
    clean = difference.images[1 - side][window]
    change = difference.images[side][window] - clean
    step = 1 + int(spots.sum()) // 300
    under, sample = clean[spots][::step], change[spots][::step]
    ink = np.full(3, 128, np.float32)
    for spread in (64, 16):
        rgb = (ink + spread * _STEPS).clip(0, 255)
        inks = cv2.cvtColor(rgb[None].astype(np.uint8), cv2.COLOR_RGB2YCrCb)[0].astype(np.float32)
        best = np.square(_beyond(inks[:, None] - under, sample, opacity)).sum(axis=(1, 2)).argmin()
        ink = rgb[best]
    left = np.zeros_like(difference.images[0])
    left[window] = _beyond(inks[best] - clean, change, opacity)
    return bool((np.maximum(*difference.excess(left))[window][spots] > 1.15).sum() < 3)


def _beyond(towards: Pixels, change: Pixels, opacity: float) -> Pixels:
    weights = np.array([1, 0.2, 0.2], np.float32)  # colour is kept too coarsely to tell how much ink there is
    amount = (((towards * change) @ weights) / ((towards * towards) @ weights + 1)).clip(0, opacity)
    rest: Pixels = change - amount[..., None] * towards
    return rest


def _followed(clean: Pixels, marked: Pixels, spots: Pixels) -> float:
    """The share of the change's outline that follows old edges, as all that of a region in another colour does."""
    near = grown(spots, 2)
    new, old = _slopes(marked - clean, near), _slopes(clean, near)
    steep, old_steep = new[0] + new[1], old[0] + old[1]
    parallel = new[0] * old[0] + new[1] * old[1] + 2 * new[2] * old[2] > 0.8 * steep * old_steep
    outline = steep > 0.15 * np.quantile(steep, 0.9)
    return float((parallel & (old_steep > 30))[outline].mean()) if outline.any() else 1.0


def _slopes(image: Pixels, where: Pixels) -> tuple[Pixels, Pixels, Pixels]:
    """The structure tensor: the squares of the slopes across and down, and their product."""
    across, down = (cv2.Sobel(image, cv2.CV_32F, x, 1 - x, ksize=1)[where] for x in (1, 0))
    return (across * across).sum(axis=1), (down * down).sum(axis=1), (across * down).sum(axis=1)
