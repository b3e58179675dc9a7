"""Reading a column's cells as dates."""

from __future__ import annotations

import datetime
import re
from collections.abc import Sequence
from functools import cache, lru_cache

from vqaforge.core.numbers import locale_of, normalise

_YEAR_FIRST = re.compile(r"([0-9]{4}) ?[-./年년] ?([0-9]{1,2}) ?[-./月월] ?([0-9]{1,2}) ?[日일.]?")
_YEAR_LAST = re.compile(r"([0-9]{1,2})[-./] ?([0-9]{1,2})[-./] ?([0-9]{4})")
_AGE = re.compile(r"\s*\(aged? [0-9]+\)$")
_TOKEN = re.compile(r"[0-9]+|[^\s0-9.,]+")
_FILLERS = frozenset({"st", "nd", "rd", "th", "of", "de", "er", "º", "г", "года"})
_MAX_LENGTH = 45


def read_dates(texts: Sequence[str], language: str) -> list[str | None]:
    """Read each text as `1982-07-08`, `1982-07` or `--07-08` (no year), or as None.

    `03/04/2020` is read only if the column or the language settles which number is the day.
    """
    dates = [_read_date(text, language) for text in texts]
    numeric = {at: m for at, text in enumerate(texts) if not dates[at] and (m := _YEAR_LAST.fullmatch(text))}
    if numeric:
        day_first = any(int(m[1]) > 12 for m in numeric.values())
        month_first = any(int(m[2]) > 12 for m in numeric.values())
        if not day_first and not month_first:
            locale = locale_of(language)
            day_first = locale is not None and locale.language != "en"
        if day_first != month_first:
            for at, m in numeric.items():
                dates[at] = _iso(int(m[3]), int(m[2 if day_first else 1]), int(m[1 if day_first else 2]))
    return dates


@lru_cache(maxsize=1 << 14)
def _read_date(text: str, language: str) -> str | None:
    if not 5 <= len(text) <= _MAX_LENGTH or "\n" in (text := _AGE.sub("", normalise(text))):
        return None
    if match := _YEAR_FIRST.fullmatch(text):
        return _iso(int(match[1]), int(match[2]), int(match[3]))
    months, weekdays = _names(language)
    month = None
    days: list[int] = []
    years: list[int] = []
    for token in _TOKEN.findall(text.lower()):
        if token.isascii() and token.isdigit():
            (years if len(token) > 2 else days).append(int(token))
        elif token in months and month is None:
            month = months[token]
        elif token not in weekdays and token not in _FILLERS:
            return None
    if month is None or len(days) > 1 or len(years) > 1 or not (days or years):
        return None
    return _iso(years[0] if years else None, month, days[0] if days else None)


def _iso(year: int | None, month: int, day: int | None) -> str | None:
    try:
        iso = datetime.date(2000 if year is None else year, month, 1 if day is None else day).isoformat()
    except (ValueError, OverflowError):
        return None
    return f"-{iso[4:]}" if year is None else iso[:7] if day is None else iso


@cache
def _names(language: str) -> tuple[dict[str, int], frozenset[str]]:
    months, weekdays = {"sept": 9}, set()
    for locale in filter(None, (locale_of("en"), locale_of(language))):
        for context in ("format", "stand-alone"):
            for width in ("wide", "abbreviated"):
                months |= {name.lower().rstrip("."): n for n, name in locale.months[context][width].items()}
                weekdays |= {name.lower().rstrip(".") for name in locale.days[context][width].values()}
    return months, frozenset(weekdays)
