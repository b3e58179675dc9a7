"""Showing a source in a question: as the page's table, as a table of only some columns, or as a chart of them."""

from __future__ import annotations

import math
import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from operator import attrgetter
from typing import NamedTuple

from vqaforge.charts.drawing.chart import Chart, ChartKind, Series
from vqaforge.charts.drawing.legibility import reading_errors
from vqaforge.charts.drawing.limits import check_drawable
from vqaforge.core.errors import Rejected
from vqaforge.questions.algebra import Side
from vqaforge.questions.algebra.types import Figure
from vqaforge.questions.display import Marks
from vqaforge.questions.draft import Evidence, Extract
from vqaforge.questions.entities import folded
from vqaforge.questions.field import Field
from vqaforge.questions.headings import heading
from vqaforge.questions.language import marks_of, page_header, part_without_words
from vqaforge.questions.naming import shortened
from vqaforge.questions.source import Source
from vqaforge.tables.evidence import ComposedTable
from vqaforge.tables.periods import PERIOD, is_one_year, months_into, period_in

_IN_ORDER = frozenset(
    {"day", "game", "episode", "season", "series", "stage", "track", "month"}
)  # rows whose order tells only when they came
_ARROWS = re.compile("[▲▼△▽↑↓▬]")


def page_table(side: Side) -> Evidence:
    """Show a table as the page has it."""
    source = side.source
    data, extract = source.data(side.spellings), _extract(side, range(source.size))
    return Evidence(source.table.index, source.name.title, data, uncertainty=source.uncertainty(data), extract=extract)


def with_cells(evidence: Evidence, side: str, answer: Figure) -> Evidence:
    """Note which of a source's cells decide an answer."""
    assert evidence.extract
    cells = ((evidence.extract.rows.index(cell.row), cell.column) for cell in answer.cells if cell.side == side)
    return replace(evidence, cells=tuple(sorted(cells)))


class Form(NamedTuple):
    """A kind of chart, and the columns that are its series."""

    kind: ChartKind
    columns: tuple[Field, ...]
    log: bool = False


@dataclass(frozen=True)
class View:
    """Some columns of one side, without anything else that the page's table holds."""

    side: Side
    columns: Sequence[Field]  # other than the key
    article: str  # its title
    note: str = ""  # a small line at the foot

    @classmethod
    def of(cls, evidence: Evidence, name: str, source: Source, columns: Collection[str], article: str) -> View:
        """Make a view of the rows that a source shows, with these of its columns."""
        assert evidence.extract
        extract, fields = evidence.extract, {field.id: field for field in source.fields}
        spellings = {fields[column]: names for column, names in extract.spellings.items()}
        side = Side(name, source, fields[extract.key], tuple(sorted(extract.rows)), spellings, extract.excerpt)
        return cls(side, [one for one in source.fields if one.id in columns and one is not side.key], article)

    def beside(self, more: Sequence[Field]) -> View:
        """Add columns, in the page's order."""
        return replace(self, columns=sorted([*self.columns, *more], key=attrgetter("place")))

    def numbers(self, field: Field) -> list[float]:
        return [field.numbers[row] for row in self.rows if row in field.numbers]

    @cached_property
    def times(self) -> tuple[float, ...]:
        """The year in which each row begins, if the rows are periods."""
        keys = [str(self.side.values(self.side.key)[row]) for row in self.rows]
        years = [float(key[:4]) for key in keys if PERIOD.fullmatch(key)]
        return tuple(years) if len(set(years)) == len(keys) and years == sorted(years) else ()

    @property
    def is_timed(self) -> bool:
        return bool(self.times) or self.side.source.noun == "month"

    @cached_property
    def rows(self) -> list[int]:
        """The rows in an order that gives nothing away: by time, by their own places, or by name."""
        side, names = self.side, self.side.values(self.side.key)
        if side.source.noun in _IN_ORDER and not side.key.has_periods:
            return list(side.rows)
        if places := next((one.numbers for one in self.columns if one.column.role == "rank"), None):
            return sorted(side.rows, key=lambda row: places.get(row, len(names)))
        return sorted(side.rows, key=lambda row: _in_order(str(names[row])))

    def table(self) -> Evidence:
        fields = (self.side.key, *self.columns)
        body = tuple(tuple(self._text(field, row) for field in fields) for row in self.rows)
        headers = (self._key_name, *map(self._heading, self.columns))
        table = self.side.source.table
        caption = f"{shortened(table.caption or '')} {self._part}".strip()
        section = tuple(filter(self._fits, map(shortened, table.section)))
        return replace(self._evidence, composed=ComposedTable(section, caption, headers, body, self.note))

    def chart(self, form: Form, seed: int, *, printed: bool = True) -> Evidence | None:
        """Draw the columns and any others of the form, with their values `printed` or without, if that is legible."""
        chart = Chart(
            form.kind,
            f"{self._title} {self._part}".strip(),
            self._key_name,
            tuple(self._text(self.side.key, row) for row in self.rows),
            tuple(_series(field, self._heading(field), self.rows, self._marks) for field in form.columns),
            printed,
            seed,
            value_name=self._value_name(form),
            times=self.times,
            log=form.log,
            note=self.note,
        )
        try:
            check_drawable(chart)
        except Rejected:
            return None
        errors = dict(zip(form.columns, map(max, reading_errors(chart)), strict=True))
        if math.inf in errors.values():
            return None
        needed = {field.id: float(f"{errors[field]:.3g}") for field in self.columns if errors[field]}
        shown = self.beside([field for field in form.columns if field not in self.columns])
        return replace(shown._evidence, chart=chart, series=tuple(one.id for one in form.columns), errors=needed)

    def redrawn(self, shown: Evidence) -> Evidence | None:
        """Draw the columns, which are those of another chart, in its form and its style."""
        assert shown.chart
        fields = {field.id: field for field in self.columns}
        form = Form(shown.chart.kind, tuple(fields[column] for column in shown.series), shown.chart.log)
        return self.chart(form, shown.chart.seed, printed=shown.chart.show_values)

    @cached_property
    def _evidence(self) -> Evidence:
        side, source, fields = self.side, self.side.source, (self.side.key, *self.columns)
        data = source.data(side.spellings, fields, self.rows)
        rows = side.excerpt or ("some rows" if len(side.rows) < source.size else "")
        return Evidence(
            source.table.index,
            source.name.title,
            data,
            uncertainty=source.uncertainty(data, self.rows),
            printed=source.data(side.spellings, fields, side.rows),
            continued=source.continued,
            extract=_extract(side, self.rows),
            change=f"Some columns of the article's {'table' if source.table.form == 'table' else 'chart'}"
            + (f", for {rows}." if rows else "."),
        )

    @property
    def _title(self) -> str:
        """The article's title, the table's name, and the league or weather station that those may leave out."""
        name = self.side.source.name
        is_told = name.part.endswith(("Division", "Conference")) or self.side.source.noun == "month"
        part = name.part.removeprefix("the ") * is_told
        label = name.title * self._fits(name.title)
        is_shown = self.article not in label and (not name.origin or bool(name.origin.title))
        words = (self.article * is_shown, label, part * (part not in label + self.article))
        return ": ".join(filter(None, words))

    def _fits(self, title: str) -> bool:
        """Whether a heading names no year but those of the columns, as `2030 census` does over those of 2020."""
        periods = {field.meaning.period for field in self.columns if field.meaning and field.meaning.period}
        periods = {period for period in periods if not months_into(period)}  # a quarter lies within the title's year
        return not periods or not (year := period_in(title)) or not is_one_year(year) or year in periods

    @cached_property
    def _marks(self) -> Marks:
        return marks_of(self.side.source)

    def _heading(self, field: Field) -> str:
        return heading(field) if self.side.source.language == "en" else page_header(field)

    def _value_name(self, form: Form) -> str:
        """Name what the series on one axis have in common: their measure, their unit, or both."""
        columns = form.columns[form.kind == "bar-line" :]
        names = {field.meaning.name if field.meaning and field.meaning.understood else "" for field in columns}
        units = {field.column.unit or "" for field in columns}
        name = names.pop() if len(names) == 1 and self.side.source.language == "en" else ""
        unit = units.pop() if len(units) == 1 else ""
        name = name[:1].upper() + name[1:]
        return f"{name} ({unit})" if name and unit else name or unit

    @property
    def _part(self) -> str:
        if self.side.source.language != "en":
            return part_without_words(self.side)
        return f"({self.side.excerpt})" if self.side.excerpt else ""

    @property
    def _key_name(self) -> str:
        """Head the keys by their own header, unless that is missing or says something else, such as a league's name."""
        key = self.side.key
        if self.side.source.language != "en":
            return page_header(key)
        header = key.column.headers[-1] if key.column.headers else ""
        fits = (
            header.isascii() and header.replace(" ", "").isalpha() and len(header.split()) == 1 and not header.isupper()
        )
        return (
            header
            if fits or not key.noun or (not self.article.isascii() and key.noun in header)
            else key.noun.capitalize()
        )

    def _text(self, field: Field, row: int) -> str:
        value = self.side.values(field)[row]
        if isinstance(value, str) and not field.is_typed:
            return value
        text = " ".join(field.cells[row].text.split())
        is_level = isinstance(value, int | float) and value >= 0 and field.column.role == "measure"
        return _ARROWS.sub("", text).strip() if is_level else text or ("" if value is None else field.style.show(value))


def _extract(side: Side, rows: Iterable[int]) -> Extract:
    spellings = {field.id: tuple(names) for field, names in side.spellings.items()}
    return Extract(side.key.id, tuple(rows), spellings, side.excerpt)


def _in_order(name: str) -> tuple[float, str]:
    """Sort names by the alphabet, but ages such as `5–9` and `10–14` by their numbers."""
    ages = re.match(r"(\d{1,3})(?: ?[-–+]| to )", name)
    return int(ages[1]) if ages else math.inf, folded(name)


def _series(field: Field, name: str, rows: Sequence[int], marks: Marks) -> Series:
    values = tuple(field.numbers[row] for row in rows)
    style = field.style if field.style.suffix == "%" else replace(field.style, suffix="")
    return Series(name, values, tuple(map(style.with_marks(marks).show, values)), marks.decimal, marks.group)
