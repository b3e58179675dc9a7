"""What to ask about one measure of some entities divided by another."""

from __future__ import annotations

from collections.abc import Iterator

from vqaforge.questions.algebra import (
    At,
    Extreme,
    Given,
    Place,
    Rounded,
    Series,
    Where,
    highest,
    lowest,
    per,
    share,
)
from vqaforge.questions.patterns.base import Ask, called, notable, pattern, roughly
from vqaforge.questions.relations.two_measures import MeasurePair, TwoMeasures


def ratio_of(r: MeasurePair) -> Series:
    """The licensed ratio, as a percentage if it is a share of a whole in the same unit."""
    is_share = r.licence.ratio and r.licence.ratio.share and r.x.unit == r.y.unit
    return (share if is_share else per)(r.x, r.y, name=r.licence.ratio_name)


def is_in_plain_units(r: MeasurePair) -> bool:
    """Whether the ratio is a number that needs no unit: a percentage, or one count for each of another."""
    is_share = r.licence.ratio and r.licence.ratio.share
    return r.x.unit == r.y.unit if is_share else not any(one.field.column.scale for one in (r.x, r.y))


@pattern(TwoMeasures, "ratio")
def highest_ratio(r: TwoMeasures) -> Iterator[Ask]:
    """Which county has the highest GDP per person?"""
    if ratio := r.licence.ratio:
        name = r.licence.ratio_name
        yield Ask(
            highest(ratio_of(r)),
            ratio.highest and f"{r.rows.which} {_in_tense(ratio.highest, r)} {r.when}?",
            "" if ratio.highest and "density" not in name else f"{r.rows.which} {r.rows.had} {top(name)} {r.when}?",
        )


@pattern(TwoMeasures, "ratio")
def lowest_ratio(r: TwoMeasures) -> Iterator[Ask]:
    """Which district is the most sparsely populated?"""
    if (ratio := r.licence.ratio) and (ratio.lowest or not (ratio.highest or "number of" in r.licence.ratio_name)):
        said = _in_tense(ratio.lowest, r) or f"{r.rows.had} the lowest {r.licence.ratio_name}"
        yield Ask(lowest(ratio_of(r)), f"{r.rows.which} {said} {r.when}?")


@pattern(TwoMeasures, "rank")
def rank_by_ratio(r: TwoMeasures) -> Iterator[Ask]:
    """Where does the tallest building rank by height per floor?"""
    if (
        r.licence.ratio
        and r.x.entry.highest
        and r.x.is_plain
        and len(r.x.rows) >= 6
        and not (r.x.side.source.is_well_known or r.x.entry.famous)
        and r.x.entry.compares == "anywhere"
        and not r.licence.ratio.share
    ):
        rates, among = ratio_of(r), f"among the {r.rows.among}" * bool(r.rows.among)
        leader = r.rows.leader(r.x).replace(" listed", "")
        yield Ask(
            Place(rates, At(rates, highest(r.x))),
            f"Where {r.rows.did} {leader} {r.rows.where} rank by {r.licence.ratio_name} {among} {r.when}?",
        )


@pattern(TwoMeasures, "lookup")
def ratio_of_one(r: TwoMeasures) -> Iterator[Ask]:
    """About what share of its candidates did Labour get elected?"""
    is_printed = r.rows.are_teams and r.x.measure == "wins"  # as a rule, and a team's total games are common knowledge
    if (ratio := r.licence.ratio) and ratio.one and not is_printed and is_in_plain_units(r) and not r.x.meaning.owner:
        for key in notable(r.x, 4):
            asked = ratio.one.format(called(key, r.rows))
            yield Ask(roughly(At(ratio_of(r), Given(key))), f"{asked} {r.rows.where * r.rows.is_dated} {r.when}?")


@pattern(TwoMeasures, "filtered-extreme")
def most_without(r: TwoMeasures) -> Iterator[Ask]:
    """What was the most votes that a party got without winning a seat?"""
    is_complete = len(r.x.rows) == len(r.y.rows) == r.x.side.source.size
    if (ratio := r.licence.ratio) and ratio.none and is_complete and not r.x.meaning.owner:
        base, count = (r.x, r.y) if r.y.measure == "seats" else (r.y, r.x)
        asked = ratio.none.format(f"{'listed ' * bool(r.rows.among and not base.is_sorted)}{r.rows.noun}")
        if list(count.field.numbers.values()).count(0) >= 2:
            yield Ask(Extreme(Where(base, "=", Given(0), count)), f"{asked} {r.rows.where}?")


@pattern(TwoMeasures, "lookup")
def density_of_one(r: TwoMeasures) -> Iterator[Ask]:
    """About how many people per km² live in Marlow?"""
    unit, unscaled = r.y.field.column.unit, not r.x.field.column.scale and not r.y.field.column.scale
    if r.licence.ratio_name == "population density" and unit in ("km²", "km2", "sq mi") and unscaled:
        for key in notable(r.x, 1):
            live = "lived" if r.rows.past else "live"
            yield Ask(
                Rounded(At(per(r.x, r.y), Given(key)), 0), f"About how many people per {unit} {live} in {key} {r.when}?"
            )


def top(name: str) -> str:
    """Say `the most goals per game`, or `the highest profit margin`."""
    return f"the most {name.removeprefix('number of ')}" if name.startswith("number of ") else f"the highest {name}"


def _in_tense(words: str, r: MeasurePair) -> str:
    words = words.replace(" its ", " their ") if r.x.side.source.kind_of(r.rows.noun) == "people" else words
    return f"{r.rows.was} {words.removeprefix('is ')}" if words.startswith("is ") else words
