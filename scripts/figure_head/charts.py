"""Made-up charts of the kinds that Wikipedia has."""

from __future__ import annotations

from typing import Any

import matplotlib.style
import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from figure_head.dice import RAMPS, Dice

_STYLES = ["default"] * 6 + ["classic", "ggplot", "bmh", "fivethirtyeight", "seaborn-v0_8", "seaborn-v0_8-whitegrid"]
_STYLES += ["grayscale", "Solarize_Light2", "dark_background"]


def chart(d: Dice) -> Image.Image:
    kinds = {_bars: 6, _lines: 6, _pie: 4, _scatter: 2, _areas: 2, _pyramid: 1.5, _timeline: 2, _climate: 1}
    [draw] = d.choices(*zip(*(kinds | {_curves: 1.5, _statistics: 2, _radar: 0.4, _seats: 0.8}).items(), strict=True))
    fonts = {"font.size": d.uniform(6, 13), "font.family": d.choice(["DejaVu Sans"] * 3 + ["STIXGeneral"])}
    with matplotlib.style.context([d.choice(_STYLES), fonts]):
        width, round_ = d.uniform(4.5, 8), draw in (_pie, _radar, _seats)
        figure = Figure((width, width * d.uniform(0.4, 1.1)), dpi=80, layout="constrained")
        if d.chance(0.1):
            figure.set_facecolor(np.divide(d.colour(pale=True), 255).tolist())
        panels = d.choice([(1, 2), (2, 1), (2, 2), (2, 3)]) if d.chance(0.08) else (1, 1)
        for axes in figure.subplots(*panels, squeeze=False, subplot_kw={"polar": draw is _radar}).flat:
            axes.set_prop_cycle(color=(np.array(d.palette(10)) / 255).tolist())
            draw(d, axes)
            _dress(d, axes, round_, panels == (1, 1))
        canvas = FigureCanvasAgg(figure)
        canvas.draw()
    image = Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")
    ink = Image.fromarray((np.asarray(image) != image.getpixel((0, 0))).any(2)).getbbox()
    return image.crop(ink) if round_ and d.chance(0.7) else image


def _dress(d: Dice, axes: Any, round_: bool, alone: bool) -> None:
    if d.chance(0.55):
        axes.set_title(
            d.words(5 if alone else 2), loc=d.choice(["center", "left"]), weight=d.choice(["bold", "normal"])
        )
    if alone and axes.get_legend_handles_labels()[0] and d.chance(0.55):
        outside = {"loc": "center left", "bbox_to_anchor": (1, 0.5)}
        axes.legend(frameon=d.chance(0.5), **(outside if round_ or d.chance(0.5) else {"loc": "upper left"}))
    if not round_:
        axes.set_axisbelow(True)
        axes.grid(d.chance(0.55), axis=d.choice(["y", "both"]))
        axes.spines[["top", "right"]].set_visible(d.chance(0.5))
        if d.chance(0.4):
            axes.set(xlabel=d.words(2), ylabel=d.words(2))


def _walk(d: Dice, count: int) -> Any:
    steps = d.np.normal(d.uniform(-0.5, 1), 1, count).cumsum()
    return steps - steps.min() + d.uniform(0.5, 8)


def _bars(d: Dice, axes: Any) -> None:
    count, series, stacked, flat = (
        d.choice([3, 4, 5, 7, 10, 15, 30, 60]),
        d.choice([1, 1, 2, 3, 5]),
        *d.choices([0, 1], k=2),
    )
    stacked, width, base = stacked or count > 15, d.uniform(0.45, 1), np.zeros(count)
    rows = np.array([_walk(d, count) if d.chance(0.5) else d.np.gamma(2, 9, count) for _ in range(series)])
    rows = rows / rows.sum(0) * 100 if series > 1 and d.chance(0.4) else np.sort(rows) if d.chance(0.3) else rows
    rows -= rows.mean() if series == 1 and d.chance(0.15) else 0
    for at, values in enumerate(rows):
        step = width if stacked else width / series
        colours = np.array(d.palette(count)) / 255 if series == 1 and d.chance(0.3) else None
        places = np.arange(count) + (0 if stacked else at * step)
        bars = (axes.barh if flat else axes.bar)(places, values, step, base, label=d.words(), color=colours)
        base = base + values * stacked
        if count < 16 and d.chance(0.4):
            axes.bar_label(bars, fmt="%.0f", label_type="center" if stacked and series > 1 else "edge")
    if count < 16:
        names = [d.words() for _ in range(count)]
        (axes.set_yticks if flat else axes.set_xticks)(range(count), names, rotation=0 if flat or count < 6 else 45)


def _lines(d: Dice, axes: Any) -> None:
    count, marker, width = d.choice([4, 6, 12, 25, 60, 300]), d.choice(["", "", "o", "s", "."]), d.uniform(0.7, 3)
    line, scale = axes.step if d.chance(0.1) else axes.plot, 10 ** d.randint(0, 4)
    for _ in range(d.choice([1, 1, 1, 2, 3, 5, 9])):
        line(np.arange(count) + 1950, _walk(d, count) * scale, marker=marker * (count < 99), lw=width, label=d.words())


def _pie(d: Dice, axes: Any) -> None:
    shares = np.sort(d.np.gamma(1, 1, d.choice([2, 3, 4, 5, 6, 8, 12])))[::-1] + 0.03
    edge = {"edgecolor": d.choice(["white", "black", "none"]), "width": d.choice([1, 1, 1, 0.45])}
    axes.pie(
        shares,
        labels=[d.words() for _ in shares],
        labeldistance=d.choice([None, None, 1.1]),
        autopct=d.choice([None, "%.0f%%", "%.1f%%"]),
        startangle=d.choice([0, 90]),
        explode=[d.choice([0, 0, 0, 0.07])] * len(shares),
        shadow=d.chance(0.1),
        wedgeprops=edge,
    )
    axes.set_aspect(0.55 if d.chance(0.15) else 1)


def _scatter(d: Dice, axes: Any) -> None:
    count, trend, size = d.choice([12, 40, 150, 400]), d.chance(0.5), d.uniform(3, 30)
    for _ in range(d.randint(1, 6)):
        x, line = np.sort(d.np.uniform(0, 100, count)), np.polyval(d.np.normal(0, 9, 5), np.linspace(-1, 1, count))
        sizes = d.np.gamma(1, 120, count) if count < 50 and d.chance(0.3) else size
        axes.scatter(x, line + d.np.normal(0, 1.5 if trend else 6, count), sizes, alpha=0.6, label=d.words())
        if trend:
            axes.plot(x, line)


def _areas(d: Dice, axes: Any) -> None:
    count = d.choice([10, 30, 120])
    rows = np.array([_walk(d, count) for _ in range(d.choice([1, 1, 2, 4, 8]))])
    rows = rows / rows.sum(0) if len(rows) > 1 and d.chance(0.3) else rows
    axes.stackplot(np.arange(count) + 1900, rows, labels=[d.words() for _ in rows])
    axes.margins(0)


def _pyramid(d: Dice, axes: Any) -> None:
    count = d.choice([18, 21, 100])
    people = _walk(d, count) * np.linspace(1, 0, count) ** d.uniform(0.4, 1.5)
    for side in (-1, 1):
        axes.barh(range(count), side * people * d.np.normal(1, 0.03, count), 1 if count > 50 else 0.85, label=d.words())


def _timeline(d: Dice, axes: Any) -> None:
    count, height, colours = d.randint(5, 24), d.uniform(0.4, 0.9), np.array(d.palette(6)) / 255
    for row, start in enumerate(np.sort(d.np.uniform(1960, 2015, count))):
        for _ in range(d.randint(1, 3)):
            axes.barh(-row, span := d.uniform(2, 25), height, start, color=colours[d.randrange(6)])
            start += span + d.choice([0, 3])
    if d.chance(0.5):
        axes.vlines(d.np.uniform(1960, 2030, 12), -count, 1, color="black", lw=1)
    axes.set_yticks(-np.arange(count), [d.words(2) for _ in range(count)])


def _climate(d: Dice, axes: Any) -> None:
    axes.bar(range(12), d.np.gamma(5, 12, 12), label=d.words())
    axes.set_xticks(range(12), list("JFMAMJJASOND"))
    axes.twinx().plot(
        np.sin(np.linspace(0, np.pi, 12))[:, None] * [20, 24] + [0, 6], color="red", marker=d.choice(" o")
    )


def _curves(d: Dice, axes: Any) -> None:
    x, shape = np.linspace(0.01, 5, 200), d.randrange(4)
    for k in d.np.uniform(0.5, 3, d.randint(1, 5)):
        axes.plot(
            x, [np.exp(-((x - k) ** 2) * k), x**k * np.exp(-x), np.tanh(k * x), np.sin(k * x)][shape], label=d.words()
        )


def _statistics(d: Dice, axes: Any) -> None:
    groups = [d.np.gamma(d.uniform(2, 9), 2, 200) for _ in range(d.randint(3, 9))]
    match d.randrange(5):
        case 0:
            axes.boxplot(groups, patch_artist=d.chance(0.6))
        case 1:
            axes.errorbar(range(len(groups)), [g.mean() for g in groups], [g.std() for g in groups], fmt="o", capsize=3)
        case 2:
            cells = d.np.normal(size=(d.randint(6, 20), d.randint(8, 30))).cumsum(1)
            axes.figure.colorbar(axes.imshow(cells, cmap=d.choice(RAMPS), aspect="auto"))
        case _:
            axes.hist(groups[0], d.randint(8, 40), edgecolor=d.choice(["none", "black", "white"]))


def _radar(d: Dice, axes: Any) -> None:
    angles = np.linspace(0, 2 * np.pi, d.randint(5, 12), endpoint=False)
    for _ in range(d.randint(1, 3)):
        axes.fill(angles, d.np.uniform(2, 10, len(angles)), alpha=0.5, label=d.words())
    axes.set_xticks(angles, [d.words() for _ in angles])


def _seats(d: Dice, axes: Any) -> None:
    rows = d.randint(3, 11)
    radii = np.linspace(0.45, 1, rows)
    seats = np.array(sorted((a, r) for r in radii for a in np.linspace(0, np.pi, round(r * rows * 5))))
    for party in np.split(seats, np.sort(d.np.integers(0, len(seats), d.randint(2, 7)))):
        axes.scatter(
            party[:, 1] * np.cos(party[:, 0]), party[:, 1] * np.sin(party[:, 0]), 3000 / rows**2, label=d.words()
        )
    axes.set_aspect(1)
    axes.axis("off")
