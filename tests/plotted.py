"""Charts of made-up numbers, drawn as SVG by matplotlib, and the test of whether a reading of one is right."""

from __future__ import annotations

import io
from dataclasses import dataclass
from random import Random

import matplotlib.style
import numpy as np
from matplotlib.figure import Figure

KINDS = ("bar", "grouped", "stacked", "horizontal", "line", "lines", "area", "stacked-area", "pie")
_CATEGORIES = {
    "Harbour": ["Aldmoor", "Brill", "Castlewick", "Dunmere", "East Fell", "Foxley", "Great Orme", "Hythe", "Ilford"],
    "Crop": ["Wheat", "Barley", "Oats", "Rye", "Maize", "Sugar beet", "Flax", "Hops", "Peas"],
    "Month": ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep"],
    "Age": ["0-9", "10-19", "20-29", "30-39", "40-49", "50-59", "60-69", "70-79", "80+"],
}
_SERIES = (
    ["North", "South", "East", "West"],
    ["Coal", "Natural gas", "Wind", "Solar"],
    ["1990", "2000", "2010", "2020"],
)
_MEASURES = ("Output (tonnes)", "Visitors", "Rainfall (mm)", "Exports", "")
_TITLES = ("Survey of the Tarn valley", "Annual report, 2021", "Results by group", "")
_STYLES = (
    "default", "default", "default", "ggplot", "bmh", "classic", "dark_background", "fivethirtyeight",
    "Solarize_Light2", "seaborn-v0_8", "seaborn-v0_8-white", "seaborn-v0_8-whitegrid", "tableau-colorblind10",
)  # fmt: skip


@dataclass(frozen=True)
class Known:
    """What a chart is made from. Its style is drawn from `seed`."""

    kind: str
    seed: int
    title: str
    key_name: str
    value_name: str
    keys: list  # names, or numbers along a continuous axis
    series: dict[str, list[float]]
    horizontal: bool = False
    stacked: bool = False
    labelled: bool = False  # the values are printed on the marks

    @property
    def form(self):
        return (
            "pie" if self.kind == "pie" else "area" if "area" in self.kind else "line" if "line" in self.kind else "bar"
        )

    @property
    def continuous(self):
        return not isinstance(self.keys[0], str)


def known(seed, kind=None):
    random = Random(seed)
    kind = kind or KINDS[seed % len(KINDS)]
    key_name, names = random.choice(list(_CATEGORIES.items()))
    keys = names[: random.randint(3, 6 if kind == "pie" else 9)]
    if ("line" in kind or "area" in kind) and random.random() < 0.8:
        start, step = random.choice([(1950, 5), (2001, 1), (1871, 10), (0, 2), (1, 1)])
        steps = (
            sorted(random.sample(range(30), random.randint(5, 16))) if random.random() < 0.3 else range(5 + seed % 17)
        )
        key_name, keys = "Year" if start > 1000 else "Week", [start + step * at for at in steps]
    elif kind != "pie" and random.random() < 0.25:
        key_name, keys = "Year", [str(2011 + at) for at in range(len(keys))]
    several = kind in ("grouped", "stacked", "lines", "stacked-area") or (
        kind == "horizontal" and random.random() < 0.5
    )
    stacked = "stacked" in kind or (kind == "horizontal" and several and random.random() < 0.5)
    top = random.choice([1, 8, 40, 100, 750, 12_000, 3_000_000])
    least = -0.5 if kind in ("bar", "grouped", "line", "lines") and random.random() < 0.2 else 0.12
    digits = 2 if top < 10 else 1 if top < 100 else None
    series = {
        name: [round(top * random.uniform(least, 1), digits) for _ in keys]
        for name in random.choice(_SERIES)[: random.randint(2, 4) if several else 1]
    }
    labelled = kind in ("bar", "horizontal", "pie") and not several and random.random() < 0.35
    words = random.choice(_TITLES), key_name * (random.random() < 0.7), random.choice(_MEASURES)
    return Known(kind, seed, *words, keys, series, kind == "horizontal", stacked, labelled)


def fault(chart, read):
    """How a reading differs from the chart's numbers, or None. It must be within its own errors, and 1% of the axis."""
    columns, rows = read.table.columns[1:], read.table.rows
    if (len(rows), len(columns)) != (len(chart.keys), len(chart.series)):
        return f"{len(rows)} rows and {len(columns)} series, not {len(chart.keys)} and {len(chart.series)}"
    truth = np.array(list(chart.series.values()), float)
    if chart.form == "pie" and columns[0].type == "percent":
        truth = 100 * truth / truth.sum()
    span = np.ptp([0, *(truth.sum(axis=0) if chart.stacked else truth.ravel())])
    span = truth.sum() if chart.form == "pie" else span
    if chart.continuous:
        if any(abs(float(row[0].text) - key) > read.errors[0] for row, key in zip(rows, chart.keys, strict=True)):
            return f"the x values are {[row[0].text for row in rows]}"
    elif sorted(row[0].text for row in rows) != sorted(chart.keys):
        return f"the categories are {[row[0].text for row in rows]}"
    else:
        rows = sorted(rows, key=lambda row: chart.keys.index(row[0].text))
    names = [column.headers[-1] for column in columns] if len(columns) > 1 else list(chart.series)
    if sorted(names) != sorted(chart.series):
        return f"the series are {names}"
    for name, values in zip(chart.series, truth, strict=True):
        at = 1 + names.index(name)
        rounding = 0.5 if chart.form == "pie" and chart.labelled else 1e-9 * span
        for row, value in zip(rows, values, strict=True):
            if row[at].value is None or abs(row[at].value - value) > min(read.errors[at], span / 100) + rounding:
                return f"{name} at {row[0].text} is {row[at].value} ± {read.errors[at]}, not {value}"
    return None


def svg_of(figure):
    out = io.BytesIO()
    figure.savefig(out, format="svg", metadata={"Date": None})
    return out.getvalue()


def drawn(draw):
    """The SVG of what a function draws on matplotlib's default axes."""
    figure = Figure()
    draw(figure.subplots())
    return svg_of(figure)


def with_matplotlib(chart):
    random = Random(chart.seed)
    style = random.choice(_STYLES)
    fonts = {"svg.fonttype": random.choice(["path", "path", "none"]), "font.family": random.choice(["sans", "serif"])}
    with matplotlib.style.context([style, fonts]):
        figure = Figure(random.choice([(6.4, 4.8), (9, 5), (7, 7)]), layout="constrained")
        axes = figure.subplots()
        axes.set_title(chart.title)
        if chart.form == "pie":
            _pie(axes, chart, random)
            return svg_of(figure)
        (_bars if chart.form == "bar" else _lines)(axes, chart, random)
        names = (chart.key_name, chart.value_name)[:: -1 if chart.horizontal else 1]
        axes.set(xlabel=names[0], ylabel=names[1])
        if random.random() < 0.4:
            axes.grid(True, axis=random.choice(["both", "x" if chart.horizontal else "y"]))
        if random.random() < 0.3:
            axes.spines[["top", "right"]].set_visible(False)
        if not chart.continuous and not chart.horizontal:
            axes.tick_params("x", labelrotation=random.choice([0, 0, 45, 90]))
        if len(chart.series) > 1:
            outside = {"loc": "upper left", "bbox_to_anchor": (1.02, 1)}
            below = {"loc": "upper center", "bbox_to_anchor": (0.5, -0.25), "ncols": random.choice([2, 4])}
            axes.legend(**random.choice([{}, {}, below, outside, outside | {"frameon": False, "title": "Group"}]))
        return svg_of(figure)


def _bars(axes, chart, random):
    places, base = np.arange(len(chart.keys)), np.zeros(len(chart.keys))
    lanes = 1 if chart.stacked else len(chart.series)
    width, edge = random.choice([0.8, 0.6]) / lanes, random.choice([{}, {"edgecolor": "black"}, {"alpha": 0.7}])
    for at, (name, values) in enumerate(chart.series.items()):
        shift = 0 if chart.stacked else (at - (lanes - 1) / 2) * width
        draw = axes.barh if chart.horizontal else axes.bar
        bars = draw(places + shift, values, width, base, label=name, color=f"C{at}", **edge)
        base = base + values if chart.stacked else base
        if chart.labelled:
            axes.bar_label(bars, [str(value) for value in values])
    (axes.set_yticks if chart.horizontal else axes.set_xticks)(places, chart.keys)


def _lines(axes, chart, random):
    if chart.stacked:
        axes.stackplot(chart.keys, chart.series.values(), labels=list(chart.series), alpha=random.choice([1, 0.8]))
        return
    marked = random.random() < 0.5
    for at, (name, values) in enumerate(chart.series.items()):
        if chart.form == "area":
            axes.fill_between(chart.keys, values, alpha=0.4)
        if chart.form == "line" or marked:
            dashes = random.choice(["-", "-", "--", ":"])
            axes.plot(chart.keys, values, dashes, marker="os^D"[at] if marked else None, label=name)


def _pie(axes, chart, random):
    [values], beside = chart.series.values(), random.random() < 0.5
    wedges, *_ = axes.pie(
        values,
        labels=chart.keys if beside else None,
        autopct="%.1f%%" if chart.labelled else None,
        startangle=random.choice([0, 90, 140]),
        counterclock=random.random() < 0.5,
        explode=[0.08 * (at == 1) for at in range(len(values))] if random.random() < 0.25 else None,
        wedgeprops=random.choice([{}, {"edgecolor": "white"}, {"width": 0.5}]),
    )
    if not beside:
        axes.legend(wedges, chart.keys, loc="center left", bbox_to_anchor=(1, 0.5))
