"""A plot's frame: axes, gridlines, and the labels along them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from vqaforge.charts.drawing.chart import Chart
from vqaforge.charts.drawing.plan import least_gap
from vqaforge.charts.drawing.scales import Scale
from vqaforge.charts.drawing.scene import MARGIN, Crowded, Scene, Stroke
from vqaforge.charts.drawing.style import ChartStyle, blend
from vqaforge.core.geometry import Point, Rect
from vqaforge.imaging.glyphs import measure
from vqaforge.imaging.typeset import END, MIDDLE, START, Block, typeset, wrap

TICK = 5
LABEL_GAP = 11  # from an axis to its labels
NAME_GAP = 18  # from those labels to the axis's name
_MINOR_TICK = 3


@dataclass(frozen=True)
class Frame:
    box: Rect
    scale: Scale
    places: tuple[float, ...]  # of the categories, as shares of their axis
    horizontal: bool  # whether values run across
    mirrored: bool = False  # values run leftwards, or else are numbered on the right

    @property
    def breadth(self) -> float:
        """The length of the categories' axis."""
        return self.box.bottom - self.box.top if self.horizontal else self.box.right - self.box.left

    @property
    def slot(self) -> float:
        return least_gap(self.places) * self.breadth

    def point(self, index: int, value: float, shift: float = 0) -> Point:
        """The place of a value in a category's slot, `shift` pixels on from the slot's middle."""
        return self.at(self.places[index] * self.breadth + shift, self.scale.offset(value))

    def at(self, along: float, offset: float) -> Point:
        """The place that lies so many pixels along the categories' axis, and so many along the values'."""
        if self.horizontal:
            return self.box.right - offset if self.mirrored else self.box.left + offset, self.box.top + along
        return self.box.left + along, self.box.bottom - offset

    def rule(self, value: float) -> tuple[Point, Point]:
        """The line right across the plot at a value."""
        offset = self.scale.offset(value)
        return self.at(0, offset), self.at(self.breadth, offset)

    def guide(self, index: int) -> tuple[Point, Point]:
        """The line from a category's label through its marks."""
        along = self.places[index] * self.breadth
        return self.at(along, 0), self.at(along, self.scale.length)


def value_name(chart: Chart) -> str:
    """The name of the axis that all series share."""
    return (chart.series[0].name if len(chart.series) == 1 else "") or chart.value_name


def side_name(name: str, height: float, style: ChartStyle) -> Block:
    return typeset(name, style.axis_font, height).turned()


def side_width(name: Block, label_width: float) -> int:
    """The room from the canvas's edge to a plot with that name and such labels beside it."""
    return round(MARGIN + name.width + (NAME_GAP if name.width else 0) + label_width + LABEL_GAP)


def add_side_name(scene: Scene, name: Block, middle: float, colour: str, *, right: bool = False) -> None:
    x, align = (scene.width - MARGIN, END) if right else (MARGIN, START)
    scene.texts.append(name.at((x, middle), align, MIDDLE, "axis", colour))


def add_bottom_name(scene: Scene, name: str, box: Rect, label_height: int, style: ChartStyle) -> None:
    """Write the name of the bottom axis under its labels, and end the canvas there."""
    block = typeset(name, style.axis_font, max(box.right - box.left, 300))
    top = round(box.bottom) + LABEL_GAP + label_height + (NAME_GAP + 2 if block.height else 0)
    scene.texts.append(block.at(((box.left + box.right) / 2, top), MIDDLE, START, "axis", style.theme.ink))
    scene.height = top + block.height + MARGIN


def tick_width(scale: Scale, style: ChartStyle) -> int:
    return round(max(measure(tick.label, style.font) for tick in scale.ticks))


def add_value_axis(scene: Scene, frame: Frame, style: ChartStyle, *, minor: bool, colour: str = "") -> None:
    """Number the values' axis and put ticks on it, with `minor` ones between."""
    scale, ink = frame.scale, colour or style.theme.ink
    if frame.horizontal:
        edge, outwards, align, gap = frame.breadth, 1, (MIDDLE, START), tick_width(scale, style) + 16
    elif frame.mirrored:
        edge, outwards, align, gap = frame.breadth, 1, (START, MIDDLE), style.font.size + 6
    else:
        edge, outwards, align, gap = 0, -1, (END, MIDDLE), style.font.size + 6
    for tick in scale.numbered(gap):
        anchor = frame.at(edge + outwards * LABEL_GAP, scale.offset(tick.value))
        scene.texts.append(typeset(tick.label, style.font).at(anchor, *align, "tick", ink))
    if style.spines > 1:
        sizes = [(tick.value, TICK) for tick in scale.ticks] + [(value, _MINOR_TICK) for value in scale.minor if minor]
        for value, size in sizes:
            offset = scale.offset(value)
            ends = frame.at(edge, offset), frame.at(edge + outwards * size, offset)
            scene.axes.append(Stroke(ends, style.theme.axis))
        scene.axes.append(Stroke((frame.at(edge, 0), frame.at(edge, scale.length)), style.theme.axis))


def add_grid(scene: Scene, frame: Frame, style: ChartStyle, *, minor: bool) -> None:
    """Rule the plot at its ticks. With `minor` gridlines between them, those are drawn darker to stand out."""
    theme, scale = style.theme, frame.scale
    if minor:
        faint, strong = blend(theme.grid, theme.background, 0.4), blend(theme.grid, theme.axis, 0.2)
        scene.grid[:0] = [Stroke(frame.rule(value), faint) for value in scale.ruled_minor]
        scene.grid += [Stroke(frame.rule(tick.value), strong) for tick in scale.ticks]
    elif style.grid or style.spines == 1:
        scene.grid += [Stroke(frame.rule(tick.value), theme.grid, dashes=style.grid_dashes) for tick in scale.ticks]


def add_spines(scene: Scene, frame: Frame, style: ChartStyle) -> None:
    """Draw the categories' axis, or the whole frame if the style has one."""
    left, top, right, bottom = frame.box
    full = ((left, top), (right, top), (right, bottom), (left, bottom), (left, top))
    scene.axes.append(
        Stroke(full if style.spines == 4 else (frame.at(0, 0), frame.at(frame.breadth, 0)), style.theme.axis)
    )


def add_categories(scene: Scene, frame: Frame, labels: Sequence[Block], style: ChartStyle) -> None:
    align = (END, MIDDLE) if frame.horizontal else (MIDDLE, START)
    for place, label in zip(frame.places, labels, strict=True):
        along = place * frame.breadth
        scene.axes.append(Stroke((frame.at(along, 0), frame.at(along, -TICK)), style.theme.axis))
        scene.texts.append(label.at(frame.at(along, -LABEL_GAP), *align, "category", style.theme.ink))


def row_labels(names: Sequence[str], style: ChartStyle, align: float = END) -> list[Block]:
    # Wrapping makes every row taller, which only a short chart can afford.
    return [typeset(name, style.font, 250 if len(names) <= 12 else 440, align) for name in names]


def column_labels(names: Sequence[str], slot: float, style: ChartStyle, *, may_turn: bool) -> list[Block]:
    """Set the names side by side, each within its slot: flat if they fit, else reading upwards."""
    width = slot - 10
    wrapped = (wrap(name, style.font, width) for name in names)
    if all(len(lines) <= 3 and all(measure(line, style.font) <= width for line in lines) for lines in wrapped):
        return [typeset(name, style.font, width) for name in names]
    if not may_turn:
        raise Crowded("a category is wider than its slot")
    length = 240 if slot > 4 * style.font.size else 480
    return [typeset(name, style.font, length, END).turned() for name in names]
