"""Scale words, units and currencies."""

from __future__ import annotations

import re
from fractions import Fraction
from functools import lru_cache

from vqaforge.llm.reading.marker.text import base_language

SCALES = {
    r"thousandths": -3,
    r"hundredths": -2,
    r"tenths": -1,
    r"hundred": 2,
    r"thousands?|k|tausend|tsd|mille|mila|тыс\w*|千": 3,
    r"万|萬|만": 4,
    r"lakhs?|lacs?": 5,
    r"mil+(?:i[oj]+n|on|h[ao]|joen)\w*|mil+|mio|mln|mn|млн|миллион\w*|百万": 6,
    r"crores?|cr": 7,
    r"亿|億|억": 8,
    r"billions?|bil+|bilh\w+|bn|bln|b|mil+[ij]ard\w*|mrd|млрд|миллиард\w*": 9,
    r"trillions?|tn|trn|billionen": 12,
}
# A unit's spellings, its dimension, and its size in that dimension.
UNITS: dict[str, tuple[str, str]] = {
    r"%(?: points?)?|per ?cent(?:age)?(?: points?)?|pct|pp|prozent\w*|pour ?cent|por ?ci?ento": ("%", "1"),
    r"‰|per mille": ("%", "0.1"),
    r"(?:° ?|deg(?:rees?)? )c(?:elsius)?|celsius|(?-i:C)": ("°C", "1"),
    r"(?:° ?|deg(?:rees?)? )f(?:ahrenheit)?|fahrenheit|(?-i:F)": ("°F", "1"),
    r"°|degrees?": ("°", "1"),
    r"km/h|km ?ph|kph|kilomet(?:er|re)s? (?:per|an) hour": ("speed", "1"),
    r"mph|miles (?:per|an) hour": ("speed", "1.609344"),
    r"m/s": ("speed", "3.6"),
    r"km2|sq(?:uare|\.)? ?(?:kms?|kilomet(?:er|re)s?)": ("area", "1e6"),
    r"m2|sq(?:uare|\.)? ?(?:m|met(?:er|re)s?)": ("area", "1"),
    r"mi2|sq(?:uare|\.)? ?mi(?:les?)?": ("area", "2589988.110336"),
    r"ft2|sq(?:uare|\.)? ?f(?:ee|oo)?t": ("area", "0.09290304"),
    r"ha|hectares?": ("area", "1e4"),
    r"acres?": ("area", "4046.8564224"),
    r"mm|millimet(?:er|re)s?": ("length", "0.001"),
    r"cm|centimet(?:er|re)s?": ("length", "0.01"),
    r"kms?|kilomet(?:er|re)s?": ("length", "1000"),
    r"m|met(?:er|re)s?": ("length", "1"),
    r"inch(?:es)?|in(?! ?\w)": ("length", "0.0254"),
    r"ft|feet|foot": ("length", "0.3048"),
    r"yds?|yards?": ("length", "0.9144"),
    r"mi|miles?": ("length", "1609.344"),
    r"mg|milligrams?": ("mass", "0.001"),
    r"g|grams?": ("mass", "1"),
    r"kgs?|kilo(?:gram)?s?": ("mass", "1000"),
    r"t|tonnes?|(?:metric )?tons?": ("mass", "1e6"),
    r"lbs?": ("mass", "453.59237"),
    r"ml|millilit(?:er|re)s?": ("volume", "0.001"),
    r"l|lit(?:er|re)s?": ("volume", "1"),
    r"gal(?:lons?)?": ("gallon", "1"),
    **{f"{prefix}wh": ("energy", f"1e{3 * n}") for n, prefix in enumerate("kmgt")},
    **{f"{prefix}w|{word}watts?": ("power", f"1e{3 * n}") for n, (prefix, word) in enumerate(
        (("k", "kilo"), ("m", "mega"), ("g", "giga")))},
    **{f"{prefix}b": ("data", f"1e{3 * n}") for n, prefix in enumerate("kmgt")},
    r"(?<![0-9]{3}0)s|secs?|seconds?": ("time", "1"),
    r"ms|milliseconds?": ("time", "0.001"),
    r"mins?|minutes?": ("time", "60"),
    r"h|hrs?|hours?": ("time", "3600"),
    r"days?": ("time", "86400"),
    r"weeks?": ("time", "604800"),
    r"months?": ("months", "1"),
    r"years?|yrs?": ("months", "12"),
    r"(?:us ?)?\$|usd|(?:us )?dollars?": ("$", "1"),
    r"¢|cents?": ("$", "0.01"),
    r"£|gbp": ("£", "1"),
    r"pounds?": ("pound", "1"),
    r"€|eur|euros?": ("€", "1"),
    r"₹|rs\.?|inr|rupees?": ("₹", "1"),
    r"¥|jpy|yen": ("¥", "1"),
}  # fmt: skip
VAGUE_UNITS = {"°": ("°C", "°F"), "pound": ("£", "mass")}
MONEY = r"(?:\b(?:us ?|[a-z]{1,2}))?\$|[£€¥฿₠-₿]|\b(?:usd|gbp|eur|inr|jpy|rs\.?)"
WORD_END = r"(?:(?<![a-z])|(?![a-z]))"


@lru_cache(maxsize=1024)
def unit_named(spelling: str) -> tuple[str, Fraction]:
    known = (meaning for form, meaning in UNITS.items() if re.fullmatch(form, spelling, re.IGNORECASE))
    dimension, size = next(known, (spelling.lower(), "1"))
    return dimension, Fraction(size)


def power_named(word: str, language: str | None) -> int:
    if word.lower() == "mil" and base_language(language) in ("es", "pt", "ca", "gl"):
        return 3
    return next((power for form, power in SCALES.items() if re.fullmatch(form, word, re.IGNORECASE)), 6)
