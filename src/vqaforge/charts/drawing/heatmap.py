"""Heatmaps: a cell for each series and category, coloured on one scale."""

from __future__ import annotations

from dataclasses import replace

from matplotlib import colormaps

from vqaforge.charts.drawing.axes import (
    Frame,
    add_bottom_name,
    add_categories,
    add_side_name,
    add_value_axis,
    column_labels,
    row_labels,
    side_name,
    side_width,
    tick_width,
)
from vqaforge.charts.drawing.chart import Chart
from vqaforge.charts.drawing.plan import MAX_PLOT_WIDTH, even_places, value_scales
from vqaforge.charts.drawing.room import cell_width
from vqaforge.charts.drawing.scales import Scale
from vqaforge.charts.drawing.scene import Bar, Crowded, Scene, titled_scene
from vqaforge.charts.drawing.style import ChartStyle
from vqaforge.core.geometry import Rect
from vqaforge.imaging.typeset import typeset

_BAR_GAP, _BAR_WIDTH = 24, 22  # of the colour bar
_MAX_CELL = 150


def heatmap(chart: Chart, style: ChartStyle, *, across: bool, may_turn: bool) -> Scene:
    """Lay the categories `across` and the series down, or the other way round."""
    names = [series.name for series in chart.series]
    columns, rows = (chart.categories, names) if across else (names, chart.categories)
    least_width = len(columns) * cell_width(chart, style)
    if least_width > MAX_PLOT_WIDTH:
        raise Crowded("the cells are too narrow for their values")
    scale, labels = value_scales(chart)[0], row_labels(rows, style)
    pitch = max(28, min(style.plot_height // len(rows), 70), *(label.height + 12 for label in labels))
    height = pitch * len(rows)
    scale = scale.fitted(min(max(height, scale.length), 2 * scale.length))
    key_name = side_name("" if across else chart.key_name, height, style)
    bar_name = side_name(chart.value_name, scale.length, style)
    left = side_width(key_name, max(label.width for label in labels))
    right = _BAR_GAP + _BAR_WIDTH + side_width(bar_name, tick_width(scale, style))
    width = min(max(least_width, style.width - left - right, 480), _MAX_CELL * len(columns) + 100)
    scene = titled_scene(chart, replace(style, width=0), left + width + right)
    scene.shaded = True

    box = Rect(left, scene.height, left + width, scene.height + height)
    down = Frame(box, scale, even_places(len(rows)), horizontal=True)
    along = Frame(box, scale, even_places(len(columns)), horizontal=False)
    heads = column_labels(columns, along.slot, style, may_turn=may_turn)
    add_categories(scene, down, labels, style)
    add_categories(scene, along, heads, style)
    add_side_name(scene, key_name, box.top + height / 2, style.theme.ink)
    add_bottom_name(scene, chart.key_name if across else "", box, max(head.height for head in heads), style)
    _add_colour_bar(scene, style, scale, box)
    add_side_name(scene, bar_name, box.top + scale.length / 2, style.theme.ink, right=True)

    scene.marks.append(Bar(box.grown(1), style.theme.grid))  # outlines the cells
    for number, series in enumerate(chart.series):
        fills = _colours(style, [scale.offset(value) / scale.length for value in series.values])
        for index, fill in enumerate(fills):
            column, row = (index, number) if across else (number, index)
            x, y = left + column * along.slot, box.top + row * pitch
            cell = Rect(x, y, x + along.slot, y + pitch).grown(-1)
            scene.marks.append(Bar(cell, fill))
            scene.locate(number, index, cell)
            if chart.show_values:
                scene.inlay(typeset(series.labels[index], style.font), cell, fill)
    return scene


def _add_colour_bar(scene: Scene, style: ChartStyle, scale: Scale, cells: Rect) -> None:
    left, steps = round(cells.right) + _BAR_GAP, int(scale.length)
    box = Rect(left, cells.top, left + _BAR_WIDTH, cells.top + steps)
    for step, fill in enumerate(_colours(style, [(step + 0.5) / steps for step in range(steps)])):
        scene.axes.append(Bar(Rect(box.left, box.bottom - step - 1, box.right, box.bottom - step), fill))
    add_value_axis(scene, Frame(box, scale, (), horizontal=False, mirrored=True), replace(style, spines=2), minor=False)
    scene.height = max(scene.height, round(box.bottom) + 34)


def _colours(style: ChartStyle, shares: list[float]) -> list[str]:
    # The ends of the maps are left out, since they are close to the palest and the darkest backgrounds.
    pixels = colormaps[style.colour_map]([0.08 + 0.84 * share for share in shares], bytes=True)
    return [f"#{bytes(pixel[:3]).hex()}" for pixel in pixels]
