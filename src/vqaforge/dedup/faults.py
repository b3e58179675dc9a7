"""Of two images that agree where they overlap: what each lacks, and what was done to it."""

from __future__ import annotations

from dataclasses import dataclass

import cv2
import numpy as np

from vqaforge.dedup.align import Picture, grid
from vqaforge.dedup.entry import Entry, Words
from vqaforge.dedup.mapping import Floats, Mapping, area, inside, overlap
from vqaforge.dedup.spots import Difference
from vqaforge.dedup.verdict import Verdict

_LEAST_CROP = 0.45  # of the whole; a smaller part is an image of its own
_MOST_EXTRA, _MOST_EXTRA_WORDS = 0.12, 4  # of a copy, that the kept image may lack
_THUMBNAIL = 0.7  # of the other's scale
_RIM = np.array([-6, -6, 6, 6])


@dataclass(frozen=True)
class Side:
    """One of the two images, in the coordinates in which they are compared."""

    entry: Entry
    picture: Picture
    mapping: Mapping

    @property
    def frame(self) -> Floats:
        return self.mapping(self.picture.frame)

    @property
    def core(self) -> Floats:
        return self.mapping(self.entry.look.core)

    @property
    def words(self) -> Words:
        words = self.entry.words()
        return words._replace(boxes=self.mapping(words.boxes))


def weigh(sides: tuple[Side, Side], window: Floats, marks: set[int], difference: Difference) -> Verdict:
    """`window` is where they agree, and `marks` says which are watermarked."""
    large = int(sides[1].mapping.zoom < sides[0].mapping.zoom)
    ratio = sides[large].mapping.zoom / sides[1 - large].mapping.zoom
    enlarged = ratio < 0.95 and not _shows_more(sides[large], sides[1 - large], window)
    faults = []
    for at, side in enumerate(sides):
        found = _framing(side, sides[1 - at], window + _RIM, at in marks)
        if found is not None:
            found |= {"enlarged": enlarged and at == large, "rescaled": ratio < 0.97 and at != large and not enlarged}
            softer = difference.blur * (1 if at else -1) > 0.008
            found |= {"greyscale": difference.grey == at, "recompressed": ratio >= 0.97 and softer}
        faults.append(() if found is None else tuple(name for name in found if found[name]) or ("resaved",))
    return Verdict(True, (faults[0], faults[1]), large if ratio < _THUMBNAIL and not enlarged else None)


def _framing(side: Side, other: Side, window: Floats, mark: bool) -> dict[str, bool] | None:
    """None if this one has content of its own."""
    extra, lacking = (_outside(one.core, window) for one in (side, other))
    ours, theirs = (_beyond(one.words, window) for one in (side, other))
    longer, cut = _outside(side.core, other.frame + _RIM), _outside(other.core, side.frame + _RIM)
    only_marks = mark and longer < 0.005  # a watermark goes on into the margins
    if lacking > 1 - _LEAST_CROP or (ours.numbers.any() and not ours.credits.any()):
        return None
    if not only_marks and (extra > _MOST_EXTRA or len(ours.keys) > _MOST_EXTRA_WORDS):
        return None
    return {
        "cropped": cut > max(0.005, longer) or len(theirs.keys) > max(_MOST_EXTRA_WORDS, len(ours.keys)),
        "watermarked": mark,
        "bordered": _outside(side.frame, other.frame) > 0.02 and longer <= max(0.005, cut),
    }


def _outside(box: Floats, other: Floats) -> float:
    return 1 - area(overlap(box, other)) / area(box)


def _beyond(words: Words, window: Floats) -> Words:
    return words.only(words.sure & ~inside(words.centres, window))


def _shows_more(large: Side, small: Side, window: Floats) -> bool:
    """Whether the larger has finer detail than the smaller has when it is enlarged."""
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
