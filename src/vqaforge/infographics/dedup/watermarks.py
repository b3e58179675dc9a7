"""Telling a watermark from a change of content.

A watermark is either a stamp, whose words are a credit, or a veil of see-through lettering across the content. Whatever
else is added makes another image, in the margin too: two words there can change what every number means.
"""

from __future__ import annotations

from itertools import product
from typing import NamedTuple

import cv2
import numpy as np

from vqaforge.infographics.dedup.entry import Words
from vqaforge.infographics.dedup.pixels import Difference, Pixels, grown, light
from vqaforge.infographics.dedup.transform import Floats, Window, area, inside, window_of

_STEPS = np.array(list(product(range(-2, 3), repeat=3)), np.float32)
_SPECKS = 30  # pixels
_VEIL = 0.62  # the greatest opacity of a mark that lies over the content
_MARGIN = 0.13  # of the image, in which a stamp lies
_MOST_STAMPS, _LEAST_TILES = 3, 8
_BLANK = 6  # levels of 255 within five pixels, on ground where nothing is drawn
_SOLID = 0.9  # of their convex hulls, that letters fill at most
_NOVEL = 0.55  # of a mark's outline, that may follow the content's


class Watermarks(NamedTuple):
    stamped: frozenset[int] = frozenset()  # with a credit
    veiled: int | None = None  # with see-through lettering across the content


def marked(difference: Difference, spots: Pixels, words: tuple[Words, Words]) -> Watermarks | None:
    """Return the watermarks if they explain every differing spot. `words` are those that each image alone has."""
    stamped, rest = _stamps(difference, spots, words)
    if not rest.any():
        return Watermarks(stamped)
    # One veil at most: text that is laid over each in turn is just other text.
    veiled = [side for side in (0, 1) if _is_veil(difference, rest, side, words)]
    if len(veiled) == 2:
        veiled = [_likelier_marked(difference, _around(rest), rest)[0]]
    return Watermarks(stamped, veiled[0] if rest.sum() > _SPECKS else None) if veiled else None


def _stamps(difference: Difference, spots: Pixels, words: tuple[Words, Words]) -> tuple[frozenset[int], Pixels]:
    """The images that are stamped with a credit, and the spots that remain."""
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
        shares = box / (spots.shape[::-1] * 2)
        if not any(len(one.keys) for one in there) or area(shares) > _MARGIN:
            continue
        for side in _likelier_marked(difference, window, spots):
            if len(sides) < _MOST_STAMPS and _is_stamp(
                difference, window, spot, side, there, _is_credit_position(shares)
            ):
                sides.append(side)
                rest[window] &= ~spot
                break
    return frozenset(sides), rest


def _touching(boxes: Floats, box: Floats) -> Pixels:
    return np.asarray((boxes[:, :2] < box[2:]).all(axis=1) & (boxes[:, 2:] > box[:2]).all(axis=1))


def _around(spots: Pixels) -> Window:
    left, top, width, height = cv2.boundingRect(spots.astype(np.uint8))
    return np.s_[max(0, top - 8) : top + height + 8, max(0, left - 8) : left + width + 8]


def _likelier_marked(difference: Difference, window: Window, spots: Pixels) -> tuple[int, int]:
    """Order the two images, the likelier to be marked first. Pale ink on dark might also be dark ink on pale."""
    a, b = (image[window] for image in difference.images)
    return (1, 0) if _followed(a, b, spots[window]) <= _followed(b, a, spots[window]) else (0, 1)


def _is_credit_position(box: Floats) -> bool:
    """Whether a box, in shares of the image, lies at the foot or in a top corner, where credits are put."""
    left, top, right, bottom = box
    x, y = (left + right) / 2, (top + bottom) / 2
    corner = not 0.25 < x < 0.75 and min(left, 1 - right) < 0.05
    return bool(bottom - top <= 1.6 * _MARGIN and (y > 1 - _MARGIN or (y < _MARGIN and corner)))


def _is_stamp(difference: Difference, window: Window, spot: Pixels, side: int, words: list[Words], low: bool) -> bool:
    """Whether the spot is a credit and nothing else. `low` says that it is at the foot, or in a top corner."""
    new, lost = words[side], words[1 - side]
    credits = new.boxes[new.credits & ~np.isin(new.keys, lost.keys)] - np.array([window[1].start, window[0].start] * 2)
    if lost.credits.any():
        return False
    if not len(credits):
        return low and not new.sure.any() and _is_overprint(difference, window, spot, side, lost)
    clean, stamped = difference.images[1 - side][window], difference.images[side][window]
    beside = spot.copy()
    for box in credits:
        beside[window_of(box, margin=(-6, -3, 6, 3))] = False
    if _adds_lettering(difference, window, beside, side):
        return False
    # A mark that crosses a word makes the OCR misread it. Any other word that is new may change the meaning.
    others = new.boxes[new.sure & ~new.credits]
    if not all(_touching(lost.boxes, box).any() and _touching(new.boxes[new.credits], box).any() for box in others):
        return False
    if difference.contrasts[1 - side][window][spot].mean() < _BLANK:
        return True
    columns = spot.any(axis=0)
    if low and _is_new_ground((stamped - clean)[:, columns], spot[:, columns]):
        return True  # a label hides what is under it, whereas bare words that stand in the place of others do not
    return (low or _followed(clean, stamped, spot) < _NOVEL) and _is_ink(difference, window, spot, side, 1)


def _is_overprint(difference: Difference, window: Window, spot: Pixels, side: int, under: Words) -> bool:
    """Whether lettering is printed on top of other words. That spoils it for the OCR, and no caption is set so."""
    rows, columns = np.nonzero(spot)
    places = np.c_[columns + window[1].start, rows + window[0].start].astype(float)
    if np.ptp(columns) < 2 * np.ptp(rows) or inside(places, under.boxes.T[..., None]).any(axis=0).mean() < 0.8:
        return False
    clean, stamped = difference.images[1 - side][window], difference.images[side][window]
    lettered = _is_lettered(stamped - clean, spot) and _followed(clean, stamped, spot) < _NOVEL
    return lettered and _is_ink(difference, window, spot, side, 1)


def _adds_lettering(difference: Difference, window: Window, spot: Pixels, side: int) -> bool:
    """Whether image `side` has strokes at the spot, in either direction, where the other image is blank."""
    fresh = spot & ~grown(difference.contrasts[1 - side][window] > 2 * _BLANK, 2)
    fresh &= difference.contrasts[side][window] > 30
    image = difference.images[side][window]
    return _is_lettered(image, fresh) or _is_lettered(np.ascontiguousarray(image.swapaxes(0, 1)), fresh.T)


def _is_new_ground(change: Pixels, spot: Pixels) -> bool:
    """Whether whole rows are evenly of another colour, as under a label, and not only the words in them."""
    if len(rows := change[spot.mean(axis=1) > 0.95]) < 3:
        return False
    usual = np.median(rows, axis=1, keepdims=True)
    amount = np.abs(usual).max(axis=2)[:, 0]
    return bool(((amount > 8) & (np.median(np.abs(rows - usual).max(axis=2), axis=1) < 0.2 * amount)).sum() >= 3)


def _is_lettered(image: Pixels, spot: Pixels) -> bool:
    """Whether a spot has many strokes, as words and logos have, and not only the two ends of a bar."""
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
    if _has_caption(difference, spots, side, words):
        return False
    new = words[side]
    large = ~_are_small(new.boxes, spots)
    credit = new.repeated.any() or (new.credits & large).any()  # a small one is a stamp
    if max(np.ptp(columns), np.ptp(rows)) < (0.08 if credit else 0.25) * min(spots.shape):
        return False
    changed = np.maximum(difference.strokes[window], difference.patches[window]) > 1  # in words read alike, too
    crossing = (difference.contrasts[1 - side][window][changed] > 30).mean()
    if not credit and (crossing < (0.01 if large.any() else 0.03) or not _is_strokes(spots)):
        return False
    clean, veiled = difference.images[1 - side][window], difference.images[side][window]
    return _followed(clean, veiled, spots[window]) < _NOVEL and _is_ink(difference, window, spots[window], side, _VEIL)


def _has_caption(difference: Difference, spots: Pixels, side: int, words: tuple[Words, Words]) -> bool:
    """Whether words are set along an edge or beside the content, where a veil would run across it."""
    left, top, width, height = cv2.boundingRect(spots.astype(np.uint8))
    shares = np.array([left, top, left + width, top + height]) / (spots.shape[::-1] * 2)
    if min(*shares[2:], *(1 - shares[:2])) < 1.6 * _MARGIN:
        return True
    new, lost = words[side], words[1 - side]
    change = np.abs(light(difference.images[0]) - light(difference.images[1])) * spots
    depths = np.array([change[window_of(box)].max(initial=0) for box in new.boxes])
    beside = np.array([not _touching(lost.boxes, box).any() for box in new.boxes], bool)
    captions = new.sure & ~new.credits & ~new.repeated & _are_small(new.boxes, spots) & beside
    # Scraps of a tiled mark are read as words of their own, but they are no darker than its other tiles.
    pieces, _ = cv2.connectedComponents(grown(spots, max(3, round(0.02 * min(spots.shape)))).astype(np.uint8))
    for box in new.boxes[captions]:
        change[window_of(box)] = 0
    return bool((depths[captions] > (1.3 * change.max() if pieces > _LEAST_TILES else 0)).any())


def _are_small(boxes: Floats, image: Pixels) -> Pixels:
    return np.asarray((boxes[:, 2:] - boxes[:, :2]).min(axis=1) < _MARGIN / 2 * min(image.shape))


def _is_strokes(spots: Pixels) -> bool:
    """Whether the spots are several and mostly have the hollows of letters, which bars, dots and bubbles lack."""
    outlines, _ = cv2.findContours(spots.astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    filled = np.zeros(spots.shape, np.uint8)
    for outline in outlines:
        cv2.fillConvexPoly(filled, cv2.convexHull(outline), 1)
    return len(outlines) >= 3 and bool(spots.sum() < _SOLID * filled.sum())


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
    """Return the share of a change's outline that follows old edges. For a recoloured region, all of it does."""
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
