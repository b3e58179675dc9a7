"""The text that a chart needs a font for."""

from __future__ import annotations

from vqaforge.charts.drawing.chart import Chart
from vqaforge.imaging.typeset import visible


def characters(chart: Chart) -> set[str]:
    """Every character that the chart's own words and values put on the canvas."""
    texts = [chart.title, chart.key_name, *chart.categories]
    for series in chart.series:
        texts += (series.name, *series.labels) if chart.show_values else (series.name,)
    return set(visible(" ".join(texts)))
