"""Knowing a real table by the changed figures that a released twin shows of it."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import product

from vqaforge.questions.clusters import FEWEST_ROWS, CellGrid

_NEAR = 0.06  # of a number; most of a twin's are moved by about half of this
_MOSTLY = 2 / 3
_FEWEST_CELLS = 6
_HOLDERS = 200  # grids that are looked at for one number
_TRIED = 16  # of the grids that have the most numbers in common with one
_Numbers = dict[str, float]  # a column's, by the labels of their rows


class Likeness:
    """The sources of twins whose originals were not released, and which alone tell where the real tables have been."""

    def __init__(self, grids: Mapping[str, CellGrid]) -> None:
        self._grids = grids
        self._splits: dict[str, str] = {}
        self._holders: defaultdict[int, list[str]] = defaultdict(list)

    def add(self, name: str, split: str) -> None:
        if name not in self._splits:
            self._splits[name] = split
            for mark in _marks(self._grids[name], (0,)):
                if len(self._holders[mark]) < _HOLDERS:
                    self._holders[mark].append(name)

    def split_of(self, name: str) -> str | None:
        """Return the split of the twins that a grid resembles. Resembling those of several splits is mere chance."""
        if not self._splits or name not in self._grids:
            return None
        grid = self._grids[name]
        hits = Counter(other for mark in _marks(grid, (-1, 0, 1)) for other in self._holders.get(mark, ()))
        likeliest = sorted((one for one in hits if hits[one] >= FEWEST_ROWS), key=lambda one: (-hits[one], one))
        splits = {self._splits[one] for one in likeliest[:_TRIED] if _resembles(grid, self._grids[one])}
        return splits.pop() if len(splits) == 1 else None


def _marks(grid: CellGrid, steps: tuple[int, ...]) -> set[int]:
    """Hash each row's label with the rough size of each of its numbers, and with the sizes so many steps from that."""
    cells = (cell for key in grid.keys for column in _numbers(grid, key) for cell in column.items() if cell[1])
    return {hash((label, round(math.log(abs(value)) / _NEAR) + step)) for label, value in cells for step in steps}


def _numbers(grid: CellGrid, key: int) -> Iterator[_Numbers]:
    for column in (column for at, column in enumerate(grid.columns) if at != key):
        numbers = {}
        for label, cell in zip(grid.columns[key], column, strict=True):
            with suppress(ValueError):
                if label and math.isfinite(number := float(cell)):
                    numbers[label] = number
        if len(numbers) >= FEWEST_ROWS:
            yield numbers


def _resembles(real: CellGrid, changed: CellGrid) -> bool:
    """Whether most numbers of the narrower grid are near those that the other has in the same rows."""
    for ours, theirs in product(real.keys, changed.keys):
        narrow, wide = sorted((list(_numbers(real, ours)), list(_numbers(changed, theirs))), key=len)
        labels = set(real.columns[ours]) & set(changed.columns[theirs])
        near = sum(max(_near(column, other) for other in wide) for column in narrow)
        if near >= max(_FEWEST_CELLS, _MOSTLY * sum(len(labels & column.keys()) for column in narrow)):
            return True
    return False


def _near(ours: _Numbers, theirs: _Numbers) -> int:
    return sum(math.isclose(ours[label], theirs[label], rel_tol=_NEAR) for label in ours.keys() & theirs.keys())
