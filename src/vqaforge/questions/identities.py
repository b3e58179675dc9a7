"""The arithmetic within a table: columns that follow from other columns, and the cells that break such a rule."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, permutations
from typing import Literal

from vqaforge.questions.field import Field

_MOST_ROWS = 0.8  # must fit an identity: points get docked, and pages have slips
_MOST_COLUMNS = 14
_SCREENED_ROWS = 4
_LEEWAY = 0.02  # of a quotient, for figures that were rounded or are from slightly different days


@dataclass(frozen=True)
class Identity:
    """A column that is the sum of others, or one divided by another, in nearly every row."""

    kind: Literal["sum", "quotient"]
    result: Field
    operands: tuple[Field, ...]
    implied: tuple[tuple[int, Field, float], ...]  # where a row breaks it: what each operand would have to be


def find_identities(fields: Sequence[Field]) -> list[Identity]:
    numeric = [field for field in fields if field.has_numbers and field.column.role == "measure"][:_MOST_COLUMNS]
    if not numeric or len(numeric[0].cells) < 3:
        return []
    return [*_sums(numeric), *_quotients(numeric)]


def in_proportion(one: Field, other: Field) -> bool:
    """Whether one column is the other in another unit, or as a percentage of some whole, in every row."""
    rows = one.numbers.keys()
    if rows != other.numbers.keys() or not (sum(one.numbers.values()) and sum(other.numbers.values())):
        return False
    factor = sum(other.numbers.values()) / sum(one.numbers.values())
    slack = 10**-other.style.decimals + abs(factor) * 10**-one.style.decimals
    return all(
        math.isclose(one.numbers[row] * factor, other.numbers[row], rel_tol=0.005, abs_tol=slack) for row in rows
    )


def _sums(fields: Sequence[Field]) -> Iterator[Identity]:
    """Find each column that adds up the columns just before it or just after it. A blank part counts as nothing."""
    for total in fields:
        alike = [field for field in fields if field.column.type == total.column.type]
        at = alike.index(total)
        before = (alike[start:at] for start in range(at - 1))
        after = (alike[at + 1 : end] for end in range(len(alike), at + 2, -1))
        for parts in (*before, *after):
            slack = (len(parts) / 2) * 10 ** -min(part.style.decimals for part in parts) * bool(total.style.decimals)
            gaps = {row: n - sum(part.numbers.get(row, 0) for part in parts) for row, n in total.numbers.items()}
            broken = [row for row, gap in gaps.items() if abs(gap) > max(slack + 1e-9, 0.001 * total.numbers[row])]
            if len(broken) <= (1 - _MOST_ROWS) * len(gaps):
                cells = ((row, part) for row in broken for part in parts if row in part.numbers)
                implied = [(row, part, part.numbers[row] + gaps[row]) for row, part in cells]
                implied += [(row, total, total.numbers[row] - gaps[row]) for row in broken]
                yield Identity("sum", total, tuple(parts), tuple(implied))
                break


def _quotients(fields: Sequence[Field]) -> Iterator[Identity]:
    """Find each rate or percentage that is one column divided by another, times some power of ten."""
    for rate, above, below in permutations(fields, 3):
        if rate.place < min(above.place, below.place) or "percent" in (above.column.type, below.column.type):
            continue
        rows = (
            row
            for row, n in rate.numbers.items()
            if n > 0 < above.numbers.get(row, 0) and below.numbers.get(row, 0) > 0
        )
        if len(first := list(islice(rows, _SCREENED_ROWS))) < 3:
            continue
        factors = sorted(rate.numbers[row] * below.numbers[row] / above.numbers[row] for row in first)
        factor = 10 ** round(math.log10(factors[len(factors) // 2]))
        fits = _fits(rate, above, below, factor)
        if sum(map(fits, first)) < len(first) - 1:
            continue
        every = [*first, *rows]
        broken = [row for row in every if not fits(row)]
        if len(broken) <= (1 - _MOST_ROWS) * len(every):
            implied = [(row, above, rate.numbers[row] * below.numbers[row] / factor) for row in broken]
            implied += [(row, below, above.numbers[row] * factor / rate.numbers[row]) for row in broken]
            yield Identity("quotient", rate, (above, below), tuple(implied))


def _fits(rate: Field, above: Field, below: Field, factor: float) -> Callable[[int], bool]:
    last_digit = 10**-rate.style.decimals

    def fits(row: int) -> bool:
        printed = rate.numbers[row]
        gap = abs(above.numbers[row] / below.numbers[row] * factor - printed)
        return gap <= max(_LEEWAY * printed, min(last_digit, 0.1 * printed))

    return fits
