"""How two sources are related. A relation is recognised first, and patterns then ask only what it licenses."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from vqaforge.questions.joins import Join
from vqaforge.questions.relations import (
    categories,
    games,
    members,
    one_list,
    one_series,
    siblings,
    two_measures,
    two_times,
)
from vqaforge.questions.relations.base import Relation
from vqaforge.questions.relations.divider import Divider
from vqaforge.questions.source import Source
from vqaforge.questions.subject import Subject
from vqaforge.recipe.sections import Pairing
from vqaforge.tables.periods import PERIOD


def relations_between(a: Source, b: Source, joins: Sequence[Join], subject: Subject) -> Iterator[Relation]:
    """Find the relations between two different sources of an article."""
    if a.is_avoided or b.is_avoided:
        return
    for join in (one for one in joins[:3] if one.is_unambiguous):
        yield from two_times.across(join, subject)
        for side in (join, join.flipped):
            yield from two_measures.across(side, subject)
            yield from members.across(side, subject)
            yield from categories.across(side, subject)
    yield from siblings.across(a, b, joins, subject)


def relations_within(source: Source, subject: Subject, pairing: Pairing, most_rows: int) -> Iterator[Relation]:
    """Find the relations between the parts of one table, which is shown `divided` or as a `single` source."""
    if source.key is None or not source.noun or source.name.qualifier is None or source.is_avoided:
        return
    is_of_another_year = (
        subject.team and PERIOD.fullmatch(source.period) and source.period[:4] < subject.name.removeprefix("the ")[:4]
    )
    if source.noun == "opponent" or is_of_another_year:  # either would be taken for something that it is not
        return
    table = Divider(source, subject, pairing, most_rows)
    for module in (two_times, two_measures, games, categories, one_series, one_list):
        yield from module.within(table)
