"""Of two images that agree where they overlap: what each lacks, and what was done to it."""

from __future__ import annotations

import cv2
import numpy as np

from vqaforge.dedup.align import grid
from vqaforge.dedup.entry import Entry
from vqaforge.dedup.mapping import Floats, area, overlap
from vqaforge.dedup.margins import Margin, Side
from vqaforge.dedup.marks import Marks
from vqaforge.dedup.spots import Difference
from vqaforge.dedup.verdict import Verdict

_LEAST_CROP = 0.45  # of the whole; a smaller part is an image of its own
_MOST_EXTRA = 0.12  # of a copy, that the kept image may lack if it is only a border or a credit
_FEW_WORDS = 4
_THUMBNAIL = 0.7  # of the other's scale
_LEGIBLE = 0.8  # of the words that are surely read in the larger image
_RIM = np.array([-6, -6, 6, 6])


def weigh(sides: tuple[Side, Side], window: Floats, marks: Marks, difference: Difference) -> Verdict:
    """`window` is where they agree, and `marks` says which are watermarked."""
    large = int(sides[1].mapping.zoom < sides[0].mapping.zoom)
    ratio = sides[large].mapping.zoom / sides[1 - large].mapping.zoom
    enlarged = ratio < 0.95 and not _shows_more(sides[large], sides[1 - large], window)
    margins = [Margin(sides[at], sides[1 - at], window + _RIM, marks.veiled == at) for at in (0, 1)]
    turned = _turned(sides[0].entry, sides[1].entry)
    faults = []
    for at in (0, 1):
        found = _framing(margins[at], margins[1 - at], at in marks.stamped or marks.veiled == at)
        if found is not None:
            found = {"turned": turned[at]} | found
            found |= {"enlarged": enlarged and at == large, "rescaled": ratio < 0.97 and at != large and not enlarged}
            softer = difference.blur * (1 if at else -1) > 0.008
            found |= {"greyscale": difference.grey == at, "recompressed": ratio >= 0.97 and softer}
        faults.append(() if found is None else tuple(name for name in found if found[name]) or ("resaved",))
    # A small upright image is preferred to a large turned one for as long as it can be read as well.
    read = [side.words.sure.sum() for side in sides]
    excused = enlarged or (turned[large] and not turned[1 - large] and read[1 - large] >= _LEGIBLE * read[large])
    return Verdict(True, (faults[0], faults[1]), large if ratio < _THUMBNAIL and not excused else None)


def _turned(one: Entry, other: Entry) -> tuple[bool, bool]:
    """Which of the two is not upright, if one had to be turned to fit the other. Where no word tells, both may be."""
    if one.turns == other.turns:
        return False, False
    return one.uprightness <= other.uprightness, other.uprightness <= one.uprightness


def _framing(ours: Margin, theirs: Margin, mark: bool) -> dict[str, bool] | None:
    """None if this one has content of its own, or if the other only adds a caption to it."""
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
