"""The relations in which one of the page's pictures can be a source, since it shows all that a side needs."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import ClassVar

from vqaforge.questions.algebra import Side
from vqaforge.questions.pictured import PlottedCells
from vqaforge.questions.relations.base import Quantity, Relation, plural, side_of
from vqaforge.questions.relations.one_series import OneSeries
from vqaforge.questions.relations.scope import scope_of, span_of
from vqaforge.questions.relations.two_measures import MeasurePair
from vqaforge.questions.relations.two_times import TwoTimes
from vqaforge.questions.subject import Subject

_SHORTEST_REST, _LONGEST_REST = 3, 12  # rows


@dataclass(frozen=True)
class LeadersAndRest(Relation):
    """A chart of a list's leaders, and the rows of the list that come after them."""

    name: ClassVar[str] = "leaders-and-rest"
    x: Quantity
    rest: Quantity


def shown_by(pictures: Sequence[PlottedCells], relations: Iterable[Relation]) -> Iterator[Relation]:
    """Keep the relations of which each picture shows one side, and nothing of the other."""
    for relation in relations:
        sides = [_side_shown(picture, relation) for picture in pictures]
        shown = {side: picture for side, picture in zip(sides, pictures, strict=True) if side}
        if len(shown) < len(pictures):
            continue
        if any(side.rows != picture.rows for side, picture in shown.items()):
            if len(pictures) == 1 and isinstance(relation, MeasurePair | TwoTimes):
                yield _narrowed(relation, *next(iter(shown.items())))
            continue
        pictured = {side: replace(side, picture=picture.picture.index) for side, picture in shown.items()}
        yield _on_sides(relation, pictured)


def beside_the_next(picture: PlottedCells, subject: Subject) -> Iterator[LeadersAndRest]:
    """Relate a picture of a list's first rows to the rows that follow them."""
    source = picture.source
    if source.is_timed or picture.key is not source.key or not (whole := side_of("b", source, picture.key)):
        return
    scope = scope_of(source, subject)
    if source.period and picture.picture.lookalikes:  # the tables of that year agree, so any of them may be meant
        scope = replace(scope, table="")
    for column in (one for one in picture.errors if one.meaning):
        rest = [row for row in whole.rows if row > max(picture.rows) and row in column.numbers][:_LONGEST_REST]
        least = min(column.numbers[row] for row in picture.rows)
        if len(rest) >= _SHORTEST_REST and all(column.numbers[row] <= least for row in rest):
            after = replace(whole, rows=tuple(rest), divided=True, excerpt=f"the {len(rest)} rows after the chart's")
            yield LeadersAndRest(scope, Quantity(picture.side("a"), column), Quantity(after, column))


def beside_earlier_years(picture: PlottedCells, series: Iterable[OneSeries]) -> Iterator[OneSeries]:
    """Relate a picture of a series' latest years to the years before them."""
    for one in (one for one in series if one.later.field in picture.errors):
        whole = one.later.side
        earlier = replace(whole, rows=tuple(row for row in whole.rows if row not in picture.rows), divided=True)
        later = replace(whole, name="b", rows=picture.rows, picture=picture.picture.index)
        is_a_part = len(earlier.rows) >= _SHORTEST_REST and set(later.rows) < set(whole.rows)
        if is_a_part and max(map(int, earlier.keys)) < min(map(int, later.keys)):
            earlier = replace(earlier, excerpt=f"the years {span_of(earlier.keys)}")
            yield replace(one, earlier=one.earlier.on(earlier), later=one.later.on(later))


def _side_shown(picture: PlottedCells, relation: Relation) -> Side | None:
    """Find the one side whose columns the picture plots, if it plots all of them and has no other rows."""
    reads = relation.reads.values()
    sides = {one.side for one in reads if one.field in picture.errors}
    if len(sides) != 1 or picture.shows_other_rows:
        return None
    side = sides.pop()
    is_whole = all(one.field in picture.errors for one in reads if one.side is side)
    return side if is_whole and side.key is picture.key and set(picture.rows) <= set(side.rows) else None


def _narrowed(relation: Relation, shown: Side, picture: PlottedCells) -> Relation:
    """Cut both sides down to the rows that the picture has, and say so."""
    keys = [shown.values(shown.key)[row] for row in picture.rows]
    scope = relation.rows
    among = f"charted {plural(scope.noun)}"
    scope = replace(scope, span=span_of(keys)) if scope.timed else replace(scope, among=among)

    def cut(side: Side) -> Side:
        rows = tuple(row for row in side.rows if side.values(side.key)[row] in keys)
        return replace(
            side,
            rows=rows,
            left_out=(*side.left_out, *(row for row in side.rows if row not in rows)),
            excerpt=f"the years {scope.span}" if scope.timed else f"the {among}",
            picture=picture.picture.index if side is shown else None,
        )

    return replace(_on_sides(relation, {one.side: cut(one.side) for one in relation.reads.values()}), rows=scope)


def _on_sides(relation: Relation, sides: dict[Side, Side]) -> Relation:
    return replace(relation, **{name: one.on(sides.get(one.side, one.side)) for name, one in relation.reads.items()})  # type: ignore[arg-type]
