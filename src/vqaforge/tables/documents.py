"""Reading a document's table in the light of its title, which often says what its headers leave out."""

from __future__ import annotations

import re
from dataclasses import replace

from vqaforge.core.table import Column, Table
from vqaforge.core.units import is_currency
from vqaforge.tables.header import read_header
from vqaforge.tables.periods import PERIOD, time_named

_LISTS_MEASURES = re.compile(r"(?:line |key )?(?:item|metric|measure|indicator|kpi|statistic|figure)s?|\W.*", re.I)
_BY = re.compile(r"\bby ([a-z]+(?: (?!and|in|for)[a-z]+)?)(?: *$| and | in | for |,| \(| \d)", re.IGNORECASE)


def in_context(table: Table, title: str) -> Table:
    """Name the first column, and give columns of years their unit, as the table's title or the document's does."""
    label = table.caption or "".join(table.section[-1:]) or title
    first, *others = with_plain_years(table).columns
    if not first.headers and first.type == "text" and (by := _BY.search(label)):
        first = replace(first, headers=(by[1].capitalize(),))
    if first.headers and _LISTS_MEASURES.fullmatch(first.headers[-1]):
        first = replace(first, headers=())
    stated = read_header((label,))
    unit = stated.unit if stated.unit == "%" or is_currency(stated.unit) else None
    columns = (_with_unit(one, unit, stated.scale) if first.headers else one for one in others)
    return replace(table, columns=(first, *columns), upright=bool(first.headers) and first.role != "date")


def with_plain_years(table: Table) -> Table:
    """Take a first column of years for dates, although the `£ thousands` of a caption would make amounts of them."""
    first = table.columns[0]
    if first.scale and all(PERIOD.fullmatch(row[0].text) for row in table.data_rows):
        return replace(table, columns=(replace(first, role="date", scale=0), *table.columns[1:]))
    return table


def _with_unit(column: Column, unit: str | None, scale: int) -> Column:
    if column.type != "number" or column.unit or not column.headers or not all(map(time_named, column.headers)):
        return column
    if unit == "%":
        return replace(column, type="percent", unit=unit, role="measure")
    # With a scale, the title alone states the unit: a header `2031 (£)` would be false of thousands of pounds.
    scale = column.scale or scale
    return replace(column, type="money" if unit else column.type, unit=None if scale else unit, scale=scale)
