"""Rows that belong to the entities of another table: players to clubs, towns to regions, games to opponents."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import ClassVar

from vqaforge.questions.algebra import Read
from vqaforge.questions.joins import Join
from vqaforge.questions.relations.base import Quantity, Relation, side_of
from vqaforge.questions.relations.scope import scope_of
from vqaforge.questions.subject import Subject


@dataclass(frozen=True)
class Members(Relation):
    """Each row belongs to a group, such as a player to a club, and another table is about those groups."""

    name: ClassVar[str] = "part-and-whole"
    x: Quantity  # of the members
    group: Read  # each member's
    y: Quantity  # of the groups
    is_part: bool  # x is a part of y; otherwise y is the group's position in its league


@dataclass(frozen=True)
class Events(Relation):
    """A team's games, and the league table in which its opponents stand."""

    name: ClassVar[str] = "events-and-entities"
    opponent: Read
    position: Quantity
    attendance: Quantity | None
    result: Read | None  # begins with W for a win


def across(join: Join, subject: Subject) -> Iterator[Relation]:
    members, groups = join.a, join.b
    if members.key is None or join.a_key is members.key or join.b_key is not groups.key or not members.noun:
        return
    parts = {source.name.qualifier for source in (members, groups)}
    a, b = side_of("a", members, members.key), side_of("b", groups, join.b_key, join.b_names)
    if a is None or b is None or None in parts or len(parts - {""}) > 1 or not join.noun or members.is_timed:
        return
    a = replace(a, spellings={**a.spellings, join.a_key: join.a_names})
    scope = scope_of(members, subject, part=max(filter(None, parts), default=""))
    if join.noun in ("team", "club") and members.noun != "game":  # their table says how far the season had got
        scope = replace(scope, where=scope_of(groups, subject).where)
    group, positions = Read(a, join.a_key, join.noun), groups.measuring("position")[:1]
    covered = sum(name in join.shared for name in join.a_names) / members.size
    if members.noun == "game":
        crowds = [Quantity(a, one) for one in members.measuring("attendance")]
        results = [Read(a, one, "result") for one in members.fields if _holds_results(one.values)]
        if positions and groups.is_whole and covered == 1:
            yield Events(scope, group, Quantity(b, positions[0]), next(iter(crowds), None), next(iter(results), None))
        return
    kinds = members.kind_of(members.noun), members.kind_of(join.noun)
    if covered < 0.7 or kinds not in (("people", "teams"), ("places", "places")):
        return
    for column in [one for one in members.quantities if one.column.role == "measure"][:1]:
        x = Quantity(a, column)
        wholes = groups.measuring(*x.entry.part_of)
        for whole in wholes if x.period else wholes[:1] * (len(wholes) == 1):  # or it is open which year is meant
            y = Quantity(b, whole)
            if x.unit == y.unit and (x.period == y.period or not (x.period and y.period)) and not y.meaning.owner:
                yield Members(scope, x, group, y, is_part=True)
        if positions and x.entry.then is not None and groups.is_whole:
            yield Members(scope, x, group, Quantity(b, positions[0]), is_part=False)


def _holds_results(values: list[object] | list[str | int | float | None]) -> bool:
    marks = {str(value).split()[0] for value in values}
    return {"W", "L"} <= marks <= {"W", "L", "D", "T"} or {"Won", "Lost"} <= marks <= {"Won", "Lost", "Drew", "Drawn"}
