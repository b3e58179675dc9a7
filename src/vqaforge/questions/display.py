"""Showing a value as an option, and checking that an option shows its value."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

from vqaforge.core.numbers import read_duration, read_quantity
from vqaforge.core.table import Column
from vqaforge.core.units import SCALE_WORDS
from vqaforge.proof.data import Answer

_SCALES = {scale.word: scale.power for scale in SCALE_WORDS if scale.power in (6, 9, 12)}


@dataclass(frozen=True)
class NumberStyle:
    """How all the options of one question are written, so that they look alike."""

    form: Literal["number", "clock", "ordinal"] = "number"
    decimals: int = 0
    grouped: bool = True
    signed: bool = False
    prefix: str = ""
    suffix: str = ""
    scale: str = ""  # million, billion or trillion, where the column spells that out

    @classmethod
    def of(cls, column: Column, texts: Sequence[str], numbers: Sequence[float]) -> NumberStyle:
        """Infer the style in which a column prints its numbers."""
        decimals = min(6, max((decimals_of(number) for number in numbers), default=0))
        if column.type == "duration":
            return cls("clock", decimals)
        unit = column.unit if column.unit and (not column.scale or any(column.unit in text for text in texts)) else ""
        money = column.type == "money"
        scale = next((word for word in _SCALES if texts and all(word in text.lower() for text in texts)), "")
        return cls(
            form="ordinal" if texts and all(text.endswith(("st", "nd", "rd", "th")) for text in texts) else "number",
            decimals=decimals,
            grouped=column.role == "measure" and (any("," in text for text in texts) or max(numbers, default=0) > 9999),
            signed=any(text.startswith("+") for text in texts),
            scale=scale,
            prefix=unit if money else "",
            suffix="" if money or not unit else unit if unit in "%‰°" else f" {unit}",
        )

    def show(self, value: Answer) -> str:
        if isinstance(value, str):
            return value
        if self.form == "ordinal":
            return ordinal(int(value))
        if self.form == "clock":
            return _clock(value, self.decimals)
        sign = "-" if value < 0 else "+" if self.signed and value > 0 else ""
        digits = f"{abs(value):{',' if self.grouped else ''}.{self.decimals}f}"
        if self.scale:
            digits = f"{Decimal(repr(abs(value))).scaleb(-_SCALES[self.scale]).normalize():,f} {self.scale}"
        return f"{sign}{self.prefix}{digits}{self.suffix}"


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


def displays(option: str, value: Answer) -> bool:
    """Whether an English reader takes the option for the value."""
    if isinstance(value, str):
        return option == value
    return (shown := number_shown(option)) is not None and math.isclose(shown, value, rel_tol=1e-12, abs_tol=1e-9)


def number_shown(option: str) -> int | float | None:
    quantity = read_quantity(option)
    return quantity.with_point if quantity else read_duration(option)
