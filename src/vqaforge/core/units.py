"""Units, currencies and words of scale, as tables spell them."""

from __future__ import annotations

import re

CURRENCY = r"(?:[A-Z]{0,3}\$|[£€¥₹₩₽₱₺₪฿]|Rs\.?|USD|EUR|GBP|JPY|CHF|INR|AUD|CAD|NZD|CNY|SEK|NOK|DKK)"
_SCALES = {  # powers of ten
    "thousands?": 3, "lakhs?|lacs": 5, "millions?|mil|mln|mio|(?-i:mn|Mn)": 6, "crores?|(?-i:cr|Cr)": 7,
    "billions?|bn|bln|mrd": 9, "trillions?|(?-i:tn)": 12,
}  # fmt: skip
SCALE = rf"(?i:(?:{'|'.join(_SCALES)})\b\.?)"
SCALE_LETTERS = {"k": 3, "K": 3, "m": 6, "M": 6, "b": 9, "B": 9}  # each is also a unit, or the letter of a seat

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
    """Whether the unit is one of money."""
    return bool(unit and re.fullmatch(CURRENCY, unit))


def scale_of(word: str) -> int:
    """The power of ten that a match of `SCALE` stands for."""
    return next(power for words, power in _SCALES.items() if re.fullmatch(words, word.rstrip("."), re.IGNORECASE))


def power_between(unit: str, other: str) -> int | None:
    """The power of ten that turns a number of `unit` into one of `other`; None if none does."""
    (dimension, power), (other_dimension, other_power) = _size(unit), _size(other)
    return power - other_power if dimension == other_dimension else None


def _size(unit: str) -> tuple[str, int]:
    return next((size for spellings, size in _SIZES.items() if spellings.fullmatch(unit)), (unit, 0))
