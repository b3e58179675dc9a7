"""A chart of shares beside what gives them a meaning: the seats that votes won, or the population that they divide."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar

from vqaforge.questions.algebra import Read
from vqaforge.questions.field import Field
from vqaforge.questions.joins import Join
from vqaforge.questions.relations.base import Quantity, Relation, Scope, side_of, sides_of
from vqaforge.questions.relations.divider import Divider
from vqaforge.questions.source import Source
from vqaforge.questions.subject import Subject

_VOTES = re.compile(r"(?i)(?:popular |total )?votes?(?: share| totals?)?")
_SEATS = re.compile(r"(?i)(?:[a-z]+ )?seats?(?: share| totals?| won)?|(electoral (?:votes?|college))")
_ASIDES = re.compile(r"(?i),? ?\(?(?:in )?\d{4}(?: census| est\.?)?\)?")
_PEOPLE = r"(?:religions?|languages?(?: spoken)?|(?:race and )?ethnicity|ethnic (?:groups|composition)|residents)"
_EVERYONE = ("population", "average population")
_MOST_YEARS = 60  # of a population's table


@dataclass(frozen=True)
class VotesAndSeats(Relation):
    """Each party's share of the vote in one election, and its share of what was won."""

    name: ClassVar[str] = "votes-and-seats"
    votes: Read
    seats: Read
    won: str  # `the seats`, or `the electoral vote`


@dataclass(frozen=True)
class SharesOfPopulation(Relation):
    """The shares of a place's faiths, languages or peoples in one year, and its population over the years."""

    name: ClassVar[str] = "share-and-total"
    shares: Read
    population: Quantity
    year: int


def of_votes_and_seats(join: Join, subject: Subject) -> Iterator[VotesAndSeats]:
    a, b, sides = join.a, join.b, sides_of(join)
    votes, seats, won = _only_share(a), _only_share(b), _SEATS.fullmatch(b.table.caption or "")
    is_one_election = subject.name.endswith("election") and a.name.is_unique and b.name.is_unique
    is_one_election = is_one_election and not (a.name.under or b.name.under)  # or the page has others of those names
    if votes and seats and won and sides and is_one_election and _VOTES.fullmatch(a.table.caption or ""):
        prize = "the electoral vote" if won[1] else "the seats"
        yield VotesAndSeats(
            Scope("candidate" if won[1] else "party", subject.where()),
            Read(sides[0], votes, "share of the popular vote"),
            Read(sides[1], seats, f"share of {prize}"),
            prize,
        )


def of_population(a: Source, b: Source, subject: Subject) -> Iterator[SharesOfPopulation]:
    """Relate shares of all the people of the article's subject, as their caption must say, to its population."""
    shares, place = _only_share(a), re.escape(subject.name.removeprefix("the "))
    caption = _ASIDES.sub("", a.table.caption or "")
    is_of_all = re.fullmatch(rf"(?i){_PEOPLE} (?:in|of) (?:the )?{place}(?: by [a-z]+)?", caption)
    if not (shares and is_of_all and a.key and a.period.isdecimal() and b.key and b.is_timed):
        return
    totals = [one for one in b.quantities if one.meaning and one.meaning.name in _EVERYONE and not one.meaning.owner]
    if len(totals) != 1 or b.name.qualifier != "" or subject.kind != "place":
        return
    ours, theirs = side_of("a", a, a.key), Divider(b, subject, "divided", _MOST_YEARS).sides(totals[0])
    if ours and theirs and not theirs[2].table and int(a.period) in theirs[1].keys:
        kind = "language" if "language" in caption.lower() else "religion" if "religi" in caption.lower() else "people"
        yield SharesOfPopulation(
            Scope(kind, subject.where()), Read(ours, shares, "share"), Quantity(theirs[1], totals[0]), int(a.period)
        )


def _only_share(source: Source) -> Field | None:
    """Return the one series of a chart, if it holds percentages."""
    series = [one for one in source.fields if one.column.plotted]
    return series[0] if len(series) == 1 and series[0].column.type == "percent" else None
