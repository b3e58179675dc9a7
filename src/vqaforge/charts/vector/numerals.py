"""The numbers and dates that a chart prints at its ticks and on its marks."""

from __future__ import annotations

import calendar
import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from typing import NamedTuple

from vqaforge.core.errors import Rejected
from vqaforge.core.numbers import read_quantity

_EXPONENT = re.compile(r"([-+]?\d+(?:\.(\d+))?)[eE]([-+]?\d{1,2})")
_LOWERED = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺−", "0123456789-+-")
YEAR = re.compile(r"[12][0-9]{3}")
_MONTHS = {name: at for at in range(1, 13) for name in (calendar.month_name[at], calendar.month_abbr[at])}
_DATES = ("%Y-%m-%d", "%Y-%m", "%b %Y", "%B %Y")


class Numeral(NamedTuple):
    value: float
    unit: str
    step: float  # the worth of its last digit


def read_numeral(text: str, mark: str) -> Numeral | None:
    """Read `1,250`, `−3.5%`, `$2M`, `2e+06` or `2x10⁶`, with this decimal mark."""
    text = re.sub(r"^([-−]?)(?=10[⁰¹²³⁴⁵⁶⁷⁸⁹⁻])", r"\g<1>1×", text)
    if power := _EXPONENT.fullmatch(re.sub(r" ?[x×] ?10(?=[⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺])", "e", text).translate(_LOWERED)):
        return Numeral(float(power[0]), "", 10.0 ** (int(power[3]) - len(power[2] or "")))
    text = re.sub(r"(?<=\d) ?K$", "k", text) if re.search(r"\dK$", text) else text
    quantity = read_quantity(text, amount=text.endswith(("k", "M", "B")))
    value = quantity and quantity.plain and (quantity.with_point if mark == "." else quantity.with_comma)
    if not quantity or value is None or value is False:
        return None
    digits = int(re.sub(r"\D", "", text) or 0)
    decimals = re.search(rf"{re.escape(mark)}(\d+)", text)
    step = abs(value) / digits if digits else 10.0 ** -len(decimals[1] if decimals else "")
    return Numeral(float(value), quantity.unit or "", step)


def numerals_in(text: str) -> list[Numeral]:
    """The text as a number with a decimal point, and with a decimal comma, as far as it can be either."""
    return [numeral for mark in ".," if (numeral := read_numeral(text, mark))]


def read_numerals(texts: Sequence[str]) -> list[Numeral] | None:
    """Read the labels of one axis, which share a decimal mark. Return None unless all are numbers."""
    point, comma = ([numeral for text in texts if (numeral := read_numeral(text, mark))] for mark in ".,")
    if len(point) < len(texts):
        return comma if len(comma) == len(texts) else None
    if len(comma) < len(texts) or not any(re.search(r"\d\.\d{3}\b", text) for text in texts):
        return point
    if any("." not in text for text in texts):  # decimals would be written on every label, or not end in zeros
        return comma if any(text.endswith("0") for text in texts if "." in text) else point
    raise Rejected("axis-unreadable", f"the point in {texts[0]!r} may mark decimals or thousands")


def read_days(texts: Sequence[str]) -> list[float] | None:
    """Read the labels of a time axis as days since the year 1. Return None unless all are dates of one form."""
    for form in _DATES:
        with suppress(ValueError):
            return [datetime.strptime(text, form).toordinal() for text in texts]
    return _years_and_months(texts)


def _years_and_months(texts: Sequence[str]) -> list[float] | None:
    """Read labels such as `October, 2002, April`, where a year stands for its January."""
    years = [int(text) for text in texts if YEAR.fullmatch(text)]
    if not years or not all(YEAR.fullmatch(text) or text in _MONTHS for text in texts):
        return None
    year, days = years[0] - 1, list[float]()
    for text in texts:
        year = year if text in _MONTHS else int(text)
        days.append(datetime(year, _MONTHS.get(text, 1), 1).toordinal())
    return days
