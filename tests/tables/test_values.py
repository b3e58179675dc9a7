import pytest
from babel.numbers import format_decimal
from hypothesis import given
from hypothesis import strategies as st

from helpers import column, grid, table
from vqaforge.core.numbers import read_quantity
from vqaforge.tables.header import HeaderHints
from vqaforge.tables.values import type_column


@pytest.mark.parametrize(
    ("language", "cells", "expected"),
    [
        ("en", ["41,7", "8,25"], [41.7, 8.25]),
        ("en", ["1,234", "12,500"], [1234, 12500]),
        ("de", ["1,234", "12,500"], [1.234, 12.5]),
        ("de", ["1.234", "12.500", "980"], [1234, 12500, 980]),
        ("en", ["1,234", "8,25"], [1.234, 8.25]),
        ("de", ["1,234", "1,234,567"], [1234, 1234567]),
        ("en", ["1,234", "8,25", "7.5"], ["1,234", 8.25, 7.5]),
        ("zz", ["1,234", "12,500"], ["1,234", "12,500"]),
        ("fr", ["2 462", "2&nbsp;463,5", "2\u202f464"], [2462, 2463.5, 2464]),
        ("en", ["1,81,86,045", "−3.5", "+4", ".500"], [18186045, -3.5, 4, 0.5]),
        ("de", ["1'234", "1’235"], [1234, 1235]),
        ("hi", ["१२३", "४,५६७"], [123, 4567]),
        ("ar", ["١٢٫٥", "٣"], [12.5, 3]),
        ("en", ["007", "NA", "10<sup>3</sup>", "12<br>34", "—"], ["007", "NA", "10³", "12\n34", None]),
        ("en", ["5", "—", "", "N/A", "DNF", "6"], [5, None, None, None, "DNF", 6]),
        ("en", ["2013†", "10.12 (PB)", "7*"], [2013, 10.12, 7]),
        ("en", ["1.2×10<sup>3</sup>", "0.35 million"], [1200, 350000]),
        ("en", ["1st", "22nd", "3."], [1, 22, 3]),
        ("en", ["1984", "Tarn Rising", "Low Water", "Ebb"], ["1984", "Tarn Rising", "Low Water", "Ebb"]),
        ("en", ["1990s", "2000s"], ["1990s", "2000s"]),
        ("en", ["5 km", "3 mi", "7 km"], [5, "3 mi", 7]),
        ("en", ["4–3", "2–1"], ["4–3", "2–1"]),
        ("en", ["9" * 30, "5"], ["9" * 30, 5]),
    ],
)
def test_numbers_are_read_by_column_and_language(language, cells, expected):
    assert column(*cells, language=language)[1] == expected


@pytest.mark.parametrize(
    ("cells", "kind", "unit", "expected"),
    [
        (["4.5%", "12 %"], "percent", "%", [4.5, 12]),
        (["£1.5m", "£250,000"], "money", "£", [1500000, 250000]),
        (["3 €", "4 €"], "money", "€", [3, 4]),
        (["12 km (7.5 mi)", "3 km (1.9 mi)"], "number", "km", [12, 3]),
        (["59.87", "1:00.12", "1:02:03"], "duration", "s", [59.87, 60.12, 3723]),
        (["4h 05' 06\"", "3h 59' 00\""], "duration", "s", [14706, 14340]),
        (["8 July 1982", "July 9, 1982", "1982-07-10"], "date", None, ["1982-07-08", "1982-07-09", "1982-07-10"]),
        (["Sunday, 7 September", "Sept. 14"], "date", None, ["--09-07", "--09-14"]),
        (["03/04/2020", "25/04/2020"], "date", None, ["2020-04-03", "2020-04-25"]),
    ],
)
def test_types_and_units(cells, kind, unit, expected):
    described, values = column(*cells)
    assert (described.type, described.unit, described.uniform, values) == (kind, unit, True, expected)


def test_a_date_that_could_be_either_way_round_stays_text():
    assert column("03/04/2020", "05/06/2020")[1] == ["03/04/2020", "05/06/2020"]
    assert column("03.04.2020", "3. März 2021", language="de")[1] == ["2020-04-03", "2021-03-03"]


@pytest.mark.parametrize(
    "cells",
    [
        ["12 km", "7 mi", "3 km"],
        ["22.6 (72.7)", "20.0 (68.0)"],
        ["5", "12<br>34", "6"],
        ["1:20:05", "+4.754", "1:21:00"],
        ["~400", "300"],
        ["641+", "393"],
    ],
)
def test_a_column_that_is_not_one_value_in_one_unit_is_not_uniform(cells):
    assert not column(*cells)[0].uniform


@pytest.mark.parametrize(
    ("header", "cells", "role"),
    [
        ("Pos", ["1", "T2", "T2", "4"], "rank"),
        ("Peak position", ["14", "3", "88"], "rank"),
        ("No.", ["9", "23", "4"], "identifier"),
        ("No. of goals", ["9", "23", "4"], "measure"),
        ("Week", ["1", "2", "4"], "identifier"),
        ("Founded", ["1901", "1888", "1920"], "date"),
        ("Points", ["1901", "1888", "1920"], "measure"),
        ("Season", ["2001–02", "2002–03"], "date"),
        ("Time", ["19:30", "15:00", "20:45"], "identifier"),
        ("Time", ["1:52.03", "1:53.10"], "measure"),
        ("Club", ["Tarn", "Velmo", "Askerud"], "key"),
        ("Surface", ["Clay", "Clay", "Hard"], "category"),
    ],
)
def test_roles(header, cells, role):
    assert column(*cells, header=header)[0].role == role


def test_a_header_gives_the_unit_and_explains_itself():
    one = grid(table(["Area (km<sup>2</sup>)", '<abbr title="Goals for">GF</abbr>'], ["3.5", "7"], ["4", "2"]))
    assert (one.columns[0].unit, one.columns[1].expansion) == ("km²", "Goals for")


@given(
    st.lists(st.decimals(-(10**9), 10**9, places=2), min_size=1, max_size=6),
    st.sampled_from(["en", "de", "fr", "es", "pt", "cs", "hi", "ru", "it"]),
)
def test_numbers_as_a_language_writes_them_are_read_back(numbers, language):
    cells = [" ".join(format_decimal(number, locale=language).split()) for number in numbers]
    assert type_column(cells, range(len(cells)), language).values == [float(number) for number in numbers]


@given(st.lists(st.text("0123456789.,:−+%$ ()'/²٣hmkT\n▼½⁄", max_size=12), min_size=1, max_size=5), st.booleans())
def test_any_cells_get_a_value_each_and_text_is_never_altered(cells, places):
    values = type_column(cells, range(len(cells)), "en", HeaderHints(places=places, changes=places, accounts=places))
    assert len(values.values) == len(cells)
    assert values.type == "date" or all(v == c for v, c in zip(values.values, cells, strict=True) if isinstance(v, str))


@pytest.mark.parametrize(
    ("word", "value"),
    [
        ("Thousands", 2e3),
        ("lacs", 2e5),
        ("Mn", 2e6),
        ("Mio.", 2e6),
        ("Cr", 2e7),
        ("bn", 2e9),
        ("tn", 2e12),
        ("MN", None),
        ("TN", None),
        ("CR", 2),  # CR marks a championship record
    ],
)
def test_a_scale_word_is_read_in_any_case_unless_its_capitals_mean_something_else(word, value):
    quantity = read_quantity(f"2 {word}")
    assert (quantity and quantity.with_point) == value
