"""Which edits leave a table that could have been real."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Sequence
from decimal import Decimal
from typing import NamedTuple

from vqaforge.errors import Rejected
from vqaforge.pages.table import Value
from vqaforge.questions.proof.data import Data, Edit

MAX_EDITS = 6
_DAY = re.compile(r"[12][0-9]{3}(?:0[1-9]|1[0-2])(?:0[1-9]|[12][0-9]|3[01])")


class Range(NamedTuple):
    """The numbers that a cell of a measure could believably hold."""

    low: float
    high: float
    decimals: int | None  # None for whole numbers
    step: int  # a column of round thousands holds no 1,524
    dates: bool  # the numbers are days, written YYYYMMDD

    @classmethod
    def of(cls, values: Sequence[Value]) -> Range:
        """A quarter beyond the column's own range, at its own precision."""
        numbers = [value for value in values if isinstance(value, int | float)]
        low, high = min(numbers), max(numbers)
        slack = (high - low) / 4
        whole = all(isinstance(number, int) for number in numbers)
        decimals = None if whole else max(-int(Decimal(repr(float(number))).as_tuple().exponent) for number in numbers)
        step = next(
            s for s in (*(10**power for power in range(9, 0, -1)), 5, 1) if s == 1 or not any(n % s for n in numbers)
        )
        dates = whole and all(_DAY.fullmatch(str(number)) for number in numbers)
        # Shares and percentages stay within their scale, and nothing positive turns negative.
        ceiling = next((top for top in (1, 100) if high <= top), high + slack)
        if dates:  # from the start of the first year to the end of the last
            return cls(low // 10_000 * 10_000 + 101, high // 10_000 * 10_000 + 1232, None, 1, True)
        return cls(
            max(low - slack, low / 2) if low >= 0 else low - slack, min(high + slack, ceiling), decimals, step, False
        )

    @property
    def ends(self) -> list[int | float]:
        """The highest and the lowest."""
        unit = self.step if self.decimals is None else 10**-self.decimals
        fitted = (self.fit(self.high - unit / 2), self.fit(self.low + unit / 2))
        return [end for end in fitted if end is not None]

    def fit(self, number: float) -> int | float | None:
        """The number at the column's precision; None if it is out of range."""
        rounded = (
            round(number / self.step) * self.step if self.decimals is None else round(float(number), self.decimals)
        )
        if self.dates:
            year, month, day = int(number) // 10_000, int(number) // 100 % 100, int(number) % 100
            rounded = year * 10_000 + min(max(month, 1), 12) * 100 + min(max(day, 1), 28)
        return rounded if self.low <= rounded <= self.high else None


def check_believable(data: Data, edits: Sequence[Edit], keys: Collection[str]) -> None:
    """Reject edits that no real table could show: a blank filled, text or a key invented, a type changed."""
    if not 0 < len(edits) <= MAX_EDITS or len({edit[:2] for edit in edits}) < len(edits):
        raise Rejected("bad-witness", f"a witness edits 1 to {MAX_EDITS} cells, each once")
    removed: Counter[tuple[str, Value]] = Counter()
    added: Counter[tuple[str, Value]] = Counter()
    for row, name, value in edits:
        if name not in data.columns or not 0 <= row < len(data.rows):
            raise Rejected("bad-witness", f"there is no cell {name!r} in row {row}")
        old = data.rows[row][data.columns.index(name)]
        if old is None or isinstance(old, str) != isinstance(value, str):
            raise Rejected("bad-witness", f"an edit changes the type of a cell of {name}")
        if isinstance(value, str) or name in keys:
            removed[name, old] += 1
            added[name, value] += 1
        elif value not in (cells := data.column(name)) and Range.of(cells).fit(value) != value:
            raise Rejected("bad-witness", f"{value} is out of keeping with column {name}")
    if removed != added:
        raise Rejected("bad-witness", "text and keys may only be swapped")
