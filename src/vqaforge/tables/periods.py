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
    return not end or str(int(start) + 1).endswith(end)


def months_of(texts: Sequence[str], language: str) -> list[int | None]:
    """Read each text as the number of a month, or as None."""
    names = month_names(language)
    numbered = (re.fullmatch("(1[0-2]|[1-9]) ?[月월]", text) for text in texts)
    return [int(n[1]) if n else names.get(text.lower().rstrip(".")) for n, text in zip(numbered, texts, strict=True)]


def month_name(month: int, language: str) -> str:
    locale = locale_of(language) or locale_of("en")
    assert locale
    return str(locale.months["stand-alone"]["wide"][month])
