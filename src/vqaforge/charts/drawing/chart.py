"""What a rendered chart shows. This module is cheap to import, since nothing here draws."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

ChartKind = Literal["bar", "grouped-bar", "line", "pie"]


@dataclass(frozen=True)
class Series:
    name: str  # the column's header, with its unit
    values: tuple[float, ...]
    labels: tuple[str, ...]  # each value as the table prints it
    decimal: str = "."  # the marks in those labels, which the axis takes too
    group: str = ","


@dataclass(frozen=True)
class Chart:
    kind: ChartKind
    title: str  # the name by which the question calls this source
    key_name: str  # the header of the column that the categories come from
    categories: tuple[str, ...]
    series: tuple[Series, ...]
    show_values: bool  # print each value; without it, the reader compares marks
    seed: int  # picks the style


def kinds_like(form: str, series: int) -> list[ChartKind]:
    """List the ways to draw one of the page's own charts again, its own way first."""
    bars: ChartKind = "bar" if series == 1 else "grouped-bar"
    return ["line", bars] if form == "line" else ["pie", bars] if form == "pie" else [bars]
