"""Typing a column: its header and its cells decide together what each cell means, and what the column is for."""

from __future__ import annotations

import datetime
import re
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import pairwise
from typing import NamedTuple

from vqaforge.core.numbers import locale_of, normalise
from vqaforge.core.table import ColumnType, Role, Value
from vqaforge.core.units import is_currency
from vqaforge.tables.header import COUNTED, HeaderHints, any_word, names_a_rank
from vqaforge.tables.quantities import ParsedColumn, read_durations, read_numbers

_YEAR_FIRST = re.compile(r"([0-9]{4}) ?[-./年년] ?([0-9]{1,2}) ?[-./月월] ?([0-9]{1,2}) ?[日일.]?")
_YEAR_LAST = re.compile(r"([0-9]{1,2})[-./] ?([0-9]{1,2})[-./] ?([0-9]{4})")
_AGE = re.compile(r"\s*\(aged? [0-9]+\)$")
_TOKEN = re.compile(r"[0-9]+|[^\s0-9.,]+")
_FILLERS = frozenset({"st", "nd", "rd", "th", "of", "de", "er", "º", "г", "года"})
_MAX_LENGTH = 45
_BLANKS = frozenset(
    {"", "-", "--", "---", "–", "––", "—", "——", "―", "−", "‒", "‐", "－", "?", "…", "...", "N/A", "n/a"}
)
# Words which say that there is no value. Any other word among numbers may stand for one, as `MAX` and `Sold out` do.
_NO_RESULT = re.compile(
    r"(?:dn[fsqpc]|dn[ap]q|d?sq|dq|disq|nc|nm|nh|nt|ret|wd|w/o|dnr|tb[adc]|bye(?: week)?|did not .*|not (?:held|played)"
    r"|no (?:mark|time|height|race|game)|withdr[ae]wn?|retired|disqualified|cancell?ed|postponed)\W*",
    re.IGNORECASE,
)
_DIGIT = re.compile(r"\d|[¼-¾⅐-⅞]")
_MIL_IS_1000 = ("es", "pt", "ca", "gl")
_MOST_UNREAD = 0.25  # of a column's filled cells, beyond which the column is in no one form
_RANK_ALONE = re.compile(r"(?:pl|p|fin|st|start|qual|heat|final|result)\.?", re.IGNORECASE)
_IDENTIFIER = any_word(
    r"id|code|isbn|zip|serial|cat(?:alog(?:ue)?)?|bib|lane|heat|draw|order|pick|overall|round|rd|rnd|week|wk|game|gm|match"
    r"|matchday|race|stage|leg|episode|ep|series|season|volume|vol|track|channel|route|line|district|ward|division|div"
    r"|tier|level|group|class|type|model|version|edition|car|hull|pennant|shirt|jersey|squad|hole|day|term|congress"
    r"|session|frequency|ref|notes?|nr"
)
_NUMBERED = re.compile(r"(?:.*\s)?(?:#|№|no\.?|n[°ºoᵒ]\.?|n|num\.?|number)|(?:#|№|no\.?|number) in .*", re.IGNORECASE)
_DATE = any_word(
    r"years?|seasons?|dates?|founded|established|opened|built|born|joined|elected|released|jahr|année|año|ano"
)
_ELAPSED = any_word(r"time|length|duration|result|mark|record|best|lap|run|total|q[123]|part|split|performance|runtime")
_ASIDE = any_word(
    r"notes?|refs?|references?|sources?|remarks?|comments?|details|description|report|scores?|result|record"
)
_SEASON = re.compile(r"[12][0-9]{3}(?:[-–/][0-9]{2,4})?")
_WORD = re.compile(r"[^\W\d_]{2}")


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


def month_names(language: str) -> dict[str, int]:
    """Map the names of the months, in English and in a language, to their numbers."""
    return _names(language)[0]


@cache
def _names(language: str) -> tuple[dict[str, int], frozenset[str]]:
    months, weekdays = {"sept": 9}, set()
    for locale in filter(None, (locale_of("en"), locale_of(language))):
        for context in ("format", "stand-alone"):
            for width in ("wide", "abbreviated"):
                months |= {name.lower().rstrip("."): n for n, name in locale.months[context][width].items()}
                weekdays |= {name.lower().rstrip(".") for name in locale.days[context][width].values()}
    return months, frozenset(weekdays)


class TypedColumn(NamedTuple):
    type: ColumnType
    values: list[Value]
    unit: str | None = None
    scale: int = 0
    unread: frozenset[int] = frozenset()
    uniform: bool = True


def type_column(
    texts: Sequence[str],
    voters: Sequence[int],
    language: str,
    header: HeaderHints = HeaderHints(),  # noqa: B008
) -> TypedColumn:
    """Type a column. Only the cells at `voters` decide; summary rows are then read to match."""
    values: list[Value] = [None if text in _BLANKS else text for text in texts]
    filled = [at for at in voters if values[at] is not None]
    with_digits = [at for at in filled if _DIGIT.search(texts[at])]
    if not with_digits or len(with_digits) * 3 < len(filled):
        return TypedColumn("text", values)

    def fits(parsed: ParsedColumn) -> bool:
        count = sum(parsed.values[at] is not None for at in with_digits)
        # Words such as DNF may stand among numbers, but a few numbers among names are names.
        others = {texts[at] for at in filled if parsed.values[at] is None}
        return count * 2 >= len(with_digits) and count >= len(others)

    def typed(kind: ColumnType, parsed: ParsedColumn) -> TypedColumn:
        left = [at for at, value in enumerate(parsed.values) if value is None and values[at] is not None]
        unread = parsed.inexact | {at for at in left if not _NO_RESULT.fullmatch(texts[at])}
        uniform = len(unread.intersection(with_digits)) <= _MOST_UNREAD * len(with_digits)
        merged = [text if value is None else value for value, text in zip(parsed.values, values, strict=True)]
        return TypedColumn(kind, merged, parsed.unit, parsed.scale, frozenset(unread), uniform)

    in_english = [re.sub(r"\bmil\b", "thousand", text) for text in texts] if language in _MIL_IS_1000 else texts
    numbers = read_numbers(in_english, with_digits, language, header)
    if (durations := read_durations(texts, with_digits, numbers, header)) and fits(durations):
        return typed("duration", durations)
    if fits(numbers) and not header.dotted_clock:
        return typed("percent" if numbers.unit == "%" else "money" if is_currency(numbers.unit) else "number", numbers)
    if fits(dates := ParsedColumn(read_dates(texts, language), set())):
        forms = {date and len(str(date)) + str(date).count("-") for date in (dates.values[at] for at in with_digits)}
        return typed("date", dates)._replace(uniform=len(forms) == 1)
    return TypedColumn("text", values)


def role_of(headers: Sequence[str], column: TypedColumn, texts: Sequence[str], values: Sequence[Value]) -> Role:
    """Decide what a column is for, from its headers and its entities' cells. Only a measure has a "highest"."""
    header = headers[-1] if headers else ""
    if column.type == "date":
        return "date"
    if column.type == "text":
        return _text_role(header, [value for value in values if isinstance(value, str)], len(values))
    numbers = [value for value in values if isinstance(value, int | float)]
    if column.type == "duration":
        # Kick-off times look like durations, but all fall on a round minute.
        on_the_clock = all(isinstance(n, int) and n % 5 == 0 and n <= 24 * 60 for n in numbers)
        return "measure" if _ELAPSED.search(" ".join(headers)) and not on_the_clock else "identifier"
    if column.unit or column.scale or not all(isinstance(number, int) for number in numbers):
        numbered = _NUMBERED.fullmatch(header) or (_IDENTIFIER.fullmatch(header) and not column.unit)
        return "identifier" if numbered or header.lower().startswith(("frequency", "channel")) else "measure"
    return _whole_number_role(headers, numbers, texts)


def _whole_number_role(headers: Sequence[str], numbers: Sequence[float], texts: Sequence[str]) -> Role:
    header = headers[-1] if headers else ""
    counted = COUNTED.search(header)
    like_years = all(1000 <= n <= 2100 for n in numbers) and not any(re.search(r"\d[,. ]\d", text) for text in texts)
    if like_years and (_DATE.search(header) or (min(numbers, default=0) >= 1700 and not counted)):
        return "date"
    counting_up = len(numbers) > 2 and sum(b - a == 1 for a, b in pairwise(numbers)) >= 0.75 * (len(numbers) - 1)
    ordinals = any(text.endswith(("1st", "2nd", "3rd", "th")) for text in texts)
    if names_a_rank(headers) and all(0 < number < 5000 for number in numbers):
        return "rank"
    if _NUMBERED.fullmatch(header) and max(numbers, default=0) < 1000:
        return "identifier"
    if _IDENTIFIER.search(header) and not counted:
        return "identifier"
    if ordinals or (_RANK_ALONE.fullmatch(header) and (counting_up or len(set(numbers)) == len(numbers) > 4)):
        return "rank"
    return "identifier" if counting_up and not counted else "measure"


def _text_role(header: str, texts: Sequence[str], rows: int) -> Role:
    if not texts:
        return "category"
    if sum(bool(_SEASON.fullmatch(text)) for text in texts) >= 0.8 * len(texts):
        return "date"
    if _ASIDE.search(header):
        return "category"
    if sum(bool(_WORD.search(text)) for text in texts) < 0.7 * len(texts):
        return "identifier"
    if _DATE.fullmatch(header):
        return "date"
    distinct = len(set(texts)) >= 0.85 * len(texts) and len(texts) >= 0.8 * rows
    return "key" if distinct and sum(map(len, texts)) <= 60 * len(texts) else "category"
