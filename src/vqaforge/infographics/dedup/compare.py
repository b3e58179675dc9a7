"""Whether one image repeats another, and which is the better: the pixels' verdict on a proposed pair."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache

import cv2
import numpy as np
from PIL import Image

from vqaforge.infographics.dedup.entry import DedupEntry, Words
from vqaforge.infographics.dedup.margins import Margin, Side
from vqaforge.infographics.dedup.pixels import Difference, Pixels, Raster, align, blurred, correction, grid, laid
from vqaforge.infographics.dedup.transform import UNMOVED, Floats, Transform, area, between, inside, overlap, window_of
from vqaforge.infographics.dedup.verdict import Comparison
from vqaforge.infographics.dedup.watermarks import Watermarks, marked
from vqaforge.infographics.dedup.words import WordMatch, partners

_LEAST_CROP = 0.45  # of the whole; a smaller part is an image of its own
_MOST_EXTRA = 0.12  # of a copy, that the kept image may lack if it is only a border or a credit
_FEW_WORDS = 4
_THUMBNAIL = 0.7  # of the other's scale
_LEGIBLE = 0.8  # of the words that are surely read in the larger image
_RIM = np.array([-6, -6, 6, 6])
_WORD_MARGIN = (-2, -2, 3, 3)
_MOST_PIXELS = 5_000_000  # larger images are compared at this size
_GLANCE = 400_000
_SAME_INK = 12  # levels of 255 by which the mean colour of a word's box may differ
_FAINT = 5  # levels of 255 between a pale word and its ground, once it is blurred
_LEAST_SIDE = 24
_RESEMBLING = 0.6  # a correlation
_RELATED, _ALIKE = 0.2, 0.45  # shares of the corners that a family, and a copy, have in the same place


def weigh(sides: tuple[Side, Side], window: Floats, marks: Watermarks, difference: Difference) -> Comparison:
    """Name each image's faults as a copy of the other. They agree in `window`, and `marks` are their watermarks."""
    large = int(sides[1].mapping.zoom < sides[0].mapping.zoom)
    ratio = sides[large].mapping.zoom / sides[1 - large].mapping.zoom
    enlarged = ratio < 0.95 and not _shows_more(sides[large], sides[1 - large], window)
    margins = [Margin(sides[at], sides[1 - at], window + _RIM, marks.veiled == at) for at in (0, 1)]
    turned = _turned(sides[0].entry, sides[1].entry)
    faults = []
    for at in (0, 1):
        flaws = _framing(margins[at], margins[1 - at], at in marks.stamped or marks.veiled == at)
        if flaws is not None:
            flaws = {"turned": turned[at]} | flaws
            flaws |= {"enlarged": enlarged and at == large, "rescaled": ratio < 0.97 and at != large and not enlarged}
            softer = difference.blur * (1 if at else -1) > 0.008
            flaws |= {"greyscale": difference.grey == at, "recompressed": ratio >= 0.97 and softer}
        faults.append(() if flaws is None else tuple(name for name in flaws if flaws[name]) or ("resaved",))
    # A small upright image is preferred to a large turned one for as long as it can be read as well.
    read = [side.words.sure.sum() for side in sides]
    excused = enlarged or (turned[large] and not turned[1 - large] and read[1 - large] >= _LEGIBLE * read[large])
    return Comparison(True, (faults[0], faults[1]), large if ratio < _THUMBNAIL and not excused else None)


def _turned(one: DedupEntry, other: DedupEntry) -> tuple[bool, bool]:
    """Tell, for each of two images, whether it is the turned one. Where no word tells, both may be."""
    if one.turns == other.turns:
        return False, False
    return one.uprightness <= other.uprightness, other.uprightness <= one.uprightness


def _framing(ours: Margin, theirs: Margin, mark: bool) -> dict[str, bool] | None:
    """Find an image's framing faults. Return None if it has content of its own, or the other only adds a caption."""
    side, other = ours.side, theirs.side
    extra, lacking = (_outside(one.core, ours.window) for one in (side, other))
    longer, cut = _outside(side.core, other.frame + _RIM), _outside(other.core, side.frame + _RIM)
    if lacking > 1 - _LEAST_CROP or theirs.is_caption:
        return None
    if not (mark and longer < 0.005) and extra > _MOST_EXTRA:  # a watermark goes on into the margins
        return None
    if ours.has_content and not ours.veiled:
        return None
    return {
        "cropped": cut > max(0.005, longer) or (len(theirs.words.keys) > _FEW_WORDS and not theirs.veiled),
        "watermarked": mark,
        "bordered": _outside(side.frame, other.frame) > 0.02 and longer <= max(0.005, cut),
    }


def _outside(box: Floats, other: Floats) -> float:
    return 1 - area(overlap(box, other)) / area(box)


def _shows_more(large: Side, small: Side, window: Floats) -> bool:
    """Whether the larger image has finer detail than the smaller one enlarged."""
    middle, zoom = (window[:2] + window[2:]) / 2, min(2 / small.mapping.zoom, 1 / large.mapping.zoom)
    size, to_grid = grid(overlap(window, np.r_[middle - 250, middle + 250]), zoom)
    detail = []
    for side in (large, small):
        zoomed = side.mapping.then(to_grid)
        pixels = cv2.warpAffine(
            side.picture.grey, np.c_[np.diag(zoomed.scale), zoomed.shift], size, flags=cv2.INTER_CUBIC
        )
        detail.append(float(np.square(cv2.Laplacian(pixels, cv2.CV_32F)[2:-2, 2:-2]).mean()))
    return detail[0] >= 1.08 * detail[1]


class Comparer:
    def __init__(self, load: Callable[[str], Image.Image]) -> None:
        self._picture = lru_cache(4)(lambda id, turns: Raster(load(id).rotate(90 * turns, expand=True)))

    def __call__(self, one: DedupEntry, other: DedupEntry, match: WordMatch) -> Comparison:
        a, b = self._picture(one.id, one.turns), self._picture(other.id, other.turns)
        if not one.turns and a.pixels.shape == b.pixels.shape and np.array_equal(a.pixels, b.pixels):
            return Comparison(True, (("same-pixels",), ("same-pixels",)))
        frames = between(a.frame.tolist(), b.frame.tolist())
        guesses = [*([match.mapping] if match.mapping else []), frames, between(one.look.core, other.look.core)]
        found = align(a, b, guesses, search=not match.differs)
        if not found:
            # Too plain for corners, or unrelated.
            plain = min(len(a.corners), len(b.corners)) < 20 and frames.plausible and not match.differs
            verdict = _judge(one, other, a, b, frames) if plain else Comparison(False)
            return verdict if any(verdict.faults) else Comparison(False)
        mapping, share = found
        common = area(overlap(mapping(a.frame), b.frame)) / min(area(mapping(a.frame)), area(b.frame))
        if match.differs or share < _ALIKE:
            return Comparison(share * common >= _RELATED or (common > 0.9 and _resemble(a, b, mapping)))
        # Most large pairs that differ do so plainly, and that is much cheaper to see.
        large = min(area(a.frame), area(b.frame)) > 4 * _GLANCE
        if large and not any(_judge(one, other, a, b, mapping, _GLANCE).faults):
            return Comparison(True)
        return _judge(one, other, a, b, mapping)


def _resemble(a: Raster, b: Raster, mapping: Transform) -> bool:
    """Whether two images have the same layout of colours, as when one design is reused with new text."""
    size, to_grid = grid(b.frame, (2500 / area(b.frame)) ** 0.5)
    ours, theirs = laid(a.pixels, mapping.then(to_grid), size), laid(b.pixels, to_grid, size)
    return bool(cv2.matchTemplate(ours, theirs, cv2.TM_CCOEFF_NORMED)[0, 0] > _RESEMBLING)


def _judge(
    one: DedupEntry, other: DedupEntry, a: Raster, b: Raster, mapping: Transform, most: int = _MOST_PIXELS
) -> Comparison:
    cores = mapping(one.look.core), np.array(other.look.core, float)
    same_frame = np.abs(mapping(a.frame) - b.frame).max() <= 1.5 + 0.004 * b.frame.max()
    # Where the frames differ, one may have a border where the other goes on.
    both = np.r_[np.minimum(*cores)[:2], np.maximum(*cores)[2:]]
    region = overlap(overlap(mapping(a.frame), b.frame), both) if same_frame else overlap(*cores)
    zoom = min(1, 1 / mapping.zoom, (most / max(1, area(region))) ** 0.5)
    region = np.round(region + np.array([1, 1, -1, -1]) * (2 if same_frame else 4) / zoom)
    if (region[2:] - region[:2]).min() * zoom < _LEAST_SIDE:
        return Comparison(True)
    size, to_grid = grid(region, zoom)
    second, first = Side(other, b, to_grid), Side(one, a, mapping.then(to_grid))
    fixed, window = laid(b.pixels, to_grid, size), np.array([0, 0, *size], float)
    corners = b.small[1].inverse().then(to_grid)(b.corners)
    grey = cv2.cvtColor(fixed, cv2.COLOR_RGB2GRAY)
    if closer := correction(laid(a.grey, first.mapping, size), grey, corners[inside(corners, window)], 1):
        first = Side(one, a, first.mapping.then(closer[0]))
    difference = Difference(laid(a.pixels, first.mapping, size), fixed)
    spots, own = _spots(difference, first.words, second.words)
    _clear_rim(spots, difference, bordered=not same_frame)
    _add_faint_words(spots, difference, own)
    marks = marked(difference, spots, own) if spots.any() else Watermarks()
    return Comparison(True) if marks is None else weigh((first, second), window, marks, difference)


def _clear_rim(spots: Pixels, difference: Difference, bordered: bool) -> None:
    """Clear the spots at the rim, where blurring is inexact and a border's blotchy inner edge passes for content."""
    for turns in range(4):
        rims = [np.rot90(image, turns)[: 16 * bordered, :, 0] for image in difference.images]
        plain = np.flatnonzero(np.minimum(*(rim.std(axis=1) for rim in rims)) < 6)
        np.rot90(spots, turns)[: plain.max(initial=-2) + 6] = False


def _add_faint_words(spots: Pixels, difference: Difference, own: tuple[Words, Words]) -> None:
    """Mark as a difference each word that is read where the other image is blank, however pale or near the rim."""
    for side, words in enumerate(own):
        for box in words.boxes[words.sure]:
            window = window_of(box, margin=_WORD_MARGIN)
            ours, theirs = (difference.contrasts[at][window] for at in (side, 1 - side))
            if ours.size and (inked := ours > _FAINT + 4 * theirs).mean() > 0.2:
                spots[window] |= inked


def _spots(difference: Difference, a: Words, b: Words) -> tuple[Pixels, tuple[Words, Words]]:
    """The pixels that differ, and the words that each image alone has.

    Where both surely have the same word, its type may be set otherwise. Where they surely differ, less is allowed.
    """
    strokes = difference.strokes
    ones, others = partners(a, b, UNMOVED, a.keys > 0, b.keys > 0)
    same = a.keys[ones] == b.keys[others]
    spots = np.maximum(blurred(strokes, 0.6), difference.patches) > 1
    if spots.any():
        sure = a.sure[ones] & b.sure[others]
        for at, other_at in zip(ones[same & sure], others[same & sure], strict=True):
            if spots[window := window_of(a.boxes[at], b.boxes[other_at], margin=_WORD_MARGIN)].any():
                change = np.diff([cv2.mean(image[window]) for image in difference.images], axis=0)
                spots[window] &= np.abs(change).max() > _SAME_INK
        for at, other_at in zip(ones[~same & sure], others[~same & sure], strict=True):
            window = window_of(a.boxes[at], b.boxes[other_at], margin=_WORD_MARGIN)
            spots[window] |= strokes[window] > 1
    alone = [np.ones(len(words.keys), bool) for words in (a, b)]
    alone[0][ones[same]] = alone[1][others[same]] = False
    own = a.only(alone[0]), b.only(alone[1])
    return spots, own
