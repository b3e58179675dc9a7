"""The look of a chart, drawn from its seed."""

from __future__ import annotations

import random
from dataclasses import dataclass, replace
from typing import Literal, get_args

from vqaforge.charts.drawing.chart import Chart
from vqaforge.imaging.fonts import MONO, SANS, SERIF, TIMES, Family, Font, alphabet
from vqaforge.imaging.typeset import MIDDLE, START, visible

Palette = tuple[str, ...]

# The first five colours of each palette serve for series: they stand out from the background, and stay apart for
# readers who lack any one kind of cone. The rest only ever fill labelled slices.
_ON_LIGHT: tuple[Palette, ...] = (
    ("#3d8fd1", "#d55e00", "#12355b", "#808080", "#7a1f2b", "#e69f00", "#44aa99", "#cc79a7"),
    ("#332288", "#cc6677", "#3d8fd1", "#997700", "#661100", "#44aa99", "#ddcc77", "#888888"),
    ("#009988", "#882255", "#b8800a", "#8f6bd8", "#5b3a1a", "#88ccee", "#ee8866", "#888888"),
    ("#004488", "#997700", "#bb5566", "#3d8fd1", "#661100", "#eecc66", "#44aa99", "#888888"),
    ("#0077bb", "#cc3311", "#12355b", "#808080", "#661100", "#ee9944", "#009988", "#bb88cc"),
)
_ON_DARK: tuple[Palette, ...] = (
    ("#56b4e9", "#e69f00", "#e8566c", "#eeeeee", "#8f7bee", "#009e73", "#f0e442", "#999999"),
    ("#77aadd", "#ee8866", "#aaaa00", "#eeeeee", "#8f7bee", "#44bb99", "#ffaabb", "#999999"),
    ("#44bb99", "#eedd88", "#8f7bee", "#e8566c", "#e69f00", "#99ddff", "#ffaabb", "#999999"),
)
MarkerShape = Literal["circle", "square", "diamond", "triangle", "nabla"]
_COLOUR_MAPS = ("viridis", "YlGnBu", "magma_r", "YlOrRd")  # lightness runs one way along each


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
    colour_map: str

    @property
    def font(self) -> Font:
        return self.family.font(self.size)

    @property
    def axis_font(self) -> Font:
        return self.family.font(self.size + 1, bold=self.bold_axis_names)

    @property
    def roomy(self) -> ChartStyle:
        """The same look with the most room and the smallest type."""
        return replace(self, width=1100, plot_height=560, size=14)


def characters(chart: Chart) -> set[str]:
    return set(visible(" ".join(chart.texts)))


def choose_style(chart: Chart) -> ChartStyle:
    """The style for the chart's seed, in a family that has all of the chart's characters if there is one."""
    rng = random.Random(chart.seed)
    theme = rng.choice(THEMES)
    palette = rng.choice(theme.palettes)
    needed = characters(chart)
    families = [family for family in (SANS, SANS, SANS, SERIF, SERIF, TIMES, TIMES, MONO) if needed <= alphabet(family)]
    *shapes, last_shape = get_args(MarkerShape)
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
        spines=rng.choice((1 if chart.show_values else 2, 2, 2, 4)),
        bold_axis_names=rng.random() < 0.4,
        markers=(*rng.sample(shapes, 4), last_shape),
        line_width=rng.choice((2.0, 2.5, 3.0)),
        colour_map=rng.choice(_COLOUR_MAPS),
    )


def text_shade(colour: str, theme: Theme) -> str:
    """A series' colour, moved towards the ink far enough to be read as small text."""
    return blend(colour, theme.ink, 0.28)


def blend(colour: str, other: str, share: float) -> str:
    """Move a colour that share of the way to another."""
    pairs = zip(bytes.fromhex(colour[1:]), bytes.fromhex(other[1:]), strict=True)
    return "#" + bytes(round(own + share * (theirs - own)) for own, theirs in pairs).hex()


def ink_on(fill: str) -> str:
    """Black or white, to be read on the fill. On a mid-tone, where their contrasts are alike, white reads better."""
    red, green, blue = (((channel / 255 + 0.055) / 1.055) ** 2.4 for channel in bytes.fromhex(fill[1:]))
    return "#000000" if 0.2126 * red + 0.7152 * green + 0.0722 * blue > 0.205 else "#ffffff"
