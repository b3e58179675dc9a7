"""Whether the marks and printed values of a chart have room, judged from the widths of their characters."""

from __future__ import annotations

import math

from vqaforge.charts.drawing.callouts import place_callouts
from vqaforge.charts.drawing.chart import Chart
from vqaforge.charts.drawing.plan import (
    MAX_PLOT_WIDTH,
    STACKS,
    hides_markers,
    least_gap,
    levels,
    panel_columns,
    places,
    runs_across,
    value_scales,
)
from vqaforge.charts.drawing.scene import Crowded
from vqaforge.charts.drawing.style import ChartStyle, choose_style
from vqaforge.imaging.glyphs import measure

MAX_GROUPED_BARS = 48
MAX_LINE_VALUES = 120  # that are printed
MAX_PANEL_ROWS = 32  # of bars, in all the panels above one another

# In pixels.
INLAY_MARGIN = 8  # by which a mark is wider than the value that is printed on it
INLAY_HEIGHT = 18
LYING_STACK = 760  # the least length of lying stacks with printed values
STACK_SHARE = 0.8  # of a category's slot
_MIN_LAYER = 2
_MAX_PANELS_HEIGHT = 1150


def check_room(chart: Chart) -> None:
    """Raise Crowded if even the roomiest layout would be too tight."""
    style = choose_style(chart).roomy
    count, marks = len(chart.categories), len(chart.categories) * len(chart.series)
    if runs_across(chart):
        plot_width(chart, point_slot(chart, style))
    match chart.kind:
        case "grouped-bar" if marks > MAX_GROUPED_BARS:
            raise Crowded(f"{marks} bars are more than {MAX_GROUPED_BARS}")
        case "small-multiples" if not chart.times:
            if count * math.ceil(len(chart.series) / panel_columns(chart)) > MAX_PANEL_ROWS:
                raise Crowded(f"the panels would have more than {MAX_PANEL_ROWS} rows of bars")
            scales = value_scales(chart)
            if any(_value_room(chart, style, n) > scale.length / 2 for n, scale in enumerate(scales)):
                raise Crowded("the printed values leave no room for the bars")
        case "line" | "small-multiples" if chart.show_values:
            panels = len(chart.series) * panel_for_values(value_width(chart, style))
            if marks > MAX_LINE_VALUES or panels > _MAX_PANELS_HEIGHT:
                raise Crowded("there are too many points for their printed values")
        case "bar-line" if not chart.show_values and hides_markers(chart.series[1:], value_scales(chart)[1]):
            raise Crowded("three lines meet in one spot")
        case "scatter":
            place_callouts(chart, style)
        case "heatmap" if min(count, len(chart.series)) * cell_width(chart, style) > MAX_PLOT_WIDTH:
            raise Crowded("the cells are too narrow for their values")
        case kind if kind in STACKS:
            _check_layers(chart, style)


def value_width(chart: Chart, style: ChartStyle, number: int | None = None) -> float:
    """The width of the widest printed value, of one series or of all."""
    if not chart.show_values:
        return 0
    series = chart.series if number is None else [chart.series[number]]
    return max(measure(label, style.font) for one in series for label in one.labels)


def plot_width(chart: Chart, slot: float) -> float:
    """The width at which the closest categories are a slot apart."""
    width = slot / least_gap(places(chart))
    if width > MAX_PLOT_WIDTH + 1e-6:
        raise Crowded("the categories are too close together")
    return width


def point_slot(chart: Chart, style: ChartStyle) -> float:
    """The least distance between the points of a line, at which each can have its label and its printed value."""
    if not chart.show_values:
        return style.size + 6
    width = value_width(chart, style)
    if chart.kind == "stacked-area":
        spots = places(chart)
        gap, end_gap = least_gap(spots), min(spots[1], 1 - spots[-2])
        # The values at the ends lie wholly to one side of their points. Any spare width flattens the slopes.
        at_ends = 1.5 * (width + 2 * INLAY_MARGIN) * gap / end_gap
        return max(style.size + 6, width + INLAY_MARGIN, at_ends, min(4 * width, MAX_PLOT_WIDTH * gap))
    return max(style.size + 12, width + 12 if chart.kind == "bar-line" else 0)


def panel_for_values(height: float) -> float:
    """The least height of a line's panel with values of that height above and below its points."""
    return 2 * (height + 20) + 80


def cell_width(chart: Chart, style: ChartStyle) -> float:
    return max(value_width(chart, style) + INLAY_MARGIN + 6, 30)


def band(chart: Chart, number: int, index: int, reach: tuple[float, float]) -> tuple[float, float]:
    """Return the levels between which a layer of an area lies throughout a stretch around one category.

    The stretch reaches that far to the left and to the right, as shares of the plot's width.
    """
    spots, (lower, upper) = places(chart), levels(chart)[number : number + 2]
    floor, ceiling = lower[index], upper[index]
    for other, distance in zip((index - 1, index + 1), reach, strict=True):
        if distance:
            share = distance / abs(spots[other] - spots[index])
            floor = max(floor, lower[index] + share * (lower[other] - lower[index]))
            ceiling = min(ceiling, upper[index] + share * (upper[other] - upper[index]))
    return floor, ceiling


def inlay_reach(chart: Chart, index: int, width: float) -> tuple[float, float]:
    """Divide the width of an area's printed value between the two sides of its category."""
    before = 0 if index == 0 else width if index == len(chart.categories) - 1 else width / 2
    return before, width - before


def _value_room(chart: Chart, style: ChartStyle, number: int) -> float:
    return value_width(chart, style, number) * (1 + (min(chart.series[number].values) < 0))


def _check_layers(chart: Chart, style: ChartStyle) -> None:
    scale = value_scales(chart)[0]
    layers = [pair for one in chart.series for pair in zip(one.values, one.labels, strict=True) if pair[0]]
    if not layers or min(layers)[0] * scale.unit < _MIN_LAYER:
        raise Crowded("a layer is too thin to be seen")
    if not chart.show_values:
        return
    unit = scale.fitted(style.plot_height).unit
    if chart.kind == "stacked-area":
        width = plot_width(chart, point_slot(chart, style))
        bands = (
            band(chart, number, index, inlay_reach(chart, index, (measure(label, style.font) + INLAY_MARGIN) / width))
            for number, series in enumerate(chart.series)
            for index, label in enumerate(series.labels)
        )
        fits = all((ceiling - floor) * unit >= INLAY_HEIGHT for floor, ceiling in bands)
    else:
        slot = (value_width(chart, style) + INLAY_MARGIN) / STACK_SHARE
        stands = min(layers)[0] * unit >= INLAY_HEIGHT and slot <= MAX_PLOT_WIDTH * least_gap(places(chart))
        across = scale.fitted(LYING_STACK).unit
        fits = stands or all(value * across >= measure(label, style.font) + INLAY_MARGIN for value, label in layers)
    if not fits:
        raise Crowded("a layer is too thin for its printed value")
