"""The years, seasons and months that headers, headings and cells name, in any language."""

from __future__ import annotations

import re
from collections.abc import Sequence

from vqaforge.core.numbers import locale_of
from vqaforge.tables.values import month_names

_YEAR = r"(?:1[0-9]|20)[0-9]{2}"
PERIOD = re.compile(rf"(?<![\d,]){_YEAR}(?: ?[-–/] ?(?:{_YEAR}|[0-9]{{2}}))?(?![\ds]|,\d)")


def period_in(text: str) -> str | None:
    """Return the year, season or span of years that a text names, if it names exactly one."""
    periods = {re.sub(" ?[-–/] ?", "–", period) for period in PERIOD.findall(text)}
    return periods.pop() if len(periods) == 1 else None


def is_one_year(period: str) -> bool:
    """Whether a period is a year or a season such as `2030–31`, and no longer span."""
    start, _, end = re.sub(" ?[-/–] ?", "–", period).partition("–")
    return not end or str(int(start[-4:]) + 1).endswith(end)


def months_of(texts: Sequence[str], language: str) -> list[int | None]:
    """Read each text as the number of a month, or as None."""
    names = month_names(language)
    numbered = (re.fullmatch("(1[0-2]|[1-9]) ?[月월]", text) for text in texts)
    return [int(n[1]) if n else names.get(text.lower().rstrip(".")) for n, text in zip(numbered, texts, strict=True)]


def month_name(month: int, language: str) -> str:
    locale = locale_of(language) or locale_of("en")
    assert locale
    return str(locale.months["stand-alone"]["wide"][month])


def time_named(header: str) -> str | None:
    """Return the year, quarter or month that a header is, with nothing else: `FY2031`, `2031 Q1`, `Mar 2031`."""
    year = period_in(header) or ""
    rest = re.sub(r"^FY\b", "", PERIOD.sub(" ", header).strip(" ,-–*"))
    if quarter := re.fullmatch(r"(?:Q|Quarter )([1-4])", rest, re.IGNORECASE):
        return f"Q{quarter[1]} {year}".strip()
    if month := months_of([rest], "en")[0]:
        return f"{month_name(month, 'en')} {year}".strip()
    return None if rest else year or None


def in_time_order(periods: Sequence[str]) -> list[str]:
    """Sort quarters or months. Those without a year may wrap round, as a financial year's do from April to March."""
    months = [months_into(period) or 0 for period in periods]
    since_first = [(month - months[0]) % 12 for month in months]
    wraps = len(periods) > 2 and max(months) <= 12 and since_first == sorted(since_first)
    return list(periods) if wraps else sorted(periods, key=lambda period: months_into(period) or 0)


def months_into(period: str) -> int | None:
    """Count the months up to a quarter or a month as `time_named` writes it, so that such periods can be ordered."""
    name, _, year = period.partition(" ")
    month = 3 * int(name[1]) if re.fullmatch("Q[1-4]", name) else months_of([name], "en")[0]
    return month + 12 * int(year[:4] or 0) if month and time_named(period) == period else None
