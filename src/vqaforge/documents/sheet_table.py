"""One table of a sheet as HTML, with one clear header over each column."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping
from dataclasses import replace
from html import escape
from itertools import groupby, takewhile

from vqaforge.core.errors import Rejected
from vqaforge.core.sheets import BLANK, Cells, SheetCell
from vqaforge.core.units import CURRENCY, SCALE, UNIT
from vqaforge.documents.decimal_marks import Mark, settled
from vqaforge.documents.layout import YEAR, Block, Row, filled, is_number
from vqaforge.tables.summaries import names_no_entity

MAX_ROWS = 1_000  # no question is asked of a longer table
UNITS = re.compile(
    rf"\(?(?:in )?(?:(?:{CURRENCY}|{UNIT}|{SCALE}|['’]?000s?|[kM]|per ?cent|of)[ ,]*){{1,4}}\)?", re.IGNORECASE
)


def table_html(block: Block, caption: str, marks: Collection[Mark], wanted: Mark) -> str:
    """Write a table, with the `wanted` decimal mark. `marks` are those that the rest of its file shows.

    Raises `Rejected` if a number, or the column that it belongs to, is in doubt.
    """
    if len(block.body) > MAX_ROWS:
        why = f"its table has {len(block.body):,} rows, and the limit is {MAX_ROWS:,}. Give a summary of it"
        raise Rejected("table-too-long", why)
    header, body = _without_uncomputed(block.header, block.body)
    header, body = _without_remarks(_with_spans(_with_units(header)), body)
    texts = {cell: text for column in zip(*body, strict=True) for cell, text in settled(column, marks, wanted).items()}
    names = {cell: cell.text.replace("_", " ") for row in header for cell in row if cell.text.isidentifier()}
    head = f"<caption>{escape(caption)}</caption>" if caption else ""
    return f'<table class="wikitable">{head}\n{_rows(header, "th", names)}{_rows(body, "td", texts)}</table>'


def _without_uncomputed(header: Cells, body: Cells) -> tuple[Cells, Cells]:
    """Drop the totals and the whole columns whose formulas have no values. Any other such cell refuses the table."""

    def is_uncomputed(cell: SheetCell) -> bool:
        return cell.kind == "uncomputed"

    rows = [row for row in body if not (any(map(is_uncomputed, row)) and names_no_entity(filled(row)[0].text))]
    kept = [at for at, column in enumerate(zip(*rows, strict=True)) if not all(map(is_uncomputed, filled(column)))]
    header, rows = _columns(header, kept), _columns(rows, kept)
    is_readable = any(is_number(cell) for row in rows for cell in row[1:])
    cells = (cell for row in (*header, *(rows if is_readable else body)) for cell in row)
    if lost := next(filter(is_uncomputed, cells), None):
        why = f"{lost.where} has a formula without a stored value. Open the workbook in Excel or the like, and save it"
        raise Rejected("formula-without-value", why)
    return header, rows


def _without_remarks(header: Cells, body: Cells) -> tuple[Cells, Cells]:
    """Drop the columns of words that have no header, after the first figures. Figures without one refuse the table."""
    kept, has_figures = [], False
    for at, column in enumerate(zip(*body, strict=True)):
        number = next(filter(is_number, column), None) if at else None
        if any(row[at].text for row in header) or not (number or has_figures):
            kept.append(at)
        elif number:
            why = f"{number.where} has {number.text} under no header. Add one, or quote numbers that hold the separator"
            raise Rejected("no-header", why)
        has_figures = has_figures or bool(number)
    return _columns(header, kept), _columns(body, kept)


def _columns(rows: Cells, kept: list[int]) -> Cells:
    return [[row[at] for at in kept] for row in rows]


def _with_units(header: Cells) -> Cells:
    """Join a last row of units to the names above it: `Revenue` over `£` becomes `Revenue (£)`."""
    if len(header) < 2:
        return header
    *upper, names, units = header
    own = [unit.text for name, unit in zip(names, units, strict=True) if unit is not name and unit.text.strip("-")]
    if not all(map(UNITS.fullmatch, own)):
        return header
    joined = [
        replace(name, text=f"{name.text} ({unit.text.strip('()')})") if name.text and unit.text in own else name
        for name, unit in zip(names, units, strict=True)
    ]
    return (
        header
        if any(unit.text and not name.text for name, unit in zip(names, units, strict=True))
        else [*upper, joined]
    )


def _with_spans(header: Cells) -> Cells:
    """Let each upper header span its group of columns, unless the sheet has merged cells that say so."""
    rows = header[-1:]
    for row in reversed(header[:-1]):
        is_merged = len(filled(row)) < sum(bool(cell.text) for cell in row)
        rows.insert(0, row if is_merged else _spread(row, rows[0]))
    return rows


def _spread(row: Row, below: Row) -> Row:
    """Carry a header over the blanks to its right, while the headers below are of one kind and do not repeat."""
    row, widths = list(row), list[int]()
    starts = [at for at, cell in enumerate(row) if at and cell.text and below[at].text]
    for start in starts:
        end, is_year = start + 1, bool(YEAR.fullmatch(below[start].text))
        most = max(widths) if widths and start == starts[-1] else len(row)  # the last group is like the others
        while end < min(len(row), start + most) and not row[end].text and below[end].text:
            repeats = any(one.text == below[end].text and one is not below[end] for one in below[start:end])
            if repeats or bool(YEAR.fullmatch(below[end].text)) != is_year:
                break
            row[end], end = row[start], end + 1
        widths.append(end - start)
    return row


def _rows(rows: Cells, tag: str, texts: Mapping[SheetCell, str]) -> str:
    lines, written = [], set[SheetCell]()
    for at, row in enumerate(rows):
        parts, column = [], 0
        for cell, run in groupby(row):
            width = len(list(run))
            if cell is BLANK or not cell.text:
                parts.append(f"<{tag}></{tag}>" * width)
            elif cell not in written:
                height = len(list(takewhile(lambda below: rows[below][column] is cell, range(at, len(rows)))))  # noqa: B023
                spans = f' colspan="{width}"' * (width > 1) + f' rowspan="{height}"' * (height > 1)
                parts.append(f"<{tag}{spans}>{escape(texts.get(cell, cell.text))}</{tag}>")
                written.add(cell)
            column += width
        lines.append(f"<tr>{''.join(parts)}</tr>\n")
    return "".join(lines)
