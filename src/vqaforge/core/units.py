"""Units, currencies and words of scale, as tables spell them."""

from __future__ import annotations

import re
from typing import NamedTuple

CURRENCY = r"(?:[A-Z]{0,3}\$|[£€¥₹₩₽₱₺₪฿]|Rs\.?|USD|EUR|GBP|JPY|CHF|INR|AUD|CAD|NZD|CNY|SEK|NOK|DKK)"


class ScaleWord(NamedTuple):
    word: str
    power: int  # of ten
    letter: str = ""  # it may also be a unit, or the letter of a seat
    abbreviation: str = ""
    variants: tuple[str, ...] = ()  # rarer forms: a table's cell is read with them, but an open answer is not


SCALE_WORDS = (
    ScaleWord("thousand", 3, "k"),
    ScaleWord("lakh", 5, variants=("lacs",)),
    ScaleWord("million", 6, "m", "mn", ("mil", "mln", "mio")),
    ScaleWord("crore", 7, variants=("cr",)),
    ScaleWord("billion", 9, "b", "bn", ("bln", "mrd")),
    ScaleWord("trillion", 12, variants=("tn",)),
)
_CASED = {"mn": "(?-i:mn|Mn)", "cr": "(?-i:cr|Cr)", "tn": "(?-i:tn)"}  # `MN`, `CR` and `TN` are other things
_POWERS = {
    _CASED.get(form, form): scale.power
    for scale in SCALE_WORDS
    for form in filter(None, (f"{scale.word}s?", *scale.variants, scale.abbreviation))
}
SCALE = rf"(?i:(?:{'|'.join(_POWERS)})\b\.?)"
SCALE_LETTERS = {letter: scale.power for scale in SCALE_WORDS for letter in scale.letter + scale.letter.upper()}

# Each unit's spellings, with its dimension and the power of ten that it is of the dimension's base.
_METRIC = {
    "mm": ("length", -3), "cm": ("length", -2), "m|metres?|meters?": ("length", 0),
    "km|kilometres?|kilometers?": ("length", 3),
    "m²|m2|sq m": ("area", 0), "ha|hectares?": ("area", 4), "km²|km2|sq km": ("area", 6),
    "g": ("mass", 0), "kg": ("mass", 3), "t|tonnes?": ("mass", 6),
    "W": ("power", 0), "kW": ("power", 3), "MW": ("power", 6), "GW": ("power", 9),
    "kWh": ("energy", 3), "MWh": ("energy", 6), "GWh": ("energy", 9), "TWh": ("energy", 12),
    "Hz": ("frequency", 0), "kHz": ("frequency", 3), "MHz": ("frequency", 6), "GHz": ("frequency", 9),
}  # fmt: skip
_OTHERS = (  # each is a dimension of its own, since a conversion would not be exact
    "%", "‰", "km/h", "m/s", "mph", "kn", "/km²|/km2", "/sq mi", "sq mi|mi²|mi2", "sq ft", "acres?", "m³|m3", "cc", "L",
    "mi|miles?", "nmi", "ft|feet", "in", "yds?|yards?", "lbs?", "oz", "tons?", "hp", "rpm", "°C", "°F", "°", "K",
    "[kK]B", "MB", "GB", "TB", "pts?|points?", "s|secs?|seconds?", "mins?|minutes?", "h|hrs?|hours?", "days?",
    "weeks?", "months?", "years?", r"US\$|USD", "£|GBP", "€|EUR", r"₹|Rs\.?|INR",
)  # fmt: skip
_SIZES = {re.compile(spellings): size for spellings, size in (_METRIC | {one: (one, 0) for one in _OTHERS}).items()}
_SPELLINGS = {one for spellings in (*_METRIC, *_OTHERS) for one in spellings.split("|")}
UNIT = "|".join(sorted(_SPELLINGS, key=lambda spelling: (-len(spelling), spelling)))


def is_currency(unit: str | None) -> bool:
    return bool(unit and re.fullmatch(CURRENCY, unit))


def scale_of(word: str) -> int:
    """Return the power of ten that a match of `SCALE` stands for."""
    return next(power for form, power in _POWERS.items() if re.fullmatch(form, word.rstrip("."), re.IGNORECASE))


def power_between(unit: str, other: str) -> int | None:
    """Return the power of ten that turns a number of `unit` into one of `other`, or None if none does."""
    (dimension, power), (other_dimension, other_power) = _size(unit), _size(other)
    return power - other_power if dimension == other_dimension else None


def _size(unit: str) -> tuple[str, int]:
    return next((size for spellings, size in _SIZES.items() if spellings.fullmatch(unit)), (unit, 0))
