from random import Random

import pytest
from districts import DISTRICTS, KREIS

from helpers import article, section, sources, table
from vqaforge.charts.drawing.scales import fit_scale
from vqaforge.questions.algebra import Side
from vqaforge.questions.display import Marks, NumberStyle, displays
from vqaforge.questions.forms import plain_chart
from vqaforge.questions.language import marks_of
from vqaforge.questions.meaning import Meaning
from vqaforge.questions.views import View

GERMAN = Marks("de", ",", ".")
MONTHS = ["Jan", "Feb", "Mär", "Apr", "Mai", "Jun", "Jul", "Aug", "Sep", "Okt", "Nov", "Dez"]


def view(html, rows=None, excerpt=""):
    source = sources(article(html, language="de", title="Orlau"))[0]
    source.fields[1].meaning = Meaning("population", "population")
    side = Side("a", source, source.fields[0], tuple(rows or range(source.size)), excerpt=excerpt)
    return View(side, source.fields[1:2], "Orlau")


@pytest.mark.parametrize(
    ("language", "cells", "shown"),
    [
        ("de", ("1.204,5", "87,25", "23.410"), "12.345,6"),
        ("de", ("12", "87", "23"), "12.345,6"),
        ("de", ("1'204", "8'700", "23'410"), "12'345,6"),
        ("pt", ("1 204", "8 700", "23 410"), "12 345,6"),
        ("fr", ("12", "87", "23"), "12 345,6"),
        ("es", ("22.6", "8.7", "14.1"), "12 345.6"),
        ("zh", ("1,204", "8,700", "23,410"), "12,345.6"),
        ("simple", ("1 204", "8 700", "23 410"), "12,345.6"),
        ("xx", ("22,6", "8,7", "14,1"), "12 345,6"),
    ],
)
def test_an_option_is_punctuated_as_its_page_is_and_read_back_by_its_language(language, cells, shown):
    page = article(table(["Ort", "Menge"], *zip(("Tarn", "Orla", "Kelp"), cells, strict=True)), language=language)
    option = NumberStyle(decimals=1).with_marks(marks_of(sources(page)[0])).show(12345.6)
    assert option == shown and displays(option, 12345.6, language)


@pytest.mark.parametrize(
    ("style", "value", "shown"),
    [
        (NumberStyle("ordinal"), 3, "3"),
        (NumberStyle("clock", 2), 62.5, "1:02,50"),
        (NumberStyle(scale="million", prefix="€"), 2_500_000, "€2.500.000"),
        (NumberStyle(decimals=1, suffix="%"), -4.5, "-4,5%"),
    ],
)
def test_an_option_in_another_language_has_no_english_word(style, value, shown):
    assert style.with_marks(GERMAN).show(value) == shown and displays(shown, value, "de")


def test_the_language_decides_what_an_ambiguous_option_shows():
    assert [displays("1.234", 1234, "de"), displays("1.234", 1.234, "de")] == [True, False]
    assert [displays("1.234", 1234), displays("1.234", 1.234), displays("1,5", 1.5)] == [False, True, False]


def test_a_composed_table_gains_no_english_header_or_note():
    composed = view(KREIS.replace("Einwohner", "Ew."), range(5), "the 5 most populous towns").table().composed
    assert (composed.headers, composed.caption) == (("Gemeinde", "Ew."), f"(5/{len(DISTRICTS)})")


def test_the_months_of_a_turned_table_have_no_header():
    climate = section("Klima", table(["", *MONTHS], ["Regen", *range(40, 64, 2)], ["Sonne", *range(90, 210, 10)]))
    assert view(climate).table().composed.headers == ("", "Regen")


def test_a_chart_has_the_page_s_marks_on_its_values_and_its_axis():
    rows = zip(
        range(1950, 2030, 10),
        ("8.100", "9.400", "12.750", "14.020", "15.900", "17.310", "18.000", "21.480"),
        strict=True,
    )
    chart = plain_chart(
        view(section("Bevölkerung", table(["Jahr", "Einwohner"], *rows)), range(4), "the early years"), Random(0)
    ).chart
    assert (chart.title, chart.series[0].labels[0]) == ("Orlau: Bevölkerung (1950–1980)", "8.100")
    assert "10.000" in [tick.label for tick in fit_scale(chart.series, 400, 40, (0, 0), from_zero=True).ticks]
