"""Pies and donuts, each slice joined to its label by a leader."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import accumulate, pairwise

from vqaforge.charts.drawing.axes import value_name
from vqaforge.charts.drawing.chart import Chart
from vqaforge.charts.drawing.scene import MARGIN, Crowded, Scene, Slice, Stroke, add_heading, titled_scene
from vqaforge.charts.drawing.style import ChartStyle
from vqaforge.core.geometry import distance_to_segment, on_circle
from vqaforge.imaging.typeset import END, START, typeset, visible

_ELBOW = 16  # how far a leader runs straight out from the rim
_REACH = 44  # from the rim to the labels
_LABEL_GAP = 18
_VALUE_GAP = 9
_HOLE = 0.55  # of a donut's radius


def pie_chart(chart: Chart, style: ChartStyle, *, turn: float = 0) -> Scene:
    """Lay out a pie whose slices run clockwise, starting `turn` degrees after twelve o'clock."""
    scene = titled_scene(chart, style)
    (series,) = chart.series
    caption = " · ".join(name for name in (value_name(chart), chart.key_name) if visible(name))
    scene.height -= 6
    add_heading(scene, typeset(caption, style.axis_font, scene.width - 2 * MARGIN - 8, style.align), "axis", style)

    radius = min(style.plot_height / 2 + 10, scene.width * 0.21)
    total = sum(series.values)
    edges = [turn + 360 * part / total for part in accumulate(series.values, initial=0.0)]
    middles = [(start + end) / 2 % 360 for start, end in pairwise(edges)]
    aligns = [START if angle < 180 else END for angle in middles]
    width = scene.width / 2 - radius - _REACH - MARGIN
    names = [typeset(name, style.font, width, align) for name, align in zip(chart.categories, aligns, strict=True)]
    bold = style.family.font(style.size, bold=True)
    values = [typeset(label, bold) for label in series.labels if chart.show_values]
    heights = [name.height + (_VALUE_GAP + values[i].height if values else 0) for i, name in enumerate(names)]

    # Heights are from the pie's centre until the labels' extent says where that centre can go.
    ideal = [on_circle((0, 0), radius + _ELBOW, angle)[1] for angle in middles]
    levels: dict[int, float] = {}
    for side in (START, END):
        column = sorted((i for i, align in enumerate(aligns) if align == side), key=ideal.__getitem__)
        levels.update(zip(column, _spread([ideal[i] for i in column], [heights[i] for i in column]), strict=True))
    above = max(radius + _ELBOW, *(heights[i] / 2 - level for i, level in levels.items()))
    below = max(radius + _ELBOW, *(heights[i] / 2 + level for i, level in levels.items()))
    centre = (scene.width / 2, scene.height + above)

    for i, (start, end) in enumerate(pairwise(edges)):
        piece = Slice(centre, radius, start, end, style.colours[i], radius * _HOLE * (chart.kind == "donut"))
        scene.marks.append(piece)
        scene.locate(0, i, piece.box)
        outwards = 1 if aligns[i] == START else -1
        x, y = centre[0] + outwards * (radius + _REACH), centre[1] + levels[i]
        elbow, tip = on_circle(centre, radius + _ELBOW, middles[i]), (x - outwards * 8, y)
        if distance_to_segment(centre, elbow, tip) < radius + 4:
            raise Crowded(f"the leader of {chart.categories[i]!r} would cross the pie")
        scene.axes.append(Stroke((on_circle(centre, radius - 1, middles[i]), elbow, tip), style.theme.axis, 1.2))
        scene.texts.append(names[i].at((x, y - heights[i] / 2), aligns[i], START, "category", style.theme.ink))
        if values:
            scene.texts.append(values[i].at((x, y + heights[i] / 2), aligns[i], END, "value", style.theme.ink))
            scene.locate(0, i, scene.texts[-1].box)
    scene.height = round(centre[1] + below) + MARGIN
    return scene


def _spread(ideal: Sequence[float], heights: Sequence[int]) -> list[float]:
    """Move labels apart, away from the pie's equator, so that their leaders bend away from the rim."""
    levels = list(ideal)
    pivot = min(range(len(levels)), key=lambda i: abs(levels[i]), default=0)
    for i in range(pivot + 1, len(levels)):
        levels[i] = max(levels[i], levels[i - 1] + (heights[i - 1] + heights[i]) / 2 + _LABEL_GAP)
    for i in reversed(range(pivot)):
        levels[i] = min(levels[i], levels[i + 1] - (heights[i + 1] + heights[i]) / 2 - _LABEL_GAP)
    return levels
