"""Which wrong answers may stand beside a value that is looked up, so that no one source shows which is right."""

from __future__ import annotations

import math
from bisect import bisect
from collections import Counter
from collections.abc import Iterable, Sequence

from vqaforge.core.errors import Rejected
from vqaforge.core.table import Value
from vqaforge.proof.data import Answer
from vqaforge.proof.shared_facts import rank_correlation
from vqaforge.questions.algebra.types import Figure, Figures

NEAR_RIVALS = 7
_EACH_SIDE = 4
_TELLING = 0.2  # rank correlation from which a reader expects the answer near one end of its column


def of_a_leader(figure: Figure, behind: Sequence[Answer], *, by_month: bool) -> Figure:
    """Give rivals to a value of the row that leads by another measure. `behind` has the other rows', in that order."""
    others = tuple(dict.fromkeys(value for value in behind if value != figure.value))
    if isinstance(figure.value, str):  # a name that stands in many rows is the likelier for it
        counts: dict[Answer, float] = dict(Counter([figure.value, *behind]))
        as_common = sorted(others, key=lambda name: counts[name] < counts[figure.value])[:2]
        return figure._replace(rivals=tuple(dict.fromkeys((*as_common, *others[:NEAR_RIVALS]))), hunches=(counts,))
    leaning = -_leaning([figure.value, *behind], range(len(behind) + 1))
    if all((float(other) - figure.number) * (leaning or 1) < 0 for other in others):
        raise Rejected("one-source-settles", "the leader in one measure leads in the other too, as one would guess")
    # A reader knows which months are hot, so those compete. Otherwise values of about the same size do.
    return expected(figure, others[:_EACH_SIDE] if by_month else _around(figure.number, others), leaning, others)


def of_a_part(figure: Figure, part: Figures, every: Figures, *, lowest: bool) -> Figure:
    """Give rivals to the highest or lowest value of some rows. It must not be that of all the rows as well."""
    values = [one.number for one in every.values()]
    if not figure.number or figure.number == (min if lowest else max)(values):
        raise Rejected("one-source-settles", "the answer is zero, or that of the leader of all the rows")
    rivals = _around(figure.number, (value for value in values if value * figure.number > 0))  # its sign is told
    leanings = (-1 if lowest else 1, _leaning(values, [int(key in part) for key in every]))  # as asked, and as known
    hunches = (hunch for leaning in leanings for hunch in expected(figure, rivals, leaning, values).hunches)
    return figure._replace(rivals=rivals, hunches=tuple(hunches))


def expected(figure: Figure, rivals: tuple[Answer, ...], leaning: float, column: Iterable[Answer] = ()) -> Figure:
    """Give a number its rivals. A reader expects it to be large, or small, if `leaning` is above or below zero."""
    hunch = {value: math.copysign(1, leaning) * float(value) for value in (figure.value, *rivals, *column)}
    return figure._replace(rivals=rivals, hunches=(hunch,) if leaning else ())


def near_counts(count: int, least: int, most: int) -> tuple[Answer, ...]:
    """List the whole numbers that a miscount might give."""
    return _around(count, range(least, most + 1))


def _around(value: float, others: Iterable[Answer]) -> tuple[Answer, ...]:
    """List the nearest few numbers on each side of one."""
    numbers = sorted({other for other in others if not isinstance(other, str)} - {value})
    at = bisect(numbers, value)
    return tuple(numbers[max(0, at - _EACH_SIDE) : at + _EACH_SIDE])


def _leaning(values: Sequence[Value], others: Sequence[Value]) -> float:
    correlation = rank_correlation(values, others, [(row, row) for row in range(len(values))])
    return correlation if abs(correlation) >= _TELLING else 0
