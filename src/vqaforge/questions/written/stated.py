"""Whether what the writer says in words agrees with what its query does."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence

from vqaforge.errors import Rejected
from vqaforge.pages.numbers import read_duration, read_quantity
from vqaforge.questions.display import decimals_of
from vqaforge.questions.entities import folded, resembles, words_of
from vqaforge.questions.proof.data import Answer

_SPELLED_OUT = 12  # up to this, a number may be written as a word
_DATE = re.compile(r"[0-9]{4}-[0-9]{2}(?:-[0-9]{2})?")
_NUMBERS = (re.compile(r"\d(?:[\d.,:]*\d)?"), re.compile(r"\d{1,3}(?:\s\d{3})+"))
_SCALE = re.compile(r"\d\s?(?:thousand|[mb]illion|trillion|lakh|crore|bn|[kKmM])\b")


def same_answer(stated: str, value: Answer) -> bool:
    """Whether the writer, whose explanation is released, arrived where its query does."""
    if isinstance(value, str):
        same_digits = re.findall(r"\d+", stated) == re.findall(r"\d+", value)
        return folded(stated) == folded(value) or (same_digits and resembles(stated, value))
    return any(abs(number - value) <= 0.51 * 10 ** -decimals_of(value) for number in _readings(stated.strip()))


def check_literals(wording: str, literals: Sequence[Answer], *, english: bool) -> None:
    """A constant that the wording lacks is a step that the writer took itself, and that the proof does not cover."""
    for literal in literals:
        if not (_has_name(wording, literal) if isinstance(literal, str) else _has_number(wording, literal, english)):
            raise Rejected("unstated-constant", f"the query uses {literal!r}, which the wording does not state")


def _has_name(wording: str, name: str) -> bool:
    stems = {word[:4] for word in words_of(name)}
    if len(name) <= 3 or _DATE.match(name) or not stems or stems & {word[:4] for word in words_of(wording)}:
        return True
    return any(stem in folded(wording) for stem in stems if not stem.isascii())


def _has_number(wording: str, number: float, english: bool) -> bool:
    """`2 trillion` may be 2,000,000 in a column of millions. We know the words for that in English only."""
    stated = [one for pattern in _NUMBERS for text in pattern.findall(wording) for one in _readings(text)]
    powers = range(0, 13, 3) if _SCALE.search(wording) or not english else [0]
    factors = [*(10**power for power in powers), *([60] if "minute" in wording else [])]
    return abs(number) <= _SPELLED_OUT or any(math.isclose(one * by, abs(number)) for one in stated for by in factors)


def _readings(text: str) -> list[float]:
    quantity = read_quantity(text)
    numbers = (quantity.with_point, quantity.with_comma) if quantity else (read_duration(text),)
    return [number for number in numbers if number is not None]
