"""A chart after layout, as plain shapes and texts at pixel positions, and the title and legend that begin it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field

from vqaforge.charts.drawing.chart import Chart
from vqaforge.charts.drawing.style import ChartStyle, MarkerShape
from vqaforge.core.geometry import Point, Rect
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


@dataclass(frozen=True)
class Stroke:
    points: tuple[Point, ...]
    colour: str
    width: float = 1
    dashes: tuple[float, ...] = ()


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


Shape = Bar | Stroke | Marker | Slice


@dataclass
class Scene:
    """A laid-out chart. Its width is chosen first, and its height grows as parts are added from the top down."""

    width: int
    background: str
    height: int = 0
    grid: list[Stroke] = field(default_factory=list)  # under the marks
    marks: list[Shape] = field(default_factory=list)  # the data
    axes: list[Stroke] = field(default_factory=list)  # spines, ticks and leaders
    swatches: list[Shape] = field(default_factory=list)  # the legend's samples
    texts: list[PlacedText] = field(default_factory=list)


def titled_scene(chart: Chart, style: ChartStyle) -> Scene:
    scene = Scene(style.width, style.theme.background, height=MARGIN)
    font = style.family.font(style.size + (6 if len(chart.title) < 70 else 4), bold=True)
    add_heading(scene, typeset(chart.title, font, style.width - 2 * MARGIN - 8, style.align), "title", style)
    return scene


def add_heading(scene: Scene, block: Block, role: TextRole, style: ChartStyle) -> None:
    x = MARGIN + style.align * (scene.width - 2 * MARGIN)
    scene.texts.append(block.at((x, scene.height), style.align, START, role, style.theme.ink))
    scene.height += block.height + 24


def add_legend(scene: Scene, chart: Chart, style: ChartStyle, swatch: Callable[[int, Point], list[Shape]]) -> None:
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
