"""The typed table of a checked reading."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from math import isclose

from vqaforge.charts.reading.tabulate import ReadChart
from vqaforge.charts.vector.names import Names
from vqaforge.charts.vector.reading import Reading, Series, rounded, stated_error
from vqaforge.core.errors import Rejected
from vqaforge.core.geometry import Box, Rect
from vqaforge.core.table import Cell, Locator
from vqaforge.tables.plot import Plot, plot_table

_MARGIN = 4  # pixels around a mark, which may be a mere point


def chart_of(reading: Reading, series: Sequence[Series], names: Names) -> ReadChart:
    """The table with a column for each series, in this order."""
    rows, sign = range(len(reading.keys.texts)), "%" * (reading.unit == "%")
    errors = [max(value.error for value in one.values.values()) for one in series]
    columns = [
        (one.name, [rounded(one.values[row].number, error) + sign if row in one.values else "" for row in rows])
        for one, error in zip(series, errors, strict=True)
    ]
    value_name = names.value
    if reading.unit not in value_name:
        value_name = f"{value_name or ('Share' if sign else 'Value')} ({reading.unit})"
    plot = Plot(reading.form, names.title or None, names.key, value_name, reading.keys.texts, columns)
    table = plot_table(plot, (), Locator("", 0), "en")
    if table is None or len(table.columns) != len(series) + 1:
        raise Rejected("chart-not-tabulable", "a series has too few numbers")
    cells = []
    for at, (key, *row) in enumerate(table.rows):
        if not all(_is_as_written(cell) for cell in row):
            raise Rejected("chart-not-tabulable", f"the numbers of {key.text!r} do not fit a table's column")
        cells.append((key, *(cell._replace(unread=at in one.passed) for cell, one in zip(row, series, strict=True))))
    boxes = tuple(tuple(_box(one.values[row].mark) if row in one.values else None for one in series) for row in rows)
    stated = reading.keys.error, *map(stated_error, errors)
    return ReadChart(replace(table, rows=tuple(cells)), stated, not any(errors), boxes, reading.pixel)


def _box(mark: Rect) -> Box:
    left, top, right, bottom = (max(0, round(edge)) for edge in mark.grown(_MARGIN))
    return left, top, right, bottom


def _is_as_written(cell: Cell) -> bool:
    """Whether typing the column left a number as it was. A column's name can make it a time, for example."""
    return not cell.text or (isinstance(cell.value, int | float) and isclose(cell.value, float(cell.text.rstrip("%"))))
