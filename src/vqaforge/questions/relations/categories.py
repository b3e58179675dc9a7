"""A measure beside a column that puts the rows into groups, or tells something else about them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar

from vqaforge.questions.algebra import Read
from vqaforge.questions.field import Field, is_name
from vqaforge.questions.relations.base import Quantity, Relation
from vqaforge.questions.relations.one_source import Divider
from vqaforge.questions.source import Source

# What a reader does not know of a row without the table, as they may know a city's country or a player's club.
_UNKNOWN_OF = {
    "game": {"opponent"},
    "episode": {"director", "writer"},
    "stage": {"winner"},
    "track": {"writer"},
    "year": {"winner", "driver"},
}
_GROUPS = frozenset(
    {"region", "county", "province", "district", "state", "canton", "voivodeship", "industry", "sector"}
)
_BUILT = re.compile(r"(?:year )?(built|opened|completed|founded|established)|year")


@dataclass(frozen=True)
class Category(Relation):
    name: ClassVar[str] = "category-and-measure"
    x: Quantity
    category: Read  # named by its noun, such as `region`, or by what happened in its year, such as `opened`
    groups: bool  # its values are few, and gather several rows each


def within(table: Divider) -> Iterator[Category]:
    source = table.source
    measures = [field for field in source.quantities if field.column.role == "measure"]
    for column in source.fields:
        name, groups = _told(source, column), _are_groups(source, column)
        for x in measures[:1] if column is not source.key and (name or groups) else ():
            if (sides := table.sides(x, column, by=None if groups else x)) and x.meaning and x.meaning.measure:
                a, b, scope = sides
                yield Category(scope, Quantity(a, x), Read(b, column, name or column.noun), groups)


def _told(source: Source, column: Field) -> str:
    if column.noun in _UNKNOWN_OF.get(source.noun, ()):
        return column.noun
    built = _BUILT.fullmatch(column.header) if column.has_periods and column.is_typed else None
    if not built or source.kind_of(source.noun) != "things":
        return ""
    return built[1] or "completed" * (source.noun in ("building", "tower", "bridge"))


def _are_groups(source: Source, column: Field) -> bool:
    sizes = sorted(column.counts.values())
    known = column.noun in _GROUPS and all(map(is_name, column.counts)) and column.counts.total() == source.size
    return (
        known
        and source.kind_of(source.noun) != "teams"
        and 2 <= len(sizes) <= 12
        and sizes[-2] > 1
        and not column.column.merged
    )
