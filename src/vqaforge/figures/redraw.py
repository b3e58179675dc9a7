"""A picture of a chart that the page draws from numbers."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from vqaforge.digest import seed_from
from vqaforge.errors import Rejected
from vqaforge.images.chart import Chart, Series, kinds_like
from vqaforge.images.decode import decode_image, to_png
from vqaforge.pages.charts.plot import latest_points
from vqaforge.pages.figures import DrawnChart
from vqaforge.pages.table import Table


def picture_of_chart(chart: DrawnChart) -> tuple[bytes | None, bool]:
    """The page's own SVG as a PNG, else our drawing of the numbers, else None; and whether it is ours."""
    from vqaforge.images.render import render_chart

    with suppress(Rejected):
        if chart.svg:
            return to_png(decode_image(chart.svg.encode())), False
    for drawing in _drawings(latest_points(chart.table)) if chart.table else ():
        with suppress(Rejected):
            return render_chart(drawing), True
    return None, False


def _drawings(table: Table) -> Iterator[Chart]:
    (key, *columns), (labels, *cells) = table.columns, zip(*table.rows, strict=True)
    series = []
    for column, values in zip(columns, cells, strict=True):
        numbers = tuple(cell.value for cell in values if isinstance(cell.value, int | float))
        series.append(Series(column.name, numbers, tuple(cell.text for cell in values)))
    title = table.caption or (table.section[-1] if table.section else columns[0].name)
    for kind in kinds_like(table.form, len(series)):
        yield Chart(kind, title, key.name, tuple(cell.text for cell in labels), tuple(series), True, seed_from(title))
