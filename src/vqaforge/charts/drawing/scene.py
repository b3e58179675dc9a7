"""A chart after layout, as plain shapes and texts at pixel positions, with its title, legend and note."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from vqaforge.charts.drawing.chart import Chart
from vqaforge.charts.drawing.style import ChartStyle, MarkerShape, ink_on
from vqaforge.core.geometry import Point, Rect, on_circle
from vqaforge.imaging.typeset import MIDDLE, START, Block, PlacedText, TextRole, typeset

MARGIN = 26
_SWATCH = 34  # the room for a legend's sample, with the gap after it
_ENTRY_GAP = 26


class Crowded(Exception):
    """Raised when a layout has no room for the chart, although another layout may."""


@dataclass(frozen=True)
class Bar:
    box: Rect
    colour: str
    fill: str | None = None  # leaves only the outline in the bar's colour


@dataclass(frozen=True)
class Stroke:
    points: tuple[Point, ...]
    colour: str
    width: float = 1
    dashes: tuple[float, ...] = ()

    @property
    def box(self) -> Rect:
        return bounds(self.points).grown(self.width / 2)


@dataclass(frozen=True)
class Marker:
    centre: Point
    radius: float
    shape: MarkerShape
    colour: str
    fill: str | None  # None lets what lies beneath show through

    @property
    def box(self) -> Rect:
        return Rect(*self.centre, *self.centre).grown(self.radius + 1)


@dataclass(frozen=True)
class Slice:
    centre: Point
    radius: float
    start: float  # degrees clockwise from twelve o'clock
    end: float
    colour: str
    hole: float = 0  # a donut's inner radius

    @property
    def outline(self) -> list[Point]:
        steps = math.ceil(self.end - self.start)
        angles = [self.start + (self.end - self.start) * n / steps for n in range(steps + 1)]
        rim = [on_circle(self.centre, self.radius, angle) for angle in angles]
        inner = [on_circle(self.centre, self.hole, angle) for angle in reversed(angles)] if self.hole else [self.centre]
        return [inner[-1], *rim, *inner]

    @property
    def box(self) -> Rect:
        return bounds(self.outline)


@dataclass(frozen=True)
class Area:
    outline: tuple[Point, ...]
    colour: str

    @property
    def box(self) -> Rect:
        return bounds(self.outline)


Shape = Bar | Stroke | Marker | Slice | Area
Swatch = Callable[[int, Point], list[Shape]]  # a sample of the series with that number, centred on the point


def bounds(points: Sequence[Point]) -> Rect:
    xs, ys = zip(*points, strict=True)
    return Rect(min(xs), min(ys), max(xs), max(ys))


@dataclass
class Scene:
    """A laid-out chart. Its width is chosen first, and its height grows as parts are added from the top down."""

    width: int
    background: str
    height: int = 0
    grid: list[Stroke] = field(default_factory=list)  # under the marks
    marks: list[Shape] = field(default_factory=list)  # the data
    axes: list[Stroke | Bar] = field(default_factory=list)  # spines, ticks, leaders and the colour bar
    swatches: list[Shape] = field(default_factory=list)  # the legend's samples
    texts: list[PlacedText] = field(default_factory=list)  # on the background
    inlays: list[PlacedText] = field(default_factory=list)  # values printed on their marks
    shaded: bool = False  # colours stand for values, so none may be rounded to a palette
    boxes: dict[tuple[int, int], Rect] = field(default_factory=dict)  # by series and category

    def locate(self, number: int, index: int, box: Rect) -> None:
        """Record that the box shows a part of one series' value in one category."""
        known = self.boxes.get((number, index), box)
        self.boxes[number, index] = bounds([known[:2], known[2:], box[:2], box[2:]])

    def inlay(self, block: Block, room: Rect, fill: str) -> None:
        """Print a value in the middle of a mark of that colour."""
        middle = (room.left + room.right) / 2, (room.top + room.bottom) / 2
        text = block.at(middle, MIDDLE, MIDDLE, "value", ink_on(fill))
        if not room.contains(text.box):
            raise Crowded(f"the value {block.content!r} is larger than its mark")
        self.inlays.append(text)


def titled_scene(chart: Chart, style: ChartStyle, width: float = 0) -> Scene:
    """Begin a canvas of the style's width, or of the given one if that is more."""
    scene = Scene(max(style.width, math.ceil(width)), style.theme.background, height=MARGIN)
    font = style.family.font(style.size + (6 if len(chart.title) < 70 else 4), bold=True)
    add_heading(scene, typeset(chart.title, font, scene.width - 2 * MARGIN - 8, style.align), "title", style)
    return scene


def add_heading(scene: Scene, block: Block, role: TextRole, style: ChartStyle) -> None:
    x = MARGIN + style.align * (scene.width - 2 * MARGIN)
    scene.texts.append(block.at((x, scene.height), style.align, START, role, style.theme.ink))
    scene.height += block.height + 24


def add_legend(scene: Scene, chart: Chart, style: ChartStyle, swatch: Swatch) -> None:
    """Name the series in a band of their own: in one row if they fit, else one under another."""
    room = scene.width - 2 * MARGIN
    names = [typeset(series.name, style.font, room - _SWATCH - 8, START) for series in chart.series]
    widths = [_SWATCH + name.width for name in names]
    in_a_row = sum(widths) + _ENTRY_GAP * (len(names) - 1)
    stacked = in_a_row > room
    x = MARGIN + style.align * (room - (max(widths) if stacked else in_a_row))
    top = scene.height
    for index, name in enumerate(names):
        y = top + name.height / 2
        scene.swatches += swatch(index, (x + 13, y))
        scene.texts.append(name.at((x + _SWATCH, y), START, MIDDLE, "legend", style.theme.ink))
        scene.height = top + name.height + 24
        if stacked:
            top += name.height + 12
        else:
            x += widths[index] + _ENTRY_GAP


def add_note(scene: Scene, note: str, style: ChartStyle) -> None:
    block = typeset(note, style.family.font(13), scene.width - 2 * MARGIN - 8, START)
    if block.height:
        scene.texts.append(block.at((MARGIN, scene.height - 4), START, START, "axis", style.theme.axis))
        scene.height += block.height + 16
