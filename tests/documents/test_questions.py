"""A question on a document says what it is about."""

import pytest
from spreadsheets import read, save

from vqaforge.questions.generate import Drafter
from vqaforge.questions.pairs import find_pairs
from vqaforge.questions.patterns import PATTERNS
from vqaforge.questions.sources import describe_tables, sources_of
from vqaforge.recipe import load_recipe
from vqaforge.recipe.vocabulary import load_vocabulary

BODY = "North,410,300\nSouth,520,505\nEast,365,130\nWest,640,610\nCentral,295,190\n"
REPORT = "Tarn Mills annual report\n"


def drafts(path):
    article, recipe, vocabulary = read(path), load_recipe(), load_vocabulary()
    descriptions = describe_tables(article, recipe.pairs, vocabulary, lambda *_: None)
    pairs = find_pairs(article, descriptions, recipe, vocabulary, lambda *_: None)
    return Drafter(article, sources_of(article, descriptions, vocabulary), recipe, PATTERNS).write(pairs, print)


@pytest.mark.parametrize(
    ("top", "opening"),
    [
        ("Region,Budget,Spending", "Which of the listed regions"),
        (f"{REPORT}Region,Budget,Spending", "According to the Tarn Mills annual report, which region"),
        (
            f"{REPORT}Budget by region\nRegion,Budget,Spending",
            "According to the Tarn Mills annual report, which region",
        ),
        (
            "Tarn Mills Ltd\nRoad repairs\nRegion,Budget,Spending",
            'According to Tarn Mills Ltd\'s "Road repairs" figures, which region',
        ),
        ("Road repairs (£)\nRegion,Budget,Spending", 'According to the "Road repairs" figures, which region'),
        (
            f"{REPORT}Road repairs\nRegion,Budget,Spending",
            'According to the "Road repairs" figures in the Tarn Mills annual report, which region',
        ),
    ],
)
def test_a_question_names_as_much_as_tells_its_figures(tmp_path, top, opening):
    [draft] = [one for one in drafts(save(tmp_path, f"{top}\n{BODY}")) if one.pattern == "lowest-ratio"]
    assert (draft.question, draft.expected) == (f"{opening} spent the least relative to its budget?", "East")


def test_numbers_that_nothing_names_give_no_question(tmp_path):
    assert not drafts(save(tmp_path, f"Region,2030,2031\n{BODY}", "Sheet1.csv"))


@pytest.mark.parametrize(
    ("text", "first", "second"),
    [
        (f"Ferry passengers by region\n,2030,2031\n{BODY}", "2030", "2031"),
        (f"Ferry passengers by region\nRegion,Q1 2031,Q2 2031\n{BODY}", "Q1 2031", "Q2 2031"),
        ("Ferry passengers\nRegion,Nov,Dec,Jan\n" + BODY.replace("\n", ",1\n"), "November", "December"),
        (
            "Ferry passengers\nYear,Region,Passengers\n"
            + "".join(f"2030,{a},{b}\n2031,{a},{c}\n" for a, b, c in (line.split(",") for line in BODY.split())),
            "2030",
            "2031",
        ),
    ],
)
def test_a_measure_is_followed_over_years_quarters_and_months(tmp_path, text, first, second):
    falls = [one for one in drafts(save(tmp_path, text)) if one.pattern == "largest-gain"]
    asked = f"which region saw the largest absolute fall in passengers between {first} and {second}?"
    assert [one.expected for one in falls if one.question.endswith(asked)] == ["East"]


def test_tables_that_look_alike_are_told_apart_and_a_part_is_a_share_of_its_whole(tmp_path):
    table = f"Team,Calls received,Calls answered\n{BODY}\n"
    text = f"{REPORT}Calls among new customers\n{table}Calls among old customers\n{table}"
    assert {one.question for one in drafts(save(tmp_path, text)) if one.pattern == "lowest-ratio"} == {
        f"Among the {who} customers in the Tarn Mills annual report, which team had the lowest percentage of calls "
        "answered, out of those received?"
        for who in ("new", "old")
    }


def test_a_title_s_scale_is_that_of_its_money_and_not_of_its_years_or_counts(tmp_path):
    text = "Tarn Mills (£ million)\nYear,Revenue,Employees\n2029,410,300\n2030,520,505\n2031,365,130"
    article, vocabulary = read(save(tmp_path, text)), load_vocabulary()
    [source] = sources_of(
        article, describe_tables(article, load_recipe().pairs, vocabulary, print), vocabulary
    ).values()
    assert source.is_timed and [field.column.scale for field in source.fields] == [0, 6, 0]


def test_a_user_s_vocabulary_comes_before_that_of_documents(tmp_path):
    own = save(tmp_path, '[measures]\nbudget = { headers = ["allowance"] }\n[nouns]\nplaces = ["store"]', "own.toml")
    words = load_vocabulary(str(own)).for_documents
    assert words.measures["budget"].headers == ("allowance",) and "outturn" in words.measures["spending"].headers
    assert (words.noun_kinds["store"], words.noun_kinds["depot"]) == ("places", "things")
    assert "depot" not in load_vocabulary().noun_kinds
