"""What to ask about two measures of the same entities."""

from __future__ import annotations

from collections.abc import Iterator

from vqaforge.questions.algebra import (
    At,
    Best,
    Count,
    Given,
    Place,
    Rounded,
    Series,
    Trace,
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
from vqaforge.questions.patterns.base import Ask, called, how_much, notable, pattern
from vqaforge.questions.relations.two_measures import MeasurePair, PartAndWhole, TwoMeasures


def ratio_of(r: MeasurePair) -> Series:
    """The licensed ratio, as a percentage if it is a share of a whole in the same unit."""
    is_share = r.licence.ratio and r.licence.ratio.share and r.x.unit == r.y.unit
    return share(r.x, r.y) if is_share else per(r.x, r.y)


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
    if r.licence.ratio and r.x.entry.highest and r.x.is_plain and len(r.x.rows) >= 6 and not r.licence.ratio.share:
        rates, among = ratio_of(r), f"among the {r.rows.among}" * bool(r.rows.among)
        leader = r.rows.leader(r.x).replace(" listed", "")
        yield Ask(
            Place(rates, At(rates, highest(r.x))),
            f"Where {r.rows.did} {leader} {r.rows.where} rank by {r.licence.ratio_name} {among}?",
        )


@pattern(TwoMeasures, "lookup")
def share_of_one(r: TwoMeasures) -> Iterator[Ask]:
    """About what share of its candidates did Labour get elected?"""
    if (ratio := r.licence.ratio) and ratio.one and r.x.unit == r.y.unit and not r.x.meaning.owner:
        for key in notable(r.x):
            asked = ratio.one.format(called(key, r.rows.noun))
            yield Ask(Rounded(At(share(r.x, r.y), Given(key)), 0), f"{asked} {r.rows.where} {r.when}?")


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
    for least in _ends(r) if r.licence.leader and not r.y.is_place else ():
        whose = f"{r.rows.leader(r.x, least=least)} {r.rows.where}"
        yield Ask(At(r.y, Best(r.x, lowest=least)), f"{how_much(r.y, whose, past=r.rows.past)} {r.when}{r.y.in_scale}?")


@pattern(TwoMeasures, "bridge")
def leaders_position(r: TwoMeasures) -> Iterator[Ask]:
    """Where did the club with the biggest average crowd finish?"""
    for least in _ends(r) if r.licence.leader and r.y.measure == "position" and len(r.y.rows) >= 8 else ():
        leader = r.rows.leader(r.x, least=least)
        yield Ask(
            At(r.y, Best(r.x, lowest=least)),
            f"What was the league position of {leader} {r.rows.where}?",
            f"Where in the table did {leader} {r.rows.where} stand?",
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
    if (name := r.licence.balance) and not r.x.side.source.measuring("position", "points"):  # or the champions have it
        best = "best" if name.endswith("difference") else "largest"
        yield Ask(highest(minus(r.x, r.y), gain=True), f"{r.rows.which} {r.rows.had} the {best} {name} {r.when}?")


@pattern(TwoMeasures, "difference")
def closest_contest(r: TwoMeasures) -> Iterator[Ask]:
    """In which state was the vote between Venn and Marsh closest?"""
    if r.licence.rivals and r.x.measure == "votes":
        closest = lowest(relative_gap(r.x, r.y))
        if closest.evaluate(Trace()).value == lowest(gap(r.x, r.y)).evaluate(Trace()).value:  # whichever is meant
            which = r.rows.which.replace("Which", "In which")
            yield Ask(closest, f"{which} was the vote between {r.x.label} and {r.y.label} closest {r.when}?")


@pattern(TwoMeasures, "difference")
def widest_lead(r: TwoMeasures) -> Iterator[Ask]:
    """In which state did Venn beat Marsh by the most votes?"""
    which = r.rows.which.replace("Which", "In which")
    for x, y in ((r.x, r.y), (r.y, r.x)) if r.licence.rivals and r.x.measure == "votes" else ():
        yield Ask(highest(minus(x, y), gain=True), f"{which} did {x.label} beat {y.label} by the most votes {r.when}?")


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


def _ends(r: MeasurePair) -> list[bool]:
    """List the ends of the first measure that have a name, as whether each is the lowest."""
    has_bottom = bool(r.x.entry.lowest) and r.x.is_plain and not r.x.side.excerpt
    return [False] * bool(r.x.entry.highest or not r.x.entry.lowest) + [True] * has_bottom


def top(name: str) -> str:
    """Say `the most goals per game`, or `the highest profit margin`."""
    return f"the most {name.removeprefix('number of ')}" if name.startswith("number of ") else f"the highest {name}"


def _in_tense(words: str, r: MeasurePair) -> str:
    return f"{r.rows.was} {words.removeprefix('is ')}" if words.startswith("is ") else words
