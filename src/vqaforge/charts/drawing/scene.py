"""A chart after layout: plain shapes and texts at pixel positions, ready to be checked and painted."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal

from vqaforge.charts.drawing.geometry import Box, Point
from vqaforge.charts.drawing.text import PlacedText

MarkerShape = Literal["circle", "square", "diamond", "triangle"]


class Crowded(Exception):
    """This layout has no room for the chart. Another may."""


@dataclass(frozen=True)
class Bar:
    box: Box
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
    def box(self) -> Box:
        return Box(*self.centre, *self.centre).grown(self.radius + 1)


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
    """The width is chosen first; the height grows as the parts are laid out from the top down."""

    width: int
    background: str
    height: int = 0
    grid: list[Stroke] = field(default_factory=list)  # under the marks
    marks: list[Shape] = field(default_factory=list)  # the data
    axes: list[Stroke] = field(default_factory=list)  # spines, ticks and leaders
    swatches: list[Shape] = field(default_factory=list)  # the legend's samples
    texts: list[PlacedText] = field(default_factory=list)
