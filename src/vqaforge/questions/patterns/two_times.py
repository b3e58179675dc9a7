"""What to ask about one measure at two times."""

from __future__ import annotations

import re
from collections.abc import Iterator

from vqaforge.proof.data import Answer
from vqaforge.questions.algebra import At, Best, Count, Given, Rounded, Scalar, Where, growth, highest, lowest
from vqaforge.questions.patterns.base import Ask, called, exact, figure_for, notable, pattern, value_of
from vqaforge.questions.relations.base import BEYOND_PLACES, Quantity
from vqaforge.questions.relations.two_times import TwoTimes
from vqaforge.questions.subject import possessive


def _is_a_level(r: TwoTimes) -> bool:
    """Whether the measure has a name, and is held at one time, as wins and goals are not."""
    x = r.after
    is_named = x.meaning.name not in ("figure", "total")
    return is_named and x.entry.verb == "have" and x.measure not in ("wins", "losses", "draws")


def _is_amount(r: TwoTimes) -> bool:
    """Whether the measure is an amount of something, of which growth in per cent makes sense."""
    x = r.after
    return (
        x.additive
        and not x.is_share
        and x.entry.compares in ("anywhere", "nowhere")
        and _is_a_level(r)
        and min(r.before.field.numbers.values()) >= 0
    )


def _is_unnamed_count(r: TwoTimes) -> bool:
    """Whether only the table's heading says what is counted. Small numbers might be places in a ranking."""
    numbers, is_years = r.after.field.numbers.values(), r.first[0].isdigit()
    return (
        r.after.meaning.name == "figure"
        and not r.after.style.decimals
        and max(numbers) > BEYOND_PLACES
        and is_years
        and bool(r.rows.table)
    )


def _is_time(r: TwoTimes) -> bool:
    return r.after.measure == "time" or r.after.field.column.type == "duration"


def _people(group: Answer, x: Quantity) -> str:
    """Call the members of a language, a faith or an ancestry: `Catholic population`, or `number of Poles`."""
    if x.measure == "speakers":
        return f"number of {group} speakers"
    return f"number of {group}" if re.search(r"[^su]s$", str(group)) else f"{_bare(group)} population"


def _bare(group: Answer) -> str:
    """Drop what a census adds to a group's name, as in `Asian alone (NH)`."""
    return re.sub(r" alone\b| \(.*\)", "", str(group))


def _change(r: TwoTimes, key: Answer) -> tuple[Scalar, bool]:
    """Return by how much one row's value changed, and whether it rose."""
    rose = value_of(At(r.rise, Given(key))) > 0
    return exact(At(r.rise if rose else r.fall, Given(key))), rose


def _both_matter(r: TwoTimes, key: Answer) -> bool:
    """Whether neither of a row's values is so small that the other alone gives the change."""
    values = sorted(value_of(At(one, Given(key))) for one in (r.before, r.after))
    return values[1] <= 5 * values[0]


def _in_what(r: TwoTimes) -> str:
    return (
        "" if r.after.amount == "figure" else f"in {r.after.amount.removeprefix('number of ').removesuffix(' figure')}"
    )


@pattern(TwoTimes, "change")
def fastest_growth(r: TwoTimes) -> Iterator[Ask]:
    """Which district's population grew fastest from 2010 to 2020?"""
    if _is_amount(r) or _is_unnamed_count(r):
        yield Ask(
            highest(growth(r.after, r.before, name="rate of growth"), gain=True),
            f"{r.rows.which} had the fastest percentage growth {_in_what(r)} {r.between}?",
            f"{r.rows.which} grew the most {_in_what(r)} {r.from_to}, in percentage terms?",
        )
        yield Ask(
            lowest(growth(r.after, r.before, name="rate of growth"), loss=True),
            f"{r.rows.which} had the steepest percentage fall {_in_what(r)} {r.between}?",
            f"{r.rows.which} shrank the most {_in_what(r)} {r.from_to}, in percentage terms?",
        )


@pattern(TwoTimes, "change")
def largest_gain(r: TwoTimes) -> Iterator[Ask]:
    """Which district gained the most people between 2010 and 2020?"""
    x, change = r.after, r.rise
    if x.is_share or x.is_place or _is_time(r) or not _is_a_level(r) or not x.meaning.understood:
        return
    for best, gained, rise in (
        (highest(change, gain=True), "gained", "rise"),
        (highest(r.fall, gain=True), "lost", "fall"),
    ):
        if x.counted and not r.rows.origin:  # a ward does not gain complaints
            yield Ask(
                best, *(f"{r.rows.which} {gained} the most {x.counted} {when}?" for when in (r.between, r.from_to))
            )
        else:
            yield Ask(best, f"{r.rows.which} saw the largest absolute {rise} {_in_what(r)} {r.between}?")


@pattern(TwoTimes, "change")
def largest_swing(r: TwoTimes) -> Iterator[Ask]:
    """Which party gained the most vote share between 2026 and 2030?"""
    if r.after.is_share and r.after.meaning.understood:
        change, what = r.rise, r.after.amount
        for best, rose, gain in (
            (highest(change, gain=True), "rise", "gain"),
            (highest(r.fall, gain=True), "fall", "loss"),
        ):
            yield Ask(
                best,
                f"{r.rows.which} saw its {what} {rose} by the most percentage points {r.between}?",
                f"{r.rows.which} had the biggest {gain} in {what} {r.from_to}, in percentage points?",
            )


@pattern(TwoTimes, "change")
def most_places(r: TwoTimes) -> Iterator[Ask]:
    """Which driver gained the most places from the start to the finish?"""
    if r.after.is_place and r.second not in ("the semifinals", "the quarterfinals"):  # whose heats are ranked as one
        gained, where = r.fall, "in the ranking" * (r.after.measure == "ranking")
        yield Ask(
            highest(gained, gain=True),
            f"{r.rows.which} gained the most places {where} {r.from_to}?",
            f"{r.rows.which} climbed the most places {where} {r.between}?",
        )
        if r.same_rows and len(r.after.rows) == r.after.side.source.size:  # or someone who dropped out fell further
            yield Ask(lowest(gained, loss=True), f"{r.rows.which} dropped the most places {where} {r.from_to}?")


@pattern(TwoTimes, "difference")
def places_gained(r: TwoTimes) -> Iterator[Ask]:
    """How many places did Orla Venn gain from the start to the finish?"""
    for key in notable(r.after, 5) if r.after.measure == "position" and r.first == "the start" else ():
        if value_of(gained := At(r.fall, Given(key))) >= 3:
            yield Ask(
                gained,
                f"How many places did {key} gain from the grid to the finish {r.rows.where}?",
                f"How many positions above their grid slot did {key} finish {r.rows.where}?",
            )


@pattern(TwoTimes, "change")
def most_improved(r: TwoTimes) -> Iterator[Ask]:
    """Which swimmer improved the most from the heats to the final?"""
    if _is_time(r):
        yield Ask(
            highest(r.fall, gain=True),
            f"{r.rows.which} improved their time the most {r.from_to}?",
            f"{r.rows.which} cut the most off their time {r.between}?",
        )


@pattern(TwoTimes, "difference")
def time_saved(r: TwoTimes) -> Iterator[Ask]:
    """How many seconds faster was Orla Venn in the final than in the heats?"""
    for key in notable(r.after, 3) if _is_time(r) and r.after.style.decimals and r.second == "the final" else ():
        saved, rose = _change(r, key)
        compared = f"{'slower' if rose else 'faster'} was {key} in {r.second} than in {r.first}"
        yield Ask(saved, f"How many seconds {compared} {r.rows.where.replace('in ', 'of ', 1)}?")


@pattern(TwoTimes, "difference")
def share_change(r: TwoTimes) -> Iterator[Ask]:
    """By how many points did Labour's vote share rise between 2026 and 2030?"""
    for key in notable(r.after) if r.after.is_share and r.after.meaning.understood else ():
        if not _both_matter(r, key):
            continue
        change, rose = _change(r, key)
        whose = f"the {r.after.amount} of {called(key, r.rows)}"
        is_group = r.after.side.source.kind_of(r.rows.noun) == "groups"
        if r.rows.origin:
            whose = figure_for(r.after, key, r.rows)
        elif is_group or (r.rows.noun == "party" and " Party" not in str(key)):
            whose = f"the {_bare(key)} {r.after.amount}".replace(" share of speakers", "-speaking share")
        yield Ask(
            change,
            f"By how many percentage points did {whose} {r.rows.where} {'rise' if rose else 'fall'} {r.between}?",
            f"By how many percentage points did {whose} {r.rows.where} go {'up' if rose else 'down'} {r.from_to}?",
        )


@pattern(TwoTimes, "ratio")
def growth_rate(r: TwoTimes) -> Iterator[Ask]:
    """By about what percentage did Marlow's population grow between 2010 and 2020?"""
    for key in notable(r.after) if _is_amount(r) and r.after.meaning.understood else ():
        rate = At(growth(r.after, r.before, name="rate of growth"), Given(key))
        if 4 <= value_of(rate) <= 300:
            whose = f"{possessive(called(key, r.rows))} {r.after.amount}"
            if r.rows.origin:
                whose = figure_for(r.after, key, r.rows)
            elif r.after.side.source.kind_of(r.rows.noun) == "groups" and r.after.measure == "population":
                whose = f"the {_people(key, r.after)} {r.rows.where}"
            yield Ask(Rounded(rate, 0), f"By about what percentage did {whose} grow {r.between}?")


@pattern(TwoTimes, "change")
def change_of_one(r: TwoTimes) -> Iterator[Ask]:
    """How many people did Marlow gain between 2010 and 2020?"""
    x = r.after
    is_a_group = x.side.source.kind_of(r.rows.noun) == "groups"
    has_words = not is_a_group or x.measure in ("population", "speakers")
    for key in notable(x, 3) if has_words and _is_amount(r) and x.counted and r.first[0].isdigit() else ():
        if not _both_matter(r, key):
            continue
        change, rose = _change(r, key)
        asked = f"How many {x.counted} did {called(key, r.rows)} {'gain' if rose else 'lose'}"
        if r.rows.origin:
            asked = f"By how much did {figure_for(x, key, r.rows)} {'rise' if rose else 'fall'}"
        elif is_a_group:
            asked = f"By how much did the {_people(key, x)} {r.rows.where} {'grow' if rose else 'shrink'}"
        yield Ask(change, f"{asked} {r.between}{x.in_scale}?", f"{asked} {r.from_to}{x.in_scale}?")


@pattern(TwoTimes, "count")
def how_many_fell(r: TwoTimes) -> Iterator[Ask]:
    """How many of the districts lost people between 2010 and 2020?"""
    x = r.after
    if not r.same_rows or len(x.rows) < 6 or not x.meaning.understood or _is_time(r) or not _is_a_level(r):
        return
    if x.is_place:
        better = "finished higher than they started" if r.first == "the start" else f"moved up {r.between}"
        yield Ask(Count(Where(r.fall, ">", Given(0))), f"How many of the {r.rows.nouns} {r.rows.where} {better}?")
    else:
        yield Ask(
            Count(Where(r.fall, ">", Given(0))),
            f"How many of the {r.rows.nouns} {r.rows.where} saw their {x.amount} fall {r.between}?",
            f"How many of the {r.rows.nouns} {r.rows.where} had a lower {x.amount} in {r.second} than in {r.first}?",
        )


@pattern(TwoTimes, "bridge")
def leader_then(r: TwoTimes) -> Iterator[Ask]:
    """Where did the driver who was first in qualifying finish in the race?"""
    if r.after.measure == "position" and not r.first[0].isdigit():
        winner, front = Best(r.after, lowest=True), Best(r.before, lowest=True)
        of = r.rows.where.replace("in ", "of ", 1)
        if r.first == "the start":
            yield Ask(At(r.before, winner), f"From which grid position did the winner {of} start?")
            yield Ask(At(r.after, front), f"Where did the {r.rows.noun} who started on pole finish {r.rows.where}?")
        else:
            yield Ask(At(r.before, winner), f"Where had the eventual winner {of} placed in {r.first}?")
            yield Ask(At(r.after, front), f"Where did the {r.rows.noun} who led {r.first} {of} finish in {r.second}?")
