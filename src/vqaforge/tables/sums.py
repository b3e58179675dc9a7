"""Finding by arithmetic the rows that add up other rows."""

from __future__ import annotations

import heapq
import math
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from vqaforge.core.numbers import decimal_mark, read_quantity
from vqaforge.tables.grid import Grid

_NEAR = 0.005  # of a total: a page's own slips, and parts from another day
_LEADS = 2  # columns in which a run of parts is looked for
_FEW = 20  # up to this, sums agree by chance
_MOST_TOTALS = 20  # a total of all rows is among this many of the largest, behind only other totals
_MOST_RUNS = 40  # that are compared with one row, in one direction
_LONGEST_RUN = 400  # rows


class Sum(NamedTuple):
    """How well one row matches the sum of some other rows."""

    parts: Sequence[int]
    columns: int  # in which it does
    digits: float  # that agree in all, leaving out columns that only restate another, such as a share
    exact: bool  # to within rounding


class Sums:
    def __init__(self, body: Grid, language: str) -> None:
        comma = decimal_mark(language) == ","
        columns = ([_number(slot.text, comma) for slot in slots] for slots in zip(*body, strict=True))
        numeric = [column for column in columns if column.count(None) * 2 < len(column)]
        self.columns = sorted(numeric, key=lambda column: -len(set(column)) * max(abs(n or 0) for n in column))
        self._tops = [
            heapq.nlargest(_MOST_TOTALS, range(len(body)), [n or 0 for n in c].__getitem__)
            for c in self.columns[:_LEADS]
        ]

    def is_largest(self, row: int) -> bool:
        """Whether no row has a larger number in the main column, or this row has none there."""
        if not self.columns or (own := self.columns[0][row]) is None:
            return True
        return own >= (self.columns[0][self._tops[0][0]] or 0)

    def has_numbers(self, row: int) -> bool:
        """Whether the row has a number where most rows have one."""
        return any(column[row] is not None for column in self.columns)

    def best(self, rows: Sequence[int], at: int) -> Sum | None:
        """Find what `rows[at]` best sums: the run of `rows` just above it, the run just below, or all the others."""
        compared = (self._compare(rows[at], run, whole=len(run) == len(rows) - 1) for run in self._runs(rows, at))
        sums = filter(None, compared)
        return max(sums, key=lambda one: (one.digits, len(one.parts)), default=None)

    def share(self, row: int, others: Sequence[int]) -> float:
        """A row's size against that of the others together, which it reaches in two columns; 0 for small numbers."""
        sums = ((column[row] or 0, sum(column[other] or 0 for other in others)) for column in self.columns)
        return min(heapq.nlargest(2, (own / rest if rest > _FEW else 0 for own, rest in sums)), default=0)

    def _runs(self, rows: Sequence[int], at: int) -> Iterator[list[int]]:
        for column, tops in zip(self.columns, self._tops, strict=False):
            if not (total := column[rows[at]]) or total < 0:
                continue
            for step in (1, -1):
                yield from islice(_runs_near(total, column, rows, at, step), _MOST_RUNS)
            if rows[at] in tops and all((column[row] or 0) <= total for row in rows):
                yield [row for row in rows if row != rows[at]]

    def _compare(self, row: int, parts: list[int], *, whole: bool) -> Sum | None:
        digits, misses, exact = 0.0, 0, True
        shares: list[float] = []
        for column in self.columns:
            numbers = [number for part in parts if (number := column[part])]
            if not (total := column[row]) or not numbers:
                misses += bool(total)
                continue
            unit = min(map(_last_unit, (total, *numbers[:4])))
            gap, rounding = abs(sum(numbers) - total), unit * (len(numbers) + 1) / 2 * (abs(total) >= 100 * unit)
            if gap > max(rounding, _NEAR * abs(total)) + 1e-9:
                # A total's rates lie among those of its parts, and its longest or its games played are their highest.
                misses += not (total == max(numbers) or (unit < 1 and min(numbers) <= total <= max(numbers)))
            elif len(numbers) > 1:
                share, exact = numbers[0] / total, exact and gap <= rounding + 1e-9
                if not any(math.isclose(share, other, rel_tol=0.003) for other in shares):
                    # A run of any length comes within one part of any total, so only what is nearer counts.
                    digits += max(0, math.log10(abs(total) / (1 if whole else len(numbers)) / (2 * gap + unit)))
                shares.append(share)
        if not shares or misses * (1 if whole else 2) > len(shares):
            return None
        return Sum(parts, len(shares), digits, exact)


def _runs_near(
    total: float, column: Sequence[float | None], rows: Sequence[int], at: int, step: int
) -> Iterator[list[int]]:
    """The runs of two or more rows, going down or up from `rows[at]`, that add up to nearly the total."""
    so_far, end = 0.0, at + step
    while 0 <= end < len(rows) and abs(end - at) < _LONGEST_RUN:
        if (so_far := so_far + (column[rows[end]] or 0)) > 1.02 * total:
            return
        if so_far >= 0.98 * total and abs(end - at) > 1:
            yield [rows[part] for part in range(at + step, end + step, step)]
        end += step


@lru_cache(maxsize=1 << 16)
def _number(text: str, comma: bool) -> float | None:
    if not text or text[0].isalpha() or (quantity := read_quantity(text)) is None:
        return None
    usual, other = (quantity.with_comma, quantity.with_point) if comma else (quantity.with_point, quantity.with_comma)
    return other if usual is None else usual


@lru_cache(maxsize=1 << 14)
def _last_unit(number: float) -> float:
    """Return the place value of a number's last digit that is not a nought: 100 for 4,200, and 0.1 for 3.5."""
    whole, _, decimals = f"{abs(number):.6f}".rstrip("0").partition(".")
    return 10.0 ** (-len(decimals) if decimals else len(whole) - len(whole.rstrip("0")))
