"""Empty plots for values over categories, standing or lying, on a canvas that grows to hold them."""

from __future__ import annotations

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from vqaforge.charts.drawing.axes import (
    Frame,
    add_bottom_name,
    add_categories,
    add_grid,
    add_side_name,
    add_spines,
    add_value_axis,
    column_labels,
    row_labels,
    side_name,
    side_width,
    tick_width,
)
from vqaforge.charts.drawing.chart import Chart
from vqaforge.charts.drawing.plan import even_places, places
from vqaforge.charts.drawing.room import plot_width
from vqaforge.charts.drawing.scales import Scale
from vqaforge.charts.drawing.scene import MARGIN, Crowded, Scene, Stroke, Swatch, add_legend, titled_scene
from vqaforge.charts.drawing.style import ChartStyle
from vqaforge.core.geometry import Rect
from vqaforge.imaging.glyphs import measure
from vqaforge.imaging.typeset import END, START, Block, typeset

_PANEL_GAP = 26
_HEADING_GAP = 14
_SAMPLE_PITCH = 20


@dataclass(frozen=True)
class Panel:
    """One axis of values. Of panels above one another, the first on each side names that side."""

    scale: Scale
    name: str = ""
    heading: str = ""
    right: bool = False  # numbered on the right
    overlaid: bool = False  # on the panel before it, whose gridlines it shares
    colour: str = ""  # of its numbers and its name, instead of the ink
    samples: Sequence[int] = ()  # the series whose swatches stand by its name


def standing_plots(
    chart: Chart,
    style: ChartStyle,
    panels: Sequence[Panel],
    slot: float,
    swatch: Swatch | None,
    *,
    may_turn: bool = True,
) -> tuple[Scene, list[Frame]]:
    """Put panels one above another, over categories that are at least `slot` pixels apart."""
    sides = [[panel for panel in panels if panel.right == right] for right in (False, True)]
    names = [_shared_name(side, style) for side in sides]
    spots = places(chart)
    # A label at the plot's very edge sticks out by half.
    overhang = 0 if spots[0] else max(measure(chart.categories[end], style.font) for end in (0, -1)) / 2 + 12
    left, right = (
        round(max(overhang, side_width(name, max(tick_width(p.scale, style) for p in side)) if side else MARGIN))
        for name, side in zip(names, sides, strict=True)
    )
    width = plot_width(chart, slot)
    if may_turn:  # labels are only turned if no width would let them lie flat
        with suppress(Crowded):
            width = max(width, plot_width(chart, max(measure(name, style.font) for name in chart.categories) + 11))
    scene = _begin(chart, style, left + width + right, swatch)

    frames: list[Frame] = []
    shared_grid = any(panel.overlaid for panel in panels)
    for panel in panels:
        if panel.overlaid:
            box = frames[-1].box
        else:
            heading = _heading(panel, scene.width - left - right, style)
            top = (frames[-1].box.bottom + _PANEL_GAP if frames else scene.height) + _heading_room([heading])
            box = Rect(left, top, scene.width - right, top + panel.scale.length)
            _add_heading(scene, heading, box, style)
        frames.append(frame := Frame(box, panel.scale, spots, horizontal=False, mirrored=panel.right))
        add_value_axis(scene, frame, style, minor=is_finely_ruled(chart), colour=panel.colour)
        if not panel.overlaid:
            add_grid(scene, frame, style, minor=is_finely_ruled(chart) and not shared_grid)
            add_spines(scene, frame, style)

    for name, side in zip(names, sides, strict=True):
        if side:
            boxes = [frame.box for frame in frames if frame.mirrored == side[0].right]
            _add_shared_name(scene, name, side[0], (boxes[0].top + boxes[-1].bottom) / 2, style, swatch)
    labels = column_labels(chart.categories, frames[-1].slot, style, may_turn=may_turn)
    add_categories(scene, frames[-1], labels, style)
    add_bottom_name(scene, chart.key_name, frames[-1].box, max(label.height for label in labels), style)
    return scene, frames


def lying_plots(
    chart: Chart, style: ChartStyle, panels: Sequence[Panel], slot: float, swatch: Swatch | None, *, columns: int = 1
) -> tuple[Scene, list[Frame]]:
    """Put panels in rows of so many columns, beside categories that are at least `slot` pixels apart."""
    count, rows = len(chart.categories), math.ceil(len(panels) / columns)
    labels = row_labels(chart.categories, style)
    slot = max(math.ceil(slot), *(label.height + 12 for label in labels))
    height = max(slot * count, min(style.plot_height // rows, 80 * count))
    name = side_name(chart.key_name, height, style)
    overhang = max(tick_width(panel.scale, style) for panel in panels) // 2
    left = max(side_width(name, max(label.width for label in labels)), MARGIN + overhang)
    gap = max(2 * overhang + 16, 36)
    taken = left + (columns - 1) * gap + overhang + MARGIN
    scene = _begin(chart, style, taken + columns * max(panel.scale.length for panel in panels), swatch)
    length = (scene.width - taken) // columns

    frames: list[Frame] = []
    for first in range(0, len(panels), columns):
        row = panels[first : first + columns]
        headings = [_heading(panel, length, style) for panel in row]
        top = scene.height + _heading_room(headings)
        for column, (panel, heading) in enumerate(zip(row, headings, strict=True)):
            x = left + column * (length + gap)
            box = Rect(x, top, x + length, top + height)
            frames.append(frame := Frame(box, panel.scale.fitted(length), even_places(count), horizontal=True))
            _add_heading(scene, heading, box, style)
            add_frame(scene, chart, frame, style)
            if columns > 1 and not chart.show_values:  # these lead the eye from a name to the far panels
                scene.grid[:0] = [Stroke(frame.guide(index), style.theme.grid, 1, (2, 3)) for index in range(count)]
            add_categories(scene, frame, labels if column == 0 else [typeset("", style.font)] * count, style)
            add_bottom_name(scene, panel.name, box, style.size - 3, style)
        add_side_name(scene, name, top + height / 2, style.theme.ink)
    return scene, frames


def add_frame(scene: Scene, chart: Chart, frame: Frame, style: ChartStyle) -> None:
    """Draw the values' axis, the gridlines and the spines."""
    add_value_axis(scene, frame, style, minor=is_finely_ruled(chart))
    add_grid(scene, frame, style, minor=is_finely_ruled(chart))
    add_spines(scene, frame, style)


def is_finely_ruled(chart: Chart) -> bool:
    """Minor ticks let values be read off an axis, and show that one is logarithmic."""
    return chart.log or not chart.show_values


def _begin(chart: Chart, style: ChartStyle, width: float, swatch: Swatch | None) -> Scene:
    scene = titled_scene(chart, style, width)
    if swatch and len(chart.series) > 1:
        add_legend(scene, chart, style, swatch)
    return scene


def _heading(panel: Panel, width: float, style: ChartStyle) -> Block:
    return typeset(panel.heading, style.family.font(style.size, bold=True), width, START)


def _heading_room(headings: Sequence[Block]) -> int:
    height = max(heading.height for heading in headings)
    return height and height + _HEADING_GAP


def _add_heading(scene: Scene, heading: Block, box: Rect, style: ChartStyle) -> None:
    scene.texts.append(heading.at((box.left, box.top - _HEADING_GAP), START, END, "legend", style.theme.ink))


def _shared_name(side: Sequence[Panel], style: ChartStyle) -> Block:
    if not side:
        return side_name("", 0, style)
    height = sum(panel.scale.length for panel in side) - _SAMPLE_PITCH * len(side[0].samples)
    return side_name(side[0].name, height, style)


def _add_shared_name(
    scene: Scene, name: Block, panel: Panel, middle: float, style: ChartStyle, swatch: Swatch | None
) -> None:
    middle -= _SAMPLE_PITCH * len(panel.samples) / 2
    add_side_name(scene, name, middle, panel.colour or style.theme.ink, right=panel.right)
    box = scene.texts[-1].box
    if swatch:
        for row, number in enumerate(panel.samples, 1):
            scene.swatches += swatch(number, ((box.left + box.right) / 2, box.bottom + row * _SAMPLE_PITCH))
