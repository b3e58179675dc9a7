"""One measure of the same entities at two times, or in two rounds."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import ClassVar

from vqaforge.questions.algebra import Series, minus
from vqaforge.questions.field import Field
from vqaforge.questions.joins import Join
from vqaforge.questions.parts import quoted_table
from vqaforge.questions.relations.base import Quantity, Relation, plural, sides_of, signature
from vqaforge.questions.relations.divider import Divider
from vqaforge.questions.relations.scope import scope_of
from vqaforge.questions.rounds import ROUNDS
from vqaforge.questions.source import Source
from vqaforge.questions.subject import Subject
from vqaforge.tables.periods import PERIOD, in_time_order, is_one_year, months_into

_NEIGHBOURS = 2  # tables apart
_START, _FINISH = "the start", "the finish"


@dataclass(frozen=True)
class TwoTimes(Relation):
    name: ClassVar[str] = "two-times"
    before: Quantity
    after: Quantity
    first: str  # `2020`, or `the heats`
    second: str
    same_rows: bool = True  # every entity stands in both

    @property
    def rise(self) -> Series:
        """How much each row's value went up, which is below zero for a fall."""
        return minus(self.after, self.before, name=f"rise in the {self.after.amount}")

    @property
    def fall(self) -> Series:
        """How much each row's value went down. For a place or a time, that is its gain."""
        gain = "gain in places" if self.after.is_place else "gain in time" if self.after.measure == "time" else ""
        return minus(self.before, self.after, name=gain or f"fall in the {self.after.amount}")

    @property
    def between(self) -> str:
        return f"between {self.first} and {self.second}"

    @property
    def from_to(self) -> str:
        return f"from {self.first} to {self.second}"


def within(table: Divider) -> Iterator[TwoTimes]:
    """Relate the columns whose headers differ only by a year, a round or, in a document, a quarter or a month."""
    source = table.source
    if source.is_timed:
        return
    groups: dict[object, dict[str, Field]] = {}
    for field in source.quantities:
        if field.meaning and _order(field.meaning.period) is not None:
            groups.setdefault(signature(field), {})[field.meaning.period] = field
        elif field.meaning and source.name.origin and months_into(period := field.meaning.period):
            groups.setdefault((signature(field), period[0] == "Q", " " in period), {})[period] = field
    spans = []
    for by_period in groups.values():
        times = sorted(by_period, key=lambda period: _order(period) or 0)
        times = in_time_order(times) if months_into(times[0]) else times
        chosen = dict.fromkeys([(times[0], times[-1]), tuple(times[-2:]), tuple(times[:2])] if len(times) > 1 else [])
        spans += [(by_period[first], by_period[second], first, second) for first, second in chosen]
    if (grid := source.measuring("grid position")) and (finish := source.measuring("position")) and _is_a_race(source):
        spans.append((grid[0], finish[0], _START, _FINISH))
    for before, after, first, second in spans:
        if (first in ROUNDS) == (second in ROUNDS) and (sides := table.sides(before, after, by=after)):
            a, b, scope = sides
            if after.meaning and after.meaning.name == "figure":  # only its heading says what it is
                scope = replace(scope, table=scope.table or quoted_table(source.table, source.name.label))
            yield TwoTimes(scope, Quantity(a, before), Quantity(b, after), first, second)


def across(join: Join, subject: Subject) -> Iterator[TwoTimes]:
    """Relate two neighbouring tables whose headings differ only by a year, or name two rounds of one contest."""
    orders = [_order(source.period) for source in (join.a, join.b)]
    if orders[0] is None or orders[1] is None or orders[0] == orders[1] or not join.noun or join.a.is_timed:
        return
    join = join if orders[0] < orders[1] else join.flipped
    earlier, later = join.a, join.b
    if not _one_subject(earlier, later) or not (sides := sides_of(join)):
        return
    if join.noun != "party" and (join.a_key is not earlier.key or join.b_key is not later.key):
        return
    named = [len(set(side.keys)) for side in sides]
    if len(join.shared) < 0.5 * min(named):
        return
    scope = replace(scope_of(later, subject, noun=join.noun, part="", dated=True), table="")
    if later.period in ROUNDS:
        scope = replace(scope, among="" if len(join.shared) == named[1] else f"listed {plural(join.noun)}")
    theirs = {signature(field): field for field in later.quantities}
    for field in earlier.quantities:
        before = Quantity(sides[0], field, earlier.period)
        # Points and votes are given by other rules in another round, and lanes and heats decide a place in the first.
        fits = (
            later.period not in ROUNDS
            or before.field.column.type == "duration"
            or before.measure in ("time", "position")
        )
        if fits and not before.meaning.period and (after := theirs.get(signature(field))):
            same_rows = len(join.shared) == max(named)
            yield TwoTimes(
                scope, before, Quantity(sides[1], after, later.period), earlier.period, later.period, same_rows
            )


def _order(period: str) -> int | None:
    if period in ROUNDS:
        return ROUNDS.index(period)
    return int(period[:4]) if PERIOD.fullmatch(period) and is_one_year(period) else None


def _one_subject(earlier: Source, later: Source) -> bool:
    """Whether the two tables are about the same thing, and each is the only one of its time."""
    if any(source.name.qualifier not in ("", source.period) for source in (earlier, later)):
        return False
    if earlier.period in ROUNDS or later.period in ROUNDS:
        return {earlier.period, later.period} <= {*ROUNDS} and earlier.table.section[:-1] == later.table.section[:-1]
    undated = [
        re.sub(r"\d+|\W", "", " ".join([source.table.caption or "", *source.table.section]).casefold())
        for source in (earlier, later)
    ]
    return undated[0] == undated[1] and abs(earlier.table.index - later.table.index) <= _NEIGHBOURS


def _is_a_race(source: Source) -> bool:
    return source.noun in ("driver", "rider") or any(field.header == "laps" for field in source.fields)
