"""A vocabulary of the user's own."""

import json

import pytest

from helpers import article, drafts, proved, section, sources, table
from vqaforge.core.errors import UsageError
from vqaforge.recipe import load_recipe
from vqaforge.recipe.vocabulary import load_vocabulary

NAMES = ["Tarn", "Velmo", "Askerud", "Dunmere", "Orla", "Kelp", "Reed", "Ebb"]
LANDINGS = [9100, 4200, 14200, 7700, 3100, 12000, 5600, 8800]
TRAWLERS = [61, 48, 55, 39, 50, 44, 70, 66]
FISHING = """
counts = ["trawlers"]

[nouns]
places = ["fishery"]

[other_words]
"fishing grounds" = "fishery"

[measures]
catch = { headers = ["catch", "landings?"], additive = true, highest = "most productive {}", then = ["trawlers"] }

[ratios]
"catch per trawler" = { of = "catch", per = "trawlers" }
"""


@pytest.fixture
def saved(tmp_path):
    def save(text):
        (path := tmp_path / "words.toml").write_text(text)
        return str(path)

    return save


def fishing(*headers):
    return article(section("Overview", table(headers, *zip(NAMES, LANDINGS, TRAWLERS, strict=True))))


def test_its_entries_give_questions_on_a_table_that_had_none(saved):
    made = fishing("Fishing grounds", "Landings (t)", "Trawlers")
    assert drafts(made) == []
    found = {
        one.draft.question: one.draft.expected for one in proved(drafts(made, f"questions.vocabulary={saved(FISHING)}"))
    }
    assert [key for wording, key in found.items() if "highest catch per trawler" in wording] == ["Kelp"]
    assert 55 in [key for wording, key in found.items() if "most productive fishery" in wording]


def test_the_shipped_entries_stay(saved):
    shipped, extended = load_vocabulary(), load_vocabulary(saved(FISHING + "[balances]\n"))
    assert load_vocabulary(saved("")) == shipped
    for part in ("all_measures", "noun_kinds", "other_words", "ratios", "balances"):
        assert getattr(shipped, part).items() <= getattr(extended, part).items()
    assert "catch" not in load_vocabulary().measures


def test_its_measure_is_tried_before_a_shipped_one_with_the_same_header(saved):
    made, path = fishing("Club", "Turnover", "Area"), saved('measures.churn = { headers = ["turnover"] }')
    read = [sources(made, f"questions.vocabulary={one}")[0].quantities[0].meaning.measure for one in ('""', path)]
    assert read == ["revenue", "churn"]


def test_its_entry_replaces_a_shipped_one_of_the_same_name(saved):
    vocabulary = load_vocabulary(saved('measures.area = { headers = ["acreage"] }\nother_words.ground = "park"'))
    assert (vocabulary.measures["area"].headers, vocabulary.measures["area"].then) == (("acreage",), None)
    assert vocabulary.other_words["ground"] == "park"


@pytest.mark.parametrize(("header", "noun"), [("Party", "party"), ("Franchise", "franchise"), ("Crews", "crew")])
def test_its_noun_is_of_the_kind_that_it_gives_in_any_case(saved, header, noun):
    path = saved('nouns.teams = ["party", "franchise", "Crew"]')
    [source] = sources(fishing(header, "Votes", "Seats"), f"questions.vocabulary={path}").values()
    assert (source.noun, source.kind_of(noun)) == (noun, "teams")


def test_it_can_keep_questions_away_from_a_subject(saved):
    made = fishing("District", "Population", "Area")
    assert drafts(made) and not drafts(made, "questions.vocabulary=" + saved('avoided = ["overviews?"]'))


@pytest.mark.parametrize(
    ("text", "cause", "remedy"),
    [
        ("counts = [", "is not valid TOML", "Correct that line"),
        ("format = 2", "at `format`: it should be 1", "vocabulary.toml"),
        ("measure.catch = {}", "at `measure`: there is no such key", "Did you mean measures?"),
        ('measures.catch = { header = ["catch"] }', "at `measures.catch.header`", "Did you mean headers?"),
        ('ratios.haul = { of = "area", per = "area", zzz = 1 }', "at `ratios.haul.zzz`", "The keys are: of, per"),
        ('ratios.haul = { of = "area" }', "at `ratios.haul.per`: it is missing", "vocabulary.toml"),
        ('measures.catch = { headers = "catch" }', "`measures.catch.headers`: it should be a list", "vocabulary.toml"),
        ('measures.catch = { headers = ["catch (t"] }', "not a regular expression", "vocabulary.toml"),
        ('measures.catch = { headers = [], highest = "best {noun}" }', "highest`: it needs {} once", "vocabulary.toml"),
        ('ratios.haul = { of = "catch", per = "area" }', "`ratios.haul` names 'catch'", "vocabulary.toml"),
        ('other_words.bank = "fishery"', "`other_words.bank` names 'fishery'", "vocabulary.toml"),
        ('nouns.boats = ["trawler"]', "at `nouns.boats`: it should be 'people', 'works'", "vocabulary.toml"),
        ('nouns = ["trawler"]', "at `nouns`", "vocabulary.toml"),
    ],
)
def test_an_error_names_the_file_the_entry_and_a_remedy(saved, text, cause, remedy):
    with pytest.raises(UsageError) as caught:
        load_recipe("default", [f"questions.vocabulary={saved(text)}"])
    assert "words.toml" in caught.value.cause and cause in caught.value.cause and remedy in caught.value.remedy


def test_a_missing_file_names_its_setting(tmp_path):
    with pytest.raises(UsageError, match=r"(?s)gone\.toml cannot be read.*questions\.vocabulary"):
        load_recipe("default", [f"questions.vocabulary={tmp_path / 'gone.toml'}"])


def test_it_lies_beside_its_recipe_and_a_manifest_gets_only_its_name(saved, tmp_path):
    saved(FISHING)
    (path := tmp_path / "recipe.toml").write_text('questions.vocabulary = "words.toml"')
    recipe = load_recipe(path)
    assert "catch" in load_vocabulary(recipe.questions.vocabulary).measures
    assert recipe.for_kind("wiki")["questions"]["vocabulary"] == "words.toml"
    assert str(tmp_path) not in json.dumps(recipe.for_kind("wiki"))
