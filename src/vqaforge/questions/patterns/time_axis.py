"""What to ask about two measures over the same years or months."""

from __future__ import annotations

import re
from collections.abc import Iterator

from vqaforge.questions.algebra import At, Best, Count, Earliest, Given, Where, highest, lowest, minus
from vqaforge.questions.patterns.base import Ask, exact, how_much, key_of, pattern, roughly, value_of
from vqaforge.questions.patterns.ratios import is_in_plain_units, ratio_of, top
from vqaforge.questions.relations.base import Quantity
from vqaforge.questions.relations.two_measures import TimeAxis

_EXPECTED = {"average high": (1, 2, 7), "sunshine": (6, 7)}  # months that are guessed unseen


def _in_order(r: TimeAxis) -> bool:
    return bool(r.rows.span) and all(str(key)[:4].isdigit() for key in r.x.rows)


def _is_a_race(r: TimeAxis) -> bool:
    """Whether one series can be said to overtake the other, as a team's goals do not those against it."""
    keys = r.x.side.key.values
    has_gaps = any(str(min(r.x.rows)) < str(keys[row]) < str(max(r.x.rows)) for row in r.x.side.left_out)
    return _in_order(r) and not has_gaps and (r.licence.rivals or bool(r.licence.balance and r.x.entry.verb == "have"))


def _latest(r: TimeAxis) -> tuple[Given, Quantity, Quantity]:
    """Return the last year that both series have, the one that is larger then, and the other."""
    year = Given(max(r.x.rows.keys() & r.y.rows.keys()))
    x, y = sorted((r.x, r.y), key=lambda one: -value_of(At(one, year)))
    return year, x, y


def _subject(x: Quantity, r: TimeAxis) -> str:
    """Name a series as the subject of a sentence: `births`, `the birth rate`, or a party."""
    if r.licence.rivals:
        return (
            f"the {x.label} {x.meaning.name.replace('votes', 'vote')}"
            if x.meaning.owner
            else f"the {x.label} {'share' if x.is_share else 'figure'}"
        )
    bare = re.sub("^(?:number|level|value) of ", "", x.amount)
    return f"the {bare}" if bare == x.amount else bare


@pattern(TimeAxis, "ratio")
def peak_ratio(r: TimeAxis) -> Iterator[Ask]:
    """In which year was the profit margin highest?"""
    if not r.licence.ratio:
        return
    name, which = r.licence.ratio_name, r.rows.which
    had = r.rows.who and f"{which} did {r.rows.who} have"
    was = (
        ""
        if had and ("number of" in name or r.rows.where.startswith("for "))
        else f"{which} {r.rows.was} the {name} {r.rows.where}"
    )
    yield Ask(highest(ratio_of(r)), had and f"{had} {top(name)}?", was and f"{was} highest?")
    if " of " not in name or r.licence.ratio.share:
        yield Ask(lowest(ratio_of(r)), had and f"{had} the lowest {name}?", was and f"{was} lowest?")


@pattern(TimeAxis, "lookup")
def ratio_in_year(r: TimeAxis) -> Iterator[Ask]:
    """Roughly what was the acceptance rate in 2030?"""
    if (ratio := r.licence.ratio) and _in_order(r) and is_in_plain_units(r) and not r.x.meaning.owner:
        years = sorted(r.x.rows.keys() & r.y.rows.keys())
        asked = f"Roughly what was the {r.licence.ratio_name} {r.rows.where}" * ratio.share
        asked = ratio.one.format(r.rows.who) if ratio.one and r.rows.who else asked
        for year in (years[-1], key_of(highest(r.y)) if r.rows.where.startswith("for ") else years[0]):
            yield Ask(roughly(At(ratio_of(r), Given(year))), asked and f"{asked} in {year}?")


@pattern(TimeAxis, "difference")
def balance_in_year(r: TimeAxis) -> Iterator[Ask]:
    """By how many did births outnumber deaths in 2030?"""
    if r.licence.balance and r.x.counted and not r.licence.balance_name.endswith("difference") and _in_order(r):
        year, x, y = _latest(r)
        asked = f"How many more {x.counted} than {y.counted} were there {r.rows.where} in {year.value}{x.in_scale}?"
        yield Ask(exact(At(minus(x, y), year)), asked)


@pattern(TimeAxis, "lookup")
def daily_range(r: TimeAxis) -> Iterator[Ask]:
    """How far apart are the average high and low in July?"""
    for month in ("January", "July") if r.licence.balance and r.x.measure == "average high" else ():
        yield Ask(
            exact(At(minus(r.x, r.y, name="daily range"), Given(month))),
            f"How far apart are the average high and the average low {r.rows.where} in {month}?",
            f"What is the average daily temperature range {r.rows.where} in {month}?",
        )


@pattern(TimeAxis, "lookup")
def lead_in_year(r: TimeAxis) -> Iterator[Ask]:
    """By how many votes did the Harbour vote exceed the Farm vote in 2030?"""
    if r.licence.rivals and r.x.measure == "votes" and _in_order(r):
        year, x, y = _latest(r)
        asked = f"By how many votes did {_subject(x, r)} {r.rows.where} exceed {_subject(y, r)} in {year.value}?"
        yield Ask(At(minus(x, y), year), asked)


@pattern(TimeAxis, "difference")
def widest_gap(r: TimeAxis) -> Iterator[Ask]:
    """In which month is the gap between average highs and lows widest?"""
    if (name := r.licence.balance_name) and (r.rows.who or r.x.entry.verb == "have" or not r.rows.where):
        is_gap = name.startswith("gap")
        most = "widest" if is_gap else "best" if name.endswith("difference") else "largest"
        yield Ask(
            highest(minus(r.x, r.y, name=name), gain=True),
            f"{r.rows.which} {r.rows.was} the {name} {r.rows.where} {most}?",
        )
        if is_gap:
            yield Ask(
                lowest(minus(r.x, r.y, name=name)), f"{r.rows.which} {r.rows.was} the {name} {r.rows.where} narrowest?"
            )
    for x, y in ((r.x, r.y), (r.y, r.x)) if r.licence.rivals else ():
        yield Ask(
            highest(minus(x, y), gain=True),
            f"{r.rows.which} was {_subject(x, r)} {r.rows.where} furthest ahead of {_subject(y, r)}?",
        )


@pattern(TimeAxis, "threshold")
def first_overtaken(r: TimeAxis) -> Iterator[Ask]:
    """In which year did deaths first outnumber births?"""
    for x, y in ((r.x, r.y), (r.y, r.x)) if _is_a_race(r) else ():
        exceed = "outnumber" if x.counted and not r.licence.rivals else "exceed"
        yield Ask(
            Earliest(Where(minus(x, y), ">", Given(0))),
            f"{r.rows.which} did {_subject(x, r)} {r.rows.where} first {exceed} {_subject(y, r)}?",
            f"{r.rows.which} did {_subject(x, r)} {r.rows.where} overtake {_subject(y, r)} for the first time?",
        )


@pattern(TimeAxis, "count")
def years_ahead(r: TimeAxis) -> Iterator[Ask]:
    """In how many years did deaths outnumber births?"""
    if _is_a_race(r):
        years = [int(str(key)[:4]) for key in r.x.rows]
        listed = "listed " * (max(years) - min(years) >= len(years))
        exceed = f"{_subject(r.y, r)} {r.rows.where} exceed {_subject(r.x, r)}"
        yield Ask(
            Count(Where(minus(r.y, r.x), ">", Given(0))),
            f"In how many of the {listed}{r.rows.nouns} {r.rows.span} did {exceed}?",
        )


@pattern(TimeAxis, "bridge")
def weather_of_month(r: TimeAxis) -> Iterator[Ask]:
    """How much rain falls in the hottest month?"""
    ends = ((False, r.x.entry.highest), (True, r.x.entry.lowest)) if r.licence.leader and r.rows.noun == "month" else ()
    follows_the_seasons = "°" in (r.y.field.column.unit or "")  # so that the month alone all but tells it
    for least, template in (end for end in ends if end[1] and not follows_the_seasons):
        month, best = template.format("month"), Best(r.x, lowest=least)
        if r.x.rows[key_of(best)] + 1 in _EXPECTED.get(r.x.measure, ()):
            continue
        when = (
            f"in the {month} {r.rows.where}" if not r.rows.where else f"in {r.rows.where.removeprefix('in ')}'s {month}"
        )
        if r.y.measure in ("precipitation", "rainfall"):
            what = "rain" if r.y.measure == "rainfall" else "precipitation"
            yield Ask(
                At(r.y, best), f"How much {what} falls on average {when}?", f"What is the average {r.y.amount} {when}?"
            )
        elif r.y.counted:
            yield Ask(At(r.y, best), f"How many {r.y.counted} are there on average {when}?")
        else:
            yield Ask(At(r.y, best), f"What is the {r.y.amount}{' temperature' * ('high' in r.y.amount)} {when}?")


@pattern(TimeAxis, "bridge")
def at_the_peak(r: TimeAxis) -> Iterator[Ask]:
    """What was the profit in the year when revenue peaked?"""
    if (
        r.licence.leader
        and _in_order(r)
        and not r.y.is_place
        and not r.x.is_place
        and all(one.is_plain or (one.measure and r.rows.who) for one in (r.x, r.y))
    ):
        peak = highest(r.x)
        if key_of(peak) not in (min(r.x.rows), max(r.x.rows)):  # an end is anyone's first guess
            asked = how_much(r.y, r.rows.who) if r.rows.who else f"What was the {r.y.amount} {r.rows.where}"
            if not r.rows.who and (r.y.entry.verb != "have" or r.rows.where.startswith("for ")):  # whose goals?
                return
            then = f"the {r.rows.noun} with {r.x.most()}"
            if r.x.counted and r.rows.where.startswith("for "):
                then = f"their best {r.rows.noun} for {r.x.things}"
            yield Ask(
                At(r.y, peak),
                f"{asked} in {then}{r.y.in_scale}?",
                "" if r.rows.who else f"{asked} in the {r.rows.noun} when the {r.x.amount} peaked{r.y.in_scale}?",
            )
