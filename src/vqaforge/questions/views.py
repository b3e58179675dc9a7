"""Showing a source in a question: as the page's table, as a table of only some columns, or as a chart of them."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from random import Random

from vqaforge.charts.drawing.chart import Chart, ChartKind, Series, kinds_like
from vqaforge.charts.drawing.limits import check_drawable
from vqaforge.core.errors import Rejected
from vqaforge.questions.algebra import Side
from vqaforge.questions.display import Marks
from vqaforge.questions.draft import Evidence
from vqaforge.questions.entities import folded
from vqaforge.questions.field import Field
from vqaforge.questions.language import marks_of, page_header, part_without_words
from vqaforge.questions.naming import shortened
from vqaforge.questions.source import Source, Spellings
from vqaforge.tables.evidence import ComposedTable
from vqaforge.tables.periods import PERIOD, is_one_year, period_in

PLAIN_MARGIN = 0.08  # of the longest bar: a lead that needs no printed values
_FLAT = 0.12  # bars that all lie this close together show nothing
_IN_ORDER = frozenset(
    {"day", "game", "episode", "season", "series", "stage", "track", "month"}
)  # rows whose order tells only when they came
_ARROWS = re.compile("[▲▼△▽↑↓▬]")


def page_table(source: Source, spellings: Spellings) -> Evidence:
    """Show a table as the page has it."""
    data = source.data(spellings)
    return Evidence(source.table.index, source.name.title, data, uncertainty=source.uncertainty(data))


@dataclass(frozen=True)
class View:
    """The columns that a question needs of one side, without anything else that the page's table holds."""

    side: Side
    columns: Sequence[Field]  # other than the key
    article: str  # its title

    @cached_property
    def rows(self) -> list[int]:
        """The rows in an order that gives nothing away: by time, by their own places, or by name."""
        side, names = self.side, self.side.values(self.side.key)
        if side.source.noun in _IN_ORDER and not side.key.has_periods:
            return list(side.rows)
        if places := next((one.numbers for one in self.columns if one.column.role == "rank"), None):
            return sorted(side.rows, key=lambda row: places.get(row, len(names)))
        return sorted(side.rows, key=lambda row: folded(str(names[row])))

    def table(self) -> Evidence:
        fields = (self.side.key, *self.columns)
        body = tuple(tuple(self._text(field, row) for field in fields) for row in self.rows)
        headers = (self._key_name, *map(self._heading, self.columns))
        table = self.side.source.table
        caption = f"{shortened(table.caption or '')} {self._part}".strip()
        return replace(
            self._evidence,
            composed=ComposedTable(tuple(filter(self._fits, map(shortened, table.section))), caption, headers, body),
        )

    def chart(self, rng: Random, lead: float = 0.0) -> Evidence | None:
        """Draw the columns, if they can be drawn. `lead` is the gap that a reader must see, if only comparing marks."""
        source, columns = self.side.source, self.columns
        if not columns or not all(map(self._can_plot, columns)) or not _share_a_scale(columns):
            return None
        series = tuple(_series(field, self._heading(field), self.rows, self._marks) for field in columns)
        numbers = [number for one in series for number in one.values]
        extent = max(*numbers, 0) - min(*numbers, 0)
        categories = tuple(self._text(self.side.key, row) for row in self.rows)
        for kind in self._kinds(rng):
            if source.table.form == "table" and kind != "line" and max(numbers) - min(numbers) < _FLAT * extent:
                continue
            show_values = kind == "pie" or 0 in numbers or lead < PLAIN_MARGIN * extent
            chart = Chart(
                kind,
                f"{self._title} {self._part}".strip(),
                self._key_name,
                categories,
                series,
                show_values,
                rng.getrandbits(32),
            )
            try:
                check_drawable(chart)
            except Rejected:
                continue
            return replace(self._evidence, chart=chart)
        return None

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
            change=f"Some columns of the article's {'table' if source.table.form == 'table' else 'chart'}"
            + (f", for {rows}." if rows else "."),
        )

    @property
    def _title(self) -> str:
        """The article's title, the table's name, and the league that only its header may name."""
        name = self.side.source.name
        part = name.part.removeprefix("the ") * name.part.endswith(("Division", "Conference"))
        label = name.title * self._fits(name.title)
        words = (self.article * (self.article not in label), label, part * (part not in label + self.article))
        return ": ".join(filter(None, words))

    def _fits(self, heading: str) -> bool:
        """Whether a heading names no year but those of the columns, as `2030 census` does over those of 2020."""
        periods = {field.meaning.period for field in self.columns if field.meaning and field.meaning.period}
        return not periods or not (year := period_in(heading)) or not is_one_year(year) or year in periods

    @cached_property
    def _marks(self) -> Marks:
        return marks_of(self.side.source)

    def _heading(self, field: Field) -> str:
        return _heading(field) if self.side.source.language == "en" else page_header(field)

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

    def _can_plot(self, field: Field) -> bool:
        numbers = [field.numbers.get(row) for row in self.rows]
        sparse = numbers.count(0) * 2 > len(numbers)
        return field.column.role == "measure" and None not in numbers and field.column.type != "duration" and not sparse

    def _kinds(self, rng: Random) -> list[ChartKind]:
        source, first = self.side.source, self.columns[0]
        is_all = len(self.rows) == source.size
        if (form := source.table.form) != "table":
            lacks_a_slice = form == "pie" and (source.table.summary_rows or not is_all)
            return kinds_like("bar" if lacks_a_slice else form, len(self.columns))
        bars: ChartKind = "bar" if len(self.columns) == 1 else "grouped-bar"
        if self._is_evenly_timed and len(self.rows) > 4 and rng.random() < 0.75:
            return ["line", bars]
        is_divisible = first.meaning and first.meaning.measure in ("votes", "seats", "population")
        shares = is_divisible and source.is_whole and is_all and not source.is_timed and len(self.columns) == 1
        return ["pie", bars] if shares and rng.random() < 0.5 else [bars]

    @property
    def _is_evenly_timed(self) -> bool:
        """Whether a line may join the rows, since it spaces them evenly."""
        keys = [str(self.side.values(self.side.key)[row]) for row in self.rows]
        if not all(map(PERIOD.fullmatch, keys)):
            return self.side.source.noun == "month"
        return len({int(later[:4]) - int(earlier[:4]) for earlier, later in pairwise(keys)}) == 1


def _share_a_scale(fields: Sequence[Field]) -> bool:
    tops = [max(map(abs, field.numbers.values())) for field in fields]
    return len({field.column.unit for field in fields}) == 1 and max(tops) <= 4 * min(tops)


def _heading(field: Field) -> str:
    """Head a column as the page does, and add what it measures and its unit where the header leaves those out."""
    name, unit, meaning = field.column.name, field.column.unit, field.meaning
    if meaning and meaning.understood and meaning.measure and not re.search(r"[^\W\d_]{6}", name):
        name += "" if folded(meaning.name) in folded(name) else f" ({meaning.name})"
    return f"{name} ({unit})" if unit and unit not in name and field.column.type != "duration" else name


def _series(field: Field, name: str, rows: Sequence[int], marks: Marks) -> Series:
    values = tuple(field.numbers[row] for row in rows)
    style = field.style if field.style.suffix == "%" else replace(field.style, suffix="")
    return Series(name, values, tuple(map(style.with_marks(marks).show, values)), marks.decimal, marks.group)
