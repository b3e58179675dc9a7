"""No key rests on a cell or a row that may have been misjudged, and no explanation is false."""

from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers import article, drafts, proved, section, sources, table
from vqaforge.core.document import TopicLabel
from vqaforge.core.errors import Rejected
from vqaforge.proof.cell_check import check_shown, shows
from vqaforge.proof.data import Data
from vqaforge.proof.uncertainty import check_uncertainty, outlying_rows
from vqaforge.questions.algebra import Side
from vqaforge.questions.finish import finish
from vqaforge.questions.joins import find_joins
from vqaforge.questions.naming import name_tables
from vqaforge.questions.relations.base import signature
from vqaforge.questions.views import page_table

CLUBS = ["Tarn", "Velmo", "Askerud", "Dunmere", "Orla", "Kelp", "Reed", "Ebb"]
CROWDS = [9100, 4200, 14200, 7700, 3100, 12000, 5600, 8800]
POINTS = [61, 48, 55, 39, 50, 44, 70, 66]
HIGHEST = "SELECT club FROM a WHERE crowd IS NOT NULL ORDER BY crowd DESC LIMIT 1"
NAMED = "SELECT crowd FROM a WHERE club = 'Tarn'"


def source(header, *rows):
    return sources(article(section("Overview", table(header, *rows))), "pairs.min_rows=1")[0]


def whole(table):
    return page_table(Side("a", table, table.fields[0], tuple(range(table.size))))


def refusal(sql, key, *more_rows):
    evidence = whole(source(["Club", "Crowd"], *zip(CLUBS, CROWDS, strict=True), *more_rows))
    try:
        check_uncertainty(sql, {"a": evidence.data}, {"a": evidence.uncertainty}, {"a": ("club", "crowd")}, key)
    except Rejected as rejected:
        return rejected.reason
    return None


def districts(people, *more_rows):
    census = table(["District", "Visitors"], *zip(CLUBS, people, strict=True), *more_rows)
    land = table(["District", "Area (km²)"], *zip(CLUBS, POINTS, strict=True))
    return article(section("People", census), section("Land", land))


def areas_of_the_most_visited(made):
    found = proved(drafts(made, "questions.skills=['bridge']", "questions.chart_share=0"))
    return [one for one in found if one.draft.evidence[0].table == 0 and "DESC" in one.draft.sql]


@pytest.mark.parametrize(
    ("row", "key", "reason"),
    [
        (["Wen", "Sold out"], "Askerud", "unread-cell"),
        (["Wen", "17,460/Na"], "Askerud", "unread-cell"),
        (["Wen", "<s>19,000</s>"], "Askerud", "unread-cell"),
        (["Wen", "4,438,000"], "Wen", "outlier"),
        (["overall", "19,000"], "Askerud", "unsure-row"),
        (["Others", "19,000"], "Others", "unsure-row"),
        (["Mixed team", "19,000"], "Mixed team", "unsure-row"),
        (["Wen", "Postponed"], "Askerud", None),
        (["Total", "64,700"], "Askerud", None),
        (["overall", "8,000"], "Askerud", None),
    ],
)
def test_a_doubt_refuses_the_keys_that_depend_on_it_and_no_others(row, key, reason):
    assert refusal(HIGHEST, key, row) == reason
    assert refusal(NAMED, 9100, row) is None


def test_a_number_that_spans_two_rows_is_not_added_up_twice():
    rows = ["Wen", '<td rowspan="2">6000</td>'], ["Bo"]
    assert refusal("SELECT SUM(crowd) FROM a", sum(CROWDS) + 12_000, *rows) == "unread-cell"


def test_a_blank_name_may_repeat_the_one_above():
    assert refusal("SELECT crowd FROM a WHERE club = 'Ebb'", 8800, ["", 7000]) == "unread-cell"
    assert refusal(NAMED, 9100, ["", 7000]) is None


def test_a_people_is_not_called_a_country():
    assert source(["Nationality", "Speakers"], ["Slovak", 40], ["German", 70]).noun == "nationality"


def test_one_odd_cell_leaves_a_column_numeric_for_a_query():
    data = source(["Club", "Crowd"], *zip(CLUBS, ["77,460/Na", *CROWDS[1:]], strict=True)).plain_data
    assert data.column("crowd") == [None, *CROWDS[1:]]


@pytest.mark.parametrize(
    ("made", "asked"),
    [
        (districts(CROWDS), True),
        (districts(["MAX", *CROWDS[1:]]), False),
        (districts(CROWDS, ["overall", 19_000]), False),
    ],
)
def test_rules_ask_for_the_highest_only_where_it_is_certain(made, asked):
    assert [one.draft.expected for one in areas_of_the_most_visited(made)] == [55] * asked


@pytest.mark.parametrize(
    ("numbers", "rows"),
    [
        ([4, 112, 9, 3], [1]),
        ([41, 4438, 27, 25, 3936, 30], [4, 1]),
        ([12_500, 13.2, 9_800, 11_000], [1]),
        ([2_000_000, 150_000, 9_000, 1_200], []),
        ([180, 1865, 225, 190, 205], [1]),
        ([40, 0, 35, 52], []),
        ([-40, 1, 35, 52], []),
    ],
)
def test_outliers(numbers, rows):
    assert outlying_rows(dict(enumerate(numbers))) == rows


@pytest.mark.parametrize(
    ("cell", "shown", "not_shown"),
    [
        ("1 1⁄2", 1.5, 112),
        ("95<sup>1,2</sup>", 95, 951.2),
        ("<s>44</s>38", 38, 4438),
        ("<s>44</s>38", 38, 44),
        ("<span>12</span><span>34</span>", 12, 1234),
        ("<div>12</div><div>345</div>", 12, 12345),
        ("1,81,86,045", 18186045, 181),
        ("1.234,5", 1234.5, 12345),
        ("−3.5", -3.5, 3.5),
        ("3.5", 3.5, -3.5),
        ("3.5", 3.5, 35),
        ("▼ 3.5%", -3.5, 35),
        ("1.2 billion", 1200, 1300),
        ("1:02.5", 62.5, 102.5),
        ("8 July 1982", 19820708, 19830708),
        ("T-3", 3, -3),
        ("Silver medal", 2, 1),
        ("१२३", 123, 12),
    ],
)
def test_the_second_opinion_knows_what_a_cell_could_be(cell, shown, not_shown):
    def check(value):
        html = table(["Club", "N"], ["<td rowspan=2>Tarn</td>", 7777], [cell])
        check_shown("SELECT MAX(n) FROM a", {"a": Data(("n",), ((7777,), (value,)))}, {"a": [html]})

    check(shown)
    with pytest.raises(Rejected, match="does not show"):
        check(not_shown)


@given(st.decimals(-(10**9), 10**9, places=2), st.sampled_from(["{}", "{:,}", "${:,} (2031)", "{}%†"]))
def test_the_second_opinion_takes_any_plain_number_and_not_its_neighbour(number, form):
    assert shows(form.format(number), float(number))
    assert not shows(form.format(number), float(number) + 7)


def test_a_misread_cell_stops_its_question_before_release(tmp_path):
    made = districts(CROWDS)
    keyed = areas_of_the_most_visited(made)[0].keyed()
    rest = TopicLabel(), "train"
    assert finish(keyed, made, *rest).question.check == "exact"
    tables = tuple(replace(one, markup=one.markup.replace("14200", "<s>14</s>200")) for one in made.tables)
    with pytest.raises(Rejected) as caught:
        finish(keyed, replace(made, tables=tables), *rest)
    assert caught.value.reason == "cell-not-shown"


def meanings(header, *rows):
    """The columns that are called something other than their headers."""
    named = {one.column: one.meaning.name for one in source(header, *rows).quantities}
    return {column.name: name for column, name in named.items() if name.lower() != column.headers[-1].lower()}


def test_an_abbreviation_is_explained_only_where_the_numbers_bear_it_out():
    header, rows = ["Club", "P", "W", "L", "GF", "GA"], [["Tarn", 9, 6, 3, 20], ["Velmo", 9, 4, 5, 11]]
    assert meanings(header, [*rows[0], 12], [*rows[1], 17])["GA"] == "goals conceded"
    assert meanings(header, [*rows[0], "1.140"], [*rows[1], "0.647"]) == {"W": "wins", "L": "losses"}
    assert meanings(["Opponent", *header[1:]], [*rows[0], 12], [*rows[1], 17]) == {}
    assert meanings(["Hall", "W", "L"], ["Tarn", 12, 30], ["Velmo", 20, 55]) == {}


def test_a_party_s_initials_are_not_taken_for_a_sport_s():
    assert meanings(["Party", "TD", "GP"], ["Reed", 12, 30], ["Kelp", 20, 55]) == {}


def test_w_under_points_is_not_wins():
    header = ['<th rowspan="2">Club</th>', '<th colspan="2">Matches</th>', '<th colspan="2">Points</th>']
    below = [f"<th>{name}</th>" for name in "WLWL"]
    found = meanings(header, below, ["Tarn", 3, 0, 240, 201], ["Velmo", 1, 2, 215, 228])
    assert found == {"Matches / W": "wins", "Matches / L": "losses"}


def test_an_explanation_of_the_page_is_used_unless_something_contradicts_it():
    def explained(**titles):
        header = [f'<abbr title="{title}">{name}</abbr>' for name, title in titles.items()]
        return meanings(["Club", *header], ["Tarn", 6, 3], ["Velmo", 4, 5])

    assert explained(GF="Goals for", GA="Games away") == {"GF": "goals scored"}
    assert explained(HB="Home bouts", AB="Away bouts") == {"HB": "home bouts", "AB": "away bouts"}
    assert explained(L="Lost", T="Lost") == {}


def test_a_club_is_not_joined_to_the_town_that_it_is_named_after():
    grounds = source(["Club", "Town", "Capacity"], *zip(CLUBS, CLUBS, CROWDS, strict=True))
    standings = source(["Club", "Pts"], *zip(CLUBS, POINTS, strict=True))
    assert [join.a_key.header for join in find_joins(grounds, standings)] == ["club"]


def test_rows_are_called_only_what_they_are():
    rows = [[name, 3 + at] for at, name in enumerate(CLUBS)]
    assert source(["Title", "Airplay"], *rows).noun != "episode"
    assert source(["Title", "Air date"], *rows).noun == "episode"
    awards = ["<th>Striker of the month</th>", "<th>Coach of the month</th>"]
    assert source(awards, ["<th>Player</th>"] * 2, *zip(CLUBS, CLUBS[::-1], strict=True)).noun == ""


@pytest.mark.parametrize(("spelled", "asked"), [("Askerud Works", True), ("Askerud Rovers", False), ("Lions", False)])
def test_members_are_not_compared_where_a_group_may_stand_under_another_name(spelled, asked):
    clubs = [*CLUBS[:2], "Askerud Works", *CLUBS[3:]]
    listed = [spelled if club == clubs[2] else club for club in clubs]
    scorers = zip(
        (f"Player {c}" for c in "ABCDEFGHI"), [*listed, "Tarn"], [9, 17, 12, 20, 8, 15, 11, 14, 10], strict=True
    )
    standings = table(["Club", "Goals for"], *zip(clubs, POINTS, strict=True))
    made = article(section("Table", standings), section("Scorers", table(["Player", "Club", "Goals"], *scorers)))
    assert any("ORDER BY" in draft.sql for draft in drafts(made)) == asked


@pytest.mark.parametrize(
    ("first", "second", "alike"),
    [
        ("Revenue (US$ millions)", "Revenue (US$ billions)", False),
        ("Area (dunams)", "Area (rai)", False),
        ("Population (2030 census)", "Population (2031)", True),
    ],
)
def test_measures_in_other_units_or_scales_are_not_compared(first, second, alike):
    tables = (section(name, table(["Town", name], *zip(CLUBS, CROWDS, strict=True))) for name in (first, second))
    ours, theirs = (signature(one.quantities[0]) for one in sources(article(*tables)).values())
    assert (ours == theirs) == alike


@given(st.lists(st.tuples(*[st.sampled_from(["", "States", "Key", "Symbol"])] * 3, st.integers(1, 3)), max_size=5))
def test_no_two_tables_get_one_name(shapes):
    tables = (
        section(
            heading or "List", table([first, "Area"], *list(zip(CLUBS, CROWDS, strict=True))[:rows], caption=caption)
        )
        for heading, caption, first, rows in shapes
    )
    phrases = [
        name.phrase("table") for name in name_tables(article(*tables).tables, "Harbour").values() if name.is_unique
    ]
    assert len(set(phrases)) == len(phrases)
