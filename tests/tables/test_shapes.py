"""Tables are brought into the shape of one entity or period in each row, and one measure in each column."""

import pytest

from helpers import article, grid, section, table
from vqaforge.questions.sources import shaped_tables
from vqaforge.tables.shapes import in_shape

MONTHS = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"]
HIGHS = [-2.5, 0.4, 6.1, 11.8, 17.3, 21.6, 24.2, 23.4, 18.7, 12.2, 5.9, 1.3]
RAIN = [81, 64, 97, 55, 72, 108, 46, 89, 93, 120, 101, 86]
TOWNS = ["Tarn", "Velmo", "Askerud", "Dunmere", "Orla", "Kelp"]


def shaped(html, language="en"):
    return in_shape(grid(html, language), language)


def names(one):
    return [column.name for column in one.columns]


def values(one):
    return [[cell.value for cell in row] for row in one.rows]


def is_left_alone(html):
    return shaped(html) == grid(html)


def test_a_plain_table_is_left_alone():
    assert is_left_alone(table(["Town", "Population"], ["Tarn", 4200], ["Velmo", 910], ["Total", 5110]))


def test_years_as_columns_become_rows_and_each_measure_gets_its_own_type():
    one = shaped(
        table(
            ["", "2029", "2030", "2031"],
            ["Revenue (US$ million)", "1,200", "1,350", "990"],
            ["Employees", 410, "—", 395],
            ["Margin", "4.5%", "−1.2%", "3.0%"],
        )
    )
    assert names(one) == ["Year", "Revenue (US$ million)", "Employees", "Margin"]
    assert values(one) == [[2029, 1200, 410, 4.5], [2030, 1350, None, -1.2], [2031, 990, 395, 3.0]]
    assert (one.columns[0].role, one.columns[1].scale, one.columns[3].type) == ("date", 6, "percent")


def test_a_column_that_is_no_year_is_left_out_of_the_turned_table():
    one = shaped(
        table(["Item", "2028–29", "2029–30", "2030–31", "Total"], ["Ships", 4, 6, 5, 15], ["Crew", 40, 9, 1, 50])
    )
    assert [[cell.text for cell in row] for row in one.rows] == [
        ["2028–29", "4", "40"],
        ["2029–30", "6", "9"],
        ["2030–31", "5", "1"],
    ]


@pytest.mark.parametrize(
    "html",
    [
        pytest.param(table(["Town", "2010", "2020", "2030"], *([t, 40, 52, 61] for t in TOWNS)), id="entities"),
        pytest.param(table(["", "1990–1999", "2000–2009", "2010–2019"], ["Ships", 4, 6, 5]), id="decades"),
        pytest.param(table(["", "2030", "2030 (est.)", "2031"], ["Ships", 4, 6, 5]), id="a-year-twice"),
        pytest.param(table(["", "2030", "2031"], ["Ships", 4, 6], ["Crew", 40, 9]), id="two-years"),
        pytest.param(table(["Month", *MONTHS[:11]], ["Rain", *RAIN[:11]]), id="eleven-months"),
    ],
)
def test_other_tables_with_periods_in_their_headers_are_not_turned(html):
    assert is_left_alone(html)


def test_a_cell_that_spans_several_years_is_no_value_of_each():
    one = shaped(table(["", "2028", "2029", "2030", "2031"], ["Ships", 4, '<td colspan="2">12</td>', 5]))
    assert [row[1].unread for row in one.rows] == [False, True, True, False]


def test_a_climate_box_gives_twelve_months_in_its_first_units():
    highs = [f"{high} ({high * 1.8 + 32:.1f})".replace("-", "−") for high in (*HIGHS, 11.7)]
    rain = [f"{mm} ({mm / 25.4:.1f})" for mm in (*RAIN, sum(RAIN))]
    one = shaped(
        table(
            ['<th colspan="14">Climate data for Orlavik</th>'],
            [f"<th>{header}</th>" for header in ("Month", *MONTHS, "Year")],
            ["<th>Average high °C (°F)</th>", *highs],
            ["<th>Average rainfall mm (inches)</th>", *rain],
            ['<td colspan="14">Source: the harbour office</td>'],
        )
    )
    assert names(one) == ["Month", "Average high (°C)", "Average rainfall (mm)"]
    assert [column.unit for column in one.columns[1:]] == ["°C", "mm"]
    assert [row[1:] for row in values(one)] == [list(pair) for pair in zip(HIGHS, RAIN, strict=True)]
    assert (one.rows[0][0].text, one.rows[-1][0].text) == ("January", "December")


def test_a_climate_box_is_read_in_its_own_language():
    months = ["Jan", "Feb", "Mär", "Apr", "Mai", "Jun", "Jul", "Aug", "Sep", "Okt", "Nov", "Dez"]
    one = shaped(table(["Monat", *months], ["Temperatur (°C)", *(str(n).replace(".", ",") for n in HIGHS)]), "de")
    assert (names(one)[0], one.rows[2][0].text) == ("Monat", "März")
    assert [row[1] for row in values(one)] == HIGHS


def test_blocks_side_by_side_go_below_each_other_without_their_empty_rows():
    rows = [1, "Tarn", 9100, 4, "Orla", 4200], [2, "Velmo", 8800, 5, "Kelp", 3100], [3, "Ebb", 7700, "", "", ""]
    one = shaped(table(["Rank", "Town", "Population"] * 2, *rows))
    assert names(one) == ["Rank", "Town", "Population"]
    assert values(one) == [
        [1, "Tarn", 9100],
        [2, "Velmo", 8800],
        [3, "Ebb", 7700],
        [4, "Orla", 4200],
        [5, "Kelp", 3100],
    ]


def test_blocks_that_list_the_same_entities_stay_apart():
    rows = ["Tarn", 9, "Velmo", 14], ["Velmo", 7, "Orla", 11], ["Orla", 4, "Tarn", 6]
    assert is_left_alone(table(["Club", "Goals"] * 2, *rows))


@pytest.mark.parametrize(
    ("header", "cells", "name", "numbers"),
    [
        ("Votes", ["1,200 (60.0%)", "500 (25.0%)", "300 (15.0%)"], "Votes", [1200, 500, 300]),
        ("Area km² (sq mi)", ["25.9 (10.0)", "103.6 (40.0)", "51.8 (20.0)"], "Area (km²)", [25.9, 103.6, 51.8]),
    ],
)
def test_a_compound_cell_is_read_as_its_first_number(header, cells, name, numbers):
    one = shaped(table(["Town", header], *zip(TOWNS, cells, strict=False)))
    assert (names(one)[1], [row[1] for row in values(one)]) == (name, numbers)
    assert not any(row[1].unread for row in one.rows)


@pytest.mark.parametrize("cells", [["12 (3)", "9 (1)", "30 (4)", "7 (2)"], ["12 (40%)", "9", "30", "7"]])
def test_an_aside_that_may_mean_anything_is_not_dropped(cells):
    assert is_left_alone(table(["Player", "Apps"], *zip(TOWNS, cells, strict=False)))


def ranked(first, header="Population"):
    return table(
        ["Rank", "Town", header],
        *([n, f"{TOWNS[n % 6]} {'IVX'[n // 6]}", 9000 - n * 70] for n in range(first, first + 3)),
    )


def yearly(*years):
    return table(["Year", "Ships"], *([year, year % 97] for year in years))


def under_headings(*tables):
    parts = (section(f"Part {'ABC'[at]}", one, level=3) for at, one in enumerate(tables))
    return shaped_tables(article(section("Towns", *parts)))


def test_a_list_that_continues_under_several_headings_is_one_table_under_the_heading_above():
    [(index, (one, continued))] = under_headings(ranked(1), ranked(4), ranked(7)).items()
    assert (index, continued, one.section) == (0, (1, 2), ("Towns",))
    assert [row[0] for row in values(one)] == list(range(1, 10))


def test_the_total_of_a_later_part_is_still_no_row():
    later = table(["Year", "Ships"], [2023, 7], [2024, 9], [2025, 4], ["Total", 20])
    [(one, continued)] = under_headings(yearly(2020, 2021, 2022), later).values()
    assert (continued, [row[0].value for row in one.data_rows]) == ((1,), list(range(2020, 2026)))


@pytest.mark.parametrize(
    "tables",
    [
        pytest.param((ranked(1), ranked(1)), id="ranks-start-again"),
        pytest.param((ranked(1), ranked(5)), id="a-rank-is-missing"),
        pytest.param((ranked(1), ranked(4, "Households")), id="another-measure"),
        pytest.param((yearly(2020, 2021, 2022), yearly(2022, 2023, 2024)), id="a-year-twice"),
        pytest.param((yearly(2023, 2024, 2025), yearly(2020, 2021, 2022)), id="earlier-years"),
    ],
)
def test_lookalikes_that_do_not_continue_stay_apart(tables):
    assert [one.continued for one in under_headings(*tables).values()] == [(), ()]
