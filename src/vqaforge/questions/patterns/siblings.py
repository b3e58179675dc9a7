"""What to ask about two lists of one kind."""

from __future__ import annotations

import re
from collections.abc import Iterator

from vqaforge.questions.algebra import (
    Best,
    Both,
    Count,
    Extreme,
    Mean,
    Place,
    Rounded,
    Scalar,
    Total,
    Trace,
    Where,
    minus,
)  # fmt: skip
from vqaforge.questions.patterns.base import Ask, exact, pattern, value_of
from vqaforge.questions.relations.base import Quantity
from vqaforge.questions.relations.siblings import Siblings
from vqaforge.questions.subject import possessive


def _larger_first(r: Siblings, x: Scalar, y: Scalar) -> tuple[Scalar, str, str]:
    """Return the gap between a figure of each list, with the name of the list that is ahead and of the other."""
    return (minus(x, y), r.first, r.second) if value_of(x) > value_of(y) else (minus(y, x), r.second, r.first)


def _of(r: Siblings) -> str:
    """Open a question with the subject: `In the 2031 Harbour League,`."""
    if r.rows.where.startswith("of "):
        return f"In {r.rows.where.removeprefix('of ')},"
    return r.rows.where and f"{r.rows.where[0].upper()}{r.rows.where[1:]},"


def _ask(query: Scalar, r: Siblings, *wordings: str) -> Ask:
    return Ask(query, *(f"{_of(r)} {one}" if _of(r) else one[0].upper() + one[1:] for one in wordings))


def _lead(x: Quantity) -> Scalar:
    return minus(Extreme(x), Extreme(x, nth=2))


@pattern(Siblings, "difference")
def winning_margins(r: Siblings) -> Iterator[Ask]:
    """How many votes larger was the winning margin in Eastwick than in Marlow?"""
    if r.x.measure == "votes" and r.one_winner:
        gap, ahead, behind = _larger_first(r, _lead(r.x), _lead(r.y))
        if ahead[0].isdigit():
            first, second = sorted((ahead, behind))
            yield _ask(
                gap,
                r,
                f"by how many votes did the winning margin {'grow' if ahead == second else 'shrink'} from {first} to {second}?",
            )
        else:
            yield _ask(gap, r, f"how many votes larger was the winning margin in {ahead} than in {behind}?")


@pattern(Siblings, "aggregate")
def totals_compared(r: Siblings) -> Iterator[Ask]:
    """How many more goals were scored in Group A than in Group B?"""
    done = {"goals scored": "goals were scored", "tries": "tries were scored", "votes": "valid votes were cast"}
    sizes = len(r.x.rows), len(r.y.rows)
    if r.rows.among or max(sizes) > 13 or sizes != (r.x.side.source.size, r.y.side.source.size):
        return
    gap, ahead, behind = _larger_first(r, Total(r.x), Total(r.y))
    if r.x.measure in done and (r.one_winner if r.x.measure == "votes" else sizes[0] == sizes[1]):
        yield _ask(gap, r, f"how many more {done[r.x.measure]} in {ahead} than in {behind}?")
    elif r.rows.noun == "track" and r.x.measure == "running time":
        yield _ask(gap, r, f"how much longer does {ahead} run than {behind}?")


@pattern(Siblings, "difference")
def leaders_compared(r: Siblings) -> Iterator[Ask]:
    """How many more viewers did the most-watched episode have in season 2 than in season 1?"""
    x = r.x
    if x.measure == "time":
        gap, slower, faster = _larger_first(r, Extreme(r.x, lowest=True), Extreme(r.y, lowest=True))
        yield _ask(exact(gap), r, f"how many seconds faster was the winner of {faster} than the winner of {slower}?")
    elif x.measure == "points":
        gap, ahead, behind = _larger_first(r, Extreme(r.x), Extreme(r.y))
        yield _ask(
            gap,
            r,
            f"how many more points did the top {r.rows.noun} in {ahead} earn than the top {r.rows.noun} in {behind}?",
        )
    elif r.rows.noun == "day" and x.counted and x.is_plain:
        gap, ahead, behind = _larger_first(r, Extreme(r.x), Extreme(r.y))
        yield _ask(gap, r, f"how many more {x.counted} were there on the peak day of {ahead} than on that of {behind}?")
    elif x.measure == "attendance" and r.rows.about:
        gap, ahead, behind = _larger_first(r, Extreme(r.x), Extreme(r.y))
        whose = f"{possessive(r.rows.about)} biggest crowd"
        yield Ask(gap, f"How much larger was {whose} in {ahead} than in {behind} {r.rows.where}?")
    elif x.measure in ("viewers", "passengers", "population", "enrollment", "visitors") and x.is_plain:
        gap, ahead, behind = _larger_first(r, Extreme(r.x), Extreme(r.y))
        more = f"how many more {x.counted or 'spectators'} did {r.rows.leader(x)} in {ahead} have"
        yield _ask(exact(gap), r, f"{more} than that in {behind}{x.in_scale}?")


@pattern(Siblings, "aggregate")
def averages_compared(r: Siblings) -> Iterator[Ask]:
    """How much larger was the average audience in season 1 than in season 2?"""
    if r.x.measure == "viewers" and max(len(r.x.rows), len(r.y.rows)) <= 13 and r.x.field.column.scale == 6:
        gap, ahead, behind = _larger_first(r, Mean(r.x), Mean(r.y))
        yield _ask(
            Rounded(gap, 1),
            r,
            f"about how many million more viewers did the average episode draw in {ahead} than in {behind}?",
        )


@pattern(Siblings, "rank")
def would_have_placed(r: Siblings) -> Iterator[Ask]:
    """Where would the leaders of the East have ranked by wins in the West?"""
    if not r.apart or r.x.measure not in ("points", "wins", "time") or r.first[0].isdigit():
        return
    for x, y, home, away in ((r.x, r.y, r.first, r.second), (r.y, r.x, r.second, r.first)):
        if x.measure == "time":
            query = Place(y, Extreme(x, lowest=True), lowest=True)
            asked = f"where would the winning time in {home} have placed in {away}?"
        else:
            query = Place(y, Extreme(x))
            asked = f"where would the top {r.rows.noun} in {home} have ranked on {x.counted} in {away}?"
        if value_of(query) > 2:  # anyone would guess that a winner comes first or second
            yield _ask(query, r, asked)


@pattern(Siblings, "threshold")
def how_many_beat(r: Siblings) -> Iterator[Ask]:
    """How many episodes of season 2 drew more viewers than any of season 1?"""
    for x, y, home, away in ((r.x, r.y, r.first, r.second), (r.y, r.x, r.second, r.first)):
        if r.rows.noun == "day" and x.counted and x.is_plain:
            yield _ask(
                Count(Where(x, ">", Extreme(y))),
                r,
                f"on how many days in {home} were there more {x.counted} than on any day in {away}?",
            )
        elif x.measure == "viewers":
            yield _ask(
                Count(Where(x, ">", Extreme(y))),
                r,
                f"how many episodes of {home} drew more viewers than any episode of {away}?",
            )


@pattern(Siblings, "rank")
def combined_rank(r: Siblings) -> Iterator[Ask]:
    """Counting both divisions together, which club had the third most goals?"""
    x = r.x
    if (
        r.apart
        and not r.first[0].isdigit()
        and x.entry.compares != "over like games"
        and x.is_plain
        and x.entry.highest
        and r.rows.noun not in ("game", "day")
    ):
        least = x.measure == "time"
        third = Best(Both(r.x, r.y), lowest=least, nth=3)
        top = {Best(Both(r.x, r.y), lowest=least, nth=n).evaluate(Trace()).value for n in (1, 2, 3)}
        if top & r.x.rows.keys() and top & r.y.rows.keys():
            called = r.rows.leader(x, least=least).replace(" listed", "")
            what = re.sub(r"^the (?!.* with the)| with the ", lambda match: f"{match[0]}third ", called, count=1)
            yield _ask(third, r, f"which {r.rows.was} {what} across {r.first} and {r.second} together?")
