"""What the words of two images say about them, before any pixel is looked at."""

from __future__ import annotations

from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from vqaforge.infographics.dedup.entry import CREDIT, WORD, DedupEntry, Words
from vqaforge.infographics.dedup.transform import Floats, Transform, fit, inside

_ENOUGH = 12  # words, for their absence from the other image to mean something
_MOST_PLACED = 1500  # words of an image that are paired by their places


@dataclass(frozen=True)
class WordMatch:
    jaccard: float
    shared: int  # distinct words that both have
    share: float  # of those of the image that has fewer
    differs: bool  # too many words or numbers are surely different for misreading to explain
    mapping: Transform | None = None  # from the first image to the second, if shared words lie alike
    placed: int = 0  # words that occur once in each image, and in the same place

    @property
    def in_place(self) -> bool:
        """Whether more words stand in matching places than chance would explain."""
        return self.placed >= max(4, 0.2 * self.shared)


class _Index(NamedTuple):
    words: Words
    keys: frozenset[int]
    sure: frozenset[int]
    single: NDArray[np.uint32]  # the keys that occur once, sorted
    centres: Floats  # theirs


def jaccards(one: DedupEntry, others: list[DedupEntry]) -> list[float]:
    return [_jaccard(_keys(one), _keys(other)) for other in others]


def content_jaccards(one: DedupEntry, others: list[DedupEntry]) -> list[float]:
    """The similarity of one's words to each other's without credits, so a watermarked copy is nearest its original."""
    return [_jaccard(_content_keys(one), _content_keys(other)) for other in others]


def match_words(one: DedupEntry, other: DedupEntry) -> WordMatch:
    a, b = _index(one), _index(other)
    shared, counts = len(a.keys & b.keys), (len(a.keys), len(b.keys))
    alike = shared / max(1, sum(counts) - shared), shared, shared / max(1, min(counts))
    if _mostly_absent(a, b) and _mostly_absent(b, a):
        return WordMatch(*alike, differs=True)
    if not (found := _placed(a, b, one.size, other.size)):
        return WordMatch(*alike, differs=False)
    ones, others = partners(a.words, b.words, found[0], *(at.words.sure & at.words.numbers for at in (a, b)))
    changed = int((a.words.keys[ones] != b.words.keys[others]).sum())
    return WordMatch(*alike, changed >= max(4, 0.5 * len(ones)), *found)


def partners(
    a: Words, b: Words, mapping: Transform, ours: NDArray[np.bool_], theirs: NDArray[np.bool_]
) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Among the chosen words of two images, those that stand in the same place."""
    ones, others = np.flatnonzero(ours)[:_MOST_PLACED], np.flatnonzero(theirs)[:_MOST_PLACED]
    boxes, other_boxes = mapping(a.boxes[ones]), b.boxes[others]
    near = inside(mapping(a.centres[ones]), other_boxes.T[..., None]).T & inside(b.centres[others], boxes.T[..., None])
    first, second = np.nonzero(near)
    return ones[first], others[second]


def _placed(a: _Index, b: _Index, size: tuple[int, int], other_size: tuple[int, int]) -> tuple[Transform, int] | None:
    """Fit a mapping between the words that each image has exactly once, and count those that agree with it."""
    if not len(b.single):
        return None
    at = np.searchsorted(b.single[:-1], a.single)
    both = b.single[at] == a.single
    points, others, tolerance = a.centres[both], b.centres[at[both]], 2 + 0.008 * min(other_size)
    frames = Transform(np.divide(other_size, size), np.zeros(2))  # much the commonest answer
    agree = int((np.maximum(*np.abs(frames(points) - others).T) <= tolerance).sum())
    return (frames, agree) if agree >= max(3, 0.9 * len(points)) else fit(points, others, tolerance)


def _mostly_absent(one: _Index, other: _Index) -> bool:
    """Whether the other image lacks most of the surely read words."""
    return len(one.sure) >= _ENOUGH and len(one.sure & other.keys) < 0.35 * len(one.sure)


def _jaccard(ours: frozenset[int], theirs: frozenset[int]) -> float:
    return (shared := len(ours & theirs)) / max(1, len(ours) + len(theirs) - shared)


@lru_cache(256)
def _content_keys(entry: DedupEntry) -> frozenset[int]:
    packed = np.frombuffer(entry.text, WORD)["key"]
    return frozenset(entry.keys()[packed & CREDIT == 0].tolist())


@lru_cache(256)
def _keys(entry: DedupEntry) -> frozenset[int]:
    return frozenset(entry.keys().tolist())


@lru_cache(256)
def _index(entry: DedupEntry) -> _Index:
    words = entry.words()
    order = words.keys.argsort()
    new = np.ones(len(order) + 1, bool)
    new[1:-1] = np.diff(words.keys[order]) > 0
    once = order[new[:-1] & new[1:]]
    return _Index(
        words, _keys(entry), frozenset(words.keys[words.sure].tolist()), words.keys[once], words.centres[once]
    )
