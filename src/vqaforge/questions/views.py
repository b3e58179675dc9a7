"""Showing a source in a question: as its table, or as a chart from which the answer can be read."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from random import Random

from vqaforge.charts.drawing.chart import Chart, ChartKind, Series, kinds_like
from vqaforge.charts.drawing.limits import check_drawable
from vqaforge.core.errors import Rejected
from vqaforge.core.table import Value
from vqaforge.questions import lexicon
from vqaforge.questions.draft import Evidence
from vqaforge.questions.field import Field
from vqaforge.questions.source import Source

PLAIN_MARGIN = 0.08  # of the longest bar: a lead that needs no printed values
_FLAT = 0.12  # bars that all lie this close together show nothing
_SEQUENCES = frozenset({"date", "week", "game", "match", "round", "year", "season"})
_PARTS_OF_A_WHOLE = re.compile(r"votes|seats|population|delegates")
_COMPANIONS = (
    ("w", "l"), ("won", "lost"), ("wins", "losses"), ("gf", "ga"), ("pf", "pa"), ("f", "a"), ("for", "against"),
    ("g", "a"), ("goals", "assists"), ("apps", "goals"), ("gold", "silver"), ("silver", "bronze"),
    ("goals for", "goals against"), ("points for", "points against"),
)  # fmt: skip


@dataclass
class View:
    """A source as one question shows it: as its table, or as a chart of some columns."""

    source: Source
    spellings: Mapping[Field, Sequence[Value]]
    chart: Chart | None = None
    shown: tuple[Field, ...] = ()  # a chart's columns

    @property
    def name(self) -> str:
        return self.source.name.phrase("chart" if self.chart else "table")

    @cached_property
    def evidence(self) -> Evidence:
        data = self.source.data(self.spellings)
        if self.chart:
            data = data.only(tuple(field.id for field in self.shown))
        return Evidence(
            self.source.table.index, self.source.name.title, data, self.chart, None, self.source.uncertainty(data)
        )


@dataclass
class Presenter:
    """Decides, with one article's random numbers, which sources are drawn."""

    rng: Random
    chart_share: float

    def view(
        self,
        source: Source,
        needs: Sequence[Field],
        spellings: Mapping[Field, Sequence[Value]] | None = None,
        *,
        lead: float = 0.0,
    ) -> View:
        """Show the columns that a question needs, as the table or, by chance, as a chart if one can be drawn.

        `lead` is the gap that the reader must see, when only comparing marks; 0 where values must be read.
        """
        view = View(source, spellings or {})
        series = [field for field in dict.fromkeys(needs) if field.measure]
        keys = [field for field in dict.fromkeys(needs) if not field.measure] or _label_columns(source)[:1]
        form = source.table.form
        whole_form = "bar" if form == "pie" and source.table.summary_rows else form  # a pie needs its `Others`
        if (
            (self.rng.random() >= self.chart_share and form == "table")
            or len(keys) != 1
            or not series
            or source.name.column
        ):
            return view
        key = keys[0]
        labelled = key is source.subject or key in _label_columns(source) or (source.is_games and key.is_entities)
        if not labelled or not all(map(_can_plot, series)) or (len(series) > 1 and not _one_scale(*series[:2])):
            return view
        names = view.spellings.get(key, key.names)
        if None in names or (key.is_typed and not key.is_period and not key.is_complete):
            return view
        categories = tuple(c.text if key.is_typed else str(n) for c, n in zip(key.cells, names, strict=True))
        if len(series) == 1 and self.rng.random() < 0.5:
            series += _companions(source, series[0])[:1]
            series.sort(key=source.fields.index)
        numbers = [number for field in series for number in field.numbers.values()]
        extent = max(*numbers, 0) - min(*numbers, 0)
        for kind in self._kinds(key, series) if form == "table" else kinds_like(whole_form, len(series)):
            if form == "table" and kind != "line" and max(numbers) - min(numbers) < _FLAT * extent:
                continue
            chart = Chart(
                kind=kind,
                title=source.name.title,
                key_name=_axis_name(source, key),
                categories=categories,
                series=tuple(map(_series, series)),
                show_values=kind == "pie" or 0 in numbers or lead < PLAIN_MARGIN * extent,
                seed=self.rng.getrandbits(32),
            )
            try:
                check_drawable(chart)
            except Rejected:
                continue
            return View(source, {**view.spellings, key: names}, chart, (key, *series))
        return view

    def _kinds(self, key: Field, series: list[Field]) -> list[ChartKind]:
        bars: ChartKind = "bar" if len(series) == 1 else "grouped-bar"
        if key.header in _SEQUENCES and len(key.cells) > 4 and _in_order(key) and self.rng.random() < 0.75:
            return ["line", bars]
        measure = series[0].measure
        shares = measure and measure.additive and _PARTS_OF_A_WHOLE.search(series[0].header) and not key.is_period
        return ["pie", bars] if shares and len(series) == 1 and self.rng.random() < 0.6 else [bars]


def _axis_name(source: Source, key: Field) -> str:
    """Name the category axis by its header, unless that is a league's name or speaks of flags that a chart lacks."""
    noun = source.noun(key)
    unfit = (noun == "team" and not lexicon.noun_of(key.header)) or "flag" in key.header
    return noun.capitalize() if unfit else key.column.name


def _label_columns(source: Source) -> list[Field]:
    """Columns that tell every row from the others."""
    fields = [f for f in source.fields if source.is_games and f.header in _SEQUENCES and f.is_nameable]
    return [field for field in ([source.subject] if source.subject else fields) if len(field.counts) == source.size]


def _in_order(key: Field) -> bool:
    if len({b - a for a, b in pairwise(key.numbers.values())}) > 1 and key.is_period:
        return False  # a line would space uneven years evenly
    names = [name.zfill(12) for name in map(str, key.names)]
    return names == sorted(names) and (key.is_typed or key.is_period)


def _can_plot(field: Field) -> bool:
    sparse = field.counts[0] * 2 > len(field.cells)
    return len(field.numbers) == len(field.cells) and field.column.type != "duration" and not sparse


def _one_scale(first: Field, second: Field) -> bool:
    tops = [max(map(abs, field.numbers.values())) for field in (first, second)]
    return first.column.unit == second.column.unit and max(tops) <= 4 * min(tops)


def _companions(source: Source, field: Field) -> list[Field]:
    """List the measures that a chart would show beside this one, such as losses beside wins."""
    return [
        other
        for other in source.measures
        if ((field.header, other.header) in _COMPANIONS or (other.header, field.header) in _COMPANIONS)
        and other.column.headers[:-1] == field.column.headers[:-1]
        and _can_plot(other)
        and _one_scale(field, other)
    ]


def _series(field: Field) -> Series:
    *parents, name = field.column.headers
    unit = field.column.unit
    name += f" ({field.meaning})" if field.meaning and len(field.header) <= 4 else ""
    name += f", under {' / '.join(parents)}" if parents else ""
    values = tuple(field.numbers.values())
    return Series(
        f"{name} ({unit})" if unit and unit not in name else name, values, tuple(map(field.style.show, values))
    )
