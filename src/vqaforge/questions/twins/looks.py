"""Whether changed figures could be a real table's: what they must keep to, and how much any of them stands out."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from vqaforge.proof.shared_facts import align
from vqaforge.questions.field import Field
from vqaforge.questions.twins.changes import Changes
from vqaforge.questions.views import View

Numbers = NDArray[np.float64]
_FEWEST_ROWS = 4  # in which one column is never above another, for that to be taken for a rule
_NARROWEST = 0.1  # of a series' size: a few values that lie closer than this say little of what is usual
_OF_GAMES = ("points", "wins", "draws", "losses")
_SKEWED = 8  # times as large as the smallest value, from which sizes are compared by their logarithms


class _Column(NamedTuple):
    field: Field
    rows: Sequence[int]

    def numbers(self, changes: Changes) -> Numbers:
        values = changes.get(self.field, self.field.values)
        return np.array([values[row] for row in self.rows], dtype=float)


class Looks:
    """Judges changes to the columns of a question's views."""

    def __init__(self, views: Sequence[View]) -> None:
        rows: dict[Field, dict[int, None]] = {}  # a list that is cut in two is one column still
        for view in views:
            for field in (one for one in view.columns if one.numbers):
                rows.setdefault(field, {}).update(dict.fromkeys(row for row in view.rows if row in field.numbers))
        self._columns = [_Column(field, list(own)) for field, own in rows.items()]
        self._timed = {field for view in views if view.is_timed for field in view.columns}
        self._pairs = list(_pairs(views))

    def is_sound(self, changes: Changes) -> bool:
        """Whether shares still add up, and no column passes one that it never did, as goals do not pass shots."""
        for column in self._columns:
            before, after = column.numbers({}).sum(), column.numbers(changes).sum()
            if is_shares(column.field) and (after > max(before, 100) + 0.1 or (before > 97 and after < before - 1)):
                return False
        for column in self._columns:  # the games that were played allow no more, for all we know
            is_bounded = column.field.meaning and column.field.meaning.measure in _OF_GAMES
            if is_bounded and column.numbers(changes).max() > column.numbers({}).max():
                return False
        for one, other in self._pairs:
            before, after = (one.numbers(state) - other.numbers(state) for state in ({}, changes))
            if len(before) >= _FEWEST_ROWS and any(
                (sign * before >= 0).all() and (sign * after < 0).any() for sign in (1, -1)
            ):
                return False
        return True

    def oddness(self, changes: Changes) -> float:
        """How far a value, a line's bend or two columns' ratio lies beyond all the real ones, in their ranges."""
        beyond = [0.0]
        for column in (one for one in self._columns if one.field in changes):
            before, after = column.numbers({}), column.numbers(changes)
            if 0 < _SKEWED * min(before.min(), after.min()) < before.max():
                before, after = np.log(before / before.min()), np.log(after / before.min())
            beyond.append(_beyond(before, after, np.abs(before).max()))
            if column.field in self._timed and len(before) > _FEWEST_ROWS:
                beyond.append(_beyond(np.diff(before, 2), np.diff(after, 2), np.ptp(before)))
        for one, other in self._pairs:
            if one.field.column.role == other.field.column.role == "measure":
                beyond.append(_beyond(_relation(one, other, {}), _relation(one, other, changes), 1))
        return max(beyond)


def is_shares(field: Field) -> bool:
    """Whether a column holds percentages of one whole."""
    numbers = field.numbers.values()
    return field.column.type == "percent" and min(numbers) >= 0 and sum(numbers) < 101


def _pairs(views: Sequence[View]) -> Iterator[tuple[_Column, _Column]]:
    """Pair the columns of numbers, within a source and across two, by the rows that have the same key."""
    columns = [(view, field) for view in views for field in view.columns if field.numbers]
    for both in combinations(columns, 2):
        keys = (
            [
                key if row in view.rows and row in field.numbers else None
                for row, key in enumerate(view.side.values(view.side.key))
            ]
            for view, field in both
        )
        if rows := align(*keys):
            yield _Column(both[0][1], [row for row, _ in rows]), _Column(both[1][1], [row for _, row in rows])


def _relation(one: _Column, other: _Column, changes: Changes) -> Numbers:
    """The logarithms of two columns' ratios or, if they have zeros or negatives, their gaps in their own ranges."""
    if min(column.numbers({}).min() for column in (one, other)) > 0:
        return np.log(np.maximum(one.numbers(changes), 1e-9) / np.maximum(other.numbers(changes), 1e-9))
    x, y = (column.numbers(changes) / (np.ptp(column.numbers({})) or 1) for column in (one, other))
    return x - y


def _beyond(before: Numbers, after: Numbers, size: float) -> float:
    reach = max(after.max() - before.max(), before.min() - after.min(), 0)
    return float(reach / (max(np.ptp(before), _NARROWEST * size) or math.inf))
