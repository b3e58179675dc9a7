"""Made-up charts: one to vary by hand, and a seeded stream of random ones."""

import random
from contextlib import suppress
from itertools import accumulate
from operator import mul

import pytest

from vqaforge.charts.drawing.chart import Chart, Series
from vqaforge.charts.drawing.limits import COUNTS, LOG_KINDS, check_drawable
from vqaforge.core.errors import Rejected

FORMS = [*COUNTS, *(f"log-{kind}" for kind in LOG_KINDS)]
# The largest value, its format and its decimals.
MAGNITUDES = [
    (9, "{:.0f}", 0), (40, "{:.0f}", 0), (90, "{:.1f}%", 1), (5e3, "${:,.0f}", 0), (8e4, "{:,.0f}", 0),
    (3e8, "{:,.0f}", 0), (0.02, "{:.4f}", 4),
]  # fmt: skip
SYLLABLES = ["ka", "lor", "ven", "mi", "thor", "wick", "by", "ås", "qué", "dal", "ing", "ston", "ła", "mou"]


def _series(name, values, form="{:,g}"):
    return Series(name, tuple(values), tuple(form.format(value).replace("-", "−") for value in values))


def _chart(
    kind="bar", values=((12, 30, 21),), names=("Goals", "Assists", "Saves", "Fouls", "Cards", "Caps"), **changes
):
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


def _categories(rng, kind, count):
    """Return names and times: years at even or uneven steps, or places."""
    if kind == "pyramid":
        return [f"{5 * n}–{5 * n + 4}" for n in range(count)], ()
    if kind != "scatter" and rng.random() < (0.9 if kind in ("line", "stacked-area", "bar-line") else 0.3):
        steps = rng.choice([(1,), (5,), (10, 10, 10, 7, 9, 20)])
        years = tuple(accumulate(rng.choices(steps, k=count - 1), initial=1801))
        form = rng.choice(["{0}", "{0}", "{0}–{1:02}", "Census of {0}"])
        return [form.format(year, (year + 1) % 100) for year in years], years
    longest, names = rng.choice([6, 12, 24, 45]), {}
    while len(names) < count:
        names[_words(rng, rng.randint(longest // 2, longest))] = None
    return list(names), ()


def _shares(rng, kind, count, log):
    """Return a series' values, as shares of the largest."""
    if log:
        decades = rng.choice([2, 4, 6])
        return [10 ** -rng.uniform(0, decades) for _ in range(count)]
    if kind in ("pie", "donut"):
        return [rng.choice([0.17, 0.17, rng.uniform(0.17, 1)]) for _ in range(count)]
    if rng.random() < 0.5 and kind != "scatter":
        return list(accumulate((rng.uniform(0.9, 1.12) for _ in range(count - 1)), mul, initial=rng.uniform(0.2, 0.8)))
    low = rng.choice([0.05, 0.3, 0.6] if kind in ("stacked-bar", "stacked-area", "pyramid") else [0, 0, 0.6, -0.5])
    return [0 if rng.random() < 0.03 else rng.uniform(low, 1) for _ in range(count)]


def _any_chart(rng, form, show_values):
    kind, log = form.removeprefix("log-"), form.startswith("log-")
    fewest, most = COUNTS[kind].categories
    count = rng.randint(fewest, rng.choice([min(most, 12), most]))
    categories, times = _categories(rng, kind, count)
    series = []
    for number in range(rng.randint(*COUNTS[kind].series)):
        if number == 0 or kind in ("scatter", "small-multiples") or (kind, number) == ("bar-line", 1):
            top, spec, digits = rng.choice(MAGNITUDES)
        values = [round(top * share, digits) + log * 10**-digits for share in _shares(rng, kind, count, log)]
        series.append(_series(f"{_words(rng, rng.choice([8, 20, 20, 67]))} {number}", values, spec))
    title, key_name, value_name = (_words(rng, rng.choice(sizes)) for sizes in ([25, 60, 140], [6, 14, 40], [12, 70]))
    note, seed = _words(rng, rng.choice([0, 0, 50, 200])), rng.getrandbits(32)
    return Chart(
        kind, title, key_name, tuple(categories), tuple(series), show_values, seed, value_name, times, log, note
    )


def _random_chart(seed, form=None, show_values=None):
    """Return the first chart of a seeded stream that passes the cheap check."""
    rng = random.Random(f"{form} {show_values} {seed}")
    form = form or rng.choice(FORMS)
    while True:
        chart = _any_chart(rng, form, rng.random() < 0.5 if show_values is None else show_values)
        with suppress(Rejected):
            check_drawable(chart)
            return chart


@pytest.fixture(params=FORMS)
def form(request):
    return request.param


@pytest.fixture
def make_chart():
    return _chart


@pytest.fixture
def random_chart():
    return _random_chart
