"""What a rendered chart shows. This module is cheap to import, since nothing here draws."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

ChartKind = Literal[
    "bar", "grouped-bar", "stacked-bar", "line", "stacked-area", "bar-line", "scatter", "heatmap", "small-multiples",
    "pie", "donut", "pyramid",
]  # fmt: skip


@dataclass(frozen=True)
class Series:
    name: str  # the column's header, with its unit
    values: tuple[float, ...]
    labels: tuple[str, ...]  # each value as the table prints it
    decimal: str = "."  # the marks in those labels, which the axis takes too
    group: str = ","


@dataclass(frozen=True)
class Chart:
    """Series over categories.

    A `bar-line` has its first series as bars, and the others as lines on a second axis. A `scatter` has its first
    series across and its second upwards. A `pyramid` has its first series to the left, and its first category at the
    foot. In `small-multiples`, each series has a panel and a scale of its own.
    """

    kind: ChartKind
    title: str  # the name by which the question calls this source
    key_name: str  # the header of the column that the categories come from
    categories: tuple[str, ...]
    series: tuple[Series, ...]
    show_values: bool  # print each value; without it, the reader compares marks
    seed: int  # picks the style
    value_name: str = ""  # what the axis that several series share measures, with its unit
    times: tuple[float, ...] = ()  # where each category lies in time, in rising order, if the categories are periods
    log: bool = False  # the axis of values is logarithmic
    note: str = ""  # a small line at the foot

    @property
    def form(self) -> str:
        return f"log-{self.kind}" if self.log else self.kind

    @property
    def texts(self) -> list[str]:
        """All of the chart's own words and values that are put on the canvas."""
        texts = [self.title, self.key_name, self.value_name, self.note, *self.categories]
        for series in self.series:
            texts += (series.name, *series.labels) if self.show_values else (series.name,)
        return texts


def kinds_like(form: str, series: int) -> list[ChartKind]:
    """List the ways to draw one of the page's own charts again, its own way first."""
    bars: ChartKind = "bar" if series == 1 else "grouped-bar"
    return ["line", bars] if form == "line" else ["pie", bars] if form == "pie" else [bars]
