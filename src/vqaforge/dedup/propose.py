"""For each image, the few others that it is worth comparing with."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from vqaforge.dedup.entry import Entry
from vqaforge.dedup.index import Numbers, codes_of, near_hashes, shared_words
from vqaforge.dedup.mapping import Floats

_FURTHER = 12  # bits that a crop may add, if the colours still lie alike
_NEAR, _FAR = 0.6, 0.85  # correlations of the sketches that are asked of near hashes, and of further ones


class Proposals:
    """Pairs by their hashes and by their words. Entries before `start` are not paired with each other."""

    def __init__(self, entries: Sequence[Entry], bits: int, start: int = 0) -> None:
        sketches = np.frombuffer(bytes.fromhex("".join(entry.look.sketch for entry in entries)), np.uint8)
        self._sketches = sketches.reshape(len(entries), -1, 3)
        found = [(*shared_words(entries, start=start), 0)]
        self._patterns = _patterns(self._sketches)
        for hashes in ((entry.look.phash for entry in entries), (entry.look.core_hash for entry in entries)):
            codes = codes_of(hashes)
            for ones, others in near_hashes(codes, bits + _FURTHER, start=start):
                near = np.unpackbits(codes[ones] ^ codes[others], axis=1).sum(axis=1) <= bits
                alike = self._likeness(ones, others) >= np.where(near, _NEAR, _FAR)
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
        """The mean difference of one sketch from each of the others, from 0 to 1."""
        gaps: Floats = np.abs(self._sketches[others] - self._sketches[one].astype(int)).mean(axis=(1, 2)) / 255
        return gaps

    def _likeness(self, ones: Numbers, others: Numbers) -> np.typing.NDArray[np.float32]:
        likeness: np.typing.NDArray[np.float32] = np.einsum("ij,ij->i", self._patterns[ones], self._patterns[others])
        return likeness


def _patterns(sketches: np.typing.NDArray[np.uint8]) -> np.typing.NDArray[np.float32]:
    """Unit vectors whose products are the sketches' correlations. A constant part makes two plain ones alike."""
    patterns = np.full((len(sketches), sketches[0].size + 1), 10, np.float32)
    patterns[:, 1:] = (sketches - sketches.mean(axis=1, keepdims=True, dtype=np.float32)).reshape(len(sketches), -1)
    patterns /= np.sqrt(np.einsum("ij,ij->i", patterns, patterns))[:, None]
    return patterns
