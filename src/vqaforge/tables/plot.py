"""The numbers of one of a page's charts, and the typed table that they make."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from math import isfinite

from vqaforge.core.table import NUMERIC_TYPES, Cell, Column, Form, Locator, Table
from vqaforge.tables.grid import MAX_COLUMNS, MAX_ROWS
from vqaforge.tables.header import read_header
from vqaforge.tables.summaries import names_no_entity
from vqaforge.tables.values import TypedColumn, role_of, type_column

MAX_POINTS = 100_000
_MOST_DRAWN = 30
_YEAR = re.compile(r"([12][0-9]{3})(?:[-/]0?1[-/]0?1(?:T00:00.*)?)?")


@dataclass(frozen=True)
class Plot:
    """Series over categories, with every value as text."""

    form: Form
    title: str | None
    key_name: str
    value_name: str  # what the value axis says
    categories: Sequence[str]
    series: Sequence[tuple[str, Sequence[str]]]  # a name, and a value for each category
    printed: bool = True  # the values are as the page prints them, and so in its language

    @classmethod
    def of_points(
        cls, form: Form, title: str | None, axes: tuple[str, str], points: Iterable[tuple[object, object, object]]
    ) -> Plot | None:
        """Build a plot from each point's series, category and number. Return None if two points share a place."""
        series: dict[str, dict[str, str]] = {}
        categories: dict[str, None] = {}
        for name, x, y in points:
            values, category = series.setdefault(_text(name), {}), _text(x)
            if category in values or not category:
                return None
            categories[category], values[category] = None, _number(y)
            if len(series) > MAX_COLUMNS or len(series) * len(categories) > MAX_POINTS:
                return None
        columns = [(name, [values.get(x, "") for x in categories]) for name, values in series.items()]
        return cls(form, title or None, *axes, list(categories), columns, printed=False)


def plot_table(plot: Plot, section: tuple[str, ...], place: Locator, language: str) -> Table | None:
    """Turn a plot into a typed table. Return None unless it has a series of numbers."""
    if not 2 <= len(plot.categories) <= MAX_ROWS:
        return None
    rows, language = range(len(plot.categories)), language if plot.printed else "en"
    years = [match[1] for category in plot.categories if (match := _YEAR.fullmatch(category))]
    texts = years if len(years) == len(rows) else plot.categories
    name = "Year" if texts is years and plot.key_name.lower() in ("", "years", "date", "time") else plot.key_name
    typed, headers = type_column(texts, rows, language), (name,) * bool(name)
    role = role_of(headers, typed, texts, typed.values)
    columns, cells = [Column(headers, typed.type, role, typed.unit, uniform=typed.uniform)], [_cells(texts, typed)]
    for name, values in plot.series:
        if (typed := type_column(values, rows, language, read_header((name,)))).type in NUMERIC_TYPES:
            headers = _headers(name, plot, "Share" if typed.type == "percent" else "Value")
            column = Column(headers, typed.type, "measure", typed.unit, scale=typed.scale, uniform=typed.uniform)
            columns.append(replace(column, plotted=True))
            cells.append(_cells(values, typed))
    if len(columns) < 2:
        return None
    grid = tuple(zip(*cells, strict=True))
    others = tuple(at for at in rows if names_no_entity(texts[at]))
    return Table(0, plot.title or _title(plot), section, tuple(columns), grid, others, True, "", place, plot.form)


def latest_points(chart: Table) -> Table:
    """Cut a long series over time to as much as can be drawn with every value printed, and say so in its title."""
    if chart.columns[0].role != "date" or len(chart.data_rows) <= _MOST_DRAWN:
        return chart
    rows = sorted(chart.data_rows, key=lambda row: str(row[0].value))[-_MOST_DRAWN:]
    title = chart.caption or (chart.section[-1] if chart.section else chart.columns[1].name)
    caption = f"{title}, {rows[0][0].text} – {rows[-1][0].text}"
    return replace(chart, caption=caption, rows=tuple(rows), summary_rows=())


def _cells(texts: Sequence[str], typed: TypedColumn) -> list[Cell]:
    return [Cell(text, typed.values[at], unread=at in typed.unread) for at, text in enumerate(texts)]


def _title(plot: Plot) -> str | None:
    """Name a plot that has no title after what it plots, as a reader would."""
    names = [name for name, _ in plot.series]
    if plot.printed:
        return None
    return (names[0] if len(names) == 1 else "") or plot.value_name or (" & ".join(names) if len(names) == 2 else None)


def _headers(name: str, plot: Plot, fallback: str) -> tuple[str, ...]:
    if name and plot.value_name and plot.value_name.casefold() not in name.casefold():
        return plot.value_name, name
    return (name or plot.value_name or fallback,)


def _text(value: object) -> str:
    return " ".join(value.split()) if isinstance(value, str) else _number(value)


def _number(value: object) -> str:
    """Write a number without an exponent or the noise of binary fractions. Anything else gives an empty string."""
    if isinstance(value, bool) or not isinstance(value, int | float | str):
        return ""
    try:
        number = float(value)
    except (ValueError, OverflowError):
        return ""
    return f"{Decimal(f'{number:.14g}'):f}" if isfinite(number) and (not number or 1e-9 < abs(number) < 1e15) else ""
