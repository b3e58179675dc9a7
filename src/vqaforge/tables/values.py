"""Typing a column: its header and its cells decide together what each cell means."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from vqaforge.core.table import ColumnType, Value
from vqaforge.core.units import is_currency
from vqaforge.tables.dates import read_dates
from vqaforge.tables.header import HeaderHints
from vqaforge.tables.quantities import ParsedColumn, read_durations, read_numbers

_BLANKS = frozenset(
    {"", "-", "--", "---", "–", "––", "—", "——", "―", "−", "‒", "‐", "－", "?", "…", "...", "N/A", "n/a"}
)
# Words which say that there is no value. Any other word among numbers may stand for one, as `MAX` and `Sold out` do.
_NO_RESULT = re.compile(
    r"(?:dn[fsqpc]|dn[ap]q|d?sq|dq|disq|nc|nm|nh|nt|ret|wd|w/o|dnr|tb[adc]|bye(?: week)?|did not .*|not (?:held|played)"
    r"|no (?:mark|time|height|race|game)|withdr[ae]wn?|retired|disqualified|cancell?ed|postponed)\W*",
    re.IGNORECASE,
)
_DIGIT = re.compile(r"\d|[¼-¾⅐-⅞]")
_MOST_UNREAD = 0.25  # of a column's filled cells, beyond which the column is in no one form


class TypedColumn(NamedTuple):
    """A column's type, and the value of each cell."""

    type: ColumnType
    values: list[Value]
    unit: str | None = None
    scale: int = 0
    unread: frozenset[int] = frozenset()
    uniform: bool = True


def type_column(
    texts: Sequence[str],
    voters: Sequence[int],
    language: str,
    header: HeaderHints = HeaderHints(),  # noqa: B008
) -> TypedColumn:
    """Type a column. Only the cells at `voters` decide; summary rows are then read to match."""
    values: list[Value] = [None if text in _BLANKS else text for text in texts]
    filled = [at for at in voters if values[at] is not None]
    with_digits = [at for at in filled if _DIGIT.search(texts[at])]
    if not with_digits or len(with_digits) * 3 < len(filled):
        return TypedColumn("text", values)

    def fits(parsed: ParsedColumn) -> bool:
        count = sum(parsed.values[at] is not None for at in with_digits)
        # Words such as DNF may stand among numbers, but a few numbers among names are names.
        others = {texts[at] for at in filled if parsed.values[at] is None}
        return count * 2 >= len(with_digits) and count >= len(others)

    def typed(kind: ColumnType, parsed: ParsedColumn) -> TypedColumn:
        left = [at for at, value in enumerate(parsed.values) if value is None and values[at] is not None]
        unread = parsed.inexact | {at for at in left if not _NO_RESULT.fullmatch(texts[at])}
        uniform = len(unread.intersection(with_digits)) <= _MOST_UNREAD * len(with_digits)
        merged = [text if value is None else value for value, text in zip(parsed.values, values, strict=True)]
        return TypedColumn(kind, merged, parsed.unit, parsed.scale, frozenset(unread), uniform)

    numbers = read_numbers(texts, with_digits, language, header)
    if (durations := read_durations(texts, with_digits, numbers, header)) and fits(durations):
        return typed("duration", durations)
    if fits(numbers) and not header.dotted_clock:
        return typed("percent" if numbers.unit == "%" else "money" if is_currency(numbers.unit) else "number", numbers)
    if fits(dates := ParsedColumn(read_dates(texts, language), set())):
        forms = {date and len(str(date)) + str(date).count("-") for date in (dates.values[at] for at in with_digits)}
        return typed("date", dates)._replace(uniform=len(forms) == 1)
    return TypedColumn("text", values)
