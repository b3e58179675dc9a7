import pytest

from vqaforge.tables.periods import is_one_year, month_name, months_of, period_in


@pytest.mark.parametrize(
    ("text", "period"),
    [
        ("Population (2030 census)", "2030"),
        ("2030/31", "2030–31"),
        ("Season 2030 - 2031", "2030–2031"),
        ("2030年", "2030"),
        ("2030 (2030 borders)", "2030"),
        ("2020 to 2030", None),
        ("The 1990s", None),
        ("Per 12,000 people", None),
        ("Over 20300", None),
        ("Route 3050", None),
    ],
)
def test_a_text_names_a_period_only_if_it_names_exactly_one(text, period):
    assert period_in(text) == period


@pytest.mark.parametrize(
    ("period", "one_year"),
    [
        ("2030", True),
        ("2030–31", True),
        ("1999–00", True),
        ("1999–2000", True),
        ("2030–35", False),
        ("1930–2031", False),
    ],
)
def test_a_season_is_one_year_and_a_longer_span_is_not(period, one_year):
    assert is_one_year(period) == one_year


@pytest.mark.parametrize(
    ("language", "texts", "months"),
    [
        ("en", ["Jan", "September", "Dec.", "Year", "5"], [1, 9, 12, None, None]),
        ("fr", ["janv.", "août", "année"], [1, 8, None]),
        ("ja", ["1月", "12月", "13月"], [1, 12, None]),
        ("ko", ["3월"], [3]),
    ],
)
def test_months_are_read_in_the_page_s_language(language, texts, months):
    assert months_of(texts, language) == months


def test_a_month_is_named_in_english_if_the_language_is_unknown():
    assert [month_name(3, language) for language in ("de", "zzz")] == ["März", "March"]
