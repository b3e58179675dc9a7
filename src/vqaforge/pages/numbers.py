"""Reading one cell's text as a quantity or a duration."""

from __future__ import annotations

import re
import unicodedata
from decimal import Decimal
from functools import cache, lru_cache
from typing import NamedTuple

from babel import Locale, UnknownLocaleError
from babel.numbers import get_decimal_symbol

Number = int | float

_CURRENCY = r"(?:[A-Z]{0,3}\$|[£€¥₹₩₽₱₺₪฿]|Rs\.?|USD|EUR|GBP|JPY|CHF|INR|AUD|CAD)"
_UNITS = (
    "km²|km2|km/h|km|sq mi|sq ft|m²|m2|m³|m/s|mm|cm|m|mi|mph|ft|in|yd|yds|nmi|kn|kg|g|t|lb|lbs|oz|ha|acres?|"
    "[kMG]?W|[kMG]Wh|[kMG]?Hz|[kKMGT]B|hp|cc|rpm|°C|°F|°|K|L|s|min|h|pts?|"
    "metres?|meters?|miles?|feet|yards?|tons?|tonnes?|points?|seconds?|minutes?|hours?|days?|weeks?|years?|/km²|/km2"
)
_SCALES = {"thousand": 3, "million": 6, "billion": 9, "bn": 9, "trillion": 12}
_MONEY_SCALES = {"k": 3, "K": 3, "m": 6, "M": 6, "B": 9}
# Daggers, and the tags of sport: qualified, records, bests. None of them changes the value.
_MARKS = re.compile(r"(?:\s*(?:[†‡*§¶♠♦^]|\[\w{1,2}\]|(?<![A-Za-z])\(?(?:[Qq]|=?[WONACG]R|=?[PS]B)\)?))+$")
_QUANTITY = re.compile(
    rf"(?P<about>[~≈<>≤≥]|ca?\. ?|approx\. ?)? ?(?P<sign>[-−–+±])? ?(?P<money>{_CURRENCY})? ?(?P<sign2>[-−])?"
    r"(?P<digits>\.?[0-9](?:[0-9.,' ]*[0-9])?)(?: ?[×x] ?10(?P<power>⁻?[⁰¹²³⁴⁵⁶⁷⁸⁹]{1,2}))?"
    rf"(?: ?(?P<scale>{'|'.join(_SCALES)}))?(?: ?(?P<unit>%|‰|{_CURRENCY}|{_UNITS}|[kMB]))?(?P<plus>\+)?"
    r"(?:\s*\((?P<aside>[^()]*)\))?"
)
_CONVERSION = re.compile(rf"[-−+]?[0-9][0-9.,' ]* ?(?:{_UNITS})(?: [0-9.+⁄¼½¾ ]+ ?in)?")
_PLACE = re.compile(r"([1-9][0-9]{0,3})(?:st|nd|rd|th|\.|º|°)")
_SHARED_PLACE = re.compile(r"(?:T-?|=|#) ?([1-9][0-9]{0,3})(?:st|nd|rd|th)?|([1-9][0-9]{0,3})(?:st|nd|rd|th)? ?[=T]")
_CLOCK = re.compile(r"(?:([0-9]{1,3}):)?([0-9]{1,3}):([0-5][0-9](?:[.,][0-9]+)?)")
_SPELLED = re.compile(
    r"(?:([0-9]{1,3}) ?h(?:rs?)? ?)?([0-9]{1,3}) ?(?:['′]|min|m) ?(?:([0-5]?[0-9](?:[.,][0-9]+)?) ?(?:[\"″s]|''|sec))?"
)
_SYMBOLS = str.maketrans({"٫": ".", "٬": "'", "٪": "%", "’": "'", "％": "%", "，": ",", "．": "."})
_FOREIGN = re.compile(r"[^\D0-9]|[٫٬٪’％，．]")
_MARK_ENDS = frozenset("†‡*§¶♠♦^])QqRB")
_SUPERSCRIPTS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻", "0123456789-")
_MAX_LENGTH = 60


def _pattern(group: str, point: str) -> re.Pattern[str]:
    western = "|".join(rf"[1-9][0-9]{{0,2}}(?:{mark}[0-9]{{3}})+" for mark in (group, " ", "'"))
    indian = r"|[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3}" if group == "," else ""
    return re.compile(rf"(?:0|[1-9][0-9]*|{western}{indian})(?:{point}[0-9]+)?|0?[0-9]?{point}[0-9]+")


_WITH_POINT = _pattern(",", r"\.")
_WITH_COMMA = _pattern(r"\.", ",")


class Quantity(NamedTuple):
    """A number under each of the two conventions; None where the digits do not fit one."""

    with_point: Number | None  # 1,234.5
    with_comma: Number | None  # 1.234,5
    unit: str | None = None
    money: bool = False
    plain: bool = True  # exact, and with no second value beside it


def normalise(text: str) -> str:
    """The text with digits of any script as ASCII digits, and without trailing marks."""
    if _FOREIGN.search(text):
        text = "".join(str(unicodedata.decimal(c)) if c.isdecimal() else c for c in text.translate(_SYMBOLS))
    return _MARKS.sub("", text) if text[-1:] in _MARK_ENDS else text


@lru_cache(maxsize=1 << 16)
def read_quantity(text: str) -> Quantity | None:
    """`−1,234.5 km`, `$3 million`, `4,5 %` or `2nd` as a quantity; None for anything else."""
    if len(text) > _MAX_LENGTH:
        return None
    if text.isascii() and text.isdigit() and text[0] != "0" and len(text) < 18:
        return Quantity(int(text), int(text))
    text = normalise(text)
    if place := _PLACE.fullmatch(text):
        return Quantity(int(place[1]), int(place[1]), "°" if text.endswith("°") else None)
    match = _QUANTITY.fullmatch(text)
    if not match:
        return None
    unit, money = match["unit"], match["money"]
    power = _SCALES.get(match["scale"], 0) + int((match["power"] or "0").translate(_SUPERSCRIPTS))
    if money and unit in _MONEY_SCALES:
        power, unit = power + _MONEY_SCALES[unit], None
    elif unit in ("k", "M", "B") or (unit == "s" and re.fullmatch(r"[12][0-9]{2}0s", text)):
        return None  # a seat such as 12B, or a decade
    elif unit and re.fullmatch(_CURRENCY, unit):
        money, unit = unit, None
    digits = match["digits"]
    sign = -1 if (match["sign"] or match["sign2"] or "+") in "-−–" else 1
    with_point = _number(re.sub("[,' ]", "", digits), sign, power) if _WITH_POINT.fullmatch(digits) else None
    with_comma = (
        _number(re.sub("[.' ]", "", digits).replace(",", "."), sign, power) if _WITH_COMMA.fullmatch(digits) else None
    )
    if with_point is None and with_comma is None:
        return None
    aside = match["aside"]
    plain = not (match["about"] or match["plus"]) and (aside is None or bool(unit and _CONVERSION.fullmatch(aside)))
    return Quantity(with_point, with_comma, money or unit, bool(money), plain)


def _number(digits: str, sign: int, power: int) -> Number | None:
    exact = sign * Decimal(digits).scaleb(power)
    if abs(exact) >= 2**63:  # more than SQLite's integers hold
        return float(exact) if power else None
    whole = exact == exact.to_integral_value() and (power > 0 or "." not in digits)
    return int(exact) if whole else float(exact)


def read_shared_place(text: str) -> Quantity | None:
    """`T3`, `=4` or `#1`: a number only in a column of places."""
    match = _SHARED_PLACE.fullmatch(text)
    return Quantity(place := int(match[1] or match[2]), place) if match else None


def read_duration(text: str) -> Number | None:
    """Seconds in `1:23.45`, `2:03:04` or `4h 05' 06"`; None for anything else."""
    if len(text) > _MAX_LENGTH:
        return None
    text = normalise(text)
    match = _CLOCK.fullmatch(text) or _SPELLED.fullmatch(text)
    if not match or not (match[1] or match[3]):
        return None
    seconds = (match[3] or "0").replace(",", ".")
    total = int(match[1] or 0) * 3600 + int(match[2]) * 60 + Decimal(seconds)
    return float(total) if "." in seconds else int(total)


@cache
def locale_of(language: str) -> Locale | None:
    """The conventions of a wiki's language, where they are known."""
    base = language.replace("_", "-").split("-")[0].lower()
    try:
        return Locale.parse({"simple": "en", "no": "nb"}.get(base, base))
    except (UnknownLocaleError, ValueError):
        return None


@cache
def decimal_mark(language: str) -> str | None:
    """`.` or `,` as the language writes 1.5; None for an unknown language."""
    locale = locale_of(language)
    return None if locale is None else "," if get_decimal_symbol(locale) == "," else "."
