"""Made-up charts, read by the real OCR: right readings pass, and each kind of wrong one does not."""

import io
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from matplotlib.figure import Figure
from PIL import Image

from vqaforge.charts.reading.confirm import confirm, look_at
from vqaforge.charts.reading.reply import ChartReading
from vqaforge.core.errors import Rejected
from vqaforge.wiki.figures.gallery import with_legend

pytestmark = pytest.mark.heavy
PORTS = ("Orlavik", "Skerrow", "Gullhaven\nEast", "Wexmoor", "Tarn")
YEARS = tuple(range(2011, 2018))
OUT, IN = (412, 655, 238, 871, 90), (530, 301, 447, 160, 720)
RISING, FALLING = (12, 31, 24, 48, 42, 66, 75), (70, 62, 55, 30, 21, 35, 9)
SHARES = (34, 26, 19, 13, 8)
GROWTH = (3.5, -1.5, 2.2, -4.1, 0.02)


def reading(form, categories, **series):
    labels = tuple(str(label).replace("\n", " ") for label in categories)
    return ChartReading(labels, tuple(series), tuple(zip(*series.values(), strict=True)), form)


def printed_bars(axes):
    axes.bar_label(axes.barh(PORTS, OUT), padding=4)
    axes.set(title="Cargo in 2031", xlim=(0, 1000))
    return reading("bar", PORTS, Cargo=OUT)


def slanted_bars_on_grey(axes):
    axes.bar(PORTS, GROWTH, color=["tab:green" if value > 0 else "tab:red" for value in GROWTH], zorder=2)
    axes.set_xticks(range(5), [port.replace("\n", " ") for port in PORTS], rotation=40, ha="right")
    axes.set(facecolor="#dddddd")
    axes.grid(color="white")
    return reading("bar", PORTS, Growth=GROWTH)


def grouped_bars(axes):
    for shift, name, values in ((-0.2, "Exports", OUT), (0.2, "Imports", IN)):
        axes.bar(np.arange(5) + shift, values, 0.4, label=name)
    axes.set_xticks(range(5), PORTS)
    axes.legend(loc="upper left")
    return reading("bar", PORTS, Exports=OUT, Imports=IN)


def printed_stacks(axes):
    axes.bar_label(axes.bar(PORTS, OUT, label="Exports", color="skyblue"), label_type="center")
    top = axes.bar(PORTS, IN, bottom=OUT, label="Imports", color="orange")
    axes.bar_label(top, label_type="center")
    axes.bar_label(top, [str(total) for total in np.add(OUT, IN)], padding=3)
    axes.set(ylim=(0, 1200))
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1))
    return reading("bar", PORTS, Exports=OUT, Imports=IN)


def lines_with_every_second_year(axes):
    axes.plot(YEARS, RISING, "o-", label="Ferries")
    axes.plot(YEARS, FALLING, "s-", label="Trawlers")
    axes.set_xticks(YEARS[::2])
    axes.grid()
    axes.legend(loc="upper center")
    return reading("line", YEARS, Ferries=RISING, Trawlers=FALLING)


def labelled_pie(axes):
    axes.pie(SHARES, labels=PORTS, autopct="%d%%", pctdistance=0.75)
    return reading("pie", PORTS, Share=SHARES)


def pie_with_a_legend(axes):
    axes.pie(SHARES)
    axes.legend([port.replace("\n", " ") for port in PORTS], loc="center left", bbox_to_anchor=(1, 0.5))
    return reading("pie", PORTS, Share=SHARES)


def bars_with_a_legend(axes):
    for at, (port, value) in enumerate(zip(PORTS, OUT, strict=True)):
        axes.bar(at, value, label=port.replace("\n", " "))
    axes.set_xticks([])
    axes.legend(loc="center left", bbox_to_anchor=(1, 0.5))
    return reading("bar", PORTS, Cargo=OUT)


def decimal_commas(axes):
    axes.bar_label(axes.bar(PORTS[:2] + PORTS[3:], (1250.5, 980, 2100, 640)), ("1.250,5", "980", "2.100", "640"))
    axes.set_yticks([])
    return reading("bar", PORTS[:2] + PORTS[3:], Cargo=(1250.5, 980, 2100, 640))


def dense_line(axes):
    months = np.linspace(2011, 2017, 73)
    axes.plot(months, np.interp(months, YEARS, RISING) + 9 * np.sin(2 * np.pi * months))
    return reading("line", YEARS, Ferries=RISING)


def hidden_line(axes):
    axes.plot(YEARS, RISING, label="Trawlers", linewidth=2)
    axes.plot(YEARS, RISING, label="Ferries", linewidth=4)
    axes.legend()
    return reading("line", YEARS, Ferries=RISING)


EXACT = (printed_bars, printed_stacks, labelled_pie, decimal_commas)
MEASURED = (slanted_bars_on_grey, grouped_bars, lines_with_every_second_year, pie_with_a_legend, bars_with_a_legend)


@cache
def drawn(draw):
    figure, out = Figure(figsize=(7, 4), layout="constrained"), io.BytesIO()
    truth = draw(figure.subplots())
    figure.savefig(out, format="png")
    return truth, look_at(Image.open(out))


def refusal(wrong, ink):
    with pytest.raises(Rejected) as caught:
        confirm(wrong, ink)
    assert caught.value.reason == "ocr-disagrees"
    return caught.value.detail


def rows(truth, kept):
    return replace(truth, categories=truth.categories[kept], values=truth.values[kept])


def with_first(truth, value):
    return replace(truth, values=((value, *truth.values[0][1:]), *truth.values[1:]))


FAULTS = {
    "first row dropped": lambda t: rows(t, slice(1, None)),
    "last row dropped": lambda t: rows(t, slice(-1)),
    "every second row dropped": lambda t: rows(t, slice(None, None, 2)),
    "values shifted": lambda t: replace(t, values=t.values[1:] + t.values[:1]),
    "two rows swapped": lambda t: replace(t, values=(t.values[1], t.values[0], *t.values[2:])),
    "a value wrong": lambda t: with_first(t, t.values[0][0] * 1.5),
    "a value left blank": lambda t: with_first(t, None),
    "another scale": lambda t: replace(t, values=tuple(tuple(v * 1000 for v in row) for row in t.values)),
    "a label made up": lambda t: replace(t, categories=("Dunmere", *t.categories[1:])),
    "a row made up": lambda t: replace(t, categories=(*t.categories, "2018"), values=(*t.values, t.values[-1])),
}
SERIES_FAULTS = {
    "series swapped": lambda t: replace(t, series=t.series[::-1]),
    "series swapped in one row": lambda t: replace(t, values=(t.values[0][::-1], *t.values[1:])),
    "first series dropped": lambda t: replace(t, series=t.series[1:], values=tuple(row[1:] for row in t.values)),
    "last series dropped": lambda t: replace(t, series=t.series[:1], values=tuple(row[:1] for row in t.values)),
}


@pytest.mark.parametrize("draw", EXACT + MEASURED)
@pytest.mark.parametrize("says_form", [True, False])
def test_a_right_reading_passes(draw, says_form):
    truth, ink = drawn(draw)
    seen = confirm(truth if says_form else replace(truth, form=None), ink)
    assert (seen.form, seen.reading.values) == (truth.form, truth.values)
    largest = np.abs(truth.values).max()
    assert np.max(seen.errors) == 0 if draw in EXACT else 0 < np.min(seen.errors) <= np.max(seen.errors) < largest / 20


@pytest.mark.parametrize("draw", EXACT + MEASURED)
@pytest.mark.parametrize("fault", FAULTS)
def test_a_wrong_reading_is_refused(draw, fault):
    truth, ink = drawn(draw)
    assert refusal(FAULTS[fault](truth), ink)


@pytest.mark.parametrize("draw", [grouped_bars, printed_stacks, lines_with_every_second_year])
@pytest.mark.parametrize("fault", SERIES_FAULTS)
def test_a_reading_with_wrong_series_is_refused(draw, fault):
    truth, ink = drawn(draw)
    assert refusal(SERIES_FAULTS[fault](truth), ink)


def test_a_printed_value_must_have_every_digit():
    truth, ink = drawn(printed_bars)
    assert refusal(with_first(truth, 413), ink) == "the reading lacks the number '412'"


def test_an_estimate_passes_with_an_error_that_covers_the_truth():
    truth, ink = drawn(grouped_bars)
    assert 18 <= confirm(with_first(truth, 430), ink).errors[0][0] < 30


def test_a_reading_is_turned_to_have_the_charts_categories():
    truth, ink = drawn(grouped_bars)
    assert confirm(truth.transposed(), ink).reading == truth


def test_a_legend_that_the_page_sets_below_a_pie_gives_its_colours():
    colours, figure, out = ["#1f4e9c", "#d9412b", "#f2c230", "#3a9d5d", "#999999"], Figure(figsize=(4, 4)), io.BytesIO()
    figure.subplots().pie(SHARES, colors=colours, autopct="%d%%")
    figure.savefig(out, format="png")
    truth = reading("pie", PORTS, Share=SHARES)
    ink = look_at(with_legend(Image.open(out).convert("RGB"), list(zip(colours, truth.categories, strict=True))))
    assert np.max(confirm(truth, ink).errors) == 0
    assert "its slice is" in refusal(FAULTS["two rows swapped"](truth), ink)


def test_a_line_that_another_hides_may_not_be_left_out():
    assert refusal(*drawn(hidden_line)) == "the reading lacks the series 'Trawlers'"


def test_a_dense_line_may_not_be_sampled():
    assert refusal(*drawn(dense_line)) == "the reading lacks points between those that were read"


def test_a_blank_picture_confirms_nothing():
    blank = look_at(Image.new("RGB", (300, 2), "white"))
    assert refusal(reading(None, PORTS, Cargo=OUT), blank) == "the label 'Orlavik' is not on the chart"
