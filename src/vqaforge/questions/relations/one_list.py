"""One measure of four or more entities. Divided, the list is cut in two by the alphabet."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import ClassVar

from vqaforge.questions.algebra import Both, Series, Side
from vqaforge.questions.entities import folded
from vqaforge.questions.field import Field, is_name
from vqaforge.questions.relations.base import Quantity, Relation
from vqaforge.questions.relations.divider import Divider
from vqaforge.questions.source import Source

_SHORTEST_PART = 2  # rows
_MOST_LETTERS = 3  # that it takes to say where a list is cut
_IN_ORDER_BY_CHANCE = 4  # rows
_WHOLE = 103  # per cent, with some room for rounding


@dataclass(frozen=True)
class OneList(Relation):
    name: ClassVar[str] = "one-list"
    x: Quantity
    rest: Quantity  # the same as `x` for a single source

    @property
    def is_divided(self) -> bool:
        return self.x.side is not self.rest.side

    @property
    def every(self) -> Series:
        return Both(self.x, self.rest) if self.is_divided else self.x


@dataclass(frozen=True)
class WholeList(OneList):
    """A list that lacks no row. Divided, its highest value is in one part and its lowest in the other."""


def within(table: Divider) -> Iterator[OneList]:
    source = table.source
    if source.noun == "month":
        yield from _halves_of_the_year(table)
    column = _ranking_measure(source) if source.key and source.key.has_names and not source.is_timed else None
    is_known = source.kind_of(source.noun) or source.noun == "stage"
    if column is None or not is_known or _overlaps(source) or not (sides := table.sides(column, by=column)):
        return
    a, b, scope = sides
    # The stadiums from 50,000 to 60,000 have no leader, and some of a league's teams may lack theirs.
    if any(map(str.isdigit, scope.table)) or (
        scope.are_teams and scope.among and not source.measuring("position", "ranking")
    ):
        return
    if any(min(one.numbers.values()) > 2 for one in source.fields if one.column.role == "rank" and one.numbers):
        return  # an excerpt from the middle of a ranking
    is_time = Quantity(a, column).measure == "time"
    ranked = sorted(set(a.rows) & column.numbers.keys(), key=column.numbers.__getitem__, reverse=not is_time)
    if len(ranked) < 2 * _SHORTEST_PART or not all(is_name(a.key.values[row]) for row in ranked[:3]):
        return
    is_whole = not scope.among and len(ranked) == source.size
    for kind, ends in ((OneList, ranked[:3]), (WholeList, [ranked[0], ranked[-1]]))[: 1 + is_whole]:
        if a is b:
            yield kind(scope, Quantity(a, column), Quantity(a, column))
        elif parts := _cut(a, b, ends):
            yield kind(scope, Quantity(parts[0], column), Quantity(parts[1], column))


def _halves_of_the_year(table: Divider) -> Iterator[WholeList]:
    for column in table.source.measuring("precipitation", "rainfall", "mean temperature", "sunshine"):
        if len(column.numbers) == 12 and (sides := table.sides(column)):
            a, b, scope = sides
            ends = (end(column.numbers, key=column.numbers.__getitem__) for end in (max, min))
            if a is not b:
                a, b = (
                    replace(a, rows=a.rows[:6], excerpt="January to June"),
                    replace(b, rows=b.rows[6:], excerpt="July to December"),
                )
            if a is b or len({row in a.rows for row in ends}) == 2:
                yield WholeList(scope, Quantity(a, column), Quantity(b, column))


def _ranking_measure(source: Source) -> Field | None:
    """Find the measure by which a table is sorted, or else its first, if that is one to rank things by."""
    amounts = [
        one for one in source.quantities if one.column.role == "measure" and one.meaning and not one.meaning.owner
    ]
    amounts = [
        one for one in amounts if one.meaning and not re.search("conceded|losses|draws", one.meaning.measure)
    ]  # in which nobody leads
    dates = sorted({one.meaning.period for one in amounts if one.meaning})
    amounts = [one for one in amounts if one.meaning and one.meaning.period in ("", *dates[-1:])]
    known = [(one, source.vocabulary.all_measures.get(one.meaning.measure)) for one in amounts if one.meaning]
    in_order = [
        one
        for one, entry in known
        if one.meaning and (one.meaning.counted or (entry and entry.highest)) and _is_in_order(one)
    ]
    if points := [one for one in in_order if one in source.measuring("points")]:
        return points[0]
    first = [one for one, entry in known[:1] if entry and entry.compares == "anywhere"]
    is_a_mix = source.kind_of(source.noun) == "groups" or source.is_whole or source.measuring("market share")
    # Beside other columns of percentages, it would be open which of them a question means.
    per_cent = [one for one in source.fields if one.column.type == "percent"]
    shares = amounts if is_a_mix and len(per_cent) == 1 and amounts == per_cent else []
    return next(iter([*in_order, *first, *(one for one in source.measuring("votes") if one in amounts), *shares]), None)


def _overlaps(source: Source) -> bool:
    """Whether the table's shares pass 100, which shows that some rows lie within others, or are of another kind."""
    shares = (
        one for one in source.fields if one.column.type == "percent" and min(one.numbers.values(), default=-1) >= 0
    )
    return source.kind_of(source.noun) == "groups" and any(sum(one.numbers.values()) > _WHOLE for one in shares)


def _is_in_order(column: Field) -> bool:
    """Whether it falls from its first row on, or rises if it is a time. A remainder may come last."""
    numbers = list(column.numbers.values())
    numbers = numbers[: max(len(numbers) - 1, _IN_ORDER_BY_CHANCE + 1)]
    return numbers == sorted(numbers, reverse=not (column.meaning and column.meaning.measure == "time"))


def _cut(a: Side, b: Side, ends: Sequence[int]) -> tuple[Side, Side] | None:
    """Part the rows by the alphabet, as near the middle as leaves the first two of the `ends` on different sides.

    A third goes with the second if it can, since beside the first it would stand in for the second.
    """
    names = {row: folded(str(a.key.values[row])) for row in a.rows}
    rows = sorted(names, key=names.__getitem__)
    first, last = sorted(map(rows.index, ends[:2]))
    shortest = max(_SHORTEST_PART, len(rows) // 5)
    cuts = range(max(first + 1, shortest), min(last, len(rows) - shortest) + 1)

    def letters(at: int) -> int:
        before, after = names[rows[at - 1]], names[rows[at]]
        return next((count for count in range(1, len(after) + 1) if before[:count] != after[:count]), len(after) + 1)

    def flaws(at: int) -> tuple[int, ...]:
        is_with_the_first = (rows.index(ends[-1]) < at) == (rows.index(ends[0]) < at)
        return is_with_the_first, letters(at), abs(2 * at - len(rows))

    if (at := min((at for at in cuts if letters(at) <= _MOST_LETTERS), key=flaws, default=None)) is None:
        return None
    before, after = (names[row][: letters(at)].capitalize() for row in rows[at - 1 : at + 1])
    return _part(a, rows[:at], f"names up to {before}"), _part(b, rows[at:], f"names from {after}")


def _part(side: Side, rows: Sequence[int], names: str) -> Side:
    return replace(side, rows=tuple(sorted(rows)), excerpt=", ".join(filter(None, (side.excerpt, names))))
