"""A measure beside a column that puts the rows into groups, or tells something else about them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product
from typing import ClassVar

from vqaforge.questions.algebra import Given, Read, Where
from vqaforge.questions.entities import folded
from vqaforge.questions.field import Field, is_name
from vqaforge.questions.relations.base import Quantity, Relation, plural
from vqaforge.questions.relations.divider import Divider
from vqaforge.questions.source import Source
from vqaforge.questions.subject import with_article

# What a reader does not know of a row without the table, as they may know a city's country or a player's club.
_UNKNOWN_OF = {
    "episode": {"director", "writer"},
    "stage": {"winner"},
    "track": {"writer", "producer"},
    "year": {"winner", "driver"},
}
_STARTS = {"lane": "lane", "draw": "draw", "running order": "draw", "r/o": "draw"}
_BUILT = re.compile(r"(?:year )?(built|opened|completed|founded|established)|year")
_NO_COUNTRY = re.compile(r"[A-Z]{2,4}|\w+(?:ish|ian|can|ese)")  # a code or an adjective


@dataclass(frozen=True)
class Detail(Relation):
    """A measure, and a fact about each row, such as who directed it."""

    name: ClassVar[str] = "category-and-measure"
    x: Quantity
    detail: Read  # named by its noun, such as `director`, or by what happened in its year, such as `opened`


@dataclass(frozen=True)
class Start(Relation):
    """Where each competitor finished, and in which lane or turn they started."""

    name: ClassVar[str] = "category-and-measure"
    position: Quantity
    start: Read  # named `lane` or `draw`


@dataclass(frozen=True)
class Group:
    """The rows that have one value in a column."""

    name: str
    size: int
    one: str  # `Tarn driver`, or `town in Norland`
    several: str


@dataclass(frozen=True)
class Grouped(Relation):
    """A measure, and a column whose values gather several rows each."""

    name: ClassVar[str] = "category-and-measure"
    x: Quantity
    category: Read  # named by its noun, such as `region`
    groups: tuple[Group, ...]  # those that can be told from every other, the largest first

    def of(self, group: Group) -> Where:
        return Where(self.x, "=", Given(group.name), self.category)


def within(table: Divider) -> Iterator[Relation]:
    source = table.source
    yield from _starts(table)
    for column in (field for field in source.fields if field is not source.key):
        name, template = _told(source, column), _members_template(source, column)
        for at, x in enumerate(_main_measures(source) if name or template else ()):
            if name and not at and (sides := table.sides(x, column, by=x)):
                yield Detail(sides[2], Quantity(sides[0], x), Read(sides[1], column, name))
            if template and (sides := table.sides(x, column, by=x)) and _leaves_none_out(sides[0].rows, x, column):
                a, b, scope = sides
                if x.meaning and x.meaning.measure in ("points", "wins") and (x.values[-1] or 0) <= 1:  # all who scored
                    scope = replace(scope, among="")
                category = Read(b, column, column.noun or "position")
                if groups := _groups(category, template, source):
                    yield Grouped(scope, Quantity(a, x), category, groups)


def _starts(table: Divider) -> Iterator[Start]:
    source = table.source
    columns = (one for one in source.fields if one.header in _STARTS and one.unique and len(one.numbers) == source.size)
    for start, position in product(columns, source.measuring("position")[:1]):
        if sides := table.sides(position, start):
            yield Start(sides[2], Quantity(sides[0], position), Read(sides[1], start, _STARTS[start.header]))


def _main_measures(source: Source) -> list[Field]:
    """List a table's first amount, its finishing places, and its goals or points. None may be of only a part."""
    plain = [one for one in source.quantities if one.meaning and one.meaning.measure and not one.meaning.owner]
    amounts = [one for one in plain if one.column.role == "measure" and one.column.type != "percent"]
    chosen = [*amounts[:1], *(one for one in source.measuring("position", "goals", "points") if one in plain)]
    return [
        one
        for one in dict.fromkeys(chosen)
        if one.meaning and len(set(source.measuring(one.meaning.measure)) & set(plain)) == 1
    ]


def _told(source: Source, column: Field) -> str:
    if column.noun in _UNKNOWN_OF.get(source.noun, ()):
        return column.noun
    built = _BUILT.fullmatch(column.header) if column.has_periods and column.is_typed else None
    if not built or source.kind_of(source.noun) != "things":
        return ""
    return built[1] or "completed" * (source.noun in ("building", "tower", "bridge"))


def _members_template(source: Source, column: Field) -> str:
    """Return the vocabulary's words for the rows of one group, if the column puts them into groups."""
    vocabulary, kind = source.vocabulary, source.kind_of(source.noun)
    if len(column.counts) < 2 or column.unique or source.size < 4 or (column.column.merged and not source.is_timed):
        return ""
    if kind == "people" and all(str(value).lower() in vocabulary.roles for value in column.counts):
        return "{name}"
    return vocabulary.groups.get("periods" if source.is_timed else kind or "things", {}).get(column.noun, "")


def _leaves_none_out(rows: tuple[int, ...], x: Field, column: Field) -> bool:
    """Whether every row that could count has a group, since one without may belong to any."""
    return all(column.values[row] is not None for row in x.numbers) and bool(rows)


def _groups(category: Read, template: str, source: Source) -> tuple[Group, ...]:
    values = category.field.values
    names = [str(values[row]) for row in category.rows.values()]
    groups = []
    for name in dict.fromkeys(names):
        # `Orla Venn` is also among the producers in `Orla Venn, Ida Marsh`.
        is_distinct = not any(f" {folded(name)} " in f" {folded(other)} " for other in names if other != name)
        is_code = "from" in template and _NO_COUNTRY.fullmatch(name)
        if is_name(name) and is_distinct and not is_code and not re.search(r"[,/&(]", name):
            role = source.vocabulary.roles.get(name.lower()) if template == "{name}" else None
            said = name if template.startswith("{name}") else with_article(name)
            one, several = (
                (role, plural(role))
                if role
                else (template.format(rows=noun, name=said) for noun in (source.noun, plural(source.noun)))
            )
            groups.append(Group(name, names.count(name), one, several))
    return tuple(sorted(groups, key=lambda group: -group.size))
