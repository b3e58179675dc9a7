"""What can be drawn legibly, decided without drawing."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NoReturn

from vqaforge.charts.drawing.chart import Chart, ChartKind
from vqaforge.charts.drawing.text import characters
from vqaforge.core.errors import Rejected
from vqaforge.core.plural import counted
from vqaforge.imaging.fonts import missing_glyphs
from vqaforge.imaging.typeset import visible

UNREADABLE = "chart-unreadable"

# The fewest and the most of each.
CATEGORIES: dict[ChartKind, tuple[int, int]] = {"bar": (2, 30), "grouped-bar": (2, 16), "line": (2, 40), "pie": (3, 8)}
SERIES: dict[ChartKind, tuple[int, int]] = {"bar": (1, 1), "grouped-bar": (2, 3), "line": (1, 3), "pie": (1, 1)}

# In characters.
MAX_TITLE = 140
MAX_NAME = 70
MAX_CATEGORY = 45
MAX_LINE_CATEGORY = 24  # these stand side by side, since a line cannot lie down as bars can
MAX_VALUE_LABEL = 16
MAX_WORD = 30  # a word is never broken

MIN_SLICE = 0.02
# Beyond these, plain tick numbers grow too long to read.
MIN_MAGNITUDE, MAX_MAGNITUDE = 1e-6, 1e13


def check_drawable(chart: Chart) -> None:
    """Raise Rejected if the chart cannot be drawn legibly."""
    _check_count(chart, "category", "categories", len(chart.categories), CATEGORIES)
    _check_count(chart, "series", "series", len(chart.series), SERIES)
    _check_values(chart)
    _check_texts("title", [chart.title], MAX_TITLE)
    _check_texts("category", chart.categories, MAX_LINE_CATEGORY if chart.kind == "line" else MAX_CATEGORY)
    _check_texts("key name", [chart.key_name], MAX_NAME, required=False)
    _check_texts("series name", [series.name for series in chart.series], MAX_NAME, required=len(chart.series) > 1)
    if chart.show_values:
        for series in chart.series:
            _check_texts("printed value", series.labels, MAX_VALUE_LABEL, distinct=False)
    if missing := missing_glyphs("".join(characters(chart))):
        _refuse(f"no font can set {missing!r}: install one that can")


def _check_count(
    chart: Chart, singular: str, plural: str, count: int, limits: dict[ChartKind, tuple[int, int]]
) -> None:
    fewest, most = limits[chart.kind]
    if not fewest <= count <= most:
        _refuse(f"{counted(count, singular, plural)}, and a {chart.kind} chart takes {fewest} to {most}")


def _check_values(chart: Chart) -> None:
    for series in chart.series:
        if not len(series.values) == len(series.labels) == len(chart.categories):
            _refuse(f"{series.name!r} does not have one value and one label for each category")
        for value in series.values:
            if value != 0 and not MIN_MAGNITUDE <= abs(value) <= MAX_MAGNITUDE:  # NaN fails this too
                _refuse(f"the value {value} does not fit on an axis")
    if chart.kind == "pie":
        values = chart.series[0].values
        if min(values) <= 0:
            _refuse("a slice is not positive")
        if min(values) / sum(values) < MIN_SLICE:
            _refuse(f"a slice is under {MIN_SLICE:.0%} of the pie")


def _check_texts(what: str, texts: Sequence[str], limit: int, *, required: bool = True, distinct: bool = True) -> None:
    seen: set[str] = set()
    for text in map(visible, texts):
        if required and not text:
            _refuse(f"a {what} is empty")
        if len(text) > limit:
            _refuse(f"the {what} {text!r} is longer than {limit} characters")
        if len(text) > MAX_WORD and max(map(len, text.replace("-", " ").split()), default=0) > MAX_WORD:
            _refuse(f"the {what} {text!r} has a word longer than {MAX_WORD} characters")
        if distinct and text in seen:
            _refuse(f"the {what} {text!r} occurs twice")
        seen.add(text)


def _refuse(detail: str) -> NoReturn:
    raise Rejected(UNREADABLE, detail)
