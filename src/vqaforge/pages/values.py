"""Typing a column: its cells decide together what each of them means."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from vqaforge.pages.dates import read_dates
from vqaforge.pages.numbers import Number, Quantity, decimal_mark, read_duration, read_quantity, read_shared_place
from vqaforge.pages.table import ColumnType, Value

_NO_VALUE = frozenset(
    {"", "-", "--", "---", "–", "––", "—", "——", "―", "−", "‒", "‐", "－", "?", "…", "...", "N/A", "n/a"}
)
_DIGIT = re.compile(r"\d")
_LONGEST_STATUS = 30


class TypedColumn(NamedTuple):
    """A column's type, and the value of each cell."""

    type: ColumnType
    values: list[Value]
    unit: str | None = None
    uniform: bool = True


def type_column(texts: Sequence[str], voters: Sequence[int], language: str, *, places: bool = False) -> TypedColumn:
    """Type a column. Only the cells at `voters` decide; summary rows are then read to match.

    `places` says that the header names a rank, so that `T3` is a number.
    """
    values: list[Value] = [None if text in _NO_VALUE else text for text in texts]
    filled = [at for at in voters if values[at] is not None]
    with_digits = [at for at in filled if _DIGIT.search(texts[at])]
    if not with_digits or len(with_digits) * 3 < len(filled):
        return TypedColumn("text", values)

    def mostly(parsed: Sequence[object]) -> bool:
        count = sum(parsed[at] is not None for at in with_digits)
        # Words such as DNF may stand among numbers, but a few numbers among names are names.
        others = {texts[at] for at in filled if parsed[at] is None}
        return count * 2 >= len(with_digits) and count >= len(others)

    def finish(kind: ColumnType, parsed: Sequence[Value], unit: str | None, uniform: bool) -> TypedColumn:
        uniform = uniform and all(parsed[at] is not None for at in with_digits)
        uniform = uniform and all(parsed[at] is not None or len(texts[at]) <= _LONGEST_STATUS for at in filled)
        return TypedColumn(kind, [v if p is None else p for p, v in zip(parsed, values, strict=True)], unit, uniform)

    quantities = [read_quantity(text) or (read_shared_place(text) if places else None) for text in texts]
    found = [q for at in with_digits if (q := quantities[at])]
    numbers = _resolve(quantities, found, language)
    plain = all(q.plain for q in found)
    if len(found) < len(with_digits):
        durations = [None if q else read_duration(text) for q, text in zip(quantities, texts, strict=True)]
        if any(durations[at] is not None for at in with_digits):
            # 59.87 beside 1:00.12 is seconds; +0.25 is a gap, which is another thing.
            for at, (q, number) in enumerate(zip(quantities, numbers, strict=True)):
                if q and isinstance(number, float) and q.unit in (None, "s") and texts[at][0].isdigit():
                    durations[at] = number
            if mostly(durations):
                return finish("duration", durations, "s", plain)
    if mostly(numbers):
        units = [q.unit for q in found if q.unit or q.with_point != 0]
        unit = max(dict.fromkeys(units), key=units.count, default=None)
        money = any(q.money and q.unit == unit for q in found)
        kind: ColumnType = "percent" if unit == "%" else "money" if money else "number"
        # In a column of kilometres, `3 mi` is not 3.
        numbers = [
            None if q and q.unit not in (None, unit) and unit else n for q, n in zip(quantities, numbers, strict=True)
        ]
        return finish(kind, numbers, unit, plain and len(set(units)) <= 1)
    if mostly(dates := read_dates(texts, language)):
        return finish("date", dates, None, len({len(d) + d.count("-") for at in filled if (d := dates[at])}) == 1)
    return TypedColumn("text", values)


def _resolve(quantities: list[Quantity | None], voters: list[Quantity], language: str) -> list[Number | None]:
    """Settle `1,234` by the cells that can be read only one way, then by the language."""
    points = sum(q.with_comma is None for q in voters)
    commas = sum(q.with_point is None for q in voters)
    mark = decimal_mark(language)
    if points and commas:
        agreeing, dissenting = (points, commas) if mark == "." else (commas, points)
        mark = mark if agreeing >= 5 * dissenting else None
    elif points or commas:
        mark = "." if points else ","

    def read(q: Quantity) -> Number | None:
        if q.with_comma is None or q.with_point == q.with_comma:
            return q.with_point
        if q.with_point is None:
            return q.with_comma
        return None if mark is None else q.with_point if mark == "." else q.with_comma

    return [read(q) if q else None for q in quantities]
