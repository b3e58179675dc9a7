"""How alike two short answers are."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import permutations
from typing import NamedTuple

from vqaforge.llm.reading.marker.key import Key, Likeness
from vqaforge.llm.reading.marker.number_words import in_digits
from vqaforge.llm.reading.marker.text import FILLERS, TURNING, blanked, holds, masked, plain_text, stem, words_of
from vqaforge.llm.reading.marker.units import SCALES, UNITS, VAGUE_UNITS, WORD_END, power_named, unit_named
from vqaforge.llm.reading.marker.values import MONTH_NUMBERS, WEEKDAY, Value, values_in

_ROUGHLY = "about around approximately approx roughly nearly almost circa ca c exactly just only a an to between from"
_LIMIT = re.compile(r"(?i)\b(?:allowed|permitted|limit|up to)\b")  # then `up to 10` is 10
_COUNTED_IN = re.compile(rf"(?i)\bhow many (?:more |fewer )?({'|'.join(UNITS)})\b")


_ASKS_ROUGHLY = re.compile(r"(?i)\b(?:about|roughly|approximately) (?:what|how)\b")
_ASKS_IN_SCALE = re.compile(r"(?i)\bin (?:\S{1,3} )?(thousand|million|billion)s?\b")
ASKS_DIFFERENCE = re.compile(
    r"(?i)\b(?:differen|gap|range|margin|separat|gain|by (?:about )?(?:how|what)"
    r"|how (?:much|many) (?:more|fewer|less|\w+er)\b)"
)


class ShortAnswer(NamedTuple):
    values: list[Value]
    words: list[str]  # all the rest
    leading: list[str]  # those of the words that precede the first value


@lru_cache(maxsize=4096)
def parse_answer(text: str, language: str | None) -> ShortAnswer:
    values = values_in(text := in_digits(plain_text(text).strip(), language), language)
    if any(one.date[1:3] and all(one.date[1:3]) for one in values):
        text = blanked(text, WEEKDAY)
    if not values:
        return ShortAnswer([], words_of(text), [])
    rest, idle = masked(text, [(one.start, one.end, " ") for one in values]), {*_ROUGHLY.split(), *FILLERS}
    words, leading = ([word for word in words_of(part) if word not in idle] for part in (rest, rest[: values[0].start]))
    return ShortAnswer(values, words, leading)


def unit_wording(wording: str) -> str:
    """Return the question without the words that cannot name its answer's unit, as in `2 million` or `per day`."""
    wording = plain_text(wording)
    wording = masked(wording, [(one.start, one.end, " ") for one in values_in(wording, None) if one.form != "year"])
    return re.sub(r"(?i)\b(?:per|each|every) (?!cent)\w+", " ", wording)


def _asks_for(value: Value, key: Key) -> bool:
    named = re.findall(rf"(?i)(?<![a-z'])(?:{'|'.join(UNITS)}){WORD_END}", unit_wording(key.wording))
    return (value.unit, value.size) in map(unit_named, named)


def _asks_in(power: int, key: Key) -> bool:
    named = re.findall(rf"(?i)\b(?:{'|'.join(SCALES)}|m)\b", unit_wording(key.wording))
    return any(power_named(word, key.language) == power for word in named)


def _meanings(value: Value) -> Iterator[Value]:
    yield value
    if value.form == "metres":
        yield value._replace(scale=0, unit="length")
    elif value.form == "hours":
        yield value._replace(number=60 * value.number)
    elif value.form == "fall":
        yield value._replace(number=-value.number)
    if value.unit == "pound":
        yield value._replace(unit="mass", size=unit_named("lb")[1])


def like_values(right: Value, given: Value, key: Key) -> Likeness:
    if given.close and key.tolerance and not right.bound:
        given = given._replace(bound="")
    if right.bound != given.bound and not (given.bound == "<" and not right.bound and _LIMIT.search(key.wording)):
        return Likeness.OTHER
    if given.part is not None and right.form != "fraction" and right.unit != "%" and given.part == right.amount:
        return Likeness.LOOSE
    if "date" in (right.kind, given.kind):
        if right.form == "year" and given.date and given.date[0] == right.number and not given.date[3]:
            return Likeness.LOOSE
        if right.date and given.date and not right.date[0] and right.date[1:] == given.date[1:]:
            return Likeness.LOOSE
        return Likeness.SAME if right.date == given.date else Likeness.OTHER
    if right.kind == given.kind == "duration":
        right, given = right._replace(form=right.form * (given.form == "")), given._replace(form="")
    return max(_like_amounts(one, other, key) for one in _meanings(right) for other in _meanings(given))


def _like_amounts(right: Value, given: Value, key: Key) -> Likeness:
    tolerance = Fraction(0 if key.kind == "date" else str(key.tolerance))
    is_rounded = key.kind == "number" and not tolerance and _ASKS_ROUGHLY.search(key.wording)
    rounding = Fraction(10) ** (right.scale - right.decimals) / 2 if is_rounded else Fraction(0)

    def near(amount: Fraction) -> bool:
        return abs(amount - right.amount) <= tolerance or abs(amount - right.amount) < rounding

    if {right.unit, given.unit} == {"°C", "°F"}:
        given = _in_other_degrees(given, zero=0 if ASKS_DIFFERENCE.search(key.wording) else 32)
        rounding = max(rounding, Fraction(1, 20))
    counted = not right.unit and given.unit and _COUNTED_IN.search(key.wording)
    if counted and (unit := unit_named(counted[1]))[0] == given.unit:  # `How many seconds` gives a bare key its unit
        right = right._replace(unit=unit[0], size=unit[1])
    if right.unit and given.unit:
        vague = any(b in VAGUE_UNITS.get(a, ()) for a, b in permutations((right.unit, given.unit)))
        if right.unit != given.unit and not (vague and right.size == given.size):
            dollars = "$" in (right.unit, given.unit) and right.unit[-1] == given.unit[-1]
            return Likeness.LOOSE if dollars and near(given.amount) else Likeness.OTHER
        given = given._replace(number=given.number * given.size / right.size)
    elif "%" in (right.unit, given.unit):
        share = given if right.unit else right
        as_share = given.amount * 100 / right.size if right.unit else given.amount * given.size / 100
        if (0 < abs(share.amount) < 1 or share.form == "fraction") and near(as_share):
            return Likeness.LOOSE
    rescaled = given.number * Fraction(10) ** right.scale
    lone_scale = bool(right.scale) != bool(given.scale) and near(rescaled) and _asks_in(right.scale + given.scale, key)
    asked_in = not right.scale and _ASKS_IN_SCALE.search(key.wording)
    in_full = asked_in and near(given.amount / 10 ** power_named(asked_in[1], key.language))
    if not (near(given.amount) or lone_scale or in_full):
        return Likeness.OTHER
    if given.unit and not right.unit:
        return Likeness.SAME if _asks_for(given, key) else Likeness.LOOSE
    is_sign = not right.unit.isalpha()  # a bare number may stand for `45%` or `$45`
    return Likeness.SAME if given.unit or is_sign or _asks_for(right, key) else Likeness.LOOSE


def _in_other_degrees(value: Value, zero: int) -> Value:
    if value.unit == "°C":
        return value._replace(number=value.number * 9 / 5 + zero, unit="°F")
    return value._replace(number=(value.number - zero) * 5 / 9, unit="°C")


def likeness(right: str, given: str, key: Key) -> Likeness:
    """Compare two answers that are no more than answers. `key` says how, and its own `answers` are not used."""
    if right.casefold().split() == given.casefold().split():
        return Likeness.SAME if right.strip() else Likeness.OTHER
    one, other = parse_answer(right, key.language), parse_answer(given, key.language)
    ours, theirs = ([stem(word) if key.kind is None else word for word in each.words] for each in (one, other))
    if len(one.values) != len(other.values) or not (ours or one.values):
        return Likeness.OTHER
    exact = key._replace(tolerance=0) if key.kind == "text" else key
    pairs = zip(one.values, other.values, strict=True)
    values = min((like_values(mine, yours, exact) for mine, yours in pairs), default=Likeness.SAME)
    if not values or "".join(ours) == "".join(theirs) or "".join(one.words) == "".join(other.words):
        return values
    if key.kind is None and _is_misspelt(ours, theirs):
        return min(values, Likeness.LOOSE)
    short, long = sorted((ours, theirs), key=len)
    if len(short) > 1 and short == [word for word in long if len(word) > 1 or word in (long[0], long[-1])]:
        return min(values, Likeness.LOOSE)  # it only lacks a middle initial
    extra = set(long) - set(short)
    if not holds(long, short) or not (short or one.values) or extra & {*TURNING.split(), *MONTH_NUMBERS}:
        return Likeness.OTHER
    if one.values and key.kind != "text" and not (one.leading and other.leading):
        if extra <= set(map(stem, words_of(unit_wording(key.wording)))):
            return values
        return Likeness.PART if one.leading or other.leading or len(extra) > 3 else Likeness.LOOSE
    return Likeness.PART


def _is_misspelt(one: Sequence[str], other: Sequence[str]) -> bool:
    """Tell whether two phrases differ only by one vowel inside a long word."""
    if len(one) != len(other) or len(one) < 2:
        return False
    differing = [pair for pair in zip(one, other, strict=True) if pair[0] != pair[1]]
    if len(differing) != 1 or min(map(len, differing[0])) < 7:
        return False
    mine, yours = (
        {word, *(word[:at] + word[at + 1 :] for at in range(2, len(word) - 2) if word[at] in "aeiou")}
        for word in differing[0]
    )
    return bool(mine & yours)
