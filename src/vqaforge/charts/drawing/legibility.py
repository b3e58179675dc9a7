"""How closely the values of a chart can be read, worked out without drawing it."""

from __future__ import annotations

import math

from vqaforge.charts.drawing.chart import Chart
from vqaforge.charts.drawing.plan import STACKS, levels, value_scales
from vqaforge.charts.drawing.scales import Scale, is_whole

READING_ERROR = 3  # pixels along an axis
COUNTABLE_UNIT = 8  # pixels: whole numbers this far apart are counted off the gridlines
COUNTABLE_STEP = 5  # units between those gridlines, at most
COLOUR_ERROR = 0.06  # of a colour bar's range


def reading_errors(chart: Chart) -> tuple[tuple[float, ...], ...]:
    """Return how far a careful reader may be off on each value of a drawable chart, by series and category."""
    if chart.show_values or chart.kind in ("pie", "donut"):
        return ((0.0 if chart.show_values else math.inf,) * len(chart.categories),) * len(chart.series)
    return tuple(_errors(chart, number, scale) for number, scale in enumerate(value_scales(chart)))


def _errors(chart: Chart, number: int, scale: Scale) -> tuple[float, ...]:
    values, error = chart.series[number].values, READING_ERROR / scale.unit
    if scale.log:
        return tuple(value * (10**error - 1) for value in values)
    if chart.kind == "heatmap":
        return (COLOUR_ERROR * scale.length / scale.unit,) * len(values)
    starts = levels(chart)[number if chart.kind in STACKS else 0]
    step = scale.ticks[1].value - scale.ticks[0].value
    if scale.unit >= COUNTABLE_UNIT and step <= COUNTABLE_STEP and is_whole((*values, *starts)):
        return (0.0,) * len(values)
    return tuple(2 * error if start else error for start in starts)
