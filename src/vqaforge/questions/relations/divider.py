"""Dividing one table into the two sides of a question, and choosing a stated part of a long one."""

from __future__ import annotations

from dataclasses import dataclass, replace
from statistics import median

from vqaforge.questions.algebra import Side
from vqaforge.questions.field import Field, is_name
from vqaforge.questions.relations.base import Quantity, Scope, plural, side_of
from vqaforge.questions.relations.scope import scope_of, span_of
from vqaforge.questions.source import Source
from vqaforge.questions.subject import Subject
from vqaforge.recipe.sections import Pairing

_LONGEST_PART = 60  # rows that a reader is asked to go through twice
_EXCERPTS = (15, 12, 10, 20)  # rows, the first at which no two are level
_LATEST = 40  # periods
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
        names, itself = source.key.values, self.subject.name.removeprefix("the ")
        real = [row for row in whole.rows if not (source.is_timed and self.is_forecast(str(names[row])))]
        if source.kind_of(source.noun) == "places" and source.noun not in ("city", "town", "district", "municipality"):
            real = [row for row in real if names[row] != itself]  # a country among its regions
        rows = [row for row in real if all(f.values[row] is not None or row in f.unread for f in columns)]
        scope = scope_of(source, self.subject, dated=any(f.meaning and f.meaning.period for f in columns))
        if len(rows) < max(2, 0.5 * source.size) or any(
            f.meaning and self.is_forecast(f.meaning.period) for f in columns
        ):
            return None
        is_placed = any(f.meaning and f.meaning.measure == "position" for f in columns)  # the others did not finish
        if len(rows) < source.size and not scope.timed and not is_placed:
            scope = replace(scope, among=f"listed {plural(scope.noun)}")
        side = replace(whole, rows=tuple(rows), left_out=tuple(sorted({*real} - {*rows})))
        if scope.timed:
            side = _latest(side)
            scope = replace(scope, span=span_of(side.keys))
        elif by and (len(rows) > _LONGEST_PART or _has_small_bases(by)) and (largest := _largest(side, by, scope)):
            side, scope = largest, replace(scope, among=largest.excerpt.removeprefix("the "))
        if len(side.rows) > self.most_rows:
            return None
        return *self.halves(side), scope

    def is_forecast(self, period: str) -> bool:
        return period[:4].isdigit() and int(period[:4]) > self.subject.written

    def halves(self, side: Side) -> tuple[Side, Side]:
        """Make both sides of these rows. Of a single source, they are one and the same."""
        if self.pairing == "single":
            return side, side
        return replace(side, divided=True), replace(side, name="b", divided=True)


def _latest(side: Side) -> Side:
    if len(side.rows) <= _LONGEST_PART:
        return side
    rows = sorted(sorted(side.rows, key=lambda row: str(side.key.values[row]))[-_LATEST:])
    latest = replace(side, rows=tuple(rows), left_out=(*side.left_out, *sorted({*side.rows} - {*rows})))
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
