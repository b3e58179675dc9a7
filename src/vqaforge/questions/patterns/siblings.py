"""What to ask about two lists of one kind."""

from __future__ import annotations

from collections.abc import Iterator

from vqaforge.questions.algebra import (
    Count,
    Extreme,
    Mean,
    Rounded,
    Scalar,
    Total,
    Where,
    minus,
)
from vqaforge.questions.patterns.base import Ask, exact, pattern, value_of
from vqaforge.questions.relations.base import Quantity
from vqaforge.questions.relations.siblings import Siblings
from vqaforge.questions.subject import NUMBERED

_MOST_ADDED = 13  # rows
_DAYS_OF_A_MONTH = 28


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
    """By how many votes did the winning margin grow from 2026 to 2030?"""
    if r.x.measure == "votes" and r.one_winner:
        gap, ahead, behind = _larger_first(r, _lead(r.x), _lead(r.y))
        first, second = sorted((ahead, behind))
        grow = "grow" if ahead == second else "shrink"
        yield _ask(gap, r, f"by how many votes did the winning margin {grow} from {first} to {second}?")


@pattern(Siblings, "aggregate")
def totals_compared(r: Siblings) -> Iterator[Ask]:
    """How many more goals were scored in the East than in the West?"""
    done = {
        "goals scored": "goals were scored",
        "tries": "tries were scored",
        "votes": "votes were cast",
        "new cases": "new cases were reported",
    }
    sizes = len(r.x.rows), len(r.y.rows)
    is_short = max(sizes) <= _MOST_ADDED or r.rows.noun == "day"
    if r.rows.among or not is_short or sizes != (r.x.side.source.size, r.y.side.source.size):
        return
    gap, ahead, behind = _larger_first(r, Total(r.x), Total(r.y))
    are_alike = r.one_winner or sizes[0] == sizes[1] or (r.rows.noun == "day" and min(sizes) >= _DAYS_OF_A_MONTH)
    is_any_two = r.rows.are_teams and NUMBERED.match(r.first)  # of many groups
    if r.x.measure in done and not is_any_two and are_alike and (r.one_winner or r.x.measure != "votes"):
        ahead = f"the {ahead} election" if r.x.measure == "votes" else ahead
        yield _ask(gap, r, f"how many more {done[r.x.measure]} in {ahead} than in {behind}?")
    elif r.x.measure == "running time" and NUMBERED.match(r.first):
        yield _ask(gap, r, f"how much longer does {ahead} run than {behind}?")


@pattern(Siblings, "difference")
def leaders_compared(r: Siblings) -> Iterator[Ask]:
    """How much larger was the peak audience in season 2 than in season 1?"""
    x = r.x
    if x.measure == "time":
        gap, slower, faster = _larger_first(r, Extreme(r.x, lowest=True), Extreme(r.y, lowest=True))
        yield _ask(exact(gap), r, f"how many seconds faster was the winner of {faster} than the winner of {slower}?")
    elif x.is_plain and (
        peak := {
            "viewers": "peak audience",
            "new cases": "peak in daily new cases",
            "average speed": "winner's average speed",
        }.get(x.measure)
    ):
        gap, ahead, behind = _larger_first(r, Extreme(r.x), Extreme(r.y))
        yield _ask(exact(gap), r, f"how much higher was the {peak} in {ahead} than in {behind}{x.in_scale}?")


@pattern(Siblings, "aggregate")
def averages_compared(r: Siblings) -> Iterator[Ask]:
    """How much larger was the average audience in season 1 than in season 2?"""
    if r.x.measure == "viewers" and max(len(r.x.rows), len(r.y.rows)) <= _MOST_ADDED and r.x.field.column.scale == 6:
        gap, ahead, behind = _larger_first(r, Mean(r.x), Mean(r.y))
        yield _ask(
            Rounded(gap, 1),
            r,
            f"about how many million more viewers did the average episode draw in {ahead} than in {behind}?",
        )


@pattern(Siblings, "threshold")
def how_many_beat(r: Siblings) -> Iterator[Ask]:
    """How many episodes of season 2 drew more viewers than any of season 1?"""
    for x, y, home, away in ((r.x, r.y, r.first, r.second), (r.y, r.x, r.second, r.first)):
        if x.measure == "viewers":
            asked = f"how many episodes of {home} drew more viewers than any episode of {away}?"
            yield _ask(Count(Where(x, ">", Extreme(y))), r, asked)
