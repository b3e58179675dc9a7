"""Finding the sources that are the same or nearly so, without comparing each with every other."""

from __future__ import annotations

import heapq
import json
import re
import unicodedata
import zlib
from array import array
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import product, zip_longest
from typing import NamedTuple

import numpy as np

from vqaforge.core.errors import VqaforgeError
from vqaforge.release.question import EvidenceRef
from vqaforge.store.scratch import DiskDict

FEWEST_ROWS = 3
_MOSTLY = 2 / 3
_FEWEST_SIGNS = 8  # with fewer digits and names in common, two short columns may well agree by chance
_SIGNS_AGAINST_NAMES = 40  # many groups of four teams have the same results, place by place
_DECORATION = re.compile(r"\(.*?\)|\[.*?\]|^[a-z*]\s?[-–]\s")  # as in `Tarn (C)` and `x - Tarn`
_Column = dict[str, str]  # its cells, by the labels of their rows

# The names by which a source is known. Two sources that have one in common are the same.
SourceNames = tuple[str, ...]
_SAMPLE = 32  # facts by which a grid is found
# At most this many grids are looked at for one fact. So a table whose every cell is in more grids than this may be
# missed, unless its data is exactly the same as another's.
_HOLDERS = 2000
_MISSES = 8  # comparisons that may fail for one grid, before its search ends


class CellGrid(NamedTuple):
    """A source's cells in a plain spelling, by column."""

    columns: tuple[tuple[str, ...], ...]
    keys: tuple[int, ...]  # the columns whose cells can serve as the labels of the rows

    @classmethod
    def of(cls, rows: Sequence[Sequence[object]]) -> CellGrid:
        """Build the grid of some rows. A column that has nearly one value throughout says nothing, and is left out."""
        columns = (tuple(map(_plain, column)) for column in zip_longest(*rows))
        varied = tuple(dict.fromkeys(column for column in columns if _varies(column)))
        distinct = [at for at, column in enumerate(varied) if len(set(column)) >= len(column) / 2]
        named = [at for at in distinct if _are_names(varied[at])]
        return cls(varied, tuple(sorted({*distinct[:1], *named[:2]})))

    def facts(self) -> set[int]:
        """A 32-bit hash of each cell together with each label of its row."""
        cells = (cell for key in self.keys for column in self._by(key) for cell in column.items())
        return {zlib.crc32(f"{label}\0{value}".encode()) for label, value in cells}

    def repeats(self, other: CellGrid) -> bool:
        """Whether half the rows of the shorter grid are in the other, and agree in half the narrower one's columns."""
        named = all(any(_are_names(grid.columns[key]) for key in grid.keys) for grid in (self, other))
        for ours, theirs in product(self.keys, other.keys):
            own, others = set(self.columns[ours]) - {""}, set(other.columns[theirs]) - {""}
            shared = own & others
            enough = len(shared) >= max(FEWEST_ROWS, min(len(own), len(others)) / 2)
            fewest = _SIGNS_AGAINST_NAMES if named and not _are_names(shared) else _FEWEST_SIGNS
            if enough and _agree(list(self._by(ours)), list(other._by(theirs)), shared, fewest):
                return True
        return False

    def _by(self, key: int) -> Iterator[_Column]:
        for at, column in enumerate(self.columns):
            if at != key:
                yield {label: cell for label, cell in zip(self.columns[key], column, strict=True) if label and cell}


def _agree(ours: list[_Column], theirs: list[_Column], labels: set[str], fewest_signs: int) -> bool:
    """Whether two grids agree. Columns are matched by their cells, as articles may head and order them differently."""
    narrow, wide = sorted((ours, theirs), key=len)
    others = [set(column.items()) for column in wide]
    agreeing = {}
    for at, column in enumerate(narrow):
        cells = {cell for cell in column.items() if cell[0] in labels}
        same = max((cells & other for other in others), key=len)
        if len(same) >= max(FEWEST_ROWS, _MOSTLY * len(cells)) and len(values := {value for _, value in same}) > 1:
            agreeing[at] = values
    signs = sum(min(len(value), 3) for values in agreeing.values() for value in values) + sum(map(_is_name, labels))
    # Every season of a league has the same clubs at the same grounds, so where there are numbers, they decide.
    numeric = {at for at, column in enumerate(narrow) if not _are_names(column.values())}
    if numeric:
        mostly = len(agreeing) >= len(narrow) / 2 and len(numeric & agreeing.keys()) >= len(numeric) / 2
    else:
        mostly = len(agreeing) > len(narrow) / 2
    return mostly and signs >= fewest_signs


def _plain(value: object) -> str:
    if isinstance(value, int | float):
        return str(value).removesuffix(".0")
    text = unicodedata.normalize("NFKD", str(value or "")).casefold()
    return "".join(filter(str.isalnum, _DECORATION.sub("", text)))


def _varies(column: Sequence[str]) -> bool:
    counts = Counter(filter(None, column))
    return counts.total() >= FEWEST_ROWS and max(counts.values()) < 0.8 * counts.total()


def _are_names(cells: Collection[str]) -> bool:
    return sum(map(_is_name, cells)) > len(cells) / 2


def _is_name(cell: str) -> bool:
    return any(map(str.isalpha, cell))


def source_of(evidence: EvidenceRef) -> SourceNames:
    """Return a source's names. A release names its files by their content, and a wiki has one picture of each name."""
    return tuple(filter(None, (evidence.file, evidence.data, evidence.picture and f"File:{evidence.picture}")))


def read_grids(grids: DiskDict[CellGrid], names: Iterable[str], read: Callable[[str], bytes]) -> None:
    """Add the grids of those data files that are not there yet."""
    for name in (name for name in names if name not in grids):
        try:
            grids[name] = CellGrid.of(json.loads(read(name))["rows"])
        except (ValueError, KeyError, TypeError, RecursionError):
            raise VqaforgeError(f"{name} is damaged.", "Copy or build the release again.") from None


class Clusters:
    """Groups sources that share a name or repeat each other's figures, directly or through other sources."""

    def __init__(self, sources: Iterable[SourceNames], grids: Mapping[str, CellGrid]) -> None:
        from scipy.cluster.hierarchy import DisjointSet  # slow to import, and no worker needs it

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

    def of(self, source: SourceNames) -> str:
        return str(self._sets[source[0]])

    def like(self, grid: CellGrid) -> set[str]:
        """Return the clusters whose figures a grid repeats, without adding the grid to them."""
        clusters: set[str] = set()
        for name in self._repeated(grid, lambda other: self._sets[other] in clusters):
            clusters.add(self._sets[name])
        return clusters

    def _repeated(self, grid: CellGrid, is_known: Callable[[str], bool]) -> Iterator[str]:
        misses = 0
        for name in self._candidates(grid):
            if is_known(name):
                continue
            if grid.repeats(self._grids[name]):
                yield name
            elif (misses := misses + 1) == _MISSES:
                return

    def _candidates(self, grid: CellGrid) -> Iterator[str]:
        """Yield the grids that share some facts with this one, those with the most first."""
        lowest = np.fromiter(grid.facts(), np.uint64) << np.uint64(32)
        starts, ends = self._index.searchsorted(lowest), self._index.searchsorted(lowest | 0xFFFFFFFF, "right")
        held = starts < ends
        runs = [self._index[start:end][:_HOLDERS] for start, end in zip(starts[held], ends[held], strict=True)]
        if runs:
            places, hits = np.unique(np.concatenate(runs) & 0xFFFFFFFF, return_counts=True)
            likeliest = np.argsort(-hits, kind="stable")[: np.count_nonzero(hits >= FEWEST_ROWS)]
            yield from (self._names[at] for at in places[likeliest])
