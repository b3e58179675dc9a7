"""Finding the sources that are the same or nearly so, without comparing each with every other."""

from __future__ import annotations

import heapq
import json
from array import array
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial

import numpy as np
from scipy.cluster.hierarchy import DisjointSet

from vqaforge.errors import VqaforgeError
from vqaforge.questions.question import EvidenceRef
from vqaforge.splits.grids import FEWEST_ROWS, Grid
from vqaforge.store.scratch import DiskDict

# The names by which a source is known. Two sources that have one in common are the same.
Source = tuple[str, ...]
_SAMPLE = 32  # facts by which a grid is found
_HOLDERS = 2000  # grids that are looked at for one fact, however many have it
_MISSES = 8  # comparisons that may fail for one grid, before its search ends


def source_of(evidence: EvidenceRef) -> Source:
    """A release names its files by their content, and a wiki has one picture of each name."""
    return tuple(filter(None, (evidence.file, evidence.data, evidence.picture and f"File:{evidence.picture}")))


def read_grids(grids: DiskDict[Grid], names: Iterable[str], read: Callable[[str], bytes]) -> None:
    """Add the grids of those data files that are not there yet."""
    for name in (name for name in names if name not in grids):
        try:
            grids[name] = Grid.of(json.loads(read(name))["rows"])
        except (ValueError, KeyError, TypeError, RecursionError):
            raise VqaforgeError(f"{name} is damaged.", "Copy or build the release again.") from None


class Clusters:
    """Sources that share a name or repeat each other's figures, directly or through others, are in one cluster."""

    def __init__(self, sources: Iterable[Source], grids: Mapping[str, Grid]) -> None:
        self._grids, self._sets = grids, DisjointSet()
        for source in sorted(sources):
            for name in source:
                self._sets.add(name)
                self._sets.merge(source[0], name)
        self._names: list[str] = [name for name in self._sets if name in grids]
        entries = array("Q")  # each a fact in its upper half, and the place of its grid's name in its lower
        for at, name in enumerate(self._names):
            entries.extend(fact << 32 | at for fact in heapq.nsmallest(_SAMPLE, grids[name].facts()))
        self._index = np.frombuffer(entries, np.uint64)
        self._index.sort()
        for name in self._names:
            for other in self._repeated(grids[name], partial(self._sets.connected, name)):
                self._sets.merge(name, other)

    def of(self, source: Source) -> str:
        """The name of a source's cluster."""
        return str(self._sets[source[0]])

    def like(self, grid: Grid) -> set[str]:
        """The clusters whose figures a grid repeats. It does not join them."""
        found: set[str] = set()
        for name in self._repeated(grid, lambda other: self._sets[other] in found):
            found.add(self._sets[name])
        return found

    def _repeated(self, grid: Grid, is_known: Callable[[str], bool]) -> Iterator[str]:
        misses = 0
        for name in self._candidates(grid):
            if is_known(name):
                continue
            if grid.repeats(self._grids[name]):
                yield name
            elif (misses := misses + 1) == _MISSES:
                return

    def _candidates(self, grid: Grid) -> Iterator[str]:
        """The grids that have some of its facts, those with the most first."""
        lowest = np.fromiter(grid.facts(), np.uint64) << np.uint64(32)
        starts, ends = self._index.searchsorted(lowest), self._index.searchsorted(lowest | 0xFFFFFFFF, "right")
        held = starts < ends
        runs = [self._index[start:end][:_HOLDERS] for start, end in zip(starts[held], ends[held], strict=True)]
        if runs:
            places, hits = np.unique(np.concatenate(runs) & 0xFFFFFFFF, return_counts=True)
            likeliest = np.argsort(-hits, kind="stable")[: np.count_nonzero(hits >= FEWEST_ROWS)]
            yield from (self._names[at] for at in places[likeliest])
