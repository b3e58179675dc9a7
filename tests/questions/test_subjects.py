"""Titles and headings become phrases that fit into a sentence."""

from dataclasses import replace

import pytest
from invented import about

from helpers import article, section, table
from vqaforge.questions.parts import part_name, qualifiers_of
from vqaforge.questions.subject import Subject, subject_of


@pytest.mark.parametrize(
    ("title", "phrase"),
    [
        ("2031 Harbour League", "in the 2031 Harbour League"),
        ("2031 Harbour Cup (rugby)", "in the 2031 Harbour Cup"),
        ("Norland general election, 2031", "in the 2031 Norland general election"),
        ("Rowing at the 2031 Harbour Games", "in rowing at the 2031 Harbour Games"),
        ("Rowing at the 2031 Harbour Games – Men's eight", "in the men's eight at the 2031 Harbour Games"),
        ("2031 Harbour Open – Women's singles", "in the women's singles at the 2031 Harbour Open"),
        ("Demographics of Norland", "in Norland"),
        ("List of cities in Norland by population", "in Norland"),
        ("List of Harbour Lights episodes", "of Harbour Lights"),
        ("Harbour Lights (2031 TV series)", "of Harbour Lights"),
        ("Slack Water (Orla Venn album)", "on Slack Water"),
        ("Gullhaven Airport", "at Gullhaven Airport"),
        ("List of longest ferries", ""),
        ("Norway at the 2031 Harbour Games", ""),
        ("Herring", ""),
    ],
)
def test_a_title_gives_a_phrase_or_nothing(title, phrase):
    assert subject_of(article(title=title)).where() == phrase


@pytest.mark.parametrize(("label", "preposition"), [("Born", "for"), ("Industry", "at"), ("Mayor", "in")])
def test_the_infobox_tells_what_a_bare_name_is(label, preposition):
    assert subject_of(about("Orla Venn", label)).where() == f"{preposition} Orla Venn"


@pytest.mark.parametrize(
    ("title", "team"),
    [
        ("2031 Tarn Otters season", "the Tarn Otters"),
        ("2030–31 Tarn Otters men's basketball team", "the Tarn Otters"),
        ("2030–31 Tarn Rovers F.C. season", "Tarn Rovers F.C."),
        ("2031 Harbour League season", ""),
        ("2031 Pacific typhoon season", ""),
    ],
)
def test_a_season_is_a_team_s_unless_it_is_a_competition_s(title, team):
    assert subject_of(article(title=title)).team == team


@pytest.mark.parametrize(("revised", "running"), [("2031-03-01", True), ("2032-01-05", False), (None, False)])
def test_a_season_may_be_running_if_its_page_was_last_revised_during_it(revised, running):
    made = article(title="2030–31 Harbour League")
    assert subject_of(replace(made, document=replace(made.document, revised=revised))).may_be_running == running


@pytest.mark.parametrize(
    ("subject", "part", "phrase"),
    [
        (Subject("the 2031 Harbour Cup"), "Group A", "in Group A of the 2031 Harbour Cup"),
        (Subject("the 2031 Norland election"), "the general election", "in the 2031 Norland election"),
        (Subject("Tarn Valley", "place"), "2030", "in Tarn Valley in 2030"),
        (Subject("Slack Water", "album"), "side A", "on side A of Slack Water"),
        (Subject("the 2031 Tarn season", team="Tarn"), "the playoffs", "for Tarn in the 2031 playoffs"),
        (Subject(), "Group A", "in Group A"),
    ],
)
def test_a_part_is_joined_to_its_subject(subject, part, phrase):
    assert subject.where(part) == phrase


@pytest.mark.parametrize(
    ("heading", "name"),
    [
        ("Premier Division table", "the Premier Division"),
        ("Group B standings", "Group B"),
        ("Season 2 (2031)", "season 2"),
        ("Semi-finals", "the semifinals"),
        ("Women", "the women's event"),
        ("Play-offs", "the playoffs"),
        ("Netherlands", "the Netherlands"),
        ("League table", None),
        ("Results by round", None),
        ("Group A tiebreakers", None),
        ("Mill Quay", None),
    ],
)
def test_a_heading_names_a_part_or_nothing(heading, name):
    assert part_name(heading) == name


def test_only_a_ballot_s_heading_may_be_any_proper_name():
    assert [part_name(one, any_name=True) for one in ("Mill Quay", "Overall Leaders")] == ["Mill Quay", None]


@pytest.mark.parametrize(
    ("headings", "qualifiers"),
    [
        (["Group A"], [""]),
        (["Group A", "Group B"], ["Group A", "Group B"]),
        (["2020 census", "2030 census"], ["2020", "2030"]),
        (["Seniors", "Juniors"], ['the "Seniors" table', 'the "Juniors" table']),
        (["Group A", "Group A"], [None, None]),
    ],
)
def test_a_table_is_qualified_only_where_others_look_like_it(headings, qualifiers):
    one = table(["Club", "Members"], ["Tarn", 410], ["Velmo", 280], ["Orla", 365])
    assert list(qualifiers_of(article(*(section(heading, one) for heading in headings)).tables).values()) == qualifiers
