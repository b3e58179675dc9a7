"""Tables on which a sound query would answer another question than the one that is worded. Each trap has a control."""

import pytest
from invented import CLUBS, columns, place

from helpers import article, drafts, proved, section

YEARS = list(range(2010, 2020))
PEOPLE = ["91,234", "80,456", "72,311", "65,420", "51,987", "43,210", "38,765", "21,098"]
AREAS = [415, 955, 130, 777, 260, 590, 348, 181]
BIRTHS = [9_410, 9_220, 8_930, 8_710, 8_260, 8_340, 7_920, 7_610, 7_480, 7_130]
DEATHS = [7_820, 8_110, 7_940, 8_360, 8_120, 8_470, 8_290, 8_650, 8_410, 8_880]
GROUPS = ["Norlandic", "Estrian", "Velmish", "Orlavian", "Tarnish"]


def wordings(made, pattern=None):
    return [one.question for one in drafts(made) if pattern in (None, one.pattern)]


def vital(**changed):
    return place(section("Vital statistics", columns({"Year": YEARS, "Births": BIRTHS, "Deaths": DEATHS} | changed)))


def test_the_runner_up_does_not_get_the_title_of_a_leader_with_a_blank():
    def profit_at_the_peak(profits):
        revenues = [410, 520, 480, 930, 610, 720, 560, 650, 590, 500]
        figures = columns({"Year": YEARS, "Revenue": revenues, "Profit": profits})
        asked = drafts(article(section("Finances", figures), title="Tarn Works"))
        return [one.expected for one in asked if one.question.startswith("What was the profit")]

    profits = [31, 44, 29, 38, 57, 41, 62, 35, 48, 53]
    assert profit_at_the_peak(profits) == [38]
    assert profit_at_the_peak([*profits[:3], "—", *profits[4:]]) == []


def test_no_year_is_called_the_first_if_one_before_it_is_blank():
    assert wordings(vital(), "first-overtaken")
    assert wordings(vital(Births=[*BIRTHS[:3], "—", *BIRTHS[4:]]), "first-overtaken") == []


def test_the_peak_of_a_long_series_is_not_that_of_its_latest_part():
    def series(first):
        people = [first, *(90_000 - 700 * step + 130 * (step % 3) for step in range(69))]
        return place(section("Population", columns({"Year": range(1950, 2020), "Population": people})))

    assert wordings(series(150_000), "growth-since")
    assert wordings(series(150_000), "fall-from-peak") == []


@pytest.mark.parametrize(
    ("caption", "is_population"),
    [("Residents by ethnic group", True), ("Median household income by ethnic group", False), ("Literacy rate", False)],
)
def test_bare_numbers_beside_groups_count_people_only_if_the_caption_names_nothing_else(caption, is_population):
    counts = {2010: [61_200, 48_300, 39_900, 28_700, 21_400], 2020: [71_600, 52_100, 38_200, 35_300, 24_900]}
    made = place(section("People", columns({"Ethnicity": GROUPS, **counts}, caption=caption)))
    assert any("population" in one for one in wordings(made)) == is_population


@pytest.mark.parametrize(
    ("people", "area", "has_density"),
    [
        ("Population", "Land area (km²)", True),
        ("Foreign population", "Area (km²)", False),
        ("Population", "Forest area (km²)", False),
    ],
)
def test_a_part_of_the_people_or_of_the_area_gives_no_density(people, area, has_density):
    made = place(section("Districts", columns({"District": CLUBS, people: PEOPLE, area: AREAS})))
    assert bool(wordings(made, "density-of-one")) == has_density


@pytest.mark.parametrize(("year", "is_asked"), [(2020, True), (1990, False)])
def test_a_year_in_a_caption_is_not_mixed_with_another_in_a_header(year, is_asked):
    people = section("People", columns({"District": CLUBS, "Population (2020)": PEOPLE}))
    output = section("Economy", columns({"District": CLUBS, "GDP": AREAS}, caption=f"Output in {year}"))
    assert any(one.relation == "two-measures" for one in drafts(place(people, output))) == is_asked


@pytest.mark.parametrize(("scale", "is_summed"), [(1, True), (0.78, False)])
def test_parties_whose_shares_fall_short_of_the_whole_are_not_summed(scale, is_summed):
    votes = [31_020, 23_480, 17_150, 11_730, 8_260, 5_390, 2_970]
    parties = [f"{name} Party" for name in CLUBS[1:]]
    shares = [f"{scale * 100 * one / sum(votes):.1f}" for one in votes]
    made = article(
        section("Results", columns({"Party": parties, "Votes": votes, "%": shares})), title="2030 Norland election"
    )
    assert bool(wordings(made, "share-of-the-top-three")) == is_summed


def test_the_largest_in_a_list_of_the_smallest_is_called_listed():
    made = place(section("Least populous towns", columns({"Town": CLUBS, "Population": PEOPLE[::-1]})))
    assert wordings(made, "lead-of-the-first")
    assert all("listed" in one for one in wordings(made, "lead-of-the-first"))


@pytest.mark.parametrize(("heading", "is_quoted"), [("Demographics", False), ("Estrian community", True)])
def test_a_series_under_the_heading_of_some_body_is_not_the_whole_places(heading, is_quoted):
    made = place(section(heading, columns({"Year": YEARS, "Population": BIRTHS})))
    assert {heading in one for one in wordings(made)} == {is_quoted}


def test_births_per_thousand_are_not_counted_as_births():
    rates = {"Births (per 1,000)": [one // 200 for one in BIRTHS], "Deaths (per 1,000)": [one // 300 for one in DEATHS]}
    assert wordings(vital(), "balance-in-year")
    assert wordings(place(section("Vital statistics", columns({"Year": YEARS, **rates}))), "balance-in-year") == []


def test_a_count_of_years_says_so_if_only_some_are_listed():
    assert ["listed" in one for one in wordings(vital(), "years-ahead")] == [False]
    assert ["listed" in one for one in wordings(vital(Year=range(1930, 2030, 10)), "years-ahead")] == [True]


def test_spans_of_five_years_are_not_called_years():
    asked = wordings(vital(Year=[f"{start}-{start + 5}" for start in range(1970, 2020, 5)]))
    assert asked
    assert not any(" year" in one for one in asked)


def test_two_series_that_share_no_year_are_not_related():
    revenue = section("Revenue", columns({"Year": range(2000, 2016), "Revenue": [*BIRTHS, *"——————"]}))
    profit = section("Profit", columns({"Year": range(2010, 2018), "Profit": AREAS}))
    assert not any(one.pairing == "separate" for one in drafts(article(revenue, profit, title="Tarn Works")))


def test_the_top_two_teams_are_never_those_that_conceded_most():
    standings = {"Team": CLUBS[:4], "W": [10, 10, 10, 5], "L": [6, 6, 6, 11]}
    standings |= {"PF": [369, 407, 312, 244], "PA": [315, 294, 283, 280]}
    made = article(section("Standings", columns(standings)), title="2031 Tarn Otters season")
    assert wordings(made, "balance-of-one")
    assert wordings(made, "lead-of-the-first") == []


def test_the_standings_after_a_race_are_not_those_of_the_race():
    drivers = ["Ari Voss", "Zia Lund", "Bo Tarn", "Orla Fenn", "Ilka Moor", "Rue Dale", "Cai Holt", "Uma Reed"]
    points = columns({"Pos": range(1, 9), "Driver": drivers, "Points": [422, 386, 381, 368, 324, 301, 287, 250]})
    asked = wordings(article(section("Standings after the race", points), title="2031 Tarn Grand Prix"))
    assert asked
    assert all("after the 2031 Tarn Grand Prix" in one for one in asked)


def test_a_record_by_opponent_is_not_taken_for_the_opponents_own():
    record = {"Team": CLUBS, "Played": [33, 21, 18, 27, 12, 9, 15, 24], "Won": [21, 9, 4, 20, 7, 2, 11, 13]}
    record["Lost"] = [played - won for played, won in zip(record["Played"], record["Won"], strict=True)]
    assert wordings(article(section("Record", columns(record)), title="Norland national rugby team")) == []


def test_a_gap_between_times_in_hours_and_minutes_is_not_written_as_minutes_and_seconds():
    teams = ["Ari Voss", "Zia Lund", "Bo Tarn", "Orla Fenn", "Ilka Moor", "Rue Dale", "Cai Holt", "Uma Reed"]
    times = ["41:06", "41:33", "42:50", "44:12", "45:40", "47:05", "50:18", "52:44"]
    results = columns({"Rank": range(1, 9), "Team": teams, "Time (hh:mm)": times})
    asked = proved(
        one
        for one in drafts(article(section("Results", results), title="2031 Tarn Rally"))
        if one.pattern == "lead-of-the-first"
    )
    [options] = (one.options for one in asked)
    assert "0 h 27 min" in options and all(one.endswith(" min") for one in options)
