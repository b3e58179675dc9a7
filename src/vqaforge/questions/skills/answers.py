"""For any skill: which values make good answers, which may be offered beside them, and how they are written."""

from __future__ import annotations

import re
from dataclasses import replace

from vqaforge.proof.data import Answer
from vqaforge.questions import lexicon
from vqaforge.questions.display import NumberStyle
from vqaforge.questions.entities import resembles
from vqaforge.questions.field import Field
from vqaforge.questions.source import Source
from vqaforge.questions.wording import gap_unit

_PREPOSITION = re.compile(r"\b(?:for|from|to|by|in|with|at|as)$")  # such a header makes no noun


def round_if_clear(number: float, decimals: int) -> float | None:
    """Round a number, or return None at or near a half, where a reader's own rounding on the way would tip it."""
    return None if abs(abs(number) * 10**decimals % 1 - 0.5) < 0.06 else round(float(number), decimals)


def count_pool(count: int, least: int, most: int) -> tuple[int, ...]:
    """Return the counts that may be offered beside the right one."""
    return tuple(range(max(least, count - 4), min(most, count + 4) + 1))


def gap_style(x: Field, y: Field) -> NumberStyle:
    """Return the style in which to write a difference between two values of one measure."""
    decimals = max(x.style.decimals, y.style.decimals)
    if gap_unit(x):
        return NumberStyle(decimals=decimals)
    return replace(x.style, form="number", decimals=decimals, signed=False)


def show_gap(x: Field, y: Field, gap: float) -> str:
    return f"{gap_style(x, y).show(gap)} {gap_unit(x)}".strip()


def sql_difference(left: str, right: str, decimals: int) -> str:
    """Write a subtraction in SQL, rounded so that it has no floating-point noise."""
    return f"ROUND({left} - {right}, {decimals})" if decimals else f"{left} - {right}"


def answer_fields(source: Source, key: Field) -> list[Field]:
    """List the columns, other than the key, of which one cell makes a good answer."""
    texts = (
        f
        for f in source.fields
        if f.is_entities
        and f.is_nameable
        and not _PREPOSITION.search(f.header)
        and not lexicon.COMMON_KNOWLEDGE.fullmatch(f.header)
    )
    return [field for field in (*source.measures, *(f for f in source.fields if f.is_rank), *texts) if field is not key]


def answer_pool(field: Field, row: int) -> tuple[Answer, ...] | None:
    """Return the cells of a column that may be offered beside this row's, or None if it makes a poor answer."""
    answer = field.names[row]
    if answer is None or not field.is_name(row) or field.counts[answer] > 1:  # a wrong row must not give it
        return None
    pool = dict.fromkeys(
        name
        for at, name in enumerate(field.names)
        if field.counts[name] == 1 and name is not None and field.is_name(at)
    )
    if not isinstance(answer, str):
        return tuple(pool)
    return tuple(name for name in pool if not resembles(str(name), answer) and ("(" in str(name)) == ("(" in answer))


def answer_style(field: Field) -> NumberStyle:
    return field.style if field.numbers else NumberStyle()
