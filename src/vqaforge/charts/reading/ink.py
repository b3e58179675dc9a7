"""A chart's pixels: the colours of its legend, and the marks in those colours."""

from __future__ import annotations

from collections.abc import Sequence
from copy import copy
from math import ceil, floor
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from vqaforge.charts.reading.labels import Lettering, TextSpan
from vqaforge.core.geometry import Box, Rect

Mask = NDArray[np.bool_]
Colour = tuple[int, ...]

ALIKE = 24  # colours whose channels differ by less are one colour
_NEAR = 48  # the edge of a thin line is paler than its swatch


class Ink:
    """A chart's pixels, together with its text. Arrays are indexed by x, then y."""

    def __init__(self, image: Image.Image, lettering: Lettering, size: tuple[int, int] | None = None) -> None:
        """`size` is the picture's own, if the image was resized."""
        self._size = size or image.size
        self.pixels = np.asarray(image.convert("RGB"), dtype=np.int16).transpose(1, 0, 2)
        self.lettering = lettering
        self.lettered = np.zeros(self.pixels.shape[:2], dtype=bool)
        for line in lettering.whole_lines:
            if len(line.text) > 1 or line.text.isdigit():  # OCR takes a line's markers for letters
                self.lettered[window(line.box)] = True
        inset = min(4, min(image.size) // 3)  # inside a frame
        rim = [self.pixels[[inset, -1 - inset]], self.pixels[:, [inset, -1 - inset]]]
        self.paper = commonest(np.concatenate([side.reshape(-1, 3) for side in rim]))
        self.drawn = distance(self.pixels, self.paper) >= ALIKE

    def in_picture(self, place: Rect) -> Box:
        """Give a place in whole pixels of the picture at its own size."""
        (width, height), scale = self._size, self._size[0] / len(self.pixels)
        left, top, right, bottom = (edge * scale for edge in place)
        return max(0, floor(left)), max(0, floor(top)), min(width, ceil(right)), min(height, ceil(bottom))

    def cleared(self, box: Sequence[float]) -> Ink:
        """A copy in which the colour that fills the box, such as a plot's empty top, counts as paper too."""
        ink = copy(self)
        if (pixels := self.pixels[window(box)].reshape(-1, 3)).size:
            panel = commonest(pixels)
            if (distance(pixels, panel) < ALIKE).mean() > 0.7:
                ink.drawn = self.drawn & (distance(self.pixels, panel) >= ALIKE)
        return ink

    def key_colour(self, name: TextSpan) -> Colour | None:
        """The colour of the swatch before a name, or of its own letters if they have one."""
        line, place = min(name.tokens)
        first, height = self.lettering.lines[line][place], self.lettering.height
        top, bottom = first.middle(1) - 0.2 * height, first.middle(1) + 0.2 * height
        for before, after, stroke in ((1.5, 0, 0.15), (2, 0.6, 0.25)):  # OCR's box may take in the swatch
            area = window((first.box[0] - before * height, top, first.box[0] + after * height, bottom))
            pixels, even = self.pixels[area], self.drawn[area].copy()
            even[1:] &= np.abs(np.diff(pixels, axis=0)).max(axis=2, initial=0) < ALIKE / 2
            if (solid := opened(even, max(3, round(stroke * height)), 1)).sum() >= 0.5 * height:
                strength = distance(pixels, self.paper)
                return commonest(pixels[solid & (strength >= 0.7 * np.percentile(strength[solid], 75))])
        letters = self.pixels[window(name.box)].reshape(-1, 3)
        if not letters.size:
            return None
        darkest = letters[np.argsort(distance(letters, self.paper))[-max(1, len(letters) // 20) :]]
        colour = tuple(int(channel) for channel in np.median(darkest, axis=0))
        return colour if max(colour) - min(colour) > _NEAR else None

    def key_colours(self, names: Sequence[TextSpan]) -> list[Colour]:
        """Return each name's legend colour, or an empty list unless each has a colour of its own."""
        colours = [colour for name in names if (colour := self.key_colour(name))]
        distinct = all(distance(np.array(colours[:at]), colours[at]).min() >= ALIKE for at in range(1, len(colours)))
        return colours if distinct and len(colours) == len(names) else []

    def masks(self, colours: Sequence[Colour]) -> list[Mask]:
        """For each colour, the pixels that are near it, and nearer to no other."""
        gaps = np.stack([distance(self.pixels, colour) for colour in colours])
        least = gaps.min(axis=0)
        return [self.drawn & (gap == least) & (gap < _NEAR) for gap in gaps]


def window(box: Sequence[float]) -> tuple[slice, slice]:
    """The box as an index into an array of x by y."""
    left, top, right, bottom = (max(0, round(edge)) for edge in box)
    return slice(left, right), slice(top, bottom)


def distance(pixels: NDArray[Any], colour: Colour) -> NDArray[Any]:
    """Each pixel's largest difference from the colour in any channel."""
    red, green, blue = (np.abs(pixels[..., at] - channel) for at, channel in enumerate(colour))
    gaps: NDArray[Any] = np.maximum(np.maximum(red, green), blue)
    return gaps


def commonest(pixels: NDArray[Any]) -> Colour:
    """Return the commonest colour in a list of pixels, ignoring JPEG noise."""
    bins = (pixels.astype(np.int32) // 8) @ np.array([1024, 32, 1])
    return tuple(int(channel) for channel in np.median(pixels[bins == np.bincount(bins).argmax()], axis=0))


def opened(mask: Mask, width: int, height: int) -> Mask:
    """Keep the part of the mask that rectangles of this size can cover, which removes letters and gridlines."""
    for grow in (False, True):
        for axis, size in enumerate((width, height)):
            source, mask = np.moveaxis(mask, axis, 0), mask.copy()
            target = np.moveaxis(mask, axis, 0)
            for shift in range(1, size):
                if grow:
                    target[shift:] |= source[:-shift]
                else:
                    target[:-shift] &= source[shift:]
                    target[-shift:] = False
    return mask


def runs(flags: Mask, gap: int = 0) -> list[tuple[int, int]]:
    """Where each stretch of true flags starts and ends. Up to `gap` false ones do not end it."""
    places = np.flatnonzero(flags)
    parts = np.split(places, np.flatnonzero(np.diff(places) > gap + 1) + 1)
    return [(int(part[0]), int(part[-1]) + 1) for part in parts if part.size]


def longest(flags: Mask, gap: int = 0) -> tuple[int, int] | None:
    return max(runs(flags, gap), key=lambda run: run[1] - run[0], default=None)
