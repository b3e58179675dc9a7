"""Cutting an image into tiles that overlap, and joining what was read in them."""

from __future__ import annotations

from itertools import pairwise
from math import ceil
from typing import NamedTuple

from vqaforge.core.geometry import Box
from vqaforge.ocr.text import Word

_EDGE = 8  # a word within so many pixels of a cut may have lost a part


class Span(NamedTuple):
    """A tile's extent along one side. Its `own` pixels are those that lie deeper in it than in any other tile."""

    whole: slice
    own: slice

    @property
    def within(self) -> slice:
        """The tile's own pixels, counted from its start."""
        return slice(self.own.start - self.whole.start, self.own.stop - self.whole.start)


def spans(length: int, longest: int, overlap: int, step: int = 1) -> list[Span]:
    """The fewest even tiles of at most `longest` that overlap by `overlap`. All three are multiples of `step`."""
    count = max(1, ceil((length - overlap) / (longest - overlap)))
    starts = [(length - overlap) // step * number // count * step for number in range(count)]
    stops = [*(start + overlap for start in starts[1:]), length]
    seams = [0, *(start + overlap // 2 for start in starts[1:]), length]
    return [Span(slice(a, b), slice(*own)) for a, b, own in zip(starts, stops, pairwise(seams), strict=True)]


def merge(tiles: dict[Box, list[list[Word]]], size: tuple[int, int]) -> list[list[Word]]:
    """Join all tiles' lines in the image's pixels. Of a word read twice, the uncut reading or else the first stays."""
    lines = [(tile, [_moved(word, tile) for word in line]) for tile, found in tiles.items() for line in found]
    shared = [
        (tile, word)
        for tile, line in lines
        for word in line
        if any(_shared_area(word.box, other) for other in tiles if other != tile)
    ]
    kept: list[tuple[Box, Box]] = []
    repeats = set()
    for tile, word in sorted(shared, key=lambda pair: _cut_off(pair[1].box, pair[0], size)):
        if any(other != tile and _same_place(word.box, box) for other, box in kept):
            repeats.add(id(word))
        else:
            kept.append((tile, word.box))
    return [[word for word in line if id(word) not in repeats] for _, line in lines]


def _moved(word: Word, tile: Box) -> Word:
    return word.model_copy(update={"box": tuple(at + tile[side % 2] for side, at in enumerate(word.box))})


def _cut_off(box: Box, tile: Box, size: tuple[int, int]) -> float:
    """Score how badly a tile's edge cuts a word: 0 if not at all, and higher the less of the word is left."""
    cut = any(abs(at - edge) < _EDGE and edge != end for at, edge, end in zip(box, tile, (0, 0, *size), strict=True))
    return cut / (1 + _shared_area(box, box))


def _same_place(a: Box, b: Box) -> bool:
    return _shared_area(a, b) > 0.5 * min(_shared_area(a, a), _shared_area(b, b))


def _shared_area(a: Box, b: Box) -> int:
    return max(0, min(a[2], b[2]) - max(a[0], b[0])) * max(0, min(a[3], b[3]) - max(a[1], b[1]))
