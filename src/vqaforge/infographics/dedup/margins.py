"""What an image shows outside the part that it was compared in: nothing, a credit, a caption or more."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from vqaforge.infographics.dedup.entry import DedupEntry, Words, key_of
from vqaforge.infographics.dedup.pixels import Raster, grid, laid
from vqaforge.infographics.dedup.transform import UNMOVED, Floats, Transform, area, inside
from vqaforge.infographics.dedup.words import partners

_CORNER = 0.006  # OpenCV's measure, which the strokes of letters reach and the noise along a border does not
_LEAST_CORNERS = 10  # a frame has up to eight, and a short word has more
_MOST_PIXELS = 2_000_000
_CAPTION_DEPTH, _CAPTION_WORDS = 0.1, 16  # a share of the image's side; a count
_SOURCE = [key_of(word) for word in ("source", "sources")]


@dataclass(frozen=True)
class Side:
    """One of the two images, in the coordinates in which they are compared."""

    entry: DedupEntry
    picture: Raster
    mapping: Transform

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


@dataclass(frozen=True)
class Margin:
    """The part of one side that lies outside the window in which it agrees with the other."""

    side: Side
    other: Side
    window: Floats
    under_veil: bool  # a see-through watermark lies over this side

    @cached_property
    def words(self) -> Words:
        """The surely read words in the margin that the other image lacks, apart from credits."""
        ours, theirs = self.side.words, self.other.words
        own = ours.sure & ~ours.credits & ~inside(ours.centres, self.window)
        ones, others = partners(ours, theirs, UNMOVED, own, theirs.keys > 0)
        own[ones[ours.keys[ones] == theirs.keys[others]]] = False
        return ours.only(own)

    @cached_property
    def corners(self) -> Floats:
        """The corners of what is drawn there, credits aside. They show lettering that the OCR did not read."""
        core = self.side.core
        if inside(core.reshape(2, 2), self.window).all():
            return np.zeros((0, 2))
        size, to_grid = grid(core, min(1, (_MOST_PIXELS / area(core)) ** 0.5))
        strength = cv2.cornerMinEigenVal(laid(self.side.picture.grey, self.side.mapping.then(to_grid), size), 3)
        peaks = (strength > _CORNER) & (strength == cv2.dilate(strength, np.ones((5, 5), np.uint8)))
        corners, words = to_grid.inverse()(np.argwhere(peaks)[:, ::-1].astype(float) + 0.5), self.side.words
        for box in (self.window, *(words.boxes[words.credits] + np.array([-4, -4, 4, 4]))):
            corners = corners[~inside(corners, box)]
        return corners

    @property
    def has_content(self) -> bool:
        """Whether cutting off the margin would lose anything but a credit or a border."""
        return bool(len(self.words.keys)) or len(self.corners) >= _LEAST_CORNERS

    @property
    def veiled(self) -> bool:
        """Whether the margin may hold only a see-through watermark, running on where the other image is blank."""
        uncut = inside(self.side.core.reshape(2, 2), self.other.frame + np.array([-6, -6, 6, 6])).all()
        return bool(self.under_veil and uncut and (self.side.words.repeated.any() or not len(self.words.keys)))

    @property
    def is_caption(self) -> bool:
        """Whether it is a line or two that were added to the other image, rather than what a crop took away.

        Such words can change what all the rest means, so the image without them is not a part of this one. A line
        that names the source changes nothing, and is what a crop most often removes.
        """
        keys = self.words.keys
        if not self.has_content or self.veiled or len(keys) > _CAPTION_WORDS or np.isin(keys, _SOURCE).any():
            return False
        points = np.concatenate([self.corners, self.words.centres])
        frame, first, last = self.side.frame, points.min(axis=0), points.max(axis=0)
        thin = last - first <= _CAPTION_DEPTH * (frame[2:] - frame[:2])
        clear = (first > self.window[2:] + 1) | (last < self.window[:2] - 1)  # a crop's edge runs through the content
        return bool((thin & clear).any())
