"""The visible cells of an Excel workbook. `rows.read_sheets` is the way in."""

from __future__ import annotations

import io
import math
import re
import warnings
from collections.abc import Collection, Iterable
from datetime import date, time, timedelta
from itertools import product
from zipfile import ZipFile

from openpyxl import Workbook as ExcelWorkbook
from openpyxl import load_workbook
from openpyxl.cell.cell import Cell
from openpyxl.utils.cell import range_boundaries
from openpyxl.worksheet.worksheet import Worksheet

from vqaforge.core.errors import Rejected
from vqaforge.core.number_formats import show_moment, show_number
from vqaforge.core.plural import counted
from vqaforge.core.sheets import BLANK, MAX_SHEET_BYTES, Cells, Sheet, SheetCell, Workbook, check_cell_count

MAX_UNPACKED_BYTES = 64 * 2**20
_CELL_TAG = re.compile(rb"<(?:\w+:)?c[\s>]")
_RANGE = re.compile(rb"""<(?:\w+:)?(?:mergeCell|hyperlink)\s[^<>]*?\bref=["']([A-Z]+\d+:[A-Z]+\d+)""")


def read_workbook(data: bytes) -> Workbook:
    """Read the cells that are not hidden, with the values that were stored for formulas. Faults are `Rejected`."""
    try:
        _check_size(data)
        values, formulas = _load(data, data_only=True), _load(data, data_only=False)
    except Rejected:
        raise
    except Exception as error:  # openpyxl passes on whatever its zip and XML readers raise
        why = f"it is damaged, or no Excel workbook ({type(error).__name__}). Save it again as .xlsx"
        raise Rejected("broken-file", why) from None
    uncomputed = _uncomputed(values, formulas)
    sheets, hidden = [], []
    for number, sheet in enumerate(values.worksheets, 1):
        if sheet.sheet_state != "visible":
            hidden.append(f"sheet {number}")
            continue
        rows, columns = _hidden_lines(sheet)
        sheets.append(Sheet(sheet.title, _visible_cells(sheet, rows, columns, uncomputed)))
        lines = ((rows, "row"), (columns, "column"))
        hidden += [f"{counted(len(some), noun)} of sheet {sheet.title}" for some, noun in lines if some]
    cells = [cell for sheet in sheets for row in sheet.cells for cell in row]
    if sum(len(cell.text) for cell in cells) > MAX_SHEET_BYTES:
        raise Rejected("file-too-large", f"the limit is {MAX_SHEET_BYTES // 2**20} MiB of text in its cells")
    return Workbook(sheets, values.properties.title or "", tuple(hidden))


def _check_size(data: bytes) -> None:
    """Measure a workbook before it is parsed. Each place in a merged or linked range costs as much as a cell."""
    with ZipFile(io.BytesIO(data)) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise Rejected("file-too-large", f"the limit is {MAX_UNPACKED_BYTES // 2**20} MiB when it is unpacked")
        cells = 0
        for xml in (archive.read(name) for name in archive.namelist() if name.endswith(".xml")):
            if b"<!ENTITY" in xml:
                raise Rejected("broken-file", "its XML defines entities, which no workbook has. Save it again")
            if b"sheetData" in xml:
                cells += _CELL_TAG.subn(b"", xml)[1] + sum(_area(one[1].decode()) for one in _RANGE.finditer(xml))
                check_cell_count(cells)


def _area(cell_range: str) -> int:
    left, top, right, bottom = (edge or 0 for edge in range_boundaries(cell_range))
    return (abs(right - left) + 1) * (abs(bottom - top) + 1)


def _load(data: bytes, *, data_only: bool) -> ExcelWorkbook:
    with warnings.catch_warnings(action="ignore"):  # of styles and extensions that it would drop on saving
        return load_workbook(io.BytesIO(data), data_only=data_only, keep_links=False)


def _stored_cells(sheet: Worksheet) -> list[Cell]:
    """List the cells that the file has. `iter_rows` would make one for every empty place up to the last of them."""
    return [cell for cell in vars(sheet)["_cells"].values() if isinstance(cell, Cell)]


def _uncomputed(values: ExcelWorkbook, formulas: ExcelWorkbook) -> set[Cell]:
    """Find the formulas without a value. Programs that do not calculate store nothing, or 0 for every formula."""
    results = [
        cell
        for shown, written in zip(values.worksheets, formulas.worksheets, strict=True)
        for cell, formula in zip(_stored_cells(shown), _stored_cells(written), strict=True)
        if formula.data_type == "f" and cell.data_type == "n"
    ]
    are_placeholders = formulas.calculation and formulas.calculation.fullCalcOnLoad
    if are_placeholders and not any(cell.value for cell in results):
        return set(results)
    return {cell for cell in results if cell.value is None}


def _hidden_lines(sheet: Worksheet) -> tuple[set[int], set[int]]:
    """Return the hidden rows and the hidden columns, as far as they hold anything."""
    filled = [cell for cell in _stored_cells(sheet) if cell.value is not None]
    rows = {row for row, line in sheet.row_dimensions.items() if line.hidden}
    spans = [(line.min or 0, line.max or 0) for line in sheet.column_dimensions.values() if line.hidden]
    columns = {at for at in {cell.column for cell in filled} if any(first <= at <= last for first, last in spans)}
    return rows & {cell.row for cell in filled}, columns


def _visible_cells(sheet: Worksheet, rows: Collection[int], columns: Collection[int], uncomputed: set[Cell]) -> Cells:
    found = {
        (cell.row, cell.column): shown
        for cell in _stored_cells(sheet)
        if (shown := _shown(cell, is_uncomputed=cell in uncomputed)).text.strip()
    }
    for merged in sheet.merged_cells.ranges:
        if first := found.get((merged.min_row, merged.min_col)):
            found |= dict.fromkeys(merged.cells, first)
    down, across = _lines((row for row, _ in found), rows), _lines((column for _, column in found), columns)
    check_cell_count(len(down) * len(across))
    return [[found.get((row, column), BLANK) for column in across] for row in down]


def _lines(filled: Iterable[int], hidden: Collection[int]) -> list[int]:
    """List the visible rows or columns that hold something, and one empty line for each gap between them."""
    return sorted({at + step for at, step in product(set(filled), (0, 1))}.difference(hidden))


def _shown(cell: Cell, *, is_uncomputed: bool) -> SheetCell:
    value, where = cell.value, f"cell {cell.coordinate}"
    if is_uncomputed:
        return SheetCell("?", where, "uncomputed")
    if isinstance(value, date | time | timedelta):
        return SheetCell(show_moment(value, cell.number_format), where)
    if isinstance(value, int | float) and not isinstance(value, bool) and math.isfinite(value):
        return SheetCell(show_number(value, cell.number_format), where, "number")
    return SheetCell("" if value is None else str(value), where)
