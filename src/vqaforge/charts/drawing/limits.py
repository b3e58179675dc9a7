"""What can be drawn legibly, decided without drawing."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple, NoReturn

from vqaforge.charts.drawing.chart import Chart, ChartKind
from vqaforge.charts.drawing.plan import STACKS, runs_across
from vqaforge.charts.drawing.room import check_room
from vqaforge.charts.drawing.scene import Crowded
from vqaforge.charts.drawing.style import characters
from vqaforge.core.errors import Rejected
from vqaforge.core.plural import counted
from vqaforge.imaging.fonts import missing_glyphs
from vqaforge.imaging.typeset import visible

UNREADABLE = "chart-unreadable"


class Counts(NamedTuple):
    series: tuple[int, int]  # the fewest and the most
    categories: tuple[int, int]


COUNTS: dict[ChartKind, Counts] = {
    "bar": Counts((1, 1), (2, 30)),
    "grouped-bar": Counts((2, 4), (2, 16)),
    "stacked-bar": Counts((2, 5), (2, 30)),
    "line": Counts((1, 5), (2, 40)),
    "stacked-area": Counts((2, 5), (3, 40)),
    "bar-line": Counts((2, 4), (3, 24)),
    "scatter": Counts((2, 2), (3, 25)),
    "heatmap": Counts((2, 12), (2, 30)),
    "small-multiples": Counts((2, 4), (2, 30)),
    "pie": Counts((1, 1), (3, 8)),
    "donut": Counts((1, 1), (3, 8)),
    "pyramid": Counts((2, 2), (3, 24)),
}
LOG_KINDS: tuple[ChartKind, ...] = ("bar", "grouped-bar", "line")

# In characters.
MAX_TITLE = 140
MAX_NOTE = 200
MAX_NAME = 70
MAX_CATEGORY = 45
MAX_LINE_CATEGORY = 24  # these stand side by side, since a line cannot lie down as bars can
MAX_VALUE_LABEL = 16
MAX_WORD = 30  # a word is never broken

MIN_SLICE = 0.02
MAX_LOG_RATIO = 1e7  # of the largest value to the smallest
# Beyond these, plain tick numbers grow too long to read.
MIN_MAGNITUDE, MAX_MAGNITUDE = 1e-6, 1e13


def check_drawable(chart: Chart) -> None:
    """Raise Rejected if the chart cannot be drawn legibly."""
    counts = COUNTS[chart.kind]
    _check_count(chart, "category", "categories", len(chart.categories), counts.categories)
    _check_count(chart, "series", "series", len(chart.series), counts.series)
    _check_values(chart)
    _check_times(chart)
    _check_words(chart)
    try:
        check_room(chart)
    except Crowded as crowded:
        _refuse(str(crowded))


def _check_count(chart: Chart, singular: str, plural: str, count: int, limits: tuple[int, int]) -> None:
    fewest, most = limits
    if not fewest <= count <= most:
        _refuse(f"{counted(count, singular, plural)}, and a {chart.kind} chart takes {fewest} to {most}")


def _check_values(chart: Chart) -> None:
    for series in chart.series:
        if not len(series.values) == len(series.labels) == len(chart.categories):
            _refuse(f"{series.name!r} does not have one value and one label for each category")
    values = [value for series in chart.series for value in series.values]
    for value in values:
        if value != 0 and not MIN_MAGNITUDE <= abs(value) <= MAX_MAGNITUDE:  # NaN fails this too
            _refuse(f"the value {value} does not fit on an axis")
    least = min(values)
    if chart.kind in ("pie", "donut"):
        if least <= 0:
            _refuse("a slice is not positive")
        if least / sum(values) < MIN_SLICE:
            _refuse(f"a slice is under {MIN_SLICE:.0%} of the pie")
    if chart.kind in (*STACKS, "pyramid") and least < 0:
        _refuse(f"a {chart.kind} chart takes no negative value")
    if chart.log:
        if chart.kind not in LOG_KINDS:
            _refuse(f"a {chart.kind} chart takes no logarithmic axis")
        if least <= 0:
            _refuse("a value on a logarithmic axis is not positive")
        if max(values) > least * MAX_LOG_RATIO:
            _refuse("the values span too many powers of ten")


def _check_times(chart: Chart) -> None:
    if chart.times and len(chart.times) != len(chart.categories):
        _refuse("there is not one time for each category")
    if not all(earlier < later for earlier, later in pairwise(chart.times)):
        _refuse("the times do not rise")


def _check_words(chart: Chart) -> None:
    _check_texts("title", [chart.title], MAX_TITLE)
    _check_texts("note", [chart.note], MAX_NOTE, required=False)
    _check_texts("category", chart.categories, MAX_LINE_CATEGORY if runs_across(chart) else MAX_CATEGORY)
    _check_texts("key name", [chart.key_name], MAX_NAME, required=False)
    # With a legend for several lines, nothing else would say what the second axis measures.
    _check_texts(
        "value name", [chart.value_name], MAX_NAME, required=chart.kind == "bar-line" and len(chart.series) > 2
    )
    _check_texts("series name", [series.name for series in chart.series], MAX_NAME, required=len(chart.series) > 1)
    if chart.show_values:
        for series in chart.series:
            _check_texts("printed value", series.labels, MAX_VALUE_LABEL, distinct=False)
    if missing := missing_glyphs("".join(characters(chart))):
        _refuse(f"no font can set {missing!r}: install one that can")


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
