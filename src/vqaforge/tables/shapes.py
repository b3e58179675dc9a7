"""Bringing a table into the shape that questions need: one entity or period in each row, one measure in each column.

Only the data is reshaped. A reader who is shown the page's table sees it as the page has it.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from vqaforge.core.table import Cell, Column, Table
from vqaforge.core.units import UNIT
from vqaforge.tables.games import with_games_spelled_out
from vqaforge.tables.header import read_header
from vqaforge.tables.periods import is_one_year, month_name, months_of, period_in
from vqaforge.tables.values import role_of, type_column

_COMPOUND = re.compile(r"([^()\n]*\d[^()\n]*?)\s*\(([-−–]? ?[\d.,]+ ?[^\s\d()]{0,4})\)")
_TWO_UNITS = re.compile(rf"(.*?)[ ,]*(?<![^\W\d])\(?({UNIT}|inches)\)? ?\( ?(?:{UNIT}|inches) ?\)")
_COMPOUND_SHARE = 0.75  # of a column's cells: where fewer have an aside, it may mean anything
_FEW_ROWS = 3

Origin = tuple[int | None, int]  # a row of the page's table, or None for its header, and a column


class Traced(NamedTuple):
    table: Table
    origins: list[list[Origin]]  # of each of its cells


def in_shape(table: Table, language: str) -> Table:
    """Unstack blocks that stand side by side, turn a table that lies on its side, and part compound cells."""
    return traced_shape(table, language).table if table.form == "table" else table


def traced_shape(table: Table, language: str) -> Traced:
    """Bring a table into shape, and say where each of its cells came from."""
    table, origins = _unstacked(table, language) or _turned(table, language) or (table, own_origins(table))
    columns, cells = zip(*(_parted(table, at, language) for at in range(len(table.columns))), strict=True)
    table, sources = with_games_spelled_out(replace(table, columns=columns, rows=tuple(zip(*cells, strict=True))))
    return Traced(table, [[*row, *(row[at] for at in sources)] for row in origins] if sources else origins)


def own_origins(table: Table) -> list[list[Origin]]:
    return [[(row, at) for at in range(len(table.columns))] for row in range(len(table.rows))]


def continues(table: Table, before: Table) -> bool:
    """Whether a table goes on with the ranks or the years of the one before it, under the same headers."""
    beside = table.section[:-1] in (before.section[:-1], before.section)  # tables that were joined lose a heading
    if table.form != "table" or not beside or _layout(table) != _layout(before):
        return False
    if not table.data_rows or not before.data_rows or table.columns[0].role not in ("rank", "date"):
        return False
    values = [row[0].value for row in (*before.data_rows, *table.data_rows)]
    numbers = [value for value in values if isinstance(value, int)]
    if len(numbers) < len(values) or numbers != sorted(numbers):
        return False
    last, first = numbers[len(before.data_rows) - 1 :][:2]
    if table.columns[0].role == "rank":
        return first == len(before.data_rows) + 1 > last
    return len(set(numbers)) == len(numbers)


def joined(before: Table, table: Table) -> Table:
    """Append a table's rows to those of the table that it continues."""
    shift = len(before.rows)
    return replace(
        before,
        caption=before.caption if before.caption == table.caption else None,
        section=before.section if before.section == table.section else table.section[:-1],
        rows=before.rows + table.rows,
        summary_rows=(*before.summary_rows, *(at + shift for at in table.summary_rows)),
        unsure_rows=(*before.unsure_rows, *(at + shift for at in table.unsure_rows)),
    )


def _layout(table: Table) -> list[object]:
    return [(column.headers, column.type, column.unit, column.scale) for column in table.columns]


def _unstacked(table: Table, language: str) -> Traced | None:
    """Put blocks with the same headers below each other, if each block lists other entities or years."""
    headed = [at for at, column in enumerate(table.columns) if column.headers]
    names = [table.columns[at].headers for at in headed]
    width = next((at for at in range(2, len(names)) if names[at] == names[0]), 0)
    if not width or names != names[:width] * (len(names) // width) or len(set(names)) < width:
        return None
    blocks = [headed[start : start + width] for start in range(0, len(headed), width)]
    entities = sorted(set(range(len(table.rows))) - set(table.summary_rows))
    filled = [(row, block) for block in blocks for row in entities if any(table.rows[row][at].text for at in block)]
    rows = [[table.rows[row][at] for at in block] for row, block in filled]
    label = next((at for at, place in enumerate(blocks[0]) if table.columns[place].role in ("key", "date")), None)
    if table.unsure_rows or label is None or len({row[label].text for row in rows}) < len(rows):
        return None
    return Traced(
        _rebuilt(table, names[:width], rows, language), [[(row, at) for at in block] for row, block in filled]
    )


def _turned(table: Table, language: str) -> Traced | None:
    """Turn a table whose columns are periods and whose rows are measures."""
    if table.upright or len(table.columns) < 4 or table.columns[0].type != "text":
        return None
    headers = [column.headers[-1] if column.headers else "" for column in table.columns]
    months = {at: month for at, month in enumerate(months_of(headers, language)) if month}
    years = {at: period for at, header in enumerate(headers) if at and (period := period_in(header))}
    years = {at: period for at, period in years.items() if is_one_year(period)}
    measures = [at for at, row in enumerate(table.rows) if row[0].text and not row[0].wide]
    rows = [table.rows[at] for at in measures]
    if sorted(months.values()) == list(range(1, 13)):
        labels = {at: month_name(month, language) for at, month in months.items()}
    elif len(set(years.values())) == len(years) >= max(3, len(headers) - 3) and _lists_measures(table, list(years)):
        labels = years
    else:
        return None
    if not rows or len({table.columns[at].headers[:-1] for at in labels}) > 1:
        return None
    key = table.columns[0].headers[-1:] if len(months) == 12 else ()
    names = [key or ("Month" if len(months) == 12 else "Year",), *((" ".join(row[0].text.split()),) for row in rows)]
    body = [[Cell(label, label), *(row[at] for row in rows)] for at, label in labels.items()]
    return Traced(_rebuilt(table, names, body, language), [[(row, at) for row in (None, *measures)] for at in labels])


def _lists_measures(table: Table, periods: Sequence[int]) -> bool:
    """Whether the rows under these periods are measures. Entities stand under a header, or are links, and are many."""
    rows, first = table.data_rows, table.columns[0]
    if len(rows) <= _FEW_ROWS or first.role == "date":
        return True
    in_per_cent = {"%" in row[0].text + row[at].text for row in rows for at in periods if row[at].value is not None}
    linked = sum(bool(row[0].link) for row in rows) * 2 > len(rows)
    return len(in_per_cent) > 1 or not (first.headers or linked or in_per_cent == {True})


def _rebuilt(table: Table, names: Sequence[tuple[str, ...]], rows: Sequence[Sequence[Cell]], language: str) -> Table:
    voters = range(len(rows))
    read = [
        _typed(headers, cells, voters, table.caption, language)
        for headers, cells in zip(names, zip(*rows, strict=True), strict=True)
    ]
    columns, cells = zip(*read, strict=True)
    return replace(table, columns=columns, rows=tuple(zip(*cells, strict=True)), summary_rows=(), unsure_rows=())


def _parted(table: Table, at: int, language: str) -> tuple[Column, Sequence[Cell]]:
    """Keep the first number of cells such as `22.6 (72.7)`, where the second is its conversion or its percentage."""
    column, cells = table.columns[at], [row[at] for row in table.rows]
    units = _TWO_UNITS.fullmatch(column.headers[-1]) if column.headers else None
    parts = [_COMPOUND.fullmatch(cell.text) for cell in cells]
    voters = [row for row in range(len(cells)) if row not in table.summary_rows]
    asides = [part[2] for row in voters if (part := parts[row])]
    filled = sum(cells[row].value is not None for row in voters)
    if not asides or len(asides) < _COMPOUND_SHARE * filled or not (units or all("%" in one for one in asides)):
        return column, cells
    headers = column.headers
    if units:
        headers = (*headers[:-1], f"{units[1]} ({units[2].replace('inches', 'in')})".strip())
    firsts = [cell._replace(text=part[1]) if part else cell for cell, part in zip(cells, parts, strict=True)]
    parted, firsts = _typed(headers, firsts, voters, table.caption, language)
    return replace(parted, merged=column.merged), firsts


def _typed(
    headers: tuple[str, ...], cells: Sequence[Cell], voters: Sequence[int], caption: str | None, language: str
) -> tuple[Column, list[Cell]]:
    """Read cells that have been rearranged as a column of their own."""
    texts = [cell.text for cell in cells]
    typed = type_column(texts, voters, language, read_header(headers, caption or ""))
    role = role_of(headers, typed, [texts[at] for at in voters], [typed.values[at] for at in voters])
    column = Column(headers, typed.type, role, typed.unit, scale=typed.scale, uniform=typed.uniform)
    return column, [
        cell._replace(value=value, unread=at in typed.unread or (cell.wide and value is not None))
        for at, (cell, value) in enumerate(zip(cells, typed.values, strict=True))
    ]
