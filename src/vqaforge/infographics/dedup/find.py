"""Copies and families among many images. The best of each group is kept, and every copy is compared with that one."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace

from PIL import Image

from vqaforge.infographics.dedup.candidates import Proposals, codes_of, shared_words
from vqaforge.infographics.dedup.entry import DedupEntry
from vqaforge.infographics.dedup.verdict import Comparison, Copy, Duplicates
from vqaforge.infographics.dedup.words import WordMatch, content_jaccards, jaccards, match_words
from vqaforge.recipe.infographics import DedupSettings

_BLOCK = 256
Compare = Callable[[DedupEntry, DedupEntry, WordMatch], Comparison]
_TRIES = 4  # comparisons of pixels for an image, so that a template's thousand charts take no million


def paper_copies(entries: Sequence[DedupEntry], settings: DedupSettings, start: int) -> dict[str, Copy]:
    """Find copies as the paper does, by hashes and then words. Entries before `start` are released, and stay."""
    import faiss

    copies: dict[str, Copy] = {}
    codes, index = codes_of(entry.look.phash for entry in entries), faiss.IndexBinaryFlat(64)
    index.add(codes[start:])
    # As imagededup's find_duplicates_to_remove does: each image that is still there removes all that are near it.
    for first in range(0, len(entries), _BLOCK):
        block = [at for at in range(first, min(first + _BLOCK, len(entries))) if entries[at].id not in copies]
        limits, distances, found = index.range_search(codes[block], settings.hash_bits + 1)
        for row, at in enumerate(block):
            if entries[at].id not in copies:
                near = slice(limits[row], limits[row + 1])
                for other, bits in zip((found[near] + start).tolist(), distances[near].tolist(), strict=True):
                    if other > at and not (at < start and entries[other].released):
                        detail = f"hashes {bits:.0f} bits apart"
                        copies.setdefault(entries[other].id, Copy(entries[at].id, "same-hash", detail))
    left = [entry for entry in entries if entry.id not in copies]
    proposed = defaultdict(list)
    for at, other in zip(*(column.tolist() for column in shared_words(left, start=start)), strict=True):
        proposed[at].append(other)
    places = {entry.id: at for at, entry in enumerate(left)}
    for at, others in sorted(proposed.items()):
        kept = {places[copies[left[other].id].of] if left[other].id in copies else other for other in others}
        for other in sorted(other for other in kept if other >= start or not left[at].released):
            if (similarity := jaccards(left[at], [left[other]])[0]) >= settings.jaccard:
                copies[left[at].id] = Copy(left[other].id, "same-words", f"Jaccard similarity {similarity:.2f}")
                break
    return copies


def find_duplicates(
    entries: Sequence[DedupEntry],
    settings: DedupSettings,
    load: Callable[[str], Image.Image],
    earlier: Sequence[DedupEntry] = (),
) -> Duplicates:
    """Find copies and families. `earlier` are released images, which stay. `load` gives any image by its id."""
    from vqaforge.infographics.dedup.compare import Comparer

    return group_duplicates(entries, settings, Comparer(load), earlier)


def group_duplicates(
    entries: Sequence[DedupEntry], settings: DedupSettings, compare: Compare, earlier: Sequence[DedupEntry] = ()
) -> Duplicates:
    """Find copies and families as `find_duplicates` does, with `compare` to judge the pixels of a pair."""
    if not entries:
        return Duplicates()
    ranked = [*sorted(earlier, key=_rank), *sorted(entries, key=_rank)]
    if settings.method == "paper":
        copies = paper_copies(ranked, settings, len(earlier))
        return Duplicates(copies, {entry.id: entry.id for entry in ranked[len(earlier) :] if entry.id not in copies})
    return _Deduplicator(ranked, len(earlier), settings, compare).run()


def _rank(entry: DedupEntry) -> tuple[bool, int, bool, int, str]:
    """A sort key that puts the likeliest originals first."""
    return not entry.released, -entry.size[0] * entry.size[1], not entry.lossless, -entry.bytes, entry.id


class _Deduplicator:
    """Takes the entries in turn. Each is a copy of a kept one, or is kept and may take the place of poorer ones."""

    def __init__(self, entries: list[DedupEntry], start: int, settings: DedupSettings, compare: Compare) -> None:
        self.entries, self.start, self.settings, self.compare = entries, start, settings, compare
        self.proposals = Proposals(entries, settings.hash_bits, start)
        self.copies: dict[int, tuple[int, tuple[str, ...], float]] = {}  # the original, the faults, the Jaccard
        self.repeats: defaultdict[int, list[int]] = defaultdict(list)
        self.parents = list(range(len(entries)))  # families, as a union-find forest

    def run(self) -> Duplicates:
        for at in range(self.start, len(self.entries)):
            if proposed := self.proposals.of(at):
                self._place(at, proposed, first=True)
        outcome, ids = Duplicates(), [entry.id for entry in self.entries]
        for at, (of, faults, similarity) in sorted(self.copies.items()):
            sizes = ("{} × {}".format(*self.entries[one].size) for one in (at, of))
            detail = f"{', '.join(faults)}; {' against '.join(sizes)} pixels; Jaccard similarity {similarity:.2f}"
            outcome.copies[ids[at]] = Copy(ids[of], faults[0], detail)
        joined = {self._family(at) for at in range(self.start, len(ids))}
        names: dict[int, str] = {}
        for at in range(len(ids)):
            if at not in self.copies and (family := self._family(at)) in joined:
                outcome.families[ids[at]] = names.setdefault(family, ids[at])
        return outcome

    def _place(self, at: int, proposed: dict[int, bool], first: bool) -> None:
        poorer, tries = [], 0
        for place, (other, looks_alike) in enumerate(self._candidates(at, proposed)):
            if (place >= _TRIES or tries == _TRIES) and self._family(at) == self._family(other):
                continue
            entry, match = self._facing(at, other, looks_alike)
            if self._one_design(match):
                self._join(at, other)
            related = self._family(at) == self._family(other)
            fixed = other < self.start or self.entries[other].released > entry.released
            no_copy = match.differs or (other < self.start and entry.released)
            hopeful = looks_alike or match.placed >= 4 or match.share >= 0.5
            if tries == _TRIES or not hopeful or (no_copy and (related or not looks_alike)):
                continue
            tries += 1
            verdict = self.compare(entry, self.entries[other], match)
            if verdict.related:
                self._join(at, other)
            ours, theirs = verdict.faults
            if no_copy:
                continue
            ours = () if verdict.sharper == 0 and not fixed else ours
            if (
                theirs
                and first
                and not fixed
                and verdict.sharper != 1
                and (not ours or verdict.cost(1) > verdict.cost(0))
            ):
                poorer.append((other, theirs, match.jaccard))
            elif ours:
                self._reject(at, other, ours, match.jaccard)
                for beaten, _, _ in poorer:  # they may repeat that one too
                    self._place_again(beaten, {other: True})
                return
        for other, faults, similarity in poorer:
            self._reject(other, at, faults, similarity)
        for other, _, _ in poorer:
            self._reassign_copies(other, at)

    def _facing(self, at: int, other: int, looks_alike: bool) -> tuple[DedupEntry, WordMatch]:
        """Turn one entry to face like the other, by their words or else their looks. Return it with their match."""
        entry, fixed = self.entries[at], self.entries[other]
        match = match_words(entry, fixed)
        if match.in_place or not (looks_alike or match.share >= 0.3):
            return entry, match
        matches = [match, *(match_words(entry.turned(turns), fixed) for turns in (1, 2, 3))]
        turns = max(range(4), key=lambda turns: matches[turns].placed)
        if not matches[turns].in_place:
            turns = self.proposals.turns(at, other) if looks_alike else 0
        # The OCR can be sure of nonsense in a turned image, and reads 66 as 99, so there only the pixels can tell.
        return entry.turned(turns), replace(matches[turns], differs=False) if turns else match

    def _candidates(self, at: int, proposed: dict[int, bool]) -> list[tuple[int, bool]]:
        """List the kept images that the proposed ones are, or are copies of, the likeliest first."""
        kept: dict[int, bool] = {}
        for other, looks_alike in proposed.items():
            original = self.copies[other][0] if other in self.copies else other
            if original != at:
                kept[original] = kept.get(original, False) or looks_alike
        if len(kept) < 2:
            return list(kept.items())
        others = list(kept)
        alike = content_jaccards(self.entries[at], [self.entries[one] for one in others])
        gaps = self.proposals.gaps(at, others) - alike
        return [(other, kept[other]) for _, other in sorted(zip(gaps.tolist(), others, strict=True))]

    def _one_design(self, match: WordMatch) -> bool:
        same_text = match.jaccard >= self.settings.jaccard and match.shared >= 8
        return same_text or (match.placed >= 8 and match.placed >= 0.3 * match.shared / match.share)

    def _reject(self, at: int, of: int, faults: tuple[str, ...], similarity: float) -> None:
        self.copies[at] = of, faults, similarity
        self.repeats[of].append(at)

    def _place_again(self, at: int, proposed: dict[int, bool]) -> None:
        self._place(at, proposed, first=False)
        if at in self.copies:
            self._reassign_copies(at, self.copies[at][0])

    def _reassign_copies(self, former: int, successor: int) -> None:
        """Compare anew the copies of an image that is no longer kept, so that none is lost through a chain."""
        orphans = self.repeats.pop(former, [])
        for at in orphans:
            del self.copies[at]
        proposed = {successor: True}
        for at in orphans:
            self._place(at, proposed, first=False)
            if at not in self.copies and len(proposed) < _TRIES:
                proposed[at] = True

    def _family(self, at: int) -> int:
        while self.parents[at] != at:
            self.parents[at] = at = self.parents[self.parents[at]]
        return at

    def _join(self, one: int, other: int) -> None:
        first, second = sorted((self._family(one), self._family(other)))
        self.parents[second] = first
