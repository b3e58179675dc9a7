"""What the data alone decide, before any layout: the scales, and the places of the categories.

A layout may lengthen these scales. It never shortens one whose values are not printed, so the reading errors hold.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from vqaforge.charts.drawing.chart import Chart, ChartKind, Series
from vqaforge.charts.drawing.scales import Scale, fit_log_scale, fit_scale

STACKS: tuple[ChartKind, ...] = ("stacked-bar", "stacked-area")

# In pixels.
AXIS = 460
MAX_PLOT_WIDTH = 1040
MARKER_GAP = 8  # between the centres of two markers that both stay in view
_ALL_PANELS = 1000
_SCATTER = (760, 520)
_PYRAMID = 420


def runs_across(chart: Chart) -> bool:
    """Whether lines join the categories, which must then run from left to right."""
    return chart.kind in ("line", "stacked-area", "bar-line") or (chart.kind == "small-multiples" and bool(chart.times))


def even_places(count: int) -> tuple[float, ...]:
    return tuple((index + 0.5) / count for index in range(count))


def places(chart: Chart) -> tuple[float, ...]:
    """Return where each category lies across a plot, as a share of its width. Areas reach the plot's edges."""
    count = len(chart.categories)
    times = chart.times or range(count)
    margin = 0 if chart.kind == "stacked-area" else 0.5 / count
    return tuple(margin + (1 - 2 * margin) * (time - times[0]) / (times[-1] - times[0]) for time in times)


def least_gap(positions: Sequence[float]) -> float:
    return min(abs(later - earlier) for earlier, later in pairwise(positions))


def levels(chart: Chart) -> list[tuple[float, ...]]:
    """Return the edges of a stack's layers, from the baseline to the totals."""
    edges = [(0.0,) * len(chart.categories)]
    for series in chart.series:
        edges.append(tuple(below + value for below, value in zip(edges[-1], series.values, strict=True)))
    return edges


def panel_columns(chart: Chart) -> int:
    """How many panels of bars stand side by side."""
    return 3 if len(chart.series) == 3 else 2


def panel_height(chart: Chart) -> int:
    """The height of each of the series' panels, one above another."""
    return min(AXIS, _ALL_PANELS // len(chart.series))


def value_scales(chart: Chart) -> tuple[Scale, ...]:
    """Return each series' scale, at the least length that it has when no values are printed."""
    series, count = chart.series, len(chart.series)
    match chart.kind:
        case "scatter":
            return tuple(_for_points(chart, [one], length, 24) for one, length in zip(series, _SCATTER, strict=True))
        case "small-multiples" if chart.times:
            return tuple(_for_points(chart, [one], panel_height(chart)) for one in series)
        case "small-multiples":
            return tuple(_for_bars(chart, [one], 840 // panel_columns(chart)) for one in series)
        case "bar-line":
            bars, lines = _twin_scales(chart)
            return (bars, *[lines] * (count - 1))
        case "line":
            scale = _for_points(chart, series, panel_height(chart) if needs_panels(chart) else AXIS)
        case "stacked-bar" | "stacked-area":
            scale = _for_bars(chart, [*series, replace(series[0], values=levels(chart)[-1])], AXIS)
        case "heatmap":
            scale = _for_points(chart, series, AXIS * 2 // 3, 0)
        case _ if chart.log:
            scale = _for_points(chart, series, AXIS)
        case _:
            scale = _for_bars(chart, series, _PYRAMID if chart.kind == "pyramid" else AXIS)
    return (scale,) * count


def needs_panels(chart: Chart) -> bool:
    """Whether each of the chart's lines must have a panel of its own."""
    return chart.kind == "small-multiples" or hides_markers(chart.series, _for_points(chart, chart.series, AXIS))


def hides_markers(series: Sequence[Series], scale: Scale) -> bool:
    """Whether three lines meet in one spot. Of two, one marker can be drawn around the other."""
    for values in zip(*(one.values for one in series), strict=True):
        offsets = sorted(map(scale.offset, values))
        if any(third - first < MARKER_GAP for first, third in zip(offsets, offsets[2:], strict=False)):
            return True
    return False


def _spacing(chart: Chart) -> int:
    # At 40 pixels, a unit that is 8 wide gets a tick at least every 5.
    return 64 if chart.show_values and chart.kind != "heatmap" else 40


def _for_bars(chart: Chart, series: Sequence[Series], length: float) -> Scale:
    return fit_scale(series, length, _spacing(chart), (0, 0), from_zero=True)


def _for_points(chart: Chart, series: Sequence[Series], length: float, room: float = 12) -> Scale:
    if chart.log:
        return fit_log_scale(series, length, (room, room))
    return fit_scale(series, length, _spacing(chart), (room, room), from_zero=False)


def _twin_scales(chart: Chart) -> tuple[Scale, Scale]:
    """Fit the bars' axis and the lines'. Without printed values they have equally many ticks, to share gridlines."""

    def fit(length: float, spacing: float, intervals: int = 0) -> tuple[Scale, Scale]:
        return (
            fit_scale(chart.series[:1], length, spacing, (0, 0), from_zero=True, intervals=intervals),
            fit_scale(chart.series[1:], length, spacing, (0, 0), from_zero=False, intervals=intervals),
        )

    if chart.show_values:
        return fit(AXIS / 2, 40)
    pairs = (fit(AXIS, spacing, max(len(one.ticks) for one in fit(AXIS, spacing)) - 1) for spacing in (40, 52, 64))
    return max(pairs, key=lambda pair: min((scale.most - scale.least) * scale.unit for scale in pair))
