"""Scatter plots, each point named by its category."""

from __future__ import annotations

from dataclasses import replace

from vqaforge.charts.drawing.axes import Frame, add_bottom_name, add_side_name, side_name, side_width, tick_width
from vqaforge.charts.drawing.callouts import NAME_WIDTH, POINT_RADIUS, coordinates, line_height, place_callouts
from vqaforge.charts.drawing.chart import Chart
from vqaforge.charts.drawing.plan import value_scales
from vqaforge.charts.drawing.plots import add_frame
from vqaforge.charts.drawing.scene import MARGIN, Marker, Scene, Stroke, titled_scene
from vqaforge.charts.drawing.style import ChartStyle, text_shade
from vqaforge.core.geometry import Point, Rect
from vqaforge.imaging.typeset import MIDDLE, typeset


def scatter(chart: Chart, style: ChartStyle) -> Scene:
    theme, colour, (across, up) = style.theme, style.colours[0], value_scales(chart)
    name = side_name(chart.series[1].name, up.length, style)
    overhang = tick_width(across, style) // 2
    left = max(side_width(name, tick_width(up, style)), MARGIN + overhang)
    scene = titled_scene(chart, replace(style, width=0), left + across.length + overhang + MARGIN)
    plot = Rect(left, scene.height, left + across.length, scene.height + up.length)
    add_frame(scene, chart, Frame(plot, across, (), horizontal=True), style)
    add_frame(scene, chart, Frame(plot, up, (), horizontal=False), style)
    add_side_name(scene, name, (plot.top + plot.bottom) / 2, theme.ink)
    add_bottom_name(scene, chart.series[0].name, plot, style.size - 3, style)

    def moved(point: Point) -> Point:
        return plot.left + point[0], plot.top + point[1]

    for index, callout in enumerate(place_callouts(chart, style)):
        marker = Marker(moved(callout.point), POINT_RADIUS, "circle", colour, colour)
        scene.marks.append(marker)
        if callout.leader:
            scene.axes.append(Stroke((marker.centre, moved(callout.leader)), theme.axis, 1.2))
        box, align, last_line = callout.box, callout.align, line_height(style) * chart.show_values
        x, y = moved((box.left + align * (box.right - box.left), (box.top + box.bottom - last_line) / 2))
        label = typeset(chart.categories[index], style.font, NAME_WIDTH, align)
        scene.texts.append(label.at((x, y), align, MIDDLE, "category", theme.ink))
        shown = [marker.box]
        if chart.show_values:
            values, y = typeset(coordinates(chart, index), style.font), plot.top + box.bottom - last_line / 2 + 1
            scene.texts.append(values.at((x, y), align, MIDDLE, "value", text_shade(colour, theme)))
            shown += [text.box for text in scene.texts[-2:]]
        for part in shown:
            scene.locate(0, index, part)
            scene.locate(1, index, part)
    return scene
