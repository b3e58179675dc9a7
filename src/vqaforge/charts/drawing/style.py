"""The look of a chart, drawn from its seed."""

from __future__ import annotations

import random
from dataclasses import dataclass
from typing import Literal

from vqaforge.charts.drawing.chart import Chart
from vqaforge.charts.drawing.text import characters
from vqaforge.imaging.fonts import MONO, SANS, SERIF, TIMES, Family, Font, alphabet
from vqaforge.imaging.typeset import MIDDLE, START

Palette = tuple[str, ...]

# Colours from the colour-blind-safe schemes of Okabe and Ito and of Paul Tol. The first three of each stand out
# from the background and serve for series; the rest only ever fill labelled slices.
_ON_LIGHT: tuple[Palette, ...] = (
    ("#0072b2", "#d55e00", "#009e73", "#e69f00", "#56b4e9", "#cc79a7", "#f0e442", "#999999"),
    ("#332288", "#cc6677", "#117733", "#ddcc77", "#88ccee", "#882255", "#44aa99", "#999933"),
    ("#4477aa", "#aa3377", "#228833", "#ccbb44", "#66ccee", "#ee6677", "#555555", "#bbbbbb"),
    ("#004488", "#997700", "#bb5566", "#6699cc", "#eecc66", "#994455", "#ee99aa", "#888888"),
    ("#0077bb", "#cc3311", "#009988", "#ee7733", "#33bbee", "#ee3377", "#555555", "#bbbbbb"),
)
_ON_DARK: tuple[Palette, ...] = (
    ("#56b4e9", "#e69f00", "#cc79a7", "#009e73", "#f0e442", "#0072b2", "#d55e00", "#bbbbbb"),
    ("#77aadd", "#ee8866", "#eedd88", "#44bb99", "#ffaabb", "#99ddff", "#aaaa00", "#dddddd"),
)
MarkerShape = Literal["circle", "square", "diamond", "triangle"]


@dataclass(frozen=True)
class Theme:
    background: str
    ink: str
    axis: str
    grid: str
    palettes: tuple[Palette, ...]


_WHITE = Theme("#ffffff", "#1a1a1a", "#555555", "#d6d6d6", _ON_LIGHT)
THEMES = (
    _WHITE,
    _WHITE,
    _WHITE,
    Theme("#f5f5f5", "#222222", "#555555", "#cdcdcd", _ON_LIGHT),
    Theme("#fdf6e9", "#2b2620", "#62594c", "#dacfba", _ON_LIGHT),
    Theme("#fff1e5", "#2a2522", "#66605c", "#dccbbd", _ON_LIGHT),
    Theme("#eef4f8", "#16242f", "#4b5d6b", "#c2cfd9", _ON_LIGHT),
    Theme("#1c1f24", "#f2f2f2", "#b0b5bd", "#464b54", _ON_DARK),
    Theme("#13233a", "#eef3fa", "#a9b8cc", "#3b4f6b", _ON_DARK),
)


@dataclass(frozen=True)
class ChartStyle:
    theme: Theme
    colours: Palette
    family: Family
    size: int  # of labels, in pixels
    width: int  # of the canvas
    plot_height: int
    align: float  # of the title and the legend
    horizontal: bool  # bars lie down even where they could stand
    bar_share: float  # how much of a category's slot its bars fill
    grid: bool
    grid_dashes: tuple[float, ...]
    spines: int  # 1: the categories' side, 2: and the values' side, 4: a full frame
    bold_axis_names: bool
    markers: tuple[MarkerShape, ...]
    line_width: float

    @property
    def font(self) -> Font:
        return self.family.font(self.size)

    @property
    def axis_font(self) -> Font:
        return self.family.font(self.size + 1, bold=self.bold_axis_names)


def choose_style(chart: Chart) -> ChartStyle:
    """The style for the chart's seed, in a family that has all of the chart's characters if there is one."""
    rng = random.Random(chart.seed)
    theme = rng.choice(THEMES)
    palette = rng.choice(theme.palettes)
    needed = characters(chart)
    families = [family for family in (SANS, SANS, SANS, SERIF, SERIF, TIMES, TIMES, MONO) if needed <= alphabet(family)]
    shapes: list[MarkerShape] = ["circle", "square", "diamond", "triangle"]
    return ChartStyle(
        theme=theme,
        colours=(*rng.sample(palette[:3], 3), *palette[3:]),
        family=rng.choice(families or [SANS]),
        size=rng.choice((14, 15, 16)),
        width=rng.randrange(780, 961, 20),
        plot_height=rng.randrange(340, 441, 20),
        align=rng.choice((START, MIDDLE)),
        horizontal=rng.random() < 0.3,
        bar_share=rng.uniform(0.62, 0.8),
        grid=rng.random() < 0.5 or not chart.show_values,
        grid_dashes=rng.choice(((), (), (5, 3))),
        spines=rng.choice((1, 2, 2, 4)),
        bold_axis_names=rng.random() < 0.4,
        markers=tuple(rng.sample(shapes, 3)),
        line_width=rng.choice((2.0, 2.5, 3.0)),
    )


def text_shade(colour: str, theme: Theme) -> str:
    """A series' colour, moved towards the ink far enough to be read as small text."""
    pairs = zip(bytes.fromhex(colour[1:]), bytes.fromhex(theme.ink[1:]), strict=True)
    return "#" + bytes(round(0.72 * own + 0.28 * ink) for own, ink in pairs).hex()
