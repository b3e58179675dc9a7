"""Dividing one table into two sides, and the relations of a single column: a series over time, and a plain list."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from statistics import median
from typing import ClassVar

from vqaforge.questions.algebra import Side
from vqaforge.questions.field import Field, is_name
from vqaforge.questions.relations.base import Quantity, Relation, Scope, plural, scope_of, side_of, span_of
from vqaforge.questions.source import Source
from vqaforge.questions.subject import Subject
from vqaforge.recipe.sections import Pairing

_LONGEST_PART = 60  # rows that a reader is asked to go through twice
_EXCERPTS = (15, 12, 10, 20)  # rows, the first at which no two are level
_LATEST = 40  # periods
_SHORTEST_SERIES = 8
_FEW = 5  # whole things


@dataclass(frozen=True)
class Divider:
    """Shows one table as two sources, each with the key and its own columns, or leaves it a `single` one."""

    source: Source
    subject: Subject
    pairing: Pairing
    most_rows: int

    def sides(self, *columns: Field, by: Field | None = None) -> tuple[Side, Side, Scope] | None:
        """Take the rows that have all the columns. Of a long table, take the latest or the largest `by` a measure."""
        source = self.source
        if source.key is None or (whole := side_of("a", source, source.key)) is None:
            return None
        rows = [row for row in whole.rows if all(f.values[row] is not None or row in f.unread for f in columns)]
        scope = scope_of(source, self.subject, dated=any(f.meaning and f.meaning.period for f in columns))
        if len(rows) < max(2, 0.5 * source.size):
            return None
        if len(rows) < source.size and not scope.timed:
            scope = replace(scope, among=f"listed {plural(scope.noun)}" * (scope.noun != "game"))
        side = replace(whole, rows=tuple(rows))
        if scope.timed:
            side = _latest(side)
            scope = replace(scope, span=span_of(side.keys))
        elif by and (len(rows) > _LONGEST_PART or _has_small_bases(by)) and (largest := _largest(side, by, scope)):
            side, scope = largest, replace(scope, among=largest.excerpt.removeprefix("the "))
        if len(side.rows) > self.most_rows:
            return None
        if self.pairing == "single":
            return side, side, scope
        return replace(side, divided=True), replace(side, name="b", divided=True), scope


def _latest(side: Side) -> Side:
    if len(side.rows) <= _LONGEST_PART:
        return side
    rows = sorted(sorted(side.rows, key=lambda row: str(side.key.values[row]))[-_LATEST:])
    latest = replace(side, rows=tuple(rows))
    return replace(latest, excerpt=f"the years {span_of(latest.keys)}")


def _has_small_bases(by: Field) -> bool:
    numbers = list(by.numbers.values())
    return len(numbers) > _EXCERPTS[0] and not by.style.decimals and min(numbers) < _FEW < median(numbers)


def _largest(side: Side, by: Field, scope: Scope) -> Side | None:
    """Keep the rows that lead by a measure, unless a cell that could not be read may belong among them."""
    size = Quantity(side, by)
    if by.unread or not size.meaning.understood or size.is_place or size.is_share:
        return None
    named = [row for row in side.rows if is_name(side.key.values[row])]
    ranked = sorted(named, key=lambda row: -by.numbers[row])
    count = next((n for n in _EXCERPTS if n < len(ranked) and by.numbers[ranked[n - 1]] > by.numbers[ranked[n]]), None)
    if count is None:
        return None
    words = replace(scope, among="").leader(size).removeprefix("the ").replace(scope.noun, plural(scope.noun), 1)
    return replace(side, rows=tuple(sorted(ranked[:count])), excerpt=f"the {count} {words}")


@dataclass(frozen=True)
class OneSeries(Relation):
    """One measure over many years. Divided, the earlier years are one source and the later years the other."""

    name: ClassVar[str] = "one-series"
    earlier: Quantity
    later: Quantity  # the same as `earlier` for a single source


@dataclass(frozen=True)
class OneList(Relation):
    """One measure of four or more entities, in a single source."""

    name: ClassVar[str] = "one-list"
    x: Quantity


def within(table: Divider) -> Iterator[Relation]:
    source = table.source
    for column in _headline_measures(source):
        if not (sides := table.sides(column, by=column)):
            continue
        a, b, scope = sides
        if not source.is_timed:
            yield from [OneList(scope, Quantity(a, column))] * (a is b)
        elif len(a.rows) >= _SHORTEST_SERIES and all(isinstance(key, int) for key in a.keys):
            if a is not b:
                in_order = sorted(a.rows, key=lambda row: a.key.numbers[row])
                a, b = _part(a, in_order[: len(in_order) // 2]), _part(b, in_order[len(in_order) // 2 :])
            yield OneSeries(scope, Quantity(a, column), Quantity(b, column))


def _headline_measures(source: Source) -> list[Field]:
    """List the amount that the table is about, which is the first, if it is understood."""
    first = next((field for field in source.quantities if field.column.role == "measure"), None)
    if not first or not first.meaning or not first.meaning.measure or first.column.type in ("percent", "duration"):
        return []
    return [first] * (source.vocabulary.all_measures[first.meaning.measure].compares == "anywhere")


def _part(side: Side, rows: Sequence[int]) -> Side:
    part = replace(side, rows=tuple(sorted(rows)))
    return replace(part, excerpt=f"the years {span_of(part.keys)}")
