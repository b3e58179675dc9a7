"""Small sums that several skills share."""

from __future__ import annotations

from dataclasses import replace

from vqaforge.questions.display import Style
from vqaforge.questions.field import Field
from vqaforge.questions.wording import gap_unit


def round_if_clear(number: float, decimals: int) -> float | None:
    """Round a number, or return None at or near a half, where a reader's own rounding on the way would tip it."""
    return None if abs(abs(number) * 10**decimals % 1 - 0.5) < 0.06 else round(float(number), decimals)


def count_pool(count: int, least: int, most: int) -> tuple[int, ...]:
    """Return the counts that may be offered beside the right one."""
    return tuple(range(max(least, count - 4), min(most, count + 4) + 1))


def gap_style(x: Field, y: Field) -> Style:
    """Return the style in which to write a difference between two values of one measure."""
    decimals = max(x.style.decimals, y.style.decimals)
    if gap_unit(x):
        return Style(decimals=decimals)
    return replace(x.style, form="number", decimals=decimals, signed=False)


def show_gap(x: Field, y: Field, gap: float) -> str:
    """Write a difference with its unit, for an explanation."""
    return f"{gap_style(x, y).show(gap)} {gap_unit(x)}".strip()


def sql_difference(left: str, right: str, decimals: int) -> str:
    """Write a subtraction in SQL, rounded so that it has no floating-point noise."""
    return f"ROUND({left} - {right}, {decimals})" if decimals else f"{left} - {right}"
