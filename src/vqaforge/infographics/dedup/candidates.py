"""Finding, for each image, the few others that are worth comparing with it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise, product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vqaforge.imaging.hashes import SKETCH
from vqaforge.infographics.dedup.entry import DedupEntry
from vqaforge.infographics.dedup.transform import Floats

Numbers = NDArray[np.int64]
_BLOCK = 2048  # hashes searched for at once
_EXACT, _CELLS = 200_000, 1024  # among more hashes, each is looked for only in the cells nearest to it
_SLICE = 2**21  # features handled at once
_RAREST = 32  # shared features by which an image looks for others
_CLASSES = 16  # of rarity: shared by 2 images, by 3 or 4, by 5 to 8, ...
_LOW = np.uint64(2**32 - 1)
_FURTHER = 12  # bits that a crop may add, if the colours still lie alike
_NEAR, _FAR = 0.6, 0.85  # correlations of the sketches that are asked of near hashes, and of further ones
_TURN_MARGIN = 0.1  # by which a turn must make two images more alike, in correlation and share of bits together
# For each number of quarter turns, the cell of a sketch that comes to each place.
_TURNED_CELLS = np.array([np.rot90(np.arange(SKETCH**2).reshape(SKETCH, SKETCH), turns).ravel() for turns in range(4)])
# For each number of quarter turns, the element of a pattern (see `_patterns`) that comes to each place.
_TURNED_PATTERN = np.c_[np.zeros(4, int), 1 + (3 * _TURNED_CELLS[..., None] + np.arange(3)).reshape(4, -1)]


def turned_codes(codes: NDArray[np.uint8], turns: int) -> NDArray[np.uint8]:
    """The PHashes that the images would have if they were turned, to within a few bits.

    A turn transposes the cosine transform and negates its odd rows. A bit says whether a coefficient is above the
    median, which is near zero. So no image has to be decoded again, and the hashes in a release serve as they are.
    """
    bits: NDArray[Any] = np.unpackbits(codes, axis=1).reshape(-1, 8, 8)
    for _ in range(turns):
        bits = bits.transpose(0, 2, 1) ^ (np.arange(8, dtype=np.uint8)[:, None] & 1)
    return np.packbits(bits.reshape(-1, 64), axis=1)


def codes_of(hashes: Iterable[str]) -> NDArray[np.uint8]:
    """Pack hashes of 16 hex digits into the byte array that faiss takes."""
    return np.frombuffer(bytes.fromhex("".join(hashes)), np.uint8).reshape(-1, 8)


def near_hashes(
    codes: NDArray[np.uint8], bits: int, most: int = 12, start: int = 0, turns: int = 0
) -> Iterator[tuple[Numbers, Numbers]]:
    """Pairs within `bits`, a block at a time: each hash from `start` on, with the `most` nearest up to its block.

    With `turns`, the first of each pair is near the second once its image has had so many quarter turns.
    """
    import faiss

    index: faiss.IndexBinary = faiss.IndexBinaryFlat(64)
    if len(codes) > _EXACT:
        index = faiss.IndexBinaryIVF(index, 64, _CELLS)
        index.nprobe = _CELLS // 64
        index.train(np.ascontiguousarray(codes[:: max(1, len(codes) // (64 * _CELLS))]))
    index.add(codes[:start])
    for at in range(start, len(codes), _BLOCK):
        block = codes[at : at + _BLOCK]
        index.add(block)
        distances, others = index.search(turned_codes(block, turns), min(most + 1, index.ntotal))
        ones = np.broadcast_to(np.arange(at, at + len(block))[:, None], others.shape)
        near = (distances <= bits) & (others != ones)
        yield ones[near], others[near]


def shared_words(entries: Sequence[DedupEntry], most: int = 6, start: int = 0) -> tuple[Numbers, Numbers]:
    """Pairs that share rare words or runs of two words: each entry from `start` on, with `most` earlier ones.

    This is prefix filtering. An image looks only under its rarest shared features, and there only at the first image
    and the two before itself, so the work grows with the number of words and not with the square of a family's size.
    """
    postings = _postings(entries)
    counts = np.zeros((len(entries), _CLASSES), np.int32)
    for images, _, lengths, _ in _shared(postings):
        np.add.at(counts.reshape(-1), images * _CLASSES + _rarity(lengths), np.int32(1))
    # The share of each class that an image uses: all of the rarest ones, and as much of the next as there is room for.
    shares = ((_RAREST - (counts.cumsum(axis=1) - counts)) / counts.clip(1)).astype(np.float32)
    shares[:start] = 0
    pairs, weights = [np.zeros(0, np.int64)], [np.zeros(0, np.float32)]
    for images, places, lengths, draws in _shared(postings):
        used = np.flatnonzero(draws < shares[images, _rarity(lengths)])
        for least, back in ((1, places[used]), (2, 1), (3, 2)):
            reached = places[used] >= least
            pairs.append(images[used[reached]] << 32 | images[(used - back)[reached]])
            weights.append((1 / lengths[used[reached]]).astype(np.float32))
    del postings
    return _likeliest(np.concatenate(pairs), np.concatenate(weights), entries, most)


def _postings(entries: Sequence[DedupEntry]) -> NDArray[np.uint64]:
    """A sorted inverted index. Each posting has a feature in its high 32 bits, and an image's number in its low."""
    postings, filled = np.empty(sum(len(entry.text) // 6 for entry in entries), np.uint64), 0
    for at in range(0, len(entries), _BLOCK):
        each = [entry.keys() for entry in entries[at : at + _BLOCK]]
        keys = np.concatenate(each).astype(np.uint64)
        images = np.repeat(np.arange(at, at + len(each), dtype=np.uint64), [len(one) for one in each])
        runs = ((keys[:-1] << np.uint64(32) | keys[1:]) * np.uint64(0x9E3779B97F4A7C15)) & ~_LOW | images[1:]
        found = np.sort(np.concatenate([keys << np.uint64(32) | images, runs[images[1:] == images[:-1]]]))
        found = found[_starts(found)]
        postings[filled : filled + len(found)] = found
        filled += len(found)
    postings[:filled].sort()
    return postings[:filled]


def _shared(postings: NDArray[np.uint64]) -> Iterator[tuple[Numbers, Numbers, Numbers, NDArray[np.float32]]]:
    """Yield, for each posting of a shared feature, its image, its place in the list, the list's length and a draw."""
    cuts = np.searchsorted(postings, postings[::_SLICE] & ~_LOW).tolist()
    for start, end in pairwise(sorted({*cuts, len(postings)})):
        features = (postings[start:end] >> np.uint64(32)).astype(np.uint32)
        firsts = _starts(features)
        lengths = np.diff(firsts, append=len(features))
        shared = np.flatnonzero(np.repeat(lengths > 1, lengths))
        firsts, lengths = firsts[lengths > 1], lengths[lengths > 1]
        draws = ((features[shared] * np.uint32(0x9E3779B1) >> np.uint32(16)) / 2**16).astype(np.float32)
        images = (postings[start:end][shared] & _LOW).astype(np.int64)
        yield images, (shared - np.repeat(firsts, lengths)).astype(np.int64), np.repeat(lengths, lengths), draws


def _likeliest(
    pairs: Numbers, weights: NDArray[np.float32], entries: Sequence[DedupEntry], most: int
) -> tuple[Numbers, Numbers]:
    order = pairs.argsort(kind="stable")
    pairs = pairs[order]
    firsts = _starts(pairs)
    votes, scores = np.diff(firsts, append=len(pairs)), np.add.reduceat(weights[order], firsts)
    ones, others = pairs[firsts] >> 32, pairs[firsts] & (2**32 - 1)
    wordy = np.array([len(entry.text) >= 12 * 8 for entry in entries], bool)
    enough = np.flatnonzero(votes >= np.where(wordy[ones] & wordy[others], 3, 1))
    best = enough[np.lexsort((-scores[enough], ones[enough]))]
    best = best[np.arange(len(best)) - np.searchsorted(ones[best], ones[best]) < most]
    return ones[best], others[best]


def _rarity(lengths: Numbers) -> Numbers:
    return np.asarray(np.minimum(np.frexp((lengths - 1).astype(np.float32))[1] - 1, _CLASSES - 1), np.int64)


def _starts(ordered: NDArray[np.generic]) -> Numbers:
    """Where each run of equal values begins."""
    new = np.ones(len(ordered), bool)
    new[1:] = ordered[1:] != ordered[:-1]
    return np.flatnonzero(new)


class Proposals:
    """Pairs by hashes and by words, whichever way up. Entries before `start` are not paired with each other."""

    def __init__(self, entries: Sequence[DedupEntry], bits: int, start: int = 0) -> None:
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
        """Map each earlier entry that is paired with this one to whether it also looks alike."""
        pairs = self._pairs[self._starts[at] : self._starts[at + 1]].tolist()
        return {(pair & 0xFFFFFFFF) >> 1: bool(pair & 1) for pair in pairs}

    def gaps(self, one: int, others: list[int]) -> Floats:
        """The mean difference of one sketch, turned as fits best, from each of the others, from 0 to 1."""
        differences = self._sketches[others][:, None] - self._sketches[one][_TURNED_CELLS].astype(np.int16)
        gaps: Floats = np.abs(differences).mean(axis=(2, 3)).min(axis=1) / 255
        return gaps

    def turns(self, one: int, other: int) -> int:
        """Return the number of quarter turns after which one image looks most like the other."""
        scores = self._patterns[one][_TURNED_PATTERN] @ self._patterns[other] + np.array([_TURN_MARGIN, 0, 0, 0])
        for turns in range(4):
            scores[turns] -= min(_distances(codes[[one]], codes[[other]], turns)[0] for codes in self._codes) / 64
        return int(scores.argmax())

    def _likeness(self, ones: Numbers, others: Numbers, turns: int) -> NDArray[np.float32]:
        turned = self._patterns[ones][:, _TURNED_PATTERN[turns]]
        likeness: NDArray[np.float32] = np.einsum("ij,ij->i", turned, self._patterns[others])
        return likeness


def _distances(codes: NDArray[np.uint8], others: NDArray[np.uint8], turns: int) -> Numbers:
    """Count the bits in which each hash, once turned, differs from its partner."""
    return np.asarray(np.unpackbits(turned_codes(codes, turns) ^ others, axis=1).sum(axis=1), np.int64)


def _patterns(sketches: NDArray[np.uint8]) -> NDArray[np.float32]:
    """Unit vectors whose products are the sketches' correlations. A constant part makes two plain ones alike."""
    patterns = np.full((len(sketches), sketches[0].size + 1), 10, np.float32)
    patterns[:, 1:] = (sketches - sketches.mean(axis=1, keepdims=True, dtype=np.float32)).reshape(len(sketches), -1)
    patterns /= np.sqrt(np.einsum("ij,ij->i", patterns, patterns))[:, None]
    return patterns
