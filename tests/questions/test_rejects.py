"""Whatever gives no question is rejected with its real cause, and with the setting that would change it."""

from dataclasses import replace

import invented
import pytest
from districts import KREIS
from invented import CLUBS, DISTRICTS, columns, place

from helpers import article, drafts, section
from vqaforge.questions.draft import prove_drafts
from vqaforge.questions.pairs import Pair, shortlist_pairs
from vqaforge.questions.patterns import PATTERNS
from vqaforge.recipe import load_recipe

POPULATION, AREA = DISTRICTS["Population (2030)"], DISTRICTS["Area (km²)"]
LAND = {"District": CLUBS, "Population": POPULATION, "Area (km²)": AREA}
PLAIN = place(section("Districts", columns(LAND)))


def listing(by_header, heading="Districts"):
    return place(section(heading, columns(by_header)))


def rejects(made, *overrides, **options):
    found = {}
    drafts(made, *overrides, on_reject=found.__setitem__, **options)
    return found


def test_a_table_that_gives_questions_is_not_rejected():
    assert rejects(PLAIN) == {}


@pytest.mark.parametrize(
    ("made", "override", "reason", "words"),
    [
        (PLAIN, "pairs.min_rows=9", "table-too-small", "pairs.min_rows"),
        (PLAIN, "pairs.min_characters=5000", "table-too-small", "pairs.min_characters"),
        (PLAIN, "pairs.max_columns=2", "table-too-long", "pairs.max_columns"),
        (PLAIN, "pairs.max_rows=5", "table-too-long", "pairs.max_rows"),
        (PLAIN, "questions.divided=false", "no-partner", "questions.divided"),
        (listing(LAND, "Casualties"), "", "avoided-subject", "avoided"),
        (listing({"District": CLUBS, "Mayor": invented.PEOPLE[:8]}), "", "no-measure", "no column of quantities"),
        (listing({"District": CLUBS, "XQ": AREA}), "", "no-measure", "questions.vocabulary"),
        (listing(LAND | {"District": CLUBS[:4] * 2}), "", "no-key", "repeating a name"),
        (listing({"Type": CLUBS, "Population": POPULATION}, "Overview"), "", "no-key", "questions.vocabulary"),
        (listing({"District": CLUBS, "Capex": AREA}), "", "no-partner", "Capex"),
        (listing({"District": CLUBS, "Capex": AREA, "Moorings": POPULATION}), "", "no-relation", "vocabulary"),
        (place(section("Districts", columns(LAND), columns(LAND))), "", "table-unnamed", "caption or heading"),
        (
            article(KREIS, language="de"),
            "",
            "needs-model",
            "--model",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_table_in_no_pair_says_why(made, override, reason, words):
    rejected = rejects(made, *filter(None, [override]))["table 1"]
    assert rejected.reason == reason and words in rejected.detail, rejected


def test_a_table_that_continues_another_says_which():
    halves = ({header: column[at : at + 5] for header, column in invented.TRAFFIC.items()} for at in (0, 5))
    rejected = rejects(place(section("Traffic", *map(columns, halves))))["table 2"]
    assert rejected.reason == "continued" and "table 1" in rejected.detail


@pytest.mark.parametrize(
    ("overrides", "patterns", "reason", "words"),
    [
        (["questions.skills=['chain']"], PATTERNS, "unwanted-skill", "questions.skills"),
        ([], (), "no-pattern", "--pattern"),
        (
            ["select.pair_type_quota={table-table=0,table-chart=0,chart-chart=0}"],
            PATTERNS,
            "pair-type-quota",
            "select.pair_type_quota",
        ),
    ],
)
def test_a_pair_without_a_draft_says_why(overrides, patterns, reason, words):
    rejected = rejects(PLAIN, *overrides, patterns=patterns)["table 1 divided"]
    assert rejected.reason == reason and words in rejected.detail, rejected


@pytest.mark.parametrize(
    ("made", "reason", "words"),
    [
        (listing(LAND | {"Area (km²)": [868, *AREA[1:]]}), "tie", "no clear lead"),
        (replace(PLAIN, infobox=("Ebb 88,650",)), "stated-elsewhere", "infobox"),
    ],
    ids=["tie", "infobox"],
)
def test_a_pair_whose_drafts_are_all_refused_names_the_pattern_and_the_cause(made, reason, words):
    def of_the_largest(relation):
        return (ask for ask in figure.asks(relation) if "largest" in ask.wordings[0])

    [figure] = (one for one in PATTERNS if one.name == "leaders-figure")
    rejected = rejects(made, patterns=[replace(figure, asks=of_the_largest)])["table 1 divided"]
    assert rejected.reason == reason and "leaders-figure" in rejected.detail and words in rejected.detail, rejected


def test_pairs_beyond_the_band_or_the_cap_name_the_setting():
    pairs = [Pair(0, at, ("", ""), "keys", 2.5, score) for at, score in enumerate((1.0, -6.0, 3.0), 1)]
    found = {}
    assert shortlist_pairs(pairs, (0.1, 1.0), 1, found.__setitem__) == [pairs[2]]
    assert {item: one.reason for item, one in found.items()} == {
        "tables 1+3": "outside-score-band",
        "tables 1+2": "pair-cap",
    }
    assert "pairs.min_score" in found["tables 1+3"].detail and "pairs.per_article" in found["tables 1+2"].detail


@pytest.fixture(scope="module")
def gains():
    return [one for one in drafts(invented.province()) if one.pattern == "change-of-one"][:2]


def refused(some_drafts, *overrides):
    found, settings = [], load_recipe("default", overrides).questions
    accepted = prove_drafts(some_drafts, settings, 0, lambda _, rejected: found.append(rejected))
    return len(accepted), found


@pytest.mark.parametrize("setting", ["per_article", "per_skill", "per_pattern", "per_pair"])
def test_a_draft_beyond_a_cap_names_the_cap(gains, setting):
    count, [rejected] = refused(gains, f"questions.{setting}=1")
    assert (count, rejected.reason) == (1, "article-cap") and f"questions.{setting}" in rejected.detail


def test_a_draft_that_repeats_an_answer_or_a_wording_is_a_duplicate(gains):
    first, second = gains
    assert refused(gains) == (2, [])
    for repeat, what in (
        (replace(first, question="How many?"), "answer"),
        (replace(second, question=first.question), "wording"),
    ):
        count, [rejected] = refused([first, repeat])
        assert (count, rejected.reason) == (1, "duplicate") and what in rejected.detail
