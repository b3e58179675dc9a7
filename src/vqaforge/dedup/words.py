"""What the words of two images say about them, before any pixel is looked at."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from vqaforge.dedup.entry import Entry, Words
from vqaforge.dedup.mapping import Mapping, fit, inside

_ENOUGH = 12  # words, for their absence from the other image to mean something
_MOST_PLACED = 1500  # words of an image that are paired by their places


@dataclass(frozen=True)
class Match:
    """The words of two images, side by side."""

    jaccard: float
    shared: int  # distinct words that both have
    share: float  # of those of the image that has fewer
    differs: bool  # too many words or numbers are surely different for misreading to explain
    mapping: Mapping | None = None  # from the first image to the second, if shared words lie alike
    placed: int = 0  # words that occur once in each image, and in the same place


def jaccard(one: Entry, other: Entry) -> float:
    """The similarity of the sets of words."""
    ours, theirs = set(one.keys().tolist()), set(other.keys().tolist())
    return len(ours & theirs) / max(1, len(ours | theirs))


def match_words(one: Entry, other: Entry) -> Match:
    a, b = one.words(), other.words()
    ours, theirs = set(a.keys.tolist()), set(b.keys.tolist())
    shared = len(ours & theirs)
    alike = shared / max(1, len(ours | theirs)), shared, shared / max(1, min(len(ours), len(theirs)))
    if min(_strange(a, theirs), _strange(b, ours)) > 0.65:
        return Match(*alike, differs=True)
    (keys, at), (other_keys, other_at) = _single(a), _single(b)
    _, first, second = np.intersect1d(keys, other_keys, assume_unique=True, return_indices=True)
    found = fit(a.centres[at[first]], b.centres[other_at[second]], 2 + 0.008 * min(other.size))
    if not found:
        return Match(*alike, differs=False)
    ones, others = partners(a, b, found[0], a.sure & a.numbers, b.sure & b.numbers)
    changed = int((a.keys[ones] != b.keys[others]).sum())
    return Match(*alike, changed >= max(4, 0.5 * len(ones)), *found)


def partners(
    a: Words, b: Words, mapping: Mapping, ours: NDArray[np.bool_], theirs: NDArray[np.bool_]
) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Among the chosen words of two images, those that stand in the same place."""
    ones, others = np.flatnonzero(ours)[:_MOST_PLACED], np.flatnonzero(theirs)[:_MOST_PLACED]
    boxes, other_boxes = mapping(a.boxes[ones]), b.boxes[others]
    near = inside(mapping(a.centres[ones]), other_boxes.T[..., None]).T & inside(b.centres[others], boxes.T[..., None])
    first, second = np.nonzero(near)
    return ones[first], others[second]


def _strange(words: Words, known: set[int]) -> float:
    """The share of the surely read words that the other image lacks."""
    sure = set(words.keys[words.sure].tolist())
    return len(sure - known) / len(sure) if len(sure) >= _ENOUGH else 0


def _single(words: Words) -> tuple[NDArray[np.uint32], NDArray[np.intp]]:
    keys, at, counts = np.unique(words.keys, return_index=True, return_counts=True)
    return keys[counts == 1], at[counts == 1]
