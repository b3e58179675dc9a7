"""A column's cells as numbers in one unit, or as durations. A cell that cannot be read for certain gets no number."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from vqaforge.core.numbers import (
    Number,
    Quantity,
    decimal_mark,
    normalise,
    read_duration,
    read_quantity,
    read_shared_place,
    shifted,
)
from vqaforge.core.table import Value
from vqaforge.core.units import CURRENCY, is_currency, power_between
from vqaforge.tables.header import HeaderHints

_DOWN, _UP, _LEVEL = "▼▽▾↓↘⬇🔻", "▲△▴↑↗⬆🔺", "▬→"
_ARROW = re.compile(rf"^[{_DOWN}{_UP}{_LEVEL}]\s*|\s*[{_DOWN}{_UP}{_LEVEL}]$")
_BRACKETED = re.compile(rf"({CURRENCY})? ?\( ?([^()+−–-]+?) ?\)([^()]*)")
_MINUS = re.compile(r"[-−–]\D{0,4}\d")
_LETTER_SCALE = re.compile(r"\d ?(?:[kMB]|bn)$")
_FAR = 1_000  # a number with a word of scale, and the bare numbers beside it, are nearer than this if they are alike
_OUTVOTED = 5  # cells that follow the page's language, for each that may be a slip


class ParsedColumn(NamedTuple):
    values: Sequence[Value]  # None for a cell that is not of the type
    inexact: set[int]  # cells whose value is rough, or not all that they say
    unit: str | None = None
    scale: int = 0


def read_numbers(texts: Sequence[str], voters: Sequence[int], language: str, header: HeaderHints) -> ParsedColumn:
    """Read the cells as numbers in the header's unit and scale or, where it states none, in those of most cells.

    Only the cells at `voters` decide the unit, the scale and the decimal mark.
    """
    bare_texts = list(texts)
    falling, bracketed = _strip_signs(bare_texts)
    lettered = sum(bool(_LETTER_SCALE.search(text)) for text in texts if text[-1:] in "kMBn")
    amount = header.unit != "m" and (header.amounts or is_currency(header.unit) or lettered > 1)
    quantities = [
        read_quantity(text, amount=amount) or (read_shared_place(text) if header.places else None)
        for text in bare_texts
    ]
    voting = [quantity for at in voters if (quantity := quantities[at])]
    numbers = _settle_marks(quantities, voting, language)
    inexact = {at for at, quantity in enumerate(quantities) if quantity and not quantity.plain}
    if falling or bracketed:
        _apply_signs(numbers, texts, voters, falling, bracketed, header)
    unit, scale = header.unit, header.scale
    if any(quantity and quantity.unit for quantity in quantities):
        unit = _common_unit(voting, header.unit)
        inexact |= _convert(numbers, quantities, unit, header.unit)
    if any(quantity and quantity.scaled for quantity in quantities):
        scale = _rescale(numbers, quantities, voters, header.scale)
    return ParsedColumn(numbers, inexact, unit, scale)


def read_durations(
    texts: Sequence[str], voters: Sequence[int], numbers: ParsedColumn, header: HeaderHints
) -> ParsedColumn | None:
    """Read the cells as seconds. Return None if they are all plain numbers, or none is a time."""
    if header.dotted_clock:
        texts = [text.replace(".", ":", 1) if re.fullmatch(r"\d+\.\d\d", text) else text for text in texts]
    elif all(numbers.values[at] is not None for at in voters):
        return None
    seconds = [
        None if header.clock == "unknown" and ":" in text else read_duration(text, hours_first=header.clock == "h:mm")
        for text in texts
    ]
    if all(seconds[at] is None for at in voters):
        return None
    with_hours = [time for text, time in zip(texts, seconds, strict=True) if time and text.count(":") == 2]
    for at, (text, number) in enumerate(zip(texts, numbers.values, strict=True)):
        if (time := seconds[at]) is None:
            # 59.87 beside 1:00.12 is seconds; +0.25 is a gap, which is another thing.
            plain = isinstance(number, float) and text[0].isdigit() and numbers.unit in (None, "s")
            seconds[at] = number if plain and isinstance(number, float) and header.clock != "h:mm" else None
        elif re.fullmatch(r"\d+:\d\d", text) and not header.clock and with_hours and time * 20 < min(with_hours):
            seconds[at] = None  # `2:15` beside `2:14:30` may well be hours and minutes
    return ParsedColumn(seconds, numbers.inexact, "s")


def _strip_signs(texts: list[str]) -> tuple[set[int], set[int]]:
    """Strip arrows and enclosing brackets in place. Return the cells that had a down arrow, and those in brackets."""
    falling, bracketed = set(), set()
    for at, text in enumerate(texts):
        if not text.isascii() and (arrow := _ARROW.search(text)):
            texts[at] = text = text.replace(arrow[0], "", 1)
            if arrow[0].strip() in _DOWN and not _MINUS.match(text):
                falling.add(at)
        if "(" in text[:5] and (match := _BRACKETED.fullmatch(normalise(text))):
            texts[at] = "".join(match.groups(""))
            bracketed.add(at)
    return falling, bracketed


def _apply_signs(
    numbers: list[Number | None],
    texts: Sequence[str],
    voters: Sequence[int],
    falling: set[int],
    bracketed: set[int],
    header: HeaderHints,
) -> None:
    """An arrow or brackets are a minus only under a header that allows it, and only if no cell has a real one.

    `▼ 4,100` may also be a level that is lower than the one before it, and `(3)` a result that does not count.
    """
    has_minus = any(_MINUS.search(texts[at]) for at in voters)
    levels = _arrows_follow_levels(numbers, texts)
    for at in falling | bracketed:
        if at in bracketed:
            sign = -1 if header.accounts and not has_minus and not bracketed.issuperset(voters) else None
        else:
            fall = header.changes and not has_minus and "+" not in texts[at]
            level = levels or (header.amounts and not header.changes and "%" not in f"{texts[at]}{header.unit}")
            sign = None if fall == level else -1 if fall else 1
        numbers[at] = None if sign is None or (number := numbers[at]) is None else sign * number


def _arrows_follow_levels(numbers: Sequence[Number | None], texts: Sequence[str]) -> bool:
    """Whether each arrow shows the move from the row above, or each the move from the row below."""
    rows = [(number, text) for number, text in zip(numbers, texts, strict=True) if number is not None]
    for ordered in (rows, rows[::-1]):
        agree = [
            (arrow[0].strip() in _DOWN) == (now < before)
            for (before, _), (now, text) in pairwise(ordered)
            if (arrow := _ARROW.search(text)) and now != before
        ]
        if len(agree) >= 6 and all(agree):
            return True
    return False


def _settle_marks(quantities: list[Quantity | None], voters: list[Quantity], language: str) -> list[Number | None]:
    """Decide whether the comma in `1,234` is a decimal mark: by the unambiguous cells, then by the language."""
    only = Counter("." if q.with_comma is None else "," for q in voters if None in (q.with_point, q.with_comma))
    either = sum(None not in (q.with_point, q.with_comma) and q.with_point != q.with_comma for q in voters)
    mark = usual = decimal_mark(language)
    slips = only.total() - only[usual or ""]
    outvoted = usual is not None and only[usual] + either >= _OUTVOTED * slips
    if slips and not outvoted:
        mark = None if len(only) > 1 else next(iter(only))

    def read(q: Quantity) -> Number | None:
        if q.with_point == q.with_comma:
            return q.with_point
        if q.with_point is None or q.with_comma is None:
            number = q.with_comma if q.with_point is None else q.with_point
            as_most = (q.with_comma is None) == (mark == ".")
            return number if as_most or mark is None or not either else None  # `9,80` among `12,500` is a slip
        return None if mark is None else q.with_point if mark == "." else q.with_comma

    return [read(q) if q else None for q in quantities]


def _common_unit(quantities: Sequence[Quantity], stated: str | None) -> str | None:
    """Choose the header's unit as the cells spell it or, if no cell is in that unit, the commonest one."""
    units = Counter(q.unit for q in quantities if q.unit or q.with_point != 0)
    named = [unit for unit, _ in units.most_common() if unit]
    if stated and (same := next((unit for unit in named if _power(unit, stated, stated) == 0), None)):
        return same
    if stated and None in units:
        return stated
    if len(named) == 1 and is_currency(named[0]):  # accounts print the sign in the first row only
        return named[0]
    return max(units, key=units.__getitem__, default=stated)


def _power(unit: str, target: str, stated: str | None) -> int | None:
    """Return the power of ten between two units. Under a header that names a dollar, `$` is that dollar."""
    if stated and re.search(r"\$|D$", stated) and {unit, target} <= {"$", stated}:
        return 0
    return power_between(unit, target)


def _convert(
    numbers: list[Number | None], quantities: Sequence[Quantity | None], unit: str | None, stated: str | None
) -> set[int]:
    """Convert each number to the unit in place. Return the cells whose unit is only assumed from their neighbours."""
    assumed = set()
    for at, (quantity, number) in enumerate(zip(quantities, numbers, strict=True)):
        if quantity is None or not number or quantity.unit == unit:
            continue
        if quantity.unit:
            power = _power(quantity.unit, unit, stated) if unit else None
            numbers[at] = None if power is None else shifted(number, power)
        elif not stated and not is_currency(unit):
            assumed.add(at)
    return assumed


def _rescale(
    numbers: list[Number | None], quantities: Sequence[Quantity | None], voters: Sequence[int], stated: int
) -> int:
    """Bring numbers such as `2 million` to the scale of the bare numbers, and return the scale that all then have."""
    scaled = {at for at, quantity in enumerate(quantities) if quantity and quantity.scaled}
    bare = set(range(len(numbers))) - scaled

    def sizes(cells: set[int]) -> list[float]:
        return [abs(number) for at in voters if at in cells and (number := numbers[at])]

    if not sizes(bare):
        for at in bare if stated else ():
            numbers[at] = (number := numbers[at]) and shifted(number, stated)
        return 0
    for at in scaled:
        numbers[at] = (number := numbers[at]) and shifted(number, -stated)
    if sizes(scaled) and not 1 / _FAR < median(sizes(scaled)) / median(sizes(bare)) < _FAR:
        for at in min(scaled, bare, key=lambda cells: len(sizes(cells))):
            numbers[at] = None if numbers[at] else numbers[at]
    return stated
