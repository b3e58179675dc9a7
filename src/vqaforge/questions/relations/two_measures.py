"""Two measures of the same entities or periods that the vocabulary, or the table's own arithmetic, puts together."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import permutations, product
from typing import ClassVar

from vqaforge.proof.shared_facts import rank_correlation
from vqaforge.questions.algebra import Side
from vqaforge.questions.documents.rates import rate_of
from vqaforge.questions.field import Field
from vqaforge.questions.joins import Join
from vqaforge.questions.relations.base import Quantity, Relation, Scope, plural, sides_of
from vqaforge.questions.relations.divider import Divider
from vqaforge.questions.relations.scope import scope_of, span_of
from vqaforge.questions.rounds import ROUNDS
from vqaforge.questions.source import Source
from vqaforge.questions.subject import Subject
from vqaforge.recipe.vocabulary import Balance, Ratio
from vqaforge.tables.periods import is_one_year

_SHORTEST_AXIS = 5  # periods
_MIRRORED = -0.7  # rank correlation below which one share tells the other
_MOST_COLUMNS = 16


@dataclass(frozen=True)
class Licence:
    """Why it makes sense to bring measure `x` together with measure `y`."""

    ratio: Ratio | None = None  # x divided by y means something,
    ratio_name: str = ""  # and is called this
    balance: Balance | None = None  # x less y means something,
    balance_name: str = ""
    rivals: bool = False  # they are one measure of two parties, such as the votes for each of two candidates
    part: bool = False  # x is a part of y
    leader: bool = False  # a reader would want to know y of the row that leads by x


@dataclass(frozen=True)
class MeasurePair(Relation):
    x: Quantity
    y: Quantity
    licence: Licence

    @property
    def when(self) -> str:
        """The year of the figures, if their headers state it."""
        period = self.x.meaning.period or self.y.meaning.period
        if period in ROUNDS:
            return f"in {period}"
        return f"in {period}" if period and period not in self.rows.where and is_one_year(period) else ""


@dataclass(frozen=True)
class TwoMeasures(MeasurePair):
    name: ClassVar[str] = "two-measures"


@dataclass(frozen=True)
class TimeAxis(MeasurePair):
    name: ClassVar[str] = "time-axis"


@dataclass(frozen=True)
class PartAndWhole(MeasurePair):
    name: ClassVar[str] = "part-and-whole"


def within(table: Divider) -> Iterator[MeasurePair]:
    source = table.source
    for x, y in permutations(source.quantities[:_MOST_COLUMNS], 2):
        licence = _by_table(source, x, y, _by_vocabulary(source, x, y))
        if licence == Licence():
            continue
        # A long list is cut down to its leaders, or to the rows with the largest base.
        by_base = (licence.ratio and licence.ratio.per != "area") or licence.part
        if sides := table.sides(x, y, by=None if licence.rivals else y if by_base and not licence.leader else x):
            yield from _relation(sides[2], sides[0], x, sides[1], y, licence)


def across(join: Join, subject: Subject) -> Iterator[MeasurePair]:
    a, b = join.a, join.b
    if join.a_key is not a.key or join.b_key is not b.key or not join.noun or not (sides := sides_of(join)):
        return
    parts = {source.name.qualifier for source in (a, b)}
    if None in parts or len(parts - {""}) > 1 or len(join.shared) < 0.6 * min(a.size, b.size):
        return
    if a.period and b.period and a.period != b.period:
        return
    scope = scope_of(a, subject, noun=join.noun, part=max(filter(None, parts), default=""))
    scope = replace(scope, table=scope.table * any('"' in part for part in parts if part))  # a caption is only a's
    scope = replace(scope, origin=a.name.origin and a.name.origin.joined(b.name.origin))
    if scope.timed:
        scope = replace(scope, span=span_of(list(join.shared)))
    elif len(join.shared) == a.size == b.size and (a.is_whole or b.is_whole):
        scope = replace(scope, among="")
    else:
        scope = replace(scope, among=f"listed {plural(scope.noun)}")
    for x, y in product(a.quantities, b.quantities):
        # If one table has both measures, it is divided instead.
        assert x.meaning and y.meaning
        both = a.measuring(y.meaning.measure) or b.measuring(x.meaning.measure)
        if not both and (licence := _by_vocabulary(a, x, y)) != Licence():
            yield from _relation(scope, sides[0], x, sides[1], y, licence)


def _relation(scope: Scope, a: Side, x: Field, b: Side, y: Field, licence: Licence) -> Iterator[MeasurePair]:
    kind = PartAndWhole if licence.part else TimeAxis if scope.timed else TwoMeasures
    ours, theirs = Quantity(a, x), Quantity(b, y)
    is_of_one_time = ours.period == theirs.period or not (ours.period and theirs.period)
    if is_of_one_time and (not scope.timed or len(ours.rows.keys() & theirs.rows.keys()) >= _SHORTEST_AXIS):
        yield kind(scope, ours, theirs, licence)


def _by_vocabulary(source: Source, x: Field, y: Field) -> Licence:
    assert x.meaning and y.meaning
    ours, theirs, vocabulary = x.meaning, y.meaning, source.vocabulary
    if ours.period and theirs.period and ours.period != theirs.period:
        return Licence()
    for dated, other in ((ours, theirs), (theirs, ours)):
        # An undated column goes with the latest of several years, unless it never changes.
        periods = [one.meaning.period for one in source.measuring(dated.measure) if one.meaning]
        if dated.period and not other.period and dated.period != max(periods, default=dated.period):
            return Licence()
    if ours.owner != theirs.owner or not ours.measure or not theirs.measure:
        return Licence()
    if ours.owner and any(one.meaning and not one.meaning.owner for one in source.measuring(ours.measure)):
        return Licence()  # a reader asks about the total, and not about one of the cups
    pair = ours.measure, theirs.measure
    plain = (ours.name, theirs.name) == pair  # `Urban population` over `Area` is no density
    name, ratio = next(
        ((name, r) for name, r in vocabulary.ratios.items() if (r.of, r.per) == pair and plain), ("", None)
    )
    balances = ((called, one) for called, one in vocabulary.balances.items() if (one.of, one.less) == pair and plain)
    balance_name, balance = next(balances, ("", None))
    leader = theirs.measure in (vocabulary.all_measures[ours.measure].then or ())
    leader = leader and not (
        ours.measure in ("points", "wins") and source.measuring("position")
    )  # which says it better
    leader = leader and not (source.is_well_known and vocabulary.all_measures[ours.measure].compares == "anywhere")
    if name and ours.owner:
        name = name.replace(" of ", f" of {ours.owner} ", 1) if " of " in name else f"{ours.owner} {name}"
    return Licence(ratio, name, balance, balance_name, leader=leader)


def _by_table(source: Source, x: Field, y: Field, licence: Licence) -> Licence:
    """Add what the table itself shows: that `x` is a part of `y`, or that the two are rivals."""
    assert x.meaning and y.meaning
    if licence.ratio or licence.balance or (x.meaning.period or "") != (y.meaning.period or ""):
        return licence
    if source.name.origin and (rate := rate_of(source, x, y)):
        return replace(licence, ratio=rate[1], ratio_name=rate[0])
    for identity in source.identities:
        is_share = identity.kind == "quotient" and identity.operands == (x, y) and _is_share(identity.result)
        is_minor = x.meaning.measure == "votes" and x not in _largest(
            tuple(one for one in source.measuring("votes") if one is not y)
        )
        if is_share and not is_minor and all(n <= y.numbers.get(row, n) for row, n in x.numbers.items()):
            return replace(licence, part=True)
        if identity.kind == "sum" and identity.result is y and _is_a_total(y) and x in _largest(identity.operands):
            return replace(licence, part=True)
    if [x, y] == _rivals(source, x):
        rows = [(row, row) for row in range(source.size)]
        return replace(licence, rivals=rank_correlation(x.values, y.values, rows) > _MIRRORED or not _is_share(x))
    # Of measures that the vocabulary lacks, the first in a table of years is taken to be what it is about.
    known = x.meaning.measure and y.meaning.measure
    derived = any({x, y} & {one.result} for one in source.identities)
    if source.is_timed and source.noun != "month" and x is source.quantities[0] and not known and not derived:
        return replace(licence, leader=x.column.role == y.column.role == "measure" and y in source.quantities[:4])
    return licence


def _is_a_total(field: Field) -> bool:
    is_points = field.meaning and field.meaning.measure == "points"  # goals and assists
    return bool(is_points or (field.meaning and "total" in field.column.name.lower())) and not _is_share(field)


def _is_share(field: Field) -> bool:
    return field.column.type == "percent"


def _largest(fields: tuple[Field, ...]) -> list[Field]:
    return sorted(fields, key=lambda field: -sum(field.numbers.values()))[: 1 if len(fields) == 2 else 2]


def _rivals(source: Source, x: Field) -> list[Field]:
    """Return the first two columns that hold the measure of `x`, in its unit, for different owners."""
    assert x.meaning
    like = [
        one
        for one in source.quantities
        if one.meaning
        and one.meaning.period == x.meaning.period
        and (one.column.unit, one.column.type, one.column.role) == (x.column.unit, x.column.type, "measure")
    ]
    if x.meaning.owner and x.meaning.measure not in ("", "votes", "vote share", "population", "seats"):
        return []  # passing yards are no rival of rushing yards
    if x.meaning.owner:
        return [one for one in like if one.meaning and one.meaning.owner and one.meaning.name == x.meaning.name][:2]
    # Headers that the vocabulary lacks are rivals if they are percentages, or parts of one total.
    parts = next((one.operands for one in source.identities if one.kind == "sum" and x in one.operands), ())
    unknown = [one for one in like if one.meaning and not one.meaning.understood]
    return [one for one in unknown if one in parts or (_is_share(x) and source.is_timed)][:2]
