"""Made-up charts: one to vary by hand, and a seeded stream of random ones."""

import random

import pytest

from vqaforge.charts.drawing.chart import Chart, Series

SYLLABLES = ["ka", "lor", "ven", "mi", "thor", "wick", "by", "ås", "qué", "dal", "ing", "ston", "ła", "mou"]


def _series(name, values, form="{:,g}"):
    return Series(name, tuple(values), tuple(form.format(value).replace("-", "−") for value in values))


def _chart(kind="bar", values=((12, 30, 21),), names=("Goals", "Assists", "Saves", "Fouls"), **changes):
    fields = {
        "title": "Scorers of the Orvane League",
        "key_name": "Club",
        "categories": tuple(f"Club {n}" for n in range(len(values[0]))),
        "series": tuple(map(_series, names, values)),
        "show_values": True,
        "seed": 1,
    }
    return Chart(kind=kind, **fields | changes)


def _words(rng, length):
    words = ("".join(rng.choices(SYLLABLES, k=rng.randint(1, 3))).title() for _ in range(length))
    return " ".join(words)[:length].strip()


def _random_chart(seed, count=None):
    rng = random.Random(seed)
    kind = rng.choice(["bar", "grouped-bar", "line", "pie"] if count is None else ["bar", "grouped-bar", "line"])
    count = count or rng.randint(3, {"bar": 30, "grouped-bar": 16, "line": 40, "pie": 8}[kind])
    if kind == "line":
        form = rng.choice(["{year}", "{year}–{next:02}", "Week {n}", "{n}"])
        categories = [form.format(year=1950 + n, next=51 + n, n=n + 1) for n in range(count)]
    else:
        longest, names = rng.choice([6, 12, 24, 45]), {}
        while len(names) < count:
            names[_words(rng, rng.randint(longest // 2, longest))] = None
        categories = list(names)
    top, form = rng.choice([(9, "{:.0f}"), (90, "{:.1f}%"), (5e3, "${:,.0f}"), (8e4, "{:,.0f}"), (3e8, "{:,.0f}")])
    series = []
    for number in range({"grouped-bar": rng.randint(2, 3), "line": rng.choice([1, 1, 2, 3])}.get(kind, 1)):
        if kind == "pie":
            values = [top * rng.choice([0.17, 0.17, rng.uniform(0.17, 1)]) for _ in categories]
        else:
            low = rng.choice([0, 0, 0.6, -0.5])
            values = [0 if rng.random() < 0.04 else top * rng.uniform(low, 1) for _ in categories]
        values = [round(value, 1 if "%" in form else None) for value in values]
        series.append(_series(f"{_words(rng, rng.choice([8, 20, 68]))} {number}", values, form))
    title, key_name = _words(rng, rng.choice([25, 60, 140])), _words(rng, rng.choice([6, 14, 40]))
    return Chart(kind, title, key_name, tuple(categories), tuple(series), rng.random() < 0.6, seed)


@pytest.fixture
def make_chart():
    return _chart


@pytest.fixture
def random_chart():
    return _random_chart
