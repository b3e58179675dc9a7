"""The search for copies among many made-up records, and the search among hashes beside imagededup's.

    python benchmarks/dedup_scale.py hashes [COUNT]
    python benchmarks/dedup_scale.py records [COUNT]

Made-up records have no pixels. So `records` times all that hashes and words do, answers each comparison of pixels from
what was planted, and counts those comparisons.
"""

from __future__ import annotations

import argparse
import os
import resource
import time
import warnings
from collections import defaultdict

import numpy as np
from dedup_peer import phasher

from vqaforge.imaging.hashes import SKETCH, Look
from vqaforge.infographics.dedup.candidates import codes_of, near_hashes
from vqaforge.infographics.dedup.entry import NUMBER, SURE, WORD, DedupEntry
from vqaforge.infographics.dedup.find import group_duplicates
from vqaforge.infographics.dedup.verdict import Comparison, Duplicates
from vqaforge.infographics.dedup.words import WordMatch
from vqaforge.recipe import load_recipe

_VOCABULARY = 300_000


class Records:
    """Images of about 200 words by Zipf's law, of which a tenth are numbers.

    A family shares its words and nearly its hash; from one to all of its numbers change. A copy has up to 30% of its
    words misread. A third of the copies are crops, whose hash has nothing to do with the original's.
    """

    def __init__(
        self,
        count: int,
        family: int = 5000,
        share_in_families: float = 0.1,
        share_of_copies: float = 0.1,
        misread: float = 0.3,
    ) -> None:
        self.dice = dice = np.random.default_rng(0)
        ranks = np.arange(1, _VOCABULARY + 1)
        self.odds = np.cumsum(1 / (ranks + 2.7)) / (1 / (ranks + 2.7)).sum()
        self.keys = (
            dice.integers(2**29, size=_VOCABULARY, dtype=np.uint32) << 3 | np.where(ranks % 10, 0, NUMBER) | SURE
        )
        self.entries: list[DedupEntry] = []
        self.originals: list[int] = []
        self.designs: list[int] = []
        self.misread, self.family = misread, min(family, round(count * share_in_families * 0.75))
        self.copies = round(count * share_of_copies)
        while len(self.entries) < count * share_in_families:
            words, code, sketch = self._fresh()
            numbers = dice.permutation(np.flatnonzero(words["key"] & NUMBER))
            changing, design = numbers[: dice.choice([1, 3, 99]) if self.entries else 1], len(self.entries)
            members = self.family if not self.entries else dice.integers(2, 50)
            for _ in range(members):
                words["key"][changing] = self._noise(len(changing)) | NUMBER | SURE
                self._add(words, self._flipped(code, 3), sketch, 1000, len(self.entries), design)
        while len(self.entries) < count - self.copies:
            self._add(*self._fresh(), 1000, len(self.entries), len(self.entries))
        for original in dice.integers(len(self.entries), size=self.copies).tolist():
            self._copy(original)

    def compare(self, one: DedupEntry, other: DedupEntry, _: WordMatch) -> Comparison:
        """What the pixels would say."""
        a, b = int(one.id), int(other.id)
        if self.originals[a] != self.originals[b]:
            return Comparison(self.designs[a] == self.designs[b])
        return Comparison(True, tuple(("resaved",) if self.originals[n] == n else ("rescaled",) for n in (a, b)))

    def mixed(self, outcome: Duplicates) -> int:
        """How many families hold more than one design."""
        designs = defaultdict(set)
        for name, family in outcome.families.items():
            designs[family].add(self.designs[int(name)])
        return sum(len(found) > 1 for found in designs.values())

    def _fresh(self) -> tuple[np.ndarray, int, bytes]:
        count = max(12, round(self.dice.gamma(4, 50)))
        words, places = np.zeros(count, WORD), np.arange(count)
        words["key"] = self.keys[np.searchsorted(self.odds, self.dice.random(count)).clip(0, _VOCABULARY - 1)]
        corners = np.c_[places % 10 * 6400, places // 10 * 60000 // (count // 10 + 1)]
        words["box"] = np.c_[corners, corners + np.array([5000, 600])]
        return words, int.from_bytes(self.dice.bytes(8)), self.dice.bytes(3 * SKETCH**2)

    def _copy(self, original: int) -> None:
        entry = self.entries[original]
        words, code = np.frombuffer(entry.text, WORD).copy(), self._flipped(int(entry.look.phash, 16), 4)
        misread = self.dice.random(len(words)) < self.dice.uniform(0, self.misread)
        words["key"][misread] = self._noise(misread.sum()) | (self.dice.random(misread.sum()) < 0.3)
        if self.dice.random() < 1 / 3:
            words, code = words[: round(len(words) * self.dice.uniform(0.6, 0.95))], int.from_bytes(self.dice.bytes(8))
        self._add(words, code, bytes.fromhex(entry.look.sketch), 700, original, self.designs[original])

    def _noise(self, count: int) -> np.ndarray:
        return self.dice.integers(2**29, size=count, dtype=np.uint32) << 3

    def _flipped(self, code: int, most: int) -> int:
        return code ^ sum({1 << bit for bit in self.dice.integers(64, size=self.dice.integers(most + 1)).tolist()})

    def _add(self, words: np.ndarray, code: int, sketch: bytes, side: int, original: int, design: int) -> None:
        look = Look(phash=f"{code:016x}", core=(0, 0, side, side), core_hash=f"{code:016x}", sketch=sketch.hex())
        self.entries.append(DedupEntry(str(len(self.entries)), look, (side, side), words.tobytes(), len(words), False))
        self.originals.append(original)
        self.designs.append(design)


def records(count: int) -> None:
    made, comparisons = Records(count), 0

    def compare(one: DedupEntry, other: DedupEntry, match: WordMatch) -> Comparison:
        nonlocal comparisons
        comparisons += 1
        return made.compare(one, other, match)

    held, start, cpu = _peak(), time.perf_counter(), time.process_time()
    outcome = group_duplicates(made.entries, load_recipe("default", []).dedup, compare)
    print(f"{count:,} records: {time.perf_counter() - start:.1f} s, {time.process_time() - cpu:.1f} s of CPU")
    print(f"peak memory {_peak():.2f} GB, of which the records {held:.2f} GB")
    print(f"{len(outcome.copies):,} of {made.copies:,} planted copies found, by {comparisons:,} comparisons of pixels")
    missed = [n for n in range(count - made.copies, count) if str(n) not in outcome.copies]
    hard = sum(made.originals[n] < made.family for n in missed)
    print(f"{hard} of the {len(missed)} missed are in the family of {made.family:,} that differ in one number")
    designs, families = len(set(made.designs)), len(set(outcome.families.values()))
    print(f"{families:,} families for {designs:,} designs; {made.mixed(outcome)} mix designs")


def hashes(count: int) -> None:
    import faiss  # noqa: F401  (neither side's import is timed)

    codes = {entry.id: entry.look.phash for entry in Records(count, share_in_families=0).entries}
    peer, start = phasher(), time.perf_counter()
    found = list(near_hashes(codes_of(codes.values()), 10))
    seconds = time.perf_counter() - start
    ours = {frozenset(pair) for a, b in found for pair in zip(a.tolist(), b.tolist(), strict=True)}
    print(f"vqaforge: {seconds:.3f} s, {len(ours):,} pairs within 10 bits")
    if peer:
        start = time.perf_counter()
        with warnings.catch_warnings(action="ignore"):
            near = peer.find_duplicates(encoding_map=codes, max_distance_threshold=10)
        slower = time.perf_counter() - start
        same = ours == {frozenset((int(name), int(other))) for name, others in near.items() for other in others}
        print(
            f"imagededup: {slower:.1f} s, {slower / seconds:.0f} times as long, {'the same' if same else 'other'} pairs"
        )


def _peak() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("what", choices=["hashes", "records"])
    parser.add_argument("count", type=int, nargs="?")
    given = parser.parse_args()
    print(f"load average before: {os.getloadavg()[0]:.1f}")
    if given.what == "hashes":
        hashes(given.count or 20_000)
    else:
        records(given.count or 100_000)


if __name__ == "__main__":
    main()
