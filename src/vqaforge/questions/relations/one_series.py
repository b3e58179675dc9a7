"""One measure over many years."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import ClassVar

from vqaforge.questions.algebra import Side
from vqaforge.questions.field import Field
from vqaforge.questions.relations.base import BEYOND_PLACES, Quantity, Relation
from vqaforge.questions.relations.divider import Divider
from vqaforge.questions.relations.scope import span_of
from vqaforge.questions.source import Source

_SHORTEST_SERIES = 6


@dataclass(frozen=True)
class OneSeries(Relation):
    """One measure over many years. Divided, the earlier years are one source and the later years the other."""

    name: ClassVar[str] = "one-series"
    earlier: Quantity
    later: Quantity  # the same as `earlier` for a single source


def within(table: Divider) -> Iterator[OneSeries]:
    for column in _headline_measures(table.source) if table.source.is_timed else ():
        if not (sides := table.sides(column)):
            continue
        a, b, scope = sides
        if len(a.rows) >= _SHORTEST_SERIES and all(isinstance(key, int) for key in a.keys) and _is_smooth(column):
            if a is not b:
                in_order = sorted(a.rows, key=lambda row: a.key.numbers[row])
                a, b = _part(a, in_order[: len(in_order) // 2]), _part(b, in_order[len(in_order) // 2 :])
            yield OneSeries(scope, Quantity(a, column), Quantity(b, column))


def _headline_measures(source: Source) -> list[Field]:
    """List the amount that the table is about, which is the first, if it is understood."""
    first = next((field for field in source.quantities if field.column.role == "measure"), None)
    if not first or not first.meaning or first.column.type in ("percent", "duration") or first.meaning.owner:
        return []
    entry = source.vocabulary.all_measures.get(first.meaning.measure)
    is_named = first.meaning.name not in ("figure", "total") and len(source.quantities) <= 2
    is_named = is_named and max(first.numbers.values()) > BEYOND_PLACES
    return [first] * (entry.compares == "anywhere" if entry else is_named)


def _is_smooth(column: Field) -> bool:
    """Whether no value is a small part of both its neighbours, which would show that the rows count other things."""
    numbers = list(column.numbers.values())
    return all(
        3 * middle >= min(before, after)
        for before, middle, after in zip(numbers, numbers[1:], numbers[2:], strict=False)
    )


def _part(side: Side, rows: Sequence[int]) -> Side:
    part = replace(side, rows=tuple(sorted(rows)))
    return replace(part, excerpt=f"the years {span_of(part.keys)}")
