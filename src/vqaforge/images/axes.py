"""The plot's frame: axes, gridlines, and the labels along them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from vqaforge.images.chart import Chart
from vqaforge.images.geometry import Box, Point
from vqaforge.images.header import MARGIN
from vqaforge.images.scale import Scale
from vqaforge.images.scene import Crowded, Scene, Stroke
from vqaforge.images.style import Style
from vqaforge.images.text import END, MIDDLE, START, Block, measure, typeset, wrap

TICK = 5
LABEL_GAP = 11  # from an axis to its labels
_NAME_GAP = 18  # from those labels to the axis's name


@dataclass(frozen=True)
class Frame:
    """Where categories and values fall on the canvas."""

    box: Box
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


def add_side_name(scene: Scene, name: str, height: float, style: Style) -> int:
    """Write the name of the left axis, and return where the room to its right begins."""
    block = typeset(name, style.axis_font, height).turned()
    scene.texts.append(block.at((MARGIN, scene.height + height / 2), START, MIDDLE, "axis", style.theme.ink))
    return MARGIN + block.width + (_NAME_GAP if block.width else 0)


def add_foot(scene: Scene, name: str, frame: Frame, label_height: int, style: Style) -> None:
    """Write the name of the bottom axis under its labels, and end the canvas there."""
    box = frame.box
    block = typeset(name, style.axis_font, box.right - box.left)
    top = round(box.bottom) + LABEL_GAP + label_height + (_NAME_GAP + 2 if block.height else 0)
    scene.texts.append(block.at(((box.left + box.right) / 2, top), MIDDLE, START, "axis", style.theme.ink))
    scene.height = top + block.height + MARGIN


def tick_width(scale: Scale, style: Style) -> int:
    return round(max(measure(label, style.font) for _, label in scale.ticks))


def add_value_axis(scene: Scene, frame: Frame, style: Style) -> None:
    """Tick numbers, gridlines and spines."""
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


def add_categories(scene: Scene, frame: Frame, labels: Sequence[Block], style: Style) -> None:
    """A tick and a label for each category."""
    theme, box = style.theme, frame.box
    for index, label in enumerate(labels):
        x, y = frame.point(index, 0)
        if frame.horizontal:
            scene.axes.append(Stroke(((box.left, y), (box.left - TICK, y)), theme.axis))
            scene.texts.append(label.at((box.left - LABEL_GAP, y), END, MIDDLE, "category", theme.ink))
        else:
            scene.axes.append(Stroke(((x, box.bottom), (x, box.bottom + TICK)), theme.axis))
            scene.texts.append(label.at((x, box.bottom + LABEL_GAP), MIDDLE, START, "category", theme.ink))


def level_labels(chart: Chart, slot: float, style: Style) -> list[Block]:
    """The categories written level, each within its slot."""
    width = slot - 10
    for category in chart.categories:
        lines = wrap(category, style.font, width)
        if len(lines) > 3 or any(measure(line, style.font) > width for line in lines):
            raise Crowded(f"{category!r} is wider than its slot")
    return [typeset(category, style.font, width) for category in chart.categories]
