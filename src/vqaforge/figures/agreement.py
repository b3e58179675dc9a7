"""Whether two readings of a chart say the same."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from vqaforge.errors import Rejected
from vqaforge.figures.reading import Reading, fold

TOLERANCE = 0.04  # of the largest value. The picture's own axis sets a closer limit afterwards


def agree(first: Reading, second: Reading) -> Reading:
    """The second reading, in the first's order and orientation. Raises `Rejected` if they differ."""
    if first.form and second.form and first.form != second.form:
        raise Rejected("readings-disagree", f"a {first.form} chart, or a {second.form} chart")
    lined_up = line_up(first, second)
    if lined_up is None:
        ours, theirs = ({fold(label): label for label in _labels(reading)} for reading in (first, second))
        odd = [(ours | theirs)[key] for key in sorted(ours.keys() ^ theirs.keys())]
        raise Rejected("readings-disagree", f"only one has {', '.join(map(repr, odd[:3])) or 'this shape'}")
    largest = max(abs(value) for row in first.values for value in row if value is not None)
    for label, *rows in zip(first.categories, first.values, lined_up.values, strict=True):
        for one, other in zip(*rows, strict=True):
            if one != other and (one is None or other is None or abs(one - other) > TOLERANCE * largest):
                raise Rejected("readings-disagree", f"{label!r} is {one} or {other}")
    return lined_up


def line_up(first: Reading, second: Reading) -> Reading | None:
    """The second reading rearranged as the first is, if they have the same labels. A lone series needs no name."""
    for other in (second, second.transposed()):
        rows = _order(first.categories, other.categories)
        columns = [0] if len(first.series) == len(other.series) == 1 else _order(first.series, other.series)
        if rows and columns:
            values = tuple(tuple(other.values[row][column] for column in columns) for row in rows)
            series = first.series if len(columns) > 1 else other.series
            return replace(other, categories=first.categories, series=series, values=values)
    return None


def _order(ours: Sequence[str], theirs: Sequence[str]) -> list[int]:
    keys, others = list(map(fold, ours)), list(map(fold, theirs))
    return [others.index(key) for key in keys] if sorted(keys) == sorted(others) else []


def _labels(reading: Reading) -> tuple[str, ...]:
    return reading.categories + (reading.series if len(reading.series) > 1 else ())
