"""Population pyramids: two series back to back on one scale, with the categories between them."""

from __future__ import annotations

from vqaforge.charts.drawing.axes import LABEL_GAP, Frame, add_bottom_name, row_labels, tick_width
from vqaforge.charts.drawing.bars import add_bars, row_height, value_room
from vqaforge.charts.drawing.chart import Chart
from vqaforge.charts.drawing.plan import even_places, value_scales
from vqaforge.charts.drawing.plots import add_frame
from vqaforge.charts.drawing.room import value_width
from vqaforge.charts.drawing.scene import MARGIN, Scene, titled_scene
from vqaforge.charts.drawing.style import ChartStyle, text_shade
from vqaforge.core.geometry import Rect
from vqaforge.imaging.typeset import END, MIDDLE, typeset


def pyramid(chart: Chart, style: ChartStyle) -> Scene:
    count, theme, scale = len(chart.categories), style.theme, value_scales(chart)[0]
    scale = scale.fitted(scale.length, value_room(chart, chart.series, value_width(chart, style)))
    labels = row_labels(chart.categories, style, MIDDLE)
    key_name = typeset(chart.key_name, style.axis_font, max(120, *(label.width for label in labels)))
    gutter = max(block.width for block in (key_name, *labels)) // 2 + LABEL_GAP
    slot = max(row_height(chart, style, 1), *(label.height + 12 for label in labels))
    height = max(slot * count, min(style.plot_height, 60 * count))
    scene = titled_scene(chart, style, 2 * (MARGIN + scale.length + gutter) + tick_width(scale, style))

    bold = style.family.font(style.size + 1, bold=True)
    names = [typeset(series.name, bold, scale.length - 20) for series in chart.series]
    middle, top = scene.width // 2, scene.height + max(block.height for block in (key_name, *names)) + 14
    upwards = even_places(count)[::-1]
    for number, left in enumerate((middle - gutter - scale.length, middle + gutter)):
        box = Rect(left, top, left + scale.length, top + height)
        frame = Frame(box, scale, upwards, horizontal=True, mirrored=number == 0)
        colour = text_shade(style.colours[number], theme)
        scene.texts.append(names[number].at((left + scale.length / 2, top - 14), MIDDLE, END, "legend", colour))
        add_frame(scene, chart, frame, style)
        add_bars(scene, chart, style, frame, [number])
        add_bottom_name(scene, chart.value_name, box, style.size - 3, style)
    scene.texts.append(key_name.at((middle, top - 14), MIDDLE, END, "axis", theme.ink))
    for place, label in zip(upwards, labels, strict=True):
        scene.texts.append(label.at((middle, top + place * height), MIDDLE, MIDDLE, "category", theme.ink))
    return scene
