"""Finding the tables on a sheet, each with the title above it and the notes below it."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from vqaforge.core.sheets import BLANK, Cells, SheetCell
from vqaforge.documents.decimal_marks import quantity_in

Row = list[SheetCell]
YEAR = re.compile(r"(?:19|20)\d\d(?:[-–/](?:\d\d){1,2})?\W?")
_PLAIN_NUMBER = re.compile(r"-?[1-9]\d*(?:[.,]\d+)?")  # most numbers, which this tells far more quickly
_NO_VALUE = re.compile(r"[-–—.…:?x*]+|n/?a|n\.a\.|nan|null|#[A-Z/0]+[!?]?", re.IGNORECASE)
_DEEPEST_HEADER = 3  # rows
_TOP = 20  # rows, among which the first header is


@dataclass
class Block:
    """A table, as it stands on its sheet."""

    above: list[str] = field(default_factory=list)  # the lines of text before it, such as its title
    header: Cells = field(default_factory=list)
    body: Cells = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def find_blocks(cells: Cells) -> list[Block]:
    """Find the tables that stand below or beside each other. Text without any numbers is no table."""
    if not cells:
        return []
    if cut := _gap_between_tables(cells):
        return [*find_blocks([row[:cut] for row in cells]), *find_blocks([row[cut:] for row in cells])]
    bands = list(_bands(cells))
    if len(bands) > 1:
        return [block for band in bands for block in find_blocks(band)]
    block = _block(cells)
    return [block] if len(block.body) > 1 else []


def filled(row: Sequence[SheetCell]) -> Row:
    """List the cells that hold something, a merged one once."""
    return [cell for cell in dict.fromkeys(row) if cell.text]


def is_number(cell: SheetCell) -> bool:
    return cell.kind != "text" or bool(_PLAIN_NUMBER.fullmatch(cell.text) or quantity_in(cell.text))


def _rows_with_figures(cells: Cells) -> list[int]:
    """List the rows that have numbers beside their first cell, other than years of a header and notes with a label."""
    found: list[int] = []
    for at, row in enumerate(cells):
        label, *others = filled(row) or [BLANK]
        numbers = list(filter(is_number, others))
        if not numbers or (label.text.endswith(":") and len(others) == 1):
            continue
        if any(map(_is_figure, numbers)) or not _is_a_row_of_years(cells, at, found[-1] if found else None):
            found.append(at)
    return found


def _is_a_row_of_years(cells: Cells, at: int, last: int | None) -> bool:
    """Tell a header of years from figures such as 1950 and 2010, by what stands above it. `last` has figures."""
    row = cells[at]
    columns = [column for column, cell in enumerate(row) if column and YEAR.fullmatch(cell.text)]
    steps = [int(row[later].text[:4]) - int(row[earlier].text[:4]) for earlier, later in pairwise(columns)]
    if steps[1:] and set(steps) in ({1}, {-1}):
        return True
    above = next((one for one in reversed(range(at)) if filled(cells[one])), None)
    if above is None:
        return True
    if above == last:  # a new header takes a gap, and a label that is no new name or figures of another size
        sizes = (quantity_in(cells[above][column].text) for column in columns)
        is_alike = any(size and 1000 < (size.with_point or 0) < 4000 for size in sizes)
        return above < at - 1 and (not is_alike or any(one[0].text == row[0].text for one in cells[:_TOP][:at]))
    names = [cells[above][column].text for column in columns]
    is_below_a_header = all(names) and len(set(names)) == len(names) and len(filled(cells[above])) >= len(filled(row))
    return not is_below_a_header or filled(row)[0] is row[columns[0]] or filled(row)[0] is filled(cells[above])[0]


def _gap_between_tables(cells: Cells) -> int | None:
    """Find an empty column with figures to its left, and with names or years and then figures to its right."""
    rows = [row for row in cells if len(filled(row)) > 1]  # a title may be merged across both tables
    columns = [filled(column) for column in zip(*rows, strict=True)]
    figures = [at for at, column in enumerate(columns) if sum(map(_is_figure, column)) > 1]
    names = {at for at, column in enumerate(columns) if len(column) > 2 and figures and at < figures[-1]} - {*figures}
    gaps = (at for at in range(figures[0] + 1, figures[-1]) if not columns[at]) if figures else ()
    return next((at for at in gaps if columns[at + 1] and names & {at + 1, at + 2}), None)  # ranks may come first


def _is_figure(cell: SheetCell) -> bool:
    return is_number(cell) and not YEAR.fullmatch(cell.text)


def _bands(cells: Cells) -> Iterator[Cells]:
    """Cut the rows before the title, or else the header, of each table after the first."""
    start, last = 0, None  # the first row of the table at hand, and its last row with figures
    for at in _rows_with_figures(cells):
        if last is not None and (cut := _next_table(cells, last, at)):
            yield cells[start:cut]
            start = cut
        last = at
    yield cells[start:]


def _next_table(cells: Cells, last: int, at: int) -> int | None:
    """Return where a new table begins between two rows with figures, if a header stands between them."""
    figures = [column for column, cell in enumerate(cells[at]) if is_number(cell)]
    is_apart = False  # by an empty row or a title
    for row in range(last + 1, at):
        named = {cells[row][column].text for column in figures} - {""}
        is_apart = is_apart or len(filled(cells[row])) < 2
        if not _may_be_a_row(cells[row]) or any(map(_NO_VALUE.fullmatch, named)) or len(named) < 2 - is_apart:
            continue  # `Closed` in every column is no header
        if is_apart or _texts(cells[row]) not in map(_texts, cells[:_TOP][:last]):  # or it is only repeated
            gaps = (gap for gap in range(last + 1, row) if not filled(cells[gap]))
            return next(gaps, last + 1)  # lines that touch the earlier table are its notes
    return None


def _texts(row: Row) -> list[str]:
    return [cell.text for cell in row]


def _may_be_a_row(row: Row) -> bool:
    """Whether a row may be part of a table: it has several cells, and is no detail such as `Author:` and a name."""
    return len(cells := filled(row)) > 1 and not cells[0].text.endswith(":")


def _block(cells: Cells) -> Block:
    """Sort the rows of one table, and drop its empty rows and columns."""
    if not (figured := _rows_with_figures(cells)):
        return Block()
    # Below a gap, a label with one number is a note such as `Sample size`, unless the table's rows are like that.
    gap = next((at for at in reversed(range(figured[0], figured[-1])) if not filled(cells[at])), len(cells))
    if len(filled(cells[figured[0]])) > 2 and all(len(filled(row)) <= 2 for row in cells[gap:]):
        figured = [at for at in figured if at < gap]
    columns = sorted({at for row in figured for at, cell in enumerate(cells[row]) if is_number(cell)})
    top, bottom = _header_rows(cells, figured[0], columns)
    end = figured[-1] + 1
    while end < len(cells) and _may_be_a_row(cells[end]):
        end += 1
    header, body = cells[top:bottom], list(filter(filled, cells[bottom:end]))
    used = [at for at, column in enumerate(zip(*body, strict=True)) if filled(column)]
    header, body = ([[row[at] for at in used] for row in rows] for rows in (header, body))
    return Block(_lines(cells[:top]), [row for row in header if filled(row)], body, _lines(cells[end:]))


def _header_rows(cells: Cells, first: int, figures: Sequence[int]) -> tuple[int, int]:
    """Return the bounds of the header, which ends in the last row above the `first` figures that names most of them."""

    def names_them(row: Row) -> bool:
        named = [row[at] for at in figures if row[at].text and not _NO_VALUE.fullmatch(row[at].text)]
        return 2 * len(named) >= len(figures) and (len(filled(row)) > 1 or not _spans_names(row, cells[first]))

    last = next((at for at in reversed(range(first)) if names_them(cells[at])), None)
    if last is None:
        return first, first
    top = last
    while top and last - top + 1 < _DEEPEST_HEADER and _heads(cells[top - 1], cells[first], figures):
        top -= 1
    return top, last + 1


def _heads(row: Row, body_row: Row, figures: Sequence[int]) -> bool:
    """Whether a row just above a header is part of it, and neither a title nor a detail such as `Author: Venn`."""
    cells = filled(row)
    if not any(row[at].text for at in figures) or cells[0].text.endswith(":"):
        return False
    return len(cells) > 1 or not _spans_names(row, body_row)


def _spans_names(row: Row, body_row: Row) -> bool:
    """Whether a row has a cell over or before the table's first column, as a title has."""
    first = next(at for at, cell in enumerate(body_row) if cell.text)
    return any(cell.text for cell in row[: first + 1])


def _lines(rows: Cells) -> list[str]:
    """Return the text of each row. Cells side by side are a detail with its label, and so are joined by a colon."""
    cells = dict.fromkeys(tuple(filled(row)) for row in rows)
    return [": ".join(cell.text.rstrip(":") for cell in line) for line in cells if line]
