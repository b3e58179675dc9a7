"""The plot's frame: axes, gridlines, and the labels along them."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

from vqaforge.charts.drawing.chart import Chart, Series
from vqaforge.charts.drawing.scene import MARGIN, Crowded, Scene, Stroke
from vqaforge.charts.drawing.style import ChartStyle
from vqaforge.core.geometry import Point, Rect
from vqaforge.imaging.glyphs import measure
from vqaforge.imaging.typeset import END, MIDDLE, START, Block, typeset, wrap

TICK = 5
LABEL_GAP = 11  # from an axis to its labels
_NAME_GAP = 18  # from those labels to the axis's name


@dataclass(frozen=True)
class Scale:
    low: float
    high: float
    length: float  # in pixels
    ticks: tuple[tuple[float, str], ...]

    def offset(self, value: float) -> float:
        """Return a value's distance in pixels from the low end."""
        return (value - self.low) / (self.high - self.low) * self.length


def fit_scale(
    series: Sequence[Series], length: float, spacing: float, room: tuple[float, float], *, from_zero: bool
) -> Scale:
    """Fit an axis of that length, with ticks about `spacing` apart or more and `room` beyond the data's ends."""
    values = [value for one in series for value in one.values]
    whole = all(value == round(value) for value in values)
    least, most = _extent([*values, 0.0] if from_zero else values)
    free = length - sum(room)
    if free < length / 3:
        raise Crowded("the printed values leave no room for the marks")
    step = _round_step((most - least) / max(free / spacing, 2), whole)
    first, last = math.floor(least / step + 1e-9), math.ceil(most / step - 1e-9)

    # Each end reaches its last tick or leaves its room, whichever is further. This is the longest of the four
    # spans that those choices give.
    below, above = room[0] / length, room[1] / length
    span = max(
        (last - first) * step,
        (last * step - least) / (1 - below),
        (most - first * step) / (1 - above),
        (most - least) / (1 - below - above),
    )
    low = min(first * step, least - below * span)

    decimals = max(0, -math.floor(math.log10(step) + 1e-9))
    # Four digits are grouped only if the table groups them: they may be years.
    decimal, group = series[0].decimal, series[0].group
    grouped = max(-least, most) >= 10_000 or any(group in label for one in series for label in one.labels)
    spec = f"{',' if grouped else ''}.{decimals}f"
    marks = {ord("-"): "−", ord("."): decimal, ord(","): group}
    ticks = tuple((n * step, format(n * step, spec).translate(marks)) for n in range(first, last + 1))
    return Scale(low, low + span, length, ticks)


def _extent(values: Sequence[float]) -> tuple[float, float]:
    least, most = min(values), max(values)
    if least == most == 0:
        return 0, 1
    if most - least <= abs(most) * 1e-9:
        return least - abs(least) / 10, most + abs(most) / 10
    return least, most


def _round_step(smallest: float, whole: bool) -> float:
    power = 10.0 ** math.floor(math.log10(smallest))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= smallest)
    return max(step, 1) if whole else step


@dataclass(frozen=True)
class Frame:
    box: Rect
    scale: Scale
    count: int  # of categories
    horizontal: bool  # whether values run from left to right

    @property
    def slot(self) -> float:
        return (self.box.bottom - self.box.top if self.horizontal else self.box.right - self.box.left) / self.count

    def point(self, index: float, value: float, shift: float = 0) -> Point:
        """The place of a value in a category's slot, `shift` pixels on from the slot's middle."""
        along = (index + 0.5) * self.slot + shift
        if self.horizontal:
            return self.box.left + self.scale.offset(value), self.box.top + along
        return self.box.left + along, self.box.bottom - self.scale.offset(value)


def add_side_name(scene: Scene, name: str, height: float, style: ChartStyle) -> int:
    """Write the name of the left axis, and return where the room to its right begins."""
    block = typeset(name, style.axis_font, height).turned()
    scene.texts.append(block.at((MARGIN, scene.height + height / 2), START, MIDDLE, "axis", style.theme.ink))
    return MARGIN + block.width + (_NAME_GAP if block.width else 0)


def add_bottom_name(scene: Scene, name: str, frame: Frame, label_height: int, style: ChartStyle) -> None:
    """Write the name of the bottom axis under its labels, and end the canvas there."""
    box = frame.box
    block = typeset(name, style.axis_font, box.right - box.left)
    top = round(box.bottom) + LABEL_GAP + label_height + (_NAME_GAP + 2 if block.height else 0)
    scene.texts.append(block.at(((box.left + box.right) / 2, top), MIDDLE, START, "axis", style.theme.ink))
    scene.height = top + block.height + MARGIN


def tick_width(scale: Scale, style: ChartStyle) -> int:
    return round(max(measure(label, style.font) for _, label in scale.ticks))


def add_value_axis(scene: Scene, frame: Frame, style: ChartStyle) -> None:
    theme, (left, top, right, bottom) = style.theme, frame.box
    for value, label in frame.scale.ticks:
        x, y = frame.point(0, value)
        block = typeset(label, style.font)
        if frame.horizontal:
            line, tick = ((x, bottom), (x, top)), ((x, bottom), (x, bottom + TICK))
            scene.texts.append(block.at((x, bottom + LABEL_GAP), MIDDLE, START, "tick", theme.ink))
        else:
            line, tick = ((left, y), (right, y)), ((left, y), (left - TICK, y))
            scene.texts.append(block.at((left - LABEL_GAP, y), END, MIDDLE, "tick", theme.ink))
        if style.grid or style.spines == 1:
            scene.grid.append(Stroke(line, theme.grid, dashes=style.grid_dashes))
        if style.spines > 1:
            scene.axes.append(Stroke(tick, theme.axis))
    side, foot = ((left, top), (left, bottom)), ((left, bottom), (right, bottom))
    spines = [side, foot] if frame.horizontal else [foot, side]
    spines += [((left, top), (right, top)), ((right, top), (right, bottom))]
    scene.axes += [Stroke(spine, theme.axis) for spine in spines[: style.spines]]


def add_categories(scene: Scene, frame: Frame, labels: Sequence[Block], style: ChartStyle) -> None:
    theme, box = style.theme, frame.box
    for index, label in enumerate(labels):
        x, y = frame.point(index, 0)
        if frame.horizontal:
            scene.axes.append(Stroke(((box.left, y), (box.left - TICK, y)), theme.axis))
            scene.texts.append(label.at((box.left - LABEL_GAP, y), END, MIDDLE, "category", theme.ink))
        else:
            scene.axes.append(Stroke(((x, box.bottom), (x, box.bottom + TICK)), theme.axis))
            scene.texts.append(label.at((x, box.bottom + LABEL_GAP), MIDDLE, START, "category", theme.ink))


def horizontal_labels(chart: Chart, slot: float, style: ChartStyle) -> list[Block]:
    """Set the categories horizontally, each within its slot, or raise `Crowded`."""
    width = slot - 10
    for category in chart.categories:
        lines = wrap(category, style.font, width)
        if len(lines) > 3 or any(measure(line, style.font) > width for line in lines):
            raise Crowded(f"{category!r} is wider than its slot")
    return [typeset(category, style.font, width) for category in chart.categories]
