"""What to ask about two measures of the same entities."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace

from vqaforge.questions.algebra import (
    At,
    Best,
    Count,
    Extreme,
    Given,
    Place,
    Rounded,
    Series,
    Where,
    gap,
    highest,
    lowest,
    minus,
    per,
    relative_gap,
    share,
)  # fmt: skip
from vqaforge.questions.field import is_name
from vqaforge.questions.patterns.base import Ask, called, exact, how_much, key_of, notable, pattern, roughly, value_of
from vqaforge.questions.relations.base import Quantity
from vqaforge.questions.relations.two_measures import MeasurePair, PartAndWhole, TwoMeasures
from vqaforge.questions.subject import possessive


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
    """Where does the most populous province rank by density?"""
    if (
        r.licence.ratio
        and r.x.entry.highest
        and r.x.is_plain
        and len(r.x.rows) >= 6
        and r.x.entry.compares == "anywhere"
        and not r.licence.ratio.share
    ):
        rates, among = ratio_of(r), f"among the {r.rows.among}" * bool(r.rows.among)
        leader = r.rows.leader(r.x).replace(" listed", "")
        yield Ask(
            Place(rates, At(rates, highest(r.x))),
            f"Where {r.rows.did} {leader} {r.rows.where} rank by {r.licence.ratio_name} {among}?",
        )


@pattern(TwoMeasures, "lookup")
def ratio_of_one(r: TwoMeasures) -> Iterator[Ask]:
    """About what share of its candidates did Labour get elected?"""
    if (ratio := r.licence.ratio) and ratio.one and is_in_plain_units(r) and not r.x.meaning.owner:
        for key in notable(r.x, 3):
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


@pattern(TwoMeasures, "bridge")
def leaders_figure(r: TwoMeasures) -> Iterator[Ask]:
    """How many floors does the tallest building have?"""
    for least in _ends(r) if r.licence.leader and not r.y.is_place and not r.x.is_place else ():
        leader, where = r.rows.leader(r.x, least=least), r.rows.where
        leader, where = (leader, where) if r.rows.is_dated else (f"{leader} {where}", "")
        asked = f"{how_much(r.y, leader, past=r.rows.past)} {where}{r.y.in_scale}?"
        yield Ask(
            At(r.y, Best(r.x, lowest=least)), f"I{r.when[1:]}, {asked[0].lower()}{asked[1:]}" if r.when else asked
        )


@pattern(TwoMeasures, "lookup")
def figure_by_position(r: TwoMeasures) -> Iterator[Ask]:
    """How many goals did the runners-up concede?"""
    if r.licence.leader and r.x.measure == "position" and len(r.x.rows) >= 6:
        places = {"top": lowest(r.x), "second-placed": Best(r.x, lowest=True, nth=2)}
        if not r.rows.among:
            places["bottom"] = highest(r.x)
        for place, row in places.items():
            yield Ask(At(r.y, row), f"{how_much(r.y, f'the {place} {r.rows.noun}')} {r.rows.where}?")


@pattern(TwoMeasures, "bridge")
def leaders_position(r: TwoMeasures) -> Iterator[Ask]:
    """Where did the club with the biggest average crowd finish?"""
    for least in _ends(r) if r.licence.leader and r.y.measure == "position" and len(r.y.rows) >= 6 else ():
        leader = r.rows.leader(r.x, least=least)
        yield Ask(
            At(r.y, Best(r.x, lowest=least)),
            f"What was the league position of {leader} {r.rows.where}?",
            f"Where in the table was {leader} {r.rows.where}?",
        )


@pattern(TwoMeasures, "rank")
def leaders_rank(r: TwoMeasures) -> Iterator[Ask]:
    """Where does the most populous district rank by area?"""
    if r.licence.leader and r.y.entry.highest and r.y.entry.compares == "anywhere" and len(r.x.rows) >= 6:
        leader, among = r.rows.leader(r.x).replace(" listed", ""), f"among the {r.rows.among}" * bool(r.rows.among)
        yield Ask(
            Place(r.y, At(r.y, highest(r.x))),
            f"Where {r.rows.did} {leader} {r.rows.where} rank by {r.y.amount} {among}?",
        )


@pattern(TwoMeasures, "difference")
def best_balance(r: TwoMeasures) -> Iterator[Ask]:
    """Which country had the largest trade surplus?"""
    if (name := r.licence.balance_name) and (_are_teams(r) or not name.endswith("difference")):
        balance, is_signed = minus(r.x, r.y, name=name), name.endswith("difference")
        best = "best" if is_signed else "largest"
        yield Ask(highest(balance, gain=True), f"{r.rows.which} {r.rows.had} the {best} {name} {r.when}?")
        if is_signed:
            yield Ask(lowest(balance, loss=True), f"{r.rows.which} {r.rows.had} the worst {name} {r.when}?")


@pattern(TwoMeasures, "difference")
def balance_of_one(r: TwoMeasures) -> Iterator[Ask]:
    """What was Tarn's goal difference?"""
    if (name := r.licence.balance_name).endswith("difference") and _are_teams(r):
        for key in dict.fromkeys([*(key for key in r.x.rows if str(key) in r.rows.about), *notable(r.x, 1)]):
            balance = exact(At(minus(r.x, r.y, name=name), Given(key)))
            balance.style = replace(balance.style, signed=True)
            team = called(key, r.rows)
            yield Ask(
                balance,
                f"What {r.rows.was} {possessive(team)} {name} {r.rows.where}?",
                f"What {name} {r.rows.did} {team} have {r.rows.where}?",
            )


@pattern(TwoMeasures, "count")
def how_many_ahead(r: TwoMeasures) -> Iterator[Ask]:
    """How many clubs scored more goals than they conceded?"""
    if (
        (balance := r.licence.balance)
        and balance.ahead
        and len(r.x.rows) >= 8
        and (_are_teams(r) or r.x.entry.verb == "have")
    ):
        yield Ask(
            Count(Where(minus(r.x, r.y, name=r.licence.balance_name), ">", Given(0))),
            f"How many {'of the ' * bool(r.rows.among)}{r.rows.nouns} {balance.ahead} {r.rows.where} {r.when}?",
        )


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
        yield Ask(highest(minus(x, y), gain=True), f"{which} did {x.label} beat {y.label} by the most votes {r.when}?")


@pattern(TwoMeasures, "lookup")
def lead_in_one(r: TwoMeasures) -> Iterator[Ask]:
    """By how many votes did Venn beat Marsh in Norland?"""
    for key in notable(r.x) if r.licence.rivals and r.x.measure == "votes" else ():
        x, y = sorted((r.x, r.y), key=lambda one: -value_of(At(one, Given(key))))
        where = r.rows.where.replace("in ", "at ", 1)
        yield Ask(At(minus(x, y), Given(key)), f"By how many votes did {x.label} beat {y.label} in {key} {where}?")


@pattern(TwoMeasures, "count")
def how_many_won(r: TwoMeasures) -> Iterator[Ask]:
    """In how many states did Marsh get more votes than Venn?"""
    if r.licence.rivals and r.x.measure == "votes" and len(r.x.rows) >= 6:
        yield Ask(
            Count(Where(minus(r.y, r.x), ">", Given(0))),
            f"In how many of the {r.rows.nouns} {r.rows.where} did {r.y.label} get more votes than {r.x.label}?",
        )


@pattern(PartAndWhole, "ratio")
def largest_share(r: PartAndWhole) -> Iterator[Ask]:
    """In which county do German speakers make up the largest share of the population?"""
    if (
        r.x.side.source.kind_of(r.rows.noun) not in ("places", None)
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
            yield Ask(best(share(r.x, r.y)), f"{which} {said} {r.when}?")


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
        elif r.x.measure == "goals" and r.y.measure == "points":
            asked = f"of {possessive(name)} points {where} came from goals"
        elif (
            (r.y.meaning.understood or whole == "total")
            and r.y.measure != "medals"
            and (parts := r.x.counted or _as_plural(r.x))
        ):
            asked = f"of the {whole} {where} {'of' if r.x.side.source.kind_of(r.rows.noun) in ('people', 'teams') else 'in'} {name} {'were' if r.rows.past else 'are'} {parts}"
        else:
            return
        yield Ask(roughly(At(share(r.x, r.y), Given(key))), f"Roughly what share {asked} {r.when}?")


@pattern(TwoMeasures, "count")
def how_many_outnumbered(r: TwoMeasures) -> Iterator[Ask]:
    """In how many districts was the Catholic population larger than the Protestant population?"""
    if r.licence.rivals and r.x.measure == "population" and len(r.x.rows) >= 5:
        yield Ask(
            Count(Where(minus(r.y, r.x), ">", Given(0))),
            f"In how many of the {r.rows.nouns} {r.rows.where} {r.rows.was} the {r.y.amount} larger than the {r.x.amount} {r.when}?",
        )


def _as_plural(x: Quantity) -> str:
    """Return an unknown header if it is a plural, such as `Fighters`."""
    return x.label.lower() if re.fullmatch(r"(?:[A-Z][a-z]+ )*[A-Z][a-z]+[^su]s", x.label) else ""


def _are_teams(r: MeasurePair) -> bool:
    """Whether the rows are teams with records of their own, and not one team's opponents or competitions."""
    return r.rows.noun in ("team", "club")


def _ends(r: MeasurePair) -> list[bool]:
    """List the ends of the first measure that have a name, as whether each is the lowest."""
    has_bottom = bool(r.x.entry.lowest) and r.x.is_plain and not r.x.side.excerpt
    return [False] * bool(r.x.entry.highest or not r.x.entry.lowest) + [True] * has_bottom


def top(name: str) -> str:
    """Say `the most goals per game`, or `the highest profit margin`."""
    return f"the most {name.removeprefix('number of ')}" if name.startswith("number of ") else f"the highest {name}"


def _in_tense(words: str, r: MeasurePair) -> str:
    words = words.replace(" its ", " their ") if r.x.side.source.kind_of(r.rows.noun) == "people" else words
    return f"{r.rows.was} {words.removeprefix('is ')}" if words.startswith("is ") else words
