"""Two lists with the same columns under neighbouring headings, such as two divisions or two seasons of a show."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import ClassVar

from vqaforge.questions.joins import Join
from vqaforge.questions.relations.base import Quantity, Relation, plural, side_of, signature
from vqaforge.questions.relations.scope import scope_of
from vqaforge.questions.source import Source
from vqaforge.questions.subject import Subject
from vqaforge.tables.periods import PERIOD

_NEIGHBOURS = 3  # tables apart
_SEVERAL_SEATS = re.compile(r"seats|\([2-9]\)", re.IGNORECASE)
_HEAT = re.compile(r"(heat|semifinal|quarterfinal) \w+", re.IGNORECASE)


@dataclass(frozen=True)
class Siblings(Relation):
    name: ClassVar[str] = "sibling-lists"
    x: Quantity
    y: Quantity
    first: str  # `Group A`, or `2030`
    second: str
    apart: bool  # no entity stands in both
    one_winner: bool = False  # each is an election to one seat


def across(a: Source, b: Source, joins: Sequence[Join], subject: Subject) -> Iterator[Siblings]:
    first, second = a.name.qualifier, b.name.qualifier
    if not first or not second or not a.key or not b.key or not a.noun or a.noun != b.noun or a.is_timed:
        return
    if abs(a.table.index - b.table.index) > _NEIGHBOURS or not _are_of_a_kind(a, b, first, second):
        return
    sides = side_of("a", a, a.key), side_of("b", b, b.key)
    if sides[0] is None or sides[1] is None:
        return
    among = "" if a.is_whole and b.is_whole else f"listed {plural(a.noun)}"
    scope = replace(scope_of(a, replace(subject, may_be_running=False), part=""), among=among, table="")
    if subject.team and a.noun != "player":
        scope = replace(scope, where=subject.when())
    apart = not any(join.a_key is a.key and join.b_key is b.key for join in joins) and not set(a.key.counts) & set(
        b.key.counts
    )
    theirs = {signature(field): field for field in b.quantities}
    for field in a.quantities:
        if (other := theirs.get(signature(field))) and _compare(
            x := Quantity(sides[0], field, first), y := Quantity(sides[1], other, second), first, second
        ):
            yield Siblings(scope, x, y, first, second, apart, _has_one_winner(a) and _has_one_winner(b))


def _are_of_a_kind(a: Source, b: Source, first: str, second: str) -> bool:
    """Whether the two stand at one level under one heading, and go by names of one kind."""
    above = [re.sub(r"\d+", "", " ".join(source.table.section[:1])) for source in (a, b)]
    level = len(a.table.section) == len(b.table.section) and (above[0] == above[1] or len(a.table.section) <= 2)
    captions = {re.sub(r"\d+(?:st|nd|rd|th)?", "", source.table.caption or "") for source in (a, b)}
    level = level and (len(captions) == 1 or not PERIOD.fullmatch(first))  # of one contest in two years
    return level and _form(first) == _form(second) and not re.search('"| of the ', first + second)


def _form(name: str) -> str:
    """Reduce a name to its kind: `Group A` to `Group`, and `the Eastern Conference` to `Conference`."""
    if name.startswith("the "):
        return "" if name.endswith(("East", "West", "North", "South", "Central")) else name.split()[-1].lower()
    return "year" if PERIOD.fullmatch(name) else name.split()[0] * bool(re.search(r" (?:\d+|[A-Z]|[a-z]+)$", name))


def _compare(x: Quantity, y: Quantity, first: str, second: str) -> bool:
    """Whether any value in one list may be compared with any in the other."""
    has_gaps = any(len(one.rows) < len(one.side.rows) for one in (x, y)) and x.measure not in ("time", "average speed")
    if has_gaps or x.meaning.owner or x.meaning.period != y.meaning.period:
        return False
    if x.entry.compares == "over like games":
        games = sorted(max(played) for one in (x, y) if (played := one.side.source.games_played))
        return len(games) == 2 and games[1] <= 1.1 * games[0] and x.side.source.kind_of(x.side.source.noun) == "teams"
    if x.entry.compares == "in one contest":
        heats = [_HEAT.fullmatch(name) for name in (first, second)]
        one_round = heats[0] and heats[1] and heats[0][1] == heats[1][1]
        return (x.measure in ("votes", "average speed") and first[0].isdigit()) or bool(
            one_round and x.side.source.table.section[:-1] == y.side.source.table.section[:-1]
        )
    return x.entry.compares == "anywhere"


def _has_one_winner(source: Source) -> bool:
    parties = [field for field in source.fields if field.noun == "party"]
    label = source.table.caption or ""
    shared = any(count > 1 and name != "Independent" for field in parties for name, count in field.counts.items())
    is_primary = "primary" in label.lower() or "primary" in " ".join(source.table.section).lower()
    return source.noun == "candidate" and (is_primary or not shared) and not _SEVERAL_SEATS.search(label)
