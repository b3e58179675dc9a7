"""For each image, the few others that it is worth comparing with."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import product

import numpy as np

from vqaforge.dedup.entry import Entry
from vqaforge.dedup.hashes import SKETCH
from vqaforge.dedup.index import Numbers, codes_of, near_hashes, shared_words
from vqaforge.dedup.mapping import Floats
from vqaforge.dedup.turns import turned_codes

_FURTHER = 12  # bits that a crop may add, if the colours still lie alike
_NEAR, _FAR = 0.6, 0.85  # correlations of the sketches that are asked of near hashes, and of further ones
_PLAINLY = 0.1  # by which a turn must make two images more alike, in correlation and share of bits together
# For each number of quarter turns, the cell of a sketch that comes to each place.
_CELLS = np.array([np.rot90(np.arange(SKETCH**2).reshape(SKETCH, SKETCH), turns).ravel() for turns in range(4)])
_PARTS = np.c_[np.zeros(4, int), 1 + (3 * _CELLS[..., None] + np.arange(3)).reshape(4, -1)]  # likewise, of a pattern


class Proposals:
    """Pairs by hashes and by words, whichever way up. Entries before `start` are not paired with each other."""

    def __init__(self, entries: Sequence[Entry], bits: int, start: int = 0) -> None:
        sketches = np.frombuffer(bytes.fromhex("".join(entry.look.sketch for entry in entries)), np.uint8)
        self._sketches = sketches.reshape(len(entries), -1, 3)
        found = [(*shared_words(entries, start=start), 0)]
        self._patterns = _patterns(self._sketches)
        self._codes = codes_of(one.look.phash for one in entries), codes_of(one.look.core_hash for one in entries)
        for codes, turns in product(self._codes, range(4)):
            for ones, others in near_hashes(codes, bits + _FURTHER, start=start, turns=turns):
                near = _distances(codes[ones], codes[others], turns) <= bits
                alike = self._likeness(ones, others, turns) >= np.where(near, _NEAR, _FAR)
                found.append((ones[alike], others[alike], 1))
        # Each pair once, under its later entry, and as one of hashes if it is that too.
        pairs = np.unique(np.concatenate([np.maximum(a, b) << 32 | np.minimum(a, b) << 1 | by for a, b, by in found]))
        self._pairs = pairs[np.diff(pairs >> 1, append=-1) != 0]
        self._starts = np.searchsorted(self._pairs, np.arange(len(entries) + 1) << 32).tolist()

    def of(self, at: int) -> dict[int, bool]:
        """Entries before this one, and whether each looks like it."""
        pairs = self._pairs[self._starts[at] : self._starts[at + 1]].tolist()
        return {(pair & 0xFFFFFFFF) >> 1: bool(pair & 1) for pair in pairs}

    def gaps(self, one: int, others: list[int]) -> Floats:
        """The mean difference of one sketch, turned as fits best, from each of the others, from 0 to 1."""
        differences = self._sketches[others][:, None] - self._sketches[one][_CELLS].astype(np.int16)
        gaps: Floats = np.abs(differences).mean(axis=(2, 3)).min(axis=1) / 255
        return gaps

    def turns(self, one: int, other: int) -> int:
        """The quarter turns after which one looks most like the other."""
        scores = self._patterns[one][_PARTS] @ self._patterns[other] + np.array([_PLAINLY, 0, 0, 0])
        for turns in range(4):
            scores[turns] -= min(_distances(codes[[one]], codes[[other]], turns)[0] for codes in self._codes) / 64
        return int(scores.argmax())

    def _likeness(self, ones: Numbers, others: Numbers, turns: int) -> np.typing.NDArray[np.float32]:
        turned = self._patterns[ones][:, _PARTS[turns]]
        likeness: np.typing.NDArray[np.float32] = np.einsum("ij,ij->i", turned, self._patterns[others])
        return likeness


def _distances(codes: np.typing.NDArray[np.uint8], others: np.typing.NDArray[np.uint8], turns: int) -> Numbers:
    """The bits in which each hash, once turned, differs from its partner."""
    return np.asarray(np.unpackbits(turned_codes(codes, turns) ^ others, axis=1).sum(axis=1), np.int64)


def _patterns(sketches: np.typing.NDArray[np.uint8]) -> np.typing.NDArray[np.float32]:
    """Unit vectors whose products are the sketches' correlations. A constant part makes two plain ones alike."""
    patterns = np.full((len(sketches), sketches[0].size + 1), 10, np.float32)
    patterns[:, 1:] = (sketches - sketches.mean(axis=1, keepdims=True, dtype=np.float32)).reshape(len(sketches), -1)
    patterns /= np.sqrt(np.einsum("ij,ij->i", patterns, patterns))[:, None]
    return patterns
