"""What to ask about rival measures, such as two candidates' votes, and about a measure that is a part of another."""

from __future__ import annotations

import re
from collections.abc import Iterator

from vqaforge.questions.algebra import (
    At,
    Count,
    Given,
    Where,
    gap,
    highest,
    lowest,
    minus,
    relative_gap,
    share,
)
from vqaforge.questions.field import is_name
from vqaforge.questions.patterns.base import Ask, called, key_of, notable, pattern, roughly, value_of
from vqaforge.questions.relations.base import Quantity
from vqaforge.questions.relations.two_measures import PartAndWhole, TwoMeasures
from vqaforge.questions.subject import possessive


@pattern(TwoMeasures, "difference")
def closest_contest(r: TwoMeasures) -> Iterator[Ask]:
    """In which state was the vote between Venn and Marsh closest?"""
    if r.licence.rivals and r.x.measure == "votes":
        closest = lowest(relative_gap(r.x, r.y))
        if key_of(closest) == key_of(lowest(gap(r.x, r.y))):  # whichever is meant
            which = r.rows.which.replace("Which", "In which")
            yield Ask(closest, f"{which} was the vote between {r.x.label} and {r.y.label} closest {r.when}?")


@pattern(TwoMeasures, "difference")
def widest_lead(r: TwoMeasures) -> Iterator[Ask]:
    """In which state did Venn beat Marsh by the most votes?"""
    which = r.rows.which.replace("Which", "In which")
    for x, y in ((r.x, r.y), (r.y, r.x)) if r.licence.rivals and r.x.measure == "votes" else ():
        yield Ask(
            highest(minus(x, y, name=f"lead of {x.label}"), gain=True),
            f"{which} did {x.label} beat {y.label} by the most votes {r.when}?",
        )


@pattern(TwoMeasures, "lookup")
def lead_in_one(r: TwoMeasures) -> Iterator[Ask]:
    """By how many votes did Venn beat Marsh in Norland?"""
    for key in notable(r.x) if r.licence.rivals and r.x.measure == "votes" else ():
        x, y = sorted((r.x, r.y), key=lambda one: -value_of(At(one, Given(key))))
        where = r.rows.where.replace("in ", "at ", 1)
        yield Ask(
            At(minus(x, y, name=f"lead of {x.label}"), Given(key)),
            f"By how many votes did {x.label} beat {y.label} in {key} {where}?",
        )


@pattern(TwoMeasures, "count")
def how_many_won(r: TwoMeasures) -> Iterator[Ask]:
    """In how many states did Marsh get more votes than Venn?"""
    if r.licence.rivals and r.x.measure == "votes" and len(r.x.rows) >= 6:
        yield Ask(
            Count(Where(minus(r.y, r.x, name=f"lead of {r.y.label}"), ">", Given(0))),
            f"In how many of the {r.rows.nouns} {r.rows.where} did {r.y.label} get more votes than {r.x.label}?",
        )


@pattern(PartAndWhole, "ratio")
def largest_share(r: PartAndWhole) -> Iterator[Ask]:
    """In which county do German speakers make up the largest share of the population?"""
    if (
        not (r.x.side.source.kind_of(r.rows.noun) == "places" or r.rows.timed)
        or r.y.measure == "medals"
        or not (r.x.counted or r.rows.timed or r.x.meaning.owner or r.y.measure == "population")
    ):
        return
    which, where = r.rows.which.replace("Which", "In which"), r.rows.where * r.rows.timed
    whole = r.y.amount.removeprefix("number of ") if r.y.meaning.understood else "total"
    for best, largest in ((highest, "largest"), (lowest, "smallest")):
        if r.x.measure == "votes":
            said = f"did {r.x.label} win the {largest} share of the vote"
        elif r.x.counted:
            said = (
                f"{r.rows.did.replace('does', 'do')} {r.x.counted} make up the {largest} share of the {whole} {where}"
            )
        else:
            said = f"{r.rows.was} the {r.x.label} share of the {whole} {where} {largest}"
        if is_name(r.x.label) and r.x.label:
            yield Ask(best(share(r.x, r.y, name="share")), f"{which} {said} {r.when}?")


@pattern(PartAndWhole, "lookup")
def share_in_one(r: PartAndWhole) -> Iterator[Ask]:
    """Roughly what share of the vote did Venn win in Norland?"""
    whole = r.y.amount.removeprefix("number of ").removesuffix(" figure")
    for key in [max(r.y.rows)] if r.rows.timed else notable(r.y):
        name, where = called(key, r.rows), r.rows.where * (r.rows.is_dated or r.rows.timed)
        if r.x.measure == "votes" and r.x.meaning.owner:
            asked = f"of the vote did {r.x.label} win in {name} {where}"
        elif r.y.measure == "population" and not r.rows.timed and r.x.label.istitle() and not _as_plural(r.x):
            asked = f"of the population of {name} {r.rows.was} {r.x.label}"
        elif r.y.measure == "points" and r.x.counted and not r.rows.timed:
            asked = f"of {possessive(name)} points {where} came from {r.x.counted}"
        elif (
            (r.y.meaning.understood or whole == "total")
            and r.y.measure != "medals"
            and (parts := r.x.counted or _as_plural(r.x))
        ):
            place = f"{'of' if r.x.side.source.kind_of(r.rows.noun) in ('people', 'teams') else 'in'} {name}"
            asked = f"of the {whole} {where} {place} {'were' if r.rows.past else 'are'} {parts}"
        else:
            return
        yield Ask(roughly(At(share(r.x, r.y, name="share"), Given(key))), f"Roughly what share {asked} {r.when}?")


@pattern(TwoMeasures, "count")
def how_many_outnumbered(r: TwoMeasures) -> Iterator[Ask]:
    """In how many districts was the Catholic population larger than the Protestant population?"""
    if r.licence.rivals and r.x.measure == "population" and len(r.x.rows) >= 5:
        larger = f"{r.rows.was} the {r.y.amount} larger than the {r.x.amount}"
        yield Ask(
            Count(Where(minus(r.y, r.x, name=f"lead of {r.y.label}"), ">", Given(0))),
            f"In how many of the {r.rows.nouns} {r.rows.where} {larger} {r.when}?",
        )


def _as_plural(x: Quantity) -> str:
    """Return an unknown header if it is a plural, such as `Fighters`."""
    return x.label.lower() if re.fullmatch(r"(?:[A-Z][a-z]+ )*[A-Z][a-z]+[^su]s", x.label) else ""
