"""Finding two options that say the same, such as `2` and `2.0`. If one is the key, the other is right too."""

from __future__ import annotations

import math
import re
import unicodedata
from collections.abc import Collection, Sequence
from itertools import combinations

from vqaforge.core.numbers import NUMBER_WORDS, read_duration, read_quantity
from vqaforge.tables.values import read_dates

_FRACTION = re.compile(r"(?:([0-9]{1,9}) )?([0-9]{1,9})[/⁄]([1-9][0-9]{0,8})")
_IN_WORDS = re.compile(r"(.*[0-9]) ([^\W\d]+(?: [^\W\d]+)*)")
# Each unit as a multiple of another.
_UNITS: dict[str, tuple[float, str]] = {"km": (1000, "m"), "cm": (0.01, "m"), "mm": (0.001, "m")}
_UNITS |= {"metre": (1, "m"), "meter": (1, "m"), "kg": (1000, "g"), "t": (1e6, "g"), "tonne": (1e6, "g")}
_UNITS |= {"h": (3600, "s"), "hour": (3600, "s"), "min": (60, "s"), "minute": (60, "s"), "second": (1, "s")}
_UNITS |= {"percent": (1, "%"), "per cent": (1, "%"), "USD": (1, "$"), "US$": (1, "$"), "dollar": (1, "$")}
_UNITS |= {"EUR": (1, "€"), "euro": (1, "€"), "GBP": (1, "£"), "pt": (1, "point")}


def equal_options(options: Sequence[str], settled: Collection[str] = ()) -> tuple[str, str] | None:
    """Return two options that are equal in value or in words. Two that are both `settled` are not compared."""
    for one, other in combinations(options, 2):
        if one == other or (not (one in settled and other in settled) and _are_equal(one, other)):
            return one, other
    return None


def _are_equal(one: str, other: str) -> bool:
    if _words(one) == _words(other):
        return True
    dates = read_dates([one, other], "en")
    if dates[0] and dates[0] == dates[1]:
        return True
    if not (first := _quantity(one)) or not (second := _quantity(other)):
        return False
    if "" in (first[1], second[1]):  # a bare number is read in the other's unit, or as the share that a percentage is
        (bare, _), (value, unit) = sorted((first, second), key=lambda quantity: quantity[1])
        return math.isclose(bare, value, rel_tol=1e-12) or (unit == "%" and math.isclose(100 * bare, value))
    (value, unit), (other_value, other_unit) = _in_base_unit(*first), _in_base_unit(*second)
    return unit == other_unit and math.isclose(value, other_value, rel_tol=1e-12)


def _in_base_unit(value: float, unit: str) -> tuple[float, str]:
    factor, base = _UNITS.get(unit, (1, unit))
    return value * factor, base


def _words(option: str) -> list[str]:
    """Return the option without case, accents, spacing, a first `the` and a last full stop."""
    letters = "".join(c for c in unicodedata.normalize("NFKD", option.casefold()) if not "\u0300" <= c <= "\u036f")
    return re.findall(
        r"\w+|\S", letters.strip().removeprefix("the ").rstrip(".").translate(str.maketrans("–−’", "--'"))
    )


def _quantity(option: str) -> tuple[float, str] | None:
    """Return the number that a reader takes the option for, with its unit if it has one."""
    text = re.sub("(?<=[0-9])(?=[¼-¾⅐-⅞])", " ", option.strip().rstrip("."))
    text = re.sub("(?i)thousand|[mb]illion", lambda scale: scale[0].lower(), text)
    first, space, rest = text.partition(" ")
    text = f"{NUMBER_WORDS.index(first.lower())}{space}{rest}" if first.lower() in NUMBER_WORDS else text
    if fraction := _FRACTION.fullmatch(unicodedata.normalize("NFKC", text)):
        return int(fraction[1] or 0) + int(fraction[2]) / int(fraction[3]), ""
    if (seconds := read_duration(text)) is not None:
        return seconds, "s"
    quantity, noun = read_quantity(text), ""
    if not quantity and (counted := _IN_WORDS.fullmatch(text)):
        quantity, noun = read_quantity(counted[1]), counted[2].lower()
    if not quantity or (not quantity.plain and not text.endswith(")")):  # `<5` and `5+` are not 5
        return None
    if (value := quantity.with_comma if quantity.with_point is None else quantity.with_point) is None:
        return None
    unit = noun or quantity.unit or ""
    return value, unit.removesuffix("s") or unit
