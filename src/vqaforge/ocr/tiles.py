"""Cutting a long side into tiles that overlap."""

from __future__ import annotations

from itertools import pairwise
from math import ceil
from typing import NamedTuple


class Span(NamedTuple):
    """A tile along one side. Each pixel is one tile's own: that of the tile whose edge it is furthest from."""

    whole: slice
    own: slice

    @property
    def within(self) -> slice:
        """Its own part, counted from the tile's start."""
        return slice(self.own.start - self.whole.start, self.own.stop - self.whole.start)


def spans(length: int, longest: int, overlap: int, step: int = 1) -> list[Span]:
    """The fewest even tiles of at most `longest` that overlap by `overlap`. All three are multiples of `step`."""
    count = max(1, ceil((length - overlap) / (longest - overlap)))
    starts = [(length - overlap) // step * number // count * step for number in range(count)]
    stops = [*(start + overlap for start in starts[1:]), length]
    seams = [0, *(start + overlap // 2 for start in starts[1:]), length]
    return [Span(slice(a, b), slice(*own)) for a, b, own in zip(starts, stops, pairwise(seams), strict=True)]
