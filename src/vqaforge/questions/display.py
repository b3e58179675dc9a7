"""Showing a value as an option, and checking that an option shows its value."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Literal

from babel.numbers import get_group_symbol

from vqaforge.core.numbers import decimal_mark, locale_of, read_duration, read_quantity
from vqaforge.core.table import Column
from vqaforge.core.units import SCALE_WORDS
from vqaforge.proof.data import Answer

_SCALES = {scale.word: scale.power for scale in SCALE_WORDS if scale.power in (6, 9, 12)}
_GROUPED = re.compile(r"\d[,.' ]\d{3}")


@dataclass(frozen=True)
class Marks:
    """The punctuation of numbers on a page."""

    language: str = "en"
    decimal: str = "."
    group: str = ","  # between thousands

    def put_in(self, digits: str) -> str:
        """Rewrite a number that has English punctuation."""
        return digits.translate({ord(","): self.group, ord("."): self.decimal})


def possible_marks(language: str | None) -> list[Marks]:
    """List the ways in which a page in a language may punctuate its numbers, the language's own way first."""
    if language is None or language == "en":
        return [Marks()]
    decimal, other = (",", ".") if decimal_mark(language) == "," else (".", ",")
    locale = locale_of(language)
    own = get_group_symbol(locale).replace("’", "'") if locale else " "
    groups = dict.fromkeys((own if own in (other, "'") else " ", other, " ", "'"))
    # With the other decimal mark, only a space between thousands cannot be misread.
    return [*(Marks(language, decimal, group) for group in groups), Marks(language, other, " ")]


@dataclass(frozen=True)
class NumberStyle:
    """How all the options of one question are written, so that they look alike."""

    form: Literal["number", "clock", "ordinal"] = "number"
    decimals: int = 0
    grouped: bool = True
    signed: bool = False
    in_minutes: bool = False  # a clock has hours and minutes only, so that `27:00` would be misread
    prefix: str = ""
    suffix: str = ""
    scale: str = ""  # million, billion or trillion, where the column spells that out
    marks: Marks = Marks()

    @classmethod
    def of(cls, column: Column, texts: Sequence[str], numbers: Sequence[float]) -> NumberStyle:
        """Infer the style in which a column prints its numbers."""
        decimals = min(6, max((decimals_of(number) for number in numbers), default=0))
        if column.type == "duration":
            in_minutes = max(numbers, default=0) >= 3600 and not any(number % 60 for number in numbers)
            return cls("clock", decimals, in_minutes=in_minutes)
        unit = column.unit if column.unit and (not column.scale or any(column.unit in text for text in texts)) else ""
        money = column.type == "money"
        scale = next((word for word in _SCALES if texts and all(word in text.lower() for text in texts)), "")
        grouped = any(abs(number) > 999 and _GROUPED.search(text) for text, number in zip(texts, numbers, strict=True))
        return cls(
            form="ordinal" if texts and all(text.endswith(("st", "nd", "rd", "th")) for text in texts) else "number",
            decimals=decimals,
            grouped=column.role == "measure" and (grouped or max(numbers, default=0) > 9999),
            signed=any(text.startswith("+") for text in texts),
            scale=scale,
            prefix=unit if money else "",
            suffix="" if money or not unit else unit if unit in "%‰°" else f" {unit}",
        )

    def with_marks(self, marks: Marks) -> NumberStyle:
        """Adapt the style to a page. In another language, it loses the English words of ordinals and scales."""
        if marks.language == "en":
            return self
        return replace(self, form="number" if self.form == "ordinal" else self.form, scale="", marks=marks)

    def show(self, value: Answer) -> str:
        if isinstance(value, str):
            return value
        if self.form == "ordinal":
            return ordinal(int(value))
        if self.form == "clock" and self.in_minutes and not value % 60:
            return "{} h {} min".format(*divmod(int(value) // 60, 60))
        if self.form == "clock":
            return self.marks.put_in(_clock(value, self.decimals))
        sign = "-" if value < 0 else "+" if self.signed and value > 0 else ""
        digits = f"{abs(value):{',' if self.grouped else ''}.{self.decimals}f}"
        if self.scale:
            digits = f"{Decimal(repr(abs(value))).scaleb(-_SCALES[self.scale]).normalize():,f} {self.scale}"
        return f"{sign}{self.prefix}{self.marks.put_in(digits)}{self.suffix}"


def decimals_of(number: float) -> int:
    return 0 if number == int(number) else -int(Decimal(repr(number)).as_tuple().exponent)


def ordinal(number: int) -> str:
    return f"{number}{'th' if 10 < number % 100 < 14 else {1: 'st', 2: 'nd', 3: 'rd'}.get(number % 10, 'th')}"


def _clock(seconds: float, decimals: int) -> str:
    minutes, rest = divmod(round(seconds, decimals), 60)
    if not minutes and decimals:
        return f"{rest:.{decimals}f}"
    hours, minutes = divmod(int(minutes), 60)
    tail = f"{rest:0{3 + decimals if decimals else 2}.{decimals}f}"
    return f"{hours}:{minutes:02}:{tail}" if hours else f"{minutes}:{tail}"


def displays(option: str, value: Answer, language: str | None = None) -> bool:
    """Whether a reader of the language, which is English by default, takes the option for the value."""
    if isinstance(value, str):
        return option == value
    shown = number_shown(option, language)
    return shown is not None and math.isclose(shown, value, rel_tol=1e-12, abs_tol=1e-9)


def number_shown(option: str, language: str | None = None) -> int | float | None:
    """Read an option as a number. The language decides what `1.234` is, since it could be read in two ways."""
    if (quantity := read_quantity(option)) is None:
        return read_duration(option)
    if language in (None, "en"):
        return quantity.with_point
    usual, other = quantity.with_point, quantity.with_comma
    if decimal_mark(language) == ",":
        usual, other = other, usual
    return other if usual is None else usual  # some pages do not keep to their language's marks
