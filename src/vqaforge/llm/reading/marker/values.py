"""Finding the numbers, dates and durations of a text."""

from __future__ import annotations

import re
from collections.abc import Callable
from fractions import Fraction
from typing import NamedTuple

from vqaforge.llm.reading.marker.text import MONTHS, base_language, masked
from vqaforge.llm.reading.marker.units import MONEY, SCALES, UNITS, WORD_END, power_named, unit_named

_DECIMAL_COMMA = (
    "af az be bg bs ca cs da de el eo es et eu fi fo fr gl hr hu hy id is it ka kk ky lb lt lv mk nb nl nn no pl pt ro"
    " ru sk sl sq sr sv tr uk uz vi"
)
_DIGITS = (
    r"[0-9]{1,3}(?:[ '][0-9]{3}){1,6}(?![0-9])(?:[.,][0-9]{1,20})?|[0-9]{1,30}(?:[.,][0-9]{1,20}){0,7}|\.[0-9]{1,20}"
)
_AMOUNT = re.compile(
    rf"(?i)(?P<sign>(?<![\w%)])(?<![0-9%] )[-+]|\b(?:minus|negative|plus) )?(?:(?P<money>{MONEY}) ?(?P<sign2>-)?)?"
    rf"(?<![0-9])(?<![0-9]\.)(?:(?:(?P<whole>[0-9]{{1,6}}) )?(?P<above>[0-9]{{1,3}})(?P<over>/| in | out of )"
    rf"(?:every )?(?P<below>[1-9][0-9]{{0,2}})(?:rd|th)?s?(?![0-9/]|[.,][0-9])|(?P<digits>{_DIGITS}))"
    r"(?:(?: ?[x×] ?10\^\{?|e\+?)(?P<power>-?[0-9]{1,2})\}?)?"
    r"(?P<place>(?:st|nd|rd|th|er|eme|e)\b)?(?P<plus>\+(?! ?[0-9]))?"
    rf"(?:[ -]?(?P<scale>{'|'.join(SCALES)}|m){WORD_END}(?![/2]))?"
    rf"(?:[ -]?(?P<unit>{'|'.join(UNITS)}|[฿₠-₿]){WORD_END})?(?P<plus2>\+(?! ?[0-9]))?"
)
_BELOW = r"<|under|below|(?:less|fewer|lower|younger) than|up ?to|at most|≤"
_ABOVE = r"(?<!-)>|over|above|(?:more|greater|higher|older) than|at least|upwards of|mas de|mehr als|plus de|≥"
_BOUND_BEFORE = re.compile(rf"(?i)(?<![a-z])(?:(?P<below>{_BELOW}|before)|{_ABOVE}|after)=? ?⟪?\Z")
_BOUND_AFTER = re.compile(
    r"(?i) ?(?:or|and|&) (?:(?P<below>less|fewer|under|below|younger)|more|over|above|older|up)\b"
)
_FALL_BEFORE = re.compile(r"(?i)\b(?:fell|fall|drop|decreas|declin|down|loss|lost|deficit)\w*(?: by| of)? ⟪?\Z")
_FALL_AFTER = re.compile(r"(?i)⟫?(?: \w+)? (?:fewer|less|lower|decrease|decline|drop)\b")
MONTH_NUMBERS = {name: n for n, names in enumerate(MONTHS, 1) for name in names.split()}
MONTH = rf"\b(?P<month>{'|'.join(MONTH_NUMBERS)})(?![a-z])\.?"
_DAY, _YEAR = r"(?<![0-9])(?P<day>[0-3]?[0-9])(?:st|nd|rd|th|er)?", r"(?<![0-9])(?P<year>[12][0-9]{3})(?![0-9])"
_DATES = [
    re.compile(f"(?i){form}")
    for form in (
        rf"{_YEAR}(?:[-/.]|年)(?P<month>[01]?[0-9])(?:[-/.]|月){_DAY}(?![0-9])",
        rf"{_DAY}(?P<mark>[-/.]) ?(?P<month>[0-3]?[0-9])(?P=mark) ?{_YEAR}",
        rf"{_DAY}\.?[ -]?(?:of |de )?{MONTH}(?:,?[ -](?:de )?{_YEAR})?",
        rf"{MONTH} ?(?:the )?{_DAY}\b(?:,? ?{_YEAR})?",
        rf"{MONTH},?[ -]?(?:of |de )?{_YEAR}",
        rf"{_YEAR}(?:[-/]| - | to )(?P<until>(?:[12][0-9])?[0-9]{{2}})(?![0-9]|[.,][0-9])",
    )
]
_DATE_PARTS = ("year", "month", "day", "until")
WEEKDAY = re.compile(r"(?i)\b(?:mon|tues|wednes|thurs|fri|satur|sun)day\b")
_SECONDS = r"(?P<seconds>[0-9]{1,2}(?:[.,][0-9]{1,6})?)"
_DURATIONS = [
    re.compile(rf"(?i)(?<![0-9:.]){form}")
    for form in (
        rf"(?:(?P<hours>[0-9]{{1,3}}):)?(?P<minutes>[0-9]{{1,3}}):(?=[0-5][0-9]){_SECONDS}(?![0-9:])",
        r"(?:(?P<hours>[0-9]{1,3}) ?h(?:ours?|rs?)?,? ?(?:and )?)?(?P<minutes>[0-9]{1,3}) ?(?:min(?:ute)?s?|m|')"
        rf"(?:,? ?(?:and )?{_SECONDS} ?(?:sec(?:ond)?s?\b|s\b|\"|''|\Z)|(?(hours)(?![a-z])|(?!)))",
    )
]


class Value(NamedTuple):
    start: int
    end: int
    kind: str  # number, date or duration
    number: Fraction = Fraction(0)  # as it is written, without its scale; a duration's seconds
    scale: int = 0  # a power of ten
    unit: str = ""  # its dimension
    size: Fraction = Fraction(1)  # of its unit
    bound: str = ""  # `<` or `>`, if it is only a limit
    date: tuple[int, ...] = ()  # year, month, day and a season's last year, each 0 if it is not given
    form: str = ""  # place, fraction, year, fall, or what else it may mean: metres or hours
    part: int | None = None  # the 5 of `5 out of 12`
    decimals: int = 0  # how many are written
    close: bool = False  # it is said to be near its bound, as in `just under 12`

    @property
    def amount(self) -> Fraction:
        return self.number * Fraction(10) ** self.scale


def _number(digits: str, language: str | None) -> Fraction | None:
    """Read digits with the language's decimal mark, or with the other mark if only that makes a number of them."""
    marks = (",", ".") if base_language(language) in _DECIMAL_COMMA.split() else (".", ",")
    for point, group in (marks, marks[::-1]):
        whole, _, decimals = digits.partition(point)
        grouped = rf"[0-9]*|[1-9][0-9]{{0,2}}(?:[{group} '][0-9]{{3}})+|[1-9][0-9]?(?:,[0-9]{{2}})+,[0-9]{{3}}"
        if re.fullmatch(grouped, whole) and re.fullmatch("[0-9]*", decimals):
            return Fraction(f"0{re.sub('[^0-9]', '', whole)}.{decimals}0")
    return None


def _amount(match: re.Match[str], language: str | None) -> Value | None:
    text, (start, end) = match.string, match.span()
    if match["above"]:
        number: Fraction | None = int(match["whole"] or 0) + Fraction(int(match["above"]), int(match["below"]))
    else:
        number = _number(match["digits"], language)
    if number is None:
        return None
    scale, unit, form = match["scale"] or "", match["money"] or match["unit"] or "", ""
    if scale == "m" and not unit:  # `5 m` is a length, and `5m` may be one
        spaced = text[match.start("scale") - 1] == " "
        scale, unit, form = ("", "m", "") if spaced else (scale, "", "metres")
    before, after = text[max(0, start - 30) : start], text[end : end + 30]
    if (match["sign2"] or match["sign"] or "+").lower() not in ("+", "plus ") or re.match(" below zero", after):
        number = -number
    elif _FALL_BEFORE.search(before) or _FALL_AFTER.match(after):
        form = form or "fall"
    if match["above"] or match["place"]:
        form = "fraction" if match["above"] else "place"
    elif re.fullmatch("1[0-9]{3}|20[0-9]{2}", match[0]):
        form = "year"
    bound = ">" if match["plus"] or match["plus2"] else ""
    if limit := _BOUND_AFTER.match(after):
        bound, end = "<" if limit["below"] else ">", end + limit.end()
    elif limit := _BOUND_BEFORE.search(before):
        bound, start = "<" if limit["below"] else ">", start - len(limit[0])
    power = int(match["power"] or 0) + (power_named(scale, language) if scale else 0)
    part = int(match["above"]) if match["over"] in (" in ", " out of ") else None
    decimals = _decimals(match["digits"] or "0", number)
    close = bool(bound and re.search(r"(?i)\b(?:just|slightly|a (?:little|bit)) \Z", text[max(0, start - 10) : start]))
    return Value(start, end, "number", number, power, *unit_named(unit), bound, (), form, part, decimals, close)


def _decimals(digits: str, number: Fraction) -> int:
    is_whole = int(re.sub("[^0-9]", "", digits)) == abs(number)
    return 0 if is_whole else len(re.split("[.,]", digits)[-1])


def _date(match: re.Match[str], language: str | None) -> Value | None:
    parts = {name: (part or "0").lower() for name, part in match.groupdict().items() if name != "mark"}
    year, month, day, until = (
        MONTH_NUMBERS.get(part) or int(part) for part in (parts.get(name, "0") for name in _DATE_PARTS)
    )
    if (mark := match.groupdict().get("mark")) and month > 12:
        month, day = day, month
    elif mark and mark != "." and base_language(language) == "en" and day <= 12 and day != month:
        month, day = -month, -day  # English has both orders, so it equals only a date that is written alike
    if "until" in parts and until < 100:
        until = year + (until - year) % 100
    if month > 12 or day > 31 or ("until" in parts and until <= year):
        return None
    return Value(*match.span(), "date", date=(year, month, day, until))


def _duration(match: re.Match[str], _: str | None) -> Value:
    seconds = Fraction((match["seconds"] or "0").replace(",", "."))
    total = 3600 * int(match["hours"] or 0) + 60 * int(match["minutes"]) + seconds
    form = "hours" if re.fullmatch("[0-9]+:[0-9]+", match[0]) else ""
    return Value(*match.span(), "duration", total, unit="time", form=form)


def values_in(text: str, language: str | None) -> list[Value]:
    """List the values of a plain text whose number words are in digits."""
    readers: list[tuple[re.Pattern[str], Callable[[re.Match[str], str | None], Value | None]]]
    readers = [*((form, _date) for form in _DATES), *((form, _duration) for form in _DURATIONS), (_AMOUNT, _amount)]
    found: list[Value] = []
    for pattern, read in readers if re.search("[0-9]", text) else ():
        new = [value for match in pattern.finditer(text) if (value := read(match, language))]
        found, text = found + new, masked(text, [(one.start, one.end, "_") for one in new])
    return sorted(found)
