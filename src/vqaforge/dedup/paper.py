"""InfographicVQA's two steps: whatever the hash finds alike goes, and then whatever the words do."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence

from vqaforge.dedup.entry import Entry
from vqaforge.dedup.index import codes_of, shared_words
from vqaforge.dedup.settings import DedupSettings
from vqaforge.dedup.verdict import Copy
from vqaforge.dedup.words import jaccards

_BLOCK = 256


def paper_copies(entries: Sequence[Entry], settings: DedupSettings, start: int) -> dict[str, Copy]:
    """Entries before `start` are of earlier releases, and stay."""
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
