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
from vqaforge.questions.joins import Join
from vqaforge.questions.relations.base import Quantity, Relation, Scope, plural, sides_of
from vqaforge.questions.relations.divider import Divider
from vqaforge.questions.relations.scope import scope_of
from vqaforge.questions.source import Source
from vqaforge.questions.subject import Subject

# What a reader does not know of a row without the table, as they may know a city's country or a player's club.
_UNKNOWN_OF = {
    "episode": {"director", "writer"},
    "stage": {"winner"},
    "track": {"writer", "producer"},
    "year": {"winner", "driver"},
}
_STARTS = ("draw", "running order", "r/o")
_NAMED_LIKE_TOWNS = ("canton", "district", "province", "region", "state", "voivodeship", "county")
_BUILT = re.compile(r"(?:year )?(built|opened|completed)|year")


@dataclass(frozen=True)
class Detail(Relation):
    """A measure, and a fact about each row, such as who directed it."""

    name: ClassVar[str] = "category-and-measure"
    x: Quantity
    detail: Read  # named by its noun, such as `director`, or by what happened in its year, such as `opened`


@dataclass(frozen=True)
class Start(Relation):
    """Where each competitor finished, and in which turn they started."""

    name: ClassVar[str] = "category-and-measure"
    position: Quantity
    draw: Read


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
                category = Read(b, column, column.noun or "position")
                names = [str(column.values[row]) for row in b.rows if row in x.numbers]
                if groups := _groups(names, category.name, template, source):
                    yield Grouped(_scope(scope, x), Quantity(a, x), category, groups)


def across(join: Join, subject: Subject) -> Iterator[Grouped]:
    """Group the rows of one table by a column of another, such as the drivers in the standings by their teams."""
    a, b = join.a, join.b
    if join.a_key is not a.key or join.b_key is not b.key or a.is_timed or not a.noun or not (sides := sides_of(join)):
        return
    if a.name.qualifier is None or b.name.qualifier not in ("", a.name.qualifier):
        return
    for column, x in product(b.fields, _main_measures(a)):
        template, measure = _members_template(b, column), Quantity(sides[0], x)
        category = Read(sides[1], column, column.noun or "position")
        counting = {key for key, row in measure.rows.items() if x.numbers[row]}
        is_told = any(one.header == column.header or (one.noun and one.noun == column.noun) for one in a.fields)
        if template and not is_told and counting <= category.rows.keys():
            names = [str(column.values[row]) for key, row in category.rows.items() if key in measure.rows]
            if groups := _groups(names, category.name, template, a):
                yield Grouped(_scope(scope_of(a, subject), x), measure, category, groups)


def _scope(scope: Scope, x: Field) -> Scope:
    """Take a list to be whole if its points run out, since all who scored are then in it."""
    has_run_out = x.meaning and x.meaning.measure in ("points", "wins") and float(x.values[-1] or 0) <= 1
    return replace(scope, among="") if has_run_out else scope


def _starts(table: Divider) -> Iterator[Start]:
    source = table.source
    columns = (one for one in source.fields if one.header in _STARTS and one.unique and len(one.numbers) == source.size)
    for start, position in product(columns, source.measuring("position")[:1]):
        if sides := table.sides(position, start):
            yield Start(sides[2], Quantity(sides[0], position), Read(sides[1], start, "draw"))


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
    return (built[1] or "completed") if built and source.noun in ("building", "tower", "bridge", "dam") else ""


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


def _groups(names: list[str], kind: str, template: str, source: Source) -> tuple[Group, ...]:
    """Gather rows by their `names`, which are of one `kind`, such as `region`."""
    groups = []
    for name in dict.fromkeys(names):
        # `Orla Venn` is also among the producers in `Orla Venn, Ida Marsh`.
        is_distinct = not any(f" {folded(name)} " in f" {folded(other)} " for other in names if other != name)
        if is_name(name) and is_distinct and not re.search(r"[,/&(]", name):
            role = source.vocabulary.roles.get(name.lower()) if template == "{name}" else None
            is_bare = kind not in name.lower() and " in " in template  # `Marlow` is also a town
            said = f"the {kind} of {name}" if is_bare and kind in _NAMED_LIKE_TOWNS else name
            one, several = (
                (role, plural(role))
                if role
                else (template.format(rows=noun, name=said) for noun in (source.noun, plural(source.noun)))
            )
            groups.append(Group(name, names.count(name), one, several))
    return tuple(sorted(groups, key=lambda group: -group.size))
