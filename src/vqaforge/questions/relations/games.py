"""A team's log of games, divided into its scores or its crowds and something else about each game."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import ClassVar

from vqaforge.questions.algebra import Read, Series, Side, minus
from vqaforge.questions.field import Field
from vqaforge.questions.relations.base import Quantity, Relation, Scope, side_of
from vqaforge.questions.relations.divider import Divider
from vqaforge.questions.source import Source
from vqaforge.questions.subject import possessive
from vqaforge.tables.games import CONCEDED, GROUND, SCORED

_FEWEST_GAMES = 6
_MOST_UNCOUNTED = 0.15  # of the games, whose attendance is not given
_CLUSTER = 0.3  # of the range of all crowds
_DOES_NOT_COUNT = re.compile(r"exhibition|pre-?season|friendl|trial", re.IGNORECASE)


@dataclass(frozen=True)
class GameLog(Relation):
    name: ClassVar[str] = "game-log"
    team: str  # `the Tarn Otters`
    detail: Read  # named `attendance`, `opponent` or `ground`

    @property
    def whose(self) -> str:
        return possessive(self.team)


@dataclass(frozen=True)
class Scores(GameLog):
    scored: Read
    conceded: Read

    @property
    def margin(self) -> Series:
        """By how much each game was won, which is below zero for a defeat."""
        return minus(self.scored, self.conceded, name="margin")


@dataclass(frozen=True)
class Crowds(GameLog):
    attendance: Quantity


def within(table: Divider) -> Iterator[GameLog]:
    source, subject = table.source, table.subject
    if source.noun != "game" or not subject.team or not source.key or _mixes_competitions(source):
        return
    scored, conceded, ground = (_headed(source, header) for header in (SCORED, CONCEDED, GROUND))
    opponent = next((field for field in source.fields if field.noun == "opponent"), None)
    crowd = next(iter(source.measuring("attendance")), None)
    played = _filled(scored or crowd)
    whole = side_of("a", source, source.key)
    if not whole or not set(played) <= set(whole.rows) or not _FEWEST_GAMES <= len(played) <= table.most_rows:
        return
    counted = [row for row in _filled(crowd) if row in played]
    is_a_cup = "Cup" in source.name.part  # whose rounds show the size of the crowd
    if is_a_cup or len(counted) < (1 - _MOST_UNCOUNTED) * len(played):
        crowd = None
    part = source.name.qualifier or source.name.part
    scope = Scope("game", subject.when("" if '"' in part else part), table=part * ('"' in part))
    a, b = table.halves(replace(whole, rows=tuple(played)))

    def details() -> Iterator[Read]:
        yield from (Read(b, one, name) for one, name in ((opponent, "opponent"), (ground, "ground")) if one)

    def crowds(side: Side) -> list[Quantity]:
        return [Quantity(side if a is b else replace(side, rows=tuple(counted)), crowd)] if crowd else []

    if scored and conceded and not scored.unread:
        for detail in (*crowds(b), *details()):
            yield Scores(scope, subject.team, detail, Read(a, scored, "score"), Read(a, conceded, "opponents' score"))
    for attendance in crowds(a) if counted == played else ():  # or the largest may be the one that is missing
        fitting = (one for one in details() if one.name != "ground" or not _shows_the_ground(attendance, one))
        yield from (Crowds(scope, subject.team, detail, attendance) for detail in fitting)


def _shows_the_ground(attendance: Quantity, ground: Read) -> bool:
    """Whether the home crowds lie so close together, as in a full stadium, that they can be told by their size."""
    every = attendance.field.numbers
    home = [crowd for row, crowd in every.items() if ground.field.values[row] == "Home"]
    return not home or max(home) - min(home) < _CLUSTER * (max(every.values()) - min(every.values()))


def _headed(source: Source, header: str) -> Field | None:
    return next((field for field in source.fields if field.column.name == header), None)


def _filled(field: Field | None) -> list[int]:
    return sorted([*field.numbers, *field.unread]) if field else []


def _mixes_competitions(source: Source) -> bool:
    """Whether the log has games that do not count, or a record that starts again, as it does for the playoffs."""
    if any(_DOES_NOT_COUNT.search(cell.text) for row in source.table.rows for cell in row if len(cell.text) < 40):
        return True
    record = next((field for field in source.fields if field.header.endswith("record")), None)
    wins = [int(match[0]) for cell in (record.cells if record else ()) if (match := re.match(r"\d+", cell.text))]
    return wins != sorted(wins)
